// The jobs of a workgroup with Feed::tensor, and their tensor maps. It makes them itself, a list at a time, so operands
// may lie wherever a pointer on the device says.
#pragma once

#include "wavegemm/device/arch/hopper_patch.hpp"
#include "wavegemm/device/arch/hopper_sums.hpp"
#include "wavegemm/device/direct_loop.hpp"
#include "wavegemm/device/nibble_tile.hpp"
#include "wavegemm/device/tile_job.hpp"

namespace wavegemm::device::inline WAVEGEMM_TARGET::hopper {

/// X is the operand that gives the lines of C, and Y the one that gives their positions. A 4-bit B is
/// always X, as only that can come from registers. Its job takes C to be column-major, and is `crossed` if it is not.
enum Operand : std::uint8_t { x, y, c, operands };

struct Job : TileJob {
    int step_lines[2];  // of a reshaped X or Y, whose map has the lines of one step after those of another
    bool x_along_k, y_along_k, crossed;
    bool copied;     // otherwise X and Y are gathered, into boxes along K, and have Panels in place of their maps
    bool mapped_c;   // its lines are whole, aligned chunks
    Operand shared;  // by the two workgroups of a pair
    bool picked;     // A is gathered, and has a Panel in place of its map
    bool paired;     // B's map pairs its halves

    [[nodiscard]] WAVEGEMM_DEVICE std::byte* c() const { return reinterpret_cast<std::byte*>(output.c.at.base); }
    [[nodiscard]] WAVEGEMM_DEVICE TileJob as_stored() const {
        TileJob job = *this;
        job.output.column_major &= !crossed;
        return job;
    }
    [[nodiscard]] WAVEGEMM_DEVICE Spot last() const {
        return in_order(output, {corner.row + (extent.row - 1), corner.column + (extent.column - 1)});
    }
};
static_assert(sizeof(Job) == tensor_job_bytes);

struct alignas(chunk_bytes) StoredPanel : Panel {};

/// The list is in LDS from `First` on.
template <Instance I, Inputs In, int First>
class Jobs {
    static constexpr int size = element_bytes(In), members = I.workgroups_together();
    static_assert(I.jobs <= arch::wave_size);

public:
    /// Of a product with a Fusion.
    static constexpr Operand fused_a = has_nibbles(In) ? y : x, fused_b = has_nibbles(In) ? x : y;

    WAVEGEMM_DEVICE static int member() { return static_cast<int>(blockIdx.x % members); }
    /// It is worked out at each use, so that it holds no registers during a list.
    WAVEGEMM_DEVICE static Deal deal(const Launch& launch) {
        return {launch.first_tile, tile_count(launch), arch::opaque(gridDim.x / members), blockIdx.x / members,
                most_pieces};
    }

    WAVEGEMM_DEVICE static Job at(int number) {
        Job job = load_shared_record<Job>(First + number * tensor_job_bytes);
        // So that the compiler knows.
        job.crossed = has_nibbles(In) && (I.fuses || job.crossed);
        job.output.column_major = has_nibbles(In) || (!I.fuses && job.output.column_major);
        job.picked &= I.fuses;
        job.paired &= I.fuses;
        return job;
    }

    WAVEGEMM_DEVICE static std::byte* slot(const Launch& launch, Operand operand, int number) {
        return launch.scratch + launch.own + ((blockIdx.x * operands + operand) * I.jobs + number) * TensorMap::bytes;
    }

    /// Of one of the job's columns. A place past the end repeats the last.
    WAVEGEMM_DEVICE static std::uint32_t column_in_b(const Table& table, const Job& job, int own) {
        return unpaired(job.corner.column + smaller(own, job.extent.column - 1),
                        job.paired ? fusion_of(table, job.output).half : 0);
    }

    /// A wave makes one operand's maps for `count` jobs from round `first` on. It needs LDS for them at `room`. A
    /// barrier must follow.
    WAVEGEMM_DEVICE static void make(const Launch& launch, std::uint32_t first, int count, Operand operand, int room) {
        const auto each_chunk = [count](auto body) {
#pragma unroll 1
            for (int at = arch::lane() * chunk_bytes; at < count * TensorMap::bytes;
                 at += arch::wave_size * chunk_bytes)
                body(at);
            arch::sync_wave();
        };
        each_chunk([room](int at) { arch::store_lds(room + at, Chunk{}); });
        const int number = arch::lane();
        if (number < count) make_one(launch, deal(launch).share(first + number), number, operand, room);
        arch::sync_wave();

        before_operands(launch);
        each_chunk([&](int at) { arch::store(slot(launch, operand, 0) + at, arch::load_lds<Chunk>(room + at)); });
        TensorMap::release();
        arch::sync_wave();
        if (number < count) TensorMap(slot(launch, operand, number)).acquire();
    }

private:
    /// Leaves only part `number` of the job's lines or positions, each of which has up to `most`.
    WAVEGEMM_DEVICE static void narrow(TileJob& job, bool lines, int number, int most) {
        const auto cut = [&](int& corner, int& extent) {
            corner += number * most < extent ? number * most : 0;
            extent = smaller(larger(extent - number * most, 0), most);
        };
        if (lines == job.output.column_major) {
            cut(job.corner.column, job.extent.column);
        } else {
            cut(job.corner.row, job.extent.row);
        }
    }

