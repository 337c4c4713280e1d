// The kernels that come before and after the instances of a routed product.
#include "library/kernels/launch.hpp"
#include "wavegemm/device/combine.hpp"
#include "wavegemm/device/route_planner.hpp"

namespace wavegemm::library::inline WAVEGEMM_TARGET {

static_assert(device::RoutePlanner<support_threads>::lds_bytes <= route_lds_bytes);

__global__ void __launch_bounds__(support_threads) route(WAVEGEMM_ADDRESSED const device::Launch launch) {
    device::before_table(launch);
    device::RoutePlanner<support_threads>(launch).run();
}

__global__ void __launch_bounds__(support_threads) gather_rows(WAVEGEMM_ADDRESSED const device::Launch launch) {
    device::gather_rows<support_threads>(launch);
    device::before_end(launch);
}

__global__ void __launch_bounds__(support_threads) combine(const device::CombineJob job) {
    device::combine<support_threads>(job);
}

namespace {

[[maybe_unused]] const bool registered = [] {
    Kernels& kernels = kernels_built_for(WAVEGEMM_BUILT_FOR);
    kernels.route = &launch<&route>;
    kernels.gather_rows = &launch<&gather_rows>;
    kernels.combine = &launch<&combine>;
    return true;
}();

}  // namespace
}  // namespace wavegemm::library::inline WAVEGEMM_TARGET
