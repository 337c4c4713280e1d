// What a product does besides multiplying: it may gather the rows of A, scatter those of C, and gate pairs of columns.
#pragma once

#include <cstdint>

namespace wavegemm::device {

/// It follows the steps of an Output that is `fused`. Such a product is row-major.
struct alignas(16) Fusion {
    std::uint64_t a_rows, c_rows;  // addresses of an s32 for each row of the product, or 0
    std::int32_t a_bound;          // the rows that A has
    std::int32_t half;             // n / 2 if a gate pairs B's halves, and otherwise 0
    bool gated;
};

/// Kernels number the columns of a gated product so that each pair is adjacent. This gives the column's place in B.
constexpr std::uint32_t unpaired(std::uint32_t column, std::uint32_t half) {
    return (column >> (half != 0 ? 1 : 0)) + (column & 1) * half;
}

}  // namespace wavegemm::device
