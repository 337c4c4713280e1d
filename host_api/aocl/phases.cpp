#include "host_api/aocl/phases.hpp"

#include <algorithm>

namespace wavegemm::aocl {
namespace {

using Groups = std::span<const wavegemm_group>;

bool plainly_independent(Groups groups) {
    PlainOrder order;
    return all_operands(
        groups, [&](const Addresses&, const Range& range, bool written) { return order.admits(range, written); });
}

struct Region {
    std::int64_t begin;
    Footprint shape;
    std::uint32_t group;
    bool written;

    [[nodiscard]] std::int64_t end() const { return begin + shape.span(); }
};

/// `second` begins inside `first`. Blocks of one big matrix interleave without sharing a byte.
bool share_bytes(const Region& first, const Region& second) {
    if (second.shape.lines > 1 && second.shape.pitch != first.shape.pitch) return true;
    const std::int64_t column = (second.begin - first.begin) % first.shape.pitch;
    return column < first.shape.width || column + second.shape.width > first.shape.pitch;
}

/// For each group, one past the last earlier group that it must wait for.
std::vector<std::uint32_t> dependencies(Groups groups) {
    std::vector<Region> regions;
    for (std::uint32_t g = 0; g < groups.size(); ++g) {
        for_each_operand(groups[g], [&](const Addresses& addresses, const Footprint& shape, bool written) {
            for (std::int64_t t = 0; t < addresses.count; ++t)
                regions.push_back({number(addresses[t]), shape, g, written});
        });
    }
    std::ranges::sort(regions, {}, &Region::begin);

    // The sweep compares each region with those still open. If very many stay open that is quadratic, and then it is
    // cheaper to run the groups one by one.
    std::vector<std::uint32_t> after(groups.size());
    auto budget = static_cast<std::int64_t>(64 * regions.size() + 4096 * groups.size());
    std::vector<const Region*> open_reads;
    std::vector<const Region*> open_writes;
    const auto compare = [&](std::vector<const Region*>& open, const Region& next) {
        budget -= std::ssize(open);
        std::erase_if(open, [&](const Region* region) { return region->end() <= next.begin; });
        for (const Region* region : open) {
            if (region->group == next.group || !share_bytes(*region, next)) continue;
            const auto [earlier, later] = std::minmax(region->group, next.group);
            after[later] = std::max(after[later], earlier + 1);
        }
    };
    for (const Region& region : regions) {
        compare(open_writes, region);
        if (region.written) compare(open_reads, region);
        (region.written ? open_writes : open_reads).push_back(&region);
        if (budget < 0) {
            for (std::uint32_t g = 0; g < groups.size(); ++g) after[g] = g;
            break;
        }
    }
    return after;
}

}  // namespace

std::vector<Groups> independent_phases(Groups groups) {
    if (groups.size() < 2 || plainly_independent(groups)) return {groups};
    const std::vector<std::uint32_t> after = dependencies(groups);
    std::vector<Groups> phases;
    std::size_t first = 0;
    for (std::size_t g = 1; g <= groups.size(); ++g) {
        if (g < groups.size() && after[g] <= first) continue;
        phases.push_back(groups.subspan(first, g - first));
        first = g;
    }
    return phases;
}

}  // namespace wavegemm::aocl
