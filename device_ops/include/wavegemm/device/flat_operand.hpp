// Moves one operand of several small matrices between global memory and LDS, in whole chunks whatever its lines.
#pragma once

#include "wavegemm/device/chunk_load.hpp"
#include "wavegemm/device/flat_layout.hpp"
#include "wavegemm/device/table_access.hpp"

namespace wavegemm::device::inline WAVEGEMM_TARGET {

/// The matrices of a product that are in LDS at one time.
struct MatrixRun {
    std::uint32_t first;
    int count;
    int after;  // that the product still has
};

/// Unless the matrices are joined, each is a piece with a slot of its own, and a team of threads moves it. Only a
/// piece's first and last chunks may be partial. They move byte by byte, so nothing outside the operand is read, and
/// nothing outside the piece is written.
template <int Threads>
class FlatOperand {
public:
    /// Each matrix has `span` bytes, and LDS has slots for them from `region` on.
    WAVEGEMM_DEVICE FlatOperand(const Table& table, const MatrixRun& run, const Address& at, int span, int region)
        : table_(table), run_(run), at_(at), span_(span), region_(region), joined_(are_joined(at, span)) {}

    /// Where the next operand can start.
    [[nodiscard]] WAVEGEMM_DEVICE int region_end() const {
        return (region_ + run_.count * slot() + 2 * sector_bytes - 2) & -sector_bytes;
    }

    /// The LDS offset of the first element of the run's matrix `t`.
    [[nodiscard]] WAVEGEMM_DEVICE int offset_of(int t) const {
        if (joined_) return region_ + lead_of(start()) + t * stride();
        return region_ + t * slot() + lead_of(table_.resolve<true>(at_, run_.first + t));
    }

    /// Whether all matrices are known to start on whole chunks.
    [[nodiscard]] WAVEGEMM_DEVICE bool aligned() const {
        return at_.stride > Address::array_in_table && (at_.base | at_.stride) % chunk_bytes == 0;
    }

    /// These two go before `arch::wait_for_copies` and a barrier. The thread's last copy is left to be finished.
    [[nodiscard]] WAVEGEMM_DEVICE arch::ChunkCopy load_chunks() const {
        arch::ChunkCopy copy;
        for_each_piece<true>([&copy](const Piece& piece, int member, int team) {
            // NOLINTNEXTLINE(readability-static-accessed-through-instance): AMD's has state
            copy.start(piece.lds, piece.base, piece.whole_from + member * chunk_bytes, piece.whole_to,
                       team * chunk_bytes);
        });
        return copy;
    }
    WAVEGEMM_DEVICE void load_ends() const {
        for_each_end<true>(
            [](int lds, const std::byte* address) { arch::store_lds(lds, arch::load<std::uint8_t>(address)); });
    }

    WAVEGEMM_DEVICE void store() const {
        for_each_piece<false>([](const Piece& piece, int member, int team) {
            constexpr int together = 4;
            const int step = team * chunk_bytes;
            int at = piece.whole_from + member * chunk_bytes;
#pragma unroll 1
            for (std::byte* to = piece.base + at; at < piece.whole_to; at += together * step, to += together * step) {
                Chunk chunks[together];
#pragma unroll
                for (int i = 0; i < together; ++i)
                    chunks[i] = arch::load_lds<Chunk>(piece.lds + smaller(at + i * step, piece.whole_to - chunk_bytes));
#pragma unroll
                for (int i = 0; i < together; ++i)
                    arch::store_if(at + i * step < piece.whole_to, to + i * step, chunks[i]);
            }
        });
        for_each_end<false>(
            [](int lds, std::byte* address) { arch::store(address, arch::load_lds<std::uint8_t>(lds)); });
    }

private:
    /// Offsets count from `base` and from `lds`, which are whole sectors.
    struct Piece {
        std::byte* base;
        int lds;
        int from, whole_from, whole_to, to;
    };

    WAVEGEMM_DEVICE static int lead_of(const std::byte* address) {
        return static_cast<int>(low_bits(address) % sector_bytes);
    }
    [[nodiscard]] WAVEGEMM_DEVICE int slot() const { return slot_of(span_, joined_); }

    // These two are for matrices that move as one piece.
    [[nodiscard]] WAVEGEMM_DEVICE int stride() const { return static_cast<int>(at_.stride); }
    [[nodiscard]] WAVEGEMM_DEVICE std::byte* start() const {
        return reinterpret_cast<std::byte*>(at_.base +
                                            std::uint64_t{run_.first} * static_cast<std::uint32_t>(stride()));
    }

    /// The operand has at least `before` and `after` bytes around it that may move with it.
    WAVEGEMM_DEVICE static Piece piece_at(std::byte* address, int bytes, int lds, int before, int after) {
        const int from = lead_of(address) % chunk_bytes > before ? lead_of(address) : lead_of(address) & -chunk_bytes;
        const int end = lead_of(address) + bytes;
        const int to = (-end & (chunk_bytes - 1)) > after ? end : (end + chunk_bytes - 1) & -chunk_bytes;
        const int whole_from = smaller((from + chunk_bytes - 1) & -chunk_bytes, to);
        return {address - lead_of(address), lds, from, whole_from, larger(to & -chunk_bytes, whole_from), to};
    }

    template <bool Loads, class Body>
    WAVEGEMM_DEVICE void for_each_piece(Body body) const {
        if (span_ == 0) return;
        const int thread = static_cast<int>(arch::thread() % Threads);
        if (joined_) {
            const auto bytes_of = [&](std::uint32_t matrices) {
                return Loads ? static_cast<int>(smaller<std::uint32_t>(matrices, chunk_bytes)) * stride() : 0;
            };
            body(piece_at(start(), (run_.count - 1) * stride() + span_, region_, bytes_of(run_.first),
                          bytes_of(run_.after)),
                 thread, Threads);
            return;
        }
        const int team_bits = slot() <= 512 ? 3 : 5;
#pragma unroll 1
        for (int p = thread >> team_bits; p < run_.count; p += Threads >> team_bits) {
            body(piece_at(table_.resolve<true>(at_, run_.first + p), span_, region_ + p * slot(), 0, 0),
                 thread & ((1 << team_bits) - 1), 1 << team_bits);
        }
    }

    template <bool Loads, class Move>
    WAVEGEMM_DEVICE void for_each_end(Move move) const {
        if (aligned() && span_ % chunk_bytes == 0) return;
        for_each_piece<Loads>([move](const Piece& piece, int member, int team) {
            const int head = piece.whole_from - piece.from;
#pragma unroll 1
            for (int b = member; b < head + piece.to - piece.whole_to; b += team) {
                const int at = b < head ? piece.from + b : piece.whole_to + b - head;
                move(piece.lds + at, piece.base + at);
            }
        });
    }

    Table table_;
    MatrixRun run_;
    Address at_;
    int span_, region_;
    bool joined_;
};

}  // namespace wavegemm::device::inline WAVEGEMM_TARGET
