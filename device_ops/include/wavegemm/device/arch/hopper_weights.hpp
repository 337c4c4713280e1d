// A multiplier's 4-bit weights. They reach LDS packed, and each lane widens those that wgmma wants in its registers:
// two of its wave's 16 columns of B, eight apart. Both readers take them chunk by chunk along K.
#pragma once

#include "wavegemm/device/arch/hopper_stages.hpp"
#include "wavegemm/device/nibbles.hpp"
#include "wavegemm/device/weight_factors.hpp"

namespace wavegemm::device::inline WAVEGEMM_TARGET::hopper {

/// The operands of two instructions.
using Widened = Chunk[2];

/// Where a lane is among the weights and their groups.
template <Inputs In>
class WeightPlace {
public:
    /// `line` is the wave's first in the tile.
    WAVEGEMM_DEVICE WeightPlace(const Job& job, int line, const Dequantization& given)
        : nibbles_(given.is_signed),
          line_(line + arch::lane() / 4),
          group_chunks_(ceil_div(given.group_size, nibbles_in_chunk)),
          first_group_(quotient(job.first_k, given.group_size)),
          in_group_(job.first_k / nibbles_in_chunk - static_cast<int>(first_group_) * group_chunks_),
          chunks_left_(ceil_div(job.depth, nibbles_in_chunk)) {}

    [[nodiscard]] WAVEGEMM_DEVICE std::uint32_t first_group() const { return first_group_; }
    [[nodiscard]] WAVEGEMM_DEVICE std::uint32_t column(const Job& job, int h) const {
        return job.corner.column + smaller(line_ + 8 * h, job.extent.column - 1);
    }

    /// Moves to the next chunk, and returns whether that starts a group. None past the end does.
    WAVEGEMM_DEVICE bool advance() {
        // NOLINTNEXTLINE(readability-implicit-bool-conversion): both must count
        const bool starts = (++in_group_ == group_chunks_) & (--chunks_left_ > 0);
        in_group_ = starts ? 0 : in_group_;
        return starts;
    }

    /// The chunk at a `byte` of the boxes' lines. `scale(pair, h)` is given whole numbers of the lane's column h.
    template <class Scale>
    WAVEGEMM_DEVICE void widen(int boxes, int byte, const std::uint16_t (&biases)[2], Widened& operands,
                               Scale scale) const {
#pragma unroll
        for (int h = 0; h < 2; ++h) {
            const auto words =
                arch::load_lds<Chunk>(boxes + (OperandBox::offset(line_, 0) ^ byte) + 8 * h * OperandBox::row_bytes);
#pragma unroll
            for (int w = 0; w < 4; ++w)
                operands[w / 2][w % 2 * 2 + h] =
                    scale(nibbles_.pair(__byte_perm(words[w], 0, 0x4440 + arch::lane() % 4), biases[h]), h);
        }
    }

    /// The same with any factors, in f32.
    WAVEGEMM_DEVICE void widen(int boxes, int byte, const Factors<2>& factors, Widened& operands) const {
        const std::uint16_t biases[] = {Nibbles<In>::bias_of(factors.zero[0]), Nibbles<In>::bias_of(factors.zero[1])};
        widen(boxes, byte, biases, operands, [&](std::uint32_t pair, int h) {
            const auto weight = [&](std::uint32_t high) {
                return arch::fma(as_float(high), factors.scale[h], factors.offset[h]);
            };
            return pack_pair<is_f16(In)>(weight(pair << 16), weight(pair & 0xFFFF0000));
        });
    }

    WAVEGEMM_DEVICE static float as_float(std::uint32_t high) {
        return device::widen(is_f16(In) ? Type::f16 : Type::bf16, high);
    }

private:
    Nibbles<In> nibbles_;
    int line_, group_chunks_;
    std::uint32_t first_group_;
    int in_group_, chunks_left_;
};

/// For scales of the type of A, and zero points that are bytes or a whole constant. Only a very large zero point takes
/// a branch, as a multiplier shares its scheduler with only one other and waits out each.
template <Inputs In>
class UsualWeights {
public:
    WAVEGEMM_DEVICE static bool are(const Dequantization& given) {
        const auto is_near = [](const WeightFactors& x) { return x.group_stride < copied_ld_limit; };
        const bool zeros = given.second.present
                               ? !given.has_offsets && size_of(given.second.type) == 1 && is_near(given.second)
                               : given.zero_point == whole_part(given.zero_point);
        return given.scale.type == (is_f16(In) ? Type::f16 : Type::bf16) && is_near(given.scale) && zeros;
    }

