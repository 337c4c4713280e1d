// Sorts a call's tiles into buckets, one launch each.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "library/selection.hpp"

namespace wavegemm::library {

struct Bucket {
    Launcher launcher;
    const char* kernel;  // its name
    int threads, lds_bytes;
    std::uint32_t first_entry, entry_count = 0;
    std::uint32_t tiles = 0;
    std::uint32_t jobs = 1;    // the most tiles of one worker, which is a workgroup or a pair of them
    std::uint32_t places = 1;  // if that is several, the workers that the GPU holds at once
    int together = 1;          // the workgroups of a worker
    int pieces = 1;            // the most workers that share a tile
    device::Cut cut{};
    std::uint64_t own = 0;  // offset in the scratch
    bool follows = false;   // it needs the results of the buckets ahead of it
};

/// How a product is divided among workgroups, where that is not simply into tiles or single matrices.
struct Division {
    std::uint32_t product;
    device::Sharing sharing;
    std::uint64_t partials;  // offset in the scratch
};

/// It is right for any operands that give the same problems.
struct Schedule {
    std::vector<Bucket> buckets;  // in the order of launch
    std::vector<device::Entry> entries;
    std::vector<Division> divisions;
    std::size_t scratch_bytes = 0;
};

/// It keeps its memory from one call to the next.
class Planner {
public:
    /// Overwrites `schedule`, in time linear in the number of products, however many tiles they have.
    void plan(std::span<const Problem> problems, const Gpu& gpu, const Settings& settings, Schedule& schedule);

private:
    void sort_for_launch(std::span<const Problem> problems, Architecture architecture);

    std::vector<Choice> choices_;
    std::vector<Bucket> cut_sums_;
    std::vector<std::uint16_t> keys_;
    std::vector<std::uint32_t> starts_, order_;
};

}  // namespace wavegemm::library
