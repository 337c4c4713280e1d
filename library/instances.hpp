// The instance tables. A row is a kernel: adding one here compiles it, offers it to selection and puts it under test.
// The comments give the tile that follows from each row.
#pragma once

#include <algorithm>
#include <array>
#include <span>

#include "wavegemm/device/architecture.hpp"
#include "wavegemm/device/instance.hpp"

namespace wavegemm::library {

using device::Architecture;
using device::Inputs;
using device::Instance;

namespace table {

using enum device::AtomId;
using enum device::Family;
using enum device::Feed;
using enum device::Packs;

template <std::size_t N>
constexpr std::array<Instance, N + 1> with_first(const Instance& first, std::span<const Instance, N> rest) {
    std::array<Instance, N + 1> rows{first};
    std::ranges::copy(rest, rows.begin() + 1);
    return rows;
}

/// The first row in all three kernel types, and then the rest.
template <std::size_t N>
constexpr std::array<Instance, N + 2> with_reshaped_types(const std::array<Instance, N>& native) {
    std::array<Instance, N + 2> rows{native[0], native[0]};
    rows[0].packs = both;
    rows[1].packs = b;
    std::ranges::copy(native, rows.begin() + 2);
    return rows;
}

// clang-format off
inline constexpr std::array cdna_f32 = with_reshaped_types(std::array{
    Instance{.atom = mfma, .m0 = 4, .n0 = 16, .k0 = 8, .waves = {2, 2}, .feed = pipelined, .stages = 1, .occupancy = 2, .block_width = 64, .fuses = true},  // 128 x 128 x 32
    Instance{.atom = mfma, .m0 = 2, .n0 = 8, .k0 = 8, .waves = {2, 2}, .stages = 1, .occupancy = 4},   // 64 x 64 x 32
    Instance{.atom = mfma, .m0 = 1, .n0 = 8, .k0 = 8, .waves = {1, 4}, .stages = 1, .occupancy = 4, .fuses = true},   // 16 x 128 x 32
    Instance{.atom = mfma, .m0 = 2, .n0 = 8, .k0 = 8, .waves = {1, 1}, .stages = 1, .occupancy = 4},   // 32 x 32 x 32
    Instance{.family = streaming, .atom = mfma, .m0 = 1, .n0 = 8, .k0 = 8, .k_waves = 4, .stages = 4, .occupancy = 3},  // 16 x 32 x 32
    Instance{.family = streaming, .atom = mfma, .m0 = 2, .n0 = 8, .k0 = 8, .k_waves = 4, .stages = 2, .occupancy = 3},  // 32 x 32 x 32
    Instance{.family = fitted, .atom = mfma, .m0 = 2, .n0 = 8, .k0 = 4, .waves = {4, 1}, .stages = 1, .occupancy = 2, .lds_kib = 32, .jobs = 8},  // 32 x 32 a wave
    Instance{.family = small, .atom = dot_8x8, .m0 = 4, .n0 = 4, .k0 = 4, .waves = {1, 1}, .occupancy = 2, .lds_kib = 8},
    Instance{.family = small, .atom = dot_8x8, .m0 = 4, .n0 = 4, .k0 = 4, .waves = {4, 1}, .occupancy = 2, .lds_kib = 32},
    Instance{.family = small, .atom = mfma, .m0 = 1, .n0 = 4, .k0 = 4, .waves = {2, 1}, .occupancy = 4, .lds_kib = 8},
    Instance{.family = small, .atom = dot_8x8, .m0 = 4, .n0 = 4, .k0 = 4, .waves = {2, 1}, .occupancy = 4, .lds_kib = 8, .plain = true},
});
inline constexpr std::array cdna_16_bit = with_reshaped_types(std::array{
    Instance{.atom = mfma, .m0 = 4, .n0 = 16, .k0 = 16, .waves = {2, 2}, .feed = pipelined, .stages = 1, .occupancy = 2, .block_width = 64, .fuses = true},  // 128 x 128 x 64
    Instance{.atom = mfma, .m0 = 2, .n0 = 8, .k0 = 16, .waves = {2, 2}, .stages = 1, .occupancy = 4},   // 64 x 64 x 64
    Instance{.atom = mfma, .m0 = 1, .n0 = 8, .k0 = 32, .waves = {2, 2}, .stages = 1, .occupancy = 3},   // 32 x 64 x 128
    Instance{.atom = mfma, .m0 = 1, .n0 = 8, .k0 = 16, .waves = {1, 4}, .stages = 1, .occupancy = 4, .fuses = true},   // 16 x 128 x 64
    Instance{.atom = mfma, .m0 = 2, .n0 = 8, .k0 = 8, .waves = {1, 1}, .stages = 1, .occupancy = 4},    // 32 x 32 x 32
    Instance{.family = streaming, .atom = mfma, .m0 = 1, .n0 = 8, .k0 = 16, .k_waves = 4, .stages = 4, .occupancy = 3},  // 16 x 32 x 64
    Instance{.family = streaming, .atom = mfma, .m0 = 2, .n0 = 8, .k0 = 16, .k_waves = 4, .stages = 2, .occupancy = 3},  // 32 x 32 x 64
    Instance{.family = fitted, .atom = mfma, .m0 = 2, .n0 = 8, .k0 = 8, .waves = {4, 1}, .stages = 1, .occupancy = 2, .lds_kib = 32, .jobs = 8},  // 32 x 32 a wave
    Instance{.family = small, .atom = dot_8x8, .m0 = 4, .n0 = 4, .k0 = 4, .waves = {1, 1}, .occupancy = 2, .lds_kib = 8},
    Instance{.family = small, .atom = dot_8x8, .m0 = 4, .n0 = 4, .k0 = 4, .waves = {4, 1}, .occupancy = 2, .lds_kib = 32},
    Instance{.family = small, .atom = mfma, .m0 = 1, .n0 = 4, .k0 = 8, .waves = {2, 1}, .occupancy = 4, .lds_kib = 8},
    Instance{.family = small, .atom = dot_8x8, .m0 = 4, .n0 = 4, .k0 = 4, .waves = {2, 1}, .occupancy = 4, .lds_kib = 8, .plain = true},
});
inline constexpr std::array cdna_8_bit = with_reshaped_types(std::array{
    Instance{.atom = mfma, .m0 = 4, .n0 = 16, .k0 = 32, .waves = {2, 2}, .feed = pipelined, .stages = 1, .occupancy = 2, .block_width = 64, .fuses = true},  // 128 x 128 x 128
    Instance{.atom = mfma, .m0 = 2, .n0 = 8, .k0 = 32, .waves = {2, 2}, .stages = 1, .occupancy = 4},   // 64 x 64 x 128
    Instance{.atom = mfma, .m0 = 1, .n0 = 8, .k0 = 64, .waves = {2, 2}, .stages = 1, .occupancy = 3},   // 32 x 64 x 256
    Instance{.atom = mfma, .m0 = 1, .n0 = 8, .k0 = 32, .waves = {1, 4}, .stages = 1, .occupancy = 4, .fuses = true},   // 16 x 128 x 128
    Instance{.atom = mfma, .m0 = 2, .n0 = 8, .k0 = 16, .waves = {1, 1}, .stages = 1, .occupancy = 4},   // 32 x 32 x 64
    Instance{.family = streaming, .atom = mfma, .m0 = 1, .n0 = 8, .k0 = 32, .k_waves = 4, .stages = 4, .occupancy = 3},  // 16 x 32 x 128
    Instance{.family = streaming, .atom = mfma, .m0 = 2, .n0 = 8, .k0 = 32, .k_waves = 4, .stages = 2, .occupancy = 3},  // 32 x 32 x 128
    Instance{.family = fitted, .atom = mfma, .m0 = 2, .n0 = 8, .k0 = 16, .waves = {4, 1}, .stages = 1, .occupancy = 2, .lds_kib = 32, .jobs = 8},  // 32 x 32 a wave
    Instance{.family = small, .atom = dot_8x8, .m0 = 4, .n0 = 4, .k0 = 4, .waves = {1, 1}, .occupancy = 2, .lds_kib = 8},
    Instance{.family = small, .atom = dot_8x8, .m0 = 4, .n0 = 4, .k0 = 4, .waves = {4, 1}, .occupancy = 2, .lds_kib = 32},
    Instance{.family = small, .atom = mfma, .m0 = 1, .n0 = 4, .k0 = 16, .waves = {2, 1}, .occupancy = 4, .lds_kib = 8},
    Instance{.family = small, .atom = dot_8x8, .m0 = 4, .n0 = 4, .k0 = 4, .waves = {2, 1}, .occupancy = 4, .lds_kib = 8, .plain = true},
});
inline constexpr std::array cdna_s4{
    Instance{.atom = mfma, .m0 = 4, .n0 = 16, .k0 = 16, .waves = {2, 2}, .stages = 1, .occupancy = 2, .packs = b, .fuses = true},  // 128 x 128 x 64
    Instance{.atom = mfma, .m0 = 2, .n0 = 8, .k0 = 16, .waves = {2, 2}, .stages = 1, .occupancy = 4},   // 64 x 64 x 64
    Instance{.family = streaming, .atom = mfma, .m0 = 1, .n0 = 8, .k0 = 64, .waves = {1, 4}, .stages = 1, .occupancy = 2, .fuses = true},  // 16 x 128 x 256
    Instance{.family = streaming, .atom = mfma, .m0 = 2, .n0 = 16, .k0 = 32, .waves = {1, 4}, .stages = 1, .occupancy = 2, .fuses = true},  // 32 x 256 x 128
};
inline constexpr std::array cdna_zero_points{
    Instance{.atom = mfma, .m0 = 4, .n0 = 16, .k0 = 32, .waves = {2, 2}, .stages = 1, .occupancy = 2},  // 128 x 128 x 128
    Instance{.atom = mfma, .m0 = 1, .n0 = 8, .k0 = 64, .waves = {2, 2}, .stages = 1, .occupancy = 3},  // 32 x 64 x 256
    Instance{.family = streaming, .atom = mfma, .m0 = 1, .n0 = 8, .k0 = 32, .k_waves = 4, .stages = 4, .occupancy = 2},  // 16 x 32 x 128
};

inline constexpr std::array cdna4_16_bit = with_first(
    Instance{.atom = mfma, .m0 = 8, .n0 = 16, .k0 = 16, .waves = {2, 4}, .feed = direct, .stages = 2, .occupancy = 2, .block_width = 64, .packs = both},  // 256 x 256 x 64
    std::span(cdna_16_bit));
inline constexpr std::array cdna4_8_bit = with_first(
    Instance{.atom = mfma, .m0 = 8, .n0 = 16, .k0 = 32, .waves = {2, 4}, .feed = direct, .stages = 2, .occupancy = 2, .block_width = 64, .packs = both},  // 256 x 256 x 128
    std::span(cdna_8_bit));

inline constexpr std::array rdna3_16_bit = with_reshaped_types(std::array{
    Instance{.atom = wmma_gfx11, .m0 = 2, .n0 = 32, .k0 = 64, .waves = {4, 2}, .feed = pipelined, .stages = 1, .occupancy = 4, .block_width = 64, .fuses = true},  // 128 x 128 x 64
    Instance{.atom = wmma_gfx11, .m0 = 2, .n0 = 16, .k0 = 64, .waves = {2, 2}, .stages = 1, .occupancy = 4},   // 64 x 64 x 64
    Instance{.atom = wmma_gfx11, .m0 = 1, .n0 = 16, .k0 = 128, .waves = {2, 2}, .stages = 1, .occupancy = 4},  // 32 x 64 x 128
    Instance{.atom = wmma_gfx11, .m0 = 1, .n0 = 16, .k0 = 64, .waves = {1, 4}, .stages = 1, .occupancy = 4, .fuses = true},   // 16 x 128 x 64
    Instance{.atom = wmma_gfx11, .m0 = 2, .n0 = 16, .k0 = 32, .waves = {1, 1}, .stages = 1, .occupancy = 4},   // 32 x 32 x 32
    Instance{.family = streaming, .atom = dot_1x4x8, .m0 = 4, .n0 = 4, .k0 = 8, .k_waves = 4, .stages = 3, .occupancy = 4},  // 4 x 16 x 64
    Instance{.family = fitted, .atom = wmma_gfx11, .m0 = 2, .n0 = 16, .k0 = 16, .waves = {4, 1}, .stages = 1, .occupancy = 4, .lds_kib = 25, .jobs = 8},  // 32 x 32 a wave
    Instance{.family = small, .atom = dot_4x8, .m0 = 4, .n0 = 4, .k0 = 4, .waves = {1, 1}, .occupancy = 4, .lds_kib = 8},
    Instance{.family = small, .atom = dot_4x8, .m0 = 4, .n0 = 4, .k0 = 4, .waves = {4, 1}, .occupancy = 4, .lds_kib = 32},
    Instance{.family = small, .atom = wmma_gfx11, .m0 = 1, .n0 = 8, .k0 = 16, .waves = {2, 1}, .occupancy = 8, .lds_kib = 8},
    Instance{.family = small, .atom = dot_4x8, .m0 = 4, .n0 = 4, .k0 = 4, .waves = {2, 1}, .occupancy = 8, .lds_kib = 8, .plain = true},
});
inline constexpr std::array rdna3_8_bit = with_reshaped_types(std::array{
    Instance{.atom = wmma_gfx11, .m0 = 2, .n0 = 32, .k0 = 128, .waves = {4, 2}, .feed = pipelined, .stages = 1, .occupancy = 4, .block_width = 64, .fuses = true},  // 128 x 128 x 128
    Instance{.atom = wmma_gfx11, .m0 = 2, .n0 = 16, .k0 = 128, .waves = {2, 2}, .stages = 1, .occupancy = 4},  // 64 x 64 x 128
    Instance{.atom = wmma_gfx11, .m0 = 1, .n0 = 16, .k0 = 256, .waves = {2, 2}, .stages = 1, .occupancy = 4},  // 32 x 64 x 256
    Instance{.atom = wmma_gfx11, .m0 = 1, .n0 = 16, .k0 = 128, .waves = {1, 4}, .stages = 1, .occupancy = 4, .fuses = true},  // 16 x 128 x 128
    Instance{.atom = wmma_gfx11, .m0 = 2, .n0 = 16, .k0 = 64, .waves = {1, 1}, .stages = 1, .occupancy = 4},   // 32 x 32 x 64
    Instance{.family = streaming, .atom = dot_1x4x8, .m0 = 4, .n0 = 4, .k0 = 16, .k_waves = 4, .stages = 3, .occupancy = 4},  // 4 x 16 x 128
    Instance{.family = fitted, .atom = wmma_gfx11, .m0 = 2, .n0 = 16, .k0 = 16, .waves = {4, 1}, .stages = 1, .occupancy = 4, .lds_kib = 25, .jobs = 8},  // 32 x 32 a wave
    Instance{.family = small, .atom = dot_4x8, .m0 = 4, .n0 = 4, .k0 = 4, .waves = {1, 1}, .occupancy = 4, .lds_kib = 8},
    Instance{.family = small, .atom = dot_4x8, .m0 = 4, .n0 = 4, .k0 = 4, .waves = {4, 1}, .occupancy = 4, .lds_kib = 32},
    Instance{.family = small, .atom = wmma_gfx11, .m0 = 1, .n0 = 8, .k0 = 16, .waves = {2, 1}, .occupancy = 8, .lds_kib = 8},
    Instance{.family = small, .atom = dot_4x8, .m0 = 4, .n0 = 4, .k0 = 4, .waves = {2, 1}, .occupancy = 8, .lds_kib = 8, .plain = true},
});
inline constexpr std::array rdna3_s4{
    Instance{.atom = wmma_gfx11, .m0 = 4, .n0 = 16, .k0 = 32, .waves = {2, 4}, .stages = 2, .occupancy = 4, .packs = b, .fuses = true},  // 128 x 128 x 32
    Instance{.atom = wmma_gfx11, .m0 = 2, .n0 = 16, .k0 = 64, .waves = {2, 2}, .stages = 1, .occupancy = 4},  // 64 x 64 x 64
    Instance{.family = streaming, .atom = dot_1x8x4, .m0 = 4, .n0 = 4, .k0 = 32, .waves = {1, 2}, .k_waves = 2, .stages = 1, .occupancy = 4, .fuses = true},  // 4 x 64 x 128
    Instance{.family = streaming, .atom = wmma_gfx11, .m0 = 1, .n0 = 8, .k0 = 256, .waves = {1, 4}, .stages = 1, .occupancy = 4, .fuses = true},  // 16 x 64 x 256
    Instance{.family = streaming, .atom = wmma_gfx11, .m0 = 2, .n0 = 8, .k0 = 128, .waves = {1, 8}, .stages = 1, .occupancy = 4},  // 32 x 128 x 128
};
inline constexpr std::array rdna3_zero_points{
    Instance{.atom = wmma_gfx11, .m0 = 2, .n0 = 32, .k0 = 128, .waves = {4, 2}, .stages = 1, .occupancy = 4},  // 128 x 128 x 128
    Instance{.atom = wmma_gfx11, .m0 = 1, .n0 = 16, .k0 = 256, .waves = {2, 2}, .stages = 1, .occupancy = 4},  // 32 x 64 x 256
    Instance{.family = streaming, .atom = dot_1x4x8, .m0 = 4, .n0 = 4, .k0 = 16, .k_waves = 4, .stages = 3, .occupancy = 4},  // 4 x 16 x 128
};

inline constexpr std::array rdna4_16_bit = with_reshaped_types(std::array{
    Instance{.atom = wmma_gfx12, .m0 = 2, .n0 = 32, .k0 = 32, .waves = {4, 2}, .feed = pipelined, .stages = 1, .occupancy = 4, .block_width = 64, .fuses = true},  // 128 x 128 x 64
    Instance{.atom = wmma_gfx12, .m0 = 2, .n0 = 16, .k0 = 32, .waves = {2, 2}, .stages = 1, .occupancy = 4},  // 64 x 64 x 64
    Instance{.atom = wmma_gfx12, .m0 = 1, .n0 = 16, .k0 = 64, .waves = {2, 2}, .stages = 1, .occupancy = 4},  // 32 x 64 x 128
    Instance{.atom = wmma_gfx12, .m0 = 1, .n0 = 16, .k0 = 32, .waves = {1, 4}, .stages = 1, .occupancy = 4, .fuses = true},  // 16 x 128 x 64
    Instance{.atom = wmma_gfx12, .m0 = 2, .n0 = 16, .k0 = 16, .waves = {1, 1}, .stages = 1, .occupancy = 4},  // 32 x 32 x 32
    Instance{.family = streaming, .atom = dot_1x4x8, .m0 = 4, .n0 = 4, .k0 = 8, .k_waves = 4, .stages = 3, .occupancy = 4},  // 4 x 16 x 64
    Instance{.family = fitted, .atom = wmma_gfx12, .m0 = 2, .n0 = 16, .k0 = 8, .waves = {4, 1}, .stages = 1, .occupancy = 4, .lds_kib = 25, .jobs = 8},  // 32 x 32 a wave
    Instance{.family = small, .atom = dot_4x8, .m0 = 4, .n0 = 4, .k0 = 4, .waves = {1, 1}, .occupancy = 4, .lds_kib = 8},
    Instance{.family = small, .atom = dot_4x8, .m0 = 4, .n0 = 4, .k0 = 4, .waves = {4, 1}, .occupancy = 4, .lds_kib = 32},
    Instance{.family = small, .atom = wmma_gfx12, .m0 = 1, .n0 = 8, .k0 = 8, .waves = {2, 1}, .occupancy = 8, .lds_kib = 8},
    Instance{.family = small, .atom = dot_4x8, .m0 = 4, .n0 = 4, .k0 = 4, .waves = {2, 1}, .occupancy = 8, .lds_kib = 8, .plain = true},
});
inline constexpr std::array rdna4_8_bit = with_reshaped_types(std::array{
    Instance{.atom = wmma_gfx12, .m0 = 2, .n0 = 32, .k0 = 64, .waves = {4, 2}, .feed = pipelined, .stages = 1, .occupancy = 4, .block_width = 64, .fuses = true},  // 128 x 128 x 128
    Instance{.atom = wmma_gfx12, .m0 = 2, .n0 = 16, .k0 = 64, .waves = {2, 2}, .stages = 1, .occupancy = 4},   // 64 x 64 x 128
    Instance{.atom = wmma_gfx12, .m0 = 1, .n0 = 16, .k0 = 128, .waves = {2, 2}, .stages = 1, .occupancy = 4},  // 32 x 64 x 256
    Instance{.atom = wmma_gfx12, .m0 = 1, .n0 = 16, .k0 = 64, .waves = {1, 4}, .stages = 1, .occupancy = 4, .fuses = true},   // 16 x 128 x 128
    Instance{.atom = wmma_gfx12, .m0 = 2, .n0 = 16, .k0 = 32, .waves = {1, 1}, .stages = 1, .occupancy = 4},   // 32 x 32 x 64
    Instance{.family = streaming, .atom = dot_1x4x8, .m0 = 4, .n0 = 4, .k0 = 16, .k_waves = 4, .stages = 3, .occupancy = 4},  // 4 x 16 x 128
    Instance{.family = fitted, .atom = wmma_gfx12, .m0 = 2, .n0 = 16, .k0 = 16, .waves = {4, 1}, .stages = 1, .occupancy = 4, .lds_kib = 25, .jobs = 8},  // 32 x 32 a wave
    Instance{.family = small, .atom = dot_4x8, .m0 = 4, .n0 = 4, .k0 = 4, .waves = {1, 1}, .occupancy = 4, .lds_kib = 8},
    Instance{.family = small, .atom = dot_4x8, .m0 = 4, .n0 = 4, .k0 = 4, .waves = {4, 1}, .occupancy = 4, .lds_kib = 32},
    Instance{.family = small, .atom = wmma_gfx12, .m0 = 1, .n0 = 8, .k0 = 16, .waves = {2, 1}, .occupancy = 8, .lds_kib = 8},
    Instance{.family = small, .atom = dot_4x8, .m0 = 4, .n0 = 4, .k0 = 4, .waves = {2, 1}, .occupancy = 8, .lds_kib = 8, .plain = true},
});
inline constexpr std::array rdna4_s4{
    Instance{.atom = wmma_gfx12, .m0 = 4, .n0 = 16, .k0 = 32, .waves = {2, 4}, .stages = 1, .occupancy = 4, .packs = b, .fuses = true},  // 128 x 128 x 64
    Instance{.atom = wmma_gfx12, .m0 = 2, .n0 = 16, .k0 = 32, .waves = {2, 2}, .stages = 1, .occupancy = 4},  // 64 x 64 x 64
    Instance{.family = streaming, .atom = wmma_gfx12, .m0 = 1, .n0 = 16, .k0 = 64, .waves = {1, 2}, .k_waves = 2, .stages = 1, .occupancy = 4, .fuses = true},  // 16 x 64 x 128
    Instance{.family = streaming, .atom = wmma_gfx12, .m0 = 2, .n0 = 16, .k0 = 64, .waves = {1, 4}, .stages = 1, .occupancy = 4, .fuses = true},  // 32 x 128 x 128
};
inline constexpr std::array rdna4_zero_points{
    Instance{.atom = wmma_gfx12, .m0 = 2, .n0 = 32, .k0 = 64, .waves = {4, 2}, .stages = 1, .occupancy = 4},  // 128 x 128 x 128
    Instance{.atom = wmma_gfx12, .m0 = 1, .n0 = 16, .k0 = 128, .waves = {2, 2}, .stages = 1, .occupancy = 4},  // 32 x 64 x 256
    Instance{.family = streaming, .atom = dot_1x4x8, .m0 = 4, .n0 = 4, .k0 = 16, .k_waves = 4, .stages = 3, .occupancy = 4},  // 4 x 16 x 128
};

inline constexpr std::array dot32_f32 = with_reshaped_types(std::array{
    Instance{.atom = dot_4x8, .m0 = 8, .n0 = 8, .k0 = 32, .waves = {4, 2}, .stages = 1, .occupancy = 4, .block_width = 64, .fuses = true},  // 128 x 128 x 32
    Instance{.atom = dot_4x8, .m0 = 4, .n0 = 4, .k0 = 32, .waves = {1, 4}, .stages = 1, .occupancy = 4, .fuses = true},  // 16 x 128 x 32
    Instance{.atom = dot_4x8, .m0 = 4, .n0 = 4, .k0 = 32, .waves = {2, 1}, .stages = 1, .occupancy = 4},  // 32 x 32 x 32
    Instance{.atom = dot_4x8, .m0 = 4, .n0 = 2, .k0 = 16, .waves = {1, 1}, .stages = 1, .occupancy = 4},  // 16 x 16 x 16
    Instance{.family = streaming, .atom = dot_1x4x8, .m0 = 4, .n0 = 4, .k0 = 4, .k_waves = 4, .stages = 3, .occupancy = 4},  // 4 x 16 x 32
    Instance{.family = fitted, .atom = dot_4x8, .m0 = 8, .n0 = 4, .k0 = 4, .waves = {4, 1}, .stages = 1, .occupancy = 4, .lds_kib = 25, .jobs = 8},  // 32 x 32 a wave
    Instance{.family = small, .atom = dot_4x8, .m0 = 4, .n0 = 4, .k0 = 4, .waves = {1, 1}, .occupancy = 4, .lds_kib = 8},
    Instance{.family = small, .atom = dot_4x8, .m0 = 4, .n0 = 4, .k0 = 4, .waves = {4, 1}, .occupancy = 4, .lds_kib = 32},
    Instance{.family = small, .atom = dot_4x8, .m0 = 4, .n0 = 4, .k0 = 4, .waves = {2, 1}, .occupancy = 8, .lds_kib = 8, .plain = true},
});
inline constexpr std::array dot32_16_bit = with_reshaped_types(std::array{
    Instance{.atom = dot_4x8, .m0 = 8, .n0 = 8, .k0 = 64, .waves = {4, 2}, .stages = 1, .occupancy = 4, .block_width = 64, .fuses = true},  // 128 x 128 x 64
    Instance{.atom = dot_4x8, .m0 = 4, .n0 = 4, .k0 = 64, .waves = {1, 4}, .stages = 1, .occupancy = 4, .fuses = true},  // 16 x 128 x 64
    Instance{.atom = dot_4x8, .m0 = 8, .n0 = 4, .k0 = 32, .waves = {1, 1}, .stages = 1, .occupancy = 4},  // 32 x 32 x 32
    Instance{.family = streaming, .atom = dot_1x4x8, .m0 = 4, .n0 = 4, .k0 = 8, .k_waves = 4, .stages = 3, .occupancy = 4},  // 4 x 16 x 64
    Instance{.family = fitted, .atom = dot_4x8, .m0 = 4, .n0 = 4, .k0 = 8, .waves = {4, 1}, .stages = 1, .occupancy = 4, .lds_kib = 25, .jobs = 8},  // 16 x 32 a wave
    Instance{.family = small, .atom = dot_4x8, .m0 = 4, .n0 = 4, .k0 = 4, .waves = {1, 1}, .occupancy = 4, .lds_kib = 8},
    Instance{.family = small, .atom = dot_4x8, .m0 = 4, .n0 = 4, .k0 = 4, .waves = {4, 1}, .occupancy = 4, .lds_kib = 32},
    Instance{.family = small, .atom = dot_4x8, .m0 = 4, .n0 = 4, .k0 = 4, .waves = {2, 1}, .occupancy = 8, .lds_kib = 8, .plain = true},
});
inline constexpr std::array dot32_8_bit = with_reshaped_types(std::array{
    Instance{.atom = dot_4x8, .m0 = 8, .n0 = 8, .k0 = 128, .waves = {4, 2}, .stages = 1, .occupancy = 4, .block_width = 64, .fuses = true},  // 128 x 128 x 128
    Instance{.atom = dot_4x8, .m0 = 4, .n0 = 4, .k0 = 128, .waves = {1, 4}, .stages = 1, .occupancy = 4, .fuses = true},  // 16 x 128 x 128
    Instance{.atom = dot_4x8, .m0 = 8, .n0 = 4, .k0 = 64, .waves = {1, 1}, .stages = 1, .occupancy = 4},   // 32 x 32 x 64
    Instance{.family = streaming, .atom = dot_1x4x8, .m0 = 4, .n0 = 4, .k0 = 16, .k_waves = 4, .stages = 3, .occupancy = 4},  // 4 x 16 x 128
    Instance{.family = fitted, .atom = dot_4x8, .m0 = 4, .n0 = 4, .k0 = 16, .waves = {4, 1}, .stages = 1, .occupancy = 4, .lds_kib = 25, .jobs = 8},  // 16 x 32 a wave
    Instance{.family = small, .atom = dot_4x8, .m0 = 4, .n0 = 4, .k0 = 4, .waves = {1, 1}, .occupancy = 4, .lds_kib = 8},
    Instance{.family = small, .atom = dot_4x8, .m0 = 4, .n0 = 4, .k0 = 4, .waves = {4, 1}, .occupancy = 4, .lds_kib = 32},
    Instance{.family = small, .atom = dot_4x8, .m0 = 4, .n0 = 4, .k0 = 4, .waves = {2, 1}, .occupancy = 8, .lds_kib = 8, .plain = true},
});
inline constexpr std::array dot32_s4{
    Instance{.atom = dot_4x8, .m0 = 8, .n0 = 8, .k0 = 64, .waves = {4, 2}, .stages = 1, .occupancy = 4, .block_width = 64, .packs = b, .fuses = true},  // 128 x 128 x 64
    Instance{.atom = dot_4x8, .m0 = 4, .n0 = 4, .k0 = 64, .waves = {1, 4}, .stages = 1, .occupancy = 4},  // 16 x 128 x 64
    Instance{.family = streaming, .atom = dot_1x8x4, .m0 = 4, .n0 = 4, .k0 = 32, .waves = {1, 2}, .k_waves = 2, .stages = 1, .occupancy = 4, .fuses = true},  // 4 x 64 x 128
};
inline constexpr std::array dot32_zero_points{
    Instance{.atom = dot_4x8, .m0 = 8, .n0 = 8, .k0 = 128, .waves = {4, 2}, .stages = 1, .occupancy = 4},  // 128 x 128 x 128
    Instance{.family = streaming, .atom = dot_1x4x8, .m0 = 4, .n0 = 4, .k0 = 16, .k_waves = 4, .stages = 3, .occupancy = 4},  // 4 x 16 x 128
};

inline constexpr std::array dot64_f32{
    Instance{.atom = dot_8x8, .m0 = 8, .n0 = 4, .k0 = 16, .waves = {2, 2}, .stages = 2, .occupancy = 1},  // 128 x 64 x 16
    Instance{.atom = dot_8x8, .m0 = 4, .n0 = 4, .k0 = 16, .waves = {1, 1}, .stages = 1, .occupancy = 1},  // 32 x 32 x 16
    Instance{.family = streaming, .atom = dot_1x4x16, .m0 = 4, .n0 = 4, .k0 = 4, .k_waves = 4, .stages = 2, .occupancy = 1},  // 4 x 16 x 64
    Instance{.family = fitted, .atom = dot_8x8, .m0 = 4, .n0 = 4, .k0 = 4, .waves = {4, 1}, .stages = 1, .occupancy = 1, .lds_kib = 32, .jobs = 4},  // 32 x 32 a wave
    Instance{.family = small, .atom = dot_8x8, .m0 = 4, .n0 = 4, .k0 = 4, .waves = {1, 1}, .occupancy = 2, .lds_kib = 8},
    Instance{.family = small, .atom = dot_8x8, .m0 = 4, .n0 = 4, .k0 = 4, .waves = {4, 1}, .occupancy = 2, .lds_kib = 32},
    Instance{.family = small, .atom = dot_8x8, .m0 = 4, .n0 = 4, .k0 = 4, .waves = {2, 1}, .occupancy = 2, .lds_kib = 8, .plain = true},
};
inline constexpr std::array dot64_16_bit{
    Instance{.atom = dot_8x8, .m0 = 8, .n0 = 4, .k0 = 32, .waves = {2, 2}, .stages = 2, .occupancy = 1},  // 128 x 64 x 32
    Instance{.atom = dot_8x8, .m0 = 4, .n0 = 4, .k0 = 32, .waves = {1, 1}, .stages = 1, .occupancy = 1},  // 32 x 32 x 32
    Instance{.family = streaming, .atom = dot_1x4x16, .m0 = 4, .n0 = 4, .k0 = 8, .k_waves = 4, .stages = 2, .occupancy = 1},  // 4 x 16 x 128
    Instance{.family = fitted, .atom = dot_8x8, .m0 = 4, .n0 = 4, .k0 = 8, .waves = {4, 1}, .stages = 1, .occupancy = 1, .lds_kib = 32, .jobs = 4},  // 32 x 32 a wave
    Instance{.family = small, .atom = dot_8x8, .m0 = 4, .n0 = 4, .k0 = 4, .waves = {1, 1}, .occupancy = 2, .lds_kib = 8},
    Instance{.family = small, .atom = dot_8x8, .m0 = 4, .n0 = 4, .k0 = 4, .waves = {4, 1}, .occupancy = 2, .lds_kib = 32},
    Instance{.family = small, .atom = dot_8x8, .m0 = 4, .n0 = 4, .k0 = 4, .waves = {2, 1}, .occupancy = 2, .lds_kib = 8, .plain = true},
};
inline constexpr std::array dot64_8_bit{
    Instance{.atom = dot_8x8, .m0 = 8, .n0 = 4, .k0 = 64, .waves = {2, 2}, .stages = 2, .occupancy = 1},  // 128 x 64 x 64
    Instance{.atom = dot_8x8, .m0 = 4, .n0 = 4, .k0 = 64, .waves = {1, 1}, .stages = 1, .occupancy = 1},  // 32 x 32 x 64
    Instance{.family = streaming, .atom = dot_1x4x16, .m0 = 4, .n0 = 4, .k0 = 16, .k_waves = 4, .stages = 2, .occupancy = 1},  // 4 x 16 x 256
    Instance{.family = fitted, .atom = dot_8x8, .m0 = 4, .n0 = 4, .k0 = 16, .waves = {4, 1}, .stages = 1, .occupancy = 1, .lds_kib = 32, .jobs = 4},  // 32 x 32 a wave
    Instance{.family = small, .atom = dot_8x8, .m0 = 4, .n0 = 4, .k0 = 4, .waves = {1, 1}, .occupancy = 1, .lds_kib = 8},
    Instance{.family = small, .atom = dot_8x8, .m0 = 4, .n0 = 4, .k0 = 4, .waves = {4, 1}, .occupancy = 1, .lds_kib = 32},
    Instance{.family = small, .atom = dot_8x8, .m0 = 4, .n0 = 4, .k0 = 4, .waves = {2, 1}, .occupancy = 2, .lds_kib = 8, .plain = true},
};
inline constexpr std::array dot64_s4{
    Instance{.atom = dot_8x8, .m0 = 8, .n0 = 4, .k0 = 32, .waves = {2, 2}, .stages = 2, .occupancy = 1, .packs = b},  // 128 x 64 x 32
    Instance{.atom = dot_8x8, .m0 = 4, .n0 = 4, .k0 = 32, .waves = {1, 1}, .stages = 1, .occupancy = 1},  // 32 x 32 x 32
    Instance{.family = streaming, .atom = dot_1x16x4, .m0 = 4, .n0 = 2, .k0 = 32, .waves = {1, 2}, .k_waves = 2, .stages = 1, .occupancy = 1},  // 4 x 64 x 128
};
inline constexpr std::array dot64_zero_points{
    Instance{.atom = dot_8x8, .m0 = 8, .n0 = 4, .k0 = 64, .waves = {2, 2}, .stages = 2, .occupancy = 1},  // 128 x 64 x 64
    Instance{.family = streaming, .atom = dot_1x4x16, .m0 = 4, .n0 = 4, .k0 = 16, .k_waves = 4, .stages = 2, .occupancy = 1},  // 4 x 16 x 256
};

inline constexpr std::array nvidia_f32{
    Instance{.atom = dot_4x8, .m0 = 4, .n0 = 4, .k0 = 32, .waves = {1, 4}, .stages = 1, .occupancy = 4},  // 16 x 128 x 32
    Instance{.atom = mma_sync, .m0 = 4, .n0 = 8, .k0 = 8, .waves = {2, 2}, .feed = direct, .stages = 3, .occupancy = 3},  // 64 x 64 x 32
    Instance{.family = fitted, .atom = mma_sync, .m0 = 4, .n0 = 8, .k0 = 4, .waves = {4, 1}, .stages = 2, .occupancy = 3, .lds_kib = 75, .jobs = 16},  // 32 x 32 a wave
    Instance{.family = fitted, .atom = mma_sync, .m0 = 4, .n0 = 8, .k0 = 2, .waves = {4, 1}, .stages = 1, .occupancy = 4, .lds_kib = 56, .jobs = 16},  // 32 x 32 a wave
    Instance{.family = small, .atom = mma_sync, .m0 = 2, .n0 = 4, .k0 = 2, .waves = {2, 1}, .occupancy = 6, .lds_kib = 18},
    Instance{.family = small, .atom = mma_sync, .m0 = 2, .n0 = 4, .k0 = 2, .waves = {2, 1}, .occupancy = 8, .lds_kib = 13, .plain = true},
    Instance{.family = small, .atom = dot_4x8, .m0 = 4, .n0 = 4, .k0 = 4, .waves = {1, 1}, .occupancy = 6, .lds_kib = 8, .plain = true},
    Instance{.family = small, .atom = dot_4x8, .m0 = 4, .n0 = 4, .k0 = 4, .waves = {2, 1}, .occupancy = 5, .lds_kib = 21},
    Instance{.family = small, .atom = dot_4x8, .m0 = 4, .n0 = 4, .k0 = 4, .waves = {2, 1}, .occupancy = 6, .lds_kib = 18, .plain = true},
};
inline constexpr std::array nvidia_16_bit{
    Instance{.atom = mma_sync, .m0 = 4, .n0 = 8, .k0 = 16, .waves = {4, 2}, .stages = 2, .occupancy = 4},  // 128 x 64 x 64
    Instance{.atom = mma_sync, .m0 = 2, .n0 = 8, .k0 = 32, .waves = {2, 2}, .stages = 1, .occupancy = 3},  // 32 x 64 x 128
    Instance{.atom = mma_sync, .m0 = 2, .n0 = 8, .k0 = 32, .waves = {2, 2}, .feed = direct, .stages = 3, .occupancy = 3, .fuses = true},  // 32 x 64 x 128
    Instance{.atom = mma_sync, .m0 = 4, .n0 = 8, .k0 = 8, .waves = {1, 1}, .feed = direct, .stages = 2, .occupancy = 5},  // 32 x 32 x 32
    Instance{.atom = wgmma, .m0 = 2, .n0 = 64, .k0 = 16, .waves = {8, 1}, .feed = tensor, .stages = 4, .occupancy = 3, .packs = both, .jobs = 28},  // 128 x 256 x 64
    Instance{.atom = wgmma, .m0 = 2, .n0 = 64, .k0 = 16, .waves = {8, 1}, .feed = tensor, .stages = 4, .occupancy = 3, .packs = both, .pairs = true, .jobs = 28},  // 128 x 256 x 64
    Instance{.atom = wgmma, .m0 = 2, .n0 = 32, .k0 = 16, .waves = {8, 1}, .feed = tensor, .stages = 4, .occupancy = 5, .packs = both, .finishers = 8, .jobs = 28},  // 128 x 128 x 64
    Instance{.atom = wgmma, .m0 = 2, .n0 = 64, .k0 = 16, .waves = {8, 1}, .feed = tensor, .stages = 4, .occupancy = 3, .packs = both, .fuses = true, .jobs = 28},  // 128 x 256 x 64
    Instance{.atom = wgmma, .m0 = 2, .n0 = 64, .k0 = 16, .waves = {8, 1}, .feed = tensor, .stages = 4, .occupancy = 3, .packs = both, .pairs = true, .fuses = true, .jobs = 28},  // 128 x 256 x 64
    Instance{.family = fitted, .atom = mma_sync, .m0 = 4, .n0 = 8, .k0 = 8, .waves = {4, 1}, .stages = 2, .occupancy = 4, .lds_kib = 56, .jobs = 16},  // 32 x 32 a wave
    Instance{.family = fitted, .atom = mma_sync, .m0 = 4, .n0 = 8, .k0 = 4, .waves = {4, 1}, .stages = 1, .occupancy = 5, .lds_kib = 44, .jobs = 16},  // 32 x 32 a wave
    Instance{.family = fitted, .atom = mma_sync, .m0 = 8, .n0 = 8, .k0 = 4, .waves = {4, 1}, .stages = 1, .occupancy = 4, .lds_kib = 56, .jobs = 16},  // 64 x 32 a wave
    Instance{.family = small, .atom = mma_sync, .m0 = 2, .n0 = 4, .k0 = 4, .waves = {1, 1}, .occupancy = 7, .lds_kib = 7},
    Instance{.family = small, .atom = mma_sync, .m0 = 2, .n0 = 4, .k0 = 4, .waves = {1, 1}, .occupancy = 8, .lds_kib = 6, .plain = true},
    Instance{.family = small, .atom = mma_sync, .m0 = 4, .n0 = 8, .k0 = 4, .waves = {1, 1}, .occupancy = 5, .lds_kib = 10},
    Instance{.family = small, .atom = mma_sync, .m0 = 4, .n0 = 8, .k0 = 4, .waves = {1, 1}, .occupancy = 6, .lds_kib = 8, .plain = true},
    Instance{.family = small, .atom = dot_4x8, .m0 = 4, .n0 = 4, .k0 = 4, .waves = {2, 1}, .occupancy = 5, .lds_kib = 21},
    Instance{.family = small, .atom = dot_4x8, .m0 = 4, .n0 = 4, .k0 = 4, .waves = {2, 1}, .occupancy = 6, .lds_kib = 18, .plain = true},
};
inline constexpr std::array nvidia_8_bit{
    Instance{.atom = mma_sync, .m0 = 8, .n0 = 8, .k0 = 32, .waves = {2, 4}, .stages = 2, .occupancy = 2},  // 128 x 128 x 128
    Instance{.atom = mma_sync, .m0 = 4, .n0 = 8, .k0 = 32, .waves = {2, 2}, .stages = 1, .occupancy = 3},  // 64 x 64 x 128
    Instance{.atom = mma_sync, .m0 = 4, .n0 = 8, .k0 = 16, .waves = {1, 1}, .stages = 1, .occupancy = 4},  // 32 x 32 x 64
    Instance{.atom = mma_sync, .m0 = 2, .n0 = 8, .k0 = 64, .waves = {2, 2}, .feed = direct, .stages = 3, .occupancy = 3, .fuses = true},  // 32 x 64 x 256
    Instance{.atom = mma_sync, .m0 = 4, .n0 = 8, .k0 = 16, .waves = {1, 1}, .feed = direct, .stages = 2, .occupancy = 5},  // 32 x 32 x 64
    Instance{.atom = wgmma, .m0 = 2, .n0 = 64, .k0 = 32, .waves = {8, 1}, .feed = tensor, .stages = 4, .occupancy = 3, .packs = both, .jobs = 28},  // 128 x 256 x 128
    Instance{.atom = wgmma, .m0 = 2, .n0 = 64, .k0 = 32, .waves = {8, 1}, .feed = tensor, .stages = 4, .occupancy = 3, .packs = both, .pairs = true, .jobs = 28},  // 128 x 256 x 128
    Instance{.atom = wgmma, .m0 = 2, .n0 = 32, .k0 = 32, .waves = {8, 1}, .feed = tensor, .stages = 4, .occupancy = 5, .packs = both, .finishers = 8, .jobs = 28},  // 128 x 128 x 128
    Instance{.atom = wgmma, .m0 = 2, .n0 = 64, .k0 = 32, .waves = {8, 1}, .feed = tensor, .stages = 4, .occupancy = 3, .packs = both, .fuses = true, .jobs = 28},  // 128 x 256 x 128
    Instance{.atom = wgmma, .m0 = 2, .n0 = 64, .k0 = 32, .waves = {8, 1}, .feed = tensor, .stages = 4, .occupancy = 3, .packs = both, .pairs = true, .fuses = true, .jobs = 28},  // 128 x 256 x 128
    Instance{.family = fitted, .atom = mma_sync, .m0 = 4, .n0 = 8, .k0 = 16, .waves = {4, 1}, .stages = 2, .occupancy = 4, .lds_kib = 56, .jobs = 16},  // 32 x 32 a wave
    Instance{.family = fitted, .atom = mma_sync, .m0 = 4, .n0 = 8, .k0 = 8, .waves = {4, 1}, .stages = 1, .occupancy = 5, .lds_kib = 44, .jobs = 16},  // 32 x 32 a wave
    Instance{.family = fitted, .atom = mma_sync, .m0 = 8, .n0 = 8, .k0 = 8, .waves = {4, 1}, .stages = 1, .occupancy = 4, .lds_kib = 56, .jobs = 16},  // 64 x 32 a wave
    Instance{.family = small, .atom = mma_sync, .m0 = 2, .n0 = 4, .k0 = 8, .waves = {1, 1}, .occupancy = 8, .lds_kib = 6},
    Instance{.family = small, .atom = mma_sync, .m0 = 4, .n0 = 8, .k0 = 8, .waves = {1, 1}, .occupancy = 5, .lds_kib = 10},
    Instance{.family = small, .atom = mma_sync, .m0 = 4, .n0 = 8, .k0 = 8, .waves = {1, 1}, .occupancy = 6, .lds_kib = 8, .plain = true},
    Instance{.family = small, .atom = dot_4x8, .m0 = 4, .n0 = 4, .k0 = 4, .waves = {2, 1}, .occupancy = 5, .lds_kib = 21},
    Instance{.family = small, .atom = dot_4x8, .m0 = 4, .n0 = 4, .k0 = 4, .waves = {2, 1}, .occupancy = 6, .lds_kib = 18, .plain = true},
};
inline constexpr std::array nvidia_s4{
    Instance{.atom = mma_sync, .m0 = 4, .n0 = 8, .k0 = 16, .waves = {2, 2}, .stages = 2, .occupancy = 3},  // 64 x 64 x 64
    Instance{.atom = wgmma, .m0 = 2, .n0 = 64, .k0 = 16, .waves = {8, 1}, .feed = tensor, .stages = 4, .occupancy = 3, .packs = both, .jobs = 28},  // 128 x 256 x 64
    Instance{.atom = wgmma, .m0 = 2, .n0 = 64, .k0 = 16, .waves = {8, 1}, .feed = tensor, .stages = 4, .occupancy = 3, .packs = both, .fuses = true, .jobs = 28},  // 128 x 256 x 64
    Instance{.atom = wgmma, .m0 = 2, .n0 = 16, .k0 = 16, .waves = {8, 1}, .feed = tensor, .stages = 3, .occupancy = 6, .packs = both, .fuses = true, .jobs = 28},  // 128 x 64 x 64
    Instance{.family = streaming, .atom = mma_sync_8, .m0 = 2, .n0 = 4, .k0 = 64, .waves = {1, 2}, .k_waves = 2, .feed = direct, .stages = 2, .occupancy = 4, .fuses = true},  // 8 x 64 x 256
    Instance{.family = streaming, .atom = mma_sync_8, .m0 = 4, .n0 = 4, .k0 = 32, .waves = {1, 2}, .k_waves = 2, .feed = direct, .stages = 3, .occupancy = 4, .fuses = true},  // 16 x 64 x 128
    Instance{.family = streaming, .atom = mma_sync_8, .m0 = 4, .n0 = 4, .k0 = 64, .waves = {1, 4}, .feed = direct, .stages = 2, .occupancy = 4, .fuses = true},  // 16 x 128 x 256
    Instance{.family = streaming, .atom = mma_sync_8, .m0 = 8, .n0 = 4, .k0 = 64, .waves = {1, 4}, .k_waves = 2, .feed = direct, .stages = 2, .occupancy = 2, .fuses = true},  // 32 x 128 x 256
    Instance{.family = streaming, .atom = mma_sync_8, .m0 = 8, .n0 = 8, .k0 = 32, .waves = {1, 2}, .k_waves = 2, .feed = direct, .stages = 2, .occupancy = 2},  // 32 x 128 x 128
    Instance{.family = streaming, .atom = mma_sync_8, .m0 = 2, .n0 = 4, .k0 = 64, .waves = {1, 4}, .stages = 1, .occupancy = 2},  // 8 x 128 x 256
    Instance{.family = streaming, .atom = mma_sync_8, .m0 = 8, .n0 = 2, .k0 = 32, .waves = {1, 8}, .stages = 1, .occupancy = 2},  // 32 x 128 x 128
};
inline constexpr std::array nvidia_zero_points{
    Instance{.atom = mma_sync, .m0 = 4, .n0 = 8, .k0 = 32, .waves = {2, 2}, .stages = 1, .occupancy = 2},  // 64 x 64 x 128
    Instance{.atom = mma_sync, .m0 = 8, .n0 = 8, .k0 = 32, .waves = {2, 4}, .feed = direct, .stages = 4, .occupancy = 2, .packs = both},  // 128 x 128 x 128
    Instance{.atom = mma_sync, .m0 = 2, .n0 = 8, .k0 = 64, .waves = {2, 2}, .feed = direct, .stages = 3, .occupancy = 3},  // 32 x 64 x 256
};
// clang-format on

}  // namespace table

constexpr std::span<const Instance> instances_of(Architecture architecture, Inputs inputs) {
    using namespace table;
    using Rows = std::span<const Instance>;
    const auto by_type = [inputs](Rows f32, Rows bits_16, Rows bits_8, Rows s4, Rows zero_points) {
        if (inputs == Inputs::with_zero_points) return zero_points;
        if (is_integer(inputs)) return bits_8;
        if (inputs == Inputs::f32) return f32;
        return has_nibbles(inputs) ? s4 : bits_16;
    };
    switch (architecture) {
        case Architecture::gcn: return by_type(dot64_f32, dot64_16_bit, dot64_8_bit, dot64_s4, dot64_zero_points);
        case Architecture::cdna2:
        case Architecture::cdna3: return by_type(cdna_f32, cdna_16_bit, cdna_8_bit, cdna_s4, cdna_zero_points);
        case Architecture::cdna4: return by_type(cdna_f32, cdna4_16_bit, cdna4_8_bit, cdna_s4, cdna_zero_points);
        case Architecture::rdna2: return by_type(dot32_f32, dot32_16_bit, dot32_8_bit, dot32_s4, dot32_zero_points);
        case Architecture::rdna3: return by_type(dot32_f32, rdna3_16_bit, rdna3_8_bit, rdna3_s4, rdna3_zero_points);
        case Architecture::rdna4: return by_type(dot32_f32, rdna4_16_bit, rdna4_8_bit, rdna4_s4, rdna4_zero_points);
        case Architecture::nvidia:
            return by_type(nvidia_f32, nvidia_16_bit, nvidia_8_bit, nvidia_s4, nvidia_zero_points);
    }
    return {};
}

/// Rows that differ only in what they pack share the kernel of the first, which packs the most.
constexpr int kernel_row(std::span<const Instance> rows, int row) {
    for (Instance same = rows[row]; row > 0; --row) {
        same.packs = rows[row - 1].packs;
        if (same != rows[row - 1]) break;
    }
    return row;
}

/// No table has more rows.
inline constexpr int max_instances = 20;

}  // namespace wavegemm::library
