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
            const std::uint32_t biases = arch::pick_bytes<0, 1, 0, 1>(bias, 0);
            if constexpr (!arch::has_ternary_logic) word ^= flips_;
            for_constants<4>([&](auto b) {
                const std::uint32_t two = arch::pick_bytes<b(), b(), 4 + b(), 4 + b()>(word, word >> 4);
                const std::uint32_t raised =
                    arch::has_ternary_logic ? arch::and_xor(two, low_nibbles, powers | (flips_ & low_nibbles))
                                            : (two & low_nibbles) | static_cast<std::uint32_t>(arch::in_vector(powers));
                result[b()] = arch::subtract_pairs<f16>(raised, biases);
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

    /// The same for a chunk, times a pair of `scales`. It needs `in_pairs`.
    WAVEGEMM_DEVICE void scaled_pairs(Chunk words, float zero, std::uint32_t scales, Chunk (&scaled)[4]) const {
        const std::uint16_t bias = bias_of(zero);
#pragma unroll
        for (int w = 0; w < 4; ++w) {
            const Chunk whole = pairs(words[w], bias);
#pragma unroll
            for (int p = 0; p < 4; ++p) scaled[w][p] = arch::multiply_pairs<f16>(whole[p], scales);
        }
    }

    /// A chunk's weights for any scale and offset, rounded to the type.
    WAVEGEMM_DEVICE void scaled(Chunk words, float zero, float scale, float offset, Chunk (&rounded)[4]) const {
        scale = arch::tame(scale);
        offset = arch::tame(offset);
#pragma unroll
        for (int w = 0; w < 4; ++w) {
            float whole[nibbles_in_word];
            floats(words[w], -zero, whole);
#pragma unroll
            for (int p = 0; p < 4; ++p)
                rounded[w][p] = pack_pair<f16, true>(arch::fma(whole[2 * p], scale, offset),
                                                     arch::fma(whole[2 * p + 1], scale, offset));
        }
    }

    /// A masked nibble is a subnormal f16, which AMD widens, scales and adds in one instruction.
    WAVEGEMM_DEVICE void floats(std::uint32_t word, float addend, float (&values)[nibbles_in_word]) const {
        word ^= flips_;
#pragma unroll
        for (int e = 0; e < 4; ++e) {
            const auto halves =
                std::bit_cast<std::array<arch::Half, 2>>(arch::settled(word >> e / 2 * 8 & low_nibbles << e % 2 * 4));
#pragma unroll
            for (int h = 0; h < 2; ++h)
                values[e + 4 * h] = arch::fma(arch::widen(halves[h]), e % 2 == 0 ? 0x1p24F : 0x1p20F, addend);
        }
    }

private:
    std::uint32_t flips_;
};

}  // namespace wavegemm::device::inline WAVEGEMM_TARGET
