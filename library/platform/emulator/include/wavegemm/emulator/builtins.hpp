// The __builtin_amdgcn_* functions in use, as ordinary functions. Modifier arguments are not modelled.
#pragma once

#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <string_view>

#include "wavegemm/emulator/machine.hpp"

namespace wavegemm::emulator {

template <const MatrixInstruction& Step, class Operand, class Sums>
Sums matrix_step(const Operand& a, const Operand& b, Sums sums, bool a_signed = true, bool b_signed = true) {
    static_assert(sizeof(Operand) == std::size_t{Step.elements_in_lane()} * Step.element_bytes());
    static_assert(sizeof(Sums) == std::size_t{Step.sums_in_lane()} * 4);
    multiply_matrices({&Step, &a, &b, &sums, a_signed, b_signed});
    return sums;
}

inline int dot4(bool a_signed, int a, bool b_signed, int b, int c) {
    const auto byte = [](int word, int i, bool is_signed) {
        const int value = word >> 8 * i & 0xFF;
        return is_signed && value > 127 ? value - 256 : value;
    };
    auto sum = static_cast<std::uint32_t>(c);
    for (int i = 0; i < 4; ++i) sum += static_cast<std::uint32_t>(byte(a, i, a_signed) * byte(b, i, b_signed));
    return static_cast<int>(sum);
}

inline float from_bf16(std::uint16_t bits) { return std::bit_cast<float>(std::uint32_t{bits} << 16); }
/// Without F16C instructions, the compiler's own conversion is a slow call.
inline float from_f16(std::uint16_t bits) {
    const std::uint32_t size = (bits & 0x7FFFU) << 13;
    const float value =
        size >= 0x1FU << 23 ? std::bit_cast<float>(size | 0xFFU << 23) : std::bit_cast<float>(size) * 0x1p112F;
    return bits >> 15 != 0 ? -value : value;
}

inline float flushed(float x, float least = 0x1p-126F) { return std::fabs(x) < least ? std::copysign(0.F, x) : x; }

}  // namespace wavegemm::emulator

#define WAVEGEMM_EMULATE_MFMA(name, step)                                                            \
    template <class Operand, class Sums>                                                             \
    Sums __builtin_amdgcn_##name(const Operand& a, const Operand& b, const Sums& c, int, int, int) { \
        return wavegemm::emulator::matrix_step<wavegemm::emulator::instruction::step>(a, b, c);      \
    }
#define WAVEGEMM_EMULATE_FLOAT_WMMA(type, suffix, isa)                                                             \
    template <class Operand, class Sums>                                                                           \
    Sums __builtin_amdgcn_wmma_f32_16x16x16_##type##_##suffix(const Operand& a, const Operand& b, const Sums& c) { \
        return wavegemm::emulator::matrix_step<wavegemm::emulator::instruction::wmma_##type##_##isa>(a, b, c);     \
    }
#define WAVEGEMM_EMULATE_WMMA(suffix, isa)                                                                        \
    WAVEGEMM_EMULATE_FLOAT_WMMA(bf16, suffix, isa)                                                                \
    WAVEGEMM_EMULATE_FLOAT_WMMA(f16, suffix, isa)                                                                 \
    template <class Operand, class Sums>                                                                          \
    Sums __builtin_amdgcn_wmma_i32_16x16x16_iu8_##suffix(bool a_signed, const Operand& a, bool b_signed,          \
                                                         const Operand& b, const Sums& c, bool) {                 \
        return wavegemm::emulator::matrix_step<wavegemm::emulator::instruction::wmma_i8_##isa>(a, b, c, a_signed, \
                                                                                               b_signed);         \
    }

WAVEGEMM_EMULATE_MFMA(mfma_f32_16x16x4f32, mfma_f32)
WAVEGEMM_EMULATE_MFMA(mfma_f32_16x16x16bf16_1k, mfma_bf16_16)
WAVEGEMM_EMULATE_MFMA(mfma_f32_16x16x32_bf16, mfma_bf16_32)
WAVEGEMM_EMULATE_MFMA(mfma_f32_16x16x16f16, mfma_f16_16)
WAVEGEMM_EMULATE_MFMA(mfma_f32_16x16x32_f16, mfma_f16_32)
WAVEGEMM_EMULATE_MFMA(mfma_i32_16x16x16i8, mfma_i8_16)
WAVEGEMM_EMULATE_MFMA(mfma_i32_16x16x32_i8, mfma_i8_32)
WAVEGEMM_EMULATE_MFMA(mfma_i32_16x16x64_i8, mfma_i8_64)
WAVEGEMM_EMULATE_WMMA(w32, rdna3)
WAVEGEMM_EMULATE_WMMA(w32_gfx12, rdna4)
#undef WAVEGEMM_EMULATE_MFMA
#undef WAVEGEMM_EMULATE_WMMA
#undef WAVEGEMM_EMULATE_FLOAT_WMMA

template <class Pair>
float __builtin_amdgcn_fdot2(Pair a, Pair b, float c, bool /*clamp*/) {
    using namespace wavegemm::emulator;
    execute(instruction::dot2_f16);
    const auto [x, y] = std::bit_cast<std::array<std::array<std::uint16_t, 2>, 2>>(std::array{a, b});
    for (int i = 0; i < 2; ++i) c += from_f16(x[i]) * from_f16(y[i]);
    return c;
}

