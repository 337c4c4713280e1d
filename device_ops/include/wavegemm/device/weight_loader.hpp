// Moves successive tiles of a 4-bit B into LDS, rounded to the type of A.
#pragma once

#include "wavegemm/device/direct_copies.hpp"
#include "wavegemm/device/nibbles.hpp"
#include "wavegemm/device/panel.hpp"
#include "wavegemm/device/weight_factors.hpp"

namespace wavegemm::device::inline WAVEGEMM_TARGET {

/// A thread has a few units of a tile. Each is 32 consecutive weights of one column of B, at the same place along K.
template <class Tile, int Threads>
struct WeightUnits {
    static constexpr int tile_k = Tile::row_bytes / 2, in_row = tile_k / nibbles_in_chunk;
    static constexpr int rows_apart = Threads / in_row, count = ceil_div(Tile::rows, rows_apart);

    /// Whether each is one chunk in memory, and has one scale.
    WAVEGEMM_DEVICE static bool are_chunks(const Panel& b, const Dequantization& given) {
        return b.along_k && b.ld % 2 == 0 && allows_wide_access(b.matrix, b.ld / 2, chunk_bytes) &&
               (given.group_size % nibbles_in_chunk == 0 || given.group_size >= b.k);
    }

    WAVEGEMM_DEVICE static int row(int i) {
        return static_cast<int>(arch::thread() % Threads / in_row) + i * rows_apart;
    }
    WAVEGEMM_DEVICE static int position() { return static_cast<int>(arch::thread() % in_row * nibbles_in_chunk); }

    /// Of a weight of unit `i`, in the tile at LDS offset `tile`.
    WAVEGEMM_DEVICE static int offset(int tile, int i, int weight) {
        return Tile::moved(tile + Tile::offset(row(0), position() * 2), i * rows_apart, weight * 2);
    }

    WAVEGEMM_DEVICE static void store(int tile, int i, const Chunk (&pairs)[4]) {
#pragma unroll
        for (int w = 0; w < 4; ++w) arch::store_lds(offset(tile, i, w * nibbles_in_word), pairs[w]);
    }
};

/// The group of a unit that moves along K, if groups are whole units.
struct WeightGroup {
    std::uint32_t size, number, before;

    WAVEGEMM_DEVICE WeightGroup(std::uint32_t k, std::uint32_t group_size)
        : size(group_size), number(k / size), before(k - number * size) {}

    /// Returns how many groups it has moved on.
    WAVEGEMM_DEVICE std::uint32_t advance(int units) {
        std::uint32_t moved = 0;
#pragma unroll
        for (int u = 0; u < units; ++u) {
            before += nibbles_in_chunk;
            moved += before >= size ? 1 : 0;
            before = before >= size ? 0 : before;
        }
        number += moved;
        return moved;
    }
};

/// The counterpart of TileLoader. `fetch` loads the units that are chunks, and `commit` gathers any other weight by
/// weight.
template <class Tile, Inputs In, int Threads>
class WeightLoader {
    using Units = WeightUnits<Tile, Threads>;
    static constexpr int units = Units::count;
    static constexpr bool f16 = is_f16(In);

public:
    WAVEGEMM_DEVICE WeightLoader(const Panel& panel, const Table& table, const Dequantization& given,
                                 std::uint32_t matrix)
        : panel_(panel),
          factors_(table, given, matrix),
          nibbles_(given.is_signed),
          k_left_(panel.k - panel.first_k - Units::position()),
          group_(static_cast<std::uint32_t>(panel.first_k) + Units::position(), given.group_size),
          shortest_unit_(given.padded ? 1 : nibbles_in_chunk) {
        if (!Units::are_chunks(panel, given)) shortest_unit_ = UINT32_MAX;
    }

    WAVEGEMM_DEVICE void fetch() {
        if (!is_whole(k_left_)) return;
#pragma unroll
        for (int i = 0; i < units; ++i)
            words_[i] = arch::load_ahead(panel_.matrix + column(i) * (panel_.ld / 2) + first_k(k_left_) / 2);
        factors_.load<units>(raw_, [&](int i) { return FactorPlace{group_.number, column(i)}; });
    }

