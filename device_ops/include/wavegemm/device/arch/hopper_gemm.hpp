// The tiled kernel with Feed::tensor. A workgroup stays on its compute unit and takes many tiles. One group of four
// waves feeds the stages, and runs ahead into the next tile while the other two finish theirs. Each of those multiplies
// 64 lines of C, and runs the epilogue on them.
//
// Two workgroups can work as a pair. They then halve each tile, and each copies half of the operand that they share
// into the LDS of both.
#pragma once

#include "wavegemm/device/arch/hopper_jobs.hpp"

namespace wavegemm::device::inline WAVEGEMM_TARGET {

template <Instance I, Inputs In>
class TensorGemm {
    using Barrier = hopper::Barrier;
    using Box = hopper::OperandBox;
    using Job = hopper::Job;
    using Patch = hopper::BoxPatch;
    using Sums = hopper::GroupSums<In>;
    using TensorMap = hopper::TensorMap;
    using enum hopper::Operand;

    static constexpr int size = element_bytes(In), tile_k = I.tile_k(), members = I.workgroups_together();
    static constexpr int group_waves = tensor_feeders, group_threads = group_waves * arch::wave_size;
    static constexpr int multipliers = I.waves.m;
    static_assert(tile_k * size == Box::row_bytes && I.tile_m() == 2 * Box::rows && I.wave_n() == Sums::width);

    // The parts of LDS.
    static constexpr int stage_bytes = I.stage_bytes(In), y_in_stage = I.tile_m() * Box::row_bytes;
    static constexpr int staging = I.stages * stage_bytes, first_job = staging + multipliers * tensor_staging_bytes;
    static constexpr int first_barrier = first_job + I.jobs * tensor_job_bytes;
    static_assert(first_barrier + 2 * I.stages * Barrier::bytes <= I.lds_bytes(In) &&
                  I.lds_bytes(In) <= lds_limit_of(arch::architecture));
    using Jobs = hopper::Jobs<I, In, first_job>;

    static constexpr int launch_registers = 168, feeder_registers = 40, multiplier_registers = 232;

    /// A place in the endless round of stages.
    struct Cursor {
        int stage = 0, lap = 0;

        [[nodiscard]] WAVEGEMM_DEVICE int lds() const { return stage * stage_bytes; }
        [[nodiscard]] WAVEGEMM_DEVICE Barrier filled() const { return Barrier(first_barrier + stage * Barrier::bytes); }
        [[nodiscard]] WAVEGEMM_DEVICE Barrier emptied() const {
            return Barrier(first_barrier + (I.stages + stage) * Barrier::bytes);
        }
        WAVEGEMM_DEVICE void advance() {
            lap += stage == I.stages - 1 ? 1 : 0;
            stage = stage == I.stages - 1 ? 0 : stage + 1;
        }
        /// The wave has finished with the stage.
        WAVEGEMM_DEVICE void leave() const {
            if (arch::lane() < members) members > 1 ? emptied().arrive_in(arch::lane()) : emptied().arrive();
        }
    };

public:
    WAVEGEMM_DEVICE static void run(const Launch& launch) {
        if (arch::thread() == 0) {
            for (Cursor at; at.lap == 0; at.advance()) {
                at.filled().set_count(1);
                at.emptied().set_count(multipliers * members);
            }
        }
        if constexpr (members > 1) hopper::signal_pair();
        if (const int wave = arch::scalar_wave(); wave < group_waves) {
            hopper::change_registers<launch_registers, feeder_registers>();
            Cursor at;
            for_each_list(launch, wave, [&](int count) WAVEGEMM_INLINED { feed(launch, count, wave, at); });
        } else {
            hopper::change_registers<launch_registers, multiplier_registers>();
            Cursor at;
            int box = staging + (wave - group_waves) * tensor_staging_bytes;
            for_each_list<true>(launch, wave - group_waves,
                                [&](int count) WAVEGEMM_INLINED { work(launch, count, wave - group_waves, at, box); });
        }
    }

private:
    template <bool Makes = false, class Body>
    WAVEGEMM_DEVICE static void for_each_list(const Launch& launch, int wave, Body body) {
        const std::uint32_t jobs = Jobs::deal(launch).count();
        std::uint32_t first = 0;
#pragma unroll 1
        do {
            const int count = static_cast<int>(smaller<std::uint32_t>(jobs - first, I.jobs));
            if (first > 0) hopper::meet<0, I.threads()>();
            if (Makes && wave < operands) {
                Jobs::make(launch, first, count, static_cast<hopper::Operand>(wave),
                           staging + wave * tensor_staging_bytes);
            } else {
                before_operands(launch);
            }
            hopper::meet<0, I.threads()>();
            if (members > 1 && first == 0) hopper::wait_for_pair();
            body(count);
            first += I.jobs;
        } while (first < jobs);
        // A workgroup's barriers must last as long as the other may arrive at them.
        if constexpr (members > 1) {
            hopper::signal_pair();
            hopper::wait_for_pair();
        }
    }

