// A wave's step along K on a 4-bit B that lies packed in LDS. Each wave has its own columns and its own part of the
// tile's K, so a weight is widened once, in the lane that multiplies it.
//
// The atoms see whole numbers. The sums of each group of weights are then scaled in f32, which needs no arithmetic in
// bf16, and takes scales of any type as they are.
#pragma once

#include "wavegemm/device/nibble_tile.hpp"
#include "wavegemm/device/spots.hpp"
#include "wavegemm/device/wave_tile.hpp"
#include "wavegemm/device/weight_factors.hpp"

namespace wavegemm::device::inline WAVEGEMM_TARGET {

/// Groups of weights must be whole chunks, or whole columns.
template <Instance I, Inputs In, bool AlongK>
class NibbleStep {
    using Unit = Atom<I.atom, In>;
    using Wave = WaveTile<I, In>;
    using Sums = typename Unit::Sums;

    static constexpr AtomShape shape = shape_of(I.atom);
    static constexpr int wave_k = I.tile_k(), columns = I.wave_n();
    static constexpr int atom_rows = shape.rows(), atom_columns = shape.columns(),
                         values = shape.values.m * shape.values.n;
    // An atom may have a lane bring two columns, eight apart.
    static constexpr int own_columns = I.atom == AtomId::mma_sync_8 ? 2 : 1;
    using OfA = Fragment<Unit::fragment_chunks>;
    using OfB = Fragment<own_columns * Unit::fragment_chunks>;

    // A wave has LDS of its own for a scale, and then for a bias, of each of its groups and columns.
    static constexpr int first_bias = I.factor_bytes() / 6 * 4;

    static_assert(I.waves.m == 1 && wave_k % coarse_group == 0 && 4 % Unit::depth == 0);

    /// The wave's factors if it takes K in groups of this size. A lane fetches a few neighbouring columns of one.
    template <int Size>
    struct Groups {
        static constexpr int size = Size, count = wave_k / Size, own = ceil_div(count * columns, arch::wave_size);

        WAVEGEMM_DEVICE static int first() { return arch::lane() * own % (count * columns); }
    };

public:
    static constexpr bool along_k = AlongK;
    static constexpr int depth = wave_k * I.k_waves, threads = I.threads();

    // A stage has these two.
    using TileOfA = LdsTile<larger(I.tile_m(), least_staged_rows), depth * 2, Swizzle::periodic>;
    using Weights = NibbleTile<I.tile_n(), depth, AlongK>;

    /// The panel ends where the workgroup's part of K does. It is `coarse` if its groups are whole coarse ones.
    WAVEGEMM_DEVICE NibbleStep(const Panel& b, const FactorSource& source, const Dequantization& given, bool coarse,
                               int wave, Wave& sums)
        : sums_(sums),
          source_(source),
          nibbles_(given.is_signed),
          coarse_(coarse),
          first_k_(I.k_waves > 1 ? wave / I.waves.n * wave_k : 0),
          first_column_(arch::in_vector(wave % I.waves.n * columns)),
          own_lds_(arch::in_vector(I.stages * I.stage_bytes(In) + wave * I.factor_bytes())),
          inside_(b.first_row + wave % I.waves.n * columns < b.rows),
          last_column_(arch::in_vector(b.rows - 1)),
          last_chunk_(arch::in_vector((b.k - 1) / nibbles_in_chunk)),
          group_chunks_(arch::in_vector(ceil_div(given.group_size, nibbles_in_chunk))) {
        with_groups([&]<class G>(G /*groups*/) {
            column_ = b.first_row + first_column_ + G::first() % columns;
            chunk_ = (b.first_k + first_k_) / nibbles_in_chunk + G::first() / columns * (G::size / nibbles_in_chunk);
        });
    }

    /// Call it before the first step. Each then fetches those of the next.
    WAVEGEMM_DEVICE void fetch_factors() {
        with_groups([&](auto groups) WAVEGEMM_INLINED { fetch(groups); });
    }
    WAVEGEMM_DEVICE void await_factors() { raw_.await(); }