    WAVEGEMM_DEVICE UsualWeights(const Table& table, const Job& job, int line, const Dequantization& given)
        : place_(job, line, given),
          scale_pitch_(static_cast<std::uint32_t>(given.scale.group_stride * 2)),
          zero_pitch_(static_cast<std::uint32_t>(given.second.group_stride)),
          has_zeros_(given.second.present),
          signed_zeros_(given.second.type == Type::s8),
          least_zero_((given.is_signed ? 8 : 0) + static_cast<int>(given.zero_point)) {
#pragma unroll
        for (int h = 0; h < 2; ++h) {
            const FactorPlace first{place_.first_group(), place_.column(job, h)};
            scales_at_[h] = FactorArray(table, given.scale, job.matrix).address(first);
            zeros_at_[h] = FactorArray(table, given.second, job.matrix).address(first);
        }
        fetch(0, false);
        fetch(1, place_.advance());
    }

    /// Each half of a step has its own factors, which are fetched a step ahead.
    WAVEGEMM_DEVICE void read(int half, int boxes, int byte, Widened& operands) {
        const int zeros[] = {zeros_[half][0] + least_zero_, zeros_[half][1] + least_zero_};
        const std::uint32_t scales[] = {arch::pick_bytes<0, 1, 0, 1>(scales_[half][0], 0),
                                        arch::pick_bytes<0, 1, 0, 1>(scales_[half][1], 0)};
        fetch(half, place_.advance());
        if (larger(zeros[0], zeros[1]) > most_whole_zero) [[unlikely]] {
            Factors<2> factors{};
#pragma unroll
            for (int h = 0; h < 2; ++h) {
                const int near = smaller<int>(zeros[h], most_whole_zero);
                factors.zero[h] = static_cast<float>(near);
                factors.scale[h] = WeightPlace<In>::as_float(scales[h] << 16);
                factors.offset[h] = static_cast<float>(near - zeros[h]) * factors.scale[h];
            }
            place_.widen(boxes, byte, factors, operands);
            return;
        }
        const std::uint16_t biases[] = {Nibbles<In>::bias_of(static_cast<float>(zeros[0])),
                                        Nibbles<In>::bias_of(static_cast<float>(zeros[1]))};
        place_.widen(boxes, byte, biases, operands,
                     [&](std::uint32_t pair, int h) { return arch::multiply_pairs<is_f16(In)>(pair, scales[h]); });
    }

private:
    WAVEGEMM_DEVICE void fetch(int half, bool moves) {
        groups_ = arch::opaque(groups_ + (moves ? 1 : 0));
#pragma unroll
        for (int h = 0; h < 2; ++h) {
            scales_[half][h] = arch::load<std::uint16_t>(scales_at_[h] + std::uint64_t{groups_} * scale_pitch_);
            const std::byte* zero = zeros_at_[h] + std::uint64_t{groups_} * zero_pitch_;
            // NOLINTNEXTLINE(bugprone-signed-char-misuse): it is a number
            if (has_zeros_ && signed_zeros_) zeros_[half][h] = arch::load<std::int8_t>(zero);
            if (has_zeros_ && !signed_zeros_) zeros_[half][h] = arch::load<std::uint8_t>(zero);
        }
    }

    WeightPlace<In> place_;
    const std::byte *scales_at_[2], *zeros_at_[2];
    std::uint32_t scale_pitch_, zero_pitch_;
    std::uint32_t groups_ = 0;  // passed
    bool has_zeros_, signed_zeros_;
    int least_zero_;
    std::uint32_t scales_[2][2];
    int zeros_[2][2]{};
};

/// For all others, which it scales in f32.
template <Inputs In>
class AnyWeights {
public:
    WAVEGEMM_DEVICE AnyWeights(const Table& table, const Job& job, int line, const Dequantization& given)
        : place_(job, line, given),
          source_(table, given, job.matrix),
          columns_{place_.column(job, 0), place_.column(job, 1)},
          group_(place_.first_group()),
          last_group_(quotient(job.first_k + job.depth - 1, given.group_size)) {
        fetch();
    }

    WAVEGEMM_DEVICE void read(int boxes, int byte, Widened& operands) {
        if (starts_group_) {
            now_ = source_.decode(raw_);
            fetch();
        }
        starts_group_ = place_.advance();
        place_.widen(boxes, byte, now_, operands);
    }

private:
    WAVEGEMM_DEVICE void fetch() {
        source_.load(raw_, [&](int h) { return FactorPlace{smaller(group_, last_group_), columns_[h]}; });
        ++group_;
    }

    WeightPlace<In> place_;
    FactorSource source_;
    std::uint32_t columns_[2];
    std::uint32_t group_, last_group_;  // the first is the next to fetch
    bool starts_group_ = true;
    RawFactors<2> raw_;
    Factors<2> now_{};
};

}  // namespace wavegemm::device::inline WAVEGEMM_TARGET::hopper
