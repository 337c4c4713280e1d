// A multiplier that runs the epilogue itself, on its sums where they are.
#pragma once

#include "wavegemm/device/arch/hopper_stages.hpp"

namespace wavegemm::device::inline WAVEGEMM_TARGET::hopper {

template <Instance I, Inputs In>
class Keeper {
    using JobList = typename Lds<I, In>::JobList;
    static constexpr int patches = I.tile_n() / BoxPatch::width;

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
                                .crossed = job.crossed,
                                .corner = in_order(job.output, job.corner),
                                .last = job.last()};
        float values[patches][BoxPatch::values];
#pragma unroll
        for (int v = 0; v < patches * BoxPatch::values; ++v) {
            const Spot at = Spots<BoxPatch::lattice>::spot(v % BoxPatch::values);
            const auto pair = sums.pair(v / BoxPatch::values * BoxPatch::width + at.position, at.line / 8);
            values[v / BoxPatch::values][v % BoxPatch::values] = std::bit_cast<float>(pair[v % 2]);
        }

        const Epilogue<Sum<In>, BoxPatch::values, ChainInLanes, I.fuses> epilogue(
            chain, job.output, job.c(), job.crossed, {Table(launch_), job.output});
        const auto exists = [&](int p) { return p * BoxPatch::width < extent.position; };
        const auto make = [&](int p) { return BoxPatch(way, {line_, p * BoxPatch::width}, box_); };
        if constexpr (I.occupancy > 3) {
            epilogue.finish_in_turn(values, exists, make);
        } else {
            epilogue.finish(values, exists, make);
        }
    }

    /// The next list is made in the LDS from which the engine stores.
    WAVEGEMM_DEVICE static void end_list() { BoxPatch::claim<0>(); }

private:
    const Launch& launch_;
    int line_;  // the wave's first in a tile
    int box_;
};

}  // namespace wavegemm::device::inline WAVEGEMM_TARGET::hopper
