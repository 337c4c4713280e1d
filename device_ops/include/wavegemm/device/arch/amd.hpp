// Waves, memory and arithmetic on AMD GPUs. arch/nvidia.hpp has the same names.
#pragma once

#include <array>
#include <type_traits>

#include "wavegemm/device/architecture.hpp"
#include "wavegemm/device/launch_shape.hpp"
#include "wavegemm/device/numbers.hpp"
#include "wavegemm/device/vector.hpp"

// A CPU model of the GPU defines these two to see the accesses. `kind` is `read`, `write` or `constant`.
#ifndef WAVEGEMM_OBSERVE_GLOBAL
#define WAVEGEMM_OBSERVE_GLOBAL(kind, address, bytes) static_cast<void>(0)
#define WAVEGEMM_OBSERVE_LDS(kind, offset, bytes) static_cast<void>(0)
#endif

// A pointer that was loaded from memory is generic, and the compiler would use slow flat accesses for it.
#ifdef __AMDGCN__
#define WAVEGEMM_IN_SPACE(space, type, pointer) ((__attribute__((address_space(space))) type*)(pointer))
#else
#define WAVEGEMM_IN_SPACE(space, type, pointer) ((type*)(pointer))
#endif
#define WAVEGEMM_IN_GLOBAL(type, pointer) WAVEGEMM_IN_SPACE(1, type, pointer)
#define WAVEGEMM_IN_CONSTANT(type, pointer) WAVEGEMM_IN_SPACE(4, type, pointer)

/// Marks a kernel argument whose address `arch::argument_address` will take.
#define WAVEGEMM_ADDRESSED
#define WAVEGEMM_LAUNCH_BOUNDS(threads, waves_per_simd) __launch_bounds__(threads, waves_per_simd)

namespace wavegemm::device::inline WAVEGEMM_TARGET::arch {

#ifdef __amdgcn_processor__
inline constexpr Architecture architecture = architecture_of(__amdgcn_processor__);
#else
inline constexpr Architecture architecture = Architecture::gcn;  // the host pass, which emits no device code
#endif
inline constexpr int wave_size = wave_size_of(architecture);

/// A global access of any width may have any address.
inline constexpr bool unaligned_access = true;

using Half = _Float16;

#if defined(__AMDGCN__) && defined(__gfx950__)
using Bfloat16x8 = Vector<__bf16, 8>;
#else
using Bfloat16x8 = Vector<short, 8>;  // not every host compiler has __bf16
#endif

// ---- Launching

/// HIP takes a kernel's untyped address. Converting only at the call lets a CPU model of HIP see the kernel's type.
template <class Function>
struct KernelAddress {
    Function* function;

