// The 4 x 4 block of C that a lane of the small family accumulates, from whole matrices in LDS.
#pragma once

#include "ck/utility/inner_product.hpp"
#include "wavegemm/device/atom.hpp"
#include "wavegemm/device/flat_layout.hpp"
#include "wavegemm/device/spots.hpp"
#include "wavegemm/device/table_access.hpp"

namespace wavegemm::device::inline WAVEGEMM_TARGET {

inline constexpr int lane_elements = 16;
using LaneValues = float[lane_elements];

/// A lane's four rows of A, or columns of B.
struct LaneRows {
    int first;  // the LDS offset of the first one's first element
    int pitch;  // of the operand's lines, in bytes
    int count;  // that the operand has; the others hold anything
};

/// Reads four K elements of each of four rows at a time.
template <Inputs In, bool AlongK>
class RowReader {
    static constexpr int size = element_bytes(In);

    static constexpr bool in_pairs = (In == Inputs::bf16 && arch::has_dot2_bf16) || (is_f16(In) && arch::has_dot2_f16);
    using Pairs = std::conditional_t<is_f16(In), ck::half4_t, ck::bhalf4_t>;

public:
    using Row = std::conditional_t<is_integer(In), std::uint32_t, std::conditional_t<in_pairs, Pairs, ck::float4_t>>;

    WAVEGEMM_DEVICE explicit RowReader(const LaneRows& rows)
        : pitch_(rows.pitch), wide_((rows.first | rows.pitch) % (4 * size) == 0) {
#pragma unroll
        for (int q = 0; q < 4; ++q) lines_[q] = rows.first + (AlongK ? smaller(q, rows.count - 1) : q) * pitch_;
    }

    /// Elements from `k_left` on are zeros. That is only looked at in the `Last` step.
    template <bool Last>
    WAVEGEMM_DEVICE void read(Row (&rows)[4], int k_left) {
        Quad<size> quads[4];
        const auto line = [&](int q) {
            return Last && !AlongK ? lines_[0] + smaller(q, k_left - 1) * pitch_ : lines_[q];
        };
        if (wide_) {
#pragma unroll
            for (int q = 0; q < 4; ++q) quads[q] = arch::load_lds<Quad<size>>(line(q));
        } else {
#pragma unroll
            for (int q = 0; q < 4; ++q) quads[q] = gather(line(q));
        }
#pragma unroll
        for (int& at : lines_) at += 4 * (AlongK ? size : pitch_);
#pragma unroll
        for (int i = 0; i < 4; ++i) rows[i] = row_of(quads, i, Last ? k_left : 4);
    }

private:
    WAVEGEMM_DEVICE static Quad<size> gather(int line) {
        std::array<std::uint32_t, size> words;
#pragma unroll
        for (int w = 0; w < size; ++w)
            words[w] =
                word_of_elements<size>([&](int e) { return arch::load_lds<Unsigned<size>>(line + 4 * w + e * size); });
        return std::bit_cast<Quad<size>>(words);
    }

    WAVEGEMM_DEVICE static Row row_of(const Quad<size> (&quads)[4], int i, int depth) {
        if constexpr (is_integer(In)) {
            const std::uint32_t word = AlongK ? quads[i] : column_of_bytes(quads[0], quads[1], quads[2], quads[3], i);
            return depth < 4 ? word & ((1U << 8 * depth) - 1) : word;
        } else if constexpr (in_pairs) {
            Words<2> pairs;
#pragma unroll
            for (int w = 0; w < 2; ++w) {
                const std::uint32_t pair =
                    AlongK ? quads[i][w] : join_halves(quads[2 * w][i / 2], quads[2 * w + 1][i / 2], i % 2 == 1);
                pairs[w] = pair & leading_mask(depth * size)[w];
            }
            return std::bit_cast<Row>(pairs);
        } else {
            Row row;
#pragma unroll
            for (int k = 0; k < 4; ++k) {
                const std::uint32_t bits = AlongK ? element_of<size>(quads[i], k) : element_of<size>(quads[k], i);
                row[k] = k < depth ? widen(is_f16(In) ? Type::f16 : Type::f32, bits << (32 - 8 * size)) : 0;
            }
            return row;
        }
    }

