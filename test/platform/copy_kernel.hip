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

__global__ void two_copies_kernel(int* out, const int* in) {
    const int lane = arch::lane();
    for (const int lds : {0, 1024}) arch::copy_wave_to_lds(lds, reinterpret_cast<const std::byte*>(in), 16, 0U);
    arch::sync_workgroup_during_copies<1>();
    out[lane] = arch::load_lds<int>(lane % 2 * 1024);
}

__global__ void transpose_kernel(device::Words<2>* data, int element_bytes) {
    const int lane = arch::lane();
    arch::store_lds(lane * 24, data[lane]);
    arch::sync_wave();
    data[lane] = element_bytes == 1 ? arch::load_lds_transposed<1>(lane * 24) : arch::load_lds_transposed<2>(lane * 24);
}

}  // namespace

hipError_t copy_through_lds(int* out, const int* in, std::uint32_t bytes, bool waits) {
    hipLaunchKernelGGL(copy_kernel, 1, 64, 1024, nullptr, out, in, bytes, waits);
    return hipGetLastError();
}

hipError_t wait_for_first_of_two_copies(int* out, const int* in) {
    hipLaunchKernelGGL(two_copies_kernel, 1, 64, 2048, nullptr, out, in);
    return hipGetLastError();
}

hipError_t read_transposed(void* data, int element_bytes, int lanes) {
    hipLaunchKernelGGL(transpose_kernel, 1, lanes, 2048, nullptr, static_cast<device::Words<2>*>(data), element_bytes);
    return hipGetLastError();
}

}  // namespace wavegemm::test
