// Groups whose rows are counted on the device.
#include "test/support/routed.hpp"

namespace wavegemm::test {
namespace {

using Routing = InputsTest;
using Routes = GpuTest;

constexpr std::array forms{WAVEGEMM_ROW_COUNTS, WAVEGEMM_ROW_OFFSETS, WAVEGEMM_ROW_ENDS};

/// With every kind of operand: some are stacked, and some are each matrix's own.
Recipe with_extras(Recipe recipe) {
    recipe.beta = 2;
    recipe.post_ops = {{.kind = WAVEGEMM_BIAS, .values = {WAVEGEMM_PER_COLUMN}, .scale = {WAVEGEMM_SCALAR}},
                       {.kind = WAVEGEMM_MATRIX_ADD,
                        .values = {WAVEGEMM_MATRIX, WAVEGEMM_BF16},
                        .scale = {WAVEGEMM_PER_ROW, WAVEGEMM_F16}}};
    recipe.a_scale = {WAVEGEMM_PER_ROW};
    recipe.b_scale = {WAVEGEMM_PER_COLUMN};
    recipe.weight_zero_point = {WAVEGEMM_MATRIX, WAVEGEMM_S8};
    return recipe;
}

TEST_P(Routing, RunsOnEveryInstance) {
    for_each_routable_instance(GetParam(), [](const wavegemm_instance& i, const Recipe& recipe) {
        const Recipe group = routed(with_extras(recipe), {.counts = {0, 3, 0, 0, i.tile_m + 5, 1, 0}});
        for (const int split : {1, 2}) EXPECT_TRUE(runs_right({group}, {i.name, split}, Placement::flush));
    });
}

TEST_P(Routing, TakesEveryLayoutFormAndBatching) {
    std::vector<Recipe> recipes;
    for (int i = 0; Recipe recipe :
                    in_every_layout(with_extras({.types = GetParam(), .m = 0, .n = 37, .k = 70, .weight_group = 32}))) {
        const wavegemm_row_form form = forms[i % 3];
        recipe.batching = wavegemm_batching{i / 3 % 3};
        recipe.offset = i++ % 2;
        recipes.push_back(
            routed(recipe, {.counts = {5, 19, 0, 2}, .form = form, .first_row = form == WAVEGEMM_ROW_OFFSETS ? 7 : 0}));
    }
    EXPECT_TRUE(runs_right(recipes));
    EXPECT_TRUE(runs_right(recipes, {.split_k = 3}));
    for (const wavegemm_instance& i : instances_for(GetParam(), {WAVEGEMM_TILED})) {
        if (!std::string_view(i.name).starts_with("tiled_reshaped") || is_choosy(i)) continue;
        EXPECT_TRUE(runs_right(recipes, {.instance = i.name})) << i.name;
    }
}

FOR_EVERY_INPUT(Routing);

TEST_F(Routes, ShareACallWithOtherGroups) {
    const Recipe plain{.types = bf16_to_f32, .m = 20, .n = 24, .k = 600, .count = 2};
    const Recipe no_depth{.types = s4_to_f32, .m = 0, .n = 9, .k = 0, .beta = 2};
    const Recipe bytes{.types = s8_to_s32, .m = 0, .n = 16, .k = 64};
    EXPECT_TRUE(runs_right({routed(plain, {.counts = {4, 9}}), plain, routed(no_depth, {.counts = {1, 2}, .a_rows = 2}),
                            routed(bytes, {.counts = {0, 6}}), routed(plain, {}), plain}));
}

TEST_F(Routes, TakeThousandsOfMatricesOfWhichMostAreEmpty) {
    RoutingRecipe routing{.counts = std::vector<std::int32_t>(5000)};
    // The planner reads 2,048 at a time, and takes 256 of those that have rows at a time.
    for (int t = 0; t < 5000; ++t) routing.counts[t] = t % 7 == 3 || t == 2047 || t == 2048 ? 1 + t % 3 : 0;
    const Recipe recipe{.types = bf16_to_f32, .m = 0, .n = 8, .k = 16, .transb = WAVEGEMM_TRANSPOSE};
    const std::array pinned{static_cast<const char*>(nullptr), instances_for(bf16_to_f32, {WAVEGEMM_FITTED})[0].name};
    for (const wavegemm_row_form form : forms) {
        routing.form = form;
        EXPECT_TRUE(runs_right({routed(recipe, routing)}, {pinned[form % 2]}, Placement::packed));
    }
}

TEST_F(Routes, FitAnyCountsInTheStatedWorkspaceAndReplayFromAGraph) {
    constexpr int capacity = 150;
    const Stream stream = make_stream();
    for_each_routable_instance(bf16_to_f32, [&](const wavegemm_instance& i, Recipe recipe) {
        recipe.m = capacity;
        recipe.n = 24;
        recipe.k += i.family == WAVEGEMM_STREAMING ? 0 : 1;  // so that some reshape
        const HostBatch host({routed(recipe, {.counts = {1, 1, 1, 1, 1, 1}, .a_rows = 9, .usual_rows = 6})});
        const DeviceBatch batch(host);
        const Plan plan(batch.groups(), {i.name, 2});
        const Allocation memory = allocate(plan.workspace_size());
        const Graph graph =
            capture(stream.get(), [&] { plan.run(stream.get(), {memory.get(), plan.workspace_size()}); });
        for (const std::vector<std::int32_t>& counts :
             std::vector<std::vector<std::int32_t>>{{1, 1, capacity - 5, 1, 1, 1},
                                                    {0, 0, 0, 0, 0, 0},
                                                    {33, 33, 33, 17, 17, 17},
                                                    {0, 0, 0, 0, 0, capacity},
                                                    {0, 2, 0, 0, 0, 0}}) {
            overwrite(batch, host.groups()[0].routing->rows, counts);
            batch.restore();
            check_hip(hipGraphLaunch(graph.get(), stream.get()));
            EXPECT_TRUE(is_right(batch)) << testing::PrintToString(counts);
        }
    });
}

TEST_F(Routes, ReadNoIndexOfARowThatIsNotInUse) {
    const HostBatch host(
        {routed({.types = f32, .m = 8, .n = 8, .k = 8},
                {.counts = {2, 1}, .form = WAVEGEMM_ROW_OFFSETS, .first_row = 2, .a_rows = 3, .c_rows = 8})});
    const DeviceBatch batch(host);
    const wavegemm_routing& routing = *host.groups()[0].routing;
    for (const std::int32_t* indices : {routing.gather.indices, routing.scatter.indices})
        overwrite(batch, indices, {-1, INT32_MAX, 2, 0, 1, INT32_MIN, -1, 8});
    batch_gemm(batch.groups());
    EXPECT_TRUE(is_right(batch));
}

struct BadNumbers {
    wavegemm_row_form form;
    std::vector<std::int32_t> rows;
    std::int32_t gather = 0, scatter = 0;  // the index of row 9
    int fault = WAVEGEMM_BAD_ROWS;
};

TEST_F(Routes, WriteNothingButTheFaultIfANumberIsOutOfRange) {
    const Recipe recipe{.types = bf16_to_f32, .m = 10, .n = 16, .k = 64, .transb = WAVEGEMM_TRANSPOSE};
    for (const BadNumbers& bad : std::vector<BadNumbers>{
             {WAVEGEMM_ROW_COUNTS, {4, -1, 4}},
             {WAVEGEMM_ROW_COUNTS, {4, 3, 4}},
             {WAVEGEMM_ROW_COUNTS, {INT32_MAX, INT32_MAX, 2}},
             {WAVEGEMM_ROW_COUNTS, {INT32_MIN, INT32_MIN, 2}},
             {WAVEGEMM_ROW_OFFSETS, {-1, 2, 4, 6}},
             {WAVEGEMM_ROW_OFFSETS, {11, 11, 11, 11}},
             {WAVEGEMM_ROW_OFFSETS, {5, 6, 7, 11}},
             {WAVEGEMM_ROW_OFFSETS, {0, 6, 5, 8}},
             {WAVEGEMM_ROW_ENDS, {-2, 3, 4}},
             {WAVEGEMM_ROW_ENDS, {2, INT32_MIN, 4}},
             {WAVEGEMM_ROW_ENDS, {2, 3, 11}},
             {WAVEGEMM_ROW_COUNTS, {4, 2, 4}, 5, 0, WAVEGEMM_BAD_GATHER},
             {WAVEGEMM_ROW_COUNTS, {4, 2, 4}, 0, 12, WAVEGEMM_BAD_SCATTER},
             {WAVEGEMM_ROW_ENDS, {4, 6, 10}, -1, INT32_MIN, WAVEGEMM_BAD_GATHER | WAVEGEMM_BAD_SCATTER}}) {
        SCOPED_TRACE(testing::PrintToString(bad.rows));
        const RoutingRecipe good{.counts = {1, 2, 3}, .form = bad.form, .a_rows = 5, .c_rows = 12};
        const HostBatch host({routed(recipe, good)});
        const DeviceBatch batch(host);
        const wavegemm_routing& routing = *host.groups()[0].routing;
        overwrite(batch, routing.gather.indices + 9, {bad.gather});
        overwrite(batch, routing.scatter.indices + 9, {bad.scatter});
        overwrite(batch, routing.rows, bad.rows);
        for (const wavegemm_instance& i : instances_for(bf16_to_f32, {WAVEGEMM_TILED, WAVEGEMM_FITTED})) {
            overwrite(batch, routing.fault, {0});
            batch_gemm(batch.groups(), nullptr, {i.name, 2});
            *routing.fault = bad.fault;
            EXPECT_TRUE(is_untouched(batch)) << i.name;
        }

        // The next run works, and leaves the fault as it is.
        overwrite(batch, routing.rows, row_array(good));
        batch_gemm(batch.groups());
        EXPECT_TRUE(is_right(batch));
    }
}

TEST_F(Routes, NeedNoPlaceForTheFault) {
    const HostBatch host({routed({.types = f32, .m = 4, .n = 4, .k = 4}, {.counts = {2, 3}})});
    DeviceBatch batch(host);
    batch.list().routings[0].fault = nullptr;
    batch_gemm(batch.groups());
    EXPECT_TRUE(is_untouched(batch));
}

}  // namespace
}  // namespace wavegemm::test
