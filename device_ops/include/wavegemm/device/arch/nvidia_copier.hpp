// Copies of tiles straight to LDS, with cp.async.
#pragma once

#include "wavegemm/device/arch.hpp"
#include "wavegemm/device/instance.hpp"
#include "wavegemm/device/panel.hpp"

namespace wavegemm::device::inline WAVEGEMM_TARGET {

/// Starts the copies of successive tiles of an operand made of whole, aligned chunks. The tile's rows are the operand's
/// lines. Each thread has the same chunk of several lines. Elements past K become zeros, and rows of A or columns of B
/// past the last are left as they were.
template <class Tile, int ElementBytes, int Threads, bool AlongK>
class TileCopier {
    static constexpr int tile_k = AlongK ? Tile::row_bytes / ElementBytes : Tile::rows;
    static constexpr int lines_apart = Threads / Tile::row_chunks;
    static constexpr int chunks = ceil_div(Tile::rows, lines_apart);

public:
    static constexpr std::int64_t widest_pitch = INT64_MAX;

    WAVEGEMM_DEVICE explicit TileCopier(const Panel& panel) : pitch_(panel.ld * ElementBytes) {
        const int line = static_cast<int>(arch::thread() % Threads / Tile::row_chunks);
        const int byte = static_cast<int>(arch::thread() % Tile::row_chunks * chunk_bytes);
        const int rows = smaller(panel.rows - panel.first_row, AlongK ? Tile::rows : Tile::row_bytes / ElementBytes);
        next_ = panel.matrix + panel.index(panel.first_row, panel.first_k) * ElementBytes + line * pitch_ + byte;
        lds_ = Tile::offset(line, byte);
        before_ = AlongK ? byte : line;
        room_ = AlongK ? rows - line : smaller(rows * ElementBytes - byte, line < Tile::rows ? chunk_bytes : 0);
    }

    /// `k_left` counts from this tile's start.
    WAVEGEMM_DEVICE void start(int tile, int k_left) {
        const int depth = smaller(k_left, tile_k);
        const std::byte* from = next_;
#pragma unroll
        for (int i = 0; i < chunks; ++i, from += lines_apart * pitch_) {
            const int to = Tile::moved(tile + lds_, i * lines_apart, 0);
            if constexpr (AlongK) {
                if (i * lines_apart < room_) arch::copy_to_lds(to, from, before_ < depth * ElementBytes);
            } else {
                if (room_ > 0) arch::copy_to_lds(to, from, i * lines_apart < depth - before_);
            }
        }
        next_ += AlongK ? Tile::row_bytes : tile_k * pitch_;
    }

private:
    const std::byte* next_;
    std::int64_t pitch_;
    int lds_;
    int before_;  // along K, from the tile's start to the thread's first chunk: bytes, or lines
    int room_;    // lines from there to the operand's end; if they run across K, only its sign matters
};

}  // namespace wavegemm::device::inline WAVEGEMM_TARGET
