// Atoms on AMD's matrix instructions.
//
// These instructions give a lane several rows of one column. Each atom passes B as their first operand and A as their
// second, which computes the transpose, so that a lane holds several columns of one row of C.
#pragma once

#include "wavegemm/device/atom.hpp"

namespace wavegemm::device::inline WAVEGEMM_TARGET {

/// Calls `instruction(piece of y, piece of x)` for each Piece of the two fragments.
template <class Piece, class Operand, class Instruction>
WAVEGEMM_DEVICE void for_each_piece(const Operand& x, const Operand& y, Instruction instruction) {
    constexpr std::size_t count = sizeof(Operand) / sizeof(Piece);
    const auto x_pieces = std::bit_cast<std::array<Piece, count>>(x);
    const auto y_pieces = std::bit_cast<std::array<Piece, count>>(y);
#pragma unroll
    for (std::size_t i = 0; i < count; ++i) instruction(y_pieces[i], x_pieces[i]);
}

/// CDNA: 16 x 16, on the deepest MFMA that the target has for the type.
template <Inputs In>
struct Atom<AtomId::mfma, In> : ReadsOwnFragment {
    static constexpr int depth = 4, fragment_chunks = 1, run = 4;
    static constexpr bool unsigned_a = false;
    using Sums = Vector<Sum<In>, 4>;

    static constexpr Coord a(int lane) { return {.row = lane % 16, .column = lane / 16}; }
    static constexpr Coord b(int lane) { return a(lane); }
    static constexpr Coord c(int lane, int v) { return {.row = lane % 16, .column = lane / 16 * 4 + v}; }

    // CDNA 4 reads a tile whose lines run across K transposed, half a fragment at a time. These give the (k, piece)
    // that a lane names for the first half.
    static constexpr int piece_bytes = 8, lines_in_half = piece_bytes / element_bytes(In);
    static constexpr Coord a_across_k(int lane) {
        constexpr int pieces = 16 / lines_in_half;
        return {.row = lane / 16 * 2 * lines_in_half + lane % 16 / pieces, .column = lane % pieces};
    }
    static constexpr Coord b_across_k(int lane) { return a_across_k(lane); }

    template <class Tile>
    WAVEGEMM_DEVICE static Chunk read_across_k(int offset) {
        static_assert(Tile::swizzle(lines_in_half) == 0);
        const auto low = arch::load_lds_transposed<element_bytes(In)>(offset);
        const auto high = arch::load_lds_transposed<element_bytes(In)>(offset + lines_in_half * Tile::row_bytes);
        return Chunk{low[0], low[1], high[0], high[1]};
    }

    WAVEGEMM_DEVICE static void mma(const Fragment<1>& x, const Fragment<1>& y, Sums& sums) {
        if constexpr (In == Inputs::f32) {
            for_each_piece<float>(
                x, y, [&](auto p, auto q) { sums = __builtin_amdgcn_mfma_f32_16x16x4f32(p, q, sums, 0, 0, 0); });
        } else if constexpr (is_f16(In) && arch::architecture == Architecture::cdna4) {
            for_each_piece<Vector<arch::Half, 8>>(
                x, y, [&](auto p, auto q) { sums = __builtin_amdgcn_mfma_f32_16x16x32_f16(p, q, sums, 0, 0, 0); });
        } else if constexpr (is_f16(In)) {
            for_each_piece<Vector<arch::Half, 4>>(
                x, y, [&](auto p, auto q) { sums = __builtin_amdgcn_mfma_f32_16x16x16f16(p, q, sums, 0, 0, 0); });
        } else if constexpr (!is_integer(In) && arch::architecture == Architecture::cdna4) {
            for_each_piece<arch::Bfloat16x8>(
                x, y, [&](auto p, auto q) { sums = __builtin_amdgcn_mfma_f32_16x16x32_bf16(p, q, sums, 0, 0, 0); });
        } else if constexpr (!is_integer(In)) {
            for_each_piece<Vector<short, 4>>(
                x, y, [&](auto p, auto q) { sums = __builtin_amdgcn_mfma_f32_16x16x16bf16_1k(p, q, sums, 0, 0, 0); });
        } else if constexpr (arch::architecture == Architecture::cdna4) {
            for_each_piece<Vector<int, 4>>(
                x, y, [&](auto p, auto q) { sums = __builtin_amdgcn_mfma_i32_16x16x64_i8(p, q, sums, 0, 0, 0); });
        } else if constexpr (arch::architecture == Architecture::cdna3) {
            for_each_piece<std::int64_t>(
                x, y, [&](auto p, auto q) { sums = __builtin_amdgcn_mfma_i32_16x16x32_i8(p, q, sums, 0, 0, 0); });
        } else {
            for_each_piece<int>(
                x, y, [&](auto p, auto q) { sums = __builtin_amdgcn_mfma_i32_16x16x16i8(p, q, sums, 0, 0, 0); });
        }
    }
};

/// RDNA 3: 16 x 16 x 16. Lanes l and l + 16 both hold all 16 K elements of a row.
template <Inputs In>
struct Atom<AtomId::wmma_gfx11, In> : ReadsOwnFragment {
    static_assert(In != Inputs::f32, "WMMA has no f32 form");
    static constexpr int depth = element_bytes(In), fragment_chunks = depth, run = 1;
    static constexpr bool unsigned_a = true;
    using Sums = Vector<Sum<In>, 8>;

