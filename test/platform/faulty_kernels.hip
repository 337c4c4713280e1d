#include "test/platform/faulty_kernels.hpp"
#include "wavegemm/device/arch.hpp"

namespace wavegemm::test {
namespace {

namespace arch = device::arch;

__global__ void reverse_kernel(int* out, Sync sync) {
    const int t = static_cast<int>(threadIdx.x);
    arch::store_lds(t * 4, t);
    if (sync == Sync::proper) arch::sync_workgroup();
    if (sync == Sync::barrier_without_fence) __builtin_amdgcn_s_barrier();
    out[t] = arch::load_lds<int>((127 - t) * 4);
}

__global__ void copy_kernel(int* out, const int* in, int shift, bool watched) {
    const int* from = in + threadIdx.x + shift;
    out[threadIdx.x] = watched ? arch::load<int>(reinterpret_cast<const std::byte*>(from)) : *from;
}

__global__ void fresh_lds_kernel(int* out, int offset) { out[threadIdx.x] = arch::load_lds<int>(offset); }

__global__ void fragments_kernel(int pitch) {
    arch::load_lds<device::Chunk>(arch::lane() % 16 * pitch + arch::lane() / 16 * 16);
}

__global__ void mfma_kernel(float* c, const float* a, const float* b, bool right_layout) {
    const int lane = arch::lane();
    const auto d = __builtin_amdgcn_mfma_f32_16x16x4f32(a[lane % 16 * 4 + lane / 16], b[lane],
                                                        device::Vector<float, 4>{}, 0, 0, 0);
    for (int r = 0; r < 4; ++r) c[(right_layout ? lane / 16 * 4 + r : r * 4 + lane / 16) * 16 + lane % 16] = d[r];
}

__global__ void foreign_kernel() { __builtin_amdgcn_mfma_i32_16x16x16i8(0, 0, device::Vector<int, 4>{}, 0, 0, 0); }

__global__ void order_kernel(int* out) { out[blockIdx.x] = ++out[gridDim.x]; }

}  // namespace

hipError_t reverse_through_lds(int* out, Sync sync) {
    hipLaunchKernelGGL(reverse_kernel, 1, 128, 512, nullptr, out, sync);
    return hipGetLastError();
}

hipError_t copy_shifted(int* out, const int* in, int shift, bool watched) {
    hipLaunchKernelGGL(copy_kernel, 1, 64, 0, nullptr, out, in, shift, watched);
    return hipGetLastError();
}

hipError_t read_fresh_lds(int* out, int offset) {
    hipLaunchKernelGGL(fresh_lds_kernel, 1, 1, 256, nullptr, out, offset);
    return hipGetLastError();
}

hipError_t read_fragments(int pitch) {
    hipLaunchKernelGGL(fragments_kernel, 1, 64, 4096, nullptr, pitch);
    return hipGetLastError();
}

hipError_t one_mfma(float* c, const float* a, const float* b, bool right_layout) {
    hipLaunchKernelGGL(mfma_kernel, 1, 64, 0, nullptr, c, a, b, right_layout);
    return hipGetLastError();
}

hipError_t foreign_mfma() {
    hipLaunchKernelGGL(foreign_kernel, 1, 64, 0, nullptr);
    return hipGetLastError();
}

hipError_t record_order(int* out, int workgroups) {
    hipLaunchKernelGGL(order_kernel, workgroups, 1, 0, nullptr, out);
    return hipGetLastError();
}

}  // namespace wavegemm::test
