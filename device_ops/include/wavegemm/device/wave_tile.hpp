// The part of a tile of C that one wave accumulates.
#pragma once

#include <variant>

#include "wavegemm/device/line_sums.hpp"

namespace wavegemm::device::inline WAVEGEMM_TARGET {

/// A lane's view of one operand's tile in LDS.
template <Instance I, Inputs In, bool OfA, bool AlongK>
class FragmentReader {
    using Unit = Atom<I.atom, In>;
    static constexpr int size = element_bytes(In), rows = OfA ? I.tile_m() : I.tile_n();
    static constexpr bool by_word = size == 4 && !AlongK;
    static constexpr bool direct_mfma = I.feed == Feed::direct && I.atom == AtomId::mfma;

    static constexpr Swizzle swizzle() {
        if (by_word) return Swizzle::transposed_16;
        if (!direct_mfma) return Swizzle::general;
        if (AlongK) return Swizzle::periodic;
        return size == 1 ? Swizzle::transposed_8 : Swizzle::transposed_16;
    }

    /// What the atom's columns count.
    static constexpr int piece_bytes() {
        if constexpr (direct_mfma && !AlongK) return Unit::piece_bytes;
        return by_word ? size : chunk_bytes;
    }

public:
    using Tile = LdsTile<AlongK ? rows : I.tile_k(), (AlongK ? I.tile_k() : rows) * size, swizzle()>;

    /// `first_row` is the wave's, and `own` what the atom has the lane read.
    WAVEGEMM_DEVICE FragmentReader(int first_row, Coord own)
        : first_(AlongK ? Tile::offset(first_row + own.row, own.column * piece_bytes())
                        : Tile::offset(own.row, first_row * size + own.column * piece_bytes())) {}

    /// The same view of the tile at LDS offset `tile`.
    [[nodiscard]] WAVEGEMM_DEVICE FragmentReader at(int tile) const {
        FragmentReader moved = *this;
        moved.first_ += tile;
        return moved;
    }

    /// The same for a constant, which then goes into the reads' instructions and takes no addresses of its own.
    template <int Offset>
    [[nodiscard]] WAVEGEMM_DEVICE FragmentReader at() const {
        FragmentReader moved = *this;
        moved.constant_ += Offset;
        return moved;
    }

    /// Keeps the addresses of the reads that follow from taking registers any earlier.
    WAVEGEMM_DEVICE void forget_addresses() { first_ = arch::opaque(first_); }

    /// `byte` counts along K.
    [[nodiscard]] WAVEGEMM_DEVICE Fragment<Unit::fragment_chunks> read(int row, int byte) const {
        Fragment<Unit::fragment_chunks> fragment;
#pragma unroll
        for (int q = 0; q < Unit::fragment_chunks; ++q) {
            const int offset = constant_ + (AlongK ? Tile::moved(first_, row, byte + q * chunk_bytes)
                                                   : Tile::moved(first_, byte / size, row * size));
            if constexpr (AlongK) {
                fragment[q] = Unit::read(offset);
            } else if constexpr (direct_mfma) {
                fragment[q] = Unit::template read_across_k<Tile>(offset);
            } else if constexpr (by_word) {
                fragment[q] = Unit::template read_words<Tile, OfA>(offset);
            } else {
                fragment[q] = Unit::read_across_k(offset);
            }
        }
        return fragment;
    }

private:
    int first_, constant_ = 0;
};

template <Instance I, Inputs In>
class WaveTile {
    using Unit = Atom<I.atom, In>;
    static constexpr AtomShape shape = shape_of(I.atom);
    static constexpr int atom_rows = shape.rows(), atom_columns = shape.columns(), k_lanes = shape.k_lanes;
    static constexpr int values = shape.values.m * shape.values.n;
    static constexpr int row_bytes = I.tile_k() * element_bytes(In), step_bytes = Unit::depth * chunk_bytes;
    // An atom that lacks u8 is given a - 128, and 128 times the column sums of B are added at the end.
    static constexpr bool shifts_a = In == Inputs::u8_s8 && !Unit::unsigned_a;

