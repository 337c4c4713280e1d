// Moves successive tiles of one operand from global memory through registers into LDS.
#pragma once

#include <array>

#include "wavegemm/device/chunk_load.hpp"
#include "wavegemm/device/lds_tile.hpp"
#include "wavegemm/device/panel.hpp"

namespace wavegemm::device::inline WAVEGEMM_TARGET {

/// Each thread moves a few chunks, from the same position of different lines. `fetch` starts the loads and `commit`
/// waits for them. Elements past K become zeros. Rows past the last hold anything: they reach no stored sum.
///
/// Most steps only load and store. A careful step, near either end of the matrix, also zeroes the tail of K, and reads
/// by element each stray chunk: one whose wide load would cross the matrix's first or last byte. In a tile that spans
/// more than a 32-bit offset reaches, every chunk is a stray.
///
/// Each word is stored with the bits of `Flips` flipped, those past K too. Only a loader that `Picks` takes a panel
/// that has picks, and such a panel has no strays.
template <class Tile, int ElementBytes, int Threads, std::uint32_t Flips = 0, bool Picks = false>
class TileLoader {
    static constexpr int per_chunk = chunk_bytes / ElementBytes, per_word = 4 / ElementBytes;
    static constexpr int tile_k = Tile::row_bytes / ElementBytes;
    static constexpr int tile_chunks = Tile::bytes / chunk_bytes;
    // A thread that transposes needs enough lines to fill a word of LDS. In a small tile that leaves threads idle.
    static constexpr int chunks = larger(tile_chunks / Threads, per_word);
    static constexpr int busy_threads = tile_chunks / chunks;
    static constexpr int rows_apart = busy_threads / Tile::row_chunks;    // between a thread's lines along K
    static constexpr int chunks_across = Tile::rows / per_chunk;          // in a line across K
    static constexpr int words_in_write = smaller(chunks / per_word, 4);  // that transposes
    static constexpr int writes_in_row = chunks / per_word / words_in_write,
                         transposed_writes = per_chunk * writes_in_row;
    static constexpr std::int64_t reach = 0xFFFF0000;
    static_assert(std::has_single_bit(unsigned{chunks}) && rows_apart > 0 && chunks_across > 0 &&
                  chunks <= smaller(tile_k, 16));

    /// Where a thread's first chunk lies among the tile's lines, and in its line.
    struct Own {
        int line, position;
    };

public:
    WAVEGEMM_DEVICE explicit TileLoader(const Panel& panel)
        : along_k_(panel.along_k),
          pitch_(panel.ld * ElementBytes),
          along_step_(panel.along_step(Tile::row_bytes)),
          rows_(smaller(panel.rows - panel.first_row, Tile::rows)),
          k_left_(panel.k - panel.first_k) {
        const bool picks = Picks && panel.picks != 0;
        const std::int64_t skipped =
            panel.index(picks ? 0 : unpaired(panel.first_row, panel.half), panel.first_k) * ElementBytes;
        windowed_ = !allows_wide_access(panel.matrix, pitch_, chunk_bytes);
        const std::uint32_t lead = windowed_ ? low_bits(panel.matrix + skipped) % RawChunk::piece_bytes : 0;
        base_ = panel.matrix + skipped - lead;
        end_ =
            panel.matrix + (panel.index((picks ? panel.picks_bound : panel.rows) - 1, panel.k - 1) + 1) * ElementBytes;
        at_head_ = skipped == 0 && lead != 0;

        const bool whole_chunks = !windowed_ && (along_k_ ? panel.k : panel.rows) % per_chunk == 0;
        careful_k_ = whole_chunks ? tile_k - 1 : tile_k + RawChunk::window_bytes;
        if (((along_k_ ? rows_ : smaller(k_left_, tile_k)) - 1) * pitch_ > reach) careful_k_ = INT32_MAX;

        const auto [line, position] = own(arch::thread());
        offset_ = lead + (picks ? 0 : unpaired(line, panel.half)) * static_cast<std::uint32_t>(pitch_) +
                  position * ElementBytes;
        // A thread's rows are an even number apart, and so all in one half of B.
        if (panel.half != 0) pitch_ /= 2;
        if constexpr (Picks) {
#pragma unroll
            for (int i = 0; i < chunks; ++i) {
                const std::uint32_t lines =
                    picks ? row_at(panel.picks, panel.first_row + smaller(line + i * rows_apart, rows_ - 1))
                          : i * lines_apart();
                further_[i] = lines * static_cast<std::uint32_t>(pitch_);
            }
        }
        lds_ = along_k_ ? Tile::offset(line, position * ElementBytes) : Tile::offset(position, line * ElementBytes);
        wanted_ = live_chunks({line, position});
    }

