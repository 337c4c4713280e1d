// The LDS of a workgroup with Feed::tensor, and the round of stages in it.
#pragma once

#include "wavegemm/device/arch/hopper_jobs.hpp"

namespace wavegemm::device::inline WAVEGEMM_TARGET::hopper {

/// The stages, the room through which C passes, the jobs and the barriers. A stage has the boxes of X, and then of Y.
/// Those of 4-bit weights last for several steps, and go round on their own.
template <Instance I, Inputs In>
struct Lds {
    static constexpr int stage_bytes = I.stage_bytes(In), y_in_stage = I.tile_m() * OperandBox::row_bytes;
    static constexpr int for_c = I.stages * stage_bytes, first_job = for_c + I.tensor_c_bytes();
    static constexpr int first_barrier = first_job + I.jobs * tensor_job_bytes;
    static constexpr int pairs_of_barriers = 2 * I.stages, barriers = 2 * pairs_of_barriers + I.jobs;
    static_assert(first_barrier + barriers * Barrier::bytes <= I.lds_bytes(In) &&
                  I.lds_bytes(In) <= lds_limit_of(arch::architecture));
    static_assert(I.tile_k() * element_bytes(In) == OperandBox::row_bytes && I.tile_m() == 2 * OperandBox::rows);

    using JobList = Jobs<I, In, first_job>;

    /// Of a stage. The numbers after those are for the halves of a relay's square, or for the weights' stages.
    WAVEGEMM_DEVICE static Barrier filled(int number) { return Barrier(first_barrier + 2 * number * Barrier::bytes); }
    WAVEGEMM_DEVICE static Barrier emptied(int number) {
        return Barrier(first_barrier + (2 * number + 1) * Barrier::bytes);
    }

    /// One wave calls this, before any barrier. Each thread that reads or writes LDS itself also arrives itself, as
    /// racecheck takes none to speak for others.
    WAVEGEMM_DEVICE static void set_up_barriers() {
        const int own = arch::lane();
        if (own < (has_nibbles(In) ? pairs_of_barriers : I.stages)) {
            filled(own).set_count(tensor_feeders * arch::wave_size);
            emptied(own).set_count(I.waves.m * (own < I.stages ? I.workgroups_together() : arch::wave_size));
        } else if (I.finishers > 0 && own < pairs_of_barriers) {
            filled(own).set_count(I.waves.m / 2 * arch::wave_size);
            emptied(own).set_count(I.finishers * arch::wave_size);
        }
        if (own < I.jobs) begun(own).set_count(1);
    }

    /// The copies of a job have begun.
    WAVEGEMM_DEVICE static Barrier begun(int number) {
        return Barrier(first_barrier + (2 * pairs_of_barriers + number) * Barrier::bytes);
    }
};

/// A place in the endless round of stages, whose barriers are numbered from `First` on.
template <Instance I, Inputs In, int First = 0>
class Cursor {
    using Parts = Lds<I, In>;
    static constexpr int members = I.workgroups_together();

public:
    [[nodiscard]] WAVEGEMM_DEVICE int lds() const { return stage_ * Parts::stage_bytes; }
    [[nodiscard]] WAVEGEMM_DEVICE Barrier filled() const { return Parts::filled(First + stage_); }

    WAVEGEMM_DEVICE void wait_until_empty() const { Parts::emptied(First + stage_).wait_for_end_of(lap_ - 1); }
    WAVEGEMM_DEVICE void wait_until_full() const { filled().wait_for_end_of(lap_); }

    /// The wave has finished with the stage, which the other of a pair also writes.
    WAVEGEMM_DEVICE void leave() const {
        const Barrier emptied = Parts::emptied(First + stage_);
        if (First > 0 || arch::lane() < members) members > 1 ? emptied.arrive_in(arch::lane()) : emptied.arrive();
    }

    WAVEGEMM_DEVICE void advance() {
        lap_ += stage_ == I.stages - 1 ? 1 : 0;
        stage_ = stage_ == I.stages - 1 ? 0 : stage_ + 1;
    }
    WAVEGEMM_DEVICE void skip(int steps) {
        lap_ += (stage_ + steps) / I.stages;
        stage_ = (stage_ + steps) % I.stages;
    }

private:
    int stage_ = 0, lap_ = 0;
};

template <Instance I, Inputs In>
using WeightCursor = Cursor<I, In, I.stages>;

/// The 4-bit weights in a line of a box.
inline constexpr int weights_in_box = 2 * OperandBox::row_bytes;

}  // namespace wavegemm::device::inline WAVEGEMM_TARGET::hopper
