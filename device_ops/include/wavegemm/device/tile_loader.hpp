// Moves successive tiles of one operand from global memory through registers into LDS.
#pragma once

#include <array>

#include "wavegemm/device/chunk_load.hpp"
#include "wavegemm/device/lds_tile.hpp"

namespace wavegemm::device::inline WAVEGEMM_TARGET {

/// One matrix of A or B, seen as (rows, K), and the corner at which a workgroup starts in it.
struct Panel {
    const std::byte* matrix;
    std::int64_t ld;
    bool along_k;  // its lines run along K
    int rows, k;
    int first_row, first_k;
};

/// Each thread moves a few chunks, from the same position of different lines. `fetch` starts the loads and `commit`
/// waits for them. Elements past K become zeros. Rows past the last hold anything: they reach no stored sum.
///
/// A step whose chunks are all aligned and either whole or absent takes the plain path. In any other, a chunk is cut
/// out of a window, unless the window would cross the matrix's first or last byte; those are read by element.
template <class Tile, int ElementBytes, int Threads>
class TileLoader {
    static constexpr int per_chunk = chunk_bytes / ElementBytes, per_word = 4 / ElementBytes;
    static constexpr int tile_k = Tile::row_bytes / ElementBytes;
    static constexpr int tile_chunks = Tile::bytes / chunk_bytes;
    // A thread that transposes needs enough lines to fill a word of LDS. In a small tile that leaves threads idle.
    static constexpr int chunks = larger(tile_chunks / Threads, per_word);
    static constexpr int busy_threads = tile_chunks / chunks;
    static constexpr int rows_apart = busy_threads / Tile::row_chunks;  // between a thread's lines along K
    static constexpr int chunks_across = Tile::rows / per_chunk;        // in a line across K
    static_assert(std::has_single_bit(unsigned{chunks}) && rows_apart > 0 && chunks_across > 0 && chunks <= tile_k);
    using Raw = Window<ElementBytes>;

public:
    WAVEGEMM_DEVICE explicit TileLoader(const Panel& panel) : matrix_(panel.matrix), along_k_(panel.along_k) {
        const int thread = static_cast<int>(threadIdx.x % Threads);
        const std::int64_t pitch = panel.ld * ElementBytes;
        const int rows_left = panel.rows - panel.first_row;
        const int k_left = panel.k - panel.first_k;
        int line = 0;
        if (along_k_) {
            line = thread / Tile::row_chunks;
            position_ = thread % Tile::row_chunks * per_chunk;
            offset_ = (std::int64_t{panel.first_row} + line) * pitch + std::int64_t{panel.first_k} * ElementBytes;
            chunk_pitch_ = rows_apart * pitch;
            lines_left_ = (smaller(rows_left, Tile::rows) - line + rows_apart - 1) / rows_apart;
            width_left_ = k_left;
            lds_ = Tile::offset(line, position_ * ElementBytes);
        } else {
            line = thread / chunks_across * chunks;
            position_ = thread % chunks_across * per_chunk;
            offset_ = (std::int64_t{panel.first_k} + line) * pitch + std::int64_t{panel.first_row} * ElementBytes;
            chunk_pitch_ = pitch;
            lines_left_ = k_left - line;
            width_left_ = rows_left;
            lds_ = Tile::offset(position_, line * ElementBytes);
        }
        offset_ += position_ * ElementBytes;
        if (idle()) lines_left_ = 0;

        const std::int64_t extent = ((along_k_ ? panel.rows : panel.k) - 1) * pitch +
                                    std::int64_t{along_k_ ? panel.k : panel.rows} * ElementBytes;
        window_starts_ = static_cast<std::uint64_t>(larger<std::int64_t>(extent - Raw::bytes + 1, 0));
        aligned_ = allows_wide_access(matrix_, pitch, chunk_bytes);
    }

    WAVEGEMM_DEVICE void fetch() {
        const int live = live_chunks();
        if (plain()) {
#pragma unroll
            for (int i = 0; i < chunks; ++i) {
                raw_[i].set(i < live ? arch::load<Chunk>(matrix_ + offset_of(i)) : Chunk{});
            }
            return;
        }
        at_edge_ = 0;
#pragma unroll
        for (int i = 0; i < chunks; ++i) {
            const std::int64_t start = offset_of(i) - lead_of(i);
            const bool inside = static_cast<std::uint64_t>(start) < window_starts_;
            raw_[i] = {};
            if (i < live && inside) raw_[i].load(matrix_ + start);
            if (i < live && !inside) at_edge_ |= 1U << i;
        }
    }