    WAVEGEMM_DEVICE void fetch() {
        if (careful() && !find_strays()) return;
        if (windowed_) {
            const std::uint32_t offset = arch::opaque(offset_);
#pragma unroll
            for (int i = 0; i < chunks; ++i) {
                if (wants(i)) raw_[i].load_window(base_ + (offset_of(offset, i) & ~(RawChunk::piece_bytes - 1)));
            }
        } else {
#pragma unroll
            for (int i = 0; i < chunks; ++i) arch::load_if(wants(i), raw_[i].words, base_, offset_of(offset_, i));
        }
    }

    /// Writes the fetched tile to LDS at `tile`, and moves on along K.
    WAVEGEMM_DEVICE void commit(int tile) {
        if constexpr (arch::counts_loads) await();
        if (windowed_) {
            const std::uint32_t offset = arch::opaque(offset_);
#pragma unroll
            for (int i = 0; i < chunks; ++i)
                raw_[i].template cut<ElementBytes>(offset_of(offset, i) % RawChunk::piece_bytes);
        }
        if (k_left_ < tile_k) zero_tail();
        if (busy_threads == Threads || arch::thread() < busy_threads) {
            if (along_k_) {
                const int corner = arch::opaque(tile + lds_);
#pragma unroll
                for (int i = 0; i < chunks; ++i) store_line(corner, i);
            } else {
                const int corner = arch::opaque(tile + lds_);
#pragma unroll
                for (int w = 0; w < transposed_writes; ++w) store_transposed(corner, w);
            }
        }
        if (strays_ != 0) store_strays(tile);
        advance(1);
    }

    WAVEGEMM_DEVICE void advance(int steps) {
        base_ += steps * step_bytes();
        k_left_ -= steps * tile_k;
        at_head_ = false;
    }

    [[nodiscard]] WAVEGEMM_DEVICE bool along_k() const { return along_k_; }

    /// How many steps, from the fetched one on, are not careful and lie within 4 GiB.
    [[nodiscard]] WAVEGEMM_DEVICE int plain_steps() const {
        if (careful() || (along_k_ ? rows_ : tile_k) * pitch_ > INT32_MAX) return 0;
        const int near = INT32_MAX >> std::bit_width(static_cast<std::uint32_t>(step_bytes()));
        return smaller((k_left_ - careful_k_ - 1) / tile_k + 1, near);
    }

    /// Between two such steps, `commit` and `fetch` are `count` moves of one access each. The loader must
    /// then be advanced by as many steps.
    template <bool AlongK>
    class Moves {
        static_assert(arch::unaligned_access && busy_threads == Threads);

    public:
        static constexpr int count = (AlongK ? chunks : transposed_writes) + chunks;

        WAVEGEMM_DEVICE Moves(TileLoader& loader, int tile)
            : loader_(loader), corner_(arch::opaque(tile + loader.lds_)) {
            const std::uint32_t first = arch::opaque(loader.offset_);
#pragma unroll
            for (int i = 0; i < chunks; ++i) offsets_[i] = loader.wants(i) ? loader.offset_of(first, i) : 0;
            loader.await();
        }

        /// A chunk's registers are loaded again as soon as they are free.
        template <int M>
        WAVEGEMM_DEVICE void make() {
            if constexpr (M == 0) moved_ += static_cast<std::uint32_t>(loader_.step_bytes());
            if constexpr (AlongK ? M % 2 == 1 : M >= transposed_writes) {
                constexpr int i = AlongK ? M / 2 : M - transposed_writes;
                loader_.raw_[i].words = arch::load_from_buffer(loader_.base_, offsets_[i], moved_);
            } else if constexpr (AlongK) {
                loader_.store_line(corner_, M / 2);
            } else {
                if constexpr (M == 0) loader_.await();
                loader_.store_transposed(corner_, M);
            }
        }

