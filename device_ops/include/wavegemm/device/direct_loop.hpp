// The main loop of Feed::direct. Copies go from global memory straight to LDS, several steps ahead and through no
// registers, so tiles keep the orientation that they have in memory.
#pragma once

#include "wavegemm/device/chunk_load.hpp"
#include "wavegemm/device/copiers.hpp"
#include "wavegemm/device/direct_copies.hpp"
#include "wavegemm/device/panel.hpp"
#include "wavegemm/device/staggered_loop.hpp"
#include "wavegemm/device/wave_tile.hpp"

namespace wavegemm::device::inline WAVEGEMM_TARGET {

/// Fills the same tiles as a TileCopier from any operand, element by element. Selection never relies on it: it is for a
/// pinned instance, or for pointers in a device array that turn out not to be aligned.
template <class Tile, int ElementBytes, int Threads>
class TileGatherer {
public:
    WAVEGEMM_DEVICE explicit TileGatherer(const Panel& panel) : panel_(panel) {}

    WAVEGEMM_DEVICE void start(int tile, int k_left) {
        using Element = Unsigned<ElementBytes>;
        constexpr int tile_k = Tile::row_bytes / ElementBytes, per_word = 4 / ElementBytes;
        const int words = smaller(panel_.rows - panel_.first_row, Tile::rows) * (tile_k / per_word);
#pragma unroll 1
        for (int w = static_cast<int>(arch::thread()); w < words; w += Threads) {
            const int row = w / (tile_k / per_word);
            const int k = w % (tile_k / per_word) * per_word;
            const std::uint32_t line = panel_.line_of(panel_.first_row + row);
            std::uint32_t word = 0;
#pragma unroll
            for (int e = 0; e < per_word; ++e) {
                if (k + e >= k_left) continue;
                const std::int64_t index = panel_.index(line, panel_.first_k + k + e);
                word |= std::uint32_t{arch::load<Element>(panel_.matrix + index * ElementBytes)}
                        << 8 * ElementBytes * e;
            }
            arch::store_lds(tile + Tile::offset(row, k * ElementBytes), word);
        }
        if (k_left > tile_k) skip(1);
    }

