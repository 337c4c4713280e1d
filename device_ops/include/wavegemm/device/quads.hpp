// The 16 elements of C that a lane has in the epilogue, and their moves to and from global memory.
#pragma once

#include <array>

#include "wavegemm/device/convert.hpp"

namespace wavegemm::device::inline WAVEGEMM_TARGET {

/// A place, or an extent, in the storage order of C.
struct Spot {
    int line, position;
};

WAVEGEMM_DEVICE Spot in_order(const Product& product, Coord at) {
    return product.output.column_major ? Spot{at.column, at.row} : Spot{at.row, at.column};
}

/// Four neighbouring elements as they are stored.
template <int Bytes>
using Quad = std::conditional_t<Bytes == 1, std::uint32_t, Words<larger(Bytes, 2)>>;

/// Element `e` of a quad, in the low bits of a word.
template <int Bytes>
WAVEGEMM_DEVICE std::uint32_t element_of(const Quad<Bytes>& quad, int e) {
    return std::bit_cast<std::array<std::uint32_t, Bytes>>(quad)[e * Bytes / 4] >> e * Bytes % 4 * 8;
}

inline constexpr int lane_elements = 16;
using LaneValues = float[lane_elements];

/// Four quads at the same position of lines that are `Apart`. Operands arrive as `load_high` gives them. For an element
/// past `last` they are anything, but nothing is read from there.
template <int Apart>
struct Quads {
    Spot first, last;

    /// A vector's elements for the four lines or the four positions, or a scalar four times.
    WAVEGEMM_DEVICE void load_vector(const std::byte* elements, Type type, Step::Form form,
                                     std::uint32_t (&bits)[4]) const {
        const bool by_line = form == Step::Form::by_line;
        const std::uint32_t from = by_line ? first.line : first.position;
        const std::uint32_t to = by_line ? last.line : last.position;
        with_size(type, [&](auto bytes) {
            if constexpr (arch::unaligned_access) {
                if (form == Step::Form::by_position && ends_in_whole_quad()) {
                    unpack<bytes>(arch::load<Quad<bytes>>(elements + std::uint64_t{smaller(from, to - 3)} * bytes),
                                  bits);
                    return;
                }
            }
#pragma unroll
            for (int i = 0; i < 4; ++i) {
                const auto index =
                    smaller<std::uint32_t>(from + i * (by_line ? Apart : 1), form == Step::Form::scalar ? 0 : to);
                bits[i] = load_high<bytes>(elements + std::uint64_t{index} * bytes);
            }
        });
    }

    WAVEGEMM_DEVICE void load_matrix(const std::byte* elements, std::int64_t ld, Type type,
                                     std::uint32_t (&bits)[lane_elements]) const {
        with_size(type, [&](auto bytes) {
            const auto at = [&](int q, int position) {
                return address<bytes>(elements, ld, {smaller(first.line + q * Apart, last.line), position});
            };
            if (whole<bytes>(elements, ld)) {
#pragma unroll
                for (int q = 0; q < 4; ++q) {
                    unpack<bytes>(arch::load<Quad<bytes>>(at(q, smaller(first.position, last.position - 3))),
                                  bits + 4 * q);
                }
            } else {
#pragma unroll
                for (int e = 0; e < 4; ++e) {
#pragma unroll
                    for (int q = 0; q < 4; ++q) bits[4 * q + e] = 0;
                    if (first.position > last.position - e) continue;
#pragma unroll
                    for (int q = 0; q < 4; ++q)
                        bits[4 * q + e] = arch::load<Unsigned<bytes>>(at(q, first.position) + e * bytes);
                }
#pragma unroll
                for (std::uint32_t& element : bits) element <<= 32 - 8 * bytes;
            }
        });
    }

    /// Whether each quad is one access, which lies wholly inside the matrix or wholly outside.
    template <int Bytes>
    WAVEGEMM_DEVICE bool whole(const std::byte* matrix, std::int64_t ld) const {
        return ends_in_whole_quad() && allows_wide_access(matrix, ld * Bytes, 4 * Bytes);
    }

    /// Stores `value(i)` in line i of `Lines`, unless that lies past `last`.
    template <int Bytes, int Lines = 4, class Value>
    WAVEGEMM_DEVICE void store_lines(std::byte* c, std::int64_t ld, Value value) const {
        ld = arch::opaque(ld);
        std::byte* to = address<Bytes>(c, ld, first);
        const int more_lines = first.position <= last.position ? last.line - first.line : -1;
#pragma unroll
        for (int i = 0; i < Lines; ++i, to += Apart * ld * Bytes) arch::store_if(i * Apart <= more_lines, to, value(i));
    }

private:
    [[nodiscard]] WAVEGEMM_DEVICE bool ends_in_whole_quad() const { return (last.position & 3) == 3; }

    template <int Bytes>
    WAVEGEMM_DEVICE static void unpack(const Quad<Bytes>& quad, std::uint32_t* bits) {
#pragma unroll
        for (int e = 0; e < 4; ++e) bits[e] = element_of<Bytes>(quad, e) << (32 - 8 * Bytes);
    }

    template <int Bytes, class Byte>
    WAVEGEMM_DEVICE static Byte* address(Byte* matrix, std::int64_t ld, Spot at) {
        return matrix + (static_cast<std::uint32_t>(at.line) * ld + static_cast<std::uint32_t>(at.position)) * Bytes;
    }
};

}  // namespace wavegemm::device::inline WAVEGEMM_TARGET
