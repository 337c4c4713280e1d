// The epilogue's patch for wgmma's sums. It keeps their layout, and LDS sees them only as elements of C.
#pragma once

#include "wavegemm/device/arch/hopper_sums.hpp"
#include "wavegemm/device/spots.hpp"

namespace wavegemm::device::inline WAVEGEMM_TARGET::hopper {

/// 16 lines of 32 positions. A wave has LDS for two boxes, and fills one while the engine stores the other.
class BoxPatch {
public:
    static constexpr int lines = wave_lines, width = tensor_width_unit;
    static constexpr Lattice lattice{.lines = 2, .lines_apart = 8, .run = 2, .runs = width / 8, .runs_apart = 8};
    static constexpr int values = lattice.size();

    static constexpr int box_width(int element_bytes) { return element_bytes == 1 ? 64 : 128; }

    /// Where a wave's boxes go.
    struct Way {
        TensorMap map;  // of the tile
        bool mapped;    // otherwise the lanes store them, element by element
        bool crossed;   // its lines run across those of C, and each patch is a box
        Spot corner, last;
    };

    /// `at` counts from the tile's corner. `box` is the LDS offset of the wave's next box, which the patch moves on.
    WAVEGEMM_DEVICE BoxPatch(const Way& way, Spot at, int& box) : way_(way), at_(at), box_(box) {}

    [[nodiscard]] WAVEGEMM_DEVICE Spots<lattice> spots() const {
        const int self = lane();
        return {.first = {way_.corner.line + at_.line + self / 4, way_.corner.position + at_.position + self % 4 * 2},
                .last = way_.last,
                .crossed = way_.crossed};
    }

    WAVEGEMM_DEVICE void hold(int quad, FloatQuad four) const {
        if (quad == 0) claim<0>();
        arch::store_lds(held_at(quad), four);
    }
    [[nodiscard]] WAVEGEMM_DEVICE FloatQuad held(int quad) const { return arch::load_lds<FloatQuad>(held_at(quad)); }

    template <int Bytes, class MakeQuad>
    WAVEGEMM_DEVICE void store(std::byte* c, std::int64_t ld, MakeQuad make_quad) const {
        if (way_.crossed) {
            using Staged = Box<width, larger(lines * Bytes, sector_bytes)>;
            claim_box();
#pragma unroll
            for (int p = 0; p < width; p += 16)
                stage_crossed<Staged, Bytes>(p, make_quad(p / 4), make_quad(values / 2 + p / 4));
            const auto crossed = [](Spot at) { return Spot{at.position, at.line}; };
            send<Staged, Bytes>(c, ld, crossed(at_), crossed(way_.corner), crossed(way_.last));
            return;
        }
        using Staged = Box<lines, box_width(Bytes)>;
        constexpr int positions = Staged::row_bytes / Bytes;
        const int in_box = at_.position % positions;
        if (in_box == 0) claim_box();
#pragma unroll
        for (int p = 0; p < width; p += 16)
            stage<Staged, Bytes>((in_box + p) * Bytes, make_quad(p / 4), make_quad(values / 2 + p / 4));
        if (in_box + width < positions && at_.position + width <= way_.last.position - way_.corner.position) return;
        send<Staged, Bytes>(c, ld, {at_.line, at_.position - in_box}, way_.corner, way_.last);
    }

    /// Before the wave's LDS is put to another use.
    template <int Left>
    WAVEGEMM_DEVICE static void claim() {
        TensorMap::wait_for_stores<Left>();
        arch::sync_wave();
    }

private:
    static constexpr int box_bytes = Box<lines>::bytes;
    static_assert(2 * box_bytes == tensor_staging_bytes && values * 4 * arch::wave_size == box_bytes);

    WAVEGEMM_DEVICE static int lane() { return static_cast<int>(arch::opaque(arch::thread()) % arch::wave_size); }

    [[nodiscard]] WAVEGEMM_DEVICE int held_at(int quad) const {
        return box_ + (quad * arch::wave_size + lane()) * chunk_bytes;
    }

    /// Writes 16 positions from a byte on. Each quad is two pairs of one of the lane's lines.
    template <class Staged, int Bytes>
    WAVEGEMM_DEVICE void stage(int byte, const Quad<Bytes>& upper, const Quad<Bytes>& lower) const {
        const int self = arch::lane();
        if constexpr (Bytes == 2) {
            store_squares((box_ + Staged::offset(self % 16, self / 16 * chunk_bytes)) ^ byte,
                          Chunk{upper[0], lower[0], upper[1], lower[1]});
        } else {
            const int own = box_ + Staged::offset(self / 4, self % 4 * 2 * Bytes);
#pragma unroll
            for (int i = 0; i < 4; ++i) {
                const auto pairs = std::bit_cast<std::array<Piece<2 * Bytes>, 2>>(i < 2 ? upper : lower);
                arch::store_lds((own ^ (byte + i % 2 * 8 * Bytes)) + i / 2 * 8 * Staged::row_bytes, pairs[i % 2]);
            }
        }
    }

    /// The same, into the box's lines from `first` on.
    template <class Staged, int Bytes>
    WAVEGEMM_DEVICE void stage_crossed(int first, const Quad<Bytes>& upper, const Quad<Bytes>& lower) const {
        const int self = lane();
        if constexpr (Bytes == 2) {
            store_squares<true>(box_ + Staged::offset(first + self / 16 * 8 + self % 8, self / 8 % 2 * chunk_bytes),
                                Chunk{upper[0], lower[0], upper[1], lower[1]});
        } else {
#pragma unroll
            for (int i = 0; i < 8; ++i) {
                arch::store_lds(
                    box_ + Staged::offset(first + self % 4 * 2 + i % 2 + i / 2 % 2 * 8, (self / 4 + i / 4 * 8) * Bytes),
                    static_cast<Unsigned<Bytes>>(element_of<Bytes>(i < 4 ? upper : lower, i % 4)));
            }
        }
    }

    WAVEGEMM_DEVICE void claim_box() const { way_.mapped ? claim<1>() : claim<0>(); }

    /// Stores the box, which is `at` a place in the tile. All three are in the order of C.
    template <class Staged, int Bytes>
    WAVEGEMM_DEVICE void send(std::byte* c, std::int64_t ld, Spot at, Spot corner, Spot last) const {
        if (way_.mapped) {
            publish_lds();
            arch::sync_wave();
            if (is_elected()) way_.map.store(box_, at.line, at.position * Bytes);
        } else {
            arch::sync_wave();
            constexpr int positions = Staged::row_bytes / Bytes;
#pragma unroll 1
            for (int own = lane(); own < positions * (Staged::rows / lines); own += arch::wave_size) {
                const Spot first{.line = own / positions * lines, .position = own % positions};
                const Quads<1, lines> column{
                    .first = {corner.line + at.line + first.line, corner.position + at.position + first.position},
                    .last = last};
                column.store_lines<Bytes>(c, ld, [&](int line) {
                    return arch::load_lds<Unsigned<Bytes>>(box_ +
                                                           Staged::offset(first.line + line, first.position * Bytes));
                });
            }
        }
        box_ ^= box_bytes;
    }

    const Way& way_;
    Spot at_;
    int& box_;
};

}  // namespace wavegemm::device::inline WAVEGEMM_TARGET::hopper
