#include "library/planner.hpp"

#include <algorithm>
#include <bit>
#include <numeric>

#include "library/failure.hpp"
#include "library/fitting.hpp"
#include "library/instance_names.hpp"
#include "wavegemm/device/reshaped_layout.hpp"

namespace wavegemm::library {
namespace {

using device::ceil_div;

constexpr double max_tiles = 0x1p32 - 1;
constexpr double max_scratch_bytes = 0x1p40;

double tiles_of(const Problem& problem, int tile_m, int tile_n) {
    return static_cast<double>(problem.count) * ceil_div(problem.m, tile_m) * ceil_div(problem.n, tile_n);
}

device::Grid tile_of(const Instance& instance, device::Sharing sharing) {
    if (instance.jobs == 0) return {instance.tile_m(), instance.tile_n()};
    return {sharing.tile_m * device::tile_unit, sharing.tile_n * device::tile_unit};
}

/// In the small family, a tile is a workgroup's matrices.
double tiles_of(const Problem& problem, const Instance& instance, device::Sharing sharing) {
    if (instance.family == device::Family::small)
        return ceil_div<std::int32_t>(problem.count, sharing.matrices_together);
    const device::Grid tile = tile_of(instance, sharing);
    return tiles_of(problem, tile.m, tile.n) * sharing.slices;
}

/// What one tile moves, with an element of C counted as a few bytes for each step of its chain.
float work_of_tile(const Problem& problem, const Instance& instance, device::Sharing sharing) {
    const bool whole = instance.family == device::Family::small;
    const device::Grid tile = whole ? device::Grid{problem.m, problem.n} : tile_of(instance, sharing);
    const auto rows = static_cast<float>(std::min(problem.m, tile.m));
    const auto columns = static_cast<float>(std::min(problem.n, tile.n));
    const float depth = static_cast<float>(problem.k) / static_cast<float>(sharing.slices);
    return ((rows + columns) * depth * static_cast<float>(element_bytes(problem.inputs)) +
            rows * columns * static_cast<float>(4 + 4 * problem.step_count)) *
           static_cast<float>(sharing.matrices_together);
}

void open_bucket(Schedule& schedule, Launcher launcher, const char* kernel, int threads, int lds_bytes) {
    schedule.buckets.push_back({.launcher = launcher,
                                .kernel = kernel,
                                .threads = threads,
                                .lds_bytes = lds_bytes,
                                .first_entry = static_cast<std::uint32_t>(schedule.entries.size())});
}

/// For an instance whose workgroups take several tiles.
void staff_last_bucket(Schedule& schedule, const NamedInstance& named, const Gpu& gpu) {
    const Instance& instance = named.instance;
    const int workgroups = gpu.compute_units * resident_workgroups(gpu.architecture, named.inputs, instance);
    Bucket& bucket = schedule.buckets.back();
    bucket.together = instance.workgroups_together();
    bucket.places = workgroups / bucket.together;
    bucket.jobs = instance.jobs;
    if (instance.feed != device::Feed::tensor) return;
    // These make one list after another.
    bucket.jobs = UINT32_MAX;
    bucket.pieces = device::most_pieces;
    bucket.own = schedule.scratch_bytes;
    schedule.scratch_bytes += std::size_t{3} * workgroups * instance.jobs * device::tensor_map_bytes;
}

void add_to_last_bucket(Schedule& schedule, std::uint32_t product, double tiles) {
    Bucket& bucket = schedule.buckets.back();
    if (bucket.tiles + tiles > max_tiles) {
        throw Failure(Cause::too_large,
                      "the call has more than 2^32 - 1 tiles for one kernel: make several calls of it");
    }
    schedule.entries.push_back({.first_tile = bucket.tiles, .product = product});
    bucket.tiles += static_cast<std::uint32_t>(tiles);
    ++bucket.entry_count;
}

device::ReshapedLayout reshaped_layout(const Problem& problem, device::Sharing sharing) {
    return {problem.m, problem.n, problem.k, problem.inputs, sharing};
}

/// Returns the offset of the product's partial sums, which follow its reshaped operands.
std::uint64_t add_scratch(Schedule& schedule, const Problem& problem, device::Sharing sharing) {
    const auto add = [&](std::int64_t lines, std::int64_t bytes) {
        const double total = static_cast<double>(schedule.scratch_bytes) +
                             static_cast<double>(lines) * static_cast<double>(bytes) * problem.count;
        if (total > max_scratch_bytes)
            throw Failure(Cause::too_large, "that instance and split of K need more than 1 TiB of workspace");
        schedule.scratch_bytes =
            device::round_up<std::size_t>(static_cast<std::size_t>(total), device::reshaped_step_bytes);
    };
    if (const auto layout = reshaped_layout(problem, sharing); layout.rows_of_a + layout.rows_of_b > 0)
        add(1, layout.rows_of_a * layout.row_bytes + layout.bytes_of_b);
    const std::uint64_t partials = schedule.scratch_bytes;
    if (sharing.slices > 1)
        add(sharing.slices, device::PartialLayout(problem.m, problem.n, problem.column_major).slice_bytes());
    return partials;
}

/// A kernel that runs before or after the instances, in the form that suits the inputs.
struct Pass {
    const char* name;
    Launcher (*launcher)(const Kernels&, Inputs);
    int lds_bytes;
};
constexpr Pass reshaping{"reshape",
                         [](const Kernels& kernels, Inputs inputs) {
                             return kernels.reshape[has_nibbles(inputs) ? 3 : element_bytes(inputs) / 2];
                         },
                         device::reshaped_rows * device::reshaped_bytes};
constexpr Pass summing{
    "split_sum", [](const Kernels& kernels, Inputs inputs) { return kernels.split_sum[is_integer(inputs) ? 1 : 0]; },
    device::block_side * device::block_side * 4};

/// `tiles(problem, sharing)` is 0 for a product that does not need the pass. Products are in order of their inputs.
template <class Tiles>
void add_pass(Schedule& schedule, std::span<const Problem> problems, const Kernels& kernels, const Pass& pass,
              Tiles tiles) {
    for (const Division& division : schedule.divisions) {
        const Problem& problem = problems[division.product];
        const double count = tiles(problem, division.sharing);
        if (count == 0) continue;
        if (const Launcher launcher = pass.launcher(kernels, problem.inputs);
            schedule.buckets.back().launcher != launcher)
            open_bucket(schedule, launcher, pass.name, support_threads, pass.lds_bytes);
        add_to_last_bucket(schedule, division.product, count);
    }
}

/// Cuts the tiles that the last bucket has beyond its whole rounds. Returns the bucket that sums them.
Bucket cut_last_bucket(Schedule& schedule, const NamedInstance& named, std::uint8_t slices, const Gpu& gpu) {
    Bucket& bucket = schedule.buckets.back();
    const std::uint32_t rest = bucket.tiles % gpu.compute_units;
    const Instance& instance = named.instance;
    bucket.cut = {bucket.tiles - rest, static_cast<std::uint16_t>(instance.tile_m()),
                  static_cast<std::uint16_t>(instance.tile_n()), slices};
    bucket.own = schedule.scratch_bytes;
    schedule.scratch_bytes += rest * bucket.cut.slice_bytes() * slices;
    bucket.tiles += rest * (slices - 1);

    Bucket sums = bucket;
    sums.launcher = summing.launcher(*gpu.kernels, named.inputs);
    sums.kernel = summing.name;
    sums.threads = support_threads;
    sums.lds_bytes = summing.lds_bytes;
    sums.tiles =
        rest * ceil_div(instance.tile_m(), device::block_side) * ceil_div(instance.tile_n(), device::block_side);
    return sums;
}

double tiles_to_sum(const Problem& problem, device::Sharing sharing) {
    if (sharing.slices == 1) return 0;
    const int lines = device::lines_summed_together(sharing.slices);
    return problem.column_major ? tiles_of(problem, device::block_side, lines)
                                : tiles_of(problem, lines, device::block_side);
}

double tiles_to_reshape(const Problem& problem, device::Sharing sharing) {
    const device::ReshapedLayout layout = reshaped_layout(problem, sharing);
    return static_cast<double>(layout.tiles_of_a() + layout.tiles_of_b(problem.k, problem.inputs)) * problem.count;
}

/// Puts the reshaping ahead of the instances' buckets, and the summing of slices after them.
void add_passes(Schedule& schedule, std::span<const Problem> problems, const Kernels& kernels,
                std::span<const Bucket> cut_sums) {
    std::vector<Bucket>& buckets = schedule.buckets;
    const auto instances = std::ssize(buckets);
    add_pass(schedule, problems, kernels, reshaping, tiles_to_reshape);
    if (std::ssize(buckets) > instances) {
        buckets.front().follows = true;
        std::ranges::rotate(buckets, buckets.begin() + instances);
    }
    const std::size_t first_sum = buckets.size();
    add_pass(schedule, problems, kernels, summing, tiles_to_sum);
    buckets.insert(buckets.end(), cut_sums.begin(), cut_sums.end());
    if (buckets.size() > first_sum) buckets[first_sum].follows = true;
}

}  // namespace

/// Orders the products by inputs, then by instance, then with the longest tiles first, so that short ones fill the end
/// of a launch. Lengths are compared in classes of an eighth of an octave, which lets a counting sort do it.
void Planner::sort_for_launch(std::span<const Problem> problems, Architecture architecture) {
    constexpr int classes = 128;
    const auto class_of = [](float work) { return std::bit_cast<int>(work) >> 20; };
    keys_.resize(problems.size());
    for (std::size_t p = 0; p < problems.size(); ++p) {
        const Choice choice = choices_[p];
        const float work =
            work_of_tile(problems[p], instances_of(architecture, problems[p].inputs)[choice.row], choice.sharing);
        const int length = std::clamp(class_of(work) - class_of(1024), 0, classes - 1);
        keys_[p] = static_cast<std::uint16_t>(
            (static_cast<int>(problems[p].inputs) * max_instances + choice.row + 1) * classes - 1 - length);
    }
    order_.assign(problems.size(), 0);
    if (order_.size() < 2) return;

    const auto [lowest, highest] = std::ranges::minmax(keys_);
    starts_.assign(highest - lowest + 1, 0);
    for (const int key : keys_) ++starts_[key - lowest];
    std::exclusive_scan(starts_.begin(), starts_.end(), starts_.begin(), 0U);
    for (std::uint32_t p = 0; p < order_.size(); ++p) order_[starts_[keys_[p] - lowest]++] = p;
}

void Planner::plan(std::span<const Problem> problems, const Gpu& gpu, const Settings& settings, Schedule& schedule) {
    choices_.resize(problems.size());
    select(problems, gpu, settings, choices_);
    sort_for_launch(problems, gpu.architecture);
    schedule.buckets.clear();
    schedule.entries.clear();
    schedule.divisions.clear();
    schedule.scratch_bytes = 0;
    schedule.entries.reserve(problems.size());

    cut_sums_.clear();
    for (auto next = order_.begin(); next != order_.end();) {
        const Choice first = choices_[*next];
        const NamedInstance& named = *std::ranges::find_if(named_instances(gpu.architecture), [&](const auto& x) {
            return x.inputs == problems[*next].inputs && x.row == first.row;
        });
        const Instance& instance = named.instance;
        open_bucket(schedule, gpu.kernels->gemm[static_cast<int>(named.inputs)][named.kernel], named.name.c_str(),
                    instance.threads(), instance.lds_bytes(named.inputs));
        if (instance.jobs > 0) staff_last_bucket(schedule, named, gpu);
        for (; next != order_.end() && problems[*next].inputs == named.inputs && choices_[*next].row == first.row;
             ++next) {
            const device::Sharing sharing = choices_[*next].sharing;
            add_to_last_bucket(schedule, *next, tiles_of(problems[*next], instance, sharing));
            if (sharing != device::Sharing{})
                schedule.divisions.push_back({*next, sharing, add_scratch(schedule, problems[*next], sharing)});
        }
        if (first.cut_slices > 1) cut_sums_.push_back(cut_last_bucket(schedule, named, first.cut_slices, gpu));
    }
    add_passes(schedule, problems, *gpu.kernels, cut_sums_);
}

}  // namespace wavegemm::library
