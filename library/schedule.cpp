#include "library/schedule.hpp"

#include "library/failure.hpp"
#include "library/fitting.hpp"

namespace wavegemm::library {

const Pass reshaping{"reshape",
                     [](const Kernels& kernels, Inputs inputs) {
                         return kernels.reshape[has_nibbles(inputs) ? 3 : element_bytes(inputs) / 2];
                     },
                     device::reshaped_rows * device::reshaped_bytes};
const Pass summing{"split_sum",
                   [](const Kernels& kernels, Inputs inputs) { return kernels.split_sum[is_integer(inputs) ? 1 : 0]; },
                   device::blocks_summed_together(1) * device::block_side * device::block_side * 4};

void Schedule::clear() {
    buckets.clear();
    entries.clear();
    divisions.clear();
    routes.clear();
    scratch_bytes = 0;
}

Bucket& Schedule::open(const Pass& pass, Inputs inputs, const Gpu& gpu) {
    return buckets.emplace_back(Bucket{.launcher = pass.launcher(*gpu.kernels, inputs),
                                       .kernel = pass.name,
                                       .threads = support_threads,
                                       .lds_bytes = pass.lds_bytes,
                                       .first_entry = static_cast<std::uint32_t>(entries.size())});
}

Bucket& Schedule::open(const NamedInstance& named, const Gpu& gpu) {
    const Instance& instance = named.instance;
    Bucket& bucket =
        buckets.emplace_back(Bucket{.launcher = gpu.kernels->gemm[static_cast<int>(named.inputs)][named.kernel],
                                    .kernel = named.name.c_str(),
                                    .threads = instance.threads(),
                                    .lds_bytes = instance.lds_bytes(named.inputs),
                                    .first_entry = static_cast<std::uint32_t>(entries.size())});
    if (instance.jobs == 0) return bucket;

    const int workgroups = gpu.compute_units * resident_workgroups(gpu.architecture, named.inputs, instance);
    bucket.together = instance.workgroups_together();
    bucket.places = workgroups / bucket.together;
    bucket.jobs = instance.jobs;
    if (instance.feed != device::Feed::tensor) return bucket;

    // These make one list after another.
    bucket.jobs = UINT32_MAX;
    bucket.pieces = device::most_pieces;
    bucket.own = add_scratch(3.0 * workgroups * instance.jobs * device::tensor_map_bytes);
    return bucket;
}

void Schedule::add_tiles(double tiles) {
    Bucket& bucket = buckets.back();
    if (bucket.tiles + tiles > UINT32_MAX) {
        throw Failure(Cause::too_large,
                      "the call has more than 2^32 - 1 tiles for one kernel: make several calls of it");
    }
    bucket.tiles += static_cast<std::uint32_t>(tiles);
}

std::uint64_t Schedule::add_scratch(double bytes) {
    const std::size_t offset = scratch_bytes;
    if (static_cast<double>(offset) + bytes > 0x1p40)
        throw Failure(Cause::too_large,
                      "the call, with that instance and split of K, needs more than 1 TiB of workspace");
    scratch_bytes += device::round_up<std::size_t>(static_cast<std::size_t>(bytes), device::reshaped_step_bytes);
    return offset;
}

}  // namespace wavegemm::library
