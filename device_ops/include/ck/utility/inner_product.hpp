// ck::inner_product: a dot product of two short vectors, on the target's dot instruction where it has one.
#pragma once

#include <array>
#include <concepts>
#include <type_traits>

#include "ck/utility/data_type.hpp"

namespace ck::inline WAVEGEMM_TARGET {
namespace dot_detail {

namespace arch = wavegemm::device::arch;

/// T is one Element, or a vector of one of these lengths.
template <class T, class Element, int... Lengths>
concept made_of = std::same_as<T, Element> || (std::same_as<T, wavegemm::device::Vector<Element, Lengths>> || ...);

template <class T>
concept floats = made_of<T, float, 2, 4>;
template <class T>
concept halves = made_of<T, half_t, 2, 4, 8>;
template <class T>
concept bhalves = made_of<T, bhalf_t, 2, 4, 8>;
template <class T>
concept signed_bytes = made_of<T, std::int8_t, 2, 4, 8, 16>;
template <class T>
concept unsigned_bytes = made_of<T, std::uint8_t, 2, 4, 8, 16>;

template <class TA, class TB, class TC>
concept operands = (std::same_as<TC, float> && std::same_as<TA, TB> && (floats<TA> || halves<TA> || bhalves<TA>)) ||
                   (std::same_as<TC, std::int32_t> && sizeof(TA) == sizeof(TB) &&
                    (signed_bytes<TA> || unsigned_bytes<TA>) && signed_bytes<TB>);

/// Cuts a and b into pieces of types PieceA and PieceB, and chains c = step(piece of a, piece of b, c), lowest first.
template <class PieceA, class PieceB = PieceA, class TA, class TB, class TC, class Step>
WAVEGEMM_DEVICE void chain(const TA& a, const TB& b, TC& c, Step step) {
    constexpr std::size_t count =
        sizeof(TA) / sizeof(PieceA);  // NOLINT(bugprone-sizeof-expression): a scalar is one piece
    const auto x = std::bit_cast<std::array<PieceA, count>>(a);
    const auto y = std::bit_cast<std::array<PieceB, count>>(b);
#pragma unroll
    for (std::size_t i = 0; i < count; ++i) c = step(x[i], y[i], c);
}

WAVEGEMM_DEVICE float widen(float x) { return x; }
WAVEGEMM_DEVICE float widen(bhalf_t x) { return std::bit_cast<float>(std::uint32_t{x} << 16); }
using arch::widen;

WAVEGEMM_DEVICE std::int32_t wrapping_add(std::int32_t x, std::int32_t y) {
    return static_cast<std::int32_t>(static_cast<std::uint32_t>(x) + static_cast<std::uint32_t>(y));
}

}  // namespace dot_detail

/// Adds the sum of a[i] * b[i] to c, lowest i first. Integer sums wrap.
///
/// With a float c, a and b are of one type: float, half_t or bhalf_t, or a vector of them. With an int32_t c, b is an
/// int8_t or a vector of them, and a is as long and either signed or unsigned. Anything else does not compile.
///
///     float sum = 0;
///     ck::inner_product(ck::float2_t{1, 2}, ck::float2_t{3, 4}, sum);  // 11
template <class TA, class TB, class TC>
    requires dot_detail::operands<TA, TB, TC>
WAVEGEMM_DEVICE void inner_product(const TA& a, const TB& b, TC& c) {
    using namespace dot_detail;
    using Word = std::uint32_t;
    constexpr bool whole_words = sizeof(TA) >= sizeof(Word);

    if constexpr (halves<TA> && whole_words && arch::has_dot2_f16) {
        chain<Word>(a, b, c, [](auto x, auto y, float z) { return arch::dot2_f16(x, y, z); });
    } else if constexpr (bhalves<TA> && whole_words && arch::has_dot2_bf16) {
        chain<Word>(a, b, c, [](auto x, auto y, float z) { return arch::dot2_bf16(x, y, z); });
    } else if constexpr (std::same_as<TC, float>) {
        using Element = std::conditional_t<floats<TA>, float, std::conditional_t<halves<TA>, half_t, bhalf_t>>;
        chain<Element>(a, b, c, [](auto x, auto y, float z) { return arch::fma(widen(x), widen(y), z); });
    } else if constexpr (signed_bytes<TA> && whole_words && arch::has_dot4_s8) {
        chain<Word>(a, b, c, [](auto x, auto y, int z) { return arch::dot4_s8(x, y, z); });
    } else if constexpr (unsigned_bytes<TA> && whole_words && arch::has_dot4_u8_s8) {
        chain<Word>(a, b, c, [](auto x, auto y, int z) { return arch::dot4_u8_s8(x, y, z); });
    } else if constexpr (unsigned_bytes<TA> && whole_words && arch::has_dot4_s8) {
        // Only a signed instruction: flipping the top bit gives a - 128, and the missing 128 b is 64 b twice.
        chain<Word>(a, b, c, [](auto x, auto y, int z) {
            constexpr decltype(x) sixty_fours = 0x40404040;
            return arch::dot4_s8(x ^ 0x80808080U, y, arch::dot4_s8(sixty_fours, y, arch::dot4_s8(sixty_fours, y, z)));
        });
    } else {
        using ElementA = std::conditional_t<signed_bytes<TA>, std::int8_t, std::uint8_t>;
        chain<ElementA, std::int8_t>(a, b, c, [](auto x, auto y, int z) { return wrapping_add(z, x * y); });
    }
}

}  // namespace ck::inline WAVEGEMM_TARGET
