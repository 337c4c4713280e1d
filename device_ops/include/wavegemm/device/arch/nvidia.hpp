// Waves, memory and arithmetic on NVIDIA GPUs. arch/amd.hpp has the same names, and says what each promises.
#pragma once

#include <cuda_fp16.h>

#include <array>
#include <type_traits>

#include "wavegemm/device/architecture.hpp"
#include "wavegemm/device/launch_shape.hpp"
#include "wavegemm/device/vector.hpp"

#define WAVEGEMM_ADDRESSED __grid_constant__
#define WAVEGEMM_LAUNCH_BOUNDS(threads, waves_per_simd) __launch_bounds__(threads, (waves_per_simd) * 128 / (threads))

namespace wavegemm::device::inline WAVEGEMM_TARGET::arch {

inline constexpr Architecture architecture = Architecture::nvidia;
inline constexpr int wave_size = 32;

/// An access must be aligned to its width.
inline constexpr bool unaligned_access = false;

using Half = __half;

// ---- Launching

template <class Function>
hipError_t launch(Function* kernel, void* argument, LaunchShape shape, hipStream_t stream) {
    if (shape.lds_bytes > 48 * 1024) {
        const hipError_t status =
            cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, shape.lds_bytes);
        if (status != hipSuccess) return status;
    }
    std::array<cudaLaunchAttribute, 2> attributes{
        {{.id = cudaLaunchAttributeProgrammaticStreamSerialization,
          .val = {.programmaticStreamSerializationAllowed = 1}},
         {.id = cudaLaunchAttributeClusterDimension,
          .val = {.clusterDim = {static_cast<unsigned>(shape.together), 1, 1}}}}};
    const cudaLaunchConfig_t config{
        dim3(shape.workgroups), dim3(shape.threads),         static_cast<std::size_t>(shape.lds_bytes), stream,
        attributes.data(),      shape.together > 1 ? 2U : 1U};
    return cudaLaunchKernelExC(&config, reinterpret_cast<const void*>(kernel), &argument);
}

WAVEGEMM_DEVICE void wait_for_turn() { asm volatile("griddepcontrol.wait;" ::: "memory"); }
WAVEGEMM_DEVICE void let_next_start() { asm volatile("griddepcontrol.launch_dependents;"); }

// ---- Waves

inline constexpr unsigned all_lanes = 0xFFFFFFFFU;

WAVEGEMM_DEVICE std::uint32_t workgroup() { return blockIdx.x; }
WAVEGEMM_DEVICE std::uint32_t thread() { return threadIdx.x; }
WAVEGEMM_DEVICE int lane() { return static_cast<int>(thread() % wave_size); }
WAVEGEMM_DEVICE int from_lane(int value, int source) { return __shfl_sync(all_lanes, value, source); }
WAVEGEMM_DEVICE int uniform(int value) { return value; }
WAVEGEMM_DEVICE int wave() { return static_cast<int>(thread() / wave_size); }
WAVEGEMM_DEVICE int scalar_wave() { return from_lane(wave(), 0); }
WAVEGEMM_DEVICE int count_lanes(bool predicate) { return __popc(__ballot_sync(all_lanes, predicate ? 1 : 0)); }
WAVEGEMM_DEVICE void sync_wave() { __syncwarp(); }
WAVEGEMM_DEVICE void sync_workgroup() { __syncthreads(); }
WAVEGEMM_DEVICE void keep_order() {}

// ---- Memory

/// The built-in type that moves a T in one access.
template <class T>
using Access = std::conditional_t<sizeof(T) == 16, uint4, std::conditional_t<sizeof(T) == 8, uint2, T>>;

template <class T>
WAVEGEMM_DEVICE T load(const std::byte* address) {
    __builtin_assume(__isGlobal(address));
    const Access<T> value = *reinterpret_cast<const Access<T>*>(address);
    return std::bit_cast<T>(value);
}

WAVEGEMM_DEVICE void load_if(bool wanted, Chunk& chunk, const std::byte* base, std::uint32_t offset) {
    if (wanted) chunk = load<Chunk>(base + offset);
}

