// Default selection, planning and reordering.
#include <random>
#include <set>

#include "test/support/support.hpp"

namespace wavegemm::test {
namespace {

using Planner = GpuTest;

/// A group to plan and never run.
wavegemm_group imaginary(std::int64_t m, std::int64_t n, std::int64_t k, std::int64_t count = 1) {
    alignas(16) static bf16 nowhere;
    return Gemm{.m = m,
                .n = n,
                .k = k,
                .count = count,
                .a = matrix(&nowhere, k),
                .b = transposed(&nowhere, k),
                .c = matrix(strided(&nowhere, 1), n)};
}

bool launches(const Plan& plan, std::string_view kernel) { return std::ranges::count(plan.kernels(), kernel) > 0; }

wavegemm_instance first_instance(const Plan& plan) {
    const auto all = instances();
    return *std::ranges::find(all, std::string_view(plan.kernels().at(0)), &wavegemm_instance::name);
}

TEST_F(Planner, MixesEveryTypeLayoutAndChainInOneCall) {
    std::mt19937 random(7);
    std::vector<Recipe> recipes;
    for (const EntryPoint& entry : named_types()) {
        for (Recipe recipe : in_every_layout({.types = entry.types})) {
            for (std::int64_t* size : {&recipe.m, &recipe.n, &recipe.k})
                *size = static_cast<std::int64_t>(random() % 45);
            recipe.count = static_cast<std::int64_t>(random() % 4);
            recipe.batching = wavegemm_batching{static_cast<int>(random() % 3)};
            recipe.shared_b = random() % 4 == 0;
            recipe.beta = static_cast<double>(random() % 2);
            recipe.post_ops = {
                usual_post_op(WAVEGEMM_SCALE, entry.types.c),
                usual_post_op(wavegemm_post_op_kind{static_cast<int>(random() % WAVEGEMM_MISH) + 1}, entry.types.c)};
            recipes.push_back(recipe);
        }
    }
    EXPECT_TRUE(runs_right(recipes, {}, Placement::packed));
}

TEST_F(Planner, FindsEachOfThousandsOfGroups) {
    std::vector<Recipe> recipes;
    recipes.reserve(4500);
    for (int g = 0; g < 4500; ++g)
        recipes.push_back({.types = f32, .m = 1 + g % 3, .n = 1 + g % 5, .k = 1 + g % 7, .count = 1 + g % 11 / 10});
    EXPECT_TRUE(runs_right(recipes, {}, Placement::packed));
}

TEST_F(Planner, UploadsATableOfSeveralMegabytes) {
    EXPECT_TRUE(
        runs_right({{.types = f32, .m = 1, .n = 1, .k = 1, .count = 180'000, .batching = WAVEGEMM_HOST_POINTERS}}));
}

TEST_F(Planner, LaunchesNoMoreKernelsForMoreGroups) {
    std::mt19937 random(1);
    std::vector<wavegemm_group> groups;
    const auto size = [&] { return static_cast<std::int64_t>(1 + random() % (2 << random() % 10)); };
    while (groups.size() < 20'000) groups.push_back(imaginary(size(), size(), size()));
    const std::vector<const char*> kernels = Plan(groups).kernels();
    EXPECT_EQ(std::set<std::string>(kernels.begin(), kernels.end()).size(), kernels.size());
    const auto rows = std::ranges::count_if(instances(), [&](const wavegemm_instance& i) {
        return i.a_type == groups[0].a.type && i.b_type == groups[0].b.type;
    });
    EXPECT_LE(std::ssize(kernels), rows + 2);  // one reshapes operands, and one sums slices
}

TEST_F(Planner, SplitsKOnRequestEvenWhereTheSmallFamilyIsCheapest) {
    const std::array groups{imaginary(4, 4, 128, 100'000)};
    EXPECT_THAT(Plan(groups).kernels(), testing::ElementsAre(testing::StartsWith("small_")));
    EXPECT_THAT(Plan(groups, {.split_k = 2}).kernels(), testing::Contains(testing::StrEq("split_sum")));
}

TEST_F(Planner, FitsTheTileToTheProduct) {
    const auto area = [](const wavegemm_group& group) {
        const wavegemm_instance instance = first_instance(Plan({&group, 1}));
        return instance.tile_m * instance.tile_n;
    };
    EXPECT_GE(area(imaginary(4096, 4096, 4096)), 128 * 64);
    EXPECT_LE(area(imaginary(30, 30, 64, 10'000)), 32 * 32);
}

TEST_F(Planner, SplitsKOnlyWhenTheTilesAreTooFew) {
    const auto splits = [](const wavegemm_group& group, int split_k) {
        return launches(Plan({&group, 1}, {.split_k = split_k}), "split_sum");
    };
    EXPECT_TRUE(splits(imaginary(64, 64, 100'000), 0));
    EXPECT_FALSE(splits(imaginary(64, 64, 100'000), 1));
    EXPECT_FALSE(splits(imaginary(4096, 4096, 4096, 64), 0));
}

TEST_F(Planner, ReshapesOnlyWhatPaysAndWithinItsLimit) {
    const auto all = instances();
    if (std::ranges::none_of(
            all, [](const auto& i) { return std::string_view(i.name).starts_with("tiled_reshaped_bf16_"); }))
        GTEST_SKIP() << "no bf16 instance of this target reshapes";
    EXPECT_FALSE(launches(Plan(std::array{imaginary(4096, 4096, 4096)}), "reshape"));
    EXPECT_FALSE(launches(Plan(std::array{imaginary(1, 4096, 4095)}), "reshape"));

    // Every tile row reads all of this B, which is unaligned and runs across K. A is used as it is.
    wavegemm_group tall = imaginary(1 << 16, 1023, 4096);
    tall.b.transpose = WAVEGEMM_NO_TRANSPOSE;
    tall.b.ld = tall.n;
    const Plan plan({&tall, 1}, {.split_k = 1});
    EXPECT_TRUE(launches(plan, "reshape"));
    EXPECT_LT(plan.workspace_size(), 12 << 20);

    // Short lines take far more room than their own bytes.
    for (const std::int64_t k : {1, 9, 65, 4095}) {
        for (std::int64_t count = 1; count <= 4096; count *= 2)
            EXPECT_LE(Plan(std::array{imaginary(4096, 4096, k, count)}).workspace_size(), 256 << 20)
                << k << ' ' << count;
    }
}

TEST_F(Planner, GivesTheSameBitsOnEveryRunOfASplitProduct) {
    const HostBatch host({{.types = f32, .m = 20, .n = 24, .k = 9000}});
    const DeviceBatch batch(host);
    ASSERT_GT(Plan(batch.groups()).workspace_size(), 0);
    batch_gemm(batch.groups());
    ASSERT_TRUE(is_right(batch));
    const Snapshot first = batch.fetch_results();
    for (int run = 0; run < 3; ++run) {
        batch.restore();
        batch_gemm(batch.groups());
        EXPECT_EQ(batch.fetch_results(), first);
    }
}

TEST_F(Planner, RefusesMoreTilesThanItCanCount) {
    const wavegemm_group huge = imaginary(1 << 20, 1 << 20, 1, 1 << 20);
    EXPECT_EQ(wavegemm_batch_gemm(&huge, 1, nullptr, nullptr, nullptr), WAVEGEMM_ERROR_SIZE);
    EXPECT_THAT(wavegemm_last_error(), HasSubstr("tiles"));
}

TEST_F(Planner, GivesEachInstanceItsOwnName) {
    std::set<std::string> names;
    for (const wavegemm_instance& instance : instances())
        EXPECT_TRUE(names.insert(instance.name).second) << instance.name;
    EXPECT_FALSE(names.empty());
}

}  // namespace
}  // namespace wavegemm::test
