// Moves successive tiles of a 4-bit B into LDS, as bf16.
#pragma once

#include "wavegemm/device/convert.hpp"
#include "wavegemm/device/panel.hpp"
#include "wavegemm/device/table_access.hpp"

namespace wavegemm::device::inline WAVEGEMM_TARGET {

/// The counterpart of TileLoader. A thread's unit is 32 consecutive weights of one column of B. When they are one
/// chunk in memory and share a scale, `fetch` loads them; any other unit is gathered weight by weight in `commit`.
template <class Tile, int Threads>
class WeightLoader {
    static constexpr int unit = 32, per_word = 8;
    static constexpr int tile_k = Tile::row_bytes / 2;
    static constexpr int units_in_row = tile_k / unit;
    static constexpr int rows_apart = Threads / units_in_row;
    static constexpr int units = ceil_div(Tile::rows, rows_apart);

    /// Scales or zero points. An absent one reads as 0. The strides are kept out of the scalar registers, which are
    /// full.
    struct Factors {
        const std::byte* elements;
        std::int64_t group_stride;
        std::uint32_t column_stride;
        Type type;

        WAVEGEMM_DEVICE Factors(const Table& table, const WeightFactors& given, std::uint32_t matrix)
            : elements(given.present ? table.resolve(given.at, matrix) : nullptr),
              group_stride(arch::opaque(given.group_stride)),
              column_stride(arch::opaque<std::uint32_t>(given.column_stride)),
              type(given.type) {}

        /// Zero-extended. Anything more would have to wait for the load.
        [[nodiscard]] WAVEGEMM_DEVICE std::uint32_t load(std::uint32_t group, int column) const {
            std::uint32_t bits = 0;
            if (elements == nullptr) return bits;
            const std::int64_t index = group * group_stride + column * column_stride;
            with_size(element_type(), [&](auto size) { bits = arch::load<Unsigned<size>>(elements + index * size); });
            return bits;
        }
        [[nodiscard]] WAVEGEMM_DEVICE float value(std::uint32_t bits) const {
            const Type element = element_type();
            return widen(element, bits << (32 - 8 * size_of(element)));
        }

        /// Each test of the type is made where it is needed. Hoisted, they would take more scalar registers than there
        /// are.
        [[nodiscard]] WAVEGEMM_DEVICE Type element_type() const {
            return static_cast<Type>(arch::opaque_uniform(static_cast<int>(type)));
        }
    };

public:
    WAVEGEMM_DEVICE WeightLoader(const Panel& panel, const Table& table, const Dequantization& dequantization,
                                 std::uint32_t matrix)
        : panel_(panel),
          scales_(table, dequantization.scale, matrix),
          zero_points_(table, dequantization.zero_point, matrix),
          group_size_(dequantization.group_size),
          row_(static_cast<int>(arch::thread() % Threads / units_in_row)),
          position_(static_cast<int>(arch::thread() % units_in_row * unit)),
          k_left_(panel.k - panel.first_k - position_),
          shortest_unit_(dequantization.padded ? 1 : unit),
          packed_(panel.along_k && panel.ld % 2 == 0 && allows_wide_access(panel.matrix, panel.ld / 2, chunk_bytes) &&
                  (group_size_ % unit == 0 || dequantization.group_size >= panel.k)) {}

    WAVEGEMM_DEVICE void fetch() {
        if (!whole()) return;
        const std::uint32_t group = first_k() / group_size_;
#pragma unroll
        for (int i = 0; i < units; ++i) {
            if (!exists(i)) continue;
            nibbles_[i] = arch::load<Chunk>(panel_.matrix + column(i) * (panel_.ld / 2) + first_k() / 2);
            scale_[i] = scales_.load(group, column(i));
            zero_point_[i] = zero_points_.load(group, column(i));
        }
    }

