// The table through which kernels find their work. Its parts refer to each other by offsets, so it can be copied.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <limits>

#include "wavegemm/device/instance.hpp"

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

/// A post-op chain is compiled to steps of one operand each, so that the epilogue loads operands in one place.
/// A step reads v, may combine it with the value h that an earlier step held, and then acts on the result x.
struct alignas(16) Step {
    /// What v varies with, in the storage order of C.
    enum class Form : std::uint8_t { constant, scalar, by_position, by_line, matrix };
    enum class Combine : std::uint8_t { none, held_minus, held_times };
    enum class Action : std::uint8_t {
        add,
        add_at_least,  // the larger of x + v and the constant, which spares a step for a ReLU after a bias
        multiply,
        at_least,
        at_most,
        prelu,
        swish,
        hold,
        add_scaled,    // x + constant * v, which is beta * C
        add_wrapping,  // the same in s32, on sums that are still integers
        gelu_tanh,     // from here on there is no v
        gelu_erf,
        tanh,
        sigmoid,
        mish,
        swiglu,  // these three gate pairs of columns; the constant is the slope of the first
        geglu_tanh,
        geglu_erf,
    };

    Matrix operand;
    std::uint32_t constant;  // the bits of a float, or for `add_wrapping` of an s32
    Form form;
    Type type;
    Combine combine;
    Action action;
};

inline constexpr int most_steps = 27;

/// The factor for weight group g of column j is element g * group_stride + j * column_stride.
struct WeightFactors {
    Address at;
    std::int64_t group_stride;
    std::uint8_t column_stride;  // 0 or 1
    Type type;
    bool present;
};

/// Weight (l, j) of a 4-bit B is (q - zero point) * scale + offset, and its group is l / group_size.
struct alignas(16) Dequantization {
    WeightFactors scale, second;  // the second are zero points or offsets
    float zero_point;             // unless they are
    std::int32_t group_size;
    bool has_offsets;
    bool is_signed;
    bool padded;  // every line of B can be read to the end of its last chunk
};

/// Of 8-bit operands, by row of A and by column of B.
struct alignas(16) ZeroPoints {
    struct Side {
        WeightFactors array;
        std::int32_t constant;  // unless that is present
    };

    Side of_a, of_b;
    bool unsigned_a;
};

/// How a sum becomes an element of C. An integer sum is multiplied by `wrap_alpha` modulo 2^32, and takes a first step
/// of `add_wrapping` if there is one. Unless it is `exact`, it then becomes the f32 alpha * sum, and the steps follow.
struct Output {
    Matrix c;
    std::uint64_t steps;  // offset in the table; a product's Dequantization or ZeroPoints lie just before them
    std::int32_t wrap_alpha;
    float alpha;
    std::uint8_t step_count;
    Type type;
    bool column_major;
    bool fused;  // a Fusion follows the steps
    bool adds_wrapping;
    bool exact;
    bool reads_matrices, holds;  // some step does
};

inline constexpr int max_slices = 1024, tile_unit = 16;

/// How a product is shared among workgroups and their waves, beyond what its instance says.
struct Sharing {
    std::uint16_t slices = 1;                         // the parts that K is split into
    std::uint16_t matrices_together : 15 = 1;         // in the small family, those of one workgroup
    std::uint16_t defers : 1 = 0;                     // even one slice leaves the epilogue to the kernel that sums them
    std::uint8_t tile_m : 7 = 0, reshapes_a : 1 = 0;  // a tile counts units of `tile_unit`, if the instance takes jobs
    std::uint8_t tile_n : 7 = 0, reshapes_b : 1 = 0;

    bool operator==(const Sharing&) const = default;

    [[nodiscard]] constexpr bool stores_sums() const { return slices > 1 || defers != 0; }
    constexpr void set_tile(Grid tile) {
        tile_m = static_cast<std::uint8_t>(tile.m / tile_unit);
        tile_n = static_cast<std::uint8_t>(tile.n / tile_unit);
    }
};

/// One group: any number of matrix products of one shape.
struct alignas(16) Product {
    Matrix a, b;
    Output output;
    std::int32_t m, n, k, count;
    Sharing sharing;
    bool a_along_k;  // the lines of A run along K
    bool b_along_k;
    std::uint64_t partials;  // the offset in the run's scratch of its slices' sums
};
static_assert(sizeof(Product) == 128);

/// A slice's sums are stored in the order of C, with lines padded to whole chunks.
struct PartialLayout {
    std::int64_t lines, ld;

    constexpr PartialLayout(int m, int n, bool column_major)
        : lines(column_major ? n : m), ld(round_up<std::int64_t>(column_major ? m : n, 4)) {}
    [[nodiscard]] constexpr std::int64_t slice_bytes() const { return lines * ld * 4; }
};

/// The loads that a thread has under way when it sums slices.
inline constexpr int slices_in_flight = 8;

/// A workgroup sums 32 positions of this many lines. With many slices it takes fewer, and shares the slices out.
constexpr int lines_summed_together(int slices) {
    int lines = 32;
    while (lines > 1 && slices * lines > 32 * slices_in_flight) lines /= 2;
    return lines;
}

/// With only one slice, it takes a row of such blocks.
constexpr int blocks_summed_together(int slices) { return slices == 1 ? slices_in_flight : 1; }

/// A launch runs a list of entries. Each gives a product the workgroups from `first_tile` up to the next entry's.
struct Entry {
    std::uint32_t first_tile;
    std::uint32_t product;  // the table starts with the array of products
};
/// A list that the device has made ends with entries of this, as the grid is for the most tiles that there could be.
inline constexpr std::uint32_t no_product = UINT32_MAX;

/// When a kernel must wait for the one ahead of it to end.
enum class Turn : std::uint8_t {
    before_table,     // that one writes the table
    before_operands,  // it may write them
    before_end,       // it is another bucket of the same call
};

/// A last round of tiles that would leave compute units idle can be cut along K. Each slice is then numbered as a tile,
/// and stores its sums as a whole tile in the order of C. Another kernel adds them up.
struct Cut {
    std::uint32_t first_tile = UINT32_MAX;
    std::uint16_t tile_m = 0, tile_n = 0;
    std::uint8_t slices = 1;

    [[nodiscard]] constexpr std::int64_t slice_bytes() const { return std::int64_t{4} * tile_m * tile_n; }
};
inline constexpr int most_cut_slices = 8;

/// The argument of every GEMM kernel.
struct Launch {
    /// A table this small travels in the argument itself, which saves an upload and a cold read.
    static constexpr std::size_t inline_capacity = 960;

    const std::byte* table;  // null: it is `inline_table`
    std::byte* scratch;
    std::uint64_t entries;  // offset in the table
    std::uint64_t own;      // offset in the scratch of its tensor maps, or of the sums of its cut tiles
    std::uint32_t entry_count;
    std::uint32_t first_tile;  // not 0 when the tiles are too many for one grid
    std::uint32_t tile_count;  // of this grid
    Cut cut;
    Turn turn;
    bool routed;  // the device has made the entries
    alignas(Product) std::array<std::byte, inline_capacity> inline_table;
};

}  // namespace wavegemm::device
