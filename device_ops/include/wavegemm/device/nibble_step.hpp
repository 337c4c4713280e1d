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

/// It takes K in groups of `GroupSize`. Those of the weights must be multiples of that, or whole columns.
template <Instance I, Inputs In, bool AlongK, int GroupSize>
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
    using Biases = Unsigned<2 * own_columns>;

    // A wave has LDS of its own for a scale, and then for a bias, of each of its groups and columns. Last comes
    // what it needs only once a step.
    struct alignas(chunk_bytes) Origin {
        FactorSource source;
        std::uint32_t last_column, half;  // of B
        int last_chunk, group_chunks;     // along K
    };
    static constexpr int first_bias = I.wave_chunks() * 4, origin_at = I.wave_chunks() * 6;
    static_assert(origin_at + sizeof(Origin) == I.factor_bytes());

    static_assert(I.waves.m == 1 && wave_k % GroupSize == 0 && 4 % Unit::depth == 0);

    // A lane fetches the factors of a few neighbouring columns in one group.
    static constexpr int groups = wave_k / GroupSize, own_factors = ceil_div(groups * columns, arch::wave_size);
    WAVEGEMM_DEVICE static int first_factor() { return arch::lane() * own_factors % (groups * columns); }
    /// The factors of a lane's two columns lie side by side in LDS.
    static constexpr int column_at(int place) {
        return own_columns == 1 ? place : place / 16 * 16 + place % 2 * 8 + place % 16 / 2;
    }

public:
    static constexpr bool along_k = AlongK, fuses = I.fuses;
    static constexpr int depth = wave_k * I.k_waves, threads = I.threads();

    // A stage has these two.
    using TileOfA = LdsTile<larger(I.tile_m(), least_staged_rows), depth * 2, Swizzle::periodic>;
    using Weights = NibbleTile<I.tile_n(), depth, AlongK>;

    /// The panel ends where the workgroup's part of K does.
    WAVEGEMM_DEVICE NibbleStep(const Panel& b, const FactorSource& source, const Dequantization& given, int wave,
                               Wave& sums)
        : sums_(sums),
          nibbles_(given.is_signed),
          first_k_(I.k_waves > 1 ? wave / I.waves.n * wave_k : 0),
          first_column_(arch::in_vector(wave % I.waves.n * columns)),
          own_lds_(arch::in_vector(I.stages * I.stage_bytes(In) + wave * I.factor_bytes())),
          inside_(b.first_row + wave % I.waves.n * columns < b.rows) {
        if (arch::lane() == 0) {
            store_record(own_lds_ + origin_at,
                         Origin{source, static_cast<std::uint32_t>(b.rows - 1), static_cast<std::uint32_t>(b.half),
                                (b.k - 1) / nibbles_in_chunk, ceil_div(given.group_size, nibbles_in_chunk)});
        }
        arch::sync_wave();
        column_ = b.first_row + first_column_ + column_at(first_factor() % columns);
        chunk_ = (b.first_k + first_k_) / nibbles_in_chunk + first_factor() / columns * (GroupSize / nibbles_in_chunk);
    }

    /// Call it before the first step. Each then fetches those of the next. A place past the end repeats the last.
    WAVEGEMM_DEVICE void fetch_factors() { fetch_factors(origin()); }

    WAVEGEMM_DEVICE void await_factors() { raw_.await(); }

    /// Adds the product of the tiles at LDS offset `stage`. A holds zeros after `k_left` elements.
    WAVEGEMM_DEVICE void take(int stage, int k_left) {
        if (first_k_ >= k_left || !inside_) return;
        const Origin from = origin();
        const Factors<own_factors> now = from.source.decode(raw_);
        if (k_left > depth) fetch_factors(from);

        bool has_offsets = false;
        std::array<std::uint16_t, own_factors> biases;
#pragma unroll
        for (int i = 0; i < own_factors; ++i) {
            biases[i] = Nibbles<In>::bias_of(now.zero[i]);
            has_offsets |= now.offset[i] != 0;
        }
        share(first_bias, biases);
        if (arch::count_lanes(has_offsets) > 0) {
            share(0, std::to_array(now.offset));
            add_offsets(stage);
        }
        share(0, std::to_array(now.scale));
        multiply(stage);
    }

