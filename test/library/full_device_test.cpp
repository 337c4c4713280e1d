// Calls that fill the device many times over. CTest gives the emulator two compute units for them.
#include <random>

#include "test/support/support.hpp"

namespace wavegemm::test {
namespace {

int compute_units() {
    hipDeviceProp_t properties{};
    check_hip(hipGetDeviceProperties(&properties, 0));
    return properties.multiProcessorCount;
}

using FullDevice = InputsTest;

TEST_P(FullDevice, AWorkgroupGoesFromTileToUnlikeTile) {
    std::mt19937 random(3);
    const auto below = [&](int end) { return static_cast<int>(random() % end); };
    std::vector<Recipe> recipes;
    for (int g = 0; g < 24; ++g) {
        const int unit = g % 4 == 0 ? 1 : 16;
        Recipe recipe{.types = GetParam(),
                      .m = 1 + below(40),
                      .n = unit * (1 + below(48 / unit)),
                      .k = unit * below(g % 6 == 0 ? 700 / unit : 48 / unit),
                      .beta = g % 3 == 0 ? 1.0 : 0.0};
        recipe.count = compute_units() * (recipe.k > 48 ? 1 : 4);
        recipes.push_back(in_every_layout(recipe)[g % 2 == 0 ? below(8) : 4]);
    }
    const HostBatch host(recipes, Placement::packed);
    const DeviceBatch batch(host);
    int tested = 0;
    for (const wavegemm_instance& i : instances_for(GetParam(), {WAVEGEMM_FITTED, WAVEGEMM_TILED})) {
        if (i.family == WAVEGEMM_TILED && !is_on_copy_engine(i)) continue;
        batch.restore();
        batch_gemm(batch.groups(), nullptr, {.instance = i.name, .split_k = 1});
        EXPECT_TRUE(is_right(batch)) << i.name;
        ++tested;
    }
    EXPECT_GT(tested, 0);
}

TEST_P(FullDevice, CutsALastRoundThatWouldLeaveMostUnitsIdle) {
    const auto tiled = instances_for(GetParam(), {WAVEGEMM_TILED});
    const wavegemm_instance instance = *std::ranges::find_if(
        tiled, [](const wavegemm_instance& i) { return i.tile_m >= 64 && !is_on_copy_engine(i); });
    // With three tiles a matrix, there are too many to split every product, and a few are left over.
    const int units = compute_units();
    int count = 4 * units / 3 + 1;
    while (3 * count % units == 0 || 3 * count % units > 3) ++count;
    for (const wavegemm_order order : {WAVEGEMM_ROW_MAJOR, WAVEGEMM_COLUMN_MAJOR}) {
        const bool by_row = order == WAVEGEMM_ROW_MAJOR;
        const HostBatch host({{.types = GetParam(),
                               .m = 3,
                               .n = 2 * instance.tile_n + 35,
                               .k = 96 * instance.tile_k + 16,
                               .count = count,
                               .order = order,
                               .transa = by_row ? WAVEGEMM_NO_TRANSPOSE : WAVEGEMM_TRANSPOSE,
                               .transb = by_row ? WAVEGEMM_TRANSPOSE : WAVEGEMM_NO_TRANSPOSE,
                               .beta = 2,
                               .shared_b = true}},
                             Placement::packed);
        const DeviceBatch batch(host);
        const Plan plan(batch.groups(), {.instance = instance.name});
        EXPECT_THAT(plan.kernels(), testing::ElementsAre(testing::StrEq(instance.name), testing::StrEq("split_sum")));
        EXPECT_LT(plan.workspace_size(), std::size_t{3 * 8 * 4 + 1} * instance.tile_m * instance.tile_n);
        plan.run();
        EXPECT_TRUE(is_right(batch));
    }
}

// A kernel may start before the one ahead of it has ended. Each run here adds to what the one before has left in C.
TEST_P(FullDevice, CallsThatFollowEachOtherSeeAllOfEachOthersResults) {
    const int units = compute_units();
    const Types other = GetParam() == f32 ? bf16_to_f32 : f32;
    const HostBatch host(
        {{.types = GetParam(), .m = 48, .n = 64, .k = 512, .count = units, .transb = WAVEGEMM_TRANSPOSE, .beta = 1},
         {.types = GetParam(), .m = 5, .n = 7, .k = 100 * units, .beta = 1},
         {.types = other, .m = 2, .n = 2, .k = 2, .beta = 1}},
        Placement::packed);
    const DeviceBatch batch(host);
    const Plan plan(batch.groups());
    ASSERT_GT(plan.kernels().size(), 1);
    const auto repeated = [&](bool waits) {
        batch.restore();
        for (int run = 0; run < 8; ++run) {
            run % 4 == 3 ? batch_gemm(batch.groups()) : plan.run();
            if (waits) check_hip(hipDeviceSynchronize());
        }
        return batch.fetch_results();
    };
    EXPECT_EQ(repeated(false), repeated(true));
}

INSTANTIATE_TEST_SUITE_P(, FullDevice, testing::Values(f32, bf16_to_f32, u8_to_s32), InputsTest::name_of);

}  // namespace
}  // namespace wavegemm::test
