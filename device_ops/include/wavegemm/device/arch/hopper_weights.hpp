// A WeightLoader for the usual weights, with no decision left in its steps. A feeder has its scheduler to itself, so it
// waits out every branch and every miss of the instruction cache, and the general loader takes three times as long.
#pragma once

#include "wavegemm/device/weight_loader.hpp"

namespace wavegemm::device::inline WAVEGEMM_TARGET::hopper {

/// It multiplies `InPairs` if the scales are of the type of A.
template <class Tile, Inputs In, int Threads, bool InPairs>
class UsualWeights {
    using Units = WeightUnits<Tile, Threads>;
    static constexpr int units = Units::count;

public:
    /// Scales are a matrix or a row of floats, and zero points a whole constant or bytes in the same form.
    WAVEGEMM_DEVICE static bool are(const Panel& b, const Dequantization& given) {
        const auto by_column = [](const WeightFactors& x) {
            return x.column_stride == 1 && x.group_stride < copied_ld_limit;
        };
        const bool zeros = given.second.present
                               ? !given.has_offsets && size_of(given.second.type) == 1 && by_column(given.second)
                               : given.zero_point == whole_part(given.zero_point);
        return Units::are_chunks(b, given) && b.ld < copied_ld_limit && by_column(given.scale) &&
               size_of(given.scale.type) > 1 && given.scale.type != Type::s32 &&
               (given.scale.type == (is_f16(In) ? Type::f16 : Type::bf16)) == InPairs && zeros;
    }

    /// It fetches the first step.
    WAVEGEMM_DEVICE UsualWeights(const Panel& b, const Table& table, const Dequantization& given, std::uint32_t matrix)
        : nibbles_(given.is_signed),
          group_(b.first_k + Units::position(), given.group_size),
          words_(b.matrix + b.index(b.first_row, b.first_k + Units::position()) / 2),
          scales_(table.resolve(given.scale.at, matrix) +
                  (group_.number * given.scale.group_stride + b.first_row) * size_of(given.scale.type)),
          zeros_(table.resolve(given.second.at, matrix) + (group_.number * given.second.group_stride + b.first_row)),
          pitch_(static_cast<std::uint32_t>(b.ld / 2)),
          scale_pitch_(static_cast<std::uint32_t>(given.scale.group_stride * size_of(given.scale.type))),
          zero_pitch_(static_cast<std::uint32_t>(given.second.group_stride)),
          last_row_(smaller(b.rows - b.first_row, Tile::rows) - 1),
          wide_scales_(!InPairs && given.scale.type == Type::f32),
          has_zeros_(given.second.present),
          signed_zeros_(given.second.type == Type::s8),
          least_zero_((given.is_signed ? 8 : 0) + static_cast<int>(given.zero_point)) {
        fetch_factors();
#pragma unroll
        for (int i = 0; i < units - 1; ++i) fetch_words(i);
    }

    /// Whether Nibbles takes all the zero points that the wave has fetched.
    [[nodiscard]] WAVEGEMM_DEVICE bool can_commit() const {
        int most = 0;
#pragma unroll
        for (const int zero : factors_.zeros) most = larger(most, zero);
        return arch::count_lanes(most > most_whole_zero) == 0;
    }

    /// A unit is fetched again as soon as its registers are free. The last waits for the next step, as the fence that
    /// follows this one would wait for it.
    WAVEGEMM_DEVICE void commit(int tile, bool fetch_next) {
        fetch_words(units - 1);
        const Fetched now = factors_;
        const std::uint32_t groups = group_.advance(Units::in_row);
        if (fetch_next) {
            words_ += Units::tile_k / 2;
            scales_ += groups * scale_pitch_;
            zeros_ += groups * zero_pitch_;
        }
        fetch_factors();
#pragma unroll
        for (int i = 0; i < units; ++i) {
            if (last_row_ < i * Units::rows_apart) break;
            Chunk pairs[4];
            const auto zero = static_cast<float>(now.zeros[i] + least_zero_);
            const std::uint32_t bits = now.scales[i];
            if constexpr (InPairs) {
                nibbles_.scaled_pairs(words_of_[i], zero, arch::pick_bytes<0, 1, 0, 1>(bits, 0), pairs);
            } else {
                const float scale =
                    wide_scales_ ? std::bit_cast<float>(bits) : widen(is_f16(In) ? Type::bf16 : Type::f16, bits << 16);
                nibbles_.scaled(words_of_[i], zero, scale, 0, pairs);
            }
            Units::store(tile, i, pairs);
            if (i < units - 1) fetch_words(i);
        }
    }

    /// A step's own pieces of a column are too short for the memory. So the threads share out longer runs, some steps
    /// ahead of the fetched one at `k`, and start them on their way to L2.
    WAVEGEMM_DEVICE void prefetch(std::uint32_t k, std::uint32_t end) const {
        constexpr int run = 256, request = 64, team = run / request, steps = 2 * run / Units::tile_k;
        static_assert(Threads / team * steps == Tile::rows);
        const std::uint32_t step = k / Units::tile_k + steps + steps / 2;
        const std::uint32_t row = step % steps * (Threads / team) + arch::thread() / team;
        const std::uint32_t byte = step / steps * run + arch::thread() % team * request;
        if (row <= last_row_ && byte < end / 2)
            arch::prefetch(words_ + (row * pitch_ + byte - (k + Units::position()) / 2));
    }

private:
    struct Fetched {
        std::uint32_t scales[units];
        int zeros[units];
    };

    /// A unit past the last column repeats that.
    [[nodiscard]] WAVEGEMM_DEVICE std::uint32_t row(int i) const {
        return smaller<std::uint32_t>(arch::opaque(Units::row(i)), last_row_);
    }

    WAVEGEMM_DEVICE void fetch_words(int i) {
        words_of_[i] = arch::load_ahead(words_ + std::uint64_t{row(i)} * pitch_);
    }

    WAVEGEMM_DEVICE void fetch_factors() {
#pragma unroll
        for (int i = 0; i < units; ++i)
            factors_.scales[i] = wide_scales_ ? arch::load<std::uint32_t>(scales_ + std::uint64_t{row(i)} * 4)
                                              : arch::load<std::uint16_t>(scales_ + std::uint64_t{row(i)} * 2);
        if (!has_zeros_) return;
#pragma unroll
        for (int i = 0; i < units; ++i)
            factors_.zeros[i] =
                signed_zeros_ ? arch::load<std::int8_t>(zeros_ + row(i)) : arch::load<std::uint8_t>(zeros_ + row(i));
    }

    Nibbles<In> nibbles_;
    WeightGroup group_;
    const std::byte *words_, *scales_, *zeros_;
    std::uint32_t pitch_, scale_pitch_, zero_pitch_;  // to the next column, and to the next group
    std::uint32_t last_row_;
    bool wide_scales_, has_zeros_, signed_zeros_;
    int least_zero_;
    Chunk words_of_[units];
    Fetched factors_{};
};

}  // namespace wavegemm::device::inline WAVEGEMM_TARGET::hopper