    operator const void*() const { return reinterpret_cast<const void*>(function); }
};

/// Launches a kernel of one argument. It returns its own status, which <<<>>> would mix with the caller's last error.
template <class Function>
hipError_t launch(Function* kernel, void* argument, LaunchShape shape, hipStream_t stream) {
    return hipLaunchKernel(KernelAddress<Function>{kernel}, dim3(shape.workgroups), dim3(shape.threads), &argument,
                           shape.lds_bytes, stream);
}

/// On NVIDIA such a kernel may start once all workgroups of the one ahead of it have ended or let it. It must then wait
/// for that one to end before it relies on its results.
WAVEGEMM_DEVICE void wait_for_turn() {}
WAVEGEMM_DEVICE void let_next_start() {}

// ---- Waves

/// The workgroup's number in its grid, such that near numbers tend to share an L2 cache. CDNA 3 and 4 deal workgroups
/// in turn to eight dies with a cache each. They get runs of only 32 numbers, so that no die gets all the long tiles.
WAVEGEMM_DEVICE std::uint32_t workgroup() {
    if constexpr (architecture != Architecture::cdna3 && architecture != Architecture::cdna4) return blockIdx.x;
    constexpr std::uint32_t dies = 8, round = dies * 32;
    const std::uint32_t first = blockIdx.x / round * round;
    const auto count = smaller<std::uint32_t>(gridDim.x - first, round);
    const std::uint32_t die = blockIdx.x % dies;
    return first + die * (count / dies) + smaller(die, count % dies) + blockIdx.x % round / dies;
}

WAVEGEMM_DEVICE std::uint32_t thread() { return threadIdx.x; }
WAVEGEMM_DEVICE int lane() { return static_cast<int>(thread() % wave_size); }

/// A value that all lanes share, in a scalar register. It may be called where they diverge.
WAVEGEMM_DEVICE int uniform(int value) {
#ifdef __AMDGCN__
    value = __builtin_amdgcn_readfirstlane(value);
#endif
    return value;
}

/// The wave's number in its workgroup.
WAVEGEMM_DEVICE int wave() { return __builtin_amdgcn_readfirstlane(static_cast<int>(thread() / wave_size)); }

/// The same, for a kernel that derives much from it. On NVIDIA only this one gets the scalar registers, for a shuffle.
WAVEGEMM_DEVICE int scalar_wave() { return wave(); }

/// The number of lanes for which `predicate` holds.
template <class Bool>
WAVEGEMM_DEVICE int count_lanes(Bool predicate) {
    if constexpr (wave_size == 64) {
        return __builtin_popcountll(__builtin_amdgcn_ballot_w64(predicate));
    } else {
        return __builtin_popcount(__builtin_amdgcn_ballot_w32(predicate));
    }
}

WAVEGEMM_DEVICE int from_lane(int value, int source) { return __builtin_amdgcn_ds_bpermute(source * 4, value); }

/// Orders the LDS accesses of one wave's lanes.
WAVEGEMM_DEVICE void sync_wave() {
    __builtin_amdgcn_fence(__ATOMIC_RELEASE, "wavefront");
    __builtin_amdgcn_wave_barrier();
    __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "wavefront");
}

/// Orders the workgroup's LDS accesses, and leaves global loads in flight.
WAVEGEMM_DEVICE void sync_workgroup() {
#if defined(__AMDGCN__) && __clang_major__ < 19
    // It has no fence for LDS alone, and on gfx11 even its plain barrier waits for all loads.
    if constexpr (architecture == Architecture::rdna4) {
        asm volatile("s_wait_dscnt 0\n s_barrier_signal -1\n s_barrier_wait -1" ::: "memory");
    } else {
        asm volatile("s_waitcnt lgkmcnt(0)\n s_barrier" ::: "memory");
    }
#else
    __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup", "local");
    __builtin_amdgcn_s_barrier();
    __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup", "local");
#endif
}

/// The compiler moves no instruction across it.
WAVEGEMM_DEVICE void keep_order() { __builtin_amdgcn_sched_barrier(0); }

/// The same value, which the compiler must take for a new one. What is derived from it is then computed on the spot,
/// and is not hoisted out of a loop into registers that a rare path would hold for ever.
template <class Word>
WAVEGEMM_DEVICE Word opaque(Word value) {
#ifdef __AMDGCN__
    asm volatile("" : "+v"(value));
#endif
    return value;
}

/// The same for a value that all lanes share.
WAVEGEMM_DEVICE int opaque_uniform(int value) { return uniform(opaque(value)); }

/// The same two, where they are needed only to spare the scalar registers.
WAVEGEMM_DEVICE int afresh(int value) { return opaque_uniform(value); }
WAVEGEMM_DEVICE int in_vector(int value) { return opaque(value); }

/// The same word, which the compiler must make whole and not half by half. It may still move or drop it.
WAVEGEMM_DEVICE std::uint32_t settled(std::uint32_t word) {
#ifdef __AMDGCN__
    asm("" : "+v"(word));
#endif
    return word;
}

// ---- Memory

template <class T>
WAVEGEMM_DEVICE T load(const std::byte* address) {
    WAVEGEMM_OBSERVE_GLOBAL(read, address, sizeof(T));
    T value;
    __builtin_memcpy(&value, WAVEGEMM_IN_GLOBAL(const std::byte, address), sizeof(T));
    return value;
}

/// Loads the chunk at base + offset if it is `wanted`, and otherwise leaves anything in it. A chunk at `base` itself
/// must be readable: loading that instead costs less than a branch.
WAVEGEMM_DEVICE void load_if(bool wanted, Chunk& chunk, const std::byte* base, std::uint32_t offset) {
    chunk = load<Chunk>(base + (wanted ? offset : 0));
}

