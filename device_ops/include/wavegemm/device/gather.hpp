// Multiplies operands that lie in LDS as they do in memory: in either orientation, at any pitch and any alignment.
#pragma once

#include "wavegemm/device/chunk_load.hpp"
#include "wavegemm/device/direct_copies.hpp"
#include "wavegemm/device/line_layout.hpp"
#include "wavegemm/device/wave_tile.hpp"

namespace wavegemm::device::inline WAVEGEMM_TARGET {

/// A lane's way to its fragments of A or of B.
template <Instance I, Inputs In, bool OfA>
class Gather {
    using Unit = Atom<I.atom, In>;
    static constexpr int size = element_bytes(In), per_word = 4 / size, words = 4 * Unit::fragment_chunks;
    static constexpr int atom_rows = OfA ? shape_of(I.atom).rows() : shape_of(I.atom).columns();
    static constexpr bool transposes = takes_direct_copies(I, In, false);

public:
    static constexpr int steps = WaveTile<I, In>::steps_in_tile, step_bytes = Unit::depth * chunk_bytes;
    using Operands = typename WaveTile<I, In>::Fragments[steps];

    /// It is `aligned` if all lines, as the wave will start them, are at whole chunks.
    WAVEGEMM_DEVICE Gather(int pitch, bool along_k, bool aligned, bool swapped = false)
        : pitch_(I.family == Family::small ? arch::in_vector(pitch) : pitch),
          along_k_(along_k),
          in_chunks_(aligned && (along_k || transposes)) {
        const int lane = arch::lane();
        const Coord word = word_of(lane, 0);
        Coord own = along_k ? word : Coord{word.column / size, word.row * size};
        if (in_chunks_) {
            own = chunk_of(lane);
            if constexpr (transposes) {
                if (!along_k) own = OfA ? Unit::a_across_k(lane) : Unit::b_across_k(lane);
            }
            own.column = own.column * chunk_bytes ^ swap_of(own.row, swapped);
        }
        own_ = own.row * pitch + own.column;
    }

    /// How far apart in LDS two rows are, and two elements of K.
    [[nodiscard]] WAVEGEMM_DEVICE int row_stride() const { return along_k_ ? pitch_ : size; }
    [[nodiscard]] WAVEGEMM_DEVICE int k_stride() const { return along_k_ ? size : pitch_; }

    /// Reads the `Count` first atoms of each step of a tile_k, whose first element is at `corner`. No line is started
    /// past `limit`, which is a whole chunk.
    template <int Count>
    WAVEGEMM_DEVICE void read(Operands& operands, int corner, int limit) const {
        const int first = corner + own_;
        if (in_chunks_) {
            read_chunks<Count>(operands, first, limit);
        } else if (along_k_) {
            each_word<Count>(operands, [&](Coord word) {
                const int at = smaller((first & -4) + word.row * pitch_, limit) + word.column;
                const auto low = arch::load_lds<std::uint32_t>(at);
                return size == 4 ? low : arch::shift_pair(low, arch::load_lds<std::uint32_t>(at + 4), first * 8);
            });
        } else {
            each_word<Count>(operands, [&](Coord word) {
                return word_of_elements<size>([&](int e) {
                    return arch::load_lds<Unsigned<size>>(smaller(first + (word.column / size + e) * pitch_, limit) +
                                                          word.row * size);
                });
            });
        }
    }

    /// Keeps only the first `bytes` bytes of K.
    template <int Count>
    WAVEGEMM_DEVICE static void cut(Operands& operands, int bytes) {
        bytes -= word_of(arch::opaque(arch::lane()), 0).column;
#pragma unroll
        for (int w = 0; w < steps * words; ++w) {
            const std::uint32_t mask = leading_mask(bytes - w / words * step_bytes - word_of(0, w % words).column)[0];
#pragma unroll
            for (int i = 0; i < Count; ++i) fragment(operands, w / words, i)[w % words / 4][w % 4] &= mask;
        }
    }

private:
    static constexpr Coord chunk_of(int lane) { return OfA ? Unit::a(lane) : Unit::b(lane); }

    /// The row and the byte of K that a word of the lane's fragment holds. It is word_of(lane, 0) + word_of(0, w).
    static constexpr Coord word_of(int lane, int w) {
        const WordSource source = Unit::source(lane, w);
        const Coord chunk = chunk_of(source.lane);
        return {.row = chunk.row, .column = chunk.column * chunk_bytes + source.word * 4};
    }
    static_assert(atom_rows % 4 == 0, "all of a lane's rows must be shifted alike");