    WAVEGEMM_DEVICE static void share_positions(TileJob& job, int number, int count) {
        const int positions = in_order(job.output, job.extent).position;
        narrow(job, false, number, round_up(small_quotient(positions + count - 1, count), tensor_width_unit));
    }

    WAVEGEMM_DEVICE static void make_one(const Launch& launch, const Deal::Share& share, int number, Operand operand,
                                         int room) {
        FoundTile found = find_tile<I, In>(launch, share.tile);
        Job job{found.job};
        const Output& output = job.output;
        job.crossed = has_nibbles(In) && !output.column_major;
        if constexpr (has_nibbles(In)) {
            job.output.column_major = true;
            found.panels.b = in_bytes(found.panels.b, false);
        }
        share_positions(job, share.piece, share.pieces);
        if (in_order(output, job.extent).position == 0) job.depth = 0;
        job.shared = operands;
        if (members > 1 && in_order(output, job.extent).line > I.tile_m()) {
            job.shared = y;
            narrow(job, true, member(), I.tile_m());
        } else if (members > 1) {
            job.shared = x;
            share_positions(job, member(), members);
        }

        const auto panel_of = [&](Operand which) {
            const bool of_b = (which == x) == output.column_major;
            Panel panel = of_b ? found.panels.b : found.panels.a;
            panel.first_row = of_b ? job.corner.column : job.corner.row;
            panel.rows = panel.first_row + (of_b ? job.extent.column : job.extent.row);
            return panel;
        };
        job.copied = can_copy<I, In>(found.panels.a) && can_copy<I, has_nibbles(In) ? Inputs::s8 : In>(found.panels.b);
        job.picked = job.copied && found.panels.a.picks != 0;
        job.paired = found.panels.b.half != 0;
        job.step_lines[x] = panel_of(x).step_pitch / reshaped_step_bytes;
        job.step_lines[y] = panel_of(y).step_pitch / reshaped_step_bytes;
        job.x_along_k = panel_of(x).along_k || !job.copied;
        job.y_along_k = panel_of(y).along_k || !job.copied;

        const int c_size = size_of(output.type);
        const Spot corner = in_order(found.job.output, job.corner);
        const Spot extent = in_order(found.job.output, job.extent);
        const std::byte* first_of_c = job.c() + (corner.line * output.c.ld + corner.position) * c_size;
        job.mapped_c = is_aligned(first_of_c, (output.c.ld | extent.position) * c_size, chunk_bytes) &&
                       output.c.ld < copied_ld_limit;

        const int map = room + number * TensorMap::bytes;
        if (operand == c) {
            store_record(First + number * tensor_job_bytes, job);
            if constexpr (I.fuses) return;
            TensorMap::describe(map, {first_of_c, output.c.ld * c_size, extent.line, extent.position * c_size,
                                      job.crossed ? BoxPatch::width : BoxPatch::lines,
                                      job.crossed ? BoxPatch::lines * c_size : BoxPatch::box_width(c_size)});
        } else if (const Panel panel = panel_of(operand); job.copied && (!job.picked || operand != fused_a)) {
            const int rows = panel.rows - panel.first_row;
            const bool packed = has_nibbles(In) && operand == x;
            const int bytes = packed ? 1 : size;
            const int depth = packed ? job.depth - job.depth / 2 : job.depth;
            Spot lines = panel.along_k ? Spot{rows, depth} : Spot{depth, rows};
            if (panel.step_pitch != 0)
                lines = {(panel.k / I.tile_k() - 1) * (panel.step_pitch / reshaped_step_bytes) + rows, I.tile_k()};
            const TensorMap::Lines described{
                panel.matrix + panel.index(unpaired(panel.first_row, panel.half), panel.first_k) * bytes,
                panel.ld * bytes,
                lines.line,
                lines.position * bytes,
                OperandBox::rows,
                OperandBox::row_bytes};
            TensorMap::describe(map, described);
            if (panel.half != 0) TensorMap::pair_lines(map, described, panel.half * described.pitch);
        } else {
            store_record(map, StoredPanel{panel});
        }
    }
};

}  // namespace wavegemm::device::inline WAVEGEMM_TARGET::hopper
