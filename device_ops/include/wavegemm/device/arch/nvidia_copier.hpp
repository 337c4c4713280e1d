// Copies of tiles straight to LDS, with cp.async.
#pragma once

#include "wavegemm/device/arch.hpp"
#include "wavegemm/device/direct_copies.hpp"
#include "wavegemm/device/instance.hpp"
#include "wavegemm/device/line_run.hpp"
#include "wavegemm/device/panel.hpp"

namespace wavegemm::device::inline WAVEGEMM_TARGET {

/// Starts the copies of successive tiles of an operand made of whole, aligned pieces. The tile's rows are the operand's
/// lines. Each thread has the same piece of several lines. Elements past K become zeros, and rows of A or columns of B
/// past the last are left as they were. Only a copier that `Picks` takes a panel that has picks.
template <class Tile, int ElementBytes, int Threads, bool AlongK, bool Picks = false, int PieceBytes = chunk_bytes>
class TileCopier {
    static constexpr int tile_k = AlongK ? Tile::row_bytes / ElementBytes : Tile::rows;
    static constexpr int row_pieces = Tile::row_bytes / PieceBytes, lines_apart = Threads / row_pieces;
    static constexpr int pieces = ceil_div(Tile::rows, lines_apart);
    static_assert(copied_ld_limit * ElementBytes * (Picks ? Tile::rows : lines_apart) <= std::int64_t{1} << 32);

public:
    WAVEGEMM_DEVICE explicit TileCopier(const Panel& panel)
        : apart_(static_cast<std::uint32_t>(panel.ld) * ElementBytes * lines_apart),
          along_step_(panel.along_step(Tile::row_bytes)) {
        const int line = static_cast<int>(arch::thread() % Threads / row_pieces);
        const int byte = static_cast<int>(arch::thread() % row_pieces * PieceBytes);
        const int rows = smaller(panel.rows - panel.first_row, AlongK ? Tile::rows : Tile::row_bytes / ElementBytes);
        const bool picks = Picks && panel.picks != 0;
        const std::uint32_t pitch = apart_ / lines_apart;
        next_ = panel.matrix +
                panel.index(picks ? 0 : unpaired(panel.first_row, panel.half), panel.first_k) * ElementBytes +
                ((picks ? 0 : unpaired(line, panel.half)) * pitch + byte);
        if constexpr (Picks) {
#pragma unroll
            for (int i = 0; i < pieces; ++i) {
                further_[i] =
                    picks ? row_at(panel.picks, panel.first_row + smaller(line + i * lines_apart, rows - 1)) * pitch
                          : i * apart_;
            }
        }
        // A thread's rows are an even number apart, and so all in one half of B.
        if (panel.half != 0) apart_ /= 2;
        lds_ = arch::opaque(arch::lds_origin() + Tile::offset(line, byte));
        before_ = AlongK ? byte : line;
        room_ = AlongK ? rows - line : smaller(rows * ElementBytes - byte, line < Tile::rows ? chunk_bytes : 0);
    }

    /// `k_left` counts from this tile's start.
    WAVEGEMM_DEVICE void start(int tile, int k_left) {
        const auto to = [&](int i) { return Tile::moved(tile + lds_, i * lines_apart, 0); };
        const auto wanted = [&](int i) { return (AlongK ? i * lines_apart : 0) < room_; };
        const auto from = [&](int i, std::uint32_t apart) {
            return next_ + (Picks ? further_[Picks ? i : 0] : std::uint64_t{apart} * i);
        };
        if (k_left >= tile_k) {
            const std::uint32_t apart = arch::opaque(apart_);
#pragma unroll
            for (int i = 0; i < pieces; ++i) arch::copy_if<PieceBytes>(wanted(i), to(i), from(i, apart));
        } else {
            [[maybe_unused]] constexpr int at_once = Picks ? pieces : 1;
#pragma unroll at_once
            for (int i = 0; i < pieces; ++i) {
                if (!wanted(i)) break;
                arch::copy_or_zero<PieceBytes>(
                    before_ + (AlongK ? 0 : i * lines_apart) < k_left * (AlongK ? ElementBytes : 1), to(i),
                    from(i, apart_));
            }
        }
        next_ += AlongK ? along_step_ : std::uint64_t{apart_} * tile_k / lines_apart;
    }

private:
    const std::byte* next_;
    std::uint32_t apart_;                          // from one of the thread's lines to the next
    std::uint32_t further_[Picks ? pieces : 1]{};  // or from `next_` to each
    int along_step_;
    int lds_;
    int before_;  // along K, from the tile's start to the thread's first piece: bytes, or lines
    int room_;    // lines from there to the operand's end; if they run across K, only its sign matters
};

/// Eight threads share a line. Each has the same chunks of several lines.
template <int ElementBytes, int Threads, int Room>
class RunCopier {
    static constexpr int alike = ElementBytes == 1 ? 16 : 8;  // lines this far apart start alike, and are swapped alike
    static constexpr int team = 8, teams = Threads / team, lines_apart = larger(teams, alike), together = 4;
    static_assert(lines_apart % alike == 0);

public:
    static constexpr bool direct = true;

    WAVEGEMM_DEVICE void start(const LineRun& a, const LineRun& b) const {
        start(a);
        start(b);
    }

    template <int InFlight>
    WAVEGEMM_DEVICE static void finish() {
        arch::wait_for_copy_groups<InFlight>();
    }

private:
    WAVEGEMM_DEVICE void start(const LineRun& run) const {
        const int whole_to = lds_ + run.whole_to;
#pragma unroll
        for (int line = 0; line < lines_apart; line += teams) {
            const int start = lds_ + run.to + (line + line_) * run.pitch;
            int to = (start & -chunk_bytes) + byte_;
            const std::byte* from = run.from + (line + line_) * run.memory_pitch + (to - start);
#pragma unroll 1
            for (const int end = smaller(start + run.width, whole_to); to < end;
                 to += team * chunk_bytes, from += team * chunk_bytes) {
                int next_to = to;
                const int swap = swap_of(line + static_cast<int>(line_), run.swapped);
                const std::byte* next_from = from;
                bool wanted = to >= lds_ + run.whole_from;
#pragma unroll 1
                do {
#pragma unroll
                    for (int i = 0; i < together; ++i) {
                        arch::copy_if(wanted, next_to ^ swap, next_from);
                        next_to += lines_apart * run.pitch;
                        next_from += lines_apart * run.memory_pitch;
                        wanted = next_to < whole_to;
                    }
                } while (wanted);
            }
        }
    }

    // Left to itself, the compiler would ask the slow special registers for these at each use.
    int lds_ = arch::opaque(arch::lds_origin());
    std::uint32_t line_ = arch::opaque(arch::thread() / team);
    int byte_ = arch::opaque(static_cast<int>(arch::thread() % team * chunk_bytes));
};

}  // namespace wavegemm::device::inline WAVEGEMM_TARGET