    int lines_[4];
    int pitch_;
    bool wide_;
};

template <Inputs In>
class LaneTile {
public:
    WAVEGEMM_DEVICE LaneTile(const LaneRows& a, const LaneRows& b, const Product& product) {
        const int k = arch::afresh(product.k);
        if (product.a_along_k) {
            product.b_along_k ? multiply<true, true>(a, b, k) : multiply<true, false>(a, b, k);
        } else {
            product.b_along_k ? multiply<false, true>(a, b, k) : multiply<false, false>(a, b, k);
        }
    }

    /// The sums' bits, line by line of C.
    WAVEGEMM_DEVICE void in_order(bool column_major, LaneValues& values) const {
        const auto either = [column_major](Sum<In> by_row, Sum<In> by_column) {
            return column_major ? by_column : by_row;
        };
#pragma unroll
        for (int i = 0; i < lane_elements; ++i)
            values[i] = std::bit_cast<float>(either(sums_[i / 4][i % 4], sums_[i % 4][i / 4]));
    }

private:
    template <bool AAlongK, bool BAlongK>
    WAVEGEMM_DEVICE void multiply(const LaneRows& rows_of_a, const LaneRows& rows_of_b, int k) {
        RowReader<In, AAlongK> a(rows_of_a);
        RowReader<In, BAlongK> b(rows_of_b);
#pragma unroll 1
        for (; k >= 4; k -= 4) step<false>(a, b, k);
        if (k > 0) step<true>(a, b, k);
    }

    template <bool Last, class ReaderA, class ReaderB>
    WAVEGEMM_DEVICE void step(ReaderA& a, ReaderB& b, int k_left) {
        using RowOfB = std::conditional_t<is_integer(In), ck::int8x4_t, typename ReaderB::Row>;
        using RowOfA = std::conditional_t<In == Inputs::u8_s8, ck::uint8x4_t, RowOfB>;
        typename ReaderA::Row x[4];
        typename ReaderB::Row y[4];
        a.template read<Last>(x, k_left);
        b.template read<Last>(y, k_left);
#pragma unroll
        for (int i = 0; i < lane_elements; ++i) {
            ck::inner_product(std::bit_cast<RowOfA>(x[i / 4]), std::bit_cast<RowOfB>(y[i % 4]), sums_[i / 4][i % 4]);
        }
    }

    Sum<In> sums_[4][4]{};
};

/// The small family's sums on inner products. Calls `finish(matrix, corner, staged_c, sums)` for each 4 x 4 block of
/// the `count` matrices in LDS, whose C ends at `last`. Neighbouring lanes take neighbouring blocks of a line of C.
template <Instance I, Inputs In, class Finish>
WAVEGEMM_DEVICE void lane_blocks(const Product& product, int count, Spot last, Finish finish) {
    static_assert(I.m0 == 4 && I.n0 == 4 && I.k0 == 4);
    constexpr int size = element_bytes(In);
    const int across = last.position / 4 + 1;
    const int blocks = (last.line / 4 + 1) * across;
#pragma unroll 1
    for (int item = static_cast<int>(arch::thread()); item < count * blocks; item += I.threads()) {
        const int matrix = small_quotient(item, blocks);
        const int block = item - matrix * blocks;
        const int down = small_quotient(block, across);
        const Spot corner{.line = down * 4, .position = (block - down * across) * 4};

        const auto starts = arch::load_lds<Vector<int, 4>>(flat_start + matrix * chunk_bytes);
        const auto rows = [](int start, const Matrix& given, bool along_k, int from, int total) {
            const int pitch = arch::afresh(static_cast<int>(given.ld) * size);
            return LaneRows{.first = start + from * (along_k ? pitch : size), .pitch = pitch, .count = total - from};
        };
        const auto [row, column] = in_order(product.output, {corner.line, corner.position});
        const LaneTile<In> tile(rows(starts[0], product.a, product.a_along_k, row, product.m),
                                rows(starts[1], product.b, product.b_along_k, column, product.n), product);
        LaneValues sums;
        tile.in_order(product.output.column_major, sums);
        finish(matrix, corner, starts[2], sums);
    }
}

}  // namespace wavegemm::device::inline WAVEGEMM_TARGET
