// Where K is short, the epilogue takes longer than the arithmetic. So the multipliers hand their sums on through a
// square in LDS, to waves that do nothing but finish them. Each group of multipliers has a half of the square.
#pragma once

#include "wavegemm/device/arch/hopper_stages.hpp"

namespace wavegemm::device::inline WAVEGEMM_TARGET::hopper {

template <Instance I, Inputs In>
struct Square {
    using Parts = Lds<I, In>;
    static constexpr int half_lines = OperandBox::rows, line_bytes = relay_pitch * 4;
    static_assert(I.tile_n() == relay_side);

    WAVEGEMM_DEVICE static int at(int line) { return Parts::for_c + line * line_bytes; }
    WAVEGEMM_DEVICE static Barrier filled(int half) { return Parts::filled(I.stages + half); }
    WAVEGEMM_DEVICE static Barrier emptied(int half) { return Parts::emptied(I.stages + half); }
};

/// A multiplier's end of the relay.
template <Instance I, Inputs In>
class Giver {
    using Own = Square<I, In>;

public:
    WAVEGEMM_DEVICE Giver(const Launch& /*launch*/, int wave) : first_line_(wave * wave_lines) {}

    struct Ready {};
    WAVEGEMM_DEVICE static Ready begin(const Job& /*job*/) { return {}; }

    WAVEGEMM_DEVICE void take(int /*number*/, Spot extent, Ready /*ready*/, const GroupSums<In>& sums) {
        const int half = first_line_ / Own::half_lines;
        Own::emptied(half).wait_for_end_of(uses_++ - 1);
        const int first = Own::at(first_line_ + arch::lane() / 4) + arch::lane() % 4 * 8;
#pragma unroll
        for (int position = 0; position < relay_side; position += 8) {
            if (first_line_ >= extent.line || position / tensor_width_unit * tensor_width_unit >= extent.position)
                continue;
#pragma unroll
            for (int lower = 0; lower < 2; ++lower)
                arch::store_lds(first + lower * 8 * Own::line_bytes + position * 4, sums.pair(position, lower));
        }
        Own::filled(half).arrive();
    }

    WAVEGEMM_DEVICE static void end_list() {}

private:
    int first_line_, uses_ = 0;
};

/// A wave takes one patch of whole lines from each half. The waves take turns, so those that a short half leaves free
/// go on to the next.
template <Instance I, Inputs In>
class Finisher {
    using Own = Square<I, In>;
    using JobList = typename Lds<I, In>::JobList;
    static constexpr int quads = Own::half_lines / I.finishers;
    using Patch = WavePatch<relay_side, relay_pitch, quads>;

public:
    WAVEGEMM_DEVICE Finisher(const Launch& launch, int wave) : launch_(launch), turn_(wave * Patch::lines) {}

    WAVEGEMM_DEVICE void take_list(int count) {
#pragma unroll 1
        for (int number = 0; number < count; ++number) {
            const ChainInLanes chain(Table(launch_), JobList::at(number).output, JobList::at(number).matrix);
#pragma unroll 1
            for (int half = 0; half < 2; ++half) {
                // The job is read again for each use, as the epilogue needs all the registers.
                const Job job = JobList::at(arch::opaque(number));
                const Spot extent = in_order(job.output, job.extent);
                const int lines = smaller(extent.line - half * Own::half_lines, Own::half_lines);
                if (lines <= 0 || extent.position == 0) break;
                if (job.output.reads_matrices && turn_ < lines) warm_matrix(job, chain, half);
                Own::filled(half).wait_for_end_of(phases_ >> half);
                phases_ ^= 1 << half;
                if (turn_ < lines) {
                    finish(JobList::at(arch::opaque(number)), half, chain);
                } else {
                    Own::emptied(half).arrive();
                }
                turn_ = (turn_ - round_up(lines, Patch::lines)) & (Own::half_lines - 1);
            }
        }
        arch::wait_for_copies();
    }

private:
    /// The last matrix operand of the wave's patch comes into the L1 cache during the steps before it. No prefetch
    /// instruction reaches there, so a word of each sector is copied to the padding of the square's lines.
    WAVEGEMM_DEVICE void warm_matrix(const Job& job, const ChainInLanes& chain, int half) const {
        constexpr int team = arch::wave_size / Patch::lines, words = relay_side * 4 / sector_bytes / team;
        const int number =
            std::bit_width(__ballot_sync(arch::all_lanes, chain.own_form() == Step::Form::matrix ? 1 : 0)) - 1;
        const Step step = chain.step(number);
        const int size = size_of(step.type);
        const Spot corner = in_order(job.output, job.corner);
        const int line = smaller(corner.line + half * Own::half_lines + turn_ + arch::lane() / team, job.last().line);
        const std::byte* first =
            chain.elements(step, number) + (line * chain.ld(step, number) + corner.position) * size;
        const int last = in_order(job.output, job.extent).position * size - 4;
        const int own = static_cast<int>(arch::thread() % (I.finishers * arch::wave_size)) * words;
        static_assert(I.finishers * arch::wave_size * words <= relay_side * (relay_pitch - relay_side));
        arch::wait_for_copies();
#pragma unroll
        for (int w = 0; w < words; ++w) {
            const int byte = (arch::lane() % team + w * team) * sector_bytes + static_cast<int>(-low_bits(first) % 4);
            arch::copy_if<4>(byte <= last, arch::lds_origin() + Own::at(own / 8) + (relay_side + own % 8 + w) * 4,
                             first + byte);
        }
    }

    WAVEGEMM_DEVICE void finish(const Job& job, int half, const ChainInLanes& chain) const {
        const int line = half * Own::half_lines + turn_;
        const Spot corner = in_order(job.output, job.corner);
        const Patch patch(Own::at(line), {corner.line + line, corner.position}, job.last());
        typename Patch::Values sums;
        patch.read(sums);
        const bool stays = patch.needs_lds(job.output, job.c());
        if (!stays) Own::emptied(half).arrive();
        Epilogue<Sum<In>, 4 * quads, ChainInLanes>(chain, job.output, job.c()).finish(patch, sums);
        if (stays) Own::emptied(half).arrive();
    }

    const Launch& launch_;
    int turn_;        // the first line of its patch in the next half
    int phases_ = 0;  // a bit for each half
};

}  // namespace wavegemm::device::inline WAVEGEMM_TARGET::hopper