    // ---- The feeders

    WAVEGEMM_DEVICE static void feed(const Launch& launch, int count, int wave, Cursor& at) {
#pragma unroll 1
        for (int number = 0; number < count; ++number) {
            const Job job = Jobs::at(number);
            if (!job.copied) {
                gather(launch, job, number, at);
            } else if (wave > 0) {
                prefetch_share(Table(launch), job, wave - 1, group_waves - 1,
                               [](const std::byte* address) { hopper::fetch_near(address); });
                const int steps = at.stage + ceil_div(job.depth, tile_k);
                at = {.stage = steps % I.stages, .lap = at.lap + steps / I.stages};
            } else {
                copy(launch, job, number, number + 1 < count, at);
            }
            hopper::meet<1, group_threads>();
        }
    }

    /// Calls `body(map, lds, line, byte, shared)` for each box of a step that this workgroup asks for.
    template <class Body>
    WAVEGEMM_DEVICE static void for_each_box(const Launch& launch, const Job& job, int number, int k, Body body) {
        const auto of = [&](hopper::Operand operand, bool along_k, int rows, int lds) {
            const TensorMap map(Jobs::slot(launch, operand, number));
            const bool shared = members > 1 && job.shared == operand;
#pragma unroll 1
            for (int row = shared ? Jobs::member() * Box::rows : 0; row < rows;
                 row += (shared ? members : 1) * Box::rows)
                body(map, lds + row * Box::row_bytes, along_k ? row : k, (along_k ? k : row) * size, shared, along_k);
        };
        const Spot extent = in_order(job.output, job.extent);
        of(x, job.x_along_k, extent.line, 0);
        of(y, job.y_along_k, extent.position, y_in_stage);
    }

    WAVEGEMM_DEVICE static void copy(const Launch& launch, const Job& job, int number, bool more, Cursor& at) {
        const int boxes = ceil_div(job.extent.row, Box::rows) + ceil_div(job.extent.column, Box::rows);
#pragma unroll 1
        for (int k = 0; k < job.depth; k += tile_k, at.advance()) {
            at.emptied().wait_for_end_of(at.lap - 1);
            if (hopper::is_elected()) {
                at.filled().arrive_expecting(boxes * Box::bytes);
                for_each_box(launch, job, number, k,
                             [&](TensorMap map, int lds, int line, int byte, bool shared, bool) {
                                 map.load(at.lds() + lds, line, byte, at.filled(), shared);
                             });
                if constexpr ((I.block_width & 2) != 0) {
                    constexpr int lead = (I.block_width & 4) != 0 ? 2 : 4;
                    const int later = k + lead * tile_k;
                    const bool next = later >= job.depth;
                    if (k % (2 * tile_k) == 0 && (!next || more)) {
                        const Job coming = Jobs::at(number + (next ? 1 : 0));
                        if (coming.copied)
                            for_each_box(launch, coming, number + (next ? 1 : 0),
                                         next ? later - round_up(job.depth, 2 * tile_k) : later,
                                         [&](TensorMap map, int, int line, int byte, bool, bool along_k) {
                                             map.prefetch(line, byte);
                                             map.prefetch(line + (along_k ? 0 : tile_k), byte + (along_k ? 128 : 0));
                                         });
                    }
                } else if (more && job.depth - k <= 2 * tile_k) {
                    TensorMap(Jobs::slot(launch, x, number + 1)).prefetch();
                    TensorMap(Jobs::slot(launch, y, number + 1)).prefetch();
                }
                if (k == 0) TensorMap(Jobs::slot(launch, c, number)).prefetch();
            }
        }
    }

    WAVEGEMM_DEVICE static void gather(const Launch& launch, const Job& job, int number, Cursor& at) {
#pragma unroll 1
        for (int k = 0; k < job.depth; k += tile_k, at.advance()) {
            at.emptied().wait_for_end_of(at.lap - 1);
#pragma unroll 1
            for (int operand = x; operand <= y; ++operand) {
                Panel panel = arch::load_constant(reinterpret_cast<const typename Jobs::StoredPanel*>(
                    Jobs::slot(launch, static_cast<hopper::Operand>(operand), number)));
                panel.first_k += k;
                TileGatherer<hopper::Box<I.tile_n()>, size, group_threads>(panel).start(at.lds() + operand * y_in_stage,
                                                                                        job.depth - k);
            }
            hopper::publish_lds();
            hopper::meet<1, group_threads>();
            if (arch::thread() == 0) at.filled().arrive();
        }
    }

    // ---- The multipliers

