// The main loop of Feed::direct on MFMAs. A and B each have two stages, and take turns half a tile apart to refill one,
// so that copies are in flight at all times. Every access goes between two atoms:
//
//   atoms of the tile's first step               | atoms of its second step
//   read A's second step | copy A two tiles on   | read the next A's first step | copy B two tiles on
//                     barrier                                                barrier
//
// Each fragment of B is read one column of atoms ahead. At an operand's barrier, all waves have read the last of its
// tile, and its next one has landed.
#pragma once

#include "wavegemm/device/copiers.hpp"
#include "wavegemm/device/for_constants.hpp"
#include "wavegemm/device/panel.hpp"
#include "wavegemm/device/wave_tile.hpp"

namespace wavegemm::device::inline WAVEGEMM_TARGET {

template <Instance I, Inputs In, bool AAlongK, bool BAlongK>
class StaggeredLoop {
    using Wave = WaveTile<I, In>;
    using ReaderA = FragmentReader<I, In, true, AAlongK>;
    using ReaderB = FragmentReader<I, In, false, BAlongK>;
    using CopierA = TileCopier<typename ReaderA::Tile, element_bytes(In), I.threads(), AAlongK>;
    using CopierB = TileCopier<typename ReaderB::Tile, element_bytes(In), I.threads(), BAlongK>;

    // An operand's stages lie side by side, so that an instruction's offset reaches from one to the other.
    static constexpr int tile_bytes = ReaderA::Tile::bytes, first_of_b = 2 * tile_bytes;
    static constexpr int copies = CopierA::copies;
    static constexpr int down = Wave::atoms_down, atoms = Wave::atoms_in_step, last_column = atoms - down;
    static_assert(I.stages == 2 && I.tile_m() == I.tile_n() && Wave::steps_in_tile == 2);
    static_assert(2 * down <= last_column && 2 * copies <= down, "the accesses must fit between the atoms");

public:
    /// Starts the copies of two tiles.
    WAVEGEMM_DEVICE StaggeredLoop(const Panel& a, const Panel& b, const Role& role)
        : a_(a, role.depth, 0),
          b_(b, role.depth, first_of_b),
          reader_a_(Wave::template reader_of_a<AAlongK>(role.corner)),
          reader_b_(Wave::template reader_of_b<BAlongK>(role.corner).at(first_of_b)),
          tiles_(arch::uniform(ceil_div(role.depth, I.tile_k()))) {
        refill<0>(1);
        refill<1>(1);
    }

    /// LDS is free again on return.
    WAVEGEMM_DEVICE void run(Wave& sums, bool multiplies) {
        CopierA::template sync<2 * copies>();
        if (multiplies) {
            multiply(sums);
        } else {
            only_copy();
        }
        CopierA::template sync<0>();
    }

private:
    /// In step 0 it is A's turn, and in step 1 it is B's.
    template <int Step>
    WAVEGEMM_DEVICE void start_copy(int stage, int copy) {
        if constexpr (Step == 0) {
            a_.start(stage * tile_bytes, copy);
        } else {
            b_.start(first_of_b + stage * tile_bytes, copy);
        }
    }

    template <int Step>
    WAVEGEMM_DEVICE void refill(int stage) {
        for_constants<copies>([&](auto copy) { start_copy<Step>(stage, copy); });
    }

    WAVEGEMM_DEVICE void only_copy() {
#pragma unroll 1
        for (int tile = 0; tile < tiles_ / 2 * 2; ++tile) {
            for_constants<2>([&](auto step) {
                CopierA::template sync<copies>();
                refill<step>(tile % 2);
            });
        }
    }

    /// A trip takes both stages, so that no address changes.
    WAVEGEMM_DEVICE void multiply(Wave& sums) {
        reader_a_.forget_addresses();
        reader_b_.forget_addresses();
        for_constants<down + 1>([&](auto fragment) { read<0>(fragment); });
#pragma unroll 1
        for (int trips = tiles_ / 2; trips > 0; --trips) for_constants<4>([&](auto number) { step<number>(sums); });
        if (tiles_ % 2 == 1) sums.multiply_whole(reader_a_, reader_b_);
    }

    /// `Step` counts from the start of a trip.
    template <int Step>
    WAVEGEMM_DEVICE void read(int fragment) {
        constexpr int stage = Step / 2 % 2 * tile_bytes;
        fragments_[Step % 2].read(fragment, reader_a_.template at<stage>(), reader_b_.template at<stage>(), Step % 2);
    }

    template <int Step>
    WAVEGEMM_DEVICE void step(Wave& sums) {
        for_constants<atoms>([&](auto number) {
            constexpr int slot = number;
            if constexpr (slot == last_column) CopierA::template sync<copies>();
            sums.template multiply_atom<down>(fragments_[Step % 2], slot);
            if constexpr (slot == last_column) {
                read<Step + 1>(0);
            } else if constexpr (slot % down == 0) {
                read<Step>(down + 1 + slot / down);
            } else if constexpr (slot % 2 == 1 && slot < 2 * down) {
                read<Step + 1>(1 + slot / 2);
            } else if constexpr (slot % 2 == 1 && slot > last_column && slot < last_column + 2 * copies) {
                start_copy<Step % 2>(Step / 2, (slot - last_column) / 2);
            }
            arch::keep_order();
        });
    }

    CopierA a_;
    CopierB b_;
    ReaderA reader_a_;
    ReaderB reader_b_;
    int tiles_;
    typename Wave::Fragments fragments_[2];
};

}  // namespace wavegemm::device::inline WAVEGEMM_TARGET
