// Copies to LDS on AMD: of tiles, straight there on CDNA 4, and of runs of lines, through registers.
#pragma once

#include <array>

#include "wavegemm/device/arch.hpp"
#include "wavegemm/device/direct_copies.hpp"
#include "wavegemm/device/instance.hpp"
#include "wavegemm/device/line_run.hpp"
#include "wavegemm/device/panel.hpp"

namespace wavegemm::device::inline WAVEGEMM_TARGET {

/// Starts the copies of the tiles of an operand whose lines are whole, aligned chunks. The tile's rows are those lines,
/// and each wave has a run of them. Its lanes land side by side, so the tile's swizzle decides which chunk each asks
/// for. What the operand lacks lies outside the buffer, and becomes zeros.
///
/// The last tile along K comes first. The others are whole, so their copies take no vector arithmetic.
template <class Tile, int ElementBytes, int Threads, bool AlongK, bool Picks = false, int PieceBytes = chunk_bytes>
class TileCopier {
    static_assert(!Picks);
    static_assert(PieceBytes == chunk_bytes);
    static constexpr int tile_k = AlongK ? Tile::row_bytes / ElementBytes : Tile::rows;
    static constexpr int wave_lines = Tile::rows * arch::wave_size / Threads;
    static constexpr int copy_bytes = arch::wave_size * chunk_bytes;
    static constexpr std::uint32_t outside = 1U << 31;
    static_assert(copied_ld_limit * ElementBytes * wave_lines <= outside);
    static_assert(Tile::bytes % (Threads * chunk_bytes) == 0 && copy_bytes % Tile::row_bytes == 0);

public:
    static constexpr int copies = Tile::bytes / (Threads * chunk_bytes);  // of a wave, for each tile

    /// Starts the copies of the last tile of `depth` elements to LDS at `tile`.
    WAVEGEMM_DEVICE TileCopier(const Panel& panel, int depth, int tile)
        : pitch_(arch::uniform(static_cast<int>(panel.ld * ElementBytes))),
          along_step_(arch::uniform(panel.along_step(Tile::row_bytes))),
          whole_tiles_(arch::uniform((depth - 1) / tile_k)),
          first_line_(arch::wave() * wave_lines) {
        // A descriptor that was computed in vector registers would be read lane by lane.
        auto halves = std::bit_cast<std::array<int, 2>>(
            panel.matrix + panel.index(panel.first_row, panel.first_k) * ElementBytes + pitch_ * first_line_);
        halves = {arch::opaque_uniform(halves[0]), arch::opaque_uniform(halves[1])};
        next_ = std::bit_cast<const std::byte*>(halves);

        const int lane = static_cast<int>(arch::opaque(arch::thread()) % arch::wave_size);
#pragma unroll
        for (int i = 0; i < copies; ++i) {
            const int own_line = (i * arch::wave_size + lane) / Tile::row_chunks;
            const int line = first_line_ + own_line;
            const int byte = (lane % Tile::row_chunks ^ Tile::swizzle(line)) * chunk_bytes;
            const int row = AlongK ? line : byte / ElementBytes;
            const int k = AlongK ? byte / ElementBytes : line;
            offsets_[i] = row < panel.rows - panel.first_row ? own_line * static_cast<int>(pitch_) + byte : outside;
            arch::copy_wave_to_lds(place(tile, i), next_ + whole_tiles_ * step_bytes(), outside,
                                   k < depth - whole_tiles_ * tile_k ? offsets_[i] : outside);
        }
    }

    /// Starts one copy of the next whole tile. They must be taken in their order. When no tile is left, they give
    /// zeros.
    WAVEGEMM_DEVICE void start(int tile, int copy) {
        arch::copy_wave_to_lds(place(tile, copy), next_, whole_tiles_ > 0 ? outside : 0, offsets_[copy]);
        if (copy < copies - 1) return;
        next_ += step_bytes();
        --whole_tiles_;
    }

    /// A barrier, after which all but each wave's latest `InFlight` copies have landed.
    template <int InFlight>
    WAVEGEMM_DEVICE static void sync() {
        arch::sync_workgroup_during_copies<InFlight>();
    }

private:
    [[nodiscard]] WAVEGEMM_DEVICE std::int64_t step_bytes() const { return AlongK ? along_step_ : tile_k * pitch_; }
    [[nodiscard]] WAVEGEMM_DEVICE int place(int tile, int copy) const {
        return tile + first_line_ * Tile::row_bytes + copy * copy_bytes;
    }

    // The same in all lanes.
    const std::byte* next_;  // the wave's first line
    std::int64_t pitch_;
    int along_step_;
    int whole_tiles_;  // that are left
    int first_line_;

    std::uint32_t offsets_[copies];
};

/// Copies the whole chunks of one step, which take up to `Room` bytes of LDS. Unless it is `direct`, LDS is written
/// only by `finish`, and one step can be under way.
template <int ElementBytes, int Threads, int Room>
class RunCopier {
    static constexpr int round = Threads * chunk_bytes, rounds = ceil_div(Room, round) + 1;

public:
    static constexpr bool direct = false;

    WAVEGEMM_DEVICE RunCopier() {
#pragma unroll
        for (int& to : to_) to = -1;
    }

    WAVEGEMM_DEVICE void start(const LineRun& a, const LineRun& b) {
        const int rounds_of_a = ceil_div(a.whole_to - (a.to & -chunk_bytes), round);
        const Numbered of_a(a);
        const Numbered of_b(b);
        const int own = static_cast<int>(arch::opaque(arch::thread())) * chunk_bytes;
#pragma unroll
        for (int i = 0; i < rounds; ++i) {
            const Move move = i < rounds_of_a ? of_a.move(own + i * round) : of_b.move(own + (i - rounds_of_a) * round);
            to_[i] = move.to;
            if (move.to >= 0) chunks_[i] = arch::load<Chunk>(move.from);
        }
    }

    /// Leaves the latest `InFlight` steps under way.
    template <int InFlight>
    WAVEGEMM_DEVICE void finish() {
#pragma unroll
        for (Chunk& chunk : chunks_) arch::await(chunk);
#pragma unroll
        for (int i = 0; i < rounds; ++i) {
            if (to_[i] >= 0) arch::store_lds(to_[i], chunks_[i]);
            to_[i] = -1;
        }
    }

private:
    struct Move {
        const std::byte* from;
        int to;  // negative if there is nothing to copy
    };

    /// A run whose chunks are numbered line by line.
    class Numbered {
    public:
        WAVEGEMM_DEVICE explicit Numbered(const LineRun& run)
            : run_(run),
              window_(line_window(run.width, (run.to | run.pitch) % chunk_bytes == 0)),
              per_window_(arch::reciprocal(static_cast<float>(window_))) {}

        /// `at` is the chunk's number times its size.
        [[nodiscard]] WAVEGEMM_DEVICE Move move(int at) const {
            const int line = static_cast<int>((static_cast<float>(at) + 0.5F * chunk_bytes) * per_window_);
            const int start = run_.to + line * run_.pitch;
            const int to = (start & -chunk_bytes) + at - line * window_;
            const bool wanted = to >= run_.whole_from && to < smaller(start + run_.width, run_.whole_to);
            return {.from = run_.from + static_cast<std::uint32_t>(line) * run_.memory_pitch + (to - start),
                    .to = wanted ? to : -1};
        }

    private:
        LineRun run_;
        int window_;
        float per_window_;
    };

    Chunk chunks_[rounds]{};
    int to_[rounds];
};

}  // namespace wavegemm::device::inline WAVEGEMM_TARGET
