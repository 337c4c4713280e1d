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
        stage_boxes<Bytes>(make_quad, [&]<class Staged>(Spot at) WAVEGEMM_INLINED { send<Staged, Bytes>(c, ld, at); });
    }

    /// The lanes store each box, as the engine cannot scatter its lines.
    template <int Bytes, class MakeQuad>
    WAVEGEMM_DEVICE void store(std::byte* c, std::int64_t ld, MakeQuad make_quad, const FusedC& fusion) const {
        const Spot corner = as_in_c(way_.corner);
        const Spot last = as_in_c(way_.last);
        std::uint32_t row[1];
        fusion.find_rows(row, [&](int /*i*/) { return smaller(corner.line + as_in_c(at_).line + lane(), last.line); });
        const auto lines_of = [&](Spot at, int apart) {
            return Lines{c + std::int64_t{(corner.position + at.position) / apart} * Bytes, ld * Bytes, row[0],
                         last.line - corner.line - at.line + 1,
                         (last.position - corner.position - at.position + 1) / apart};
        };
        if (!fusion.is_gated()) {
            stage_boxes<Bytes>(make_quad, [&]<class Staged>(Spot at) WAVEGEMM_INLINED {
                send_lines<Staged, Bytes, Staged::rows == lines ? Staged::row_bytes : lines * Bytes>(lines_of(at, 1));
            });
        } else if (way_.crossed) {
            using Staged = Box<width, sector_bytes>;
            const int self = lane();
            stage_gated<Staged, Bytes>([&](int i) {
                return std::pair{Spot{self % 4 * 2 + i % 2 + i / 2 * 8, self / 8 + self / 4 % 2 * 4},
                                 element_of<Bytes>(make_quad(i / 4 * 4), i % 4)};
            });
            send_lines<Staged, Bytes, larger(lines / 2 * Bytes, chunk_bytes)>(lines_of(as_in_c(at_), 2));
        } else {
            using Staged = Box<lines, larger(width / 2 * Bytes, sector_bytes)>;
            const int self = lane();
            stage_gated<Staged, Bytes>([&](int i) {
                return std::pair{Spot{self / 4 + i / 4 * 8, self % 4 + i % 4 * 4},
                                 element_of<Bytes>(make_quad(i / 2 * 4), i % 2 * 2)};
            });
            send_lines<Staged, Bytes, width / 2 * Bytes>(lines_of(at_, 2));
        }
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

    [[nodiscard]] WAVEGEMM_DEVICE Spot as_in_c(Spot at) const { return way_.crossed ? Spot{at.position, at.line} : at; }

    /// Once a box is complete, calls `send<Staged>(at)` with its place in the tile, in the order of C.
    template <int Bytes, class MakeQuad, class Send>
    WAVEGEMM_DEVICE void stage_boxes(MakeQuad make_quad, Send send) const {
        if (way_.crossed) {
            using Staged = Box<width, larger(lines * Bytes, sector_bytes)>;
            claim_box();
#pragma unroll
            for (int p = 0; p < width; p += 16)
                stage_crossed<Staged, Bytes>(p, make_quad(p / 4), make_quad(values / 2 + p / 4));
            send.template operator()<Staged>(as_in_c(at_));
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
        send.template operator()<Staged>(Spot{at_.line, at_.position - in_box});
    }

    /// `result(i)` gives each of the lane's results, and its place in the box.
    template <class Staged, int Bytes, class Result>
    WAVEGEMM_DEVICE void stage_gated(Result result) const {
        arch::sync_wave();
#pragma unroll
        for (int i = 0; i < values / 2; ++i) {
            const auto [at, bits] = result(i);
            arch::store_lds(box_ + Staged::offset(at.line, at.position * Bytes), static_cast<Unsigned<Bytes>>(bits));
        }
    }

    /// Where a box's lines go. Each lane has the `row` of C for the line of its own number.
    struct Lines {
        std::byte* first;
        std::int64_t pitch;
        std::uint32_t row;
        int count, width;  // that C has from the box's corner on
    };

    template <class Staged, int Bytes, int LineBytes>
    WAVEGEMM_DEVICE void send_lines(const Lines& to) const {
        const auto move = [&]<int PieceBytes>(int number) {
            const int line = number / (LineBytes / PieceBytes);
            const int byte = number % (LineBytes / PieceBytes) * PieceBytes;
            const auto row = static_cast<std::uint32_t>(arch::from_lane(static_cast<int>(to.row), line));
            arch::store_if(line < smaller(to.count, Staged::rows) && byte / Bytes < to.width,
                           to.first + row * to.pitch + byte,
                           arch::load_lds<Piece<PieceBytes>>(box_ + Staged::offset(line, byte)));
        };
        const int self = lane();
        arch::sync_wave();
        // A gate halves the width.
        if (way_.mapped && to.width % (chunk_bytes / Bytes) == 0) {
#pragma unroll
            for (int first = 0; first < Staged::rows * LineBytes / chunk_bytes; first += arch::wave_size)
                move.template operator()<chunk_bytes>(first + self);
        } else {
#pragma unroll 1
            for (int first = 0; first < Staged::rows * LineBytes / Bytes; first += arch::wave_size)
                move.template operator()<Bytes>(first + self);
        }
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

    /// Stores the box, which is `at` a place in the tile, in the order of C.
    template <class Staged, int Bytes>
    WAVEGEMM_DEVICE void send(std::byte* c, std::int64_t ld, Spot at) const {
        const Spot corner = as_in_c(way_.corner);
        const Spot last = as_in_c(way_.last);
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
