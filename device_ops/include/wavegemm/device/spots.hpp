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

/// What one access of so many bytes moves.
template <int Bytes>
using Piece = std::conditional_t<Bytes <= 4, Unsigned<Bytes>, Words<larger(Bytes / 4, 2)>>;

/// Four elements as they are stored.
template <int Bytes>
using Quad = Piece<4 * Bytes>;

/// Element `e` of a piece, in the low bits of a word.
template <int Bytes, class Elements>
WAVEGEMM_DEVICE std::uint32_t element_of(const Elements& piece, int e) {
    if constexpr (sizeof piece <= 4) {
        return std::uint32_t{piece} >> e * Bytes * 8;
    } else {
        return piece[e * Bytes / 4] >> e * Bytes % 4 * 8;
    }
}

using FloatQuad = Vector<float, 4>;

/// A lane has the same runs of neighbouring elements in each of a few lines. Its values are numbered line by line.
struct Lattice {
    int lines, lines_apart;
    int run = 4, runs = 1, runs_apart = 0;

    [[nodiscard]] constexpr int width() const { return run * runs; }
    [[nodiscard]] constexpr int size() const { return lines * width(); }
    /// From the first value.
    [[nodiscard]] constexpr Spot spot(int value) const {
        return {.line = value / width() * lines_apart, .position = value % width() / run * runs_apart + value % run};
    }
};

/// A lattice in its place. Operands arrive as `load_high` gives them. For an element past `last` they are anything, but
/// nothing is read from there.
template <Lattice L>
struct Spots {
    static constexpr int lines = L.lines, width = L.width();

    Spot first, last;
    bool crossed = false;  // its lines run across those of C, as an atom's rows do in a column-major C

    /// A vector's elements for the positions of a line, or a `scalar` for each.
    WAVEGEMM_DEVICE void load_by_position(const std::byte* elements, Type type, bool scalar,
                                          std::uint32_t (&bits)[width]) const {
        with_size(type, [&](auto bytes) {
            if (!scalar && whole<bytes>(elements, 0)) {
                load_runs<bytes>(elements, bits);
            } else {
                load_each<bytes>(elements, scalar ? 0 : last.position, bits,
                                 [&](int i) { return first.position + spot(i).position; });
            }
        });
    }

    WAVEGEMM_DEVICE void load_by_line(const std::byte* elements, Type type, std::uint32_t (&bits)[lines]) const {
        with_size(type, [&](auto bytes) {
            load_each<bytes>(elements, last.line, bits, [&](int i) { return first.line + i * apart; });
        });
    }

    WAVEGEMM_DEVICE void load_matrix(const std::byte* elements, std::int64_t ld, Type type,
                                     std::uint32_t (&bits)[lines * width]) const {
        with_size(type, [&](auto bytes) {
            const std::int64_t line_bytes = (crossed ? 1 : arch::opaque(ld)) * bytes;
            // Lines past the last read the one before again.
            const auto each_line = [&](const std::byte* from, auto load) {
                const int more_lines = arch::opaque(last.line - first.line);
                from += static_cast<std::uint32_t>(smaller(first.line, last.line)) * line_bytes;
#pragma unroll
                for (int l = 0; l < lines; ++l) {
                    load(from, bits + l * width);
                    if ((l + 1) * apart <= more_lines) from += line_bytes * apart;
                }
            };
            if (!crossed && whole<bytes>(elements, ld)) {
                each_line(elements, [&](const std::byte* from, std::uint32_t* line) { load_runs<bytes>(from, line); });
                return;
            }
            const std::int64_t step = (crossed ? ld : 1) * bytes;
            each_line(elements + static_cast<std::uint32_t>(first.position) * step,
                      [&](const std::byte* from, std::uint32_t* line) {
                          const int more = arch::in_vector(last.position - first.position);
#pragma unroll
                          for (int i = 0; i < width; ++i) {
                              const int at = spot(i).position;
                              line[i] = at <= more ? arch::load<Unsigned<bytes>>(from + at * step) : 0;
                          }
                      });
#pragma unroll
            for (std::uint32_t& element : bits) element <<= 32 - 8 * bytes;
        });
    }

    /// Whether each run is one access, which lies wholly inside the matrix or wholly outside.
    template <int Bytes>
    WAVEGEMM_DEVICE bool whole(const std::byte* matrix, std::int64_t ld) const {
        return (last.position & (run - 1)) == run - 1 && allows_wide_access(matrix, ld * Bytes, run * Bytes);
    }

    /// Stores `value(i)` at the first position of line i, unless that lies past `last`.
    template <int Bytes, class Value>
    WAVEGEMM_DEVICE void store_lines(std::byte* c, std::int64_t ld, Value value) const {
        std::invoke_result_t<Value, int> values[lines];
#pragma unroll
        for (int i = 0; i < lines; ++i) values[i] = value(i);
        ld = arch::opaque(ld);
        std::byte* to =
            c + (static_cast<std::uint32_t>(first.line) * ld + static_cast<std::uint32_t>(first.position)) * Bytes;
        const int more_lines = first.position <= last.position ? last.line - first.line : -1;
        if constexpr (lines > 4) {
            if (more_lines < 0) return;
            if (ld < 1 << 24 && more_lines >= (lines - 1) * apart) {
                const auto pitch = static_cast<std::uint32_t>(ld) * (apart * Bytes);
#pragma unroll
                for (std::uint32_t i = 0; i < lines; ++i) arch::store(to + std::uint64_t{i} * pitch, values[i]);
                return;
            }
        }
#pragma unroll
        for (int i = 0; i < lines; ++i, to += apart * ld * Bytes)
            arch::store_if(i * apart <= more_lines, to, values[i]);
    }

    /// From `first`.
    static constexpr Spot spot(int value) {
        constexpr Lattice lattice = L;
        return lattice.spot(value);
    }

protected:
    static constexpr int apart = L.lines_apart, run = L.run;

    template <int Bytes, int N, class Index>
    WAVEGEMM_DEVICE static void load_each(const std::byte* elements, std::uint32_t most, std::uint32_t (&bits)[N],
                                          Index index) {
#pragma unroll
        for (int i = 0; i < N; ++i)
            bits[i] = load_high<Bytes>(elements + std::uint64_t{smaller<std::uint32_t>(index(i), most)} * Bytes);
    }

    template <int Bytes>
    WAVEGEMM_DEVICE void load_runs(const std::byte* line, std::uint32_t* bits) const {
#pragma unroll
        for (int i = 0; i < width; i += run) {
            const auto at = smaller<std::uint32_t>(first.position + spot(i).position, last.position - (run - 1));
            const auto piece = arch::load<Piece<run * Bytes>>(line + std::uint64_t{at} * Bytes);
#pragma unroll
            for (int e = 0; e < run; ++e) bits[i + e] = element_of<Bytes>(piece, e) << (32 - 8 * Bytes);
        }
    }
};

/// `Lines` quads at the same position of lines that are `Apart`.
template <int Apart, int Lines = 4>
using Quads = Spots<Lattice{.lines = Lines, .lines_apart = Apart}>;

}  // namespace wavegemm::device::inline WAVEGEMM_TARGET
