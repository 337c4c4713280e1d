// The kernels that are not instances.
#include "library/kernels/launcher.hpp"
#include "wavegemm/device/pack.hpp"
#include "wavegemm/device/split_sum.hpp"

namespace wavegemm::library::inline WAVEGEMM_TARGET {

static_assert(support_threads * 4 == device::block_side * device::block_side, "split_sum takes a quad a thread");

template <class Sum>
__global__ void __launch_bounds__(support_threads) split_sum(WAVEGEMM_ADDRESSED const device::Launch launch) {
    device::split_sum<Sum>(launch);
}

__global__ void __launch_bounds__(support_threads) pack(const device::PackJob job) { device::pack(job); }

__global__ void __launch_bounds__(support_threads) deliver(WAVEGEMM_ADDRESSED const Parcel parcel) {
    const std::uint32_t* content = device::arch::argument_address(parcel)->content.data();
    for (std::size_t i = threadIdx.x; i < parcel.words; i += support_threads) {
        device::arch::store(parcel.to + 4 * i, device::arch::load_constant(content + i));
    }
}

namespace {

[[maybe_unused]] const bool registered = [] {
    Kernels& kernels = kernels_built_for(WAVEGEMM_BUILT_FOR);
    kernels.split_sum_f32 = [](auto... arguments) { return launch(&split_sum<float>, arguments...); };
    kernels.split_sum_s32 = [](auto... arguments) { return launch(&split_sum<std::int32_t>, arguments...); };
    kernels.pack = [](auto... arguments) { return launch(&pack, arguments...); };
    kernels.deliver = [](auto... arguments) { return launch(&deliver, arguments...); };
    return true;
}();

}  // namespace
}  // namespace wavegemm::library::inline WAVEGEMM_TARGET