    /// Writes the fetched tile to LDS at `tile`, and moves on along K.
    WAVEGEMM_DEVICE void commit(int tile) {
#pragma unroll
        for (Chunk& words : words_) arch::await(words);
        raw_.await();
        const Factors<units> factors = factors_.decode<units>(raw_);
        const int k_left = k_left_;
        k_left_ -= Units::tile_k;
        group_.advance(Units::in_row);
        if (!is_whole(k_left) && k_left > 0) [[unlikely]] {
#pragma unroll 1
            for (int i = 0; i < units && exists(i); ++i) {
#pragma unroll 1
                for (int e = 0; e < nibbles_in_chunk; ++e)
                    arch::store_lds(Units::offset(tile, i, e), gather(column(i), k_left - e));
            }
            return;
        }
#pragma unroll
        for (int i = 0; i < units; ++i) {
            if (!exists(i)) continue;
            Chunk pairs[4];
            dequantize(words_[i], factors.scale[i], factors.zero[i], factors.offset[i], pairs);
            if (k_left < nibbles_in_chunk) [[unlikely]]
                zero_tail(pairs, k_left);
            Units::store(tile, i, pairs);
        }
    }

private:
    [[nodiscard]] WAVEGEMM_DEVICE bool is_whole(int k_left) const {
        return static_cast<std::uint32_t>(larger(k_left, 0)) >= shortest_unit_;
    }
    [[nodiscard]] WAVEGEMM_DEVICE std::uint32_t first_k(int k_left) const {
        return static_cast<std::uint32_t>(panel_.k) - k_left;
    }
    /// A unit past the last column repeats that.
    [[nodiscard]] WAVEGEMM_DEVICE std::uint32_t column(int i) const {
        return panel_.first_row + smaller(arch::opaque(Units::row(i)), panel_.rows - panel_.first_row - 1);
    }
    [[nodiscard]] WAVEGEMM_DEVICE bool exists(int i) const {
        return Units::row(i) < smaller(panel_.rows - panel_.first_row, Tile::rows);
    }

    WAVEGEMM_DEVICE void dequantize(Chunk words, float scale, float zero, float offset, Chunk (&pairs)[4]) const {
        // NVIDIA's pairs are left to UsualWeights.
        if constexpr (f16 && arch::architecture != Architecture::nvidia) {
            if (factors_.scale_type() == Type::f16 && offset == 0) {
                nibbles_.scaled_pairs(words, zero, arch::pack_f16(scale, scale), pairs);
                return;
            }
        }
        nibbles_.scaled(words, zero, scale, offset, pairs);
    }

    WAVEGEMM_DEVICE static void zero_tail(Chunk (&pairs)[4], int k_left) {
#pragma unroll
        for (int c = 0; c < 4; ++c) {
            const Chunk mask = leading_mask(k_left * 2 - c * chunk_bytes);
#pragma unroll
            for (int w = 0; w < 4; ++w) pairs[c][w] &= mask[w];
        }
    }

    /// The weight from which so many are left in its column.
    [[nodiscard]] WAVEGEMM_DEVICE std::uint16_t gather(std::uint32_t j, int k_left) const {
        if (k_left <= 0) return 0;
        const std::int64_t index = panel_.index(j, first_k(k_left));
        const std::uint32_t byte = arch::load<std::uint8_t>(panel_.matrix + index / 2);
        RawFactors<1> raw;
        factors_.load<1>(raw, [&](int /*i*/) { return FactorPlace{first_k(k_left) / group_.size, j}; });
        const Factors<1> own = factors_.decode<1>(raw);
        float whole[nibbles_in_word];
        nibbles_.floats(byte >> (index & 1) * 4, -own.zero[0], whole);
        return static_cast<std::uint16_t>(pack_pair<f16>(arch::fma(whole[0], own.scale[0], own.offset[0]), 0));
    }

    Panel panel_;
    FactorSource factors_;
    Nibbles<In> nibbles_;
    int k_left_;  // weights from the thread's first unit to the end of the column
    WeightGroup group_;
    std::uint32_t shortest_unit_;  // that may be loaded as a whole chunk
    Chunk words_[units]{};
    RawFactors<units> raw_;
};

}  // namespace wavegemm::device::inline WAVEGEMM_TARGET
