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
    static constexpr int unit = nibbles_in_chunk, tile_k = Tile::row_bytes / 2, units_in_row = tile_k / unit;
    static constexpr int rows_apart = Threads / units_in_row, units = ceil_div(Tile::rows, rows_apart);
    static constexpr bool f16 = is_f16(In);

public:
    WAVEGEMM_DEVICE WeightLoader(const Panel& panel, const Table& table, const Dequantization& given,
                                 std::uint32_t matrix)
        : panel_(panel),
          factors_(table, given, matrix),
          nibbles_(given.is_signed),
          group_size_(given.group_size),
          k_left_(panel.k - panel.first_k - position()),
          shortest_unit_(given.padded ? 1 : unit) {
        const bool packed = panel.along_k && panel.ld % 2 == 0 &&
                            allows_wide_access(panel.matrix, panel.ld / 2, chunk_bytes) &&
                            (group_size_ % unit == 0 || given.group_size >= panel.k);
        if (!packed) shortest_unit_ = UINT32_MAX;
    }

    WAVEGEMM_DEVICE void fetch() {
        if (!is_whole(k_left_)) return;
#pragma unroll
        for (int i = 0; i < units; ++i)
            words_[i] = arch::load<Chunk>(panel_.matrix + column(i) * (panel_.ld / 2) + first_k(k_left_) / 2);
        const std::uint32_t group = first_k(k_left_) / group_size_;
        factors_.load(raw_, [&](int i) { return FactorPlace{group, column(i)}; });
    }

    /// Writes the fetched tile to LDS at `tile`, and moves on along K.
    WAVEGEMM_DEVICE void commit(int tile) {
#pragma unroll
        for (Chunk& words : words_) arch::await(words);
        raw_.await();
        const Factors<units> factors = factors_.decode(raw_);
        const int k_left = k_left_;
        k_left_ -= tile_k;
        const int corner = tile + Tile::offset(row(0), position() * 2);
        if (!is_whole(k_left) && k_left > 0) [[unlikely]] {
#pragma unroll 1
            for (int i = 0; i < units && exists(i); ++i) {
#pragma unroll 1
                for (int e = 0; e < unit; ++e)
                    arch::store_lds(Tile::moved(corner, i * rows_apart, e * 2), gather(column(i), k_left - e));
            }
            return;
        }
#pragma unroll
        for (int i = 0; i < units; ++i) {
            if (!exists(i)) continue;
            Chunk pairs[4];
            dequantize(words_[i], factors.scale[i], factors.zero[i], factors.offset[i], pairs);
            if (k_left < unit) [[unlikely]]
                zero_tail(pairs, k_left);
#pragma unroll
            for (int w = 0; w < 4; ++w) arch::store_lds(Tile::moved(corner, i * rows_apart, w * chunk_bytes), pairs[w]);
        }
    }

private:
    WAVEGEMM_DEVICE static int row(int i) {
        return static_cast<int>(arch::thread() % Threads / units_in_row) + i * rows_apart;
    }
    WAVEGEMM_DEVICE static int position() { return static_cast<int>(arch::thread() % units_in_row * unit); }

    [[nodiscard]] WAVEGEMM_DEVICE bool is_whole(int k_left) const {
        return static_cast<std::uint32_t>(larger(k_left, 0)) >= shortest_unit_;
    }
    [[nodiscard]] WAVEGEMM_DEVICE std::uint32_t first_k(int k_left) const {
        return static_cast<std::uint32_t>(panel_.k) - k_left;
    }
    /// A unit past the last column repeats that.
    [[nodiscard]] WAVEGEMM_DEVICE std::uint32_t column(int i) const {
        return unpaired(panel_.first_row + smaller(arch::opaque(row(i)), panel_.rows - panel_.first_row - 1),
                        panel_.half);
    }
    [[nodiscard]] WAVEGEMM_DEVICE bool exists(int i) const {
        return row(i) < smaller(panel_.rows - panel_.first_row, Tile::rows);
    }

    WAVEGEMM_DEVICE void dequantize(Chunk words, float scale, float zero, float offset, Chunk (&pairs)[4]) const {
        if constexpr (Nibbles<In>::in_pairs) {
            if (factors_.scale_type() == (f16 ? Type::f16 : Type::bf16) && offset == 0) {
#pragma unroll
                for (int w = 0; w < 4; ++w) {
                    const Chunk whole = nibbles_.pairs(words[w], Nibbles<In>::bias_of(zero));
#pragma unroll
                    for (int p = 0; p < 4; ++p)
                        pairs[w][p] =
                            arch::multiply_pair<f16>(whole[p], static_cast<std::uint16_t>(pack_pair<f16>(scale, 0)));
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
        factors_.load(raw, [&](int /*i*/) { return FactorPlace{first_k(k_left) / group_size_, j}; });
        const Factors<1> own = factors_.decode(raw);
        float whole[nibbles_in_word];
        nibbles_.floats(byte >> (index & 1) * 4, -own.zero[0], whole);
        return static_cast<std::uint16_t>(pack_pair<f16>(arch::fma(whole[0], own.scale[0], own.offset[0]), 0));
    }

    Panel panel_;
    FactorSource factors_;
    Nibbles<In> nibbles_;
    std::uint32_t group_size_;
    int k_left_;                   // weights from the thread's first unit to the end of the column
    std::uint32_t shortest_unit_;  // that may be loaded as a whole chunk
    Chunk words_[units]{};
    RawFactors<units> raw_;
};

}  // namespace wavegemm::device::inline WAVEGEMM_TARGET
