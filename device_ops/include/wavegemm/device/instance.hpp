// An instance is one row of a table: the few numbers from which a whole kernel is derived.
#pragma once

#include <cstdint>

#include "wavegemm/device/numbers.hpp"

namespace wavegemm::device {

/// The types of A and B. They decide the accumulator: s32 for 8-bit inputs, otherwise f32. Kernels for s4 also take u4,
/// and those `with_zero_points` take s8 or u8, and s8.
enum class Inputs : std::uint8_t { f32, bf16, bf16_s4, s8, u8_s8, f16, f16_s4, with_zero_points };
inline constexpr int inputs_count = 8;

constexpr bool has_nibbles(Inputs inputs) { return inputs == Inputs::bf16_s4 || inputs == Inputs::f16_s4; }
constexpr bool is_f16(Inputs inputs) { return inputs == Inputs::f16 || inputs == Inputs::f16_s4; }

constexpr bool is_integer(Inputs inputs) {
    return inputs == Inputs::s8 || inputs == Inputs::u8_s8 || inputs == Inputs::with_zero_points;
}

/// The size of an element of A, and of B once it is in LDS.
constexpr int element_bytes(Inputs inputs) {
    if (is_integer(inputs)) return 1;
    return inputs == Inputs::f32 ? 4 : 2;
}

/// Operands move in chunks of 16 bytes, the widest access of a lane.
inline constexpr int chunk_bytes = 16;

inline constexpr int nibbles_in_word = 8, nibbles_in_chunk = 32;

/// Streaming scales the sums of this many 4-bit weights at a time if their groups allow, and otherwise of a chunk's.
inline constexpr int coarse_group = 128;

/// A tile of 16-bit elements that may be transposed on its way to LDS has at least a chunk of rows.
inline constexpr int least_staged_rows = 8;

/// A direct copy fetches each half of a sector anew unless both go to one sector of LDS.
inline constexpr int sector_bytes = 2 * chunk_bytes;

struct Grid {
    int m, n;

    bool operator==(const Grid&) const = default;
};

enum class AtomId : std::uint8_t {
    dot_4x8,
    dot_8x8,
    dot_1x4x8,
    dot_1x4x16,
    dot_1x8x4,
    dot_1x16x4,
    mfma,
    wmma_gfx11,
    wmma_gfx12,
    mma_sync_8,
    mma_sync,
    wgmma
};

/// How an atom spreads one block of C, and one step along K, over the lanes of a wave.
struct AtomShape {
    Grid lanes;
    Grid values;        // of C, in each lane
    int k_lanes;        // lanes that share the K elements of one row of A
    int sum_lanes = 1;  // neighbouring lanes that each hold a part of the same sums

    [[nodiscard]] constexpr int wave_size() const { return lanes.m * lanes.n * sum_lanes; }
    [[nodiscard]] constexpr bool on_matrix_unit() const { return values.n > 1; }
    [[nodiscard]] constexpr int rows() const { return lanes.m * values.m; }
    [[nodiscard]] constexpr int columns() const { return lanes.n * values.n; }
};

constexpr AtomShape shape_of(AtomId atom) {
    switch (atom) {
        case AtomId::dot_4x8: return {.lanes = {4, 8}, .values = {1, 1}, .k_lanes = 1};
        case AtomId::dot_8x8: return {.lanes = {8, 8}, .values = {1, 1}, .k_lanes = 1};
        case AtomId::dot_1x4x8: return {.lanes = {1, 4}, .values = {1, 1}, .k_lanes = 8, .sum_lanes = 8};
        case AtomId::dot_1x4x16: return {.lanes = {1, 4}, .values = {1, 1}, .k_lanes = 16, .sum_lanes = 16};
        case AtomId::dot_1x8x4: return {.lanes = {1, 8}, .values = {1, 1}, .k_lanes = 4, .sum_lanes = 4};
        case AtomId::dot_1x16x4: return {.lanes = {1, 16}, .values = {1, 1}, .k_lanes = 4, .sum_lanes = 4};
        case AtomId::mfma: return {.lanes = {16, 4}, .values = {1, 4}, .k_lanes = 4};
        case AtomId::wmma_gfx11: return {.lanes = {16, 2}, .values = {1, 8}, .k_lanes = 1};
        case AtomId::wmma_gfx12: return {.lanes = {16, 2}, .values = {1, 8}, .k_lanes = 2};
        case AtomId::mma_sync_8: return {.lanes = {4, 8}, .values = {2, 2}, .k_lanes = 4};
        case AtomId::mma_sync:
        case AtomId::wgmma: return {.lanes = {8, 4}, .values = {2, 4}, .k_lanes = 4};
    }
    return {};
}

/// The epilogue turns a wave's accumulators into C in blocks, each staged in the wave's own part of LDS. They are
/// squares of this side, or wider and of the same area.
inline constexpr int block_side = 32;

struct BlockShape {
    Grid size;
    int width;  // of a line
    int pitch;  // in words, with the padding that keeps the atom's writes out of each other's banks

