// The launches of a call, and the steps by which planners add to them.
#pragma once

#include <vector>

#include "library/batch.hpp"
#include "library/instance_names.hpp"
#include "wavegemm/device/route.hpp"

namespace wavegemm::library {

/// Where a kernel finds its work.
enum class Orders : std::uint8_t {
    entries,  // from the host
    route,    // it plans a Route, or gathers its rows
    routed,   // in the table that such a kernel has made
};

struct Bucket {
    Launcher launcher;
    const char* kernel;  // its name
    int threads, lds_bytes;
    std::uint32_t first_entry, entry_count = 0;
    std::uint32_t tiles = 0;   // if it is routed, the most that it can have
    std::uint32_t jobs = 1;    // the most tiles of one worker, which is a workgroup or a pair of them
    std::uint32_t places = 1;  // if that is several, the workers that the GPU holds at once
    int together = 1;          // the workgroups of a worker
    int pieces = 1;            // the most workers that share a tile
    device::Cut cut{};
    std::uint64_t own = 0;                         // offset in the scratch
    device::Turn turn = device::Turn::before_end;  // unless it is the first
    Orders orders = Orders::entries;
    std::uint32_t route = 0;  // these two are for the other orders
    device::Stage stage{};
};

/// How a product is divided among workgroups, where that is not simply into tiles or single matrices.
struct Division {
    std::uint32_t product;
    device::Sharing sharing;
    std::uint64_t partials;  // offset in the scratch
};

/// A kernel that runs before or after the instances, in the form that suits the inputs.
struct Pass {
    const char* name;
    Launcher (*launcher)(const Kernels&, Inputs);
    int lds_bytes;
};
extern const Pass reshaping, summing;

/// It is right for any operands that give the same problems.
struct Schedule {
    std::vector<Bucket> buckets;  // in the order of launch
    std::vector<device::Entry> entries;
    std::vector<Division> divisions;
    std::vector<device::Route> routes;
    std::size_t scratch_bytes = 0;

    void clear();

    /// These two start a new last bucket.
    Bucket& open(const Pass& pass, Inputs inputs, const Gpu& gpu);
    Bucket& open(const NamedInstance& named, const Gpu& gpu);

    /// To the last bucket.
    void add_tiles(double tiles);

    /// Returns the offset.
    std::uint64_t add_scratch(double bytes);
};

}  // namespace wavegemm::library
