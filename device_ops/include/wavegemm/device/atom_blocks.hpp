// The small family's sums on a matrix atom. The epilogue takes them in the atom's own layout, so they pass through LDS
// only as elements of C.
#pragma once

#include "wavegemm/device/epilogue.hpp"
#include "wavegemm/device/flat_layout.hpp"
#include "wavegemm/device/gather.hpp"

namespace wavegemm::device::inline WAVEGEMM_TARGET {

/// A lane's values of one atom. They go to C's flat copy in LDS if there is one, and otherwise straight to C.
template <Instance I, Inputs In>
class AtomPatch {
    using Unit = Atom<I.atom, In>;
    static constexpr AtomShape atom = shape_of(I.atom);
    static constexpr Lattice lattice{.lines = atom.values.m,
                                     .lines_apart = atom.lanes.m,
                                     .run = Unit::run,
                                     .runs = atom.values.n / Unit::run,
                                     .runs_apart = Unit::c(0, atom.values.m* Unit::run).column};
    using Own = Spots<lattice>;

public:
    static constexpr int values = lattice.size();

    /// The atom's number for a value. It counts the runs column by column.
    static constexpr int in_atom(int value) {
        return (value % Own::width / Unit::run * Own::lines + value / Own::width) * Unit::run + value % Unit::run;
    }

    /// `staged_c` is the LDS offset of the matrix, or negative.
    WAVEGEMM_DEVICE AtomPatch(Coord first, Coord last, bool column_major, int staged_c)
        : spots_{{first.row, first.column}, {last.row, last.column}, column_major}, staged_c_(staged_c) {
        static_assert(matches_atom());
    }

    [[nodiscard]] WAVEGEMM_DEVICE Own spots() const {
        return {{arch::opaque(spots_.first.line), arch::opaque(spots_.first.position)}, spots_.last, spots_.crossed};
    }

    WAVEGEMM_DEVICE void hold(int quad, FloatQuad four) { held_[quad] = four; }
    [[nodiscard]] WAVEGEMM_DEVICE FloatQuad held(int quad) const { return held_[quad]; }

    template <int Bytes, class MakeQuad>
    WAVEGEMM_DEVICE void store(std::byte* c, std::int64_t ld, MakeQuad make_quad) const {
        const auto [first, last, crossed] = spots_;
        if (staged_c_ < 0) {
            each_run<Bytes, 1>(make_quad, [&](Spot own, auto element) {
                const Spot at = in_order(crossed, {first.line + own.line, first.position + own.position});
                arch::store(c + (at.line * arch::opaque(ld) + at.position) * Bytes, element);
            });
            return;
        }
        const int pitch = static_cast<int>(ld) * Bytes;
        const auto to_lds = [&](Spot apart) {
            const int at = staged_c_ + first.line * apart.line + first.position * apart.position;
            return [at, apart](Spot own, auto piece) {
                arch::store_lds(at + own.line * apart.line + own.position * apart.position, piece);
            };
        };
        if (Unit::run > 1 && !crossed && (staged_c_ | pitch) % (Unit::run * Bytes) == 0) {
            each_run<Bytes, Unit::run>(make_quad, to_lds({pitch, Bytes}));
        } else {
            each_run<Bytes, 1>(make_quad, to_lds(in_order(crossed, {pitch, Bytes})));
        }
    }

private:
    static constexpr bool matches_atom() {
        bool same = true;
        for (int v = 0; v < values; ++v) {
            const Coord at = Unit::c(0, in_atom(v));
            same = same && at.row == Own::spot(v).line && at.column == Own::spot(v).position;
        }
        return same;
    }

    /// Those that start inside C.
    template <int Bytes, int Run, class MakeQuad, class Store>
    WAVEGEMM_DEVICE void each_run(MakeQuad make_quad, Store store_run) const {
#pragma unroll
        for (int v = 0; v < values; v += Run) {
            const auto pieces = std::bit_cast<std::array<Piece<Bytes * Run>, 4 / Run>>(make_quad(v / 4 * 4));
            const Spot own = Own::spot(v);
            if (spots_.first.line <= spots_.last.line - own.line &&
                spots_.first.position <= spots_.last.position - own.position)
                store_run(own, pieces[v % 4 / Run]);
        }
    }

    Own spots_;
    int staged_c_;
    FloatQuad held_[values / 4]{};
};

/// The waves take the `count` matrices in LDS in turn. An operand is aligned if all its matrices start on whole chunks.
/// `epilogue_of(matrix, crossed, size)` makes an Epilogue.
template <Instance I, Inputs In, class EpilogueOf>
WAVEGEMM_DEVICE void atom_blocks(const Product& product, int count, bool a_aligned, bool b_aligned,
                                 EpilogueOf epilogue_of) {
    using Wave = WaveTile<I, In>;
    using Patch = AtomPatch<I, In>;
    const auto pitch = [](const Matrix& operand) { return static_cast<int>(operand.ld) * element_bytes(In); };
    const Gathers<I, In> gathers{
        {pitch(product.a), product.a_along_k, a_aligned && pitch(product.a) % chunk_bytes == 0},
        {pitch(product.b), product.b_along_k, b_aligned && pitch(product.b) % chunk_bytes == 0}};
    const Coord own = Atom<I.atom, In>::c(arch::lane(), 0);

#pragma unroll 1
    for (int t = I.wave_count() > 1 ? arch::scalar_wave() : 0; t < count; t += I.wave_count()) {
        const auto starts = load_shared_record<Vector<int, 4>>(flat_start + t * chunk_bytes);
#pragma unroll 1
        for (Coord corner{0, 0}; corner.row < product.m;) {
            const Coord left{.row = product.m - corner.row, .column = product.n - corner.column};
            Wave sums;
            gathers.multiply_part(sums, left, starts[0] + corner.row * gathers.a.row_stride(),
                                  starts[1] + corner.column * gathers.b.row_stride(), I.lds_bytes(In) - flat_overhang,
                                  {.first = 0, .apart = I.tile_k(), .end = product.k});
            sums.complete();
            float values[Wave::atoms_in_step][Patch::values];
#pragma unroll
            for (int a = 0; a < Wave::atoms_in_step; ++a) {
                float bits[Patch::values];
                sums.bits_of(a / Wave::atoms_across, a % Wave::atoms_across, bits);
#pragma unroll
                for (int v = 0; v < Patch::values; ++v) values[a][v] = bits[Patch::in_atom(v)];
            }
            const auto at = [](int a) {
                constexpr AtomShape atom = shape_of(I.atom);
                return Coord{a / Wave::atoms_across * atom.rows(), a % Wave::atoms_across * atom.columns()};
            };
            const bool crossed = product.output.column_major;
            epilogue_of(t, crossed, std::integral_constant<int, Patch::values>{})
                .finish(
                    values, [&](int a) { return at(a).row < left.row && at(a).column < left.column; },
                    [&](int a) {
                        return Patch({corner.row + at(a).row + own.row, corner.column + at(a).column + own.column},
                                     {product.m - 1, product.n - 1}, crossed,
                                     I.plain ? larger(starts[2], 0) : starts[2]);
                    });
            corner = left.column > I.wave_n() ? Coord{corner.row, corner.column + I.wave_n()}
                                              : Coord{corner.row + I.wave_m(), 0};
        }
    }
}

}  // namespace wavegemm::device::inline WAVEGEMM_TARGET
