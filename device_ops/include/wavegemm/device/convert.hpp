// Conversions between stored types and the 32-bit values that kernels compute with.
#pragma once

#include "wavegemm/device/chunk_load.hpp"
#include "wavegemm/device/work_table.hpp"

namespace wavegemm::device::inline WAVEGEMM_TARGET {

/// Calls `body` with the size of `type` as a compile-time constant.
template <class Body>
WAVEGEMM_DEVICE void with_size(Type type, Body body) {
    if (size_of(type) == 4) {
        body(std::integral_constant<int, 4>{});
    } else if (size_of(type) == 2) {
        body(std::integral_constant<int, 2>{});
    } else {
        body(std::integral_constant<int, 1>{});
    }
}

/// An element's bits at the top of a word, where those of f32 and bf16 are already its value.
template <int Bytes>
WAVEGEMM_DEVICE std::uint32_t load_high(const std::byte* address) {
    return std::uint32_t{arch::load<Unsigned<Bytes>>(address)} << (32 - 8 * Bytes);
}

/// The value of an integer element from those bits.
WAVEGEMM_DEVICE std::int32_t integer_from_high(Type type, std::uint32_t bits) {
    if (type == Type::u8) return static_cast<std::int32_t>(bits >> 24);
    return static_cast<std::int32_t>(bits) >> (type == Type::s8 ? 24 : 0);
}

template <int N>
WAVEGEMM_DEVICE void widen(Type type, const std::uint32_t (&bits)[N], float (&values)[N]) {
    const auto each = [&](auto convert) {
#pragma unroll
        for (int i = 0; i < N; ++i) values[i] = convert(bits[i]);
    };
    if (type == Type::f32 || type == Type::bf16) {
        each([](std::uint32_t x) { return std::bit_cast<float>(x); });
    } else if (type == Type::f16) {
        each([](std::uint32_t x) {
            return arch::widen(std::bit_cast<arch::Half>(static_cast<std::uint16_t>(x >> 16)));
        });
    } else {
        each([type](std::uint32_t x) { return static_cast<float>(integer_from_high(type, x)); });
    }
}

WAVEGEMM_DEVICE float widen(Type type, std::uint32_t bits) {
    const std::uint32_t from[1] = {bits};
    float to[1];
    widen(type, from, to);
    return to[0];
}

/// Two f16, or two bf16. See `arch::tame`.
template <bool F16, bool Tame = false>
WAVEGEMM_DEVICE std::uint32_t pack_pair(float low, float high) {
    return F16 ? arch::pack_f16(low, high) : arch::pack_bf16<Tame>(low, high);
}

}  // namespace wavegemm::device::inline WAVEGEMM_TARGET
