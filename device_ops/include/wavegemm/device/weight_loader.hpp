// Moves successive tiles of a 4-bit B into LDS, rounded to the type of A.
#pragma once

#include "wavegemm/device/nibbles.hpp"
#include "wavegemm/device/panel.hpp"
#include "wavegemm/device/weight_factors.hpp"

namespace wavegemm::device::inline WAVEGEMM_TARGET {

/// The counterpart of TileLoader. A thread's unit is 32 consecutive weights of one column of B. When they are one
/// chunk in memory and share a scale, `fetch` loads them; any other unit is gathered weight by weight in `commit`.
template <class Tile, Inputs In, int Threads>
class WeightLoader {
    static constexpr int unit = nibbles_in_chunk;
    static constexpr int tile_k = Tile::row_bytes / 2;
    static constexpr int units_in_row = tile_k / unit;
    static constexpr int rows_apart = Threads / units_in_row;
    static constexpr int units = ceil_div(Tile::rows, rows_apart);
    static constexpr bool f16 = is_f16(In);

public:
    WAVEGEMM_DEVICE WeightLoader(const Panel& panel, const Table& table, const Dequantization& dequantization,
                                 std::uint32_t matrix)
        : panel_(panel),
          factors_(table, dequantization, matrix),
          nibbles_(dequantization.is_signed),
          group_size_(dequantization.group_size),
          k_left_(panel.k - panel.first_k - position()),
          group_(static_cast<std::uint32_t>(panel.first_k + position()) / group_size_),
          in_group_(panel.first_k + position() - group_ * group_size_),
          shortest_unit_(dequantization.padded ? 1 : unit) {
        const bool packed = panel.along_k && panel.ld % 2 == 0 &&
                            allows_wide_access(panel.matrix, panel.ld / 2, chunk_bytes) &&
                            (group_size_ % unit == 0 || dequantization.group_size >= panel.k);
        if (!packed) shortest_unit_ = UINT32_MAX;
    }

    WAVEGEMM_DEVICE void fetch() {
        if (!is_whole(k_left_)) return;
#pragma unroll
        for (int i = 0; i < units; ++i)
            fetched_.words[i] = arch::load_ahead(panel_.matrix + column(i) * (panel_.ld / 2) + first_k(k_left_) / 2);
        factors_.load<units>(fetched_.factors, [&](int i) { return FactorPlace{group_, column(i)}; });
    }

    /// Writes the fetched tile to LDS at `tile`, and moves on along K. It can `fetch_next` first, for more registers.
    WAVEGEMM_DEVICE void commit(int tile, bool fetch_next = false) {
#pragma unroll
        for (Chunk& words : fetched_.words) arch::await(words);
        fetched_.factors.await();
        const Fetched now = fetched_;
        const Factors<units> factors = factors_.decode<units>(now.factors);
        const int k_left = k_left_;
        advance();
        if (fetch_next) fetch();

        const int corner = tile + Tile::offset(row(), position() * 2);
        if (is_whole(k_left) || k_left <= 0) {
#pragma unroll
            for (int i = 0; i < units; ++i) {
                if (!exists(i)) continue;
                Chunk pairs[4];
                dequantize(now.words[i], factors.scale[i], factors.zero[i], factors.offset[i], pairs);
                if (k_left < unit) zero_tail(pairs, k_left);
#pragma unroll
                for (int w = 0; w < 4; ++w)
                    arch::store_lds(Tile::moved(corner, i * rows_apart, w * chunk_bytes), pairs[w]);
            }
        } else {
#pragma unroll 1
            for (int i = 0; i < units && exists(i); ++i) {
#pragma unroll 1
                for (int e = 0; e < unit; ++e)
                    arch::store_lds(Tile::moved(corner, i * rows_apart, e * 2), gather(column(i), k_left - e));
            }
        }
    }