    private:
        TileLoader& loader_;
        std::uint32_t moved_ = 0;
        int corner_;
        std::uint32_t offsets_[chunks];
    };

private:
    WAVEGEMM_DEVICE void await() {
#pragma unroll
        for (RawChunk& chunk : raw_) arch::await(chunk.words);
    }

    [[nodiscard]] WAVEGEMM_DEVICE std::int64_t step_bytes() const { return along_k_ ? along_step_ : tile_k * pitch_; }

    [[nodiscard]] WAVEGEMM_DEVICE Own own(std::uint32_t thread) const {
        thread %= Threads;
        // On CDNA, 16 lanes write 8 bytes each at a time. They fill the banks as both halves of eight chunks.
        if (arch::wave_size == 64 && words_in_write == 2 && chunks_across == 16 && !along_k_)
            thread = (thread & ~24U) | (thread & 8) << 1 | (thread & 16) >> 1;
        return {
            .line = static_cast<int>(along_k_ ? thread / Tile::row_chunks : thread / chunks_across * chunks),
            .position = static_cast<int>((along_k_ ? thread % Tile::row_chunks : thread % chunks_across) * per_chunk)};
    }

    [[nodiscard]] WAVEGEMM_DEVICE int lines_apart() const { return along_k_ ? rows_apart : 1; }
    [[nodiscard]] WAVEGEMM_DEVICE int width() const { return along_k_ ? k_left_ : rows_; }
    [[nodiscard]] WAVEGEMM_DEVICE bool careful() const { return k_left_ <= careful_k_ || at_head_; }
    [[nodiscard]] WAVEGEMM_DEVICE bool wants(int i) const { return (wanted_ >> i & 1U) != 0; }
    [[nodiscard]] WAVEGEMM_DEVICE std::uint32_t offset_of(std::uint32_t first, int i) const {
        if constexpr (Picks) return first + further_[i];
        return first + i * (lines_apart() * static_cast<std::uint32_t>(pitch_));
    }

    /// A bit for each of the thread's chunks that has elements in this step.
    [[nodiscard]] WAVEGEMM_DEVICE std::uint32_t live_chunks(Own own) const {
        const std::uint32_t lines = larger((along_k_ ? rows_ : smaller(k_left_, tile_k)) - own.line, 0);
        const std::uint32_t count = along_k_ ? (lines + rows_apart - 1) / rows_apart : lines;
        const bool busy = busy_threads == Threads || arch::thread() < busy_threads;
        return busy && own.position < width() ? (1U << smaller<std::uint32_t>(count, chunks)) - 1 : 0;
    }

    /// Divides the live chunks into the wanted and the strays. Returns whether a wide load at `base_` is safe.
    WAVEGEMM_DEVICE bool find_strays() {
        const std::int64_t starts = end_ - base_ - (windowed_ ? RawChunk::window_bytes : chunk_bytes) + 1;
        const auto limit = static_cast<std::uint32_t>(
            careful_k_ == INT32_MAX || starts < 0 ? 0 : smaller<std::int64_t>(starts, UINT32_MAX));
        const std::uint32_t offset = arch::opaque(offset_);
        std::uint32_t inside = 0;
#pragma unroll
        for (int i = 0; i < chunks; ++i) {
            const std::uint32_t start = offset_of(offset, i) & ~(windowed_ ? RawChunk::piece_bytes - 1 : 0);
            inside |= start < limit && (start > 0 || !at_head_) ? 1U << i : 0;
        }
        const std::uint32_t live = live_chunks(own(arch::opaque(arch::thread())));
        wanted_ = live & inside;
        strays_ = live & ~inside;
        return limit > 0;
    }

