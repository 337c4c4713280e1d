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

/// Each lane takes the inner product of one chunk of A and one of B, for one element of C.
template <AtomId Id, Inputs In>
    requires(!shape_of(Id).on_matrix_unit())
struct Atom<Id, In> : ReadsOwnFragment {
    static constexpr int depth = shape_of(Id).k_lanes, fragment_chunks = 1, run = 1;
    static constexpr int columns = shape_of(Id).columns();
    // Where lanes share a sum, there are too few rows to repay the column sums that a signed A would need.
    static constexpr bool unsigned_a = depth > 1;
    using Sums = std::array<Sum<In>, 1>;

    static constexpr Coord a(int lane) { return {.row = c(lane, 0).row, .column = lane % depth}; }
    static constexpr Coord b(int lane) { return {.row = c(lane, 0).column, .column = lane % depth}; }
    static constexpr Coord c(int lane, int /*v*/) {
        return {.row = lane / depth / columns, .column = lane / depth % columns};
    }

    WAVEGEMM_DEVICE static void mma(const Fragment<1>& x, const Fragment<1>& y, Sums& sums) {
        using Halves = std::conditional_t<is_f16(In), ck::half8_t, ck::bhalf8_t>;
        using Floats = std::conditional_t<In == Inputs::f32, ck::float4_t, Halves>;
        using Elements = std::conditional_t<is_integer(In), ck::int8x16_t, Floats>;
        using ElementsOfA = std::conditional_t<In == Inputs::u8_s8 && unsigned_a, ck::uint8x16_t, Elements>;
        ck::inner_product(std::bit_cast<ElementsOfA>(x[0]), std::bit_cast<Elements>(y[0]), sums[0]);
    }
};

}  // namespace wavegemm::device::inline WAVEGEMM_TARGET
