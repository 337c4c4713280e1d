// The kernel of the fitted family. A product arranges the waves to suit its shape, and a step is as deep as fills a
// stage, so the bytes in flight are the same for all shapes, layouts and alignments. A workgroup takes several tiles.
// Its lanes work them out side by side, and the copies then run ahead from one tile into the next.
#pragma once

#include "wavegemm/device/copiers.hpp"
#include "wavegemm/device/fitted_job.hpp"
#include "wavegemm/device/gather.hpp"

namespace wavegemm::device::inline WAVEGEMM_TARGET {

/// LDS holds the stages, and then the jobs.
template <Instance I, Inputs In>
struct FittedLds {
    using Job = FittedJob<I, In>;
    static constexpr int stage_bytes = stage_room(I) + line_overhang, first_job = I.stages * stage_bytes;
    using Jobs = JobList<I, In, Job, first_job>;
    static_assert(I.wave_count() * I.staging_bytes() <= stage_bytes &&
                  I.lds_bytes(In) <= lds_limit_of(arch::architecture));

    WAVEGEMM_DEVICE static int next_stage(int stage) {
        return stage == first_job - stage_bytes ? 0 : stage + stage_bytes;
    }
};

/// Starts the copies of the workgroup's steps, one after the other.
template <Instance I, Inputs In>
class FittedFeeder {
    using Lds = FittedLds<I, In>;
    using Copier = RunCopier<element_bytes(In), I.threads(), stage_room(I)>;
    static_assert(I.threads() >= 64, "32 threads take the ends of each operand");

public:
    /// Otherwise a step waits in registers, and the next can start as soon as it has landed.
    static constexpr bool direct = Copier::direct;
    static_assert(direct || I.stages == 1);

    WAVEGEMM_DEVICE FittedFeeder(const Launch& launch, int jobs, int wave)
        : launch_(launch), jobs_(jobs), wave_(wave) {}

    WAVEGEMM_DEVICE void start(int stage) {
        if (job_ == jobs_) {
            finish_start();
            return;
        }
        const auto job = Lds::Jobs::at(job_);
        const StepOfK step = job.step_after(done_);
        if (step.depth > 0) copier_.start(job.a.run(step, stage), job.b.run(step, stage));
        finish_start();
        if (step.depth > 0 && (step.done == 0 || step.more < chunk_bytes)) {
            const int thread = static_cast<int>(arch::thread());
            if (thread < 32) job.a.load_end(step, stage, thread, end_);
            if (thread / 32 == 1) job.b.load_end(step, stage, thread % 32, end_);
        }
        if (step.done == 0) prefetch_share(Table(launch_), job, wave_, I.wave_count());
        done_ = step.more > 0 ? done_ + step.depth : 0;
        job_ += step.more > 0 ? 0 : 1;
    }

    /// Of the oldest step. A barrier must follow.
    WAVEGEMM_DEVICE void land() {
        copier_.template finish<I.stages - 1>();
        if constexpr (I.stages == 1) end_.store();
    }

private:
    WAVEGEMM_DEVICE void finish_start() {
        arch::close_copy_group();
        if constexpr (I.stages > 1) end_.store();
    }

    const Launch& launch_;
    Copier copier_;
    EndByte end_;
    int jobs_, wave_;
    int job_ = 0, done_ = 0;
};

/// What one wave does for a job.
template <Instance I>
struct Shift {
    Coord corner;  // in the tile
    Coord extent;
    int turn, turns;

    template <class Job>
    WAVEGEMM_DEVICE Shift(const Job& job, int wave)
        : turn(Crew::quotient(wave, job.crew.per_parts)), turns(job.crew.turns) {
        const int part = wave - turn * job.crew.parts;
        const int row = Crew::quotient(part, job.crew.per_across);
        corner = {.row = row * I.wave_m(), .column = (part - row * job.crew.across) * I.wave_n()};
        extent = {.row = smaller(job.extent.row - corner.row, I.wave_m()),
                  .column = smaller(job.extent.column - corner.column, I.wave_n())};
    }
};

template <Instance I, Inputs In>
WAVEGEMM_DEVICE void multiply_stage(const FittedJob<I, In>& job, int wave, int stage, int depth,
                                    WaveTile<I, In>& sums) {
    const Shift<I> shift(job, wave);
    if (shift.turn >= shift.turns) return;
    const Gathers<I, In> gathers{{job.a.pitch(), job.a.along_k(), job.a.aligned(), job.a.swapped()},
                                 {job.b.pitch(), job.b.along_k(), job.b.aligned(), job.b.swapped()}};
    gathers.multiply_part(sums, shift.extent, stage + job.a.start() + shift.corner.row * gathers.a.row_stride(),
                          stage + job.b.start() + shift.corner.column * gathers.b.row_stride(), stage + stage_room(I),
                          {.first = shift.turn * I.tile_k(), .apart = shift.turns * I.tile_k(), .end = depth});
}

/// The sums pass through the stage that the job's last step has left.
template <Instance I, Inputs In>
WAVEGEMM_DEVICE void finish_job(const Launch& launch, const FittedJob<I, In>& job, int wave, int stage,
                                WaveTile<I, In>& sums) {
    const Shift<I> shift(job, wave);
    const int staging = stage + wave * I.staging_bytes();
    sums.complete();
    if (shift.turns > 1) merge_sums(sums, staging, job.crew.parts, shift.turns, shift.turn > 0);
    if (shift.turn > 0) return;
    store_sums(Table(launch), job.output, job.matrix,
               {job.corner.row + shift.corner.row, job.corner.column + shift.corner.column}, shift.extent, sums,
               staging);
}

template <Instance I, Inputs In>
WAVEGEMM_DEVICE void fitted_gemm(const Launch& launch) {
    using Lds = FittedLds<I, In>;
    using Feeder = FittedFeeder<I, In>;

    const int jobs = Lds::Jobs::make(launch);
    arch::sync_workgroup();

    // The last waves have the least to do, so each workgroup starts its count on another SIMD.
    const int wave = static_cast<int>((arch::scalar_wave() + (blockIdx.x * 0x9E3779B1U >> 28)) % I.wave_count());
    Feeder feeder(launch, jobs, wave);
    before_operands(launch);
#pragma unroll 1
    for (int s = 0; s < I.stages; ++s) feeder.start(s * Lds::stage_bytes);
    int stage = 0;
#pragma unroll 1
    for (int number = 0; number < jobs; ++number) {
        WaveTile<I, In> sums;
#pragma unroll 1
        for (int done = 0;;) {
            feeder.land();
            if constexpr (!Feeder::direct) feeder.start(stage);
            arch::sync_workgroup();
            const auto job = Lds::Jobs::at(number);
            const StepOfK step = job.step_after(done);
            multiply_stage(job, wave, stage, step.depth, sums);
            arch::sync_workgroup();
            if (step.more == 0) break;
            if constexpr (Feeder::direct) feeder.start(stage);
            stage = Lds::next_stage(stage);
            done += step.depth;
        }
        finish_job(launch, Lds::Jobs::at(number), wave, stage, sums);
        arch::sync_workgroup();
        if constexpr (Feeder::direct) feeder.start(stage);
        stage = Lds::next_stage(stage);
    }
}

}  // namespace wavegemm::device::inline WAVEGEMM_TARGET
