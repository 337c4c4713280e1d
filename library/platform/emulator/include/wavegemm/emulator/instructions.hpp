// The instructions that only some targets have, and the lane layouts of the matrix ones. The layouts are written apart
// from the kernels' atoms on purpose: shared code would let a wrong layout confirm itself.
#pragma once

#include <array>
#include <string_view>

namespace wavegemm::emulator {

/// A set of instruction sets.
enum Isa : unsigned {
    plain = 0,
    cdna2 = 1,
    cdna3 = 2,
    cdna4 = 4,
    rdna3 = 8,
    rdna4 = 16,
    dots_only = 32,  // gfx906, gfx908, gfx103x
};

struct Instruction {
    std::string_view mnemonic;
    unsigned isas;
};

enum class Element { f32, bf16, f16, i8 };
enum class Layout { mfma, wmma_rdna3, wmma_rdna4 };

/// D (16 x 16) = A (16 x k) * B (k x 16) + C.
struct MatrixInstruction : Instruction {
    Layout layout;
    Element element;
    int k;

    struct Place {
        int row, column;
    };

    [[nodiscard]] constexpr int lanes() const { return layout == Layout::mfma ? 64 : 32; }
    [[nodiscard]] constexpr int sums_in_lane() const { return 256 / lanes(); }
    [[nodiscard]] constexpr int elements_in_lane() const { return layout == Layout::wmma_rdna3 ? k : 16 * k / lanes(); }
    [[nodiscard]] constexpr int element_bytes() const {
        if (element == Element::i8) return 1;
        return element == Element::f32 ? 4 : 2;
    }

    /// The k of element `e` of a lane's A or B. Its row of A, or column of B, is lane % 16.
    [[nodiscard]] constexpr int k_of(int lane, int e) const {
        if (layout == Layout::wmma_rdna3) return e;
        if (layout == Layout::wmma_rdna4 && element != Element::i8) return 8 * (e / 4) + 4 * (lane / 16) + e % 4;
        return elements_in_lane() * (lane / 16) + e;
    }

    /// The element of C and D in a lane's register `r`.
    [[nodiscard]] constexpr Place place_of(int lane, int r) const {
        if (layout == Layout::wmma_rdna3) return {.row = 2 * r + lane / 16, .column = lane % 16};
        return {.row = sums_in_lane() * (lane / 16) + r, .column = lane % 16};
    }
};

namespace instruction {

inline constexpr unsigned cdna = cdna2 | cdna3 | cdna4;

inline constexpr Instruction load_to_lds{"buffer_load_dwordx4 lds", cdna4};
inline constexpr Instruction transposed_read_8{"ds_read_b64_tr_b8", cdna4};
inline constexpr Instruction transposed_read_16{"ds_read_b64_tr_b16", cdna4};
inline constexpr Instruction widen_ocp_fp8{"v_cvt_pk_f32_fp8", cdna4};
inline constexpr Instruction dot2_f16{"v_dot2_f32_f16", cdna | rdna3 | rdna4 | dots_only};
inline constexpr Instruction dot2_bf16{"v_dot2_f32_bf16", cdna4 | rdna3 | rdna4};
inline constexpr Instruction dot4_i8{"v_dot4_i32_i8", cdna | dots_only};
inline constexpr Instruction dot4_iu8{"v_dot4_i32_iu8", rdna3 | rdna4};

inline constexpr MatrixInstruction mfma_f32{{"v_mfma_f32_16x16x4_f32", cdna}, Layout::mfma, Element::f32, 4};
inline constexpr MatrixInstruction mfma_bf16_16{{"v_mfma_f32_16x16x16_bf16", cdna}, Layout::mfma, Element::bf16, 16};
inline constexpr MatrixInstruction mfma_bf16_32{{"v_mfma_f32_16x16x32_bf16", cdna4}, Layout::mfma, Element::bf16, 32};
inline constexpr MatrixInstruction mfma_f16_16{{"v_mfma_f32_16x16x16_f16", cdna}, Layout::mfma, Element::f16, 16};
inline constexpr MatrixInstruction mfma_f16_32{{"v_mfma_f32_16x16x32_f16", cdna4}, Layout::mfma, Element::f16, 32};
inline constexpr MatrixInstruction mfma_i8_16{{"v_mfma_i32_16x16x16i8", cdna2}, Layout::mfma, Element::i8, 16};
inline constexpr MatrixInstruction mfma_i8_32{{"v_mfma_i32_16x16x32_i8", cdna3 | cdna4}, Layout::mfma, Element::i8, 32};
inline constexpr MatrixInstruction mfma_i8_64{{"v_mfma_i32_16x16x64_i8", cdna4}, Layout::mfma, Element::i8, 64};
inline constexpr MatrixInstruction wmma_bf16_rdna3{
    {"v_wmma_f32_16x16x16_bf16", rdna3}, Layout::wmma_rdna3, Element::bf16, 16};
inline constexpr MatrixInstruction wmma_f16_rdna3{
    {"v_wmma_f32_16x16x16_f16", rdna3}, Layout::wmma_rdna3, Element::f16, 16};
inline constexpr MatrixInstruction wmma_i8_rdna3{
    {"v_wmma_i32_16x16x16_iu8", rdna3}, Layout::wmma_rdna3, Element::i8, 16};
inline constexpr MatrixInstruction wmma_bf16_rdna4{
    {"v_wmma_f32_16x16x16_bf16", rdna4}, Layout::wmma_rdna4, Element::bf16, 16};
inline constexpr MatrixInstruction wmma_f16_rdna4{
    {"v_wmma_f32_16x16x16_f16", rdna4}, Layout::wmma_rdna4, Element::f16, 16};
inline constexpr MatrixInstruction wmma_i8_rdna4{
    {"v_wmma_i32_16x16x16_iu8", rdna4}, Layout::wmma_rdna4, Element::i8, 16};

inline constexpr std::array all_matrix{
    &mfma_f32,      &mfma_bf16_16,    &mfma_bf16_32,  &mfma_i8_16,  &mfma_i8_32,  &mfma_i8_64,     &wmma_bf16_rdna3,
    &wmma_i8_rdna3, &wmma_bf16_rdna4, &wmma_i8_rdna4, &mfma_f16_16, &mfma_f16_32, &wmma_f16_rdna3, &wmma_f16_rdna4};

}  // namespace instruction
}  // namespace wavegemm::emulator