    [[nodiscard]] constexpr int bytes() const { return size.m * size.n / width * pitch * 4; }
};

/// How tiles get from global memory into LDS.
enum class Feed : std::uint8_t {
    registers,  // any operand at full speed, with one or two stages
    pipelined,  // the same with one stage, and a tight loop for each layout when K is long
    direct,     // straight copies, with any number of stages; an operand that they cannot take is gathered slowly
    tensor,     // the same by Hopper's copy engine, with waves that only drive it
};

/// What a workgroup that takes several tiles keeps for each.
inline constexpr int job_bytes = 208;

/// With Feed::tensor, this many more waves feed the stages. A multiplier stages C in LDS of its own. A job has
/// three tensor maps in the run's scratch, and its lines are multiplied in whole units of positions.
inline constexpr int tensor_feeders = 4, tensor_staging_bytes = 4096;
inline constexpr int tensor_job_bytes = 96, tensor_map_bytes = 128, tensor_width_unit = 32;

/// Finishers are handed their sums in a square of this side. The pitch of its lines counts words.
inline constexpr int relay_side = 128, relay_pitch = relay_side + 8;

/// Rather than leave workgroups idle, the tiles of a last round are cut into up to this many pieces.
inline constexpr int most_pieces = 4;

/// The kernel type. An operand that it names is first reshaped if straight copies cannot take it, or, where tiles pass
/// through registers, if its lines are not aligned and along K.
enum class Packs : std::uint8_t {
    nothing,  // native
    b,        // reshaped only RHS
    both,     // reshaped
};

enum class Family : std::uint8_t {
    tiled,      // a workgroup takes a tile of C
    streaming,  // the same, but its waves share K, and B goes straight to registers or is widened there
    fitted,     // the same, but each product arranges the waves down, across and along K to suit its shape
    small,      // a workgroup takes as many whole matrices as fit in its LDS
};

struct Instance {
    Family family = Family::tiled;
    AtomId atom;
    int m0, n0;        // the block of C that a lane accumulates
    int k0;            // the K elements that it takes a step
    Grid waves{1, 1};  // of a workgroup
    int k_waves = 1;   // in the streaming family, the waves that share the tile and divide K
    Feed feed = Feed::registers;
    int stages = 2;                // LDS buffers, or when streaming, steps in registers
    int occupancy = 2;             // waves that must fit on a SIMD, which caps the registers
    int block_width = block_side;  // the most elements of a line of C that are stored together
    int lds_kib = 0;               // of the fitted and small families
    Packs packs = Packs::nothing;
    bool plain = false;  // in the small family: it takes no chain, and only a C with no padding
    bool pairs = false;  // with Feed::tensor: two workgroups take each tile together
    bool fuses = false;  // it takes a Fusion, which others leave to passes before and after them
    int finishers = 0;   // with Feed::tensor, more waves that only run the epilogue
    int jobs =
        0;  // in the fitted family or with Feed::tensor, the tiles in a workgroup's list; products set their size