    static_assert(covers_each_element_once<I.atom, In>());
    static_assert(shape.wave_size() == arch::wave_size, "the atom is for another wave size");
    static_assert(row_bytes % step_bytes == 0, "k0 must be a whole number of the atom's steps");

public:
    /// A tile that passes through registers on its way to LDS is shifted there, once for all waves.
    static constexpr bool loader_shifts_a = shifts_a && I.family == Family::tiled && I.feed != Feed::direct;

    static constexpr int atoms_down = I.wave_m() / atom_rows, atoms_across = I.wave_n() / atom_columns;
    static_assert(std::has_single_bit(unsigned{atoms_down}) && std::has_single_bit(unsigned{atoms_across}) &&
                      I.m0 % shape.values.m == 0 && I.n0 % shape.values.n == 0,
                  "m0 and n0 must be the atom's values times a power of two");
    static constexpr int steps_in_tile = row_bytes / step_bytes, atoms_in_step = atoms_down * atoms_across,
                         fragments_in_step = atoms_down + atoms_across;
    static constexpr int blocks = ceil_div(I.wave_m(), block_side) * ceil_div(I.wave_n(), block_side);

    /// The operands of one step.
    struct Fragments {
        Fragment<Unit::fragment_chunks> a[atoms_down], b[atoms_across];

        /// They are numbered in the order in which the atoms need them.
        template <class ReaderA, class ReaderB>
        WAVEGEMM_DEVICE void read(int number, ReaderA tile_a, ReaderB tile_b, int step) {
            if (number > 0 && number <= atoms_down) {
                a[number - 1] = tile_a.read((number - 1) * atom_rows, step * step_bytes);
            } else {
                const int j = larger(number - atoms_down, 0);
                b[j] = tile_b.read(j * atom_columns, step * step_bytes);
            }
        }
    };

    /// `corner` is the wave's first element in the workgroup's tile.
    template <bool AlongK = true>
    WAVEGEMM_DEVICE static FragmentReader<I, In, true, AlongK> reader_of_a(Coord corner) {
        if constexpr (AlongK) {
            return {corner.row, Unit::a(arch::lane())};
        } else {
            return {corner.row, Unit::a_across_k(arch::lane())};
        }
    }

    template <bool AlongK = true>
    WAVEGEMM_DEVICE static FragmentReader<I, In, false, AlongK> reader_of_b(Coord corner) {
        if constexpr (AlongK) {
            return {corner.column, Unit::b(arch::lane())};
        } else {
            return {corner.column, Unit::b_across_k(arch::lane())};
        }
    }

    /// Adds the product of two tiles, which hold zeros after `k_left` elements.
    template <class ReaderA, class ReaderB>
    WAVEGEMM_DEVICE void multiply(ReaderA a, ReaderB b, int k_left) {
        if constexpr (values == 1) {
            // One step of inner products is already long. A loop keeps the code small and skips the zeros.
            const int bytes = smaller(k_left, I.tile_k()) * element_bytes(In);
#pragma unroll 1
            for (int byte = 0; byte < bytes; byte += step_bytes) step(a, b, byte);
        } else {
            multiply_whole(a, b);
        }
    }

    template <class ReaderA, class ReaderB>
    WAVEGEMM_DEVICE void multiply_whole(ReaderA a, ReaderB b) {
#pragma unroll
        for (int byte = 0; byte < row_bytes; byte += step_bytes) step(a, b, byte);
    }

    /// Atoms are numbered column by column, and each of a step must be taken once, in that order. The first `Spread` of
    /// a column share the work of its sum, which suits a loop that hides a few instructions behind each.
    template <int Spread = 1>
    WAVEGEMM_DEVICE void multiply_atom(Fragments& operands, int atom) {
        const int i = atom % atoms_down;
        const int j = atom / atoms_down;
        if constexpr (shifts_a) {
#pragma unroll
            for (int w = 0; w < 4; ++w) {
                if (j == 0 && !loader_shifts_a) operands.a[i][0][w] ^= top_bits;
                const std::uint32_t word = operands.b[j][0][w];
                if (i == w * Spread / 4)
                    ck::inner_product(std::bit_cast<ck::int8x4_t>(word), std::bit_cast<ck::int8x4_t>(0x01010101U),
                                      b_sums_[j]);
            }
        }
        if constexpr (In == Inputs::with_zero_points) line_sums_.add(i, j, operands.a[i], operands.b[j]);
        Unit::mma(operands.a[i], operands.b[j], sums_[i][j]);
    }

