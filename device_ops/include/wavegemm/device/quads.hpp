// The elements of C that a lane has in the epilogue, and their moves to and from global memory.
#pragma once

#include <array>

#include "wavegemm/device/convert.hpp"

namespace wavegemm::device::inline WAVEGEMM_TARGET {

/// A place, or an extent, in the storage order of C.
struct Spot {
    int line, position;
};

WAVEGEMM_DEVICE Spot in_order(bool column_major, Coord at) {
    return column_major ? Spot{at.column, at.row} : Spot{at.row, at.column};
}
WAVEGEMM_DEVICE Spot in_order(const Output& output, Coord at) { return in_order(output.column_major, at); }

/// Four neighbouring elements as they are stored.
template <int Bytes>
using Quad = std::conditional_t<Bytes == 1, std::uint32_t, Words<larger(Bytes, 2)>>;

/// Element `e` of a quad, in the low bits of a word.
template <int Bytes>
WAVEGEMM_DEVICE std::uint32_t element_of(const Quad<Bytes>& quad, int e) {
    return std::bit_cast<std::array<std::uint32_t, Bytes>>(quad)[e * Bytes / 4] >> e * Bytes % 4 * 8;
}

using FloatQuad = Vector<float, 4>;

/// Reads a lane's quads from LDS, where they are `apart` bytes.
template <int N>
WAVEGEMM_DEVICE void read_quads(int first, int apart, float (&values)[N]) {
#pragma unroll
    for (int q = 0; q < N / 4; ++q) {
        const auto quad = arch::load_lds<FloatQuad>(first + q * apart);
#pragma unroll
        for (int e = 0; e < 4; ++e) values[4 * q + e] = quad[e];
    }
}

/// `Count` quads at the same position of lines that are `Apart`. Operands arrive as `load_high` gives them. For an
/// element past `last` they are anything, but nothing is read from there.
template <int Apart, int Count = 4>
struct Quads {
    Spot first, last;

    /// A vector's elements for the four positions, or a `scalar` four times.
    WAVEGEMM_DEVICE void load_by_position(const std::byte* elements, Type type, bool scalar,
                                          std::uint32_t (&bits)[4]) const {
        with_size(type, [&](auto bytes) {
            if (!scalar && whole<bytes>(elements, 0)) {
                unpack<bytes>(arch::load<Quad<bytes>>(
                                  address<bytes>(elements, 0, {0, smaller(first.position, last.position - 3)})),
                              bits);
            } else {
                load_each<bytes, 1>(elements, first.position, scalar ? 0 : last.position, bits);
            }
        });
    }

    WAVEGEMM_DEVICE void load_by_line(const std::byte* elements, Type type, std::uint32_t (&bits)[Count]) const {
        with_size(type, [&](auto bytes) { load_each<bytes, Apart>(elements, first.line, last.line, bits); });
    }

    WAVEGEMM_DEVICE void load_matrix(const std::byte* elements, std::int64_t ld, Type type,
                                     std::uint32_t (&bits)[4 * Count]) const {
        with_size(type, [&](auto bytes) {
            // Lines past the last read the one before again.
            const std::int64_t apart = arch::opaque(ld) * (Apart * bytes);
            const auto each_line = [&](int position, auto load) {
                const int more_lines = arch::opaque(last.line - first.line);
                const std::byte* from = address<bytes>(elements, ld, {smaller(first.line, last.line), position});
#pragma unroll
                for (int q = 0; q < Count; ++q) {
                    load(from, bits + 4 * q);
                    if ((q + 1) * Apart <= more_lines) from += apart;
                    if (Count > 4) from = arch::opaque(from);
                }
            };
            if (whole<bytes>(elements, ld)) {
                each_line(smaller(first.position, last.position - 3), [&](const std::byte* from, std::uint32_t* quad) {
                    unpack<bytes>(arch::load<Quad<bytes>>(from), quad);
                });
            } else {
                each_line(first.position, [&](const std::byte* from, std::uint32_t* quad) {
                    const int more = arch::in_vector(last.position - first.position);
#pragma unroll
                    for (int e = 0; e < 4; ++e) quad[e] = e <= more ? arch::load<Unsigned<bytes>>(from + e * bytes) : 0;
                });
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

    /// Stores `value(i)` in line i, unless that lies past `last`.
    template <int Bytes, class Value>
    WAVEGEMM_DEVICE void store_lines(std::byte* c, std::int64_t ld, Value value) const {
        std::invoke_result_t<Value, int> values[Count];
#pragma unroll
        for (int i = 0; i < Count; ++i) values[i] = value(i);
        ld = arch::opaque(ld);
        std::byte* to = address<Bytes>(c, ld, first);
        const int more_lines = first.position <= last.position ? last.line - first.line : -1;
        if constexpr (Count > 4) {
            if (more_lines < 0) return;
            if (ld < 1 << 24 && more_lines >= (Count - 1) * Apart) {
                const auto pitch = static_cast<std::uint32_t>(ld) * (Apart * Bytes);
#pragma unroll
                for (std::uint32_t i = 0; i < Count; ++i) arch::store(to + std::uint64_t{i} * pitch, values[i]);
                return;
            }
        }
#pragma unroll
        for (int i = 0; i < Count; ++i, to += Apart * ld * Bytes)
            arch::store_if(i * Apart <= more_lines, to, values[i]);
    }

private:
    [[nodiscard]] WAVEGEMM_DEVICE bool ends_in_whole_quad() const { return (last.position & 3) == 3; }

    template <int Bytes, int Step, int N>
    WAVEGEMM_DEVICE static void load_each(const std::byte* elements, std::uint32_t from, std::uint32_t to,
                                          std::uint32_t (&bits)[N]) {
#pragma unroll
        for (int i = 0; i < N; ++i)
            bits[i] = load_high<Bytes>(elements + std::uint64_t{smaller<std::uint32_t>(from + i * Step, to)} * Bytes);
    }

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
