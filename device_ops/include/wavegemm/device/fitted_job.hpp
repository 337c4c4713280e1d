// A tile of the fitted family, worked out once for all the waves that will copy, multiply and store it.
#pragma once

#include "wavegemm/device/direct_copies.hpp"
#include "wavegemm/device/line_run.hpp"
#include "wavegemm/device/tile_job.hpp"

namespace wavegemm::device::inline WAVEGEMM_TARGET {

/// The waves each take a part of the tile. Those that are left over take turns along K with the others.
struct Crew {
    std::uint8_t across, parts, turns;
    std::uint8_t per_across, per_parts;  // see `quotient`

    WAVEGEMM_DEVICE static std::uint8_t per(int divisor) {
        return static_cast<std::uint8_t>(small_quotient(127, divisor) + 1);
    }
    WAVEGEMM_DEVICE static int quotient(int wave, int per_divisor) { return wave * per_divisor >> 7; }
};

template <Instance I, Inputs In>
struct FittedJob : TileJob {
    static constexpr int size = element_bytes(In), unit = depth_unit_bytes / size;
    static_assert(least_room(I.wave_m(), size) + least_room(I.wave_n(), size) <= stage_room(I));
    static_assert(I.wave_count() <= 12, "a Crew's quotients would be inexact");

    LineSource<size> a, b;
    int step;  // its depth
    Crew crew;

    FittedJob() = default;

    WAVEGEMM_DEVICE explicit FittedJob(const FoundTile& found) : TileJob(found.job) {
        // Passing sums on costs a wave as much as a few steps of the atom.
        const int across = ceil_div(extent.column, I.wave_n());
        const int parts = ceil_div(extent.row, I.wave_m()) * across;
        const int turns = smaller(small_quotient(I.wave_count(), parts), larger(depth / (2 * unit), 1));
        crew = {static_cast<std::uint8_t>(across), static_cast<std::uint8_t>(parts), static_cast<std::uint8_t>(turns),
                Crew::per(across), Crew::per(parts)};

        const Panels& panels = found.panels;
        const auto may_swap = [](const Panel& panel) {
            return I.atom == AtomId::mma_sync && takes_direct_copies(I, In, panel.along_k);
        };
        a = {panels.a, extent.row, depth, may_swap(panels.a)};
        b = {panels.b, extent.column, depth, may_swap(panels.b)};
        const int per_unit = larger(a.bytes_per_k() + b.bytes_per_k(), 1) * unit;
        step = smaller(small_quotient(stage_room(I) - a.fixed_bytes() - b.fixed_bytes(), per_unit),
                       depth / unit + (depth % unit != 0 || depth == 0 ? 1 : 0)) *
               unit;
        b.place(a.place(0, step), step);
    }

    [[nodiscard]] WAVEGEMM_DEVICE StepOfK step_after(int done) const {
        const int now = smaller(depth - done, step);
        return {.done = done, .depth = now, .more = depth - done - now};
    }
};

}  // namespace wavegemm::device::inline WAVEGEMM_TARGET