template <class T>
WAVEGEMM_DEVICE void store(std::byte* address, T value) {
    WAVEGEMM_OBSERVE_GLOBAL(write, address, sizeof(T));
    __builtin_memcpy(WAVEGEMM_IN_GLOBAL(std::byte, address), &value, sizeof(T));
}

template <class T>
WAVEGEMM_DEVICE void store_if(bool wanted, std::byte* address, T value) {
    if (wanted) store(address, value);
}

/// Starts the cache line of a readable byte on its way to L2. Here only a load could, which the wave would wait for.
WAVEGEMM_DEVICE void prefetch(const std::byte* /*address*/) {}

/// A wave waits for its loads by their number, and not by name. If the compiler sees any way round a loaded value's
/// use, it later waits for all that are in flight. `await` settles the matter on the spot.
inline constexpr bool counts_loads = true;

template <class T>
WAVEGEMM_DEVICE void await(T& value) {
    value = opaque(value);
}

/// Reads what does not change during the kernel. If all lanes read one address, the value lands in scalar registers.
template <class T>
WAVEGEMM_DEVICE T load_constant(const T* address) {
    WAVEGEMM_OBSERVE_GLOBAL(constant, address, sizeof(T));
    struct {
        std::uint32_t words[sizeof(T) / 4];
    } copy;
#pragma unroll
    for (std::size_t i = 0; i < sizeof(T) / 4; ++i) {
        using Word = std::uint32_t __attribute__((may_alias));
        copy.words[i] = WAVEGEMM_IN_CONSTANT(const Word, address)[i];
    }
    return std::bit_cast<T>(copy);
}

/// The address of the kernel's first argument. Taking it with & would copy the argument to scratch memory.
template <class T>
WAVEGEMM_DEVICE const T* argument_address(const T& /*first_argument*/) {
    return (const T*)__builtin_amdgcn_kernarg_segment_ptr();
}

WAVEGEMM_DEVICE std::byte* lds_address(int offset) {
    HIP_DYNAMIC_SHARED(Chunk, wavegemm_lds)
    return reinterpret_cast<std::byte*>(wavegemm_lds) + offset;
}

/// `offset` counts bytes of the launch's dynamic LDS, and is a multiple of T's size.
template <class T>
WAVEGEMM_DEVICE T load_lds(int offset) {
    WAVEGEMM_OBSERVE_LDS(read, offset, sizeof(T));
#ifdef __AMDGCN__
    // Before an untyped read, the compiler would wait for every copy that is on its way to LDS.
    using Typed = T __attribute__((may_alias));
    return *reinterpret_cast<const Typed*>(lds_address(offset));
#else
    T value;
    __builtin_memcpy(&value, lds_address(offset), sizeof(T));
    return value;
#endif
}

template <class T>
WAVEGEMM_DEVICE void store_lds(int offset, T value) {
    WAVEGEMM_OBSERVE_LDS(write, offset, sizeof(T));
    __builtin_memcpy(reinterpret_cast<T*>(lds_address(offset)), &value, sizeof(T));
}

/// The compiler waits for every copy that is on its way to LDS before a read, unless that has alias information, as a
/// restricted pointer gives it.
template <int ElementBytes, class Piece>
WAVEGEMM_DEVICE Piece read_transposed(Piece* __restrict__ lds) {
    if constexpr (ElementBytes == 1) {
        return __builtin_amdgcn_ds_read_tr8_b64_v2i32(WAVEGEMM_IN_SPACE(3, Piece, lds));
    } else {
        return __builtin_amdgcn_ds_read_tr16_b64_v4i16(WAVEGEMM_IN_SPACE(3, Piece, lds));
    }
}

/// On CDNA 4, every lane names 8 bytes. In each run of 16 lanes these make lines of 16 elements, and a lane gets the
/// element at its own position in each line.
template <int ElementBytes>
WAVEGEMM_DEVICE Words<2> load_lds_transposed(int offset) {
    static_assert(ElementBytes <= 2);
    using Piece = std::conditional_t<ElementBytes == 1, Vector<int, 2>, Vector<short, 4>>;
    return std::bit_cast<Words<2>>(read_transposed<ElementBytes>(reinterpret_cast<Piece*>(lds_address(offset))));
}