    /// The threads share out whole runs of each column, and start them on their way to the cache some steps ahead. A
    /// step's own pieces are too short for the memory.
    WAVEGEMM_DEVICE void prefetch() const {
        constexpr int run = 256, request = 64, team = run / request, steps = 2 * run / tile_k, lead = steps + steps / 2;
        static_assert(Threads / team * steps == Tile::rows);
        const std::uint32_t step = first_k(k_left_) / tile_k + lead;
        const int own = static_cast<int>(step % steps * (Threads / team) + arch::thread() % Threads / team);
        const std::uint32_t byte = step / steps * run + arch::thread() % team * request;
        if (panel_.along_k && own < panel_.rows - panel_.first_row && byte < static_cast<std::uint32_t>(panel_.k) / 2)
            arch::prefetch(panel_.matrix + (panel_.first_row + own) * (panel_.ld / 2) + byte);
    }

private:
    struct Fetched {
        Chunk words[units]{};
        RawFactors<units> factors;
    };

    // Of the thread's first unit in the tile.
    WAVEGEMM_DEVICE static int row() { return static_cast<int>(arch::thread() % Threads / units_in_row); }
    WAVEGEMM_DEVICE static int position() { return static_cast<int>(arch::thread() % units_in_row * unit); }

    [[nodiscard]] WAVEGEMM_DEVICE bool is_whole(int k_left) const {
        return static_cast<std::uint32_t>(larger(k_left, 0)) >= shortest_unit_;
    }
    [[nodiscard]] WAVEGEMM_DEVICE std::uint32_t first_k(int k_left) const {
        return static_cast<std::uint32_t>(panel_.k) - k_left;
    }
    /// A unit past the last column repeats that.
    [[nodiscard]] WAVEGEMM_DEVICE std::uint32_t column(int i) const {
        return panel_.first_row + smaller(arch::opaque(row()) + i * rows_apart, panel_.rows - panel_.first_row - 1);
    }
    [[nodiscard]] WAVEGEMM_DEVICE bool exists(int i) const {
        return row() + i * rows_apart < smaller(panel_.rows - panel_.first_row, Tile::rows);
    }

    /// The group is kept only for units that `fetch` loads.
    WAVEGEMM_DEVICE void advance() {
        k_left_ -= tile_k;
#pragma unroll
        for (int u = 0; u < units_in_row; ++u) {
            in_group_ += unit;
            group_ += in_group_ >= group_size_ ? 1 : 0;
            in_group_ = in_group_ >= group_size_ ? 0 : in_group_;
        }
    }

    WAVEGEMM_DEVICE void dequantize(Chunk words, float scale, float zero, float offset, Chunk (&pairs)[4]) const {
        if constexpr (Nibbles<In>::in_pairs) {
            if (factors_.scale_type() == (f16 ? Type::f16 : Type::bf16) && offset == 0) {
                const std::uint32_t scales = pack_pair<f16>(scale, scale);
                const std::uint16_t bias = Nibbles<In>::bias_of(zero);
#pragma unroll
                for (int w = 0; w < 4; ++w) {
                    const Chunk whole = nibbles_.pairs(words[w], bias);
#pragma unroll
                    for (int p = 0; p < 4; ++p) pairs[w][p] = arch::multiply_pairs<f16>(whole[p], scales);
                }
                return;
            }
        }
        scale = arch::tame(scale);
        offset = arch::tame(offset);
#pragma unroll
        for (int w = 0; w < 4; ++w) {
            float whole[nibbles_in_word];
            nibbles_.floats(words[w], -zero, whole);
#pragma unroll
            for (int p = 0; p < 4; ++p)
                pairs[w][p] = pack_pair<f16, true>(arch::fma(whole[2 * p], scale, offset),
                                                   arch::fma(whole[2 * p + 1], scale, offset));
        }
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
        factors_.load<1>(raw, [&](int /*i*/) { return FactorPlace{first_k(k_left) / group_size_, j}; });
        const Factors<1> own = factors_.decode<1>(raw);
        float whole[nibbles_in_word];
        nibbles_.floats(byte >> (index & 1) * 4, -own.zero[0], whole);
        return static_cast<std::uint16_t>(pack_pair<f16>(arch::fma(whole[0], own.scale[0], own.offset[0]), 0));
    }

    Panel panel_;
    FactorSource factors_;
    Nibbles<In> nibbles_;
    std::uint32_t group_size_;
    int k_left_;  // weights from the thread's first unit to the end of the column
    std::uint32_t group_, in_group_;
    std::uint32_t shortest_unit_;  // that may be loaded as a whole chunk
    Fetched fetched_;
};

}  // namespace wavegemm::device::inline WAVEGEMM_TARGET
