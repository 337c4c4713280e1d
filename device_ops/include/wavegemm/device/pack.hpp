// The kernel that reorders B.
#pragma once

#include "wavegemm/device/chunk_load.hpp"
#include "wavegemm/device/pack_job.hpp"

namespace wavegemm::device::inline WAVEGEMM_TARGET {

/// The chunk of column `j` that starts at row `first`.
template <int Bits>
WAVEGEMM_DEVICE Chunk gather_chunk(const PackJob& job, const std::byte* matrix, std::int64_t first, std::int64_t j) {
    constexpr int per_word = 32 / Bits;
    Chunk chunk{};
#pragma unroll
    for (int e = 0; e < 4 * per_word; ++e) {
        if (first + e >= job.k) continue;
        const std::int64_t index = job.along_k ? j * job.ld + first + e : (first + e) * job.ld + j;
        std::uint32_t value = 0;
        if constexpr (Bits == 4) {
            value = arch::load<std::uint8_t>(matrix + (index >> 1)) >> (index & 1) * 4 & 0xFU;
        } else {
            value = arch::load<Unsigned<Bits / 8>>(matrix + index * (Bits / 8));
        }
        chunk[e / per_word] |= value << e % per_word * Bits;
    }
    return chunk;
}

/// A thread writes one chunk at a time. Neighbouring threads read neighbouring parts of the input.
template <int Bits>
WAVEGEMM_DEVICE void pack_chunks(const PackJob& job) {
    constexpr int per_chunk = chunk_bytes * 8 / Bits;
    const std::int64_t depth = reordered_ld(job.k, Bits) / per_chunk;
    const std::int64_t chunks = depth * job.n;
    for (std::int64_t item = std::int64_t{blockIdx.x} * blockDim.x + arch::thread(); item < chunks * job.count;
         item += std::int64_t{gridDim.x} * blockDim.x) {
        const std::int64_t matrix = item / chunks;
        const std::int64_t rest = item % chunks;
        const std::int64_t j = job.along_k ? rest / depth : rest % job.n;
        const std::int64_t part = job.along_k ? rest % depth : rest / job.n;
        const Chunk chunk = gather_chunk<Bits>(job, job.from + matrix * job.from_stride, part * per_chunk, j);

        std::byte* to = job.to + matrix * job.to_stride + (j * depth + part) * chunk_bytes;
        if (allows_wide_access(to, 0, chunk_bytes)) {
            arch::store(to, chunk);
        } else {
#pragma unroll
            for (int b = 0; b < chunk_bytes; ++b)
                arch::store(to + b, static_cast<std::uint8_t>(chunk[b / 4] >> b % 4 * 8));
        }
    }
}

WAVEGEMM_DEVICE void pack(const PackJob& job) {
    switch (job.element_bits) {
        case 4: pack_chunks<4>(job); break;
        case 8: pack_chunks<8>(job); break;
        case 16: pack_chunks<16>(job); break;
        default: pack_chunks<32>(job); break;
    }
}

}  // namespace wavegemm::device::inline WAVEGEMM_TARGET
