// A multiplier that runs the epilogue itself, on its sums where they are.
#pragma once

#include "wavegemm/device/arch/hopper_stages.hpp"

namespace wavegemm::device::inline WAVEGEMM_TARGET::hopper {

template <Instance I, Inputs In>
class Keeper {
    using JobList = typename Lds<I, In>::JobList;
    static constexpr int patches = 4;
    static_assert(I.tile_n() == patches * BoxPatch::width);
    using Values = float[BoxPatch::values];

public:
    WAVEGEMM_DEVICE Keeper(const Launch& launch, int wave)
        : launch_(launch), line_(wave * wave_lines), box_(Lds<I, In>::for_c + wave * tensor_staging_bytes) {}

    /// The steps arrive while the wave multiplies.
    [[nodiscard]] WAVEGEMM_DEVICE ChainInLanes begin(const Job& job) const {
        return {Table(launch_), job.output, job.matrix};
    }

    WAVEGEMM_DEVICE void take(int number, Spot extent, const ChainInLanes& chain, const GroupSums<In>& sums) {
        if (line_ >= extent.line) return;
        const Job job = JobList::at(arch::opaque(number));
        const BoxPatch::Way way{.map = TensorMap(JobList::slot(launch_, c, number)),
                                .mapped = job.mapped_c,
                                .corner = in_order(job.output, job.corner),
                                .last = job.last()};
        Values values[patches];
#pragma unroll
        for (int v = 0; v < patches * BoxPatch::values; ++v) {
            const Spot at = Spots<BoxPatch::lattice>::spot(v % BoxPatch::values);
            const auto pair = sums.pair(v / BoxPatch::values * BoxPatch::width + at.position, at.line / 8);
            values[v / BoxPatch::values][v % BoxPatch::values] = std::bit_cast<float>(pair[v % 2]);
        }

        const auto unrolled = [&](auto body) WAVEGEMM_INLINED {
#pragma unroll
            for (int p = 0; p < patches; ++p) {
                if (p > 0 && p * BoxPatch::width >= extent.position) continue;
                BoxPatch patch(way, {line_, p * BoxPatch::width}, box_);
                body(patch, values[p]);
            }
        };
        const auto rolled = [&](auto body) WAVEGEMM_INLINED {
#pragma unroll 1
            for (int position = 0; position < extent.position; position += BoxPatch::width) {
                Values own;
                at_patch(values, position, [&](int v, float& kept) { own[v] = arch::opaque(kept); });
                BoxPatch patch(way, {line_, position}, box_);
                body(patch, own);
                at_patch(values, position, [&](int v, float& kept) { kept = arch::opaque(own[v]); });
            }
        };
        Epilogue<Sum<In>, BoxPatch::values, ChainInLanes>(chain, job.output, job.c()).finish_together(unrolled, rolled);
    }

    /// The next list is made in the LDS from which the engine stores.
    WAVEGEMM_DEVICE static void end_list() { BoxPatch::claim<0>(); }

private:
    /// Registers cannot be indexed at run time, so each patch has its own copy of the moves.
    template <class Move>
    WAVEGEMM_DEVICE static void at_patch(Values (&values)[patches], int position, Move move) {
        const auto all = [&](Values& of_patch) WAVEGEMM_INLINED {
#pragma unroll
            for (int v = 0; v < BoxPatch::values; ++v) move(v, of_patch[v]);
        };
        if (position < 2 * BoxPatch::width) {
            position == 0 ? all(values[0]) : all(values[1]);
        } else {
            position == 2 * BoxPatch::width ? all(values[2]) : all(values[3]);
        }
    }

    const Launch& launch_;
    int line_;  // the wave's first in a tile
    int box_;
};

}  // namespace wavegemm::device::inline WAVEGEMM_TARGET::hopper