    WAVEGEMM_DEVICE auto& line_sums() { return line_sums_; }

    /// Adds `more(number, sum)` to each of the lane's sums, which are numbered row by row of atoms. Integers wrap.
    template <class More>
    WAVEGEMM_DEVICE void add_to_each(More more) {
        using Term = Wrapping<Sum<In>>;
#pragma unroll
        for (int s = 0; s < sum_count; ++s) {
            auto& sums = sums_[s / values / atoms_across][s / values % atoms_across];
            const auto own = static_cast<Sum<In>>(sums[s % values]);
            sums[s % values] = static_cast<Sum<In>>(static_cast<Term>(own) + static_cast<Term>(more(s, own)));
        }
    }

    /// It adds on the spot. The compiler would put that off, and keep all that it has been given in registers.
    template <class Sums>
    WAVEGEMM_DEVICE void add_scaled(int i, int j, const Sums& more, const float (&scales)[values]) {
#pragma unroll
        for (int v = 0; v < values; ++v) sums_[i][j][v] = arch::fma(more[v], scales[v], sums_[i][j][v]);
        if constexpr (values == 1) {
            arch::await(sums_[i][j][0]);
        } else {
            arch::await(sums_[i][j]);
        }
    }

    /// Call once, after the last `multiply`.
    WAVEGEMM_DEVICE void complete() {
#pragma unroll
        for (int apart = 1; apart < shape.sum_lanes; apart *= 2) {
            add_to_each([apart](int /*number*/, Sum<In> own) {
                return std::bit_cast<Sum<In>>(arch::from_lane(std::bit_cast<int>(own), arch::lane() ^ apart));
            });
        }
        if constexpr (shifts_a) {
#pragma unroll
            for (int j = 0; j < atoms_across; ++j) {
#pragma unroll
                for (int v = 0; v < values; ++v) {
                    std::uint32_t column_sum = 0;
#pragma unroll
                    for (int part = 0; part < k_lanes; ++part) {
                        column_sum +=
                            arch::from_lane(b_sums_[j], Unit::c(arch::lane(), v).column + part * atom_columns);
                    }
#pragma unroll
                    for (int i = 0; i < atoms_down; ++i) {
                        sums_[i][j][v] = static_cast<std::int32_t>(sums_[i][j][v] + 128 * column_sum);
                    }
                }
            }
        }
    }

    /// The bits of the lane's sums of one atom.
    WAVEGEMM_DEVICE void bits_of(int i, int j, float (&bits)[values]) const {
#pragma unroll
        for (int v = 0; v < values; ++v) bits[v] = std::bit_cast<float>(static_cast<Sum<In>>(sums_[i][j][v]));
    }

    /// Writes the sums to LDS at `lds`, for another wave to add to its own.
    WAVEGEMM_DEVICE void publish(int lds) const {
        static_assert(sum_count * 4 * arch::wave_size <= I.staging_bytes());
        lds += own_chunk();
#pragma unroll
        for (int first = 0; first < sum_count; first += 4) {
            Vector<Sum<In>, 4> four;
#pragma unroll
            for (int s = first; s < first + 4; ++s)
                four[s % 4] =
                    static_cast<Sum<In>>(sums_[s / values / atoms_across][s / values % atoms_across][s % values]);
            arch::store_lds(published(lds, first), four);
        }
    }

    WAVEGEMM_DEVICE void add_published(int lds) {
        lds += own_chunk();
        Vector<Sum<In>, 4> four{};
        add_to_each([&](int number, Sum<In> /*own*/) {
            if (number % 4 == 0) four = arch::load_lds<decltype(four)>(published(lds, number));
            return four[number % 4];
        });
    }

