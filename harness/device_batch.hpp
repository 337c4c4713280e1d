// A generated batch in memory that calls can work on.
#pragma once

#include "harness/hip_objects.hpp"
#include "harness/host_batch.hpp"

namespace wavegemm::harness {

/// The contents of a batch's buffers. One that was not fetched is empty.
using Snapshot = std::vector<std::vector<std::byte>>;

class DeviceBatch {
public:
    /// Copies the buffers, reorders B and makes pointer arrays as the recipes say. `host` must outlive it.
    explicit DeviceBatch(const HostBatch& host, Memory memory = Memory::device);

    [[nodiscard]] const HostBatch& host() const { return *host_; }
    [[nodiscard]] std::span<const wavegemm_group> groups() const { return list_.groups; }
    [[nodiscard]] GroupList& list() { return list_; }

    /// Where an address in the host's buffers lies here.
    [[nodiscard]] void* copy_of(const void* in_host) const;

    /// Gives every C its first contents again.
    void restore() const;

    /// Both wait for the device.
    [[nodiscard]] Snapshot fetch_all() const { return fetch(true); }
    [[nodiscard]] Snapshot fetch_results() const { return fetch(false); }

private:
    void reorder_b(wavegemm_group& group);
    void make_pointer_array(wavegemm_operand& operand, std::int64_t count, wavegemm_batching batching);
    [[nodiscard]] Snapshot fetch(bool inputs_too) const;

    const HostBatch* host_;
    Memory memory_;
    std::vector<Allocation> buffers_, others_;
    GroupList list_;
};

}  // namespace wavegemm::harness