private:
    [[nodiscard]] WAVEGEMM_DEVICE Origin origin() const {
        return load_shared_record<Origin, false>(own_lds_ + origin_at);
    }

    WAVEGEMM_DEVICE void fetch_factors(const Origin& from) {
        const auto group =
            static_cast<std::uint32_t>(small_quotient(smaller(chunk_, from.last_chunk), from.group_chunks));
        const std::uint32_t column = arch::opaque(column_);  // or each address would hold registers throughout
        from.source.load(raw_, [&](int i) {
            return FactorPlace{group,
                               unpaired(smaller(column + column_at(i), from.last_column), fuses ? from.half : 0)};
        });
        chunk_ += depth / nibbles_in_chunk;
    }

    template <class T>
    WAVEGEMM_DEVICE void share(int array, const std::array<T, own_factors>& own) const {
        constexpr int size = sizeof(T), bytes = smaller(own_factors * size, chunk_bytes),
                      count = own_factors * size / bytes;
        const auto pieces = std::bit_cast<std::array<Piece<bytes>, count>>(own);
#pragma unroll
        for (int p = 0; p < count; ++p)
            arch::store_lds(own_lds_ + array + first_factor() * size + p * bytes, pieces[p]);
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

    [[nodiscard]] WAVEGEMM_DEVICE OfB read_b(int stage, int j, int word, Biases biases) const {
        const Coord own = Unit::b(arch::lane());
        const int first =
            stage + TileOfA::bytes + Weights::offset(first_column_ + own.row, first_k_ / nibbles_in_word + own.column);
        OfB fragment;
#pragma unroll
        for (int q = 0; q < own_columns * Unit::fragment_chunks; ++q) {
            const int offset = Weights::moved(first, j * atom_columns + q % own_columns * 8, word + q / own_columns);
            fragment[q] = nibbles_.pairs(Weights::word(offset, own.row),
                                         static_cast<std::uint16_t>(biases >> q % own_columns * 16));
        }
        return fragment;
    }

    /// Adds `more(i, j)` times the factors that LDS has for the group.
    template <class More>
    WAVEGEMM_DEVICE void add_scaled(int group, More more) const {
        // Two columns each have two of the lane's sums.
        constexpr int run = Unit::run * own_columns;
        const int first = own_lds_ + (group * columns + Unit::c(arch::lane(), 0).column * own_columns) * 4;
#pragma unroll
        for (int j = 0; j < Wave::atoms_across; ++j) {
            float scales[values];
#pragma unroll
            for (int v = 0; v < values; v += run * own_columns) {
                const auto read = std::bit_cast<std::array<float, run>>(
                    arch::load_lds<Piece<4 * run>>(first + (j * atom_columns + Unit::c(0, v).column) * 4));
#pragma unroll
                for (int r = 0; r < run * own_columns; ++r) scales[v + r] = read[r / own_columns];
            }
#pragma unroll
            for (int i = 0; i < Wave::atoms_down; ++i) sums_.add_scaled(i, j, more(i, j), scales);
        }
    }

    WAVEGEMM_DEVICE void multiply(int stage) const {
        constexpr int words = GroupSize / nibbles_in_word;
        const int first = own_lds_ + first_bias + Unit::b(arch::lane()).row * 2 * own_columns;
        arch::sync_wave();
        // Unrolled, small groups take more registers than there are: across K, or where NVIDIA has only 128.
        constexpr bool has_room = AlongK && (I.feed != Feed::direct || I.occupancy < 4 || I.m0 < 4);
        [[maybe_unused]] constexpr int at_once = has_room || GroupSize == coarse_group ? groups : 1;
#pragma unroll at_once
        for (int group = 0; group < groups; ++group) {
            Biases biases[Wave::atoms_across];
#pragma unroll
            for (int j = 0; j < Wave::atoms_across; ++j)
                biases[j] = arch::load_lds<Biases>(first + (group * columns + j * atom_columns) * 2);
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
    WAVEGEMM_DEVICE void add_offsets(int stage) const {
        constexpr int words = GroupSize / nibbles_in_word;
        const std::uint32_t pair = arch::in_vector(static_cast<int>(pack_pair<is_f16(In)>(1, 1)));
        OfB ones;
        ones.fill(Chunk{pair, pair, pair, pair});
        arch::sync_wave();
#pragma unroll 1
        for (int group = 0; group < groups; ++group) {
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
    Nibbles<In> nibbles_;
    int first_k_, first_column_;  // the wave's, in a tile
    int own_lds_;
    bool inside_;
    std::uint32_t column_ = 0;  // of the lane's first factor
    int chunk_ = 0;             // along K, in its next group
    RawFactors<own_factors> raw_;
};

}  // namespace wavegemm::device::inline WAVEGEMM_TARGET
