// The tiled kernel: a workgroup computes one tile of C, or one slice along K of its sums.
#pragma once

#include "wavegemm/device/epilogue.hpp"
#include "wavegemm/device/tile_loader.hpp"
#include "wavegemm/device/wave_tile.hpp"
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
        place.matrix = tile / (down * across);
        tile -= place.matrix * down * across;
        const std::uint32_t band = down > band_rows ? tile / (band_rows * across) : 0;
        const std::uint32_t rows = smaller(down - band * band_rows, band_rows);
        tile -= band * band_rows * across;
        place.corner = {.row = static_cast<int>((band * band_rows + tile % rows) * tile_m),
                        .column = static_cast<int>(tile / rows * tile_n)};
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

/// The pipeline has the next tiles of A and B in flight to registers while the wave multiplies those in LDS.
template <Instance I, Inputs In, class LoaderA, class LoaderB>
WAVEGEMM_DEVICE void main_loop(LoaderA a, LoaderB b, WaveTile<I, In>& wave_tile, int depth, bool inside) {
    constexpr int tile_k = I.tile_k(), stage_bytes = I.stage_bytes(In), a_bytes = WaveTile<I, In>::TileA::bytes;
    static_assert(I.stages == 1 || I.stages == 2);

    a.fetch();
    b.fetch();
    int stage = 0;
#pragma unroll 1
    for (int k_left = depth; k_left > 0; k_left -= tile_k) {
        a.commit(stage);
        b.commit(stage + a_bytes);
        if (k_left > tile_k) {
            a.fetch();
            b.fetch();
        }
        arch::sync_workgroup();
        if (inside) wave_tile.multiply(stage, stage + a_bytes, k_left);
        if constexpr (I.stages == 1) {
            arch::sync_workgroup();
        } else {
            stage = stage_bytes - stage;
        }
    }
    if constexpr (I.stages == 2) arch::sync_workgroup();  // the epilogue reuses the buffers
}

/// The first element, in its tile, of the part that this wave accumulates.
template <Instance I>
WAVEGEMM_DEVICE Coord wave_corner(int wave) {
    return {.row = wave / I.waves.n * I.wave_m(), .column = wave % I.waves.n * I.wave_n()};
}

/// Runs the epilogue on a wave's sums, block by block. `corner` is their place in C.
template <Instance I, Inputs In>
WAVEGEMM_DEVICE void store_sums(const Launch& launch, const Product& product, const TilePlace& place, Coord corner,
                                const WaveTile<I, In>& wave_tile, int staging) {
    using Wave = WaveTile<I, In>;
    Output output = product.output;
    const bool column_major = output.column_major;
    if (product.slices > 1) {
        const PartialLayout layout(product.m, product.n, column_major);
        const std::int64_t slice = std::int64_t{place.matrix} * product.slices + place.slice;
        output = raw_output<Sum<In>>(launch.scratch + product.partials + slice * layout.slice_bytes(), layout.ld,
                                     column_major);
    }
    const Epilogue<Sum<In>, block_pitch(I.atom)> epilogue(Table(launch), output, place.matrix);
    const auto spot = [column_major](int row, int column) { return column_major ? Spot{column, row} : Spot{row, column}; };
    const Coord extent{.row = smaller(product.m - corner.row, I.wave_m()), .column = smaller(product.n - corner.column, I.wave_n())};
#pragma unroll 1
    for (int block = 0; block < Wave::blocks_down * Wave::blocks_across; ++block) {
        const int row = block / Wave::blocks_across * block_side;
        const int column = block % Wave::blocks_across * block_side;
        if (row >= extent.row || column >= extent.column) continue;
        wave_tile.stage(block, staging, column_major);
        arch::sync_wave();
        epilogue.finish(staging, spot(corner.row + row, corner.column + column),
                        spot(smaller(extent.row - row, block_side), smaller(extent.column - column, block_side)));
        arch::sync_wave();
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

    // A wave whose part of the tile lies outside C only helps to load.
    const int wave = I.wave_count() > 1 ? arch::wave() : 0;
    const Coord in_tile = wave_corner<I>(wave);
    const Coord corner{.row = place.corner.row + in_tile.row, .column = place.corner.column + in_tile.column};
    const bool inside = corner.row < product.m && corner.column < product.n;
    Wave wave_tile(in_tile);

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
        const TileLoader<typename Wave::TileA, element_bytes(In), threads> a_loader(a);
        if constexpr (In == Inputs::bf16_s4) {
            const auto* dequantization = table.at<Dequantization>(product.output.steps) - 1;
            const WeightLoader<typename Wave::TileB, threads> b_loader(b, table, arch::load_constant(dequantization), place.matrix);
            main_loop(a_loader, b_loader, wave_tile, place.depth, inside);
        } else {
            const TileLoader<typename Wave::TileB, element_bytes(In), threads> b_loader(b);
            main_loop(a_loader, b_loader, wave_tile, place.depth, inside);
        }
    }
    if (!inside) return;
    wave_tile.complete();
    // The product is read again, so that it takes no registers during the main loop.
    store_sums(launch, table.product(arch::uniform(arch::opaque(work.product))), place, corner, wave_tile, wave * block_bytes(I.atom));
}

}  // namespace wavegemm::device::inline WAVEGEMM_TARGET
