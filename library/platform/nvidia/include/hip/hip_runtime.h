// HIP's kernel language is CUDA's, but for these two macros.
#pragma once

#include <hip/hip_runtime_api.h>

#define HIP_DYNAMIC_SHARED(type, name) extern __shared__ type name[];
#define hipLaunchKernelGGL(function, grid, block, lds_bytes, stream, ...) \
    function<<<grid, block, lds_bytes, stream>>>(__VA_ARGS__)
