// The main loop of the streaming family. Lanes load their fragments from global memory straight into registers, several
// steps ahead, and the waves of a workgroup take the steps along K in turn. So it needs no LDS and no barrier.
#pragma once

#include "wavegemm/device/chunk_load.hpp"
#include "wavegemm/device/panel.hpp"
#include "wavegemm/device/wave_tile.hpp"

namespace wavegemm::device::inline WAVEGEMM_TARGET {

/// A lane's chunks of `Rows` rows of an operand, for each of the steps in flight. The lines must run along K, and have
/// at least one chunk.
///
/// No load is conditional, so that the compiler can count them. A row past the last reads the last, and a chunk that
/// would pass the end of its row is moved back to end there. What it then repeats is zeroed before use.
template <Instance I, Inputs In, int Rows, int AtomRows>
class FragmentStream {
    using Unit = Atom<I.atom, In>;
    static constexpr int size = element_bytes(In), per_chunk = chunk_bytes / size,
                         step_bytes = Unit::depth * chunk_bytes;
    static constexpr int atoms = Rows / AtomRows, chunks = I.tile_k() * size / step_bytes;
    static_assert(arch::unaligned_access && Unit::fragment_chunks == 1);

public:
    struct Stage {
        Chunk loaded[atoms][chunks];

        [[nodiscard]] WAVEGEMM_DEVICE Fragment<1> read(int row, int byte) const {
            return {loaded[row / AtomRows][byte / step_bytes]};
        }
    };

    /// `own` is the row and the chunk that the atom has the lane read.
    WAVEGEMM_DEVICE FragmentStream(const Panel& panel, Coord own)
        : first_k_(static_cast<std::uint32_t>(panel.first_k) + own.column * per_chunk), last_k_(panel.k - per_chunk) {
#pragma unroll
        for (int i = 0; i < atoms; ++i) {
            const int row = panel.first_row + smaller(i * AtomRows + own.row, panel.rows - panel.first_row - 1);
            lines_[i] = panel.matrix + row * panel.ld * size;
        }
    }

    WAVEGEMM_DEVICE void load(Stage& stage, int step) const {
#pragma unroll
        for (int i = 0; i < atoms; ++i) {
#pragma unroll
            for (int c = 0; c < chunks; ++c)
                stage.loaded[i][c] =
                    arch::load<Chunk>(lines_[i] + std::uint64_t{smaller(k_of(step, c), last_k_)} * size);
        }
    }

    WAVEGEMM_DEVICE void zero_repeats(Stage& stage, int step) const {
#pragma unroll
        for (int c = 0; c < chunks; ++c) {
            const Chunk repeated = leading_mask(static_cast<int>(larger(k_of(step, c), last_k_) - last_k_) * size);
#pragma unroll
            for (int w = 0; w < 4 * atoms; ++w) stage.loaded[w / 4][c][w % 4] &= ~repeated[w % 4];
        }
    }

private:
    [[nodiscard]] WAVEGEMM_DEVICE std::uint32_t k_of(std::uint32_t step, int chunk) const {
        return first_k_ + step * I.tile_k() + chunk * (step_bytes / size);
    }

    const std::byte* lines_[atoms];
    std::uint32_t first_k_, last_k_;  // of the lane's first chunk, and of the row's last
};

template <Instance I, Inputs In>
WAVEGEMM_DEVICE void streaming_loop(const Panel& panel_a, const Panel& panel_b, int depth, int wave,
                                    WaveTile<I, In>& sums) {
    using Unit = Atom<I.atom, In>;
    using StreamA = FragmentStream<I, In, I.tile_m(), shape_of(I.atom).rows()>;
    using StreamB = FragmentStream<I, In, I.tile_n(), shape_of(I.atom).columns()>;
    constexpr int stages = I.stages, waves = I.k_waves, round = stages * waves;
    static_assert(I.wave_count() == waves, "each wave takes the whole tile");

    const int steps = ceil_div(depth, I.tile_k());
    if (wave >= steps) return;
    const StreamA a(panel_a, Unit::a(arch::lane()));
    const StreamB b(panel_b, Unit::b(arch::lane()));
    typename StreamA::Stage of_a[stages];
    typename StreamB::Stage of_b[stages];
    const auto load = [&](int stage, int step) {
        a.load(of_a[stage], step);
        b.load(of_b[stage], step);
        arch::keep_order();
    };

#pragma unroll
    for (int s = 0; s < stages; ++s) load(s, smaller(wave + s * waves, steps - 1));
    int step = wave;
#pragma unroll 1
    for (; step + round < steps; step += round) {
#pragma unroll
        for (int s = 0; s < stages; ++s) {
            sums.multiply_whole(of_a[s], of_b[s]);
            arch::keep_order();
            load(s, smaller(step + round + s * waves, steps - 1));
        }
    }
#pragma unroll
    for (int s = 0; s < stages; ++s, step += waves) {
        if (step == steps - 1) {
            a.zero_repeats(of_a[s], step);
            b.zero_repeats(of_b[s], step);
        }
        if (step < steps) sums.multiply_whole(of_a[s], of_b[s]);
    }
}

}  // namespace wavegemm::device::inline WAVEGEMM_TARGET