    WAVEGEMM_DEVICE void skip(int steps) {
        if (panel_.step_pitch != 0) {
            panel_.matrix += std::int64_t{steps} * panel_.step_pitch;
        } else {
            panel_.first_k += steps * (Tile::row_bytes / ElementBytes);
        }
    }

private:
    Panel panel_;
};

/// A stage has the tile of A, and then that of B. Calls `multiply(stage, k_left)` for each step of `TileK`.
template <int Stages, int StageBytes, int BytesOfA, int TileK, class CopierA, class CopierB, class Callback,
          class Multiply>
WAVEGEMM_DEVICE void pipeline(CopierA a, CopierB b, int depth, Callback once_started, Multiply multiply) {
    constexpr int ahead = Stages - 1;
    static_assert(ahead >= 1);
    const auto start = [&](int stage, int k_left) {
        if (k_left > 0) {
            b.start(stage + BytesOfA, k_left);  // first, as a gathered A waits for its indices
            a.start(stage, k_left);
        }
        arch::close_copy_group();
    };

#pragma unroll 1
    for (int s = 0; s < ahead; ++s) start(s * StageBytes, depth - s * TileK);
    once_started();
    int stage = 0;
    int free_stage = ahead * StageBytes;
#pragma unroll 1
    for (int k_left = depth; k_left > 0; k_left -= TileK) {
        arch::wait_for_copy_groups<ahead - 1>();
        arch::sync_workgroup();
        start(free_stage, k_left - ahead * TileK);
        multiply(stage, k_left);
        free_stage = stage;
        stage = stage == ahead * StageBytes ? 0 : stage + StageBytes;
    }
    arch::sync_workgroup();
}

template <Instance I, Inputs In, class ReaderA, class ReaderB, class CopierA, class CopierB, class Callback>
WAVEGEMM_DEVICE void pipeline(ReaderA reader_a, ReaderB reader_b, CopierA a, CopierB b, const Role& role,
                              WaveTile<I, In>& sums, Callback once_started) {
    constexpr int a_bytes = ReaderA::Tile::bytes;
    pipeline<I.stages, I.stage_bytes(In), a_bytes, I.tile_k()>(
        a, b, role.depth, once_started, [&](int stage, int k_left) WAVEGEMM_INLINED {
            if (role.multiplies) sums.multiply(reader_a.at(stage), reader_b.at(stage + a_bytes), k_left);
        });
}

/// Whether the instance's straight copies take it. But for the copy engine's, a copy of part of a chunk reads all of
/// it, which in the last line would be past the operand's end.
template <Instance I, Inputs In>
WAVEGEMM_DEVICE bool can_copy(const Panel& x) {
    constexpr int size = element_bytes(In);
    const int width = x.along_k ? x.k : x.rows;
    return is_aligned(x.matrix, (x.ld | (I.feed == Feed::tensor ? 0 : width)) * size, chunk_bytes) &&
           x.ld < copied_ld_limit && takes_direct_copies(I, In, x.along_k);
}

/// Calls `body` with the layouts of two operands that can be copied, as constants.
template <Instance I, Inputs In, class Body>
WAVEGEMM_DEVICE void with_layouts(bool a_along_k, bool b_along_k, Body body) {
    constexpr bool any = takes_direct_copies(I, In, false);
    if (!any || (a_along_k && b_along_k)) {
        body.template operator()<true, true>();
    } else if constexpr (any) {
        if (a_along_k) {
            body.template operator()<true, false>();
        } else if (b_along_k) {
            body.template operator()<false, true>();
        } else {
            body.template operator()<false, false>();
        }
    }
}

/// `once_started` is called when the first copies are on their way. LDS is free again on return.
template <Instance I, Inputs In, class Callback>
WAVEGEMM_DEVICE void direct_loop(const Panel& a, const Panel& b, const Role& role, WaveTile<I, In>& sums,
                                 Callback once_started) {
    using Wave = WaveTile<I, In>;
    constexpr int size = element_bytes(In), threads = I.threads();
    const auto copied = [&]<bool AAlongK, bool BAlongK, int... PieceBytes>() {
        if constexpr (I.atom == AtomId::mfma) {
            StaggeredLoop<I, In, AAlongK, BAlongK> loop(a, b, role);
            once_started();
            loop.run(sums, role.multiplies);
        } else {
            const auto reader_a = Wave::template reader_of_a<AAlongK>(role.corner);
            const auto reader_b = Wave::template reader_of_b<BAlongK>(role.corner);
            constexpr bool picks = I.fuses && AAlongK;
            pipeline(reader_a, reader_b,
                     TileCopier<typename decltype(reader_a)::Tile, size, threads, AAlongK, picks, PieceBytes...>(a),
                     TileCopier<typename decltype(reader_b)::Tile, size, threads, BAlongK, false, PieceBytes...>(b),
                     role, sums, once_started);
        }
    };

    if (can_copy<I, In>(a) && can_copy<I, In>(b)) {
        with_layouts<I, In>(a.along_k, b.along_k, copied);
    } else if (copies_words(I, In) && larger(a.ld, b.ld) < copied_ld_limit) {
        if constexpr (copies_words(I, In)) {
            with_layouts<I, In>(a.along_k, b.along_k, [&]<bool AAlongK, bool BAlongK>() {
                copied.template operator()<AAlongK, BAlongK, size>();
            });
        }
    } else {
        const auto reader_a = Wave::reader_of_a(role.corner);
        const auto reader_b = Wave::reader_of_b(role.corner);
        pipeline(reader_a, reader_b, TileGatherer<typename decltype(reader_a)::Tile, size, threads>(a),
                 TileGatherer<typename decltype(reader_b)::Tile, size, threads>(b), role, sums, [] {});
    }
}

}  // namespace wavegemm::device::inline WAVEGEMM_TARGET