WAVEGEMM_DEVICE Chunk load_from_buffer(const std::byte* base, std::uint32_t offset, std::uint32_t more) {
    return load<Chunk>(base + (offset + more));
}

template <class T>
WAVEGEMM_DEVICE void store(std::byte* address, T value) {
    __builtin_assume(__isGlobal(address));
    *reinterpret_cast<Access<T>*>(address) = std::bit_cast<Access<T>>(value);
}

/// Predicated by hand: the compiler would branch, and move the work that makes `value` behind the branch.
template <class T>
WAVEGEMM_DEVICE void store_if(bool wanted, std::byte* address, T value) {
#define WAVEGEMM_STORE_IF(form, ...)                                                                                \
    asm volatile("{ .reg .pred p; setp.ne.b32 p, %0, 0; @p st.global." form "; }" ::"r"(int{wanted}), "l"(address), \
                 __VA_ARGS__                                                                                        \
                 : "memory")
    if constexpr (sizeof(T) == 16) {
        WAVEGEMM_STORE_IF("v4.b32 [%1], {%2, %3, %4, %5}", "r"(value[0]), "r"(value[1]), "r"(value[2]), "r"(value[3]));
    } else if constexpr (sizeof(T) == 8) {
        WAVEGEMM_STORE_IF("v2.b32 [%1], {%2, %3}", "r"(value[0]), "r"(value[1]));
    } else if (wanted) {
        store(address, value);
    }
#undef WAVEGEMM_STORE_IF
}

WAVEGEMM_DEVICE void prefetch(const std::byte* address) { asm volatile("prefetch.global.L2 [%0];" ::"l"(address)); }

inline constexpr bool counts_loads = false;

template <class T>
WAVEGEMM_DEVICE void await(T& /*value*/) {}

template <class T>
WAVEGEMM_DEVICE T load_constant(const T* address) {
    if constexpr (alignof(T) == sizeof(uint4)) {
        std::array<uint4, sizeof(T) / sizeof(uint4)> copy;
#pragma unroll
        for (std::size_t i = 0; i < copy.size(); ++i) copy[i] = reinterpret_cast<const uint4*>(address)[i];
        return std::bit_cast<T>(copy);
    } else {
        return *address;
    }
}

template <class T>
WAVEGEMM_DEVICE const T* argument_address(const T& first_argument) {
    return &first_argument;
}

WAVEGEMM_DEVICE std::byte* lds_address(int offset) {
    // NOLINTNEXTLINE(bugprone-dynamic-static-initializers): LDS has no initialiser
    alignas(1024) extern __shared__ std::byte wavegemm_lds[];  // as wgmma needs
    return wavegemm_lds + offset;
}

template <class T>
WAVEGEMM_DEVICE T load_lds(int offset) {
    const Access<T> value = *reinterpret_cast<const Access<T>*>(lds_address(offset));
    return std::bit_cast<T>(value);
}

template <class T>
WAVEGEMM_DEVICE void store_lds(int offset, T value) {
    *reinterpret_cast<Access<T>*>(lds_address(offset)) = std::bit_cast<Access<T>>(value);
}

// ---- Copies from global memory straight to LDS. A thread's copies form groups, which finish in order.

/// The address of LDS offset 0.
WAVEGEMM_DEVICE int lds_origin() { return static_cast<int>(__cvta_generic_to_shared(lds_address(0))); }

/// These two copy an aligned chunk, or a word, to an address in LDS.
template <int Bytes = 16>
WAVEGEMM_DEVICE void copy_or_zero(bool exists, int to, const std::byte* from) {
#define WAVEGEMM_COPY(form)                                                                                        \
    asm volatile("cp.async." form " [%0], [%1], %2, %3;" ::"r"(to), "l"(from), "n"(Bytes), "r"(exists ? Bytes : 0) \
                 : "memory")
    // NOLINTNEXTLINE(bugprone-branch-clone): the check does not read assembly
    if constexpr (Bytes == 16) {
        WAVEGEMM_COPY("cg.shared.global");
    } else {
        WAVEGEMM_COPY("ca.shared.global");
    }
#undef WAVEGEMM_COPY
}

