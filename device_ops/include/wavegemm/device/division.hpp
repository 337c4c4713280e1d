// How one matrix product is divided among workgroups. The planners on the host and on the device both count with these.
#pragma once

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
        return tiles(column_major ? Grid{block_side, lines} : Grid{lines, block_side});
    }

    /// In the scratch, for one slice.
    [[nodiscard]] constexpr std::int64_t sum_bytes(Sharing sharing) const {
        return sharing.stores_sums() ? PartialLayout(m, n, column_major).slice_bytes() : 0;
    }
};

/// The tile of an instance that takes no jobs, or the one that the product has been given.
constexpr Grid tile_of(const Instance& instance, Sharing sharing) {
    if (instance.jobs == 0) return {instance.tile_m(), instance.tile_n()};
    return {sharing.tile_m * tile_unit, sharing.tile_n * tile_unit};
}

/// The largest tile of an instance with Feed::tensor that leaves `narrowing` units of its width unused, in lines and
/// positions. A pair lies one above the other in it.
constexpr Grid tall_tile(const Instance& instance, int narrowing) {
    return {instance.workgroups_together() * instance.tile_m(), instance.tile_n() - narrowing * tensor_width_unit};
}

/// The tile that such an instance gives a product. A workgroup's tiles are dealt out beforehand, so those of a product
/// should cost the same.
constexpr Grid even_tile(const Instance& instance, const Shape& shape, int narrowing) {
    const Grid size = shape.as_lines({shape.m, shape.n});
    const auto tiles = [size](Grid most) { return Grid{ceil_div(size.m, most.m), ceil_div(size.n, most.n)}; };
    // A pair lies side by side if that makes fewer tiles.
    const Grid most = tall_tile(instance, narrowing);
    const Grid tall = tiles(most);
    const Grid wide = tiles({instance.tile_m(), instance.workgroups_together() * most.n});
    const bool is_wide = std::int64_t{wide.m} * wide.n < std::int64_t{tall.m} * tall.n;
    const Grid count = is_wide ? wide : tall;
    return shape.as_lines(
        {round_up(ceil_div(size.m, count.m), instance.finishers > 0 ? int{tile_unit} : instance.tile_m() / 2),
         round_up(ceil_div(size.n, count.n), tensor_width_unit * (is_wide ? 2 : 1))});
}

}  // namespace wavegemm::device
