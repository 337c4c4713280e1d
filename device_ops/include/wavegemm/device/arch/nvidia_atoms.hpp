// The atoms on NVIDIA's mma.sync.
#pragma once

#include "wavegemm/device/atom.hpp"

namespace wavegemm::device::inline WAVEGEMM_TARGET {

/// 16 x 8 x 32 bytes, added to four sums. The f32 forms would narrow their inputs, so f32 is widened to f64, which the
/// tensor cores multiply as fast as the vector units do f32.
template <Inputs In, class Term>
WAVEGEMM_DEVICE void mma_sync(const Chunk& x, const Words<2>& y, Term* sums) {
#define WAVEGEMM_MMA_SYNC(form, sum, in)                                                            \
    asm("mma.sync.aligned." form " {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};" \
        : sum(sums[0]), sum(sums[1]), sum(sums[2]), sum(sums[3])                                    \
        : in(of(x[0])), in(of(x[1])), in(of(x[2])), in(of(x[3])), in(of(y[0])), in(of(y[1])))
    const auto of = [](std::uint32_t word) {
        if constexpr (In == Inputs::f32) {
            return double{std::bit_cast<float>(word)};
        } else {
            return word;
        }
    };
    // NOLINTNEXTLINE(bugprone-branch-clone): the check does not read assembly
    if constexpr (In == Inputs::u8_s8) {
        WAVEGEMM_MMA_SYNC("m16n8k32.row.col.s32.u8.s8.s32", "+r", "r");
    } else if constexpr (is_integer(In)) {
        WAVEGEMM_MMA_SYNC("m16n8k32.row.col.s32.s8.s8.s32", "+r", "r");
    } else if constexpr (In == Inputs::f32) {
        WAVEGEMM_MMA_SYNC("m16n8k8.row.col.f64.f64.f64.f64", "+d", "d");
    } else if constexpr (is_f16(In)) {
        WAVEGEMM_MMA_SYNC("m16n8k16.row.col.f32.f16.f16.f32", "+f", "r");
    } else {
        WAVEGEMM_MMA_SYNC("m16n8k16.row.col.f32.bf16.bf16.f32", "+f", "r");
    }
#undef WAVEGEMM_MMA_SYNC
}

/// 16 x 16 x 32 bytes, as two instructions.
template <Inputs In>
struct Atom<AtomId::mma_sync, In> {
    static constexpr int depth = 2, fragment_chunks = 1, run = 2;
    static constexpr bool unsigned_a = true;
    using Sums = std::array<std::conditional_t<In == Inputs::f32, double, Sum<In>>, 8>;

    // ldmatrix takes one chunk's address from each lane, and deals the words of eight chunks to the whole wave.
    static constexpr Coord a(int lane) { return {.row = lane % 16, .column = lane / 16}; }
    static constexpr Coord b(int lane) { return {.row = lane / 16 * 8 + lane % 8, .column = lane / 8 % 2}; }
    static constexpr WordSource source(int lane, int w) { return {.lane = 8 * w + lane / 4, .word = lane % 4}; }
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

    // A tile whose lines run across K is read transposed, or if it is f32 word by word. These give the (k, chunk) or
    // the (k, word) that a lane names.
    static constexpr Coord a_across_k(int lane) { return In == Inputs::f32 ? Coord{lane % 4, lane / 4} : b(lane); }
    static constexpr Coord b_across_k(int lane) { return In == Inputs::f32 ? a_across_k(lane) : a(lane); }

    template <class Tile, bool OfA>
    WAVEGEMM_DEVICE static Chunk read_words(int offset) {
        Chunk words;
#pragma unroll
        for (int w = 0; w < 4; ++w) {
            const Coord more = OfA ? a(8 * w) : b(8 * w);
            words[w] = arch::load_lds<std::uint32_t>(Tile::moved(offset, 4 * more.column, 4 * more.row));
        }
        return words;
    }

    WAVEGEMM_DEVICE static Chunk read_across_k(int offset) {
        Chunk words;
        WAVEGEMM_LDMATRIX(".trans");
        return words;
    }
#undef WAVEGEMM_LDMATRIX

    WAVEGEMM_DEVICE static void mma(const Fragment<1>& x, const Fragment<1>& y, Sums& sums) {
#pragma unroll
        for (int half = 0; half < 2; ++half) mma_sync<In>(x[0], {y[0][2 * half], y[0][2 * half + 1]}, &sums[4 * half]);
    }
};

/// 8 x 16 x 64 bytes, for few rows. B takes the instruction's wider side, so a lane brings a chunk of each of two
/// columns, eight apart. Rows are dealt so that neighbouring lanes read other banks.
template <Inputs In>
struct Atom<AtomId::mma_sync_8, In> : ReadsOwnFragment {
    static_assert(element_bytes(In) == 2);
    static constexpr int depth = 4, fragment_chunks = 1, run = 1;
    static constexpr bool unsigned_a = false;
    using Sums = std::array<float, 4>;

    static constexpr Coord a(int lane) { return {.row = lane / 4 % 2 * 4 + lane / 8, .column = lane % 4}; }
    static constexpr Coord b(int lane) { return {.row = lane / 4, .column = lane % 4}; }
    static constexpr Coord c(int lane, int v) { return {.row = lane % 4 + v % 2 * 4, .column = lane / 4 + v / 2 * 8}; }

    WAVEGEMM_DEVICE static void mma(const Fragment<1>& x, const Fragment<2>& y, Sums& sums) {
#pragma unroll
        for (int w = 0; w < 4; w += 2)
            mma_sync<In>({y[0][w], y[1][w], y[0][w + 1], y[1][w + 1]}, {x[0][w], x[0][w + 1]}, sums.data());
    }
};

}  // namespace wavegemm::device::inline WAVEGEMM_TARGET
