// The steps of Feed::pipelined that are far from the end of K, as a loop without a branch for each pair of layouts.
//
// It starts and ends where register_loop is about to multiply: a tile is in LDS, and the next is in flight to
// registers. Its barriers are the same too, so a wave with nothing to multiply can stay in that loop.
#pragma once

#include "wavegemm/device/for_constants.hpp"
#include "wavegemm/device/wave_tile.hpp"

namespace wavegemm::device::inline WAVEGEMM_TARGET {

template <Instance I, Inputs In, class LoaderA, class LoaderB, class ReaderA, class ReaderB>
class SteadyLoop {
    using Wave = WaveTile<I, In>;

public:
    WAVEGEMM_DEVICE SteadyLoop(WaveTile<I, In>& sums, LoaderA& a, LoaderB& b, ReaderA reader_a, ReaderB reader_b)
        : sums_(sums), a_(a), b_(b), reader_a_(reader_a), reader_b_(reader_b) {}

    /// Runs as many steps as it can, and returns their number. `k_left` counts from the tile in LDS.
    WAVEGEMM_DEVICE int run(int k_left) {
        const int plain = smaller(smaller(a_.plain_steps(), b_.plain_steps()), (k_left - 1) / I.tile_k());
        const int steps = arch::opaque_uniform(larger(plain - 1, 0));
        // As branches of one choice, the four would each hold a copy of the sums.
        repeat<true, true>(steps);
        repeat<true, false>(steps);
        repeat<false, true>(steps);
        repeat<false, false>(steps);
        a_.advance(steps);
        b_.advance(steps);
        return steps;
    }

private:
    template <bool AAlongK, bool BAlongK>
    WAVEGEMM_DEVICE void repeat(int steps) {
        if (arch::opaque_uniform(a_.along_k() == AAlongK && b_.along_k() == BAlongK ? steps : 0) == 0) return;
        reader_a_.forget_addresses();
        reader_b_.forget_addresses();
        using MovesOfA = typename LoaderA::template Moves<AAlongK>;
        using MovesOfB = typename LoaderB::template Moves<BAlongK>;
        MovesOfA of_a(a_, 0);
        MovesOfB of_b(b_, ReaderA::Tile::bytes);
        constexpr int moves = MovesOfA::count + MovesOfB::count;
        const auto move = [&](auto m) {
            if constexpr (m < MovesOfA::count) {
                of_a.template make<m>();
            } else {
                of_b.template make<m - MovesOfA::count>();
            }
        };
        if constexpr (I.atom == AtomId::mfma) {
            interleaved<moves>(steps, move);
        } else {
            in_turn<moves>(steps, move);
        }
    }

    /// A SIMD of RDNA does nothing else while it multiplies, and has many waves to hide the waits.
    template <int Moves, class Move>
    WAVEGEMM_DEVICE void in_turn(int steps, Move move) {
#pragma unroll 1
        for (; steps > 0; --steps) {
            sums_.multiply(reader_a_, reader_b_, I.tile_k());
            arch::sync_workgroup();
            for_constants<Moves>(move);
            arch::sync_workgroup();
        }
    }

    /// An MFMA leaves room to issue three other instructions, so every access goes between two atoms:
    ///
    ///   atoms of the tile's first half    | atoms of its second half
    ///   read the second half | move the next tile to LDS | read the next tile's first half
    ///                     barrier                     barrier
    template <int Moves, class Move>
    WAVEGEMM_DEVICE void interleaved(int steps, Move move) {
        static_assert(Wave::steps_in_tile == 2);
        constexpr int atoms = Wave::atoms_in_step, reads = Wave::fragments_in_step;
        constexpr int landing = 2;  // atoms between an LDS access and the barrier that waits for it
        // Transposes have more moves. Reading two fragments an atom leaves more atoms to spread them over.
        constexpr int together = Moves > atoms ? 2 : 1, reading = reads / together;
        constexpr int first_move = reading + landing + 1, next_reads = 2 * atoms - reading;
        static_assert(reads % together == 0);
        constexpr int moving = next_reads - landing - first_move;

        typename Wave::Fragments halves[2];
#pragma unroll
        for (int r = 0; r < reads; ++r) halves[0].read(r, reader_a_, reader_b_, 0);
#pragma unroll 1
        for (; steps > 0; --steps) {
            for_constants<2 * atoms>([&](auto number) {
                constexpr int slot = number;
                if (slot == first_move - 1 || slot == next_reads) arch::sync_workgroup();
                sums_.template multiply_atom<Wave::atoms_down>(halves[slot / atoms], slot % atoms);
                for_constants<together>([&](auto r) {
                    if (slot < reading) halves[1].read(slot * together + r, reader_a_, reader_b_, 1);
                    if (slot >= next_reads) halves[0].read((slot - next_reads) * together + r, reader_a_, reader_b_, 0);
                });
                for_constants<Moves>([&](auto m) {
                    if constexpr (slot == first_move + m * moving / Moves) move(m);
                });
                arch::keep_order();
            });
        }
    }

    Wave& sums_;
    LoaderA& a_;
    LoaderB& b_;
    ReaderA reader_a_;
    ReaderB reader_b_;
};

}  // namespace wavegemm::device::inline WAVEGEMM_TARGET