    bool operator==(const Instance&) const = default;

    [[nodiscard]] constexpr int wave_m() const { return m0 * shape_of(atom).lanes.m; }
    [[nodiscard]] constexpr int wave_n() const { return n0 * shape_of(atom).lanes.n; }
    [[nodiscard]] constexpr int tile_m() const { return wave_m() * waves.m; }
    [[nodiscard]] constexpr int tile_n() const { return wave_n() * waves.n; }
    [[nodiscard]] constexpr int tile_k() const { return k0 * shape_of(atom).k_lanes; }
    [[nodiscard]] constexpr int wave_count() const {
        return waves.m * waves.n * k_waves + (feed == Feed::tensor ? tensor_feeders + finishers : 0);
    }
    [[nodiscard]] constexpr int workgroups_together() const { return pairs ? 2 : 1; }
    /// Whether the tiles of its last round can be cut along K.
    [[nodiscard]] constexpr bool can_be_cut() const { return family == Family::tiled && jobs == 0; }
    [[nodiscard]] constexpr int threads() const { return wave_count() * shape_of(atom).wave_size(); }
    [[nodiscard]] constexpr int stage_bytes(Inputs inputs) const {
        if (streams_nibbles(inputs))
            return (larger(tile_m(), least_staged_rows) * 2 + tile_n() / 2) * tile_k() * k_waves;
        return (tile_m() + tile_n()) * tile_k() * element_bytes(inputs);
    }
    [[nodiscard]] constexpr bool streams_nibbles(Inputs inputs) const {
        return family == Family::streaming && has_nibbles(inputs);
    }
    /// A wave that does keeps a scale and a zero point for each chunk of them, and its way to the next.
    [[nodiscard]] constexpr int wave_chunks() const { return wave_n() * tile_k() / nibbles_in_chunk; }
    [[nodiscard]] constexpr int factor_bytes() const { return wave_chunks() * 6 + 80; }
    [[nodiscard]] constexpr BlockShape block(bool column_major) const {
        const int width = smaller(block_width, larger(column_major ? wave_m() : wave_n(), block_side));
        const int lines = block_side * block_side / width;
        return {.size = column_major ? Grid{width, lines} : Grid{lines, width},
                .width = width,
                .pitch = width + (shape_of(atom).lanes.m == 16 ? 4 : 8)};
    }
    [[nodiscard]] constexpr int block_bytes() const { return larger(block(false).bytes(), block(true).bytes()); }
    /// Each wave's own part of LDS once the main loop is done. Waves that share K pass their sums through it.
    [[nodiscard]] constexpr int staging_bytes() const {
        return family == Family::tiled ? block_bytes() : larger(block_bytes(), wave_m() * wave_n() * 4);
    }
    [[nodiscard]] constexpr int tensor_c_bytes() const {
        return finishers > 0 ? relay_side * relay_pitch * 4 : waves.m * tensor_staging_bytes;
    }
    /// The epilogue reuses the main loop's buffers.
    [[nodiscard]] constexpr int lds_bytes(Inputs inputs) const {
        if (family >= Family::fitted) return lds_kib * 1024;
        // Barriers of eight bytes come last.
        if (feed == Feed::tensor)
            return stages * stage_bytes(inputs) + tensor_c_bytes() + jobs * tensor_job_bytes + (jobs + 4 * stages) * 8;
        const int blocks = wave_count() * staging_bytes();
        if (streams_nibbles(inputs))
            return larger(stages * stage_bytes(inputs) + wave_count() * factor_bytes(), blocks);
        return family == Family::tiled ? larger(stages * stage_bytes(inputs), blocks) : blocks;
    }
};

}  // namespace wavegemm::device
