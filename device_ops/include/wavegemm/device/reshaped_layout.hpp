// An operand that an instance cannot copy is first reshaped into the run's scratch: it gets a line along K for each
// row, which starts on a cache line and is padded with zeros to a whole chunk.
#pragma once

#include "wavegemm/device/work_table.hpp"

namespace wavegemm::device {

/// A workgroup reshapes this many rows, and this many bytes of each.
inline constexpr int reshaped_rows = 128, reshaped_bytes = 256;
inline constexpr int reshaped_alignment = 128;

/// A product's copies of all A, and then of all B, lie just before its `partials`.
struct ReshapedLayout {
    std::int64_t pitch;
    std::int64_t rows_of_a, rows_of_b;  // 0 for one that is used as it is

    constexpr ReshapedLayout(int m, int n, int k, int element_bytes, Sharing sharing)
        : pitch(round_up<std::int64_t>(std::int64_t{k} * element_bytes, reshaped_alignment)),
          rows_of_a(sharing.reshapes_a != 0 ? m : 0),
          rows_of_b(sharing.reshapes_b != 0 ? n : 0) {}

    [[nodiscard]] constexpr std::int64_t steps() const { return ceil_div<std::int64_t>(pitch, reshaped_bytes); }
    static constexpr std::int64_t bands(std::int64_t rows) { return ceil_div<std::int64_t>(rows, reshaped_rows); }

    /// From `partials` to one matrix's copy.
    [[nodiscard]] constexpr std::int64_t offset(bool of_b, std::int64_t matrix, std::int64_t count) const {
        return (of_b ? (matrix - count) * rows_of_b : (matrix - count) * rows_of_a - count * rows_of_b) * pitch;
    }
};

}  // namespace wavegemm::device
