// The tiled kernel with Feed::relay. Its waves form three crews, which each work through the workgroup's tiles and hand
// on through LDS:
//
//   copiers --stages--> multipliers --one square of sums--> finishers
//
// So the copies run ahead into the next tile, and an epilogue overlaps the next tile's arithmetic.
#pragma once

#include "wavegemm/device/arch/hopper.hpp"
#include "wavegemm/device/direct_loop.hpp"
#include "wavegemm/device/tile_job.hpp"

namespace wavegemm::device::inline WAVEGEMM_TARGET {

template <Instance I, Inputs In>
class Relay {
    using Barrier = hopper::Barrier;
    using Sums = hopper::GroupSums<In>;
    static constexpr int size = element_bytes(In), tile_k = I.tile_k(), stage_bytes = I.stage_bytes(In);
    static constexpr int crew_waves = relay_copiers, copier_threads = crew_waves * arch::wave_size;
    static_assert(tile_k * size == 128 && I.tile_m() == relay_side && I.wave_n() == relay_side &&
                  I.wave_count() == 2 * crew_waves + relay_finishers);

    // The parts of LDS.
    static constexpr int square = I.stages * stage_bytes, first_job = square + relay_side * relay_pitch * 4;
    static constexpr int first_barrier = first_job + I.jobs * job_bytes;
    static_assert(first_barrier + (2 * I.stages + 2) * Barrier::bytes <= I.lds_bytes(In) &&
                  I.lds_bytes(In) <= lds_limit_of(arch::architecture));

    // The copiers give up registers, the multipliers take what their sums need, and the finishers have the rest.
    static constexpr int waves = I.wave_count(), registers = 2048 / waves / 8 * 8;
    static constexpr int copier_registers = 48, multiplier_registers = 160;
    static constexpr int finisher_registers =
        (waves * registers - crew_waves * (copier_registers + multiplier_registers)) / relay_finishers / 8 * 8;

    template <int Rows, bool AlongK>
    using Tile = std::conditional_t<AlongK, hopper::Tile<Rows, tile_k * size>, hopper::Tile<tile_k, Rows * size>>;
    static constexpr int a_bytes = Tile<I.tile_m(), true>::bytes;

    struct Job : TileJob {
        Panels panels;
        bool copied;  // otherwise both operands are gathered, into tiles along K

        Job() = default;
        WAVEGEMM_DEVICE explicit Job(const FoundTile& found)
            : TileJob(found.job), panels(found.panels), copied(can_copy<I, In>(panels.a) && can_copy<I, In>(panels.b)) {
            panels.a.rows = this->corner.row + this->extent.row;
            panels.b.rows = this->corner.column + this->extent.column;
        }
    };
    using Jobs = JobList<I, In, Job, first_job>;

    /// A place in the endless round of stages.
    struct Cursor {
        int stage = 0, lap = 0;

        [[nodiscard]] WAVEGEMM_DEVICE Barrier filled() const { return Barrier(first_barrier + stage * Barrier::bytes); }
        [[nodiscard]] WAVEGEMM_DEVICE Barrier emptied() const {
            return Barrier(first_barrier + (I.stages + stage) * Barrier::bytes);
        }
        WAVEGEMM_DEVICE void advance() {
            lap += stage == I.stages - 1 ? 1 : 0;
            stage = stage == I.stages - 1 ? 0 : stage + 1;
        }
    };
    WAVEGEMM_DEVICE static Barrier square_filled() { return Barrier(first_barrier + 2 * I.stages * Barrier::bytes); }
    WAVEGEMM_DEVICE static Barrier square_emptied() {
        return Barrier(first_barrier + (2 * I.stages + 1) * Barrier::bytes);
    }

public:
    WAVEGEMM_DEVICE static void run(const Launch& launch) {
        const int jobs = Jobs::make(launch);
        if (arch::thread() == copier_threads) {
            for (Cursor at; at.lap == 0; at.advance()) {
                at.filled().set_count(copier_threads);
                at.emptied().set_count(crew_waves);
            }
            square_filled().set_count(crew_waves * arch::wave_size);
            square_emptied().set_count(relay_finishers * arch::wave_size);
        }
        arch::sync_workgroup();
        before_operands(launch);
        if (const int wave = arch::scalar_wave(); wave < crew_waves) {
            hopper::change_registers<registers, copier_registers>();
            copy(Table(launch), jobs, wave);
        } else if (wave < 2 * crew_waves) {
            hopper::change_registers<registers, multiplier_registers>();
            multiply(jobs, wave - crew_waves);
        } else {
            hopper::change_registers<registers, finisher_registers>();
            finish(Table(launch), jobs, wave - 2 * crew_waves);
        }
    }

private:
    WAVEGEMM_DEVICE static void copy(const Table& table, int jobs, int wave) {
        Cursor at;
#pragma unroll 1
        for (int number = 0; number < jobs; ++number) {
            const Job job = Jobs::at(number);
            const auto feed = [&](auto a, auto b, auto arrive) {
#pragma unroll 1
                for (int k_left = job.depth; k_left > 0; k_left -= tile_k, at.advance()) {
                    at.emptied().wait_for_end_of(at.lap - 1);
                    a.start(at.stage * stage_bytes, k_left);
                    b.start(at.stage * stage_bytes + a_bytes, k_left);
                    arrive(at.filled());
                }
            };
            if (!job.copied) {
                feed(TileGatherer<Tile<I.tile_m(), true>, size, copier_threads>(job.panels.a),
                     TileGatherer<Tile<I.tile_n(), true>, size, copier_threads>(job.panels.b),
                     [](Barrier filled) { filled.arrive(); });
            } else {
                with_layouts<I, In>(job.panels.a.along_k, job.panels.b.along_k, [&]<bool AAlongK, bool BAlongK>() {
                    feed(TileCopier<Tile<I.tile_m(), AAlongK>, size, copier_threads, AAlongK>(job.panels.a),
                         TileCopier<Tile<I.tile_n(), BAlongK>, size, copier_threads, BAlongK>(job.panels.b),
                         [](Barrier filled) { filled.arrive_after_copies(); });
                });
            }
            prefetch_share(table, Jobs::at(arch::opaque(number)), wave, crew_waves);
        }
        arch::wait_for_copies();
    }