    /// Adds the product of the tiles at LDS offset `stage`. A holds zeros after `k_left` elements.
    WAVEGEMM_DEVICE void take(int stage, int k_left) {
        if (first_k_ >= k_left || !inside_) return;
        with_groups([&]<class G>(G groups) WAVEGEMM_INLINED {
            const Factors<G::own> now = source_.template decode<G::own>(raw_);
            if (k_left > depth) fetch(groups);

            bool has_offsets = false;
            std::array<std::uint16_t, G::own> biases;
#pragma unroll
            for (int i = 0; i < G::own; ++i) {
                biases[i] = Nibbles<In>::bias_of(now.zero[i]);
                has_offsets |= now.offset[i] != 0;
            }
            share<G>(first_bias, biases);
            if (arch::count_lanes(has_offsets) > 0) {
                share<G>(0, std::to_array(now.offset));
                add_offsets<G>(stage);
            }
            share<G>(0, std::to_array(now.scale));
            multiply<G>(stage);
        });
    }

private:
    using Fine = Groups<nibbles_in_chunk>;

    template <class Body>
    WAVEGEMM_DEVICE void with_groups(Body body) {
        coarse_ ? body(Groups<coarse_group>{}) : body(Fine{});
    }

    /// A place past the end repeats the last.
    template <class G>
    WAVEGEMM_DEVICE void fetch(G /*groups*/) {
        constexpr int chunks = depth / nibbles_in_chunk;
        const std::uint32_t column = arch::opaque(column_);  // or each address would hold registers throughout
        const auto place = [&](int i, int chunk) {
            return FactorPlace{
                .group = static_cast<std::uint32_t>(small_quotient(smaller(chunk, last_chunk_), group_chunks_)),
                .column = smaller(column + i, last_column_)};
        };
        source_.template load<G::own>(raw_, [&](int i) { return place(i, chunk_); });
        if constexpr (I.stages > 2) source_.prefetch(place(0, chunk_ + (I.stages - 1) * chunks));
        chunk_ += chunks;
    }

    template <class G, class T>
    WAVEGEMM_DEVICE void share(int array, const std::array<T, G::own>& own) const {
        constexpr int size = sizeof(T), bytes = smaller(G::own * size, chunk_bytes), count = G::own * size / bytes;
        const auto pieces = std::bit_cast<std::array<Piece<bytes>, count>>(own);
#pragma unroll
        for (int p = 0; p < count; ++p) arch::store_lds(own_lds_ + array + G::first() * size + p * bytes, pieces[p]);
    }

    /// `word` counts eight elements along the wave's K.
    [[nodiscard]] WAVEGEMM_DEVICE OfA read_a(int stage, int i, int word) const {
        const Coord own = Unit::a(arch::lane());
        const int first = stage + TileOfA::offset(own.row, own.column * chunk_bytes) + first_k_ * 2;
        OfA fragment;
#pragma unroll
        for (int q = 0; q < Unit::fragment_chunks; ++q)
            fragment[q] = Unit::read(TileOfA::moved_far(first, i * atom_rows, (word + q) * chunk_bytes));
        return fragment;
    }

    [[nodiscard]] WAVEGEMM_DEVICE OfB read_b(int stage, int j, int word,
                                             const std::uint16_t (&biases)[own_columns]) const {
        const Coord own = Unit::b(arch::lane());
        const int first =
            stage + TileOfA::bytes + Weights::offset(first_column_ + own.row, first_k_ / nibbles_in_word + own.column);
        OfB fragment;
#pragma unroll
        for (int q = 0; q < own_columns * Unit::fragment_chunks; ++q) {
            const int offset = Weights::moved(first, j * atom_columns + q % own_columns * 8, word + q / own_columns);
            fragment[q] = nibbles_.pairs(Weights::word(offset, own.row), biases[q % own_columns]);
        }
        return fragment;
    }

