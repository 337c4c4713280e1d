// The layout of an operand's tile in LDS.
#pragma once

#include "wavegemm/device/instance.hpp"

namespace wavegemm::device {

/// `Rows` rows of `RowBytes`. Each row's chunks are permuted
/// by an XOR, which keeps three kinds of access free of bank conflicts: fragment reads (neighbouring rows), plain
/// writes (one row) and transposing writes (rows 4, 8 or 16 apart). A tile that has none of the last can be
/// `Periodic`: its permutation repeats every eight rows, so that few addresses reach all its fragments.
template <int Rows, int RowBytes, bool Periodic = false>
struct LdsTile {
    static_assert(RowBytes >= 32 && (RowBytes & (RowBytes - 1)) == 0);
    static constexpr int rows = Rows, row_bytes = RowBytes, row_chunks = RowBytes / chunk_bytes;
    static constexpr int bytes = Rows * RowBytes;

    /// Each bit of the row number flips some bits of the chunk number.
    static constexpr int swizzle(int row) {
        if constexpr (RowBytes == 32) {
            return row >> 2 & 1;
        } else if constexpr (RowBytes == 64) {
            return (row >> 1 & 3) ^ (row >> 3 & 1) * 3 ^ (row >> 4 & 3);
        } else if constexpr (Periodic) {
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
};

}  // namespace wavegemm::device
