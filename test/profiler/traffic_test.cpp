// The global transactions of the listed small and ragged workloads, at a 32nd of their size. CTest gives it an emulated
// device of four compute units, so that the same kernels are chosen as for the whole on a card.
#include <fstream>
#include <iostream>

#include "profiler/workload.hpp"
#include "test/platform/counted.hpp"
#include "test/support/support.hpp"

namespace wavegemm::test {
namespace {

std::vector<Recipe> scaled_down(std::string_view name) {
    constexpr int scale = 32;
    std::ifstream file(WAVEGEMM_WORKLOADS);
    const auto workloads = profiler::read_workloads(file);
    std::vector<Recipe> groups =
        workloads.at(std::ranges::find(workloads, name, &profiler::Workload::name) - workloads.begin()).groups;
    if (groups.size() > 1) {
        groups.resize(groups.size() / scale);
    } else {
        (groups[0].count >= scale ? groups[0].count : groups[0].k) /= scale;
    }
    return groups;
}

/// Transactions, over the least that the same workgroups could do with.
double overhead(std::string_view name) {
    const auto counters = counted([&] { EXPECT_TRUE(runs_right(scaled_down(name), {}, Placement::packed)); });
    const double ratio =
        static_cast<double>(counters.global_transactions) / static_cast<double>(counters.least_transactions);
    EXPECT_GE(ratio, 1) << name;
    std::cout << name << ": " << ratio << " (emulated)\n";
    return ratio;
}

TEST(Traffic, IsWithinAQuarterOfTheLeast) {
    for (const char* name : {"f32_8", "f32_32", "f32_odd", "bf16_16", "bf16_attention", "bf16_towers", "lora_shrink",
                             "lora_expand", "u8_small", "u8_towers", "bf16_deep"}) {
        EXPECT_LE(overhead(name), 1.25) << name;
    }
}

// These do not reach 1.25 on every target. A tile takes a piece of each line at a time, and a piece that starts
// anywhere touches one segment more than it fills: three for 128 bytes.
TEST(Traffic, OfUnalignedLinesIsNoMoreThanTheirPiecesTouch) {
    for (const char* name : {"f32_blocks", "bf16_256"}) EXPECT_LE(overhead(name), 1.5) << name;
}

}  // namespace
}  // namespace wavegemm::test