    /// Adds `more(i, j)` times the factors that LDS has for the group.
    template <class More>
    WAVEGEMM_DEVICE void add_scaled(int group, More more) const {
        const int first = own_lds_ + (group * columns + Unit::c(arch::lane(), 0).column) * 4;
#pragma unroll
        for (int j = 0; j < Wave::atoms_across; ++j) {
            float scales[values];
#pragma unroll
            for (int v = 0; v < values; v += Unit::run) {
                const auto run = std::bit_cast<std::array<float, Unit::run>>(
                    arch::load_lds<Piece<4 * Unit::run>>(first + (j * atom_columns + Unit::c(0, v).column) * 4));
#pragma unroll
                for (int r = 0; r < Unit::run; ++r) scales[v + r] = run[r];
            }
#pragma unroll
            for (int i = 0; i < Wave::atoms_down; ++i) sums_.add_scaled(i, j, more(i, j), scales);
        }
    }

    template <class G>
    WAVEGEMM_DEVICE void multiply(int stage) const {
        constexpr int words = G::size / nibbles_in_word;
        const int first = own_lds_ + first_bias + Unit::b(arch::lane()).row * 2;
        arch::sync_wave();
#pragma unroll
        for (int group = 0; group < G::count; ++group) {
            std::uint16_t biases[Wave::atoms_across][own_columns];
#pragma unroll
            for (int c = 0; c < Wave::atoms_across * own_columns; ++c)
                biases[c / own_columns][c % own_columns] =
                    arch::load_lds<std::uint16_t>(first + (group * columns + c * (atom_columns / own_columns)) * 2);

            Sums whole[Wave::atoms_down][Wave::atoms_across]{};
#pragma unroll
            for (int word = group * words; word < (group + 1) * words; word += Unit::depth) {
                OfA a[Wave::atoms_down];
#pragma unroll
                for (int i = 0; i < Wave::atoms_down; ++i) a[i] = read_a(stage, i, word);
#pragma unroll
                for (int j = 0; j < Wave::atoms_across; ++j) {
                    const OfB b = read_b(stage, j, word, biases[j]);
#pragma unroll
                    for (int i = 0; i < Wave::atoms_down; ++i) Unit::mma(a[i], b, whole[i][j]);
                }
                // Left to itself, the compiler reads further ahead than the registers allow.
                if (word / Unit::depth % 2 == 1) arch::keep_order();
            }
            add_scaled(group, [&](int i, int j) { return whole[i][j]; });
        }
    }

    /// An offset is multiplied by the sum of its group's elements of A.
    template <class G>
    WAVEGEMM_DEVICE void add_offsets(int stage) const {
        constexpr int words = G::size / nibbles_in_word;
        const std::uint32_t pair = arch::in_vector(static_cast<int>(pack_pair<is_f16(In)>(1, 1)));
        OfB ones;
        ones.fill(Chunk{pair, pair, pair, pair});
        arch::sync_wave();
#pragma unroll 1
        for (int group = 0; group < G::count; ++group) {
            Sums of_rows[Wave::atoms_down]{};
#pragma unroll 1
            for (int word = group * words; word < (group + 1) * words; word += Unit::depth) {
#pragma unroll
                for (int i = 0; i < Wave::atoms_down; ++i) Unit::mma(read_a(stage, i, word), ones, of_rows[i]);
            }
            add_scaled(group, [&](int i, int /*j*/) { return of_rows[i]; });
        }
        arch::sync_wave();
    }

    Wave& sums_;
    FactorSource source_;
    Nibbles<In> nibbles_;
    bool coarse_;
    int first_k_, first_column_;  // the wave's, in a tile
    int own_lds_;
    bool inside_;
    std::uint32_t column_ = 0, last_column_;     // in B; the first is that of the lane's first factor
    int chunk_ = 0, last_chunk_, group_chunks_;  // along K; the first is in the lane's next group
    RawFactors<Fine::own> raw_;
};

}  // namespace wavegemm::device::inline WAVEGEMM_TARGET