/// Copies the chunks at offsets `from`, `from + step` ... below `to`, from `base` to LDS at `lds`. They have arrived
/// after `finish` and `wait_for_copies`. Several copies may be under way at once.
class ChunkCopy {
public:
    /// It finishes the copy before.
    WAVEGEMM_DEVICE void start(int lds, const std::byte* base, int from, int to, int step) {
        finish();
        lds_ = lds;
        base_ = base;
        from_ = from;
        to_ = to;
        step_ = step;
        load_batch();
    }

    WAVEGEMM_DEVICE void finish() {
#pragma unroll 1
        while (from_ < to_) {
#pragma unroll
            for (Chunk& chunk : chunks_) await(chunk);
#pragma unroll
            for (int i = 0; i < batch; ++i, from_ += step_) {
                if (from_ < to_) store_lds(lds_ + from_, chunks_[i]);
            }
            load_batch();
        }
    }

private:
    static constexpr int batch = 4;

    WAVEGEMM_DEVICE void load_batch() {
#pragma unroll
        for (int i = 0; i < batch; ++i) {
            if (from_ + i * step_ < to_) chunks_[i] = load<Chunk>(base_ + from_ + i * step_);
        }
    }

    const std::byte* base_ = nullptr;
    int lds_ = 0, from_ = 0, to_ = 0, step_ = 0;
    Chunk chunks_[batch]{};
};

WAVEGEMM_DEVICE void wait_for_copies() {}

// ---- Buffers. Not every ROCm's compiler has builtins for these two, so they go by the names of their intrinsics.

#ifdef __AMDGCN__
__device__ Chunk raw_buffer_load(Chunk descriptor, std::uint32_t offset, std::uint32_t scalar_offset,
                                 int cache_policy) __asm("llvm.amdgcn.raw.buffer.load.v4i32");
__device__ void raw_buffer_load_lds(Chunk descriptor, __attribute__((address_space(3))) std::byte* lds, int bytes,
                                    std::uint32_t offset, std::uint32_t scalar_offset, int more_offset,
                                    int cache_policy) __asm("llvm.amdgcn.raw.buffer.load.lds");
#endif

/// All lanes must share both.
WAVEGEMM_DEVICE Chunk buffer_of(const std::byte* base, std::uint32_t bytes) {
    constexpr std::uint32_t rdna_format = architecture == Architecture::rdna2 ? 0x31014000 : 0x31004000;
    const auto address = std::bit_cast<Words<2>>(base);
    return Chunk{address[0], address[1], bytes, wave_size == 64 ? 0x00020000 : rdna_format};
}

/// Loads a chunk with no vector arithmetic on its address. All lanes share `base` and `more`, and the two offsets must
/// add up to less than 2^32. Like other loads, it relies on the driver's unaligned mode.
WAVEGEMM_DEVICE Chunk load_from_buffer(const std::byte* base, std::uint32_t offset, std::uint32_t more) {
    return std::bit_cast<Chunk>(raw_buffer_load(buffer_of(base, UINT32_MAX), offset, more, 0));
}

/// On CDNA 4, starts to copy each lane's chunk at `offset` in a buffer of `bytes` to LDS, where the wave's chunks lie
/// side by side from `lds` on. A chunk outside the buffer becomes zeros.
template <class Offset>
WAVEGEMM_DEVICE void copy_wave_to_lds(int lds, const std::byte* base, std::uint32_t bytes, Offset offset) {
    raw_buffer_load_lds(buffer_of(base, bytes), WAVEGEMM_IN_SPACE(3, std::byte, lds_address(lds)), sizeof(Chunk),
                        offset, 0, 0, 0);
}

WAVEGEMM_DEVICE void close_copy_group() {}

/// The barrier that follows would wait for all copies anyway.
template <int InFlight>
WAVEGEMM_DEVICE void wait_for_copy_groups() {
    static_assert(InFlight == 0);
    __builtin_amdgcn_s_waitcnt(0x0F70);  // on CDNA, vmcnt(0)
}

