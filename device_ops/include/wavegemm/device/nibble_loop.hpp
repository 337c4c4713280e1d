// The streaming family's main loops for a 4-bit B, which stays packed in LDS.
#pragma once

#include "wavegemm/device/direct_loop.hpp"
#include "wavegemm/device/nibble_step.hpp"
#include "wavegemm/device/parked.hpp"

namespace wavegemm::device::inline WAVEGEMM_TARGET {

/// The next tiles are in flight to registers during a step.
template <class Step>
WAVEGEMM_DEVICE void stream_through_registers(Step step, const Panel& panel_a, Panel bytes_of_b, int depth) {
    bytes_of_b.along_k = Step::along_k;  // so that the compiler knows
    TileLoader<typename Step::TileOfA, 2, Step::threads, 0, Step::fuses> a(panel_a);
    TileLoader<typename Step::Weights::Tile, 1, Step::threads> b(bytes_of_b);
    b.fetch();
    a.fetch();
    step.fetch_factors();
#pragma unroll 1
    for (int k_left = depth; k_left > 0; k_left -= Step::depth) {
        b.commit(Step::TileOfA::bytes);
        a.commit(0);
        step.await_factors();
        if (k_left > Step::depth) {
            b.fetch();
            a.fetch();
        }
        arch::sync_workgroup();
        step.take(arch::opaque(0), k_left);
        arch::sync_workgroup();
    }
}

/// A copier of B's bytes that counts K in weights.
template <class Copier>
struct NibbleCopier {
    Copier bytes;

    WAVEGEMM_DEVICE void start(int tile, int k_left) { bytes.start(tile, k_left - k_left / 2); }
};

template <Instance I, Inputs In, class Step, class CopierA, class CopierB>
WAVEGEMM_DEVICE void stream_straight(Step step, CopierA a, CopierB b, int depth) {
    pipeline<I.stages, I.stage_bytes(In), Step::TileOfA::bytes, Step::depth>(
        a, NibbleCopier<CopierB>{b}, depth, [&] { step.fetch_factors(); },
        [&](int stage, int k_left) WAVEGEMM_INLINED { step.take(stage, k_left); });
}

/// LDS is free again on return.
template <Instance I, Inputs In>
WAVEGEMM_DEVICE void nibble_loop(Panel a, Panel b, const FactorSource& source, const Dequantization& given, int depth,
                                 int wave, WaveTile<I, In>& sums) {
    constexpr int threads = I.threads();
    const bool coarse = given.group_size % coarse_group == 0 || given.group_size >= b.k;
    a.k = b.k = b.first_k + depth;
    const Panel bytes = in_bytes(b, given.padded);
    // Each size of group has its own loop. In a common one, AMD's compiler waits for loads that only the other makes.
    const auto with_step = [&]<bool AlongK>(auto stream) WAVEGEMM_INLINED {
        if (coarse) {
            stream(NibbleStep<I, In, AlongK, coarse_group>(b, source, given, wave, sums));
        } else {
            stream(NibbleStep<I, In, AlongK, nibbles_in_chunk>(b, source, given, wave, sums));
        }
    };
    if constexpr (I.feed == Feed::direct) {
        using Fine = NibbleStep<I, In, true, nibbles_in_chunk>;
        using TileOfA = typename Fine::TileOfA;
        using TileOfB = typename Fine::Weights::Tile;
        if (a.along_k && can_copy<I, In>(a) && can_copy<I, Inputs::s8>(bytes)) {
            with_step.template operator()<true>([&](auto step) WAVEGEMM_INLINED {
                stream_straight<I, In>(step, TileCopier<TileOfA, 2, threads, true, I.fuses>(a),
                                       TileCopier<TileOfB, 1, threads, true>(bytes), depth);
            });
        } else {
            stream_straight<I, In>(Fine(b, source, given, wave, sums), TileGatherer<TileOfA, 2, threads>(a),
                                   TileGatherer<TileOfB, 1, threads>(bytes), depth);
        }
    } else {
        const Parked of_a(a);
        const Parked of_b(bytes);
        const auto stream = [&](auto step)
                                WAVEGEMM_INLINED { stream_through_registers(step, of_a.get(), of_b.get(), depth); };
        b.along_k ? with_step.template operator()<true>(stream) : with_step.template operator()<false>(stream);
    }
}

}  // namespace wavegemm::device::inline WAVEGEMM_TARGET
