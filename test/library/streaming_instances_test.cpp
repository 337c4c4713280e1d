// Forces every instance of the streaming family through each state of its pipeline, in every layout that it accepts.
#include <cmath>

#include "host_api/storage.hpp"
#include "test/support/support.hpp"

namespace wavegemm::test {
namespace {

class StreamingInstances : public InputsTest {
protected:
    static constexpr int waves = 4;  // that divide K

    void SetUp() override {
        InputsTest::SetUp();
        if (IsSkipped()) return;
        own = instances_for(GetParam(), {WAVEGEMM_STREAMING});
        if (own.empty()) GTEST_SKIP() << "the device has no streaming instances";
    }

    /// In both orders, and with B reordered.
    static std::vector<Recipe> along_k(const Recipe& recipe) {
        const std::vector<Recipe> all = in_every_layout(recipe);
        return {all[4], all[3], all[8]};
    }

    static int per_chunk() { return 128 / host::bits_of(GetParam().a); }

    std::vector<wavegemm_instance> own;
};

TEST_P(StreamingInstances, TakeEveryNumberOfStepsUpToThreeRoundsOfTheirPipeline) {
    for (const wavegemm_instance& i : own) {
        std::vector<Recipe> recipes;
        for (int steps = 0; steps <= 2 * i.stages * waves + 2; ++steps) {
            const std::int64_t k = steps * i.tile_k - (steps % 2 == 0 ? 0 : steps % 7);
            recipes.push_back(along_k({.types = GetParam(), .m = 3, .n = 6, .k = k})[steps % 3]);
        }
        EXPECT_TRUE(runs_right(recipes, {.instance = i.name, .split_k = 1}, Placement::flush)) << i.name;
    }
}

TEST_P(StreamingInstances, TakeOddSizesOverSeveralTilesHoweverTheyLie) {
    for (const wavegemm_instance& i : own) {
        SCOPED_TRACE(i.name);
        for (const int k : {per_chunk(), per_chunk() + 1, i.tile_k * (i.stages + 1) * waves + 5}) {
            Recipe recipe{.types = GetParam(), .m = i.tile_m + 3, .n = i.tile_n + 13, .k = k};
            EXPECT_TRUE(runs_right(along_k(recipe), {.instance = i.name, .split_k = 1}, Placement::flush));
            recipe.padding = 2;
            recipe.offset = 3;
            EXPECT_TRUE(runs_right(along_k(recipe), {.instance = i.name, .split_k = 1}));
        }
    }
}

TEST_P(StreamingInstances, RunAChainOnEachMatrixsOwnOperandsWithOrWithoutASplitOfK) {
    for (const wavegemm_instance& i : own) {
        Recipe recipe{.types = with_c(GetParam(), is_integer(GetParam().a) ? WAVEGEMM_S8 : WAVEGEMM_BF16),
                      .m = 7,
                      .n = 20,
                      .k = i.tile_k * 16 + 3,
                      .count = 3,
                      .alpha = -2,
                      .beta = 1,
                      .own_extras = true,
                      .batching = WAVEGEMM_DEVICE_POINTERS};
        for (const auto kind : {WAVEGEMM_BIAS, WAVEGEMM_SCALE, WAVEGEMM_MATRIX_ADD})
            recipe.post_ops.push_back(usual_post_op(kind, recipe.types.c));
        for (const int split_k : {1, 3})
            EXPECT_TRUE(runs_right(along_k(recipe), {.instance = i.name, .split_k = split_k})) << i.name;
    }
}

TEST_P(StreamingInstances, CountAnInfinityOnceWhereTheLastChunkOverlaps) {
    if (is_integer(GetParam().a)) GTEST_SKIP() << "integers have none";
    const int k = per_chunk() + 1;
    std::vector<double> ones(k, 1);
    std::vector<double> with_infinity = ones;
    with_infinity[k - 2] = INFINITY;
    const HostBatch host(std::vector(2, along_k({.types = GetParam(), .m = 1, .n = 1, .k = k})[0]));
    for (int g = 0; g < 2; ++g) {
        fill(host.groups()[g].a, g == 0 ? with_infinity : ones);
        fill(host.groups()[g].b, g == 0 ? ones : with_infinity);
    }
    for (const wavegemm_instance& i : own) {
        const DeviceBatch batch(host);
        batch_gemm(batch.groups(), nullptr, {.instance = i.name});
        for (int g = 0; g < 2; ++g) EXPECT_THAT(read_c(batch, 1, g), testing::ElementsAre(INFINITY)) << i.name;
    }
}

TEST_P(StreamingInstances, SayWhyTheyRefuseAMatrix) {
    const Recipe across_k{.types = GetParam(), .m = 4, .n = 4, .k = 64};
    const Recipe too_short = along_k({.types = GetParam(), .m = 4, .n = 4, .k = per_chunk() - 1})[0];
    for (const Recipe& recipe : {across_k, too_short}) {
        EXPECT_THAT([&] { runs_right({recipe}, {.instance = own[0].name}); },
                    testing::ThrowsMessage<Error>(HasSubstr("are along K and at least 16 bytes long")));
    }
}

TEST_P(StreamingInstances, AreChosenForFewRowsAndNotForMany) {
    const auto first_kernel = [](std::int64_t m) {
        const HostBatch host({along_k({.types = GetParam(), .m = m, .n = 1024, .k = 2048})[0]});
        return std::string(Plan(DeviceBatch(host).groups()).kernels().at(0));
    };
    EXPECT_THAT(first_kernel(1), testing::StartsWith("streaming_"));
    EXPECT_THAT(first_kernel(2048), testing::StartsWith("tiled_"));
}

INSTANTIATE_TEST_SUITE_P(, StreamingInstances, testing::Values(f32, bf16_to_f32, f16_to_f32, s8_to_s32, u8_to_s32),
                         InputsTest::name_of);

}  // namespace
}  // namespace wavegemm::test