    /// Writes one block of sums to LDS at `staging`, in the order of C. Blocks are numbered row by row.
    WAVEGEMM_DEVICE void stage(int block, int staging, bool column_major) const {
        // Registers cannot be indexed at run time, so each block has its own copy of the writes.
#pragma unroll
        for (int b = 0; b < blocks; ++b) {
            if (b != block) continue;
            if (column_major) {
                stage_block<true>(b, staging);
            } else {
                stage_block<false>(b, staging);
            }
        }
    }

private:
    static constexpr int sum_count = I.m0 * I.n0;

    WAVEGEMM_DEVICE static int own_chunk() {
        return static_cast<int>(arch::opaque(arch::thread()) % arch::wave_size) * chunk_bytes;
    }
    WAVEGEMM_DEVICE static int published(int lds, int number) { return lds + number * arch::wave_size * 4; }

    template <class ReaderA, class ReaderB>
    WAVEGEMM_DEVICE void step(ReaderA tile_a, ReaderB tile_b, int byte) {
        Fragments operands;
#pragma unroll
        for (int i = 0; i < atoms_down; ++i) operands.a[i] = tile_a.read(i * atom_rows, byte);
#pragma unroll
        for (int j = 0; j < atoms_across; ++j) {
            operands.b[j] = tile_b.read(j * atom_columns, byte);
#pragma unroll
            for (int i = 0; i < atoms_down; ++i) multiply_atom(operands, j * atoms_down + i);
            // Left to itself, the compiler reads further ahead than the registers of these instances allow.
            if (I.feed == Feed::pipelined && j % 2 == 1) arch::keep_order();
        }
    }

    template <bool ColumnMajor>
    WAVEGEMM_DEVICE void stage_block(int block, int staging) const {
        constexpr Grid size = I.block(ColumnMajor).size;
        constexpr int pitch = I.block(ColumnMajor).pitch;
        constexpr int blocks_down = ceil_div(I.wave_m(), size.m), blocks_across = ceil_div(I.wave_n(), size.n);
        constexpr int down = atoms_down / blocks_down, across = atoms_across / blocks_across;
        constexpr int run = ColumnMajor ? 1 : Unit::run;
        static_assert(blocks_down * blocks_across == blocks, "a wide block must fit the wave");
        const Coord words = ColumnMajor ? Coord{1, pitch} : Coord{pitch, 1};  // in LDS, to the next row and column
        const auto offset = [words](Coord at) { return (at.row * words.row + at.column * words.column) * 4; };
        const int first =
            staging +
            offset(Unit::c(
                (I.family == Family::small ? arch::thread() : arch::opaque(arch::thread())) % arch::wave_size, 0));
#pragma unroll
        for (int atom = 0; atom < down * across; ++atom) {
            const int i = atom / across;
            const int j = atom % across;
            const auto& sums = sums_[block / blocks_across * down + i][block % blocks_across * across + j];
#pragma unroll
            for (int v = 0; v < values; v += run) {
                const int at = first + offset({i * atom_rows, j * atom_columns}) + offset(Unit::c(0, v));
                if constexpr (run == 1) {
                    arch::store_lds(at, static_cast<Sum<In>>(sums[v]));
                } else {
                    Vector<Sum<In>, run> part;
#pragma unroll
                    for (int r = 0; r < run; ++r) part[r] = static_cast<Sum<In>>(sums[v + r]);
                    arch::store_lds(at, part);
                }
            }
        }
    }

    typename Unit::Sums sums_[atoms_down][atoms_across]{};
    std::int32_t b_sums_[atoms_across]{};  // the lane's part of the column sums, when it `shifts_a`
    std::conditional_t<In == Inputs::with_zero_points, LineSums<Unit, atoms_down, atoms_across>, std::monostate>
        line_sums_;
};

}  // namespace wavegemm::device::inline WAVEGEMM_TARGET
