// The part of a tile of C that one wave accumulates.
#pragma once

#include "wavegemm/device/atoms.hpp"
#include "wavegemm/device/lds_tile.hpp"

namespace wavegemm::device::inline WAVEGEMM_TARGET {

template <Instance I, Inputs In>
class WaveTile {
    using Unit = Atom<I.atom, In>;
    static constexpr AtomShape shape = shape_of(I.atom);
    static constexpr int atom_rows = shape.rows(), atom_columns = shape.columns(), k_lanes = shape.k_lanes;
    static constexpr int atoms_down = I.wave_m() / atom_rows, atoms_across = I.wave_n() / atom_columns;
    static constexpr int values = shape.values.m * shape.values.n;
    static constexpr int row_bytes = I.tile_k() * element_bytes(In), step_bytes = Unit::depth * chunk_bytes;
    static constexpr int pitch = block_pitch(I.atom);
    // An atom that lacks u8 is given a - 128, and 128 times the column sums of B are added at the end.
    static constexpr bool shifts_a = In == Inputs::u8_s8 && !Unit::unsigned_a;

    static_assert(covers_each_element_once<I.atom, In>());
    static_assert(shape.lanes.m * shape.lanes.n == arch::wave_size, "the atom is for another wave size");
    static_assert(std::has_single_bit(unsigned{atoms_down}) && std::has_single_bit(unsigned{atoms_across}) &&
                      I.m0 % shape.values.m == 0 && I.n0 % shape.values.n == 0,
                  "m0 and n0 must be the atom's values times a power of two");
    static_assert(row_bytes % step_bytes == 0, "k0 must be a whole number of the atom's steps");

public:
    using TileA = LdsTile<I.tile_m(), row_bytes>;
    using TileB = LdsTile<I.tile_n(), row_bytes>;
    static constexpr int blocks_down = ceil_div(I.wave_m(), block_side), blocks_across = ceil_div(I.wave_n(), block_side);

    /// `corner` is the wave's first element in the workgroup's tile.
    WAVEGEMM_DEVICE explicit WaveTile(Coord corner) {
        const Coord a = Unit::a(arch::lane());
        const Coord b = Unit::b(arch::lane());
        a_ = TileA::offset(corner.row + a.row, a.column * chunk_bytes);
        b_ = TileB::offset(corner.column + b.row, b.column * chunk_bytes);
    }

    /// Adds the product of the tiles at these LDS offsets. They hold zeros after `k_left` elements.
    WAVEGEMM_DEVICE void multiply(int tile_a, int tile_b, int k_left) {
        if constexpr (values == 1) {
            // One step of inner products is already long. A loop keeps the code small and skips the zeros.
            const int bytes = smaller(k_left, I.tile_k()) * element_bytes(In);
#pragma unroll 1
            for (int byte = 0; byte < bytes; byte += step_bytes) step(tile_a + a_, tile_b + b_, byte);
        } else {
#pragma unroll
            for (int byte = 0; byte < row_bytes; byte += step_bytes) step(tile_a + a_, tile_b + b_, byte);
        }
    }

    /// Call once, after the last `multiply`.
    WAVEGEMM_DEVICE void complete() {
        if constexpr (shifts_a) {
#pragma unroll
            for (int j = 0; j < atoms_across; ++j) {
#pragma unroll
                for (int v = 0; v < values; ++v) {
                    std::uint32_t column_sum = 0;
#pragma unroll
                    for (int part = 0; part < k_lanes; ++part) {
                        column_sum += arch::from_lane(b_sums_[j], Unit::c(arch::lane(), v).column + part * atom_columns);
                    }
#pragma unroll
                    for (int i = 0; i < atoms_down; ++i) {
                        sums_[i][j][v] = static_cast<std::int32_t>(sums_[i][j][v] + 128 * column_sum);
                    }
                }
            }
        }
    }

    /// Writes one block of sums to LDS at `staging`, in the order of C. Blocks are numbered row by row.
    WAVEGEMM_DEVICE void stage(int block, int staging, bool column_major) const {
        // Registers cannot be indexed at run time, so each block has its own copy of the writes.
#pragma unroll
        for (int b = 0; b < blocks_down * blocks_across; ++b) {
            if (b != block) continue;
            if (column_major) {
                stage_block<1>(b, staging, {.row = 1, .column = pitch});
            } else {
                stage_block<Unit::run>(b, staging, {.row = pitch, .column = 1});
            }
        }
    }

private:
    template <class Tile>
    WAVEGEMM_DEVICE static auto read(int offset, int row, int byte) {
        Fragment<Unit::fragment_chunks> fragment;
#pragma unroll
        for (int q = 0; q < Unit::fragment_chunks; ++q) {
            fragment[q] = Unit::read(Tile::moved(offset, row, byte + q * chunk_bytes));
        }
        return fragment;
    }

    WAVEGEMM_DEVICE void step(int a_offset, int b_offset, int byte) {
        Fragment<Unit::fragment_chunks> a[atoms_down];
#pragma unroll
        for (int i = 0; i < atoms_down; ++i) {
            a[i] = read<TileA>(a_offset, i * atom_rows, byte);
            if constexpr (shifts_a) {
#pragma unroll
                for (int w = 0; w < 4; ++w) a[i][0][w] ^= 0x80808080U;
            }
        }
#pragma unroll
        for (int j = 0; j < atoms_across; ++j) {
            const auto b = read<TileB>(b_offset, j * atom_columns, byte);
            if constexpr (shifts_a) {
                const Chunk ones{0x01010101U, 0x01010101U, 0x01010101U, 0x01010101U};
                ck::inner_product(std::bit_cast<ck::int8x16_t>(b), std::bit_cast<ck::int8x16_t>(ones), b_sums_[j]);
            }
#pragma unroll
            for (int i = 0; i < atoms_down; ++i) Unit::mma(a[i], b, sums_[i][j]);
        }
    }

    /// `words` is the distance in LDS from one row, and from one column, to the next.
    template <int Run>
    WAVEGEMM_DEVICE void stage_block(int block, int staging, Coord words) const {
        constexpr int down = atoms_down / blocks_down, across = atoms_across / blocks_across;
        const auto offset = [words](Coord at) { return (at.row * words.row + at.column * words.column) * 4; };
        const int first = staging + offset(Unit::c(arch::opaque(arch::thread()) % arch::wave_size, 0));
#pragma unroll
        for (int atom = 0; atom < down * across; ++atom) {
            const int i = atom / across;
            const int j = atom % across;
            const auto& sums = sums_[block / blocks_across * down + i][block % blocks_across * across + j];
#pragma unroll
            for (int v = 0; v < values; v += Run) {
                const int at = first + offset({i * atom_rows, j * atom_columns}) + offset(Unit::c(0, v));
                if constexpr (Run == 1) {
                    arch::store_lds<Sum<In>>(at, sums[v]);
                } else {
                    Vector<Sum<In>, Run> run;
#pragma unroll
                    for (int r = 0; r < Run; ++r) run[r] = sums[v + r];
                    arch::store_lds(at, run);
                }
            }
        }
    }

    int a_, b_;  // of the lane's first fragments in their tiles
    typename Unit::Sums sums_[atoms_down][atoms_across]{};
    std::int32_t b_sums_[atoms_across]{};  // the lane's part of the column sums, when it `shifts_a`
};

}  // namespace wavegemm::device::inline WAVEGEMM_TARGET
