// How one matrix product is divided among workgroups. The planners on the host and on the device both count with these.
#pragma once

#include <bit>

#include "wavegemm/device/reshaped_layout.hpp"

namespace wavegemm::device {

struct Shape {
    std::int32_t m, n, k;
    Inputs inputs;
    bool column_major;

    /// With Feed::tensor, a grid of rows and columns of C as one of a tile's lines and positions, or the other way
    /// round.
    [[nodiscard]] constexpr Grid as_lines(Grid x) const {
        return column_major || has_nibbles(inputs) ? Grid{x.n, x.m} : x;
    }

    [[nodiscard]] constexpr std::int64_t tiles(Grid tile) const {
        return std::int64_t{ceil_div(m, tile.m)} * ceil_div(n, tile.n);
    }

    [[nodiscard]] constexpr ReshapedLayout reshaped(Sharing sharing) const { return {m, n, k, inputs, sharing}; }

    [[nodiscard]] constexpr std::int64_t tiles_to_reshape(Sharing sharing) const {
        return reshaped(sharing).tiles_of_a() + reshaped(sharing).tiles_of_b(k, inputs);
    }

    [[nodiscard]] constexpr std::int64_t tiles_to_sum(Sharing sharing) const {
        if (!sharing.stores_sums()) return 0;
        const int lines = lines_summed_together(sharing.slices);
        const int positions = blocks_summed_together(sharing.slices) * block_side;
        return tiles(column_major ? Grid{positions, lines} : Grid{lines, positions});
    }

    /// What one tile moves, with an element of C counted as a few bytes for each step of its chain.
    [[nodiscard]] constexpr float work_of_tile(Grid tile, Sharing sharing, int step_count) const {
        const auto rows = static_cast<float>(smaller(m, tile.m));
        const auto columns = static_cast<float>(smaller(n, tile.n));
        const auto depth = static_cast<float>(sharing.slices > 1 ? k / sharing.slices : k);
        return (rows + columns) * depth * static_cast<float>(element_bytes(inputs)) +
               rows * columns * static_cast<float>(4 + 4 * step_count);
    }

    /// In the scratch, for one slice.
    [[nodiscard]] constexpr std::int64_t sum_bytes(Sharing sharing) const {
        return sharing.stores_sums() ? PartialLayout(m, n, column_major).slice_bytes() : 0;
    }
};

/// Launches take the longest tiles first. Lengths are compared in classes of an eighth of an octave.
constexpr int class_of_work(float work) { return std::bit_cast<int>(work) >> 20; }

/// The tile of an instance that takes no jobs, or the one that the product has been given.
constexpr Grid tile_of(const Instance& instance, Sharing sharing) {
    if (instance.jobs == 0) return {instance.tile_m(), instance.tile_n()};
    return {sharing.tile_m * tile_unit, sharing.tile_n * tile_unit};
}

/// What an instance with Feed::tensor offers, in lines and positions.
struct EngineTile {
    Grid most;     // of a workgroup
    int together;  // workgroups
    int line_unit;

    /// It leaves up to `narrowing` units of the width unused.
    static constexpr EngineTile of(const Instance& instance, int narrowing) {
        return {{instance.tile_m(), larger<int>(instance.tile_n() - narrowing * tensor_width_unit, tensor_width_unit)},
                instance.workgroups_together(),
                instance.finishers > 0 ? int{tile_unit} : instance.tile_m() / 2};
    }

    /// With a pair one above the other.
    [[nodiscard]] constexpr Grid tall() const { return {together * most.m, most.n}; }
};

/// The tile that a product gets. A workgroup's tiles are dealt out beforehand, so those of a product should cost the
/// same.
constexpr Grid even_tile(const EngineTile& engine, const Shape& shape) {
    const Grid size = shape.as_lines({shape.m, shape.n});
    const auto tiles = [size](Grid most) { return Grid{ceil_div(size.m, most.m), ceil_div(size.n, most.n)}; };
    // A pair lies side by side if that makes fewer tiles.
    const Grid tall = tiles(engine.tall());
    const Grid wide = tiles({engine.most.m, engine.together * engine.most.n});
    const bool is_wide = std::int64_t{wide.m} * wide.n < std::int64_t{tall.m} * tall.n;
    const Grid count = is_wide ? wide : tall;
    return shape.as_lines({round_up(ceil_div(size.m, count.m), engine.line_unit),
                           round_up(ceil_div(size.n, count.n), tensor_width_unit * (is_wide ? 2 : 1))});
}

}  // namespace wavegemm::device
