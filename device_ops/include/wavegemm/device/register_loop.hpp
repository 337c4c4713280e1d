// The main loop of Feed::registers and Feed::pipelined. The next tiles of A and B are in flight to registers while a
// wave multiplies those in LDS. On their way they are transposed, realigned or dequantised as they need.
#pragma once

#include "wavegemm/device/steady_loop.hpp"
#include "wavegemm/device/tile_loader.hpp"

namespace wavegemm::device::inline WAVEGEMM_TARGET {

template <Instance I, Inputs In>
using TileOfA = typename FragmentReader<I, In, true, true>::Tile;
template <Instance I, Inputs In>
using TileOfB = typename FragmentReader<I, In, false, true>::Tile;

/// `once_started` is called when the first loads are on their way. LDS is free again on return.
template <Instance I, Inputs In, class LoaderB, class Callback>
WAVEGEMM_DEVICE void register_loop(const Panel& panel_a, LoaderB b, const Role& role, WaveTile<I, In>& sums,
                                   Callback once_started) {
    constexpr int tile_k = I.tile_k(), stage_bytes = I.stage_bytes(In), a_bytes = TileOfA<I, In>::bytes;
    static_assert(I.stages == 1 || (I.stages == 2 && I.feed == Feed::registers));

    constexpr std::uint32_t flips = WaveTile<I, In>::loader_shifts_a ? top_bits : 0;
    TileLoader<TileOfA<I, In>, element_bytes(In), I.threads(), flips, I.fuses> a(panel_a);
    a.fetch();
    b.fetch();
    once_started();
    const auto reader_a = WaveTile<I, In>::reader_of_a(role.corner);
    const auto reader_b = WaveTile<I, In>::reader_of_b(role.corner);
    int stage = 0;
#pragma unroll 1
    for (int k_left = role.depth; k_left > 0; k_left -= tile_k) {
        a.commit(stage);
        b.commit(stage + a_bytes);
        if (k_left > tile_k) {
            a.fetch();
            b.fetch();
        }
        arch::sync_workgroup();
        if constexpr (I.feed == Feed::pipelined) {
            if (role.multiplies) k_left -= tile_k * SteadyLoop(sums, a, b, reader_a, reader_b.at(a_bytes)).run(k_left);
        }
        if (role.multiplies) sums.multiply(reader_a.at(stage), reader_b.at(stage + a_bytes), k_left);
        if constexpr (I.stages == 1) {
            arch::sync_workgroup();
        } else {
            stage = stage_bytes - stage;
        }
    }
    if constexpr (I.stages == 2) arch::sync_workgroup();
}

}  // namespace wavegemm::device::inline WAVEGEMM_TARGET