    WAVEGEMM_DEVICE static auto& fragment(Operands& operands, int step, int atom) {
        if constexpr (OfA) {
            return operands[step].a[atom];
        } else {
            return operands[step].b[atom];
        }
    }

    template <int Count>
    WAVEGEMM_DEVICE void read_chunks(Operands& operands, int first, int limit) const {
        if constexpr (transposes) {
            if (!along_k_) {
#pragma unroll
                for (int f = 0; f < steps * Count; ++f) {
                    const int line = smaller(first + f / Count * (step_bytes / size) * pitch_, limit);
                    fragment(operands, f / Count,
                             f % Count) = {Unit::read_across_k(line + f % Count * atom_rows * size)};
                }
                return;
            }
        }
#pragma unroll
        for (int f = 0; f < steps * Count; ++f) {
            const int line = smaller(first + f % Count * atom_rows * pitch_, limit);
#pragma unroll
            for (int q = 0; q < Unit::fragment_chunks; ++q)
                fragment(operands, f / Count, f % Count)[q] =
                    Unit::read(line + f / Count * step_bytes + q * chunk_bytes);
        }
    }

    template <int Count, class Read>
    WAVEGEMM_DEVICE static void each_word(Operands& operands, Read read_word) {
#pragma unroll
        for (int f = 0; f < steps * Count; ++f) {
#pragma unroll
            for (int w = 0; w < words; ++w) {
                fragment(operands, f / Count, f % Count)[w / 4][w % 4] = read_word(
                    Coord{f % Count * atom_rows + word_of(0, w).row, f / Count * step_bytes + word_of(0, w).column});
            }
        }
    }

    int pitch_, own_;
    bool along_k_, in_chunks_;
};

/// The part of K that one wave multiplies: a tile_k in every `apart` elements, from `first` to `end`.
struct Steps {
    int first, apart, end;
};

template <Instance I, Inputs In>
struct Gathers {
    using Wave = WaveTile<I, In>;

    Gather<I, In, true> a;
    Gather<I, In, false> b;

    /// Leaves out the halves of the wave's part that lie beyond `extent`.
    WAVEGEMM_DEVICE void multiply_part(Wave& sums, Coord extent, int at_a, int at_b, int limit, Steps steps) const {
        constexpr int down = Wave::atoms_down, across = Wave::atoms_across;
        constexpr int half_down = larger(down / 2, 1), half_across = larger(across / 2, 1);
        const bool low = down == 1 || extent.row <= I.wave_m() / 2;
        const bool narrow = across == 1 || extent.column <= I.wave_n() / 2;
        if (low && narrow) {
            multiply<half_down, half_across>(sums, at_a, at_b, limit, steps);
        } else if (low) {
            multiply<half_down, across>(sums, at_a, at_b, limit, steps);
        } else if (narrow) {
            multiply<down, half_across>(sums, at_a, at_b, limit, steps);
        } else {
            multiply<down, across>(sums, at_a, at_b, limit, steps);
        }
    }

    /// Adds to the first `Down` x `Across` atoms. The operands' first elements are at `at_a` and `at_b`.
    template <int Down, int Across>
    WAVEGEMM_DEVICE void multiply(Wave& sums, int at_a, int at_b, int limit, Steps steps) const {
#pragma unroll 1
        for (int k = steps.first; k < steps.end; k += steps.apart) {
            typename Wave::Fragments operands[Wave::steps_in_tile];
            a.template read<Down>(operands, at_a + k * a.k_stride(), limit);
            b.template read<Across>(operands, at_b + k * b.k_stride(), limit);
            if (steps.end - k < I.tile_k()) {
                a.template cut<Down>(operands, (steps.end - k) * element_bytes(In));
                b.template cut<Across>(operands, (steps.end - k) * element_bytes(In));
            }
#pragma unroll
            for (auto& step : operands) {
#pragma unroll
                for (int atom = 0; atom < Down * Across; ++atom)
                    sums.multiply_atom(step, atom / Down * Wave::atoms_down + atom % Down);
            }
        }
    }
};

}  // namespace wavegemm::device::inline WAVEGEMM_TARGET
