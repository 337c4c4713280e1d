// What only the instances on Hopper's copy engine do: every width of their instruction, both ways for a pair to share a
// tile, pieces of a last round, and several lists of jobs. instances_test.cpp has the rest.
#include <functional>

#include "test/support/routed.hpp"

namespace wavegemm::test {
namespace {

class TensorInstances : public InputsTest {
protected:
    void SetUp() override {
        if (!has_gpu() || std::ranges::none_of(instances(), is_on_copy_engine))
            GTEST_SKIP() << "there is no Hopper GPU";
    }

    static void expect_right(std::vector<Recipe> recipes) {
        for (Recipe& recipe : recipes) recipe.reorder_b |= is_4_bit(recipe.types.b);
        auto all = instances_for(GetParam(), {WAVEGEMM_TILED});
        std::erase_if(all, std::not_fn(is_on_copy_engine));
        EXPECT_THAT(all, testing::Not(testing::IsEmpty()));
        for (const wavegemm_instance& i : all)
            EXPECT_TRUE(runs_right(recipes, {.instance = i.name, .split_k = 1}, Placement::packed)) << i.name;
    }

    /// Enough tiles to fill a round, so that those with more work stay whole.
    static Recipe filler() { return {.types = GetParam(), .m = 1, .n = 1, .k = 16, .count = 300}; }
};

TEST_P(TensorInstances, MultiplyEveryWidthInEveryLayout) {
    for (int width = 16; width <= 256; width += 32) {
        std::vector<Recipe> recipes = in_every_layout({.types = GetParam(), .m = 144, .n = width, .k = 144});
        for (Recipe& recipe : recipes) {
            if (recipe.order == WAVEGEMM_COLUMN_MAJOR || is_4_bit(recipe.types.b)) std::swap(recipe.m, recipe.n);
        }
        recipes.push_back(filler());
        expect_right(recipes);
    }
}

TEST_P(TensorInstances, ShareWideAndTallTilesInAnyTypeOfC) {
    for (const wavegemm_type c : {GetParam().c, WAVEGEMM_BF16, is_integer(GetParam().a) ? WAVEGEMM_U8 : WAVEGEMM_F32}) {
        std::vector<Recipe> recipes{filler()};
        // Some lines of C are whole chunks and some are not, so a wave changes its way of storing.
        for (const auto [m, n] : {std::array{40, 1008}, {128, 513}, {300, 512}, {500, 16}, {256, 255}, {65, 272}})
            recipes.push_back(
                {.types = with_c(GetParam(), c), .m = m, .n = n, .k = 32, .count = 13, .transb = WAVEGEMM_TRANSPOSE});
        expect_right(recipes);
    }
}

TEST_P(TensorInstances, RunAChainOnWholeTiles) {
    Recipe recipe{
        .types = with_c(GetParam(), WAVEGEMM_BF16), .m = 100, .n = 240, .k = 32, .count = 2, .alpha = 0.5, .beta = 2};
    recipe.post_ops = {usual_post_op(WAVEGEMM_BIAS, WAVEGEMM_BF16),
                       usual_post_op(WAVEGEMM_RELU, WAVEGEMM_BF16),
                       {.kind = WAVEGEMM_MATRIX_ADD,
                        .values = {WAVEGEMM_MATRIX, WAVEGEMM_S8},
                        .scale = {WAVEGEMM_PER_COLUMN, WAVEGEMM_F16},
                        .zero_point = {WAVEGEMM_PER_ROW}},
                       usual_post_op(WAVEGEMM_GELU_TANH, WAVEGEMM_BF16),
                       usual_post_op(WAVEGEMM_SCALE, WAVEGEMM_BF16)};
    Recipe odd = recipe;
    odd.order = WAVEGEMM_COLUMN_MAJOR;
    odd.m = 233;
    expect_right({recipe, odd, filler()});
}

TEST_P(TensorInstances, CutTheTilesOfALastRound) {
    for (const int count : {1, 20, 30, 40, 60, 70, 140, 152})
        expect_right(
            {{.types = GetParam(), .m = 130, .n = 208, .k = 16, .count = count, .transb = WAVEGEMM_TRANSPOSE}});
}

TEST_P(TensorInstances, MakeSeveralListsOfJobs) {
    Recipe recipe{
        .types = GetParam(), .m = 17, .n = 48, .k = 16, .count = 4500, .transb = WAVEGEMM_TRANSPOSE, .beta = 1};
    Recipe misaligned = recipe;
    misaligned.offset = 1;
    misaligned.batching = WAVEGEMM_DEVICE_POINTERS;
    expect_right({recipe, misaligned});
}

TEST_P(TensorInstances, FuseWideAndTallTilesOverSeveralListsOfJobs) {
    const Recipe recipe{.types = with_c(GetParam(), WAVEGEMM_BF16),
                        .m = 0,
                        .n = 544,
                        .k = 32,
                        .transb = WAVEGEMM_TRANSPOSE,
                        .post_ops = {usual_post_op(WAVEGEMM_SCALE, WAVEGEMM_BF16), {.kind = WAVEGEMM_SWIGLU}}};
    Recipe narrow = recipe;
    narrow.n = 16;
    const std::vector recipes{routed(recipe, {.counts = {40, 128, 300, 0, 500, 256, 65}, .a_rows = 99, .c_rows = 1300}),
                              routed(narrow, {.counts = std::vector(8000, 1), .a_rows = 99, .c_rows = 8003})};
    for_each_routable_instance(GetParam(), [&](const wavegemm_instance& i, const Recipe& /*recipe*/) {
        if (!needs_row_major(i)) return;
        EXPECT_TRUE(runs_right(recipes, {i.name, 1}, Placement::packed));
    });
}

INSTANTIATE_TEST_SUITE_P(, TensorInstances, testing::Values(bf16_to_f32, f16_to_f32, s4_to_f32, s8_to_s32, u8_to_s32),
                         InputsTest::name_of);

}  // namespace
}  // namespace wavegemm::test
