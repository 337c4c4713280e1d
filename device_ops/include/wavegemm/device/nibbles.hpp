// Turns the eight 4-bit weights of a word into floats, less a whole zero point. Every difference is exact, so a large
// activation that meets a weight of zero adds nothing.
#pragma once

#include "wavegemm/device/convert.hpp"
#include "wavegemm/device/for_constants.hpp"

namespace wavegemm::device::inline WAVEGEMM_TARGET {

/// A signed nibble is taken with its top bit flipped, which adds 8. Zero points here include that, and are whole
/// numbers of at most 128 in size.
template <Inputs In>
class Nibbles {
    static constexpr bool f16 = is_f16(In);
    // In the fraction of this power of two, a nibble counts in ones.
    static constexpr float power = f16 ? 1024 : 128;
    static constexpr std::uint32_t powers = f16 ? 0x64006400 : 0x43004300, low_nibbles = 0x000F000F;

public:
    /// Whether the target subtracts and multiplies pairs of the type.
    static constexpr bool in_pairs = f16 || arch::has_bf16_pairs;

    WAVEGEMM_DEVICE explicit Nibbles(bool is_signed)
        : flips_(arch::in_vector(is_signed ? static_cast<int>(0x88888888) : 0)) {}

    /// The form in which `pairs` takes a zero point.
    WAVEGEMM_DEVICE static std::uint16_t bias_of(float zero) {
        if constexpr (f16 || !in_pairs)
            return static_cast<std::uint16_t>(arch::pack_f16(in_pairs ? power + zero : -zero, 0));
        return std::bit_cast<std::uint32_t>(power + zero) >> 16;
    }

    [[nodiscard]] WAVEGEMM_DEVICE Chunk pairs(std::uint32_t word, std::uint16_t bias) const {
        Chunk result;
        if constexpr (in_pairs) {
            if constexpr (!arch::has_ternary_logic) word ^= flips_;
            for_constants<4>([&](auto b) {
                result[b()] = less_bias(arch::pick_bytes<b(), b(), 4 + b(), 4 + b()>(word, word >> 4), bias);
            });
        } else {
            float values[nibbles_in_word];
            floats(word, arch::widen(std::bit_cast<arch::Half>(bias)), values);
#pragma unroll
            for (int p = 0; p < 4; ++p)
                result[p] = join_halves(std::bit_cast<std::uint32_t>(values[2 * p]),
                                        std::bit_cast<std::uint32_t>(values[2 * p + 1]), true);
        }
        return result;
    }

    /// The same for one byte.
    [[nodiscard]] WAVEGEMM_DEVICE std::uint32_t pair(std::uint32_t byte, std::uint16_t bias) const
        requires(in_pairs && arch::has_ternary_logic)
    {
        return less_bias(byte * 0x1001, bias);
    }

    WAVEGEMM_DEVICE void floats(std::uint32_t word, float addend, float (&values)[nibbles_in_word]) const {
        if constexpr (arch::widens_byte_pairs) {
            constexpr std::uint32_t mask = 0x0F0F0F0F;
            for_constants<4>([&](auto e) {
                const std::uint32_t bytes = arch::and_xor(word >> e() % 2 * 4, mask, flips_ & mask);
                const auto pair = arch::widen_byte_pair<(e() >= 2)>(bytes, addend);
                values[e() / 2 * 4 + e() % 2] = pair[0];
                values[e() / 2 * 4 + e() % 2 + 2] = pair[1];
            });
        } else {
            word ^= flips_;
// A masked nibble is a subnormal f16, which AMD widens, scales and adds in one instruction.
#pragma unroll
            for (int e = 0; e < 4; ++e) {
                const auto halves = std::bit_cast<std::array<arch::Half, 2>>(
                    arch::settled(word >> e / 2 * 8 & low_nibbles << e % 2 * 4));
#pragma unroll
                for (int h = 0; h < 2; ++h)
                    values[e + 4 * h] = arch::fma(arch::widen(halves[h]), e % 2 == 0 ? 0x1p24F : 0x1p20F, addend);
            }
        }
    }

private:
    /// Of the lowest nibble of each half. With ternary logic they are flipped here.
    [[nodiscard]] WAVEGEMM_DEVICE std::uint32_t less_bias(std::uint32_t halves, std::uint16_t bias) const {
        const std::uint32_t raised = arch::has_ternary_logic
                                         ? arch::and_xor(halves, low_nibbles, powers | (flips_ & low_nibbles))
                                         : (halves & low_nibbles) | static_cast<std::uint32_t>(arch::in_vector(powers));
        return arch::subtract_from_pair<f16>(raised, bias);
    }

    std::uint32_t flips_;
};

}  // namespace wavegemm::device::inline WAVEGEMM_TARGET
