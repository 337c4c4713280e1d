// An awkward operand can first be reshaped into the run's scratch. It then lies step by step along K, and a step has an
// aligned line along K for each row, so all that a workgroup reads in one step is contiguous. The last step is padded
// with zeros.
//
// That is the packed layout of blocks of one row and a step's k0, along K and not interleaved, with v0 or h0 so large
// that all rows share one packed row.
//
// A 4-bit B is reordered instead, as pack_job.hpp says.
#pragma once

#include "wavegemm/device/pack_job.hpp"
#include "wavegemm/device/work_table.hpp"

namespace wavegemm::device {

inline constexpr int reshaped_step_bytes = 128;

/// A workgroup reshapes this many rows, and this many bytes of each.
inline constexpr int reshaped_rows = 128, reshaped_bytes = 2 * reshaped_step_bytes;

/// A product's copies of all A, and then of all B, lie just before its `partials`.
struct ReshapedLayout {
    std::int64_t row_bytes;             // of all steps
    std::int64_t rows_of_a, rows_of_b;  // 0 for one that is used as it is
    std::int64_t bytes_of_b;            // of one matrix

    constexpr ReshapedLayout(int m, int n, int k, Inputs inputs, Sharing sharing)
        : row_bytes(round_up<std::int64_t>(std::int64_t{k} * element_bytes(inputs), reshaped_step_bytes)),
          rows_of_a(sharing.reshapes_a != 0 ? m : 0),
          rows_of_b(sharing.reshapes_b != 0 ? n : 0),
          bytes_of_b(has_nibbles(inputs)
                         ? round_up<std::int64_t>(rows_of_b * reordered_ld(k, 4) / 2, reshaped_step_bytes)
                         : rows_of_b * row_bytes) {}

    [[nodiscard]] constexpr std::int64_t bytes() const { return rows_of_a * row_bytes + bytes_of_b; }

    /// Kernels count a step's bytes, and a matrix's lines, in 31 bits.
    [[nodiscard]] constexpr bool reaches(std::int64_t rows) const {
        return rows < 1 << 23 && rows * (row_bytes / reshaped_step_bytes) < INT32_MAX;
    }

    /// The workgroups along K, and those of one matrix.
    [[nodiscard]] constexpr std::int64_t stretches() const { return ceil_div<std::int64_t>(row_bytes, reshaped_bytes); }
    [[nodiscard]] constexpr std::int64_t tiles_of_a() const {
        return ceil_div<std::int64_t>(rows_of_a, reshaped_rows) * stretches();
    }
    [[nodiscard]] constexpr std::int64_t tiles_of_b(int k, Inputs inputs) const {
        if (!has_nibbles(inputs)) return ceil_div<std::int64_t>(rows_of_b, reshaped_rows) * stretches();
        const PackJob job{.k = k, .n = rows_of_b, .element_bits = 4};
        return job.bands() * job.stretches();
    }

    /// From `partials` to one matrix's copy of a step, which starts `byte` into its rows.
    [[nodiscard]] constexpr std::int64_t offset(bool of_b, std::int64_t matrix, std::int64_t count,
                                                std::int64_t byte) const {
        return of_b ? (matrix - count) * bytes_of_b + byte * rows_of_b
                    : ((matrix - count) * row_bytes + byte) * rows_of_a - count * bytes_of_b;
    }
};

}  // namespace wavegemm::device
