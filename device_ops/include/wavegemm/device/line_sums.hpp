// What a wave keeps beside its sums if 8-bit operands have zero points: the sums of A's rows and of B's columns. Then
//
//   sum (a - za) (b - zb) = sum a b - za sum b - zb sum (a - za)
//
// which is exact modulo 2^32. A u8 A is multiplied as a - 128, with a zero point that is 128 less.
#pragma once

#include "wavegemm/device/atoms.hpp"
#include "wavegemm/device/lds_tile.hpp"

namespace wavegemm::device::inline WAVEGEMM_TARGET {

/// They come from products with ones, so each lies where the lane's own sums need it.
template <class Unit, int Down, int Across>
class LineSums {
    using Operand = Fragment<1>;

public:
    WAVEGEMM_DEVICE void set_unsigned(bool is_unsigned) {
        flips_ = arch::in_vector(is_unsigned ? static_cast<int>(top_bits) : 0);
    }

    /// Call it before atom (i, j) of each step, which are taken column by column. It leaves `a` signed.
    WAVEGEMM_DEVICE void add(int i, int j, Operand& a, const Operand& b) {
        constexpr std::uint32_t four = 0x01010101;
        const Operand ones{Chunk{four, four, four, four}};
        if (j == 0) {
#pragma unroll
            for (int w = 0; w < 4; ++w) a[0][w] ^= flips_;
            Unit::mma(a, ones, of_rows_[i]);
        }
        if (i == 0) Unit::mma(ones, b, of_columns_[j]);
        if (i == 0 && j == 0) taken_ += Unit::depth * chunk_bytes;
    }

    /// What to take from value `v` of atom (i, j). Of the lanes that share a sum, one `leads`, and of the waves, one
    /// has the whole `depth` and the rest 0.
    [[nodiscard]] WAVEGEMM_DEVICE std::uint32_t excess(int i, int j, int v, std::uint32_t za, std::uint32_t zb,
                                                       bool leads, std::uint32_t depth) const {
        const std::uint32_t shift = flips_ & 128;
        // The zeros after the end of K were shifted too.
        const std::uint32_t row =
            static_cast<std::uint32_t>(of_rows_[i][v]) + (leads ? shift * taken_ - depth * za : 0);
        return (za - shift) * static_cast<std::uint32_t>(of_columns_[j][v]) + zb * row;
    }

private:
    typename Unit::Sums of_rows_[Down]{}, of_columns_[Across]{};
    std::uint32_t flips_ = 0, taken_ = 0;
};

}  // namespace wavegemm::device::inline WAVEGEMM_TARGET