    WAVEGEMM_DEVICE void commit(int tile) {
        if constexpr (arch::counts_loads) {
#pragma unroll
            for (int i = 0; i < units; ++i) {
                arch::await(nibbles_[i]);
                arch::await(scale_[i]);
                arch::await(zero_point_[i]);
            }
        }
        const int corner = tile + Tile::offset(row_, position_ * 2);
        if (whole() || k_left_ <= 0) {
#pragma unroll
            for (int i = 0; i < units; ++i) {
                if (!exists(i)) continue;
                const float scale = scales_.value(scale_[i]);
                const float zero_point = zero_points_.value(zero_point_[i]);
                Chunk pairs[4];
#pragma unroll
                for (int w = 0; w < 4; ++w) pairs[w] = dequantize(nibbles_[i][w], scale, zero_point);
                if (k_left_ < unit) zero_tail(pairs);
#pragma unroll
                for (int w = 0; w < 4; ++w)
                    arch::store_lds(Tile::moved(corner, i * rows_apart, w * chunk_bytes), pairs[w]);
            }
        } else {
#pragma unroll 1
            for (int i = 0; i < units && exists(i); ++i) {
#pragma unroll 2
                for (int e = 0; e < unit; e += 2) {
                    arch::store_lds(Tile::moved(corner, i * rows_apart, e * 2),
                                    arch::pack_bf16(gather(column(i), e), gather(column(i), e + 1)));
                }
            }
        }
        k_left_ -= tile_k;
    }

private:
    [[nodiscard]] WAVEGEMM_DEVICE bool whole() const { return packed_ && k_left_ >= shortest_unit_; }
    [[nodiscard]] WAVEGEMM_DEVICE std::uint32_t first_k() const {
        return static_cast<std::uint32_t>(panel_.k) - k_left_;
    }
    [[nodiscard]] WAVEGEMM_DEVICE int column(int i) const { return panel_.first_row + row_ + i * rows_apart; }
    [[nodiscard]] WAVEGEMM_DEVICE bool exists(int i) const {
        return row_ + i * rows_apart < smaller(panel_.rows - panel_.first_row, Tile::rows);
    }

    /// Nibble e of a word as a float, without a conversion instruction: with its sign flipped it is q + 8, and it
    /// counts in ones once it stands in the fraction of the right power of two. Two powers serve, as the constants
    /// of four would not fit in the scalar registers.
    WAVEGEMM_DEVICE static float quantum(std::uint32_t word, int e) {
        const int bit = e % 2 * 4;
        const std::uint32_t power = (127U + 23 - bit) << 23;
        const std::uint32_t nibble = (word ^ 0x88888888U) >> e / 2 * 8 & 0xFU << bit;
        return std::bit_cast<float>(power | nibble) - (std::bit_cast<float>(power) + 8);
    }

    WAVEGEMM_DEVICE static Chunk dequantize(std::uint32_t word, float scale, float zero_point) {
        Chunk pairs;
#pragma unroll
        for (int e = 0; e < per_word; e += 2) {
            pairs[e / 2] =
                arch::pack_bf16((quantum(word, e) - zero_point) * scale, (quantum(word, e + 1) - zero_point) * scale);
        }
        return pairs;
    }

    WAVEGEMM_DEVICE void zero_tail(Chunk (&pairs)[4]) const {
#pragma unroll
        for (int c = 0; c < 4; ++c) {
            const Chunk mask = leading_mask(k_left_ * 2 - c * chunk_bytes);
#pragma unroll
            for (int w = 0; w < 4; ++w) pairs[c][w] &= mask[w];
        }
    }

    [[nodiscard]] WAVEGEMM_DEVICE float gather(int j, int e) const {
        if (e >= k_left_) return 0;
        const std::uint32_t l = first_k() + e;
        const std::int64_t index = panel_.index(j, l);
        const std::uint32_t byte = arch::load<std::uint8_t>(panel_.matrix + index / 2);
        const float scale = scales_.value(scales_.load(l / group_size_, j));
        const float zero_point = zero_points_.value(zero_points_.load(l / group_size_, j));
        return (quantum(byte >> (index & 1) * 4, 0) - zero_point) * scale;
    }

    Panel panel_;
    Factors scales_, zero_points_;
    std::uint32_t group_size_;
    int row_, position_;  // of the thread's first unit in the tile
    int k_left_;          // weights from there to the end of the column
    int shortest_unit_;   // that may be loaded as a whole chunk
    bool packed_;

    Chunk nibbles_[units]{};
    std::uint32_t scale_[units]{}, zero_point_[units]{};
};

}  // namespace wavegemm::device::inline WAVEGEMM_TARGET
