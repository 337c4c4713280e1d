// The kernel of the tiled and streaming families: a workgroup computes one tile of C, or one slice along K of its sums.
#pragma once

#include "wavegemm/device/direct_loop.hpp"
#include "wavegemm/device/register_loop.hpp"
#include "wavegemm/device/staged_block.hpp"
#include "wavegemm/device/streaming_loop.hpp"
#include "wavegemm/device/weight_loader.hpp"

namespace wavegemm::device::inline WAVEGEMM_TARGET {

struct TilePlace {
    std::uint32_t matrix, slice;
    Coord corner;  // in C
    int first_k, depth;
};

/// A product's tiles are numbered by matrix, then by slice, then in bands of a few tile rows that are walked column by
/// column, so that workgroups which run together share their operands in the L2 cache.
template <Instance I>
WAVEGEMM_DEVICE TilePlace place_tile(const Product& product, std::uint32_t tile) {
    constexpr std::uint32_t band_rows = 8, tile_m = I.tile_m(), tile_n = I.tile_n(), tile_k = I.tile_k();
    const std::uint32_t down = (product.m + tile_m - 1) / tile_m;
    const std::uint32_t across = (product.n + tile_n - 1) / tile_n;

    TilePlace place{.matrix = tile, .slice = 0, .corner = {0, 0}, .first_k = 0, .depth = product.k};
    if (down * across > 1) {
        place.matrix = tile < down * across ? 0 : arch::divide(tile, down * across);
        tile -= place.matrix * down * across;
        const std::uint32_t band = down > band_rows ? arch::divide(tile, band_rows * across) : 0;
        const std::uint32_t rows = smaller(down - band * band_rows, band_rows);
        tile -= band * band_rows * across;
        const std::uint32_t column = arch::divide(tile, rows);
        place.corner = {.row = static_cast<int>((band * band_rows + tile - column * rows) * tile_m),
                        .column = static_cast<int>(column * tile_n)};
    }
    if (product.slices > 1) {
        place.slice = place.matrix % product.slices;
        place.matrix /= product.slices;
        const std::uint32_t depth = ceil_div<std::uint32_t>((product.k + tile_k - 1) / tile_k, product.slices) * tile_k;
        place.first_k = static_cast<int>(place.slice * depth);
        place.depth = static_cast<int>(smaller<std::uint32_t>(depth, product.k - place.first_k));
    }
    return place;
}

/// The first element, in its tile, of the part that this wave accumulates.
template <Instance I>
WAVEGEMM_DEVICE Coord wave_corner(int wave) {
    return {.row = wave / I.waves.n * I.wave_m(), .column = wave % I.waves.n * I.wave_n()};
}

/// How much of the wave's part, at `corner` in C, lies inside C.
template <Instance I>
WAVEGEMM_DEVICE Coord wave_extent(const Product& product, Coord corner) {
    return {.row = smaller(product.m - corner.row, I.wave_m()),
            .column = smaller(product.n - corner.column, I.wave_n())};
}

template <BlockShape Block, Instance I, Inputs In>
WAVEGEMM_DEVICE void store_blocks(const Epilogue<Sum<In>>& epilogue, const Product& product, bool column_major,
                                  Coord corner, Coord extent, const WaveTile<I, In>& wave_tile, int staging) {
    constexpr int rows = Block.size.m, columns = Block.size.n, across = ceil_div(I.wave_n(), columns);
#pragma unroll 1
    for (int block = 0; block < WaveTile<I, In>::blocks; ++block) {
        const int row = block / across * rows;
        const int column = block % across * columns;
        if (row >= extent.row || column >= extent.column) continue;
        wave_tile.stage(block, staging, column_major);
        arch::sync_wave();
        finish_block<Block.width, Block.pitch>(
            epilogue, staging, in_order(product, {corner.row + row, corner.column + column}),
            in_order(product, {smaller(extent.row - row, rows), smaller(extent.column - column, columns)}));
        arch::sync_wave();
    }
}

/// Runs the epilogue on a wave's sums, block by block. `corner` is their place in C.
template <Instance I, Inputs In>
WAVEGEMM_DEVICE void store_sums(const Launch& launch, const Product& product, const TilePlace& place, Coord corner,
                                const WaveTile<I, In>& wave_tile, int staging) {
    Output output = product.output;
    const bool column_major = output.column_major;
    if (product.slices > 1) {
        const PartialLayout layout(product.m, product.n, column_major);
        const std::int64_t slice = std::int64_t{place.matrix} * product.slices + place.slice;
        output = raw_output<Sum<In>>(launch.scratch + product.partials + slice * layout.slice_bytes(), layout.ld,
                                     column_major);
    }
    const Epilogue<Sum<In>> epilogue(Table(launch), output, place.matrix);
    const Coord extent = wave_extent<I>(product, corner);
    if constexpr (I.block_width == block_side) {
        store_blocks<I.block(false)>(epilogue, product, column_major, corner, extent, wave_tile, staging);
    } else if (column_major) {
        store_blocks<I.block(true)>(epilogue, product, true, corner, extent, wave_tile, staging);
    } else {
        store_blocks<I.block(false)>(epilogue, product, false, corner, extent, wave_tile, staging);
    }
}

template <Instance I, Inputs In>
WAVEGEMM_DEVICE void tiled_gemm(const Launch& launch) {
    using Wave = WaveTile<I, In>;
    constexpr int threads = I.threads();
    static_assert(I.lds_bytes(In) <= lds_limit_of(arch::architecture), "the staged tiles do not fit in LDS");

    const Table table(launch);
    const Work work = find_work(launch);
    const Product product = table.product(work.product);
    const TilePlace place = place_tile<I>(product, work.tile);

    const int wave = I.wave_count() > 1 ? arch::wave() : 0;
    const Coord in_tile = wave_corner<I>(I.k_waves > 1 ? 0 : wave);
    const Coord corner{.row = place.corner.row + in_tile.row, .column = place.corner.column + in_tile.column};
    const bool inside = corner.row < product.m && corner.column < product.n;
    Wave wave_tile;

    if (place.depth > 0) {
        const auto panel = [&](const Matrix& operand, bool along_k, int rows, int first_row) {
            return Panel{.matrix = table.resolve(operand.at, place.matrix),
                         .ld = operand.ld,
                         .along_k = along_k,
                         .rows = rows,
                         .k = product.k,
                         .first_row = first_row,
                         .first_k = place.first_k};
        };
        const Panel a = panel(product.a, product.a_along_k, product.m, place.corner.row);
        const Panel b = panel(product.b, product.b_along_k, product.n, place.corner.column);
        const auto once_started = [&] {
            if (product.output.reads_matrices && product.slices == 1 && inside) {
                prefetch_matrices(table, product.output, place.matrix, in_order(product, corner),
                                  in_order(product, wave_extent<I>(product, corner)));
            }
        };
        const Role role{.corner = in_tile, .multiplies = inside, .depth = place.depth};
        if constexpr (I.family == Family::streaming) {
            streaming_loop(a, b, place.depth, wave, wave_tile);
        } else if constexpr (I.feed == Feed::direct) {
            direct_loop(a, b, role, wave_tile, once_started);
        } else if constexpr (In == Inputs::bf16_s4) {
            const auto* dequantization = table.at<Dequantization>(product.output.steps) - 1;
            const WeightLoader<TileOfB<I, In>, threads> weights(b, table, arch::load_constant(dequantization),
                                                                place.matrix);
            register_loop(a, weights, role, wave_tile, once_started);
        } else {
            register_loop(a, TileLoader<TileOfB<I, In>, element_bytes(In), threads>(b), role, wave_tile, once_started);
        }
    }
    if (!inside) return;
    wave_tile.complete();
    if constexpr (I.k_waves > 1) {
        gather_sums(wave_tile, wave);
        if (wave > 0) return;
    }
    // The product is read again, so that it takes no registers during the main loop.
    store_sums(launch, table.product(arch::opaque_uniform(work.product)), place, corner, wave_tile,
               wave * I.block_bytes());
}

}  // namespace wavegemm::device::inline WAVEGEMM_TARGET