    /// Writes the fetched tile to LDS at `tile`, and moves on along K.
    WAVEGEMM_DEVICE void commit(int tile) {
        if (!plain()) cut_windows();
        if (!idle()) {
            if (along_k_) {
#pragma unroll
                for (int i = 0; i < chunks; ++i) {
                    arch::store_lds(Tile::moved(tile + lds_, i * rows_apart, 0), raw_[i].cut(0));
                }
            } else {
                store_transposed(tile + lds_);
            }
        }
        if (along_k_) {
            offset_ += Tile::row_bytes;
            width_left_ -= tile_k;
        } else {
            offset_ += tile_k * chunk_pitch_;
            lines_left_ -= tile_k;
        }
    }

private:
    WAVEGEMM_DEVICE static bool idle() { return busy_threads < Threads && threadIdx.x >= busy_threads; }

    /// The same in all threads.
    [[nodiscard]] WAVEGEMM_DEVICE bool plain() const {
        return aligned_ && (width_left_ % per_chunk == 0 || width_left_ >= (along_k_ ? tile_k : Tile::rows));
    }
    [[nodiscard]] WAVEGEMM_DEVICE int live_chunks() const { return position_ < width_left_ ? lines_left_ : 0; }
    [[nodiscard]] WAVEGEMM_DEVICE std::int64_t offset_of(int i) const { return offset_ + i * chunk_pitch_; }
    [[nodiscard]] WAVEGEMM_DEVICE std::uint32_t lead_of(int i) const {
        return Raw::lead(low_bits(matrix_) + static_cast<std::uint32_t>(offset_of(i)));
    }

    WAVEGEMM_DEVICE void cut_windows() {
        const int elements = smaller(width_left_ - position_, per_chunk);
        const Chunk mask = leading_mask(elements * ElementBytes);
#pragma unroll
        for (int i = 0; i < chunks; ++i) {
            Chunk chunk = raw_[i].cut(lead_of(i));
#pragma unroll
            for (int w = 0; w < 4; ++w) chunk[w] &= mask[w];
            raw_[i].set(chunk);
        }
#pragma unroll 1
        for (int edge = 0; at_edge_ >> edge != 0; ++edge) {
            if ((at_edge_ >> edge & 1U) == 0) continue;
            const Chunk chunk = load_elements<ElementBytes>(matrix_ + offset_of(edge), elements);
            // The chunk is still zero. An OR, unlike an indexed assignment, keeps the array in registers.
#pragma unroll
            for (int i = 0; i < chunks; ++i) {
#pragma unroll
                for (int w = 0; w < 4; ++w) raw_[i].words[w] |= i == edge ? chunk[w] : 0;
            }
        }
    }

    /// Element `e` of the `per_word` lines from `line` on, as one word. The picks that two elements share are made once.
    [[nodiscard]] WAVEGEMM_DEVICE std::uint32_t column(int line, int e) const {
        const auto word = [&](int i) { return raw_[line + i].words[e / per_word]; };
        const auto halves = [](std::uint32_t x, std::uint32_t y, bool upper) {
            return upper ? arch::pick_bytes<2, 3, 6, 7>(x, y) : arch::pick_bytes<0, 1, 4, 5>(x, y);
        };
        const auto interleaved = [](std::uint32_t x, std::uint32_t y, bool upper) {
            return upper ? arch::pick_bytes<2, 6, 3, 7>(x, y) : arch::pick_bytes<0, 4, 1, 5>(x, y);
        };
        if constexpr (per_word == 1) {
            return word(0);
        } else if constexpr (per_word == 2) {
            return halves(word(0), word(1), e % 2 == 1);
        } else {
            const bool upper = e % 4 >= 2;
            return halves(interleaved(word(0), word(1), upper), interleaved(word(2), word(3), upper), e % 2 == 1);
        }
    }

    /// The thread holds `chunks` consecutive K elements of each of `per_chunk` rows.
    WAVEGEMM_DEVICE void store_transposed(int corner) const {
        constexpr int words = smaller(chunks / per_word, 4);  // in one write
#pragma unroll
        for (int e = 0; e < per_chunk; ++e) {
#pragma unroll
            for (int line = 0; line < chunks; line += words * per_word) {
                std::array<std::uint32_t, words> piece;
#pragma unroll
                for (int w = 0; w < words; ++w) piece[w] = column(line + w * per_word, e);
                using Piece = std::conditional_t<words == 1, std::uint32_t, Words<larger(words, 2)>>;
                arch::store_lds(Tile::moved(corner, e, line * ElementBytes), std::bit_cast<Piece>(piece));
            }
        }
    }

    const std::byte* matrix_;
    bool along_k_;
    bool aligned_;
    std::int64_t chunk_pitch_;     // bytes between the thread's chunks
    std::uint64_t window_starts_;  // a window lies inside the matrix if its offset is below this
    int width_left_;               // elements from the tile's first position to the end of a line

    std::int64_t offset_;  // of the thread's first chunk in the matrix
    int position_;         // of its chunks in the tile's lines
    int lines_left_;       // its chunks before this one lie in lines of the matrix
    int lds_;
    std::uint32_t at_edge_ = 0;  // a bit for each chunk that must be read by element
    Raw raw_[chunks]{};
};

}  // namespace wavegemm::device::inline WAVEGEMM_TARGET
