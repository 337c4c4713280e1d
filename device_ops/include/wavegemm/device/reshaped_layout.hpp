// An awkward operand can first be reshaped into the run's scratch. It then lies step by step along K, and a step has an
// aligned line along K for each row, so all that a workgroup reads in one step is contiguous. The last step is padded
// with zeros.
//
// That is the packed layout of blocks of one row and a step's k0, along K and not interleaved, with v0 or h0 so large
// that all rows share one packed row.
#pragma once

#include "wavegemm/device/work_table.hpp"

namespace wavegemm::device {

inline constexpr int reshaped_step_bytes = 128;

/// A workgroup reshapes this many rows, and this many bytes of each.
inline constexpr int reshaped_rows = 128, reshaped_bytes = 2 * reshaped_step_bytes;

/// A product's copies of all A, and then of all B, lie just before its `partials`.
struct ReshapedLayout {
    std::int64_t row_bytes;             // of all steps
    std::int64_t rows_of_a, rows_of_b;  // 0 for one that is used as it is

    constexpr ReshapedLayout(int m, int n, int k, int element_bytes, Sharing sharing)
        : row_bytes(round_up<std::int64_t>(std::int64_t{k} * element_bytes, reshaped_step_bytes)),
          rows_of_a(sharing.reshapes_a != 0 ? m : 0),
          rows_of_b(sharing.reshapes_b != 0 ? n : 0) {}

    /// Kernels count a step's bytes, and a matrix's lines, in 31 bits.
    [[nodiscard]] constexpr bool reaches(std::int64_t rows) const {
        return rows < 1 << 23 && rows * (row_bytes / reshaped_step_bytes) < INT32_MAX;
    }

    /// The workgroups along K, and across so many rows.
    [[nodiscard]] constexpr std::int64_t stretches() const { return ceil_div<std::int64_t>(row_bytes, reshaped_bytes); }
    static constexpr std::int64_t bands(std::int64_t rows) { return ceil_div<std::int64_t>(rows, reshaped_rows); }

    /// From `partials` to one matrix's copy of a step, which starts `byte` into its rows.
    [[nodiscard]] constexpr std::int64_t offset(bool of_b, std::int64_t matrix, std::int64_t count,
                                                std::int64_t byte) const {
        return ((matrix - count) * row_bytes + byte) * (of_b ? rows_of_b : rows_of_a) -
               (of_b ? 0 : count * rows_of_b * row_bytes);
    }
};

}  // namespace wavegemm::device
