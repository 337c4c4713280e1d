// Takes the zero points of 8-bit operands out of a wave's sums. line_sums.hpp says how.
#pragma once

#include "wavegemm/device/wave_tile.hpp"
#include "wavegemm/device/weight_factors.hpp"

namespace wavegemm::device::inline WAVEGEMM_TARGET {

WAVEGEMM_DEVICE ZeroPoints zero_points_of(const Table& table, const Output& output) {
    return arch::load_constant(table.at<ZeroPoints>(output.steps) - 1);
}

/// Those of a lane's `N` rows or columns, whose `index` counts from the `first`. One past the end repeats the last.
template <int N, class Index>
WAVEGEMM_DEVICE void load_zero_points(const Table& table, const ZeroPoints::Side& side, std::uint32_t matrix,
                                      std::uint32_t first, std::uint32_t count, std::uint32_t (&values)[N],
                                      Index index) {
    if (!side.array.present) {
#pragma unroll
        for (std::uint32_t& value : values) value = side.constant;
        return;
    }
    const FactorArray array(table, side.array, matrix);
    array.load<N>(values, [&](int i) { return FactorPlace{0, smaller(first + index(i), count - 1)}; });
    const Type type = array.type();
#pragma unroll
    for (std::uint32_t& value : values) value = integer_from_high(type, value << (32 - 8 * size_of(type)));
}

/// The wave's sums are at `corner` in C. Of the waves that share them, one must give their whole `depth`, and the rest
/// 0.
template <Instance I, Inputs In>
WAVEGEMM_DEVICE void subtract_zero_points(const Table& table, const Product& product, std::uint32_t matrix,
                                          Coord corner, int depth, WaveTile<I, In>& sums) {
    using Unit = Atom<I.atom, In>;
    using Wave = WaveTile<I, In>;
    constexpr AtomShape shape = shape_of(I.atom);
    constexpr int values = shape.values.m * shape.values.n;

    const ZeroPoints given = zero_points_of(table, product.output);
    const auto own = [](int v) { return Unit::c(arch::lane(), v); };
    std::uint32_t of_a[Wave::atoms_down * values];
    std::uint32_t of_b[Wave::atoms_across * values];
    load_zero_points(table, given.of_a, matrix, corner.row, product.m, of_a,
                     [&](int i) { return i / values * shape.rows() + own(i % values).row; });
    load_zero_points(table, given.of_b, matrix, corner.column, product.n, of_b,
                     [&](int j) { return j / values * shape.columns() + own(j % values).column; });
    const bool leads = arch::lane() % shape.sum_lanes == 0;
    sums.add_to_each([&](int number, std::int32_t /*own*/) {
        const int i = number / values / Wave::atoms_across;
        const int j = number / values % Wave::atoms_across;
        const int v = number % values;
        return -sums.line_sums().excess(i, j, v, of_a[i * values + v], of_b[j * values + v], leads, depth);
    });
}

}  // namespace wavegemm::device::inline WAVEGEMM_TARGET
