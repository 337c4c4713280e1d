// What a main loop is given to work on.
#pragma once

#include "wavegemm/device/table_access.hpp"

namespace wavegemm::device::inline WAVEGEMM_TARGET {

/// One matrix of A or B, seen as (rows, K), and the corner at which a workgroup starts in it.
struct Panel {
    const std::byte* matrix;
    std::int64_t ld;
    bool along_k;  // its lines run along K
    int rows, k;
    int first_row, first_k;
    int step_pitch = 0;  // if it is reshaped, the bytes from one step to the next; `index` then reaches only the first

    // With a Fusion, a row lies in another line than its own. The lines then run along K, are whole, aligned chunks
    // unless a pointer on the device says otherwise, and lie within 2 GiB.
    int half = 0;             // of B
    std::uint64_t picks = 0;  // the address of the rows of A, which has `picks_bound`
    int picks_bound = 0;

    /// From the tile of one step to that of the next, whose lines along K would have `line_bytes`.
    [[nodiscard]] constexpr int along_step(int line_bytes) const { return step_pitch != 0 ? step_pitch : line_bytes; }

    [[nodiscard]] WAVEGEMM_DEVICE std::uint32_t line_of(std::uint32_t row) const {
        return picks != 0 ? row_at(picks, row) : unpaired(row, half);
    }

    /// In elements.
    [[nodiscard]] constexpr std::int64_t index(std::uint32_t row, std::uint32_t at_k) const {
        return (along_k ? row : at_k) * ld + (along_k ? at_k : row);
    }
};

/// A wave's share of the workgroup's job.
struct Role {
    Coord corner;     // of its sums in the tile
    bool multiplies;  // a wave whose sums lie outside C only helps to load
    int depth;        // along K, and at least 1
};

}  // namespace wavegemm::device::inline WAVEGEMM_TARGET
