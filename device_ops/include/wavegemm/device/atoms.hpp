// Every atom of the target: the one on ck::inner_product, and those on its matrix instructions.
#pragma once

#include "ck/utility/inner_product.hpp"
#include "wavegemm/device/atom.hpp"  // IWYU pragma: export

#if defined(__CUDACC__)
#include "wavegemm/device/arch/nvidia_atoms.hpp"  // IWYU pragma: export
#else
#include "wavegemm/device/arch/amd_atoms.hpp"  // IWYU pragma: export
#endif

namespace wavegemm::device::inline WAVEGEMM_TARGET {

/// Each lane owns one element of C, and takes the inner product of one chunk of A and one of B.
template <AtomId Id, Inputs In>
    requires(Id == AtomId::dot_4x8 || Id == AtomId::dot_8x8)
struct Atom<Id, In> : ReadsOwnFragment {
    static constexpr int depth = 1, fragment_chunks = 1, run = 1;
    static constexpr bool unsigned_a = false;
    using Sums = std::array<Sum<In>, 1>;

    static constexpr Coord a(int lane) { return {.row = lane / 8, .column = 0}; }
    static constexpr Coord b(int lane) { return {.row = lane % 8, .column = 0}; }
    static constexpr Coord c(int lane, int /*v*/) { return {.row = lane / 8, .column = lane % 8}; }

    WAVEGEMM_DEVICE static void mma(const Fragment<1>& x, const Fragment<1>& y, Sums& sums) {
        using Floats = std::conditional_t<In == Inputs::f32, ck::float4_t, ck::bhalf8_t>;
        using Elements = std::conditional_t<is_integer(In), ck::int8x16_t, Floats>;
        ck::inner_product(std::bit_cast<Elements>(x[0]), std::bit_cast<Elements>(y[0]), sums[0]);
    }
};

}  // namespace wavegemm::device::inline WAVEGEMM_TARGET
