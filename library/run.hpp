// Launching a scheduled call, once or from a plan.
#pragma once

#include "library/memory.hpp"
#include "library/schedule_cache.hpp"

namespace wavegemm::library {

/// Where a run happens. With a null workspace it takes what it needs from the stream.
struct Venue {
    hipStream_t stream;
    void* workspace;
    std::size_t workspace_bytes;
};

/// Enough workspace for `run_once`, wherever it starts.
std::size_t workspace_bytes(std::size_t table_bytes, const Schedule& schedule);

/// It completes the batch's table.
void run_once(const Gpu& gpu, Batch& batch, const Schedule& schedule, const Venue& venue);

/// A schedule whose table is already on the device. It never changes, so any number of threads and streams may run it.
class Plan {
public:
    Plan(const Gpu& gpu, Batch& batch, const Settings& settings);

    void run(const Venue& venue) const;

    /// Runs another batch of the same shapes. It needs `others` only if its layouts or alignment differ.
    void run(Batch& batch, const Venue& venue, ScheduleCache& others) const;

    [[nodiscard]] std::size_t workspace_bytes() const;
    [[nodiscard]] std::span<const Problem> problems() const { return problems_; }
    [[nodiscard]] std::span<const Bucket> buckets() const { return schedule_.buckets; }

private:
    void require_own_device() const;

    const Gpu& gpu_;
    Settings settings_;
    std::vector<Problem> problems_;
    Schedule schedule_;
    ConstantMemory table_;
    device::Launch launch_{};
};

}  // namespace wavegemm::library
