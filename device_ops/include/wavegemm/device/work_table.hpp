// The table through which kernels find their work. Its parts refer to each other by offsets, so it can be copied.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <limits>

#include "wavegemm/device/numbers.hpp"

namespace wavegemm::device {

enum class Type : std::uint8_t { f32, s32, bf16, f16, s8, u8 };

constexpr int size_of(Type type) {
    if (type == Type::f32 || type == Type::s32) return 4;
    return type == Type::bf16 || type == Type::f16 ? 2 : 1;
}

/// Where one operand of each matrix of a group lies: at base + matrix * stride bytes, or where a pointer array says.
struct Address {
    static constexpr std::int64_t array_on_device = std::numeric_limits<std::int64_t>::min();  // at address `base`
    static constexpr std::int64_t array_in_table = array_on_device + 1;                        // at offset `base`

    std::uint64_t base;
    std::int64_t stride;
};

/// A matrix is a sequence of lines, `ld` elements apart, whose elements are adjacent.
struct Matrix {
    Address at;
    std::int64_t ld;
};

/// Numbers that go with the elements of another matrix: the one for (line, position) is element
/// line * line_stride + position * position_stride. Zero strides make it a vector or a scalar.
struct Values {
    Address at;
    std::int64_t line_stride;
    std::uint8_t position_stride;  // 0 or 1
    Type type;
    bool present;
};

/// A post-op chain is compiled to steps of one operand each, so that the epilogue loads operands in one place.
/// A step reads v, may combine it with the value h that an earlier step held, and then acts on the result x.
struct Step {
    enum class Combine : std::uint8_t { none, held_minus, held_times };
    enum class Action : std::uint8_t {
        hold,
        add,
        multiply,
        at_least,
        at_most,
        prelu,
        swish,
        gelu_tanh,
        gelu_erf,
        tanh,
        sigmoid,
        mish,
    };

    Values operand;
    float constant;  // v, when there is no operand
    Combine combine;
    Action action;
};

/// Weight (l, j) of a 4-bit B is (q - zero_point) * scale, both taken at line l / group_size and position j.
struct Dequantization {
    Values scale;
    Values zero_point;
    std::int32_t group_size;
};

/// How a sum becomes an element of C. Integer sums first become wrap_alpha * sum + wrap_beta * C modulo 2^32.
/// Unless that is `exact`, x = alpha * that + beta * C in f32, and the steps follow.
struct Output {
    Matrix c;
    std::uint64_t steps;  // offset in the table; a 4-bit product's Dequantization lies just before them
    std::int32_t wrap_alpha, wrap_beta;
    float alpha, beta;
    std::uint8_t step_count;
    Type type;
    bool column_major;
    bool exact;
};

/// One group: any number of matrix products of one shape.
struct alignas(16) Product {
    Matrix a, b;
    Output output;
    std::int32_t m, n, k;
    std::uint16_t slices;  // the parts that K is split into
    bool a_along_k;        // the lines of A run along K
    bool b_along_k;
    std::uint64_t partials;  // with several slices, the offset of their sums in the run's scratch
};
static_assert(sizeof(Product) == 128);

/// A slice's sums are stored in the order of C, with lines padded to whole chunks.
struct PartialLayout {
    std::int64_t lines, ld;

    constexpr PartialLayout(int m, int n, bool column_major)
        : lines(column_major ? n : m), ld(round_up<std::int64_t>(column_major ? m : n, 4)) {}
    [[nodiscard]] constexpr std::int64_t slice_bytes() const { return lines * ld * 4; }
};

/// A launch runs a list of entries. Each gives a product the workgroups from `first_tile` up to the next entry's.
struct Entry {
    std::uint32_t first_tile;
    std::uint32_t product;  // the table starts with the array of products
};

/// The argument of every GEMM kernel.
struct Launch {
    /// A table this small travels in the argument itself, which saves an upload and a cold read.
    static constexpr std::size_t inline_capacity = 976;

    const std::byte* table;  // null: it is `inline_table`
    std::byte* scratch;
    std::uint64_t entries;  // offset in the table
    std::uint32_t entry_count;
    std::uint32_t first_tile;  // not 0 when the tiles are too many for one grid
    alignas(Product) std::array<std::byte, inline_capacity> inline_table;
};

}  // namespace wavegemm::device
