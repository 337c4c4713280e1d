#include "library/combine.hpp"

#include "library/failure.hpp"

namespace wavegemm::library {

void combine(const Gpu& gpu, device::CombineJob job, hipStream_t stream) {
    constexpr std::int64_t most_quads = most_support_workgroups * support_threads;
    for (job.first_quad = 0; job.first_quad < job.quads; job.first_quad += most_quads) {
        const auto quads = static_cast<std::uint32_t>(std::min(job.quads - job.first_quad, most_quads));
        check_hip(gpu.kernels->combine(
                      &job, {device::ceil_div<std::uint32_t>(quads, support_threads), support_threads, 0}, stream),
                  "launch the combine kernel");
    }
}

}  // namespace wavegemm::library