template <class Pair>
float __builtin_amdgcn_fdot2_f32_bf16(Pair a, Pair b, float c, bool /*clamp*/) {
    using namespace wavegemm::emulator;
    execute(instruction::dot2_bf16);
    for (int i = 0; i < 2; ++i) c += flushed(from_bf16(a[i])) * flushed(from_bf16(b[i]));
    return c;
}

inline int __builtin_amdgcn_sdot4(int a, int b, int c, bool /*clamp*/) {
    wavegemm::emulator::execute(wavegemm::emulator::instruction::dot4_i8);
    return wavegemm::emulator::dot4(true, a, true, b, c);
}

inline int __builtin_amdgcn_sudot4(bool a_signed, int a, bool b_signed, int b, int c, bool /*clamp*/) {
    wavegemm::emulator::execute(wavegemm::emulator::instruction::dot4_iu8);
    return wavegemm::emulator::dot4(a_signed, a, b_signed, b, c);
}

/// Selectors above 7, which give constants and sign bits, are not modelled.
inline std::uint32_t __builtin_amdgcn_perm(std::uint32_t high, std::uint32_t low, std::uint32_t selectors) {
    const std::uint64_t bytes = std::uint64_t{high} << 32 | low;
    std::uint32_t result = 0;
    for (int i = 0; i < 32; i += 8) result |= static_cast<std::uint32_t>(bytes >> (selectors >> i & 7) * 8 & 0xFF) << i;
    return result;
}

/// gfx942's other format is not modelled.
inline auto __builtin_amdgcn_cvt_pk_f32_fp8(std::uint32_t word, bool high) {
    wavegemm::emulator::execute(wavegemm::emulator::instruction::widen_ocp_fp8);
    const auto widen = [](std::uint32_t bits) {
        const float size = wavegemm::emulator::from_f16(static_cast<std::uint16_t>((bits & 0x7F) << 7)) * 256;
        return (bits & 0x7F) == 0x7F ? NAN : std::copysign(size, (bits & 0x80) != 0 ? -1.F : 1.F);
    };
    using Pair [[gnu::vector_size(8)]] = float;
    return Pair{widen(word >> (high ? 16 : 0)), widen(word >> (high ? 24 : 8))};
}

inline float __builtin_amdgcn_exp2f(float x) { return wavegemm::emulator::flushed(std::exp2(x)); }
inline float __builtin_amdgcn_rcpf(float x) { return wavegemm::emulator::flushed(1 / wavegemm::emulator::flushed(x)); }

inline int __builtin_amdgcn_readfirstlane(int value) { return wavegemm::emulator::read_first_lane(value); }
inline int __builtin_amdgcn_ds_bpermute(int byte, int value) { return wavegemm::emulator::read_lane(value, byte / 4); }
inline std::uint64_t __builtin_amdgcn_ballot_w64(bool predicate) { return wavegemm::emulator::ballot(predicate, 64); }
inline std::uint32_t __builtin_amdgcn_ballot_w32(bool predicate) {
    return static_cast<std::uint32_t>(wavegemm::emulator::ballot(predicate, 32));
}

inline void __builtin_amdgcn_sched_barrier(int /*mask*/) {}
inline void __builtin_amdgcn_wave_barrier() { wavegemm::emulator::wave_barrier(); }
inline void __builtin_amdgcn_s_barrier() { wavegemm::emulator::barrier(); }
inline void __builtin_amdgcn_fence(int order, std::string_view scope, std::string_view space = "local") {
    if (order != __ATOMIC_ACQUIRE && scope != "wavefront" && space == "local") wavegemm::emulator::release_lds();
}

// The two buffer intrinsics, for descriptors with no stride and for 16 bytes a lane.
template <class Words>
wavegemm::emulator::Chunk raw_buffer_load(Words descriptor, std::uint32_t offset, std::uint32_t scalar_offset,
                                          int /*cache_policy*/) {
    return wavegemm::emulator::read_buffer(std::bit_cast<wavegemm::emulator::Chunk>(descriptor), offset, scalar_offset);
}

template <class Words>
void raw_buffer_load_lds(Words descriptor, std::byte* lds, int /*bytes*/, std::uint32_t offset,
                         std::uint32_t scalar_offset, int /*more_offset*/, int cache_policy) {
    wavegemm::emulator::start_copy(lds, raw_buffer_load(descriptor, offset, scalar_offset, cache_policy));
}

/// In CDNA's encoding.
inline void __builtin_amdgcn_s_waitcnt(int counts) {
    wavegemm::emulator::land_copies((counts & 15) | (counts >> 14 & 3) << 4);
    if ((counts >> 8 & 15) == 0) wavegemm::emulator::release_lds();
}

template <class Bytes>
Bytes __builtin_amdgcn_ds_read_tr8_b64_v2i32(Bytes* lds) {
    return std::bit_cast<Bytes>(wavegemm::emulator::read_transposed(lds, 1));
}

template <class Halves>
Halves __builtin_amdgcn_ds_read_tr16_b64_v4i16(Halves* lds) {
    return std::bit_cast<Halves>(wavegemm::emulator::read_transposed(lds, 2));
}

inline const void* __builtin_amdgcn_kernarg_segment_ptr() { return wavegemm::emulator::first_argument(); }
