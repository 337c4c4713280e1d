// The element and vector types of ck::inner_product, under the names that Composable Kernel gives them.
#pragma once

#include <cstdint>

#include "wavegemm/device/arch.hpp"

namespace ck::inline WAVEGEMM_TARGET {

using half_t = wavegemm::device::arch::Half;

/// The bits of a bfloat16. A cast to or from float gives the wrong value: shift by 16 bits instead.
using bhalf_t = unsigned short;

// With Clang these are ext_vector_type vectors. On every compiler they have brace initialisation and operator[].
using float2_t = wavegemm::device::Vector<float, 2>;
using float4_t = wavegemm::device::Vector<float, 4>;
using half2_t = wavegemm::device::Vector<half_t, 2>;
using half4_t = wavegemm::device::Vector<half_t, 4>;
using half8_t = wavegemm::device::Vector<half_t, 8>;
using bhalf2_t = wavegemm::device::Vector<bhalf_t, 2>;
using bhalf4_t = wavegemm::device::Vector<bhalf_t, 4>;
using bhalf8_t = wavegemm::device::Vector<bhalf_t, 8>;
using int8x2_t = wavegemm::device::Vector<std::int8_t, 2>;
using int8x4_t = wavegemm::device::Vector<std::int8_t, 4>;
using int8x8_t = wavegemm::device::Vector<std::int8_t, 8>;
using int8x16_t = wavegemm::device::Vector<std::int8_t, 16>;
using uint8x2_t = wavegemm::device::Vector<std::uint8_t, 2>;
using uint8x4_t = wavegemm::device::Vector<std::uint8_t, 4>;
using uint8x8_t = wavegemm::device::Vector<std::uint8_t, 8>;
using uint8x16_t = wavegemm::device::Vector<std::uint8_t, 16>;

}  // namespace ck::inline WAVEGEMM_TARGET
