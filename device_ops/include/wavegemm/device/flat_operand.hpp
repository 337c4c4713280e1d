// Moves one operand of several small matrices between global memory and LDS, in whole chunks whatever its lines.
#pragma once

#include "wavegemm/device/chunk_load.hpp"
#include "wavegemm/device/flat_layout.hpp"
#include "wavegemm/device/table_access.hpp"

namespace wavegemm::device::inline WAVEGEMM_TARGET {

/// Matrices that follow each other without a gap, or are all the same, move as one piece. Otherwise each is a piece
/// with a slot of its own, and a team of threads moves it. Only a piece's first and last chunks may be partial; they
/// move byte by byte, so nothing outside it is touched.
template <int Threads>
class FlatOperand {
public:
    /// Takes `count` matrices from number `first` on, of `span` bytes each, to LDS from `region` on.
    WAVEGEMM_DEVICE FlatOperand(const Table& table, const Address& at, std::uint32_t first, int count, int span,
                                int region)
        : table_(table), at_(at), first_(first), region_(region), slot_(FlatSpans::slot(span)) {
        const bool joined = at.stride == span || at.stride == 0;
        pieces_ = joined ? 1 : count;
        if (span == 0) pieces_ = 0;
        bytes_ = at.stride == span ? count * span : span;
    }

    /// Where the next operand of these `count` matrices can start.
    [[nodiscard]] WAVEGEMM_DEVICE int region_end(int count) const { return region_ + count * slot_; }

    /// The LDS offset of a matrix's first element.
    [[nodiscard]] WAVEGEMM_DEVICE int offset_of(int matrix) const {
        if (pieces_ == 0) return region_;
        if (pieces_ > 1) return region_ + matrix * slot_ + lead_of(address_of(matrix));
        return region_ + lead_of(address_of(0)) + matrix * static_cast<int>(at_.stride);
    }

    /// These two go before `arch::wait_for_copies` and a barrier. The thread's last copy is left to be finished.
    [[nodiscard]] WAVEGEMM_DEVICE arch::ChunkCopy load_chunks() const {
        arch::ChunkCopy copy;
        for_each_piece([&copy](const Piece& piece, int member, int team) {
            copy.start(piece.lds, piece.base, piece.whole_from + member * chunk_bytes, piece.whole_to,
                       team * chunk_bytes);
        });
        return copy;
    }
    WAVEGEMM_DEVICE void load_ends() const {
        for_each_end(
            [](int lds, const std::byte* address) { arch::store_lds(lds, arch::load<std::uint8_t>(address)); });
    }

    WAVEGEMM_DEVICE void store() const {
        for_each_piece([](const Piece& piece, int member, int team) {
#pragma unroll 2
            for (int at = piece.whole_from + member * chunk_bytes; at < piece.whole_to; at += team * chunk_bytes) {
                arch::store(piece.base + at, arch::load_lds<Chunk>(piece.lds + at));
            }
        });
        for_each_end([](int lds, std::byte* address) { arch::store(address, arch::load_lds<std::uint8_t>(lds)); });
    }

private:
    /// Offsets count from `base` and from `lds`, which are whole chunks.
    struct Piece {
        std::byte* base;
        int lds;
        int from, whole_from, whole_to, to;
    };

    WAVEGEMM_DEVICE static int lead_of(const std::byte* address) {
        return static_cast<int>(low_bits(address) % chunk_bytes);
    }
    [[nodiscard]] WAVEGEMM_DEVICE std::byte* address_of(int matrix) const {
        return table_.resolve<true>(at_, first_ + matrix);
    }

    template <class Body>
    WAVEGEMM_DEVICE void for_each_piece(Body body) const {
        int team_bits = std::countr_zero(unsigned{Threads});
        if (pieces_ > 1) team_bits = slot_ <= 512 ? 3 : 5;
        const int thread = static_cast<int>(arch::thread() % Threads);
#pragma unroll 1
        for (int p = thread >> team_bits; p < pieces_; p += Threads >> team_bits) {
            std::byte* address = address_of(p);
            const int from = lead_of(address);
            const int to = from + bytes_;
            const int whole_from = smaller(from > 0 ? chunk_bytes : 0, to);
            body(
                Piece{address - from, region_ + p * slot_, from, whole_from, larger(to & -chunk_bytes, whole_from), to},
                thread & ((1 << team_bits) - 1), 1 << team_bits);
        }
    }

    template <class Move>
    WAVEGEMM_DEVICE void for_each_end(Move move) const {
        if (pieces_ == 1 && (lead_of(address_of(0)) | bytes_) % chunk_bytes == 0) return;
        for_each_piece([move](const Piece& piece, int member, int team) {
            const int head = piece.whole_from - piece.from;
#pragma unroll 1
            for (int b = member; b < head + piece.to - piece.whole_to; b += team) {
                const int at = b < head ? piece.from + b : piece.whole_to + b - head;
                move(piece.lds + at, piece.base + at);
            }
        });
    }

    Table table_;
    Address at_;
    std::uint32_t first_;
    int region_, slot_;
    int pieces_, bytes_;
};

}  // namespace wavegemm::device::inline WAVEGEMM_TARGET
