// The part of rocPRIM's block scan that wavegemm uses, on CUB's.
#pragma once

#include <cub/block/block_scan.cuh>

namespace rocprim {

template <class T, unsigned Threads>
class block_scan {
    using Scan = cub::BlockScan<T, Threads, cub::BLOCK_SCAN_WARP_SCANS>;

public:
    using storage_type = typename Scan::TempStorage;

    template <class Join>
    __device__ void exclusive_scan(T input, T& output, T first, T& total, storage_type& storage, Join join) {
        Scan(storage).ExclusiveScan(input, output, first, join, total);
    }
};

}  // namespace rocprim
