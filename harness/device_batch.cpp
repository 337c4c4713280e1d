#include "harness/device_batch.hpp"

#include "host_api/storage.hpp"
#include "wavegemm/wavegemm.hpp"

namespace wavegemm::harness {

DeviceBatch::DeviceBatch(const HostBatch& host, Memory memory) : host_(&host), memory_(memory) {
    for (const HostBatch::Buffer& buffer : host.buffers()) {
        copy_now(buffers_.emplace_back(allocate(buffer.bytes.size(), memory)).get(), buffer.bytes.data(),
                 buffer.bytes.size());
    }
    for (std::size_t g = 0; g < host.groups().size(); ++g) {
        const Recipe& recipe = host.recipes()[g];
        list_.add(host.groups()[g]);
        list_.for_each_operand(g, [&](wavegemm_operand& operand) { operand.data = copy_of(operand.data); });
        wavegemm_routing& routing = list_.routings[g];
        for (const std::int32_t** array : {&routing.rows, &routing.gather.indices, &routing.scatter.indices})
            *array = static_cast<std::int32_t*>(copy_of(*array));
        routing.fault = static_cast<std::int32_t*>(copy_of(routing.fault));
        if (recipe.reorder_b) reorder_b(list_.groups[g]);
        if (recipe.batching == WAVEGEMM_STRIDED) continue;
        list_.for_each_operand(
            g, [&](wavegemm_operand& operand) { make_pointer_array(operand, recipe.count, recipe.batching); }, false);
    }
}

void* DeviceBatch::copy_of(const void* in_host) const {
    if (in_host == nullptr) return nullptr;
    const auto [buffer, offset] = host_->locate(in_host);
    return buffers_[buffer].get() + offset;
}

/// The result is moved to its place afterwards, as a user may move it, and is as misaligned as the plain B.
void DeviceBatch::reorder_b(wavegemm_group& g) {
    const std::int64_t count = g.b.at.stride_bytes == 0 ? 1 : g.count;
    const auto size = static_cast<std::int64_t>(reordered_size(g.b.type, g.k, g.n));
    if (size == 0 || g.count == 0) return;
    const std::int64_t plain_bytes =
        (count - 1) * g.b.at.stride_bytes + host::span_bytes(host::lines_of_b(g), g.b.ld, g.b.type);
    const std::size_t lead = reinterpret_cast<std::uintptr_t>(g.b.at.data) % 16;

    wavegemm_matrix plain = g.b;
    Allocation staged;
    if (memory_ != Memory::device) {
        staged = allocate(plain_bytes);
        copy_now(staged.get(), plain.at.data, plain_bytes);
        plain.at.data = staged.get();
    }
    const Allocation made = allocate(lead + count * size);
    reorder(g.order, plain, g.k, g.n, count, made.get() + lead);
    std::byte* place = others_.emplace_back(allocate(lead + count * size, memory_)).get() + lead;
    copy_now(place, made.get() + lead, count * size);
    g.b.at = {place, count > 1 ? size : 0, WAVEGEMM_STRIDED};
    g.b.format = WAVEGEMM_REORDERED;
}

/// The first two matrices change places, so that with three or more the pointers are not evenly spaced.
void DeviceBatch::make_pointer_array(wavegemm_operand& operand, std::int64_t count, wavegemm_batching batching) {
    if (count == 0) return;
    std::vector<const void*> pointers(count);
    for (std::int64_t t = 0; t < count; ++t) pointers[t] = address_of(operand, t);
    if (count > 1) std::swap(pointers[0], pointers[1]);
    const std::size_t bytes = std::span(pointers).size_bytes();
    const Allocation& array =
        others_.emplace_back(allocate(bytes, batching == WAVEGEMM_HOST_POINTERS ? Memory::host : Memory::device));
    copy_now(array.get(), static_cast<const void*>(pointers.data()), bytes);
    operand = {array.get(), 0, batching};
}

void DeviceBatch::restore() const {
    check_hip(hipDeviceSynchronize());
    for (std::size_t i = 0; i < buffers_.size(); ++i) {
        const HostBatch::Buffer& buffer = host_->buffers()[i];
        if (buffer.has_c) copy_now(buffers_[i].get(), buffer.bytes.data(), buffer.bytes.size());
    }
}

Snapshot DeviceBatch::fetch(bool inputs_too) const {
    check_hip(hipDeviceSynchronize());
    Snapshot snapshot(buffers_.size());
    for (std::size_t i = 0; i < buffers_.size(); ++i) {
        if (!inputs_too && !host_->buffers()[i].has_c) continue;
        snapshot[i].resize(host_->buffers()[i].bytes.size());
        copy_now(snapshot[i].data(), buffers_[i].get(), snapshot[i].size());
    }
    return snapshot;
}

}  // namespace wavegemm::harness