    WAVEGEMM_DEVICE static void work(const Launch& launch, int count, int wave, Cursor& at, int& box) {
#pragma unroll 1
        for (int number = 0; number < count; ++number) {
            const Job job = Jobs::at(number);
            const Spot extent = in_order(job.output, job.extent);
            const int group = wave / group_waves;
            if (group * Box::rows >= extent.line || extent.position == 0) {
                pass(at, job.depth);
                continue;
            }
            const ChainInLanes chain(Table(launch), job.output, job.matrix);
            Sums sums;
            if ((I.block_width & 1) != 0 && group == 1 && number == 0 && job.depth > 4 * tile_k) {
                Cursor later = at;
                later.advance();
                later.advance();
                later.filled().wait_for_end_of(later.lap);
                __nanosleep(500);
            }
            if (job.depth > 0) {
                with_form(job, extent.position, [&]<hopper::Form F>() WAVEGEMM_INLINED {
                    accumulate<F>(sums, at, group * Box::bytes, job.depth);
                });
            }
            if (wave * Patch::lines < extent.line) finish(launch, number, wave * Patch::lines, chain, sums, box);
        }
        Patch::claim<0>();
    }

    WAVEGEMM_DEVICE static void pass(Cursor& at, int depth) {
#pragma unroll 1
        for (; depth > 0; depth -= tile_k, at.advance()) {
            at.filled().wait_for_end_of(at.lap);
            arch::sync_wave();
            at.leave();
        }
    }

    /// Calls `body` with the narrowest form that covers the `positions`.
    template <int Least = tensor_width_unit, int Most = Sums::width, class Body>
    WAVEGEMM_DEVICE static void with_form(const Job& job, int positions, Body body) {
        if constexpr (Least < Most) {
            constexpr int half = (Least + Most - tensor_width_unit) / 2;
            if (positions <= half) {
                with_form<Least, half>(job, positions, body);
            } else {
                with_form<half + tensor_width_unit, Most>(job, positions, body);
            }
        } else if (In == Inputs::u8_s8 && job.output.column_major) {
            if constexpr (In == Inputs::u8_s8) body.template operator()<hopper::Form{Most, true, true, true}>();
        } else {
            with_layouts<I, In>(job.x_along_k, job.y_along_k, [&]<bool XAlongK, bool YAlongK>() WAVEGEMM_INLINED {
                body.template operator()<hopper::Form{Most, XAlongK, YAlongK, false}>();
            });
        }
    }

    template <hopper::Form F>
    WAVEGEMM_DEVICE static void accumulate(Sums& sums, Cursor& at, int x_in_stage, int depth) {
        Cursor before = at;
        int k = 0;
#pragma unroll 1
        do {
            at.filled().wait_for_end_of(at.lap);
            sums.template multiply<F>(at.lds() + x_in_stage, at.lds() + y_in_stage);
            if (k > 0) before.leave();
            before = at;
            at.advance();
            k += tile_k;
        } while (k < depth);
        sums.finish();
        before.leave();
    }

    /// Runs the epilogue on the wave's lines of the tile, which start at `line`.
    WAVEGEMM_DEVICE static void finish(const Launch& launch, int number, int line, const ChainInLanes& chain,
                                       const Sums& sums, int& box) {
        const Job job = Jobs::at(arch::opaque(number));
        const Spot corner = in_order(job.output, job.corner);
        const Spot extent = in_order(job.output, job.extent);
        const Patch::Way way{.map = TensorMap(Jobs::slot(launch, c, number)),
                             .mapped = job.mapped_c,
                             .corner = corner,
                             .last = {corner.line + (extent.line - 1), corner.position + (extent.position - 1)}};
        const Epilogue<Sum<In>, Patch::values, ChainInLanes> epilogue(
            chain, job.output, reinterpret_cast<std::byte*>(job.output.c.at.base));
        constexpr int patches = Sums::width / Patch::width;
        float values[patches][Patch::values];
        sums.read(values);
        const auto unrolled = [&](auto body) WAVEGEMM_INLINED {
#pragma unroll
            for (int p = 0; p < patches; ++p) {
                if (p > 0 && p * Patch::width >= extent.position) continue;
                Patch patch(way, {line, p * Patch::width}, box);
                body(patch, values[p]);
            }
        };
        const auto rolled = [&](auto body) WAVEGEMM_INLINED {
#pragma unroll 1
            for (int position = 0; position < extent.position; position += Patch::width) {
                float own[Patch::values];
                at_patch(values, position, [&](int v, float& kept) { own[v] = arch::opaque(kept); });
                Patch patch(way, {line, position}, box);
                body(patch, own);
                at_patch(values, position, [&](int v, float& kept) { kept = arch::opaque(own[v]); });
            }
        };
        epilogue.finish_together(unrolled, rolled);
    }

    /// Registers cannot be indexed at run time, so each patch has its own copy of the moves.
    template <class Move>
    WAVEGEMM_DEVICE static void at_patch(float (&values)[4][Patch::values], int position, Move move) {
        const auto all = [&](float (&of_patch)[Patch::values]) WAVEGEMM_INLINED {
#pragma unroll
            for (int v = 0; v < Patch::values; ++v) move(v, of_patch[v]);
        };
        if (position < 2 * Patch::width) {
            position == 0 ? all(values[0]) : all(values[1]);
        } else {
            position == 2 * Patch::width ? all(values[2]) : all(values[3]);
        }
    }
};

}  // namespace wavegemm::device::inline WAVEGEMM_TARGET
