// The streaming family's main loops for a 4-bit B, which stays packed in LDS.
#pragma once

#include "wavegemm/device/direct_loop.hpp"
#include "wavegemm/device/nibble_step.hpp"

namespace wavegemm::device::inline WAVEGEMM_TARGET {

/// The next tiles are in flight to registers during a step.
template <class Step>
WAVEGEMM_DEVICE void stream_through_registers(Step step, const Panel& panel_a, Panel bytes_of_b, int depth) {
    bytes_of_b.along_k = Step::along_k;  // so that the compiler knows
    TileLoader<typename Step::TileOfA, 2, Step::threads> a(panel_a);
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
    using Along = NibbleStep<I, In, true>;
    if constexpr (I.feed == Feed::direct) {
        using TileOfA = typename Along::TileOfA;
        using TileOfB = typename Along::Weights::Tile;
        if (a.along_k && can_copy<I, In>(a) && can_copy<I, Inputs::s8>(bytes)) {
            stream_straight<I, In>(Along(b, source, given, coarse, wave, sums),
                                   TileCopier<TileOfA, 2, threads, true>(a),
                                   TileCopier<TileOfB, 1, threads, true>(bytes), depth);
        } else {
            stream_straight<I, In>(Along(b, source, given, false, wave, sums), TileGatherer<TileOfA, 2, threads>(a),
                                   TileGatherer<TileOfB, 1, threads>(bytes), depth);
        }
    } else if (b.along_k) {
        stream_through_registers(Along(b, source, given, coarse, wave, sums), a, bytes, depth);
    } else {
        stream_through_registers(NibbleStep<I, In, false>(b, source, given, coarse, wave, sums), a, bytes, depth);
    }
}

}  // namespace wavegemm::device::inline WAVEGEMM_TARGET
