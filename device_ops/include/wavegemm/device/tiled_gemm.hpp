// The kernel of the tiled and streaming families: a workgroup computes one tile of C, or one slice along K of its sums.
#pragma once

#include "wavegemm/device/direct_loop.hpp"
#include "wavegemm/device/nibble_loop.hpp"
#include "wavegemm/device/register_loop.hpp"
#include "wavegemm/device/streaming_loop.hpp"
#include "wavegemm/device/tile_place.hpp"
#include "wavegemm/device/turn.hpp"
#include "wavegemm/device/weight_loader.hpp"
#include "wavegemm/device/zero_points.hpp"

namespace wavegemm::device::inline WAVEGEMM_TARGET {

/// The first element, in its tile, of the part that this wave accumulates.
template <Instance I>
WAVEGEMM_DEVICE Coord wave_corner(int wave) {
    return {.row = wave / I.waves.n * I.wave_m(), .column = wave % I.waves.n * I.wave_n()};
}

template <Instance I, Inputs In>
WAVEGEMM_DEVICE void tiled_gemm(const Launch& launch) {
    using Wave = WaveTile<I, In>;
    constexpr int threads = I.threads();
    static_assert(I.lds_bytes(In) <= lds_limit_of(arch::architecture), "the staged tiles do not fit in LDS");

    Table table(launch);
    const std::uint32_t number = own_tile(launch);
    const bool cut = I.can_be_cut() && number >= launch.cut.first_tile;
    const std::uint32_t in_cut = number - launch.cut.first_tile;
    const std::uint32_t cut_tile = cut ? quotient(in_cut, launch.cut.slices) : 0;
    Work work = find_work(launch, cut ? launch.cut.first_tile + cut_tile : number);
    if (is_idle(launch, work)) return;
    const Product product = table.product(work.product);
    TilePlace place = place_tile<true>(product, work.tile, {I.tile_m(), I.tile_n()}, I.tile_k());
    if (cut) {
        place.keep_slice(in_cut - cut_tile * launch.cut.slices, launch.cut.slices, I.tile_k());
        place.slice = ~static_cast<int>(in_cut);
    }

    int wave = I.wave_count() > 1 ? arch::wave() : 0;
    const Coord in_tile = wave_corner<I>(I.k_waves > 1 ? wave % (I.waves.m * I.waves.n) : wave);
    Coord corner;
    bool inside = false;
    const auto place_wave = [&](const Product& in) {
        corner = {.row = place.corner.row + in_tile.row, .column = place.corner.column + in_tile.column};
        inside = corner.row < in.m && corner.column < in.n;
    };
    place_wave(product);
    Wave wave_tile;

    before_operands(launch);
    if (place.depth > 0) {
        const auto [a, b] = panels_of<I, In>(launch, product, place);
        const auto once_started = [&] {
            if (product.output.reads_matrices && !product.sharing.stores_sums() && !place.is_cut() && inside) {
                prefetch_operands(table, product.output, place.matrix, in_order(product.output, corner),
                                  in_order(product.output, wave_extent<I>(product, corner)));
            }
        };
        const Role role{.corner = in_tile, .multiplies = inside, .depth = place.depth};
        if constexpr (In == Inputs::with_zero_points)
            wave_tile.line_sums().set_unsigned(zero_points_of(table, product.output).unsigned_a);
        if constexpr (has_nibbles(In)) {
            const Dequantization given = dequantization_of(table, product.output);
            if constexpr (I.family == Family::streaming) {
                with_parked(
                    [&]() WAVEGEMM_INLINED {
                        nibble_loop(a, b, FactorSource(table, given, place.matrix), given, place.depth, wave,
                                    wave_tile);
                    },
                    table, corner, place.slice, work.product, place.matrix, wave);
            } else {
                register_loop(a, WeightLoader<TileOfB<I, In>, In, threads>(b, table, given, place.matrix), role,
                              wave_tile, once_started);
            }
        } else if constexpr (I.family == Family::streaming) {
            streaming_loop(a, b, place.depth, wave, wave_tile);
        } else if constexpr (I.feed == Feed::direct) {
            direct_loop(a, b, role, wave_tile, once_started);
        } else {
            register_loop(a, TileLoader<TileOfB<I, In>, element_bytes(In), threads>(b), role, wave_tile, once_started);
        }
    }
    // NVIDIA has no registers to park the place in.
    if constexpr (I.streams_nibbles(In) && arch::architecture == Architecture::nvidia) {
        work = find_work(launch, arch::opaque(number));
        const Product found = table.product(work.product);
        place = place_tile<true>(found, work.tile, {I.tile_m(), I.tile_n()}, I.tile_k());
        place_wave(found);
    }
    if (I.k_waves == 1 && !inside) return;
    if constexpr (In == Inputs::with_zero_points) {
        if (place.depth > 0)
            subtract_zero_points(table, table.product(arch::opaque_uniform(work.product)), place.matrix, corner,
                                 I.k_waves == 1 || wave == 0 ? place.depth : 0, wave_tile);
    }
    wave_tile.complete();
    if constexpr (I.k_waves > 1) {
        constexpr int apart = I.waves.m * I.waves.n;
        merge_sums(wave_tile, wave * I.staging_bytes(), apart, I.k_waves, wave >= apart);
        if (wave >= apart || !inside) return;
    }
    // The product is read again, so that it takes no registers during the main loop.
    const Product again = table.product(arch::opaque_uniform(work.product));
    place.slice = arch::afresh(place.slice);
    store_sums(table, output_of<I, In>(launch, again, place), place.matrix, corner, wave_extent<I>(again, corner),
               wave_tile, wave * I.staging_bytes());
}

}  // namespace wavegemm::device::inline WAVEGEMM_TARGET