    WAVEGEMM_DEVICE static void multiply(int jobs, int wave) {
        Cursor at;
#pragma unroll 1
        for (int number = 0; number < jobs; ++number) {
            const Job job = Jobs::at(number);
            Sums sums;
            with_layouts<I, In>(
                job.panels.a.along_k || !job.copied, job.panels.b.along_k || !job.copied,
                [&]<bool AAlongK, bool BAlongK>() { accumulate<AAlongK, BAlongK>(sums, at, job.depth); });
            const Job again = Jobs::at(arch::opaque(number));
            square_emptied().wait_for_end_of(number - 1);
#pragma unroll
            for (int half = 0; half < Sums::halves; ++half) {
                const int row = half * Sums::half_rows + wave * 16;
                if (row < again.extent.row) hand_on(sums.half(half), row, again.output.column_major);
            }
            square_filled().arrive();
        }
    }

    template <bool AAlongK, bool BAlongK>
    WAVEGEMM_DEVICE static void accumulate(Sums& sums, Cursor& at, int depth) {
        using TileA = Tile<I.tile_m(), AAlongK>;
        using TileB = Tile<I.tile_n(), BAlongK>;
        constexpr int step = 32 / size;
        if (depth == 0) return;
        Cursor before = at;
#pragma unroll 1
        for (int k_left = depth; k_left > 0; k_left -= tile_k) {
            const auto a = TileA::descriptor(at.stage * stage_bytes);
            const auto b = TileB::descriptor(at.stage * stage_bytes + a_bytes);
            at.filled().wait_for_end_of(at.lap);
            sums.begin_batch();
#pragma unroll
            for (int k = 0; k < tile_k; k += step) {
#pragma unroll
                for (int half = 0; half < Sums::halves; ++half) {
                    const int in_a =
                        half * Sums::half_rows * TileA::line_bytes + k * (AAlongK ? size : TileA::line_bytes);
                    const int in_b = k * (BAlongK ? size : TileB::line_bytes);
                    sums.template multiply<AAlongK, BAlongK>(half, a + in_a / chunk_bytes, b + in_b / chunk_bytes);
                }
            }
            sums.end_batch();
            if (k_left < depth) before.emptied().arrive_together();
            before = at;
            at.advance();
        }
        sums.finish();
        before.emptied().arrive_together();
    }

    /// Writes 16 rows of the square, in the order of C.
    WAVEGEMM_DEVICE static void hand_on(const Sum<In> (&sums)[Sums::values], int first_row, bool column_major) {
        using Unit = Atom<AtomId::mma_sync, In>;
        constexpr int values = Sums::values;
        const Coord own = Unit::c(static_cast<int>(arch::opaque(arch::thread()) % arch::wave_size), 0);
        const auto offset = [](bool by_column, int row, int column) {
            return (by_column ? column * relay_pitch + row : row * relay_pitch + column) * 4;
        };
        const auto offset_of = [&](bool by_column, int v) {
            return offset(by_column, Unit::c(0, v % 8).row, v / 8 * 16 + Unit::c(0, v % 8).column);
        };
        const int first = square + offset(column_major, first_row + own.row, own.column);
        if (column_major) {
#pragma unroll
            for (int v = 0; v < values; ++v) arch::store_lds(first + offset_of(true, v), sums[v]);
        } else {
#pragma unroll
            for (int v = 0; v < values; v += 2)
                arch::store_lds(first + offset_of(false, v), Vector<Sum<In>, 2>{sums[v], sums[v + 1]});
        }
    }

    /// A patch has whole lines of the square. The waves take patches in turn from tile to tile, so those that a short
    /// tile leaves free go on to the next.
    WAVEGEMM_DEVICE static void finish(const Table& table, int jobs, int wave) {
        constexpr int quads = 8;
        using Patch = WavePatch<relay_side, relay_pitch, quads>;
        constexpr int apart = relay_finishers * Patch::lines;
        int line = wave * Patch::lines;
#pragma unroll 1
        for (int number = 0; number < jobs; ++number) {
            const Job job = Jobs::at(number);
            const int lines = in_order(job.output, job.extent).line;
            const ChainInLanes chain(table, job.output, job.matrix);
            square_filled().wait_for_end_of(number);
            bool left = false;
#pragma unroll 1
            for (; line < lines; line += apart) {
                const Job again = Jobs::at(arch::opaque(number));
                const Spot corner = in_order(again.output, again.corner);
                const Spot last{.line = corner.line + lines - 1,
                                .position = corner.position + in_order(again.output, again.extent).position - 1};
                const Patch patch(square + line * relay_pitch * 4, {corner.line + line, corner.position}, last);
                typename Patch::Values sums;
                patch.read(sums);
                auto* c = reinterpret_cast<std::byte*>(again.output.c.at.base);
                left = line + apart >= lines && !patch.needs_lds(again.output, c);
                if (left) square_emptied().arrive();
                Epilogue<Sum<In>, quads, ChainInLanes>(chain, again.output, c).finish(patch, sums);
            }
            if (!left) square_emptied().arrive();
            line -= round_up(lines, Patch::lines);
        }
    }
};

}  // namespace wavegemm::device::inline WAVEGEMM_TARGET