/// On CDNA, the same as `sync_workgroup`, whose fence would wait for all copies to LDS. This one leaves each wave's
/// latest `InFlight` under way.
template <int InFlight>
WAVEGEMM_DEVICE void sync_workgroup_during_copies() {
    static_assert(InFlight < 16);
    __builtin_amdgcn_fence(__ATOMIC_RELEASE, "wavefront");
    __builtin_amdgcn_s_waitcnt(0x0070 | InFlight);  // vmcnt(InFlight) lgkmcnt(0)
    __builtin_amdgcn_s_barrier();
    __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "wavefront");
}

// ---- Arithmetic

WAVEGEMM_DEVICE int lowest_bit(std::uint32_t bits) { return __builtin_ctz(bits); }

/// The low word of (high, low) >> (bits % 32).
WAVEGEMM_DEVICE std::uint32_t shift_pair(std::uint32_t low, std::uint32_t high, std::uint32_t bits) {
    return static_cast<std::uint32_t>((std::uint64_t{high} << 32 | low) >> bits % 32);
}

/// Picks four of the eight bytes of `low` (0 to 3) and `high` (4 to 7), lowest first.
template <int B0, int B1, int B2, int B3>
WAVEGEMM_DEVICE std::uint32_t pick_bytes(std::uint32_t low, std::uint32_t high) {
    return __builtin_amdgcn_perm(high, low, B0 | B1 << 8 | B2 << 16 | B3 << 24);
}

WAVEGEMM_DEVICE float widen(Half value) { return static_cast<float>(value); }

/// The same number, or a NaN whose low bits are zeros. The NaN that arithmetic makes of such numbers are also `Tame`.
WAVEGEMM_DEVICE float tame(float x) { return __builtin_isnan(x) != 0 ? __builtin_nanf("") : x; }

/// These two round to nearest, ties to even.
WAVEGEMM_DEVICE std::uint32_t pack_f16(float low, float high) {
    return std::bit_cast<std::uint32_t>(Vector<Half, 2>{static_cast<Half>(low), static_cast<Half>(high)});
}

template <bool Tame = false, class Float>
WAVEGEMM_DEVICE std::uint32_t pack_bf16(Float low, Float high) {
#if defined(__AMDGCN__) && defined(__gfx950__)
    return std::bit_cast<std::uint32_t>(Vector<__bf16, 2>{static_cast<__bf16>(low), static_cast<__bf16>(high)});
#else
    const auto rounded = [](float x) {
        const auto bits = std::bit_cast<std::uint32_t>(x);
        return !Tame && __builtin_isnan(x) != 0 ? 0x7FFF0000U : bits + 0x7FFFU + (bits >> 16 & 1U);
    };
    return pick_bytes<2, 3, 6, 7>(rounded(low), rounded(high));
#endif
}

/// Arithmetic with one number on both halves of a word: f16, or if the target has it, bf16.
inline constexpr bool has_bf16_pairs = false;
template <bool F16>
    requires F16
WAVEGEMM_DEVICE std::uint32_t subtract_from_pair(std::uint32_t x, std::uint16_t y) {
    const auto [p, q] = std::bit_cast<std::array<Vector<Half, 2>, 2>>(Words<2>{x, pick_bytes<0, 1, 0, 1>(y, 0)});
    return std::bit_cast<std::uint32_t>(
        Vector<Half, 2>{static_cast<Half>(p[0] - q[0]), static_cast<Half>(p[1] - q[1])});
}
template <bool F16>
    requires F16
WAVEGEMM_DEVICE std::uint32_t multiply_pair(std::uint32_t x, std::uint16_t y) {
    const auto [p, q] = std::bit_cast<std::array<Vector<Half, 2>, 2>>(Words<2>{x, pick_bytes<0, 1, 0, 1>(y, 0)});
    return std::bit_cast<std::uint32_t>(
        Vector<Half, 2>{static_cast<Half>(p[0] * q[0]), static_cast<Half>(p[1] * q[1])});
}

/// Two bytes of a word, which hold numbers below 16, plus `addend`. As an fp8, such a byte counts in 512ths.
inline constexpr bool widens_byte_pairs = architecture == Architecture::cdna4;
template <bool High, class Word>
WAVEGEMM_DEVICE auto widen_byte_pair(Word word, float addend) {
    return __builtin_amdgcn_cvt_pk_f32_fp8(word, High) * 512.F + addend;
}

