// Copies to LDS on AMD: of tiles, straight there on CDNA 4, and of runs of lines, through registers.
#pragma once

#include <array>

#include "wavegemm/device/arch.hpp"
#include "wavegemm/device/direct_copies.hpp"
#include "wavegemm/device/instance.hpp"
#include "wavegemm/device/line_run.hpp"
#include "wavegemm/device/panel.hpp"

namespace wavegemm::device::inline WAVEGEMM_TARGET {

/// Starts the copies of successive tiles of an operand whose lines are whole, aligned chunks along K. A wave copies a
/// few lines at a time, and its lanes land side by side, so the tile's swizzle decides which chunk each lane asks for.
/// Elements past K and rows past the last lie outside the buffer, and become zeros.
template <class Tile, int ElementBytes, int Threads, bool AlongK>
class TileCopier {
    static constexpr int lines_in_wave = arch::wave_size / Tile::row_chunks, lines_apart = Threads / Tile::row_chunks;
    static constexpr int copies = Tile::rows / lines_apart;
    static constexpr std::uint32_t outside = 1U << 31;
    static_assert(copied_ld_limit * ElementBytes * lines_in_wave < outside);
    static_assert(AlongK && Tile::rows % lines_apart == 0);
    static_assert(Tile::swizzle(Tile::rows - lines_in_wave) == 0, "all of a lane's lines must be swizzled alike");

public:
    WAVEGEMM_DEVICE explicit TileCopier(const Panel& panel)
        : pitch_(static_cast<std::uint32_t>(panel.ld * ElementBytes)), first_line_(arch::wave() * lines_in_wave) {
        const int line = arch::lane() / Tile::row_chunks;
        byte_ = (arch::lane() % Tile::row_chunks ^ Tile::swizzle(line)) * chunk_bytes;
        offset_ = line * pitch_ + byte_;
        // A descriptor that was computed in vector registers would be read lane by lane.
        auto halves = std::bit_cast<std::array<int, 2>>(panel.matrix +
                                                        panel.index(panel.first_row, panel.first_k) * ElementBytes);
        halves = {arch::opaque_uniform(halves[0]), arch::opaque_uniform(halves[1])};
        next_ = std::bit_cast<const std::byte*>(halves);
#pragma unroll
        for (int i = 0; i < copies; ++i) {
            const int lines = panel.rows - panel.first_row - line_of(i);
            bytes_[i] = arch::opaque_uniform(smaller(larger(lines, 0), lines_in_wave) * pitch_);
        }
    }

    /// `k_left` counts from this tile's start.
    WAVEGEMM_DEVICE void start(int tile, int k_left) {
        const std::uint32_t offset = byte_ / ElementBytes < k_left ? offset_ : outside;
#pragma unroll
        for (int i = 0; i < copies; ++i) {
            arch::copy_wave_to_lds(tile + line_of(i) * Tile::row_bytes, next_ + std::uint64_t{pitch_} * line_of(i),
                                   bytes_[i], offset);
        }
        next_ += Tile::row_bytes;
    }

private:
    [[nodiscard]] WAVEGEMM_DEVICE int line_of(int copy) const { return first_line_ + copy * lines_apart; }

    // The same in all lanes.
    const std::byte* next_;
    std::uint32_t pitch_;
    int first_line_;
    std::uint32_t bytes_[copies];  // of the lines that the operand has

    int byte_;              // of the lane's chunk in its line
    std::uint32_t offset_;  // and from the first of the wave's lines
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
              window_((run.width + ((run.to | run.pitch) % chunk_bytes == 0 ? 1 : 2) * (chunk_bytes - 1)) &
                      -chunk_bytes),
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
        int window_;  // the bytes of the most chunks that a line touches
        float per_window_;
    };

    Chunk chunks_[rounds]{};
    int to_[rounds];
};

}  // namespace wavegemm::device::inline WAVEGEMM_TARGET
