// The layout of a reordered B, and the argument of the kernel that makes it.
#pragma once

#include <cstddef>
#include <cstdint>

#include "wavegemm/device/instance.hpp"

namespace wavegemm::device {

/// A reordered B has one line along K for each column, padded with zeros to whole chunks. That is the packed layout
/// with n0 = h0 = 1 and k0 of one chunk. It is the same on every target and for every instance.
constexpr std::int64_t reordered_ld(std::int64_t k, int element_bits) {
    return round_up<std::int64_t>(k, chunk_bytes * 8 / element_bits);
}

/// A workgroup reorders this many columns, and this many bytes of each.
inline constexpr int packed_columns = 256, packed_bytes = 128;

struct PackJob {
    const std::byte* from;
    std::byte* to;
    std::int64_t from_stride, to_stride;  // bytes between matrices
    std::int64_t ld, k, n, count;
    int element_bits;
    bool along_k;                 // the lines of `from` run along K
    std::int64_t first_tile = 0;  // of the grid

    /// A matrix's tiles across its columns, and along K.
    [[nodiscard]] constexpr std::int64_t bands() const { return ceil_div<std::int64_t>(n, packed_columns); }
    [[nodiscard]] constexpr std::int64_t stretches() const {
        return ceil_div<std::int64_t>(k * element_bits, std::int64_t{8} * packed_bytes);
    }
};

}  // namespace wavegemm::device