/// Whether `and_xor` is one instruction.
inline constexpr bool has_ternary_logic = architecture == Architecture::cdna4;

WAVEGEMM_DEVICE std::uint32_t and_xor(std::uint32_t x, std::uint32_t mask, std::uint32_t flips) {
    return (x & mask) ^ flips;
}

/// Rounds to nearest, ties to even, and saturates. NaN gives 0.
WAVEGEMM_DEVICE std::int32_t round_to_s32(float x) {
    if (x >= 0x1p31F) return INT32_MAX;
    return __builtin_isnan(x) != 0 ? 0 : static_cast<std::int32_t>(__builtin_rintf(x < -0x1p31F ? -0x1p31F : x));
}

/// Clamps four values to s8 or u8, and packs them lowest first.
WAVEGEMM_DEVICE std::uint32_t pack_saturated(bool is_signed, std::int32_t x0, std::int32_t x1, std::int32_t x2,
                                             std::int32_t x3) {
    const int lowest = is_signed ? -128 : 0;
    const auto clamped = [lowest](std::int32_t x) {
        return static_cast<std::uint32_t>(smaller(larger(x, lowest), lowest + 255));
    };
    return pick_bytes<0, 1, 4, 5>(pick_bytes<0, 4, 0, 0>(clamped(x0), clamped(x1)),
                                  pick_bytes<0, 4, 0, 0>(clamped(x2), clamped(x3)));
}

/// Each is within two units in the last place, and may flush a subnormal result to zero.
WAVEGEMM_DEVICE float exp2(float x) { return __builtin_amdgcn_exp2f(x); }
WAVEGEMM_DEVICE float reciprocal(float x) { return __builtin_amdgcn_rcpf(x); }

WAVEGEMM_DEVICE float fma(float x, float y, float z) { return __builtin_fmaf(x, y, z); }

// ---- Dot products of two words. Each may be called only where its flag is set.

inline constexpr bool has_dot4_u8_s8 = architecture == Architecture::rdna3 || architecture == Architecture::rdna4;
inline constexpr bool has_dot2_bf16 = has_dot4_u8_s8 || architecture == Architecture::cdna4;
#if defined(__gfx906__) || defined(__gfx908__) || defined(__gfx1011__) || defined(__gfx1012__) ||   \
    defined(__gfx1030__) || defined(__gfx1031__) || defined(__gfx1032__) || defined(__gfx1033__) || \
    defined(__gfx1034__) || defined(__gfx1035__) || defined(__gfx1036__)
inline constexpr bool has_dot4_s8 = true;
#else
inline constexpr bool has_dot4_s8 = architecture != Architecture::gcn && architecture != Architecture::rdna2;
#endif
inline constexpr bool has_dot2_f16 = has_dot4_s8;

template <class Word>
WAVEGEMM_DEVICE float dot2_f16(Word a, Word b, float c) {
    using Pair = Vector<Half, 2>;
    return __builtin_amdgcn_fdot2(std::bit_cast<Pair>(a), std::bit_cast<Pair>(b), c, false);
}

template <class Word>
WAVEGEMM_DEVICE float dot2_bf16(Word a, Word b, float c) {
    using Pair = Vector<short, 2>;
    return __builtin_amdgcn_fdot2_f32_bf16(std::bit_cast<Pair>(a), std::bit_cast<Pair>(b), c, false);
}

template <class Word>
WAVEGEMM_DEVICE std::int32_t dot4_s8(Word a, Word b, std::int32_t c) {
    if constexpr (has_dot4_u8_s8) {
        return __builtin_amdgcn_sudot4(true, std::bit_cast<int>(a), true, std::bit_cast<int>(b), c, false);
    } else {
        return __builtin_amdgcn_sdot4(std::bit_cast<int>(a), std::bit_cast<int>(b), c, false);
    }
}

template <class Word>
WAVEGEMM_DEVICE std::int32_t dot4_u8_s8(Word a, Word b, std::int32_t c) {
    return __builtin_amdgcn_sudot4(false, std::bit_cast<int>(a), true, std::bit_cast<int>(b), c, false);
}

}  // namespace wavegemm::device::inline WAVEGEMM_TARGET::arch