template <int Bytes = 16>
WAVEGEMM_DEVICE void copy_if(bool wanted, int to, const std::byte* from) {
#define WAVEGEMM_COPY(form)                                                                                         \
    asm volatile("{ .reg .pred p; setp.ne.b32 p, %0, 0; @p cp.async." form " [%1], [%2], %3; }" ::"r"(int{wanted}), \
                 "r"(to), "l"(from), "n"(Bytes)                                                                     \
                 : "memory")
    // NOLINTNEXTLINE(bugprone-branch-clone): the check does not read assembly
    if constexpr (Bytes == 16) {
        WAVEGEMM_COPY("cg.shared.global.L2::256B");
    } else {
        WAVEGEMM_COPY("ca.shared.global");
    }
#undef WAVEGEMM_COPY
}

struct ChunkCopy {
    WAVEGEMM_DEVICE static void start(int lds, const std::byte* base, int from, int to, int step) {
        constexpr int together = 4;
        lds += lds_origin();
#pragma unroll 1
        for (base += from; from < to; from += together * step, base += together * step) {
#pragma unroll
            for (int i = 0; i < together; ++i) copy_if(from + i * step < to, lds + from + i * step, base + i * step);
        }
    }
    WAVEGEMM_DEVICE static void finish() {}
};

WAVEGEMM_DEVICE void wait_for_copies() { asm volatile("cp.async.wait_all;" ::: "memory"); }

WAVEGEMM_DEVICE void close_copy_group() { asm volatile("cp.async.commit_group;" ::: "memory"); }

template <int InFlight>
WAVEGEMM_DEVICE void wait_for_copy_groups() {
    asm volatile("cp.async.wait_group %0;" ::"n"(InFlight) : "memory");
}

// ---- Arithmetic

template <class Word>
WAVEGEMM_DEVICE Word opaque(Word value) {
    // NOLINTNEXTLINE(bugprone-branch-clone): the check does not read assembly
    if constexpr (sizeof(Word) == 8) {
        asm volatile("" : "+l"(value));
    } else if constexpr (std::is_same_v<Word, float>) {
        asm volatile("" : "+f"(value));
    } else {
        asm volatile("" : "+r"(value));
    }
    return value;
}

WAVEGEMM_DEVICE int opaque_uniform(int value) { return opaque(value); }

WAVEGEMM_DEVICE int afresh(int value) { return value; }
WAVEGEMM_DEVICE int in_vector(int value) { return value; }
WAVEGEMM_DEVICE std::uint32_t settled(std::uint32_t word) { return word; }

WAVEGEMM_DEVICE int lowest_bit(std::uint32_t bits) { return __ffs(static_cast<int>(bits)) - 1; }

WAVEGEMM_DEVICE std::uint32_t shift_pair(std::uint32_t low, std::uint32_t high, std::uint32_t bits) {
    return __funnelshift_r(low, high, bits);
}

template <int B0, int B1, int B2, int B3>
WAVEGEMM_DEVICE std::uint32_t pick_bytes(std::uint32_t low, std::uint32_t high) {
    return __byte_perm(low, high, B0 | B1 << 4 | B2 << 8 | B3 << 12);
}

WAVEGEMM_DEVICE float widen(Half value) { return __half2float(value); }

WAVEGEMM_DEVICE std::uint32_t pack_f16(float low, float high) {
    std::uint32_t pair = 0;
    asm("cvt.rn.f16x2.f32 %0, %1, %2;" : "=r"(pair) : "f"(high), "f"(low));
    return pair;
}

WAVEGEMM_DEVICE float tame(float x) { return x; }

template <bool Tame = false>
WAVEGEMM_DEVICE std::uint32_t pack_bf16(float low, float high) {
    std::uint32_t pair = 0;
    asm("cvt.rn.bf16x2.f32 %0, %1, %2;" : "=r"(pair) : "f"(high), "f"(low));
    return pair;
}

