// Copies of tiles straight to LDS on CDNA 4.
#pragma once

#include <array>

#include "wavegemm/device/arch.hpp"
#include "wavegemm/device/instance.hpp"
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
    static_assert(AlongK && Tile::rows % lines_apart == 0);
    static_assert(Tile::swizzle(Tile::rows - lines_in_wave) == 0, "all of a lane's lines must be swizzled alike");

public:
    /// A wave's lines must lie within the reach of a buffer.
    static constexpr std::int64_t widest_pitch = (outside - 1) / lines_in_wave;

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

}  // namespace wavegemm::device::inline WAVEGEMM_TARGET
