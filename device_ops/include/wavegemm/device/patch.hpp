// A patch is the part of a staged block that a wave holds in registers at one time, and its moves to and from memory.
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

/// Each lane holds four quads, at the same position of different lines. Operands arrive as `load_high` gives them.
/// Where an element lies outside C its operand repeats one inside, which saves the masks.
template <int Pitch>
class Patch {
    static constexpr int quads = 4, quads_in_line = block_side / 4;
    static constexpr int lines_apart = arch::wave_size / quads_in_line;

public:
    static constexpr int lines = quads * lines_apart;
    static constexpr int size = quads * 4;  // elements in a lane

    /// `staging` is the LDS offset of its first line, `corner` its place in C, and `extent` what lies inside C.
    WAVEGEMM_DEVICE Patch(int staging, Spot corner, Spot extent)
        : staging_(staging), corner_(corner), extent_(extent) {}

    template <class T>
    WAVEGEMM_DEVICE void read_staged(T (&values)[size]) const {
        const int first = staged(own());
#pragma unroll
        for (int q = 0; q < quads; ++q) {
            const auto quad = arch::load_lds<Vector<T, 4>>(first + q * lines_apart * line_bytes);
#pragma unroll
            for (int e = 0; e < 4; ++e) values[4 * q + e] = quad[e];
        }
    }

    WAVEGEMM_DEVICE void write_staged(const float (&values)[size]) const {
        const int first = staged(own());
#pragma unroll
        for (int q = 0; q < quads; ++q) {
            const float* quad = values + 4 * q;
            arch::store_lds(first + q * lines_apart * line_bytes, Vector<float, 4>{quad[0], quad[1], quad[2], quad[3]});
        }
    }

    /// A vector's elements for the lane's four lines or four positions, or a scalar four times.
    WAVEGEMM_DEVICE void load_vector(const std::byte* elements, Type type, Step::Form form,
                                     std::uint32_t (&bits)[4]) const {
        const Spot at = own();
        const bool by_line = form == Step::Form::by_line;
        const std::uint32_t first = by_line ? corner_.line + at.line : corner_.position + at.position;
        std::uint32_t last = by_line ? corner_.line + extent_.line - 1 : corner_.position + extent_.position - 1;
        if (form == Step::Form::scalar) last = 0;
        with_size(type, [&](auto bytes) {
#pragma unroll
            for (int i = 0; i < 4; ++i) {
                const std::uint32_t index = smaller<std::uint32_t>(first + i * (by_line ? lines_apart : 1), last);
                bits[i] = load_high<bytes>(elements + std::uint64_t{index} * bytes);
            }
        });
    }

    WAVEGEMM_DEVICE void load_matrix(const std::byte* elements, std::int64_t ld, Type type,
                                     std::uint32_t (&bits)[size]) const {
        const Spot at = own();
        with_size(type, [&](auto bytes) {
            const std::int64_t pitch = ld * bytes;
            const auto address = [&](int q, int position) {
                const std::uint32_t line = corner_.line + smaller(at.line + q * lines_apart, extent_.line - 1);
                return elements + line * pitch +
                       std::int64_t{bytes} * static_cast<std::uint32_t>(corner_.position + position);
            };
            if (whole_quads(elements, pitch, bytes)) {
#pragma unroll
                for (int q = 0; q < quads; ++q)
                    load_quad<bytes>(address(q, smaller(at.position, extent_.position - 4)), bits + 4 * q);
            } else {
#pragma unroll
                for (int i = 0; i < size; ++i)
                    bits[i] = load_high<bytes>(address(i / 4, smaller(at.position + i % 4, extent_.position - 1)));
            }
        });
    }

    /// Stores the elements that lie inside C. `quad(i)` is the Quad of the lane's elements from i on.
    template <int Bytes, class MakeQuad>
    WAVEGEMM_DEVICE void store(std::byte* c, std::int64_t ld, MakeQuad quad) const {
        const std::int64_t pitch = arch::opaque(ld) * Bytes;
        const auto store_lines = [&](Spot at, int apart, auto count, auto value) {
            std::byte* to = c + static_cast<std::uint32_t>(corner_.line + at.line) * pitch +
                            std::int64_t{Bytes} * static_cast<std::uint32_t>(corner_.position + at.position);
            const int lines_left = at.position < extent_.position ? extent_.line - at.line : 0;
#pragma unroll
            for (int i = 0; i < count; ++i, to += apart * pitch) arch::store_if(i * apart < lines_left, to, value(i));
        };
        const Spot at = own();
        if (whole_quads(c, pitch, Bytes)) {
            store_lines(at, lines_apart, std::integral_constant<int, quads>{}, [&](int q) { return quad(4 * q); });
            return;
        }
        // Narrow stores coalesce only if neighbouring lanes hold neighbouring elements: deal them out again.
#pragma unroll
        for (int q = 0; q < quads; ++q) arch::store_lds(staged(at) + q * lines_apart * line_bytes, quad(4 * q));
        arch::sync_wave();
        constexpr int apart = arch::wave_size / block_side;
        const Spot dealt{.line = lane() / block_side, .position = lane() % block_side};
        const int first = staged({dealt.line, dealt.position / 4 * 4}) + dealt.position % 4 * Bytes;
        store_lines(dealt, apart, std::integral_constant<int, lines / apart>{},
                    [&](int i) { return arch::load_lds<Unsigned<Bytes>>(first + i * apart * line_bytes); });
    }

private:
    static constexpr int line_bytes = Pitch * 4;

    WAVEGEMM_DEVICE static int lane() { return static_cast<int>(arch::opaque(arch::thread()) % arch::wave_size); }

    /// The lane's first quad in the patch.
    WAVEGEMM_DEVICE static Spot own() {
        const int self = lane();
        return {.line = self / quads_in_line, .position = self % quads_in_line * 4};
    }

    [[nodiscard]] WAVEGEMM_DEVICE int staged(Spot at) const {
        return staging_ + at.line * line_bytes + at.position * 4;
    }

    /// A patch starts at a whole quad of its matrix.
    [[nodiscard]] WAVEGEMM_DEVICE bool whole_quads(const std::byte* matrix, std::int64_t pitch, int bytes) const {
        return extent_.position % 4 == 0 && allows_wide_access(matrix, pitch, 4 * bytes);
    }

    template <int Bytes>
    WAVEGEMM_DEVICE static void load_quad(const std::byte* address, std::uint32_t* bits) {
        const auto words = std::bit_cast<std::array<std::uint32_t, Bytes>>(arch::load<Quad<Bytes>>(address));
#pragma unroll
        for (int e = 0; e < 4; ++e) bits[e] = words[e * Bytes / 4] >> e * Bytes % 4 * 8 << (32 - 8 * Bytes);
    }

    int staging_;
    Spot corner_, extent_;
};

}  // namespace wavegemm::device::inline WAVEGEMM_TARGET
