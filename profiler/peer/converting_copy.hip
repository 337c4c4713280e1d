#include <hip/hip_runtime.h>

#include "profiler/peer/converting_copy.hpp"

namespace wavegemm::profiler {
namespace {

constexpr unsigned threads = 256;

__global__ void __launch_bounds__(threads) copy_kernel(void* to, const uint4* from, std::size_t count, int shrink) {
    const std::size_t i = std::size_t{blockIdx.x} * threads + threadIdx.x;
    if (i >= count) return;
    const uint4 x = from[i];
    if (shrink == 1) static_cast<uint4*>(to)[i] = x;
    if (shrink == 2) static_cast<uint2*>(to)[i] = make_uint2(x.x ^ x.y, x.z ^ x.w);
    if (shrink == 4) static_cast<unsigned*>(to)[i] = x.x ^ x.y ^ x.z ^ x.w;
}

}  // namespace

void converting_copy(void* to, const void* from, std::size_t from_bytes, int shrink, hipStream_t stream) {
    const std::size_t count = from_bytes / sizeof(uint4);
    hipLaunchKernelGGL(copy_kernel, dim3(count / threads + 1), dim3(threads), 0, stream, to,
                       static_cast<const uint4*>(from), count, shrink);
}

}  // namespace wavegemm::profiler
