// Hopper's barriers in LDS, its register pool, its pairs of workgroups, and its engine that copies boxes of a matrix.
#pragma once

#include "wavegemm/device/arch.hpp"
#include "wavegemm/device/instance.hpp"

namespace wavegemm::device::inline WAVEGEMM_TARGET::hopper {

/// It ends a phase each time that its count of arrivals is reached, and all the bytes that it expects have landed.
class Barrier {
public:
    static constexpr int bytes = 8;

    WAVEGEMM_DEVICE explicit Barrier(int offset) : address_(arch::lds_origin() + offset) {}

    [[nodiscard]] WAVEGEMM_DEVICE int address() const { return address_; }

    WAVEGEMM_DEVICE void set_count(int arrivals) const {
        asm volatile("mbarrier.init.shared::cta.b64 [%0], %1;" ::"r"(address_), "r"(arrivals) : "memory");
    }

    WAVEGEMM_DEVICE void arrive() const {
        asm volatile("mbarrier.arrive.shared::cta.b64 _, [%0];" ::"r"(address_) : "memory");
    }

    /// Once the thread's copies so far have landed.
    WAVEGEMM_DEVICE void arrive_after_copies() const {
        asm volatile("cp.async.mbarrier.arrive.noinc.shared::cta.b64 [%0];" ::"r"(address_) : "memory");
    }
    /// For so many threads.
    WAVEGEMM_DEVICE void arrive_expecting(int more_bytes, int arrivals) const {
        asm volatile(
            "mbarrier.expect_tx.shared::cta.b64 [%0], %1; mbarrier.arrive.shared::cta.b64 _, [%0], %2;" ::"r"(address_),
            "r"(more_bytes), "r"(arrivals)
            : "memory");
    }
    /// At its like in one workgroup of the pair.
    WAVEGEMM_DEVICE void arrive_in(int member) const {
        asm volatile(
            "{ .reg .b32 at; mapa.shared::cluster.u32 at, %0, %1; mbarrier.arrive.shared::cluster.b64 _, [at]; }" ::"r"(
                address_),
            "r"(member)
            : "memory");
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

/// A barrier for so many threads, which may reach it at different places in the code.
template <int Number, int Threads>
WAVEGEMM_DEVICE void meet() {
    asm volatile("barrier.sync %0, %1;" ::"n"(Number), "n"(Threads) : "memory");
}

/// The two halves of a barrier for both workgroups of a pair. It orders only the setting up of Barriers.
WAVEGEMM_DEVICE void signal_pair() {
    asm volatile("fence.mbarrier_init.release.cluster; barrier.cluster.arrive.relaxed;" ::: "memory");
}
WAVEGEMM_DEVICE void wait_for_pair() { asm volatile("barrier.cluster.wait;" ::: "memory"); }

/// Whether this is the one lane of its wave that issues copies. It is the same lane each time.
WAVEGEMM_DEVICE bool is_elected() {
    int elected = 0;
    asm volatile("{ .reg .pred p; elect.sync _|p, 0xffffffff; selp.b32 %0, 1, 0, p; }" : "=r"(elected));
    return elected != 0;
}

/// Four waves together change their registers from the number that they were launched with.
template <int From, int To>
WAVEGEMM_DEVICE void change_registers() {
    if constexpr (To > From) asm volatile("setmaxnreg.inc.sync.aligned.u32 %0;" ::"n"(To));
    if constexpr (To < From) asm volatile("setmaxnreg.dec.sync.aligned.u32 %0;" ::"n"(To));
}

/// Goes between a thread's writes to LDS and the barrier after which the engine or wgmma reads them.
WAVEGEMM_DEVICE void publish_lds() { asm volatile("fence.proxy.async.shared::cta;" ::: "memory"); }

/// A box as it lies in LDS: lines of 32, 64 or 128 bytes, whose chunks are permuted by the line's number.
template <int Rows, int RowBytes = 128>
struct Box {
    static constexpr int rows = Rows, row_bytes = RowBytes, bytes = Rows * RowBytes;

    static constexpr int offset(int row, int byte) {
        return row * RowBytes + (byte ^ (row * RowBytes / 8 & (RowBytes - chunk_bytes)));
    }
};

/// What the engine knows of a matrix. It reads zeros from outside it, and writes nothing there.
class TensorMap {
public:
    static constexpr int bytes = tensor_map_bytes;

    /// Lines that start on whole chunks, and the size of their boxes.
    struct Lines {
        const std::byte* first;
        std::int64_t pitch;
        int count, width;  // in bytes, like the pitch
        int box_lines, box_width;
    };

    /// Fills in a map in LDS that is all zeros.
    WAVEGEMM_DEVICE static void describe(int lds, const Lines& lines) {
#define WAVEGEMM_SET(field, bits) "tensormap.replace.tile." field ".shared::cta.b1024.b" #bits " [%0], "
        // clang-format off
        asm volatile(WAVEGEMM_SET("global_address", 64) "%1;"
                     WAVEGEMM_SET("rank", 32) "1;"
                     WAVEGEMM_SET("global_stride", 64) "0, %2;"
                     WAVEGEMM_SET("global_dim", 32) "0, %3;"
                     WAVEGEMM_SET("global_dim", 32) "1, %4;"
                     WAVEGEMM_SET("box_dim", 32) "0, %5;"
                     WAVEGEMM_SET("box_dim", 32) "1, %6;"
                     WAVEGEMM_SET("element_stride", 32) "0, 1;"
                     WAVEGEMM_SET("element_stride", 32) "1, 1;"
                     WAVEGEMM_SET("swizzle_mode", 32) "3;"
                     "{ .reg .pred p; setp.eq.s32 p, %5, 64; @p " WAVEGEMM_SET("swizzle_mode", 32) "2;"
                     "setp.eq.s32 p, %5, 32; @p " WAVEGEMM_SET("swizzle_mode", 32) "1; }"
                     :: "r"(arch::lds_origin() + lds), "l"(lines.first), "l"(lines.pitch), "r"(larger(lines.width, 1)),
                        "r"(larger(lines.count, 1)), "r"(lines.box_width), "r"(lines.box_lines)
                     : "memory");
        // clang-format on
    }

    /// Makes such a map take its `lines` in pairs, of which the second lies `apart` bytes after the first. The pairs
    /// are the lines' pitch apart.
    WAVEGEMM_DEVICE static void pair_lines(int lds, const Lines& lines, std::int64_t apart) {
        // clang-format off
        asm volatile(WAVEGEMM_SET("rank", 32) "2;"
                     WAVEGEMM_SET("global_stride", 64) "0, %1;"
                     WAVEGEMM_SET("global_stride", 64) "1, %2;"
                     WAVEGEMM_SET("global_dim", 32) "1, 2;"
                     WAVEGEMM_SET("global_dim", 32) "2, %3;"
                     WAVEGEMM_SET("box_dim", 32) "1, 2;"
                     WAVEGEMM_SET("box_dim", 32) "2, %4;"
                     WAVEGEMM_SET("element_stride", 32) "2, 1;"
                     :: "r"(arch::lds_origin() + lds), "l"(apart), "l"(lines.pitch), "r"(larger(lines.count / 2, 1)),
                        "r"(lines.box_lines / 2)
                     : "memory");
        // clang-format on
#undef WAVEGEMM_SET
    }

    /// Each thread that has written part of a map to global memory calls this before a barrier.
    WAVEGEMM_DEVICE static void release() { asm volatile("fence.proxy.tensormap::generic.release.gpu;" ::: "memory"); }

    WAVEGEMM_DEVICE explicit TensorMap(const std::byte* address) : address_(address) {}

    /// After that barrier, and before the map's first use.
    WAVEGEMM_DEVICE void acquire() const {
        asm volatile("fence.proxy.tensormap::generic.acquire.gpu [%0], 128;" ::"l"(address_) : "memory");
    }
    WAVEGEMM_DEVICE void prefetch() const { asm volatile("prefetch.tensormap [%0];" ::"l"(address_) : "memory"); }

    /// Starts to copy the box at a byte of a line to LDS: of this workgroup, or of both in its pair.
    WAVEGEMM_DEVICE void load(int lds, int line, int byte, Barrier landed, bool for_both, bool paired) const {
#define WAVEGEMM_COPY(rank, form, place, more)                                                            \
    asm volatile("cp.async.bulk.tensor." rank ".shared::cluster.global.mbarrier::complete_tx::bytes" form \
                 " [%0], [%1, {" place "}], [%4]" more ";" ::"r"(arch::lds_origin() + lds),               \
                 "l"(address_), "r"(byte), "r"(paired ? line / 2 : line), "r"(landed.address()),          \
                 "h"(std::uint16_t{3}), "r"(0)                                                            \
                 : "memory")
#define WAVEGEMM_LOAD(rank, place)                                           \
    if (for_both) WAVEGEMM_COPY(rank, ".multicast::cluster", place, ", %5"); \
    if (!for_both) WAVEGEMM_COPY(rank, "", place, "")
        // NOLINTNEXTLINE(bugprone-branch-clone): the check does not read assembly
        if (paired) {
            WAVEGEMM_LOAD("3d", "%2, %6, %3");
        } else {
            WAVEGEMM_LOAD("2d", "%2, %3");
        }
#undef WAVEGEMM_COPY
#undef WAVEGEMM_LOAD
    }

    WAVEGEMM_DEVICE void store(int lds, int line, int byte) const {
        asm volatile(
            "cp.async.bulk.tensor.2d.global.shared::cta.bulk_group [%0, {%1, %2}], [%3]; cp.async.bulk.commit_group;" ::
                "l"(address_),
            "r"(byte), "r"(line), "r"(arch::lds_origin() + lds)
            : "memory");
    }

    /// Returns when all but the thread's latest `Left` stores have read their LDS.
    template <int Left>
    WAVEGEMM_DEVICE static void wait_for_stores() {
        asm volatile("cp.async.bulk.wait_group.read %0;" ::"n"(Left) : "memory");
    }

private:
    const std::byte* address_;
};

/// Stores four squares of 8 x 8 pairs of bytes, of which a lane has a word each, as in the sums of an atom. Each lane
/// gives the offset of one of their 32 lines.
template <bool Transposed = false>
WAVEGEMM_DEVICE void store_squares(int offset, const Chunk& words) {
#define WAVEGEMM_STMATRIX(form)                                                            \
    asm volatile("stmatrix.sync.aligned.m8n8.x4" form                                      \
                 ".shared.b16 [%0], {%1, %2, %3, %4};" ::"r"(arch::lds_origin() + offset), \
                 "r"(words[0]), "r"(words[1]), "r"(words[2]), "r"(words[3])                \
                 : "memory")
    if constexpr (Transposed) WAVEGEMM_STMATRIX(".trans");
    if constexpr (!Transposed) WAVEGEMM_STMATRIX("");
#undef WAVEGEMM_STMATRIX
}

/// Brings a sector into the L1 cache. The lane waits for it: a load whose value has no use would be dropped.
WAVEGEMM_DEVICE void fetch_near(const std::byte* address) {
    if (arch::load<std::uint8_t>(address) == UINT8_MAX) __nanosleep(0);
}

}  // namespace wavegemm::device::inline WAVEGEMM_TARGET::hopper