    WAVEGEMM_DEVICE void zero_tail() {
        const int position = own(arch::opaque(arch::thread())).position;
        const Chunk mask = leading_mask(along_k_ ? (k_left_ - position) * ElementBytes : chunk_bytes);
#pragma unroll
        for (int i = 0; i < chunks; ++i) {
#pragma unroll
            for (int w = 0; w < 4; ++w) raw_[i].words[w] &= mask[w] & (wants(i) ? ~0U : 0);
        }
    }

    WAVEGEMM_DEVICE void store_line(int corner, int i) const {
        Chunk words = raw_[i].words;
        if constexpr (Flips != 0) {
#pragma unroll
            for (int w = 0; w < 4; ++w) words[w] ^= Flips;
        }
        arch::store_lds(Tile::moved(corner, i * rows_apart, 0), words);
    }

    /// Element `e` of the `per_word` lines from `line` on, as one word.
    [[nodiscard]] WAVEGEMM_DEVICE std::uint32_t column(int line, int e) const {
        const auto word = [&](int i) { return raw_[line + i].words[e / per_word]; };
        if constexpr (per_word == 1) {
            return word(0);
        } else if constexpr (per_word == 2) {
            return join_halves(word(0), word(1), e % 2 == 1);
        } else {
            return column_of_bytes(word(0), word(1), word(2), word(3), e % 4);
        }
    }

    /// The thread holds `chunks` consecutive K elements of each of `per_chunk` rows.
    WAVEGEMM_DEVICE void store_transposed(int corner, int write) const {
        const int e = write / writes_in_row;
        const int line = write % writes_in_row * words_in_write * per_word;
        std::array<std::uint32_t, words_in_write> piece;
#pragma unroll
        for (int w = 0; w < words_in_write; ++w) piece[w] = column(line + w * per_word, e) ^ Flips;
        using Piece = std::conditional_t<words_in_write == 1, std::uint32_t, Words<larger(words_in_write, 2)>>;
        arch::store_lds(Tile::moved(corner, e, line * ElementBytes), std::bit_cast<Piece>(piece));
    }

    /// Replaces what the thread has just stored for its strays.
    WAVEGEMM_DEVICE void store_strays(int tile) {
        using Element = Unsigned<ElementBytes>;
        constexpr int batch = 4;  // loads in flight
        const auto [first_line, position] = own(arch::opaque(arch::thread()));
        const int last = smaller(width() - position, per_chunk) - 1;
        const std::uint32_t in_line = offset_ - first_line * static_cast<std::uint32_t>(pitch_);
        wanted_ |= strays_;
#pragma unroll 1
        for (; strays_ != 0; strays_ &= strays_ - 1) {
            const int line = first_line + arch::lowest_bit(strays_) * lines_apart();
            const std::byte* chunk = base_ + line * pitch_ + in_line;
#pragma unroll 1
            for (int first = 0; first <= last; first += batch) {
                Element elements[batch];
#pragma unroll
                for (int b = 0; b < batch; ++b)
                    elements[b] = arch::load<Element>(chunk + smaller(first + b, last) * ElementBytes);
#pragma unroll
                for (int b = 0; b < batch; ++b) {
                    const int at = position + smaller(first + b, last);
                    arch::store_lds(tile + Tile::offset(along_k_ ? line : at, (along_k_ ? at : line) * ElementBytes),
                                    static_cast<Element>(elements[b] ^ Flips));
                }
            }
        }
    }

    // The same in all threads.
    bool along_k_;
    bool windowed_;  // chunks are cut out of windows, and `base_` is rounded down to a piece
    bool at_head_;   // the window at `base_` starts before the matrix
    const std::byte *base_, *end_;
    std::int64_t pitch_;
    int along_step_;
    int rows_;       // of the tile, that the matrix has
    int k_left_;     // from `base_` on
    int careful_k_;  // a step with no more than this left is careful

    std::uint32_t offset_;                         // of the thread's first chunk from `base_`
    std::uint32_t further_[Picks ? chunks : 1]{};  // from there to each
    int lds_;
    std::uint32_t wanted_, strays_ = 0;  // a bit for each chunk
    RawChunk raw_[chunks]{};
};

}  // namespace wavegemm::device::inline WAVEGEMM_TARGET