inline constexpr bool widens_byte_pairs = false;
template <bool High, class Word>
Vector<float, 2> widen_byte_pair(Word word, float addend);

inline constexpr bool has_bf16_pairs = true;

#define WAVEGEMM_ON_BOTH(form) asm("{ .reg .b32 y; mov.b32 y, {%1, %1}; " form " %0, %0, y; }" : "+r"(x) : "h"(y))
template <bool F16>
WAVEGEMM_DEVICE std::uint32_t subtract_from_pair(std::uint32_t x, std::uint16_t y) {
    if constexpr (F16) WAVEGEMM_ON_BOTH("sub.rn.f16x2");
    if constexpr (!F16) WAVEGEMM_ON_BOTH("sub.rn.bf16x2");
    return x;
}
template <bool F16>
WAVEGEMM_DEVICE std::uint32_t multiply_pair(std::uint32_t x, std::uint16_t y) {
    if constexpr (F16) WAVEGEMM_ON_BOTH("mul.rn.f16x2");
    if constexpr (!F16) WAVEGEMM_ON_BOTH("mul.rn.bf16x2");
    return x;
}
#undef WAVEGEMM_ON_BOTH

inline constexpr bool has_ternary_logic = true;

WAVEGEMM_DEVICE std::uint32_t and_xor(std::uint32_t x, std::uint32_t mask, std::uint32_t flips) {
    asm("lop3.b32 %0, %0, %1, %2, (0xF0 & 0xCC) ^ 0xAA;" : "+r"(x) : "r"(mask), "r"(flips));
    return x;
}

WAVEGEMM_DEVICE std::int32_t round_to_s32(float x) { return __float2int_rn(x); }

WAVEGEMM_DEVICE std::uint32_t pack_saturated(bool is_signed, std::int32_t x0, std::int32_t x1, std::int32_t x2,
                                             std::int32_t x3) {
    std::uint32_t word = 0;
    // NOLINTNEXTLINE(bugprone-branch-clone): the check does not read assembly
    if (is_signed) {
        asm("cvt.pack.sat.s8.s32.b32 %0, %1, %2, 0;" : "=r"(word) : "r"(x3), "r"(x2));
        asm("cvt.pack.sat.s8.s32.b32 %0, %1, %2, %0;" : "+r"(word) : "r"(x1), "r"(x0));
    } else {
        asm("cvt.pack.sat.u8.s32.b32 %0, %1, %2, 0;" : "=r"(word) : "r"(x3), "r"(x2));
        asm("cvt.pack.sat.u8.s32.b32 %0, %1, %2, %0;" : "+r"(word) : "r"(x1), "r"(x0));
    }
    return word;
}

WAVEGEMM_DEVICE float exp2(float x) {
    asm("ex2.approx.ftz.f32 %0, %0;" : "+f"(x));
    return x;
}

WAVEGEMM_DEVICE float reciprocal(float x) {
    asm("rcp.approx.ftz.f32 %0, %0;" : "+f"(x));
    return x;
}

WAVEGEMM_DEVICE float fma(float x, float y, float z) { return fmaf(x, y, z); }

// ---- Dot products of two words

inline constexpr bool has_dot2_f16 = false;
inline constexpr bool has_dot2_bf16 = false;
inline constexpr bool has_dot4_s8 = true;
inline constexpr bool has_dot4_u8_s8 = true;

template <class Word>
float dot2_f16(Word a, Word b, float c) = delete;
template <class Word>
float dot2_bf16(Word a, Word b, float c) = delete;

WAVEGEMM_DEVICE std::int32_t dot4_s8(std::uint32_t a, std::uint32_t b, std::int32_t c) {
    return __dp4a(static_cast<int>(a), static_cast<int>(b), c);
}

WAVEGEMM_DEVICE std::int32_t dot4_u8_s8(std::uint32_t a, std::uint32_t b, std::int32_t c) {
    asm("dp4a.u32.s32 %0, %1, %2, %0;" : "+r"(c) : "r"(a), "r"(b));
    return c;
}

}  // namespace wavegemm::device::inline WAVEGEMM_TARGET::arch
