// The layout of an operand's tile in LDS.
#pragma once

#include "wavegemm/device/instance.hpp"

namespace wavegemm::device {

/// Flipping these bits takes 128 from each of four u8, and leaves an s8.
inline constexpr std::uint32_t top_bits = 0x80808080;

/// Which accesses a tile keeps free of bank conflicts.
enum class Swizzle : std::uint8_t {
    general,   // fragment reads (neighbouring rows), plain writes (one row), transposing writes (rows 4, 8 or 16 apart)
    periodic,  // only the first two. It repeats every eight rows, so that few addresses reach all fragments
    transposed_8,   // CDNA 4's transposed reads of bytes: one chunk of rows 0 to 7 and 16 to 23
    transposed_16,  // and of 16-bit elements: two chunks of rows 0 to 3 and 8 to 11. NVIDIA reads f32 alike
};

/// `Rows` rows of `RowBytes`. Each row's chunks are permuted by an XOR.
template <int Rows, int RowBytes, Swizzle Kind = Swizzle::general>
struct LdsTile {
    static_assert(RowBytes >= 32 && (RowBytes & (RowBytes - 1)) == 0);
    static constexpr int rows = Rows, row_bytes = RowBytes, row_chunks = RowBytes / chunk_bytes;
    static constexpr int bytes = Rows * RowBytes;

    /// Each bit of the row number flips some bits of the chunk number.
    static constexpr int swizzle(int row) {
        if constexpr (Kind >= Swizzle::transposed_8) {
            static_assert(RowBytes >= 256, "a row must span the banks");
            return Kind == Swizzle::transposed_8 ? (row & 7) | (row >> 1 & 8) : (row & 3) << 1 | (row & 8);
        } else if constexpr (RowBytes == 32) {
            return row >> 2 & 1;
        } else if constexpr (RowBytes == 64) {
            return (row >> 1 & 3) ^ (row >> 3 & 1) * 3 ^ (row >> 4 & 3);
        } else if constexpr (Kind == Swizzle::periodic) {
            return row & 7;
        } else {
            return (row & 7) ^ (row >> 2 & 2) ^ (row >> 4 & 1) ^ (row >> 3 & 4) ^ (row >> 5 & 2);
        }
    }

    static constexpr int offset(int row, int byte) { return row * RowBytes + (byte ^ swizzle(row) * chunk_bytes); }

    /// offset(row + more_rows, byte + more_bytes) from offset(row, byte), in at most two instructions. Neither sum may
    /// carry: the numbers added have no set bit in common.
    static constexpr int moved(int from, int more_rows, int more_bytes) {
        return (from ^ more_bytes ^ swizzle(more_rows) * chunk_bytes) + more_rows * RowBytes;
    }

    /// The same, with as much as can be in a sum, which an access takes as its constant offset.
    static constexpr int moved_far(int from, int more_rows, int more_bytes) {
        constexpr int permuted = 8 * chunk_bytes;
        static_assert(Kind < Swizzle::transposed_8);
        return moved(from, more_rows, more_bytes % permuted) + more_bytes / permuted * permuted;
    }
};

}  // namespace wavegemm::device
