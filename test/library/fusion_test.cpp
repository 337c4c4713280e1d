// Gathered rows of A, scattered rows of C and gates: in the instances that fuse them, and in passes around the others.
#include "test/support/routed.hpp"

namespace wavegemm::test {
namespace {

using Fusions = InputsTest;
using Gates = GpuTest;

Recipe gated(Recipe recipe, wavegemm_pairing pairing, wavegemm_post_op_kind kind = WAVEGEMM_SWIGLU) {
    recipe.a_scale = {WAVEGEMM_PER_ROW, WAVEGEMM_BF16};
    recipe.b_scale = {WAVEGEMM_PER_COLUMN};
    recipe.weight_zero_point = {WAVEGEMM_MATRIX, WAVEGEMM_S8};
    recipe.post_ops = {usual_post_op(WAVEGEMM_SCALE, recipe.types.c),
                       {.kind = WAVEGEMM_BIAS, .values = {WAVEGEMM_PER_COLUMN, WAVEGEMM_BF16}},
                       {.kind = kind, .scale = {WAVEGEMM_PER_ROW}, .pairing = pairing}};
    return recipe;
}

Recipe weighted(Recipe recipe) {
    recipe.beta = 1;
    recipe.a_scale = {WAVEGEMM_PER_ROW};
    recipe.post_ops = {{.kind = WAVEGEMM_SCALE, .scale = {WAVEGEMM_PER_ROW}},
                       {.kind = WAVEGEMM_MATRIX_ADD, .values = {WAVEGEMM_MATRIX, WAVEGEMM_F16}}};
    return recipe;
}

RoutingRecipe both_ways(int tile_m) { return {.counts = {2, 0, tile_m + 5}, .a_rows = 40, .c_rows = tile_m + 30}; }

TEST_P(Fusions, RunOnEveryInstance) {
    for_each_routable_instance(with_c(GetParam(), WAVEGEMM_BF16), [](const wavegemm_instance& i, const Recipe& recipe) {
        const RoutingRecipe routing = both_ways(fuses(i) ? i.tile_m : 0);
        for (const Recipe& group :
             {weighted(recipe), gated(recipe, WAVEGEMM_HALVES), gated(recipe, WAVEGEMM_INTERLEAVED)}) {
            const HostBatch host({routed(group, routing)}, Placement::flush);
            const DeviceBatch batch(host);
            const Plan plan(batch.groups(), {i.name, 1});
            using Names = std::vector<std::string>;
            EXPECT_THAT(plan.kernels(),
                        testing::ElementsAreArray(fuses(i) ? Names{"route", i.name}
                                                           : Names{"route", "gather_rows", i.name, "split_sum"}));
            plan.run();
            EXPECT_TRUE(is_right(batch));
        }
    });
}

TEST_P(Fusions, StoreEveryTypeOfCAtAnyWidth) {
    for_each_routable_instance(GetParam(), [](const wavegemm_instance& i, Recipe recipe) {
        if (!fuses(i)) return;
        std::vector<Recipe> recipes;
        recipe.k = 32;
        for (const wavegemm_type c : {WAVEGEMM_F32, WAVEGEMM_F16, WAVEGEMM_S8}) {
            if (is_integer(c) && !is_integer(recipe.types.a)) continue;
            recipe.types.c = c;
            for (const int n : {2, 70, 96}) {
                recipe.n = n;
                const RoutingRecipe routing{.counts = {35, 1}, .c_rows = 50};
                recipes.push_back(routed(weighted(recipe), routing));
                recipes.push_back(routed(gated(recipe, wavegemm_pairing{n / 2 % 2}), routing));
            }
        }
        EXPECT_TRUE(runs_right(recipes, {i.name, 1}, Placement::flush));
    });
}

TEST_P(Fusions, TakeASplitKAndPointersThatTurnOutMisaligned) {
    for_each_routable_instance(GetParam(), [](const wavegemm_instance& i, Recipe recipe) {
        if (!fuses(i)) return;
        recipe.batching = WAVEGEMM_DEVICE_POINTERS;
        recipe = routed(gated(recipe, WAVEGEMM_HALVES), both_ways(8));
        EXPECT_TRUE(runs_right({recipe}, {i.name, 2}));

        // Only B moves, so A is still gathered by the instance.
        const HostBatch host({recipe});
        const DeviceBatch batch(host);
        const wavegemm_group& g = host.groups()[0];
        const std::size_t bytes = recipe.count * g.b.at.stride_bytes;
        const Allocation moved = allocate(bytes + 4);
        copy_now(moved.get() + 4, g.b.at.data, bytes);
        const std::array pointers{moved.get() + 4 + g.b.at.stride_bytes, moved.get() + 4,
                                  moved.get() + 4 + 2 * g.b.at.stride_bytes};
        copy_now(const_cast<void*>(batch.groups()[0].b.at.data), static_cast<const void*>(pointers.data()),
                 sizeof pointers);
        batch_gemm(batch.groups(), nullptr, {i.name, 1});
        EXPECT_TRUE(is_right(batch));
    });
}

TEST_P(Fusions, TakeAwkwardOperands) {
    std::vector<Recipe> recipes;
    for (int i = 0;
         Recipe recipe : in_every_layout({.types = GetParam(), .m = 21, .n = 38, .k = 46, .weight_group = 32})) {
        if (recipe.order != WAVEGEMM_ROW_MAJOR) continue;
        recipe.offset = recipe.padding = ++i % 2 * 2;
        recipes.push_back(gated(recipe, WAVEGEMM_HALVES));
        recipes.push_back(gated(recipe, WAVEGEMM_INTERLEAVED));
        if (recipe.transa == WAVEGEMM_TRANSPOSE) continue;
        recipes.push_back(routed(gated(recipe, WAVEGEMM_HALVES), both_ways(4)));
        recipes.push_back(routed(weighted(recipe), {.a_rows = 7, .c_rows = 21}));
    }
    EXPECT_TRUE(runs_right(recipes, {}, Placement::flush));
    for_each_routable_instance(GetParam(), [&](const wavegemm_instance& i, const Recipe& /*recipe*/) {
        if (!fuses(i) || i.family == WAVEGEMM_STREAMING) return;
        EXPECT_TRUE(runs_right(recipes, {i.name, 1}, Placement::flush));
    });
}

FOR_EVERY_INPUT(Fusions);

TEST_F(Gates, GiveTheirFormulas) {
    const auto results = [](wavegemm_post_op_kind kind, wavegemm_pairing pairing, float slope) {
        const HostBatch host(
            {{.types = f32, .m = 1, .n = 4, .k = 1, .post_ops = {{.kind = kind, .pairing = pairing}}}});
        fill(host.groups()[0].a, {1});
        fill(host.groups()[0].b, {1, -2, 3, 5});
        DeviceBatch batch(host);
        if (slope != 1) batch.list().post_ops[0][0].values = constant(slope);
        batch_gemm(batch.groups());
        return read_c(batch, 2);
    };
    const auto near = [](double x, double y) {
        return testing::ElementsAre(testing::DoubleNear(x, 2e-5), testing::DoubleNear(y, 2e-5));
    };
    EXPECT_THAT(results(WAVEGEMM_SWIGLU, WAVEGEMM_HALVES, 1), near(2.193176, -1.192029));
    EXPECT_THAT(results(WAVEGEMM_SWIGLU, WAVEGEMM_INTERLEAVED, 1), near(-1.462117, 14.288612));
    EXPECT_THAT(results(WAVEGEMM_SWIGLU, WAVEGEMM_HALVES, 2), near(2.642391, -0.179862));
    EXPECT_THAT(results(WAVEGEMM_GEGLU_TANH, WAVEGEMM_HALVES, 1), near(2.523576, -0.227012));
    EXPECT_THAT(results(WAVEGEMM_GEGLU_ERF, WAVEGEMM_HALVES, 1), near(2.524034, -0.227501));
}

TEST_F(Gates, RunInGroupsOfSeveralMatricesBesideOthers) {
    const Recipe plain{
        .types = bf16_to_bf16, .m = 33, .n = 96, .k = 64, .count = 3, .transb = WAVEGEMM_TRANSPOSE, .own_extras = true};
    const std::vector recipes{gated(plain, WAVEGEMM_HALVES, WAVEGEMM_GEGLU_ERF), plain,
                              gated(plain, WAVEGEMM_INTERLEAVED, WAVEGEMM_GEGLU_TANH)};
    EXPECT_TRUE(runs_right(recipes));
    for_each_routable_instance(bf16_to_bf16, [&](const wavegemm_instance& i, const Recipe& /*recipe*/) {
        EXPECT_TRUE(runs_right(recipes, {i.name}));
    });
}

}  // namespace
}  // namespace wavegemm::test
