#include "host_api/aocl/staging.hpp"

#include <cstring>

#include "host_api/aocl/fault.hpp"
#include "library/failure.hpp"

namespace wavegemm::aocl {
namespace {

using library::check_hip;

constexpr std::int64_t alignment = device::chunk_bytes;

/// Up to this size a copy goes through the library's pinned buffers, and the call need not wait for it.
constexpr std::size_t unattended_bytes = 1 << 20;

void copy_lines(std::byte* to, std::int64_t to_pitch, const std::byte* from, std::int64_t from_pitch,
                const Footprint& shape) {
    for (std::int64_t line = 0; line < shape.lines; ++line) {
        std::memcpy(to + line * to_pitch, from + line * from_pitch, shape.width);
    }
}

}  // namespace

std::int64_t Staging::staged_pitch(const Footprint& shape) {
    return shape.width < 4 * alignment ? shape.width : device::round_up(shape.width, alignment);
}

void Staging::add(const void*& address, const Footprint& shape, Use use) {
    const std::size_t operand =
        use == Use::read ? read_.try_emplace({address, shape}, operands_.size()).first->second : operands_.size();
    if (operand == operands_.size()) {
        operands_.push_back({static_cast<std::byte*>(const_cast<void*>(address)), shape, use, 0});
    }
    slots_.emplace_back(&address, operand);
}

void Staging::send(const library::Gpu& gpu, hipStream_t stream) {
    if (operands_.empty()) return;
    const auto lay_out = [this](Use use) {
        for (Operand& operand : operands_) {
            if (operand.use != use) continue;
            operand.offset = end_;
            const std::int64_t bytes = device::round_up(operand.shape.lines * staged_pitch(operand.shape), alignment);
            if (__builtin_add_overflow(end_, bytes, &end_)) throw std::bad_alloc();
        }
        return end_;
    };
    first_result_ = lay_out(Use::read);
    const std::size_t sent = lay_out(Use::update);
    lay_out(Use::write);
    if ((sent > unattended_bytes || first_result_ < end_) && library::is_capturing(stream)) {
        throw Misplaced{{DLP_CLSC_NOT_SUPPORTED,
                         "while the stream is being captured, results and inputs over 1 MiB must be in device memory"}};
    }

    memory_ = library::allocate_on_stream(gpu, end_, stream);
    image_ = std::make_unique_for_overwrite<std::byte[]>(end_);
    for (const Operand& operand : operands_) {
        if (operand.use == Use::write) continue;
        copy_lines(&image_[operand.offset], staged_pitch(operand.shape), operand.host, operand.shape.pitch,
                   operand.shape);
    }
    for (const auto& [address, operand] : slots_) *address = memory_.get() + operands_[operand].offset;

    if (sent <= unattended_bytes) {
        library::upload(gpu, memory_.get(), {image_.get(), sent}, stream);
    } else {
        check_hip(hipMemcpyAsync(memory_.get(), image_.get(), sent, hipMemcpyHostToDevice, stream),
                  "copy operands to the device");
        check_hip(hipStreamSynchronize(stream), "copy operands to the device");
    }
}

void Staging::receive(hipStream_t stream) {
    if (first_result_ == end_) return;
    check_hip(hipMemcpyAsync(&image_[first_result_], memory_.get() + first_result_, end_ - first_result_,
                             hipMemcpyDeviceToHost, stream),
              "copy results to the host");
    check_hip(hipStreamSynchronize(stream), "finish the call");
    for (const Operand& operand : operands_) {
        if (operand.use == Use::read) continue;
        copy_lines(operand.host, operand.shape.pitch, &image_[operand.offset], staged_pitch(operand.shape),
                   operand.shape);
    }
}

}  // namespace wavegemm::aocl
