// The atom on NVIDIA's mma.sync.
#pragma once

#include "wavegemm/device/atom.hpp"

namespace wavegemm::device::inline WAVEGEMM_TARGET {

/// 16 x 16 x 32 bytes, as two instructions of 8 columns each.
template <Inputs In>
struct Atom<AtomId::mma_sync, In> {
    static_assert(In != Inputs::f32, "the tensor cores would narrow f32 inputs");
    static constexpr int depth = 2, fragment_chunks = 1, run = 2;
    static constexpr bool unsigned_a = true;
    using Sums = std::array<Sum<In>, 8>;

    // ldmatrix takes one chunk's address from each lane, and deals the words of eight chunks to the whole wave.
    static constexpr Coord a(int lane) { return {.row = lane % 16, .column = lane / 16}; }
    static constexpr Coord b(int lane) { return {.row = lane / 16 * 8 + lane % 8, .column = lane / 8 % 2}; }
    static constexpr Coord c(int lane, int v) {
        return {.row = lane / 4 + v / 2 % 2 * 8, .column = lane % 4 * 2 + v % 2 + v / 4 * 8};
    }

#define WAVEGEMM_LDMATRIX(transposed)                                                                   \
    asm volatile("ldmatrix.sync.aligned.m8n8.x4" transposed ".shared.b16 {%0, %1, %2, %3}, [%4];"       \
                 : "=r"(words[0]), "=r"(words[1]), "=r"(words[2]), "=r"(words[3])                       \
                 : "r"(static_cast<std::uint32_t>(__cvta_generic_to_shared(arch::lds_address(offset)))) \
                 : "memory")

    WAVEGEMM_DEVICE static Chunk read(int offset) {
        Chunk words;
        WAVEGEMM_LDMATRIX("");
        return words;
    }

    // A 16-bit tile whose lines run across K is read transposed. These give the (k, chunk) that a lane names.
    static constexpr Coord a_across_k(int lane) { return b(lane); }
    static constexpr Coord b_across_k(int lane) { return a(lane); }

    WAVEGEMM_DEVICE static Chunk read_across_k(int offset) {
        Chunk words;
        WAVEGEMM_LDMATRIX(".trans");
        return words;
    }
#undef WAVEGEMM_LDMATRIX

#define WAVEGEMM_MMA_SYNC(form, sum)                                                                     \
    asm("mma.sync.aligned." form " {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"      \
        : sum(sums[4 * half]), sum(sums[4 * half + 1]), sum(sums[4 * half + 2]), sum(sums[4 * half + 3]) \
        : "r"(x[0][0]), "r"(x[0][1]), "r"(x[0][2]), "r"(x[0][3]), "r"(y[0][2 * half]), "r"(y[0][2 * half + 1]))

    WAVEGEMM_DEVICE static void mma(const Fragment<1>& x, const Fragment<1>& y, Sums& sums) {
#pragma unroll
        for (int half = 0; half < 2; ++half) {
            if constexpr (In == Inputs::s8) {
                WAVEGEMM_MMA_SYNC("m16n8k32.row.col.s32.s8.s8.s32", "+r");
            } else if constexpr (In == Inputs::u8_s8) {
                WAVEGEMM_MMA_SYNC("m16n8k32.row.col.s32.u8.s8.s32", "+r");
            } else {
                WAVEGEMM_MMA_SYNC("m16n8k16.row.col.f32.bf16.bf16.f32", "+f");
            }
        }
    }
#undef WAVEGEMM_MMA_SYNC
};

}  // namespace wavegemm::device::inline WAVEGEMM_TARGET
