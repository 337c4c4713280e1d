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

/// The values of N elements, from their zero-extended bits.
template <int N>
WAVEGEMM_DEVICE void widen(Type type, const std::uint32_t (&bits)[N], float (&values)[N]) {
    const auto each = [&](auto convert) {
#pragma unroll
        for (int i = 0; i < N; ++i) values[i] = convert(bits[i]);
    };
    if (type == Type::f32) {
        each([](std::uint32_t x) { return std::bit_cast<float>(x); });
    } else if (type == Type::bf16) {
        each([](std::uint32_t x) { return std::bit_cast<float>(x << 16); });
    } else if (type == Type::f16) {
        each([](std::uint32_t x) { return arch::widen(std::bit_cast<arch::Half>(static_cast<std::uint16_t>(x))); });
    } else {
        const int unused = type == Type::s8 ? 24 : 0;
        each([=](std::uint32_t x) { return static_cast<float>(static_cast<std::int32_t>(x << unused) >> unused); });
    }
}

WAVEGEMM_DEVICE float widen(Type type, std::uint32_t bits) {
    const std::uint32_t from[1] = {bits};
    float to[1];
    widen(type, from, to);
    return to[0];
}

/// The zero-extended bits of element `index`.
WAVEGEMM_DEVICE std::uint32_t load_bits(const std::byte* elements, Type type, std::int64_t index) {
    std::uint32_t bits = 0;
    with_size(type, [&](auto size) { bits = arch::load<Unsigned<size>>(elements + index * size); });
    return bits;
}

}  // namespace wavegemm::device::inline WAVEGEMM_TARGET
