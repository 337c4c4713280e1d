// Where a workgroup's tile lies in its product, and the way of a wave's sums from there to C.
#pragma once

#include "wavegemm/device/panel.hpp"
#include "wavegemm/device/reshaped_layout.hpp"
#include "wavegemm/device/staged_block.hpp"
#include "wavegemm/device/wave_tile.hpp"

namespace wavegemm::device::inline WAVEGEMM_TARGET {

struct TilePlace {
    std::uint32_t matrix;
    int slice;     // of its product's, or the complement of its number among those of all cut tiles
    Coord corner;  // in C
    int first_k, depth;

    [[nodiscard]] WAVEGEMM_DEVICE bool is_cut() const { return slice < 0; }

    /// Leaves it one slice of its whole depth, which may be empty.
    WAVEGEMM_DEVICE void keep_slice(std::uint32_t number, std::uint32_t slices, std::uint32_t tile_k) {
        const std::uint32_t k = depth;
        const std::uint32_t most = quotient((k + tile_k - 1) / tile_k + slices - 1, slices) * tile_k;
        slice = static_cast<int>(number);
        first_k = static_cast<int>(number * most < k ? number * most : 0);
        depth = static_cast<int>(number * most < k ? smaller(most, k - number * most) : 0);
    }
};

/// A product's tiles are numbered by matrix, then by slice, then in bands of a few tile rows that are walked column by
/// column, so that workgroups which run together share their operands in the L2 cache.
template <bool ConstantSize>
WAVEGEMM_DEVICE TilePlace place_tile(const Product& product, std::uint32_t tile, Grid size, int tile_k) {
    constexpr std::uint32_t band_rows = 8;
    const auto tiles_along = [](std::uint32_t length, std::uint32_t side) {
        return (ConstantSize ? (length - 1) / side : quotient(length - 1, side)) + 1;
    };
    const std::uint32_t down = tiles_along(product.m, size.m);
    const std::uint32_t across = tiles_along(product.n, size.n);

    TilePlace place{.matrix = tile, .slice = 0, .corner = {0, 0}, .first_k = 0, .depth = product.k};
    if (down * across > 1) {
        place.matrix = tile < down * across ? 0 : quotient(tile, down * across);
        tile -= place.matrix * down * across;
        const std::uint32_t band = down > band_rows ? quotient(tile, band_rows * across) : 0;
        const std::uint32_t rows = smaller(down - band * band_rows, band_rows);
        tile -= band * band_rows * across;
        const std::uint32_t column = quotient(tile, rows);
        place.corner = {.row = static_cast<int>((band * band_rows + tile - column * rows) * size.m),
                        .column = static_cast<int>(column * size.n)};
    }
    if (product.sharing.slices > 1) {
        const std::uint32_t matrix = quotient(place.matrix, product.sharing.slices);
        place.keep_slice(place.matrix - matrix * product.sharing.slices, product.sharing.slices, tile_k);
        place.matrix = matrix;
    }
    return place;
}

struct Panels {
    Panel a, b;
};

template <Instance I, Inputs In>
WAVEGEMM_DEVICE Panels panels_of(const Launch& launch, const Product& product, const TilePlace& place) {
    constexpr int size = element_bytes(In);
    static_assert(I.packs == Packs::nothing || (I.packs == Packs::b && has_nibbles(In)) ||
                  I.tile_k() * size == reshaped_step_bytes);
    const auto panel = [&](const Matrix& operand, bool along_k, int rows, int first_row, bool reshaped, bool of_b) {
        Panel made{.matrix = Table(launch).resolve(operand.at, place.matrix),
                   .ld = operand.ld,
                   .along_k = along_k,
                   .rows = rows,
                   .k = product.k,
                   .first_row = first_row,
                   .first_k = place.first_k};
        const ReshapedLayout layout(product.m, product.n, product.k, In, product.sharing);
        if (has_nibbles(In) && of_b) {
            if (I.packs == Packs::nothing || !reshaped) return made;
            made.matrix = launch.scratch + product.partials + layout.offset(true, place.matrix, product.count, 0);
            made.ld = reordered_ld(product.k, 4);
            made.along_k = true;
        } else if (I.packs > (has_nibbles(In) ? Packs::b : Packs::nothing) && reshaped) {
            made = {.matrix = launch.scratch + product.partials +
                              layout.offset(of_b, place.matrix, product.count, std::int64_t{place.first_k} * size),
                    .ld = I.tile_k(),
                    .along_k = true,
                    .rows = rows,
                    .k = round_up(place.depth, I.tile_k()),
                    .first_row = first_row,
                    .first_k = 0,
                    .step_pitch = rows * reshaped_step_bytes};
        }
        return made;
    };
    Panels panels{
        .a = panel(product.a, product.a_along_k, product.m, place.corner.row, product.sharing.reshapes_a, false),
        .b = panel(product.b, product.b_along_k, product.n, place.corner.column, product.sharing.reshapes_b, true)};
    if constexpr (I.fuses) {
        const Fusion fusion = fusion_of(Table(launch), product.output);
        panels.a.picks = fusion.a_rows;
        panels.a.picks_bound = fusion.a_bound;
        // The kernel that sums slices pairs their columns itself.
        panels.b.half = product.sharing.stores_sums() ? 0 : fusion.half;
    }
    return panels;
}

/// How much of the wave's part, at `corner` in C, lies inside C.
template <Instance I>
WAVEGEMM_DEVICE Coord wave_extent(const Product& product, Coord corner) {
    return {.row = smaller(product.m - corner.row, I.wave_m()),
            .column = smaller(product.n - corner.column, I.wave_n())};
}

/// Of `count` waves that hold parts of the same sums and are `apart`, the first adds the others' to its own, in their
/// order. Each of those `gives`. `staging` is the wave's own LDS. All waves must call it.
template <Instance I, Inputs In>
WAVEGEMM_DEVICE void merge_sums(WaveTile<I, In>& sums, int staging, int apart, int count, bool gives) {
    if (gives) sums.publish(staging);
    arch::sync_workgroup();
    if (gives) return;
#pragma unroll 1
    for (int other = 1; other < count; ++other) sums.add_published(staging + other * apart * I.staging_bytes());
}

/// Where the tile's sums go: to C, or as they are to their slice's scratch.
template <Instance I, Inputs In>
WAVEGEMM_DEVICE Output output_of(const Launch& launch, const Product& product, const TilePlace& place) {
    if (I.can_be_cut() && place.is_cut()) {
        const bool column_major = product.output.column_major;
        const std::int64_t ld = column_major ? I.tile_m() : I.tile_n();
        const Spot first = in_order(column_major, place.corner);
        return raw_output<Sum<In>>(launch.scratch + launch.own +
                                       ~place.slice * Cut{.tile_m = I.tile_m(), .tile_n = I.tile_n()}.slice_bytes() -
                                       (first.line * ld + first.position) * 4,
                                   ld, column_major);
    }
    if (!product.sharing.stores_sums()) return product.output;
    const PartialLayout layout(product.m, product.n, product.output.column_major);
    const std::int64_t slice = std::int64_t{place.matrix} * product.sharing.slices + place.slice;
    Output raw = raw_output<Sum<In>>(launch.scratch + product.partials + slice * layout.slice_bytes(), layout.ld,
                                     product.output.column_major);
    if constexpr (has_nibbles(In)) raw.steps = product.output.steps;  // by which a job finds its Dequantization
    return raw;
}

template <BlockShape Block, Instance I, Inputs In>
WAVEGEMM_DEVICE void store_blocks(const BlockEpilogue<Sum<In>, I.fuses>& epilogue, bool column_major, Coord corner,
                                  Coord extent, const WaveTile<I, In>& wave_tile, int staging) {
    constexpr int rows = Block.size.m, columns = Block.size.n, across = ceil_div(I.wave_n(), columns);
#pragma unroll 1
    for (int block = 0; block < WaveTile<I, In>::blocks; ++block) {
        const int row = block / across * rows;
        const int column = block % across * columns;
        if (block > 0 && (row >= extent.row || column >= extent.column)) continue;
        wave_tile.stage(block, staging, column_major);
        arch::sync_wave();
        finish_block<Block.width, Block.pitch>(
            epilogue, staging, in_order(column_major, {corner.row + row, corner.column + column}),
            in_order(column_major, {smaller(extent.row - row, rows), smaller(extent.column - column, columns)}));
        arch::sync_wave();
    }
}

/// Runs the epilogue on a wave's sums, block by block. They are the `extent` of C at `corner`.
template <Instance I, Inputs In>
WAVEGEMM_DEVICE void store_sums(const Table& table, const Output& output, std::uint32_t matrix, Coord corner,
                                Coord extent, const WaveTile<I, In>& wave_tile, int staging) {
    const BlockEpilogue<Sum<In>, I.fuses> epilogue(table, output, matrix);
    if constexpr (I.block_width == block_side) {
        store_blocks<I.block(false)>(epilogue, output.column_major, corner, extent, wave_tile, staging);
    } else if (output.column_major) {
        store_blocks<I.block(true)>(epilogue, true, corner, extent, wave_tile, staging);
    } else {
        store_blocks<I.block(false)>(epilogue, false, corner, extent, wave_tile, staging);
    }
}

}  // namespace wavegemm::device::inline WAVEGEMM_TARGET
