#include "library/reorder.hpp"

#include <algorithm>

#include "library/failure.hpp"

namespace wavegemm::library {

void reorder(const Gpu& gpu, device::PackJob job, hipStream_t stream) {
    const std::int64_t chunks = reordered_bytes(job.k, job.n, job.element_bits) / device::chunk_bytes * job.count;
    const auto workgroups =
        std::min(device::ceil_div<std::int64_t>(chunks, support_threads), std::int64_t{32} * gpu.compute_units);
    check_hip(gpu.kernels->pack(&job, {static_cast<std::uint32_t>(workgroups), support_threads, 0}, stream),
              "launch the reorder kernel");
}

}  // namespace wavegemm::library
