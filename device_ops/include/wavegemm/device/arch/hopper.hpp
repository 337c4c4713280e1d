// Hopper's barriers in LDS, its register pool, and its matrix instruction for a group of four waves.
#pragma once

#include "wavegemm/device/atom.hpp"

namespace wavegemm::device::inline WAVEGEMM_TARGET::hopper {

/// It ends a phase each time that its count of arrivals is reached.
class Barrier {
public:
    static constexpr int bytes = 8;

    WAVEGEMM_DEVICE explicit Barrier(int offset) : address_(arch::lds_origin() + offset) {}

    WAVEGEMM_DEVICE void set_count(int arrivals) const {
        asm volatile("mbarrier.init.shared::cta.b64 [%0], %1;" ::"r"(address_), "r"(arrivals) : "memory");
    }

    WAVEGEMM_DEVICE void arrive() const {
        asm volatile("mbarrier.arrive.shared::cta.b64 _, [%0];" ::"r"(address_) : "memory");
    }

    /// One arrival for the whole wave. Racecheck does not take it to order the other lanes' own accesses to LDS.
    WAVEGEMM_DEVICE void arrive_together() const {
        arch::sync_wave();
        if (arch::lane() == 0) arrive();
    }

    /// The thread arrives once its direct copies so far have landed.
    WAVEGEMM_DEVICE void arrive_after_copies() const {
        asm volatile("cp.async.mbarrier.arrive.noinc.shared::cta.b64 [%0];" ::"r"(address_) : "memory");
    }

    /// Only the phase's parity counts, so it must be the current one or the one before. Phase -1 has always ended.
    WAVEGEMM_DEVICE void wait_for_end_of(int phase) const {
        asm volatile(
            "{ .reg .pred p; again: mbarrier.try_wait.parity.shared::cta.b64 p, [%0], %1; @!p bra again; }" ::"r"(
                address_),
            "r"(phase & 1)
            : "memory");
    }

private:
    int address_;
};

/// Four waves together change their registers from the number that they were launched with.
template <int From, int To>
WAVEGEMM_DEVICE void change_registers() {
    if constexpr (To > From) asm volatile("setmaxnreg.inc.sync.aligned.u32 %0;" ::"n"(To));
    if constexpr (To < From) asm volatile("setmaxnreg.dec.sync.aligned.u32 %0;" ::"n"(To));
}

/// The layout that wgmma reads: panels of lines of 128 bytes, whose chunks are permuted by the line's number.
template <int Rows, int RowBytes>
struct Tile {
    static constexpr int rows = Rows, row_bytes = RowBytes, row_chunks = RowBytes / chunk_bytes,
                         bytes = Rows * RowBytes;
    static constexpr int line_bytes = 128, panel_bytes = Rows * line_bytes;

    static constexpr int offset(int row, int byte) {
        return byte / line_bytes * panel_bytes + row * line_bytes + (byte % line_bytes ^ row % 8 * chunk_bytes);
    }
    static constexpr int moved(int from, int more_rows, int /*more_bytes*/) {
        return (from ^ more_rows % 8 * chunk_bytes) + more_rows * line_bytes;
    }

    /// Of the part that starts at LDS offset `start`.
    WAVEGEMM_DEVICE static std::uint64_t descriptor(int start) {
        constexpr std::uint64_t permuted = std::uint64_t{1} << 62,
                                eight_lines = std::uint64_t{8 * line_bytes / chunk_bytes} << 32;
        constexpr std::uint32_t next_panel = RowBytes > line_bytes ? panel_bytes / chunk_bytes << 16 : 0;
        return permuted | eight_lines | (next_panel + (arch::lds_origin() + start) % (1U << 18) / chunk_bytes);
    }
};

/// A lane's sums of a square of 128, whose two halves of 64 rows are one instruction each. A wave has 16 rows of each
/// half, laid out as in a row of mma.sync atoms.
template <Inputs In>
class GroupSums {
public:
    static constexpr int halves = 2, half_rows = 64, values = 64;

    /// Call before multiplying tiles that have just arrived.
    WAVEGEMM_DEVICE static void begin_batch() {
        asm volatile("fence.proxy.async.shared::cta; wgmma.fence.sync.aligned;" ::: "memory");
    }

    /// Starts to add 32 bytes of K.
    template <bool AAlongK, bool BAlongK>
    WAVEGEMM_DEVICE void multiply(int half, std::uint64_t a, std::uint64_t b) {
        auto& x = sums_[half];
#define WAVEGEMM_4(as, i) as(x[i]), as(x[(i) + 1]), as(x[(i) + 2]), as(x[(i) + 3])
#define WAVEGEMM_16(as, i) WAVEGEMM_4(as, i), WAVEGEMM_4(as, (i) + 4), WAVEGEMM_4(as, (i) + 8), WAVEGEMM_4(as, (i) + 12)
#define WAVEGEMM_TEN(t) \
    "%" #t "0, %" #t "1, %" #t "2, %" #t "3, %" #t "4, %" #t "5, %" #t "6, %" #t "7, %" #t "8, %" #t "9, "
#define WAVEGEMM_WGMMA(form, as, tail)                                                                           \
    asm volatile("wgmma.mma_async.sync.aligned.m64n128" form " {" WAVEGEMM_TEN() WAVEGEMM_TEN(1) WAVEGEMM_TEN(2) \
                     WAVEGEMM_TEN(3) WAVEGEMM_TEN(4) WAVEGEMM_TEN(5) "%60, %61, %62, %63}, %64, %65, 1" tail ";" \
                 : WAVEGEMM_16(as, 0), WAVEGEMM_16(as, 16), WAVEGEMM_16(as, 32), WAVEGEMM_16(as, 48)             \
                 : "l"(a), "l"(b), "n"(AAlongK ? 0 : 1), "n"(BAlongK ? 0 : 1))
        // NOLINTNEXTLINE(bugprone-branch-clone): the check does not read assembly
        if constexpr (In == Inputs::s8) {
            WAVEGEMM_WGMMA("k32.s32.s8.s8", "+r", "");
        } else if constexpr (In == Inputs::u8_s8) {
            WAVEGEMM_WGMMA("k32.s32.u8.s8", "+r", "");
        } else {
            static_assert(In == Inputs::bf16);
            WAVEGEMM_WGMMA("k16.f32.bf16.bf16", "+f", ", 1, 1, %66, %67");
        }
#undef WAVEGEMM_WGMMA
#undef WAVEGEMM_TEN
#undef WAVEGEMM_16
#undef WAVEGEMM_4
    }

    /// Returns when the batch before has finished.
    WAVEGEMM_DEVICE static void end_batch() {
        asm volatile("wgmma.commit_group.sync.aligned; wgmma.wait_group.sync.aligned 1;" ::: "memory");
    }

    /// Call before reading the sums.
    WAVEGEMM_DEVICE void finish() {
        asm volatile("wgmma.wait_group.sync.aligned 0;" ::: "memory");
#pragma unroll
        for (int i = 0; i < halves * values; ++i) {
            Sum<In>& sum = sums_[i / values][i % values];
            // NOLINTNEXTLINE(bugprone-branch-clone): the check does not read assembly
            if constexpr (is_integer(In)) {
                asm volatile("" : "+r"(sum));
            } else {
                asm volatile("" : "+f"(sum));
            }
        }
    }

    [[nodiscard]] WAVEGEMM_DEVICE const auto& half(int number) const { return sums_[number]; }

private:
    Sum<In> sums_[halves][values]{};
};

}  // namespace wavegemm::device::inline WAVEGEMM_TARGET::hopper
