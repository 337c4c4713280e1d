#include "test/audit/load_loops.hpp"

#include <algorithm>
#include <array>
#include <deque>
#include <optional>
#include <queue>
#include <set>
#include <tuple>

namespace wavegemm::audit {
namespace {

using Blocks = std::vector<Block>;

bool has(const std::string& text, const char* part) { return text.find(part) != std::string::npos; }

bool is_load(const Instruction& x) { return x.is_global() && has(x.mnemonic, "_load"); }
bool is_exponential(const Instruction& x) { return x.mnemonic.starts_with("v_exp_"); }
bool is_barrier(const Instruction& x) { return x.mnemonic.starts_with("s_barrier"); }
bool is_wide_load(const Instruction& x) { return is_load(x) && x.is_wide(); }

/// Where there are multiplications of a higher rank, those of a lower one only scale or widen.
int rank_of(const Instruction& x) {
    if (x.is_matrix()) return 3;
    if (has(x.mnemonic, "_dot")) return 2;
    return has(x.mnemonic, "_fma") ? 1 : 0;
}

int top_rank(const Trip& trip) {
    int top = 0;
    for (const Instruction& x : trip) top = std::max(top, rank_of(x));
    return top;
}

/// How many loads a wait leaves in flight, if it is one for loads.
std::optional<std::size_t> loads_left_by(const Instruction& x) {
    if (x.mnemonic == "s_wait_loadcnt") return std::stoul(x.operands, nullptr, 0);
    if (x.mnemonic == "s_wait_loadcnt_dscnt") return std::stoul(x.operands, nullptr, 0) >> 8;
    if (x.mnemonic != "s_waitcnt" || !has(x.operands, "vmcnt(")) return std::nullopt;
    return std::stoul(x.operands.substr(x.operands.find("vmcnt(") + 6));
}

/// For each block that can follow `from`, the block before it on the way of the fewest instructions.
std::map<std::size_t, std::size_t> shortest_ways(const Blocks& blocks, std::size_t from) {
    using Way = std::array<std::size_t, 3>;  // its length, its end, and the block before that
    std::priority_queue<Way, std::vector<Way>, std::greater<>> open;
    std::map<std::size_t, std::size_t> before;
    for (const std::size_t next : blocks[from].successors) open.push({0, next, from});
    while (!open.empty()) {
        const auto [length, end, previous] = open.top();
        open.pop();
        if (!before.try_emplace(end, previous).second) continue;
        for (const std::size_t next : blocks[end].successors)
            open.push({length + blocks[end].instructions.size(), next, end});
    }
    return before;
}

/// The blocks in reverse post-order, in which each comes before those that follow it in one trip of a loop.
std::vector<std::size_t> running_order(const Blocks& blocks) {
    std::vector<std::size_t> order;
    std::set<std::size_t> seen;
    const auto visit = [&](const auto& self, std::size_t b) -> void {
        if (!seen.insert(b).second) return;
        for (const std::size_t next : blocks[b].successors) self(self, next);
        order.push_back(b);
    };
    visit(visit, 0);
    std::ranges::reverse(order);
    return order;
}

using Work = std::tuple<int, int, std::ptrdiff_t>;

/// Of blocks that multiply as much, the shortest is the usual one.
Work work_of(const Block& block) {
    const int top = top_rank(block.instructions);
    if (top == 0) return {};
    return {top, multiplications(block.instructions), -std::ssize(block.instructions)};
}

/// `loop` is in running order.
Trip usual_trip(const Blocks& blocks, const std::vector<std::size_t>& loop) {
    const std::size_t busiest = std::ranges::max(loop, {}, [&](std::size_t b) { return work_of(blocks[b]); });
    std::vector<std::size_t> stops;
    std::ranges::copy_if(loop, std::back_inserter(stops), [&](std::size_t b) {
        return (b == busiest && multiplies(blocks[b].instructions)) ||
               std::ranges::any_of(blocks[b].instructions, is_wide_load);
    });

    std::deque<std::size_t> way;
    for (std::size_t s = stops.size(); s-- > 0;) {
        const auto before = shortest_ways(blocks, stops[s]);
        std::size_t b = stops[(s + 1) % stops.size()];
        do {
            way.push_front(b = before.at(b));
        } while (b != stops[s]);
    }
    Trip trip;
    for (const std::size_t b : way) std::ranges::copy(blocks[b].instructions, std::back_inserter(trip));
    return trip;
}

/// Each loop's blocks. A loop is all that leads to a branch back to its first block without passing that.
std::vector<std::set<std::size_t>> all_loops(const Blocks& blocks) {
    std::vector<std::vector<std::size_t>> before(blocks.size());
    std::map<std::size_t, std::vector<std::size_t>> last_blocks;  // by the first
    std::set<std::size_t> seen;
    for (const std::size_t b : running_order(blocks)) {
        seen.insert(b);
        for (const std::size_t next : blocks[b].successors) {
            before[next].push_back(b);
            if (seen.contains(next)) last_blocks[next].push_back(b);
        }
    }
    std::vector<std::set<std::size_t>> loops;
    for (auto& [first, open] : last_blocks) {
        std::set<std::size_t>& loop = loops.emplace_back(std::set{first});
        while (!open.empty()) {
            const std::size_t b = open.back();
            open.pop_back();
            if (loop.insert(b).second) open.insert(open.end(), before[b].begin(), before[b].end());
        }
    }
    return loops;
}

/// The blocks in a loop with one that takes exponentials, and with no barrier.
std::set<std::size_t> epilogue_of(Blocks blocks) {
    for (Block& block : blocks) {
        if (std::ranges::any_of(block.instructions, is_barrier)) block.successors.clear();
    }
    std::set<std::size_t> found;
    for (std::size_t b = 0; b < blocks.size(); ++b) {
        if (found.contains(b) || std::ranges::none_of(blocks[b].instructions, is_exponential)) continue;
        found.insert(b);
        for (const auto& [later, before] : shortest_ways(blocks, b)) {
            if (shortest_ways(blocks, later).contains(b)) found.insert(later);
        }
    }
    return found;
}

}  // namespace

std::vector<Trip> load_loops(const Blocks& blocks) {
    const std::vector<std::size_t> order = running_order(blocks);
    std::vector<Trip> trips;
    const auto loads = [&](std::size_t b) { return std::ranges::any_of(blocks[b].instructions, is_wide_load); };
    std::set<std::size_t> done = epilogue_of(blocks);
    for (const std::size_t b : order) {
        if (!loads(b) || done.contains(b) || std::ranges::count(blocks[b].successors, b) == 0) continue;
        trips.push_back(blocks[b].instructions);
        done.insert(b);
    }
    for (const std::size_t first : order) {
        if (done.contains(first) || !loads(first)) continue;
        const auto after = shortest_ways(blocks, first);
        if (!after.contains(first)) continue;
        std::vector<std::size_t> loop;
        std::ranges::copy_if(order, std::back_inserter(loop), [&](std::size_t b) {
            return !done.contains(b) && after.contains(b) && shortest_ways(blocks, b).contains(first);
        });
        done.insert(loop.begin(), loop.end());
        trips.push_back(usual_trip(blocks, loop));
    }
    return trips;
}

Trip busiest_loop(const Blocks& blocks) {
    auto loops = all_loops(blocks);
    std::ranges::sort(loops, {}, [](const auto& loop) { return loop.size(); });
    Trip busiest;
    Work most{};
    for (const std::set<std::size_t>& loop : loops) {
        Trip all;
        Work work{};
        for (const std::size_t b : loop) {
            std::ranges::copy(blocks[b].instructions, std::back_inserter(all));
            work = std::max(work, work_of(blocks[b]));
        }
        if (work > most && std::ranges::none_of(all, is_exponential)) std::tie(most, busiest) = std::tie(work, all);
    }
    return busiest;
}

bool multiplies(const Trip& trip) { return top_rank(trip) > 0; }

int multiplications(const Trip& trip) {
    return static_cast<int>(std::ranges::count(trip, std::max(top_rank(trip), 1), rank_of));
}

int loads_in_flight(const Trip& trip) {
    const int top = std::max(top_rank(trip), 1);
    std::deque<const Instruction*> flying;  // they land in order
    std::ptrdiff_t fewest = PTRDIFF_MAX;
    std::ptrdiff_t most = 0;
    for (const bool steady : {false, true}) {
        for (const Instruction& x : trip) {
            if (is_load(x)) {
                std::erase(flying, &x);  // its registers are free again, so the last trip's has landed
                flying.push_back(&x);
            }
            while (flying.size() > loads_left_by(x).value_or(flying.size())) flying.pop_front();
            const auto wide =
                std::ranges::count_if(flying, [](const Instruction* load) { return is_wide_load(*load); });
            most = std::max(most, wide);
            if (steady && rank_of(x) == top) fewest = std::min(fewest, wide);
        }
    }
    return static_cast<int>(std::min(fewest, most));
}

}  // namespace wavegemm::audit
