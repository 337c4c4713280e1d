#include "library/reorder.hpp"

#include <algorithm>
#include <bit>

#include "library/failure.hpp"

namespace wavegemm::library {

void reorder(const Gpu& gpu, device::PackJob job, hipStream_t stream) {
    const Launcher launcher = gpu.kernels->pack[std::countr_zero(static_cast<unsigned>(job.element_bits / 4))];
    const std::int64_t tiles = job.count * job.bands() * job.stretches();
    for (job.first_tile = 0; job.first_tile < tiles; job.first_tile += most_support_workgroups) {
        const auto workgroups = static_cast<std::uint32_t>(std::min(tiles - job.first_tile, most_support_workgroups));
        check_hip(launcher(&job, {workgroups, support_threads, device::packed_columns * device::packed_bytes}, stream),
                  "launch the reorder kernel");
    }
}

}  // namespace wavegemm::library
