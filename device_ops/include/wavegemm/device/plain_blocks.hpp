// The small family's sums on a matrix atom, for products with no chain. They go from the atom's own layout to C's flat
// copy in LDS, so the kernel needs few instructions and few registers.
#pragma once

#include "wavegemm/device/epilogue.hpp"
#include "wavegemm/device/flat_layout.hpp"
#include "wavegemm/device/gather.hpp"

namespace wavegemm::device::inline WAVEGEMM_TARGET {

/// A lane's values of one atom.
template <Instance I, Inputs In>
struct AtomPatch {
    using Unit = Atom<I.atom, In>;
    static constexpr int values = shape_of(I.atom).values.m * shape_of(I.atom).values.n;

    int staged_c;  // the LDS offset of the matrix
    Coord first;   // in C
    Coord size;    // of C
    bool column_major;

    template <int Bytes, class MakeQuad>
    WAVEGEMM_DEVICE void store(std::byte* /*c*/, std::int64_t /*ld*/, MakeQuad make_quad) const {
        if (Unit::run > 1 && !column_major && (staged_c | size.column * Bytes) % (Unit::run * Bytes) == 0) {
            store_runs<Bytes, Unit::run>({size.column * Bytes, Bytes}, make_quad);
        } else {
            store_runs<Bytes, 1>(column_major ? Coord{Bytes, size.row * Bytes} : Coord{size.column * Bytes, Bytes},
                                 make_quad);
        }
    }

private:
    /// `apart` is the bytes to the next row and the next column.
    template <int Bytes, int Run, class MakeQuad>
    WAVEGEMM_DEVICE void store_runs(Coord apart, MakeQuad make_quad) const {
        constexpr int bytes = Bytes * Run;
        using Piece = std::conditional_t<bytes <= 4, Unsigned<bytes>, Words<larger(bytes / 4, 2)>>;
        const int at = staged_c + first.row * apart.row + first.column * apart.column;
#pragma unroll
        for (int v = 0; v < values; v += Run) {
            const auto pieces = std::bit_cast<std::array<Piece, 4 / Run>>(make_quad(v / 4 * 4));
            const Coord own = Unit::c(0, v);
            if (first.row < size.row - own.row && first.column < size.column - own.column)
                arch::store_lds(at + own.row * apart.row + own.column * apart.column, pieces[v % 4 / Run]);
        }
    }
};

/// The waves take the `count` matrices in LDS in turn. An operand is aligned if all its matrices start on whole chunks.
template <Instance I, Inputs In>
WAVEGEMM_DEVICE void plain_blocks(const Product& product, int count, bool a_aligned, bool b_aligned) {
    using Wave = WaveTile<I, In>;
    using Patch = AtomPatch<I, In>;
    constexpr AtomShape atom = shape_of(I.atom);
    const auto pitch = [](const Matrix& operand) { return static_cast<int>(operand.ld) * element_bytes(In); };
    const Gathers<I, In> gathers{
        {pitch(product.a), product.a_along_k, a_aligned && pitch(product.a) % chunk_bytes == 0},
        {pitch(product.b), product.b_along_k, b_aligned && pitch(product.b) % chunk_bytes == 0}};
    const Epilogue<Sum<In>, Patch::values / 4, NoChain> epilogue({}, product.output, nullptr);
    const Coord own = Atom<I.atom, In>::c(arch::lane(), 0);

#pragma unroll 1
    for (int t = I.wave_count() > 1 ? arch::scalar_wave() : 0; t < count; t += I.wave_count()) {
        const auto starts = load_shared_record<Vector<int, 4>>(flat_start(I) + t * chunk_bytes);
#pragma unroll 1
        for (Coord corner{0, 0}; corner.row < product.m;) {
            const Coord left{.row = product.m - corner.row, .column = product.n - corner.column};
            Wave sums;
            gathers.multiply_part(sums, left, starts[0] + corner.row * gathers.a.row_stride(),
                                  starts[1] + corner.column * gathers.b.row_stride(), I.lds_bytes(In) - flat_overhang,
                                  {.first = 0, .apart = I.tile_k(), .end = product.k});
            sums.complete();
#pragma unroll
            for (int a = 0; a < Wave::atoms_in_step; ++a) {
                const Coord at{.row = a / Wave::atoms_across * atom.rows(),
                               .column = a % Wave::atoms_across * atom.columns()};
                if (a > 0 && (at.row >= left.row || at.column >= left.column)) continue;
                float values[Patch::values];
                sums.bits_of(a / Wave::atoms_across, a % Wave::atoms_across, values);
                Patch patch{starts[2],
                            {corner.row + at.row + own.row, corner.column + at.column + own.column},
                            {product.m, product.n},
                            product.output.column_major};
                epilogue.finish(patch, values);
            }
            corner = left.column > I.wave_n() ? Coord{corner.row, corner.column + I.wave_n()}
                                              : Coord{corner.row + I.wave_m(), 0};
        }
    }
}

}  // namespace wavegemm::device::inline WAVEGEMM_TARGET