    static constexpr Coord a(int lane) { return {.row = lane % 16, .column = 0}; }
    static constexpr Coord b(int lane) { return a(lane); }
    static constexpr Coord c(int lane, int v) { return {.row = lane % 16, .column = 2 * v + lane / 16}; }

    WAVEGEMM_DEVICE static void mma(const Fragment<depth>& x, const Fragment<depth>& y, Sums& sums) {
        if constexpr (is_integer(In)) {
            for_each_piece<Vector<int, 4>>(x, y, [&](auto p, auto q) {
                sums = __builtin_amdgcn_wmma_i32_16x16x16_iu8_w32(true, p, In != Inputs::u8_s8, q, sums, false);
            });
        } else if constexpr (is_f16(In)) {
            for_each_piece<Vector<arch::Half, 16>>(
                x, y, [&](auto p, auto q) { sums = __builtin_amdgcn_wmma_f32_16x16x16_f16_w32(p, q, sums); });
        } else {
            for_each_piece<Vector<short, 16>>(
                x, y, [&](auto p, auto q) { sums = __builtin_amdgcn_wmma_f32_16x16x16_bf16_w32(p, q, sums); });
        }
    }
};

/// RDNA 4: 16 x 16 x 16, with half of a row's K elements in each half of the wave.
template <Inputs In>
struct Atom<AtomId::wmma_gfx12, In> : ReadsOwnFragment {
    static_assert(In != Inputs::f32, "WMMA has no f32 form");
    static constexpr int depth = 2, fragment_chunks = 1, run = 4;
    static constexpr bool unsigned_a = true;
    using Sums = Vector<Sum<In>, 8>;

    static constexpr Coord a(int lane) { return {.row = lane % 16, .column = lane / 16}; }
    static constexpr Coord b(int lane) { return a(lane); }
    static constexpr Coord c(int lane, int v) { return {.row = lane % 16, .column = lane / 16 * 8 + v}; }

    WAVEGEMM_DEVICE static void mma(const Fragment<1>& x, const Fragment<1>& y, Sums& sums) {
        if constexpr (is_integer(In)) {
            for_each_piece<Vector<int, 2>>(x, y, [&](auto p, auto q) {
                sums = __builtin_amdgcn_wmma_i32_16x16x16_iu8_w32_gfx12(true, p, In != Inputs::u8_s8, q, sums, false);
            });
        } else if constexpr (is_f16(In)) {
            for_each_piece<Vector<arch::Half, 8>>(
                x, y, [&](auto p, auto q) { sums = __builtin_amdgcn_wmma_f32_16x16x16_f16_w32_gfx12(p, q, sums); });
        } else {
            for_each_piece<Vector<short, 8>>(
                x, y, [&](auto p, auto q) { sums = __builtin_amdgcn_wmma_f32_16x16x16_bf16_w32_gfx12(p, q, sums); });
        }
    }
};

}  // namespace wavegemm::device::inline WAVEGEMM_TARGET
