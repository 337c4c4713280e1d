#include "test/platform/copy_kernel.hpp"
#include "wavegemm/device/arch.hpp"

namespace wavegemm::test {
namespace {

namespace arch = device::arch;

__global__ void copy_kernel(int* out, const int* in, std::uint32_t bytes, bool waits) {
    const int lane = arch::lane();
    arch::copy_wave_to_lds(0, reinterpret_cast<const std::byte*>(in), bytes, (63U - lane) * 16);
    if (waits) arch::wait_for_copy_groups<0>();
    arch::sync_workgroup();
    out[lane] = arch::load_lds<int>(lane * 16);
}

}  // namespace

hipError_t copy_through_lds(int* out, const int* in, std::uint32_t bytes, bool waits) {
    hipLaunchKernelGGL(copy_kernel, 1, 64, 1024, nullptr, out, in, bytes, waits);
    return hipGetLastError();
}

}  // namespace wavegemm::test
