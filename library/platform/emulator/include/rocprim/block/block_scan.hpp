// The part of rocPRIM's block scan that wavegemm uses. As there, a barrier must come before the storage is used again.
#pragma once

#include <hip/hip_runtime.h>

namespace rocprim {

template <class T, unsigned Threads>
class block_scan {
public:
    struct storage_type {
        T sums[Threads];
    };

    template <class Join>
    void exclusive_scan(T input, T& output, T first, T& total, storage_type& storage, Join join) {
        T* const sums = storage.sums;
        sums[threadIdx.x] = input;
        __syncthreads();
        for (unsigned i = 1; i < Threads && threadIdx.x == 0; ++i) sums[i] = join(sums[i - 1], sums[i]);
        __syncthreads();
        output = threadIdx.x == 0 ? first : join(first, sums[threadIdx.x - 1]);
        total = sums[Threads - 1];
    }
};

}  // namespace rocprim
