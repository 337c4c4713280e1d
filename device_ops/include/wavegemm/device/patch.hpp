// A patch is the part of a staged block that a wave holds in registers at one time, and its moves to and from memory.
#pragma once

#include <array>

#include "wavegemm/device/convert.hpp"

namespace wavegemm::device::inline WAVEGEMM_TARGET {

/// A place, or an extent, in the storage order of C.
struct Spot {
    int line, position;
};

/// Each lane holds four quads: runs of four neighbouring elements, at the same position of different lines.
template <int Pitch>
class Patch {
    static constexpr int quads = 4, quads_in_line = block_side / 4;
    static constexpr int lines_apart = arch::wave_size / quads_in_line;

public:
    static constexpr int lines = quads * lines_apart;
    static constexpr int size = quads * 4;  // elements in a lane
    using Bits = std::uint32_t[size];

    /// `staging` is the LDS offset of its first line, `corner` its place in C, and `extent` what lies inside C.
    WAVEGEMM_DEVICE Patch(int staging, Spot corner, Spot extent)
        : staging_(staging),
          corner_(corner),
          extent_(extent),
          lane_(arch::opaque(arch::thread()) % arch::wave_size),
          own_{.line = lane_ / quads_in_line, .position = lane_ % quads_in_line * 4} {}

    template <class T>
    WAVEGEMM_DEVICE void read_staged(T (&values)[size]) const {
#pragma unroll
        for (int q = 0; q < quads; ++q) {
            const auto quad = arch::load_lds<Vector<T, 4>>(staged_quad(q));
#pragma unroll
            for (int e = 0; e < 4; ++e) values[4 * q + e] = quad[e];
        }
    }

    template <class T>
    WAVEGEMM_DEVICE void write_staged(const T (&values)[size]) const {
#pragma unroll
        for (int q = 0; q < quads; ++q) {
            const T* quad = values + 4 * q;
            arch::store_lds(staged_quad(q), Vector<T, 4>{quad[0], quad[1], quad[2], quad[3]});
        }
    }

    /// The operand's bits for each of the lane's elements. One outside C repeats one inside, which saves the masks.
    WAVEGEMM_DEVICE void load(const std::byte* elements, const Values& layout, Bits& bits) const {
        with_size(layout.type, [&](auto bytes) {
            const std::int64_t pitch = arch::opaque(layout.line_stride) * bytes;
            const int step = layout.position_stride * bytes;
            const std::byte* first = elements + corner_.line * pitch + std::int64_t{corner_.position} * step;
            const auto line = [&](int q) {
                return first + smaller(own_.line + q * lines_apart, extent_.line - 1) * pitch;
            };
            if (step != 0 && whole_quads(first, pitch, bytes)) {
                const int position = smaller(own_.position, extent_.position - 4);
#pragma unroll
                for (int q = 0; q < quads; ++q) load_quad<bytes>(line(q) + position * bytes, bits + 4 * q);
            } else {
#pragma unroll
                for (int i = 0; i < size; ++i) {
                    const int position = smaller(own_.position + i % 4, extent_.position - 1);
                    bits[i] = arch::load<Unsigned<bytes>>(line(i / 4) + position * step);
                }
            }
        });
    }

    /// Stores the low bytes of each element that lies inside C.
    template <int Bytes>
    WAVEGEMM_DEVICE void store(std::byte* c, std::int64_t ld, const Bits& bits) const {
        const std::int64_t pitch = arch::opaque(ld) * Bytes;
        std::byte* first = c + corner_.line * pitch + std::int64_t{corner_.position} * Bytes;
        if (whole_quads(first, pitch, Bytes)) {
            std::byte* own = first + own_.line * pitch + own_.position * Bytes;
            const int lines_left = own_.position < extent_.position ? extent_.line - own_.line : 0;
#pragma unroll
            for (int q = 0; q < quads; ++q) {
                if (q * lines_apart < lines_left) store_quad<Bytes>(own + q * lines_apart * pitch, bits + 4 * q);
            }
            return;
        }
        // Narrow stores coalesce only if neighbouring lanes hold neighbouring elements: deal them out again.
        write_staged(bits);
        arch::sync_wave();
        constexpr int lines_at_once = arch::wave_size / block_side;
        const int position = lane_ % block_side;
        const int first_line = lane_ / block_side;
        const int lines_left = position < extent_.position ? extent_.line - first_line : 0;
        std::byte* own = first + first_line * pitch + position * Bytes;
#pragma unroll
        for (int line = 0; line < lines; line += lines_at_once) {
            const auto value = arch::load_lds<std::uint32_t>(staged(first_line + line, position));
            if (line < lines_left) arch::store(own, static_cast<Unsigned<Bytes>>(value));
            own += lines_at_once * pitch;
        }
    }

private:
    [[nodiscard]] WAVEGEMM_DEVICE int staged(int line, int position) const {
        return staging_ + (line * Pitch + position) * 4;
    }
    [[nodiscard]] WAVEGEMM_DEVICE int staged_quad(int q) const {
        return staged(own_.line + q * lines_apart, own_.position);
    }
    [[nodiscard]] WAVEGEMM_DEVICE bool whole_quads(const std::byte* first, std::int64_t pitch, int bytes) const {
        return extent_.position % 4 == 0 && allows_wide_access(first, pitch, 4 * bytes);
    }

    template <int Bytes>
    using Quad = std::conditional_t<Bytes == 1, std::uint32_t, Words<larger(Bytes, 2)>>;

    template <int Bytes>
    WAVEGEMM_DEVICE static void load_quad(const std::byte* address, std::uint32_t* bits) {
        const auto words = std::bit_cast<std::array<std::uint32_t, Bytes>>(arch::load<Quad<Bytes>>(address));
#pragma unroll
        for (int e = 0; e < 4; ++e) bits[e] = static_cast<Unsigned<Bytes>>(words[e * Bytes / 4] >> e * Bytes % 4 * 8);
    }

    template <int Bytes>
    WAVEGEMM_DEVICE static void store_quad(std::byte* address, const std::uint32_t* bits) {
        const auto halves = [](std::uint32_t x, std::uint32_t y) { return arch::pick_bytes<0, 1, 4, 5>(x, y); };
        if constexpr (Bytes == 4) {
            arch::store(address, Chunk{bits[0], bits[1], bits[2], bits[3]});
        } else if constexpr (Bytes == 2) {
            arch::store(address, Words<2>{halves(bits[0], bits[1]), halves(bits[2], bits[3])});
        } else {
            arch::store(address, arch::pick_bytes<0, 4, 2, 6>(halves(bits[0], bits[2]), halves(bits[1], bits[3])));
        }
    }

    int staging_;
    Spot corner_, extent_;
    int lane_;
    Spot own_;  // of the lane's first quad in the patch
};

}  // namespace wavegemm::device::inline WAVEGEMM_TARGET
