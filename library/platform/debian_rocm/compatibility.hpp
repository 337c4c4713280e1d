// Included ahead of every HIP source: what Debian's HIP 5.2 headers need and Clang 22 no longer supplies.
#pragma once

#if defined(__GFX10__) || defined(__GFX11__) || defined(__GFX12__)
#define __AMDGCN_WAVEFRONT_SIZE 32
#else
#define __AMDGCN_WAVEFRONT_SIZE 64
#endif

#ifdef __HIP__
#include <hip/hip_runtime.h>

// __syncthreads calls this, and the newer device libraries lack it.
extern "C" __device__ inline void __atomic_work_item_fence(__cl_mem_fence_flags, __memory_order, __memory_scope) {
    __builtin_amdgcn_fence(__ATOMIC_SEQ_CST, "workgroup");
}
#endif
