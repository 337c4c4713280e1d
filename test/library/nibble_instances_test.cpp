// Forces every instance for 4-bit weights through the weights that people have, and those that keep them packed in LDS
// through each state of their pipelines. instances_test.cpp has the others' layouts.
#include <cmath>
#include <functional>

#include "test/support/support.hpp"

namespace wavegemm::test {
namespace {

class NibbleInstances : public InputsTest {
protected:
    using Test = std::function<void(const wavegemm_settings&, const wavegemm_instance&)>;

    static void for_all(const Test& test, bool only_choosy = false) {
        int tested = 0;
        for (const wavegemm_instance& i : instances()) {
            if (i.a_type != GetParam().a || i.b_type != GetParam().b || (only_choosy && !is_choosy(i))) continue;
            SCOPED_TRACE(i.name);
            test({.instance = i.name, .split_k = 1}, i);
            ++tested;
        }
        EXPECT_GT(tested, 0);
    }
    static void for_packed(const Test& test) { for_all(test, true); }

    static Recipe reordered(std::int64_t m, std::int64_t n, std::int64_t k, std::int64_t group) {
        return {.types = GetParam(), .m = m, .n = n, .k = k, .reorder_b = true, .weight_group = group};
    }

    static bool copies_straight(const wavegemm_instance& i) { return i.family == WAVEGEMM_STREAMING && i.stages > 1; }
};

TEST_P(NibbleInstances, GiveAllSixteenValuesInEveryNibbleLessEveryZeroPoint) {
    constexpr int k = 32, n = 16 * 16;
    std::vector<double> identity(std::size_t{k} * k);
    for (std::size_t l = 0; l < k; ++l) identity[l * (k + 1)] = 1;
    for (const wavegemm_type type : {WAVEGEMM_S4, WAVEGEMM_U4}) {
        Recipe recipe = reordered(k, n, k, 0);
        recipe.types.b = type;
        recipe.weight_scale = {WAVEGEMM_SCALAR, GetParam().a};
        recipe.weight_zero_point = {WAVEGEMM_PER_COLUMN, WAVEGEMM_S8};
        const HostBatch host({recipe});
        const int least = type == WAVEGEMM_S4 ? -8 : 0;
        std::vector<double> q(std::size_t{k} * n);
        std::vector<double> zero_points(n);
        std::vector<double> expected(q.size());
        for (int i = 0; i < k * n; ++i) {
            const int zero_point = least + i % n / 16;
            zero_points[i % n] = zero_point;
            q[i] = least + (i + i / n) % 16;
            expected[i] = -0.5 * (q[i] - zero_point);
        }
        const wavegemm_group& g = host.groups()[0];
        fill(g.a, identity);
        fill(g.b, q);
        fill(g.dequantization->scale, {-0.5});
        fill(g.dequantization->zero_point, zero_points);
        for_all([&](const wavegemm_settings& pinned, const wavegemm_instance&) {
            const DeviceBatch batch(host);
            batch_gemm(batch.groups(), nullptr, pinned);
            EXPECT_THAT(read_c(batch, q.size()), testing::Pointwise(testing::DoubleNear(1e-5), expected));
        });
    }
}

TEST_P(NibbleInstances, TakeEveryKindOfFactorInEveryFastGroupSize) {
    const ValuesRecipe constant{WAVEGEMM_CONSTANT};
    const auto matrix = [](wavegemm_type type) { return ValuesRecipe{WAVEGEMM_MATRIX, type}; };
    const std::vector<std::array<ValuesRecipe, 3>> kinds{{matrix(WAVEGEMM_BF16)},
                                                         {matrix(WAVEGEMM_F16), matrix(WAVEGEMM_U8)},
                                                         {matrix(WAVEGEMM_F32), matrix(WAVEGEMM_S32)},
                                                         {matrix(WAVEGEMM_F16), matrix(WAVEGEMM_F32)},
                                                         {matrix(WAVEGEMM_BF16), constant, matrix(WAVEGEMM_BF16)},
                                                         {{{WAVEGEMM_PER_COLUMN, WAVEGEMM_S8}, constant}},
                                                         {{{WAVEGEMM_SCALAR}, {}, {WAVEGEMM_PER_COLUMN}}}};
    std::vector<Recipe> recipes;
    for (const int group : {32, 64, 96, 128, 256, 0}) {
        for (const auto& [scale, zero_point, offset] : kinds) {
            Recipe& r = recipes.emplace_back(reordered(3, 19, 300, group));
            r.types.b = recipes.size() % 2 == 0 ? WAVEGEMM_S4 : WAVEGEMM_U4;
            r.weight_scale = scale;
            r.weight_zero_point = zero_point;
            r.weight_offset = offset;
        }
    }
    for_all([&](const wavegemm_settings& pinned, const wavegemm_instance&) {
        EXPECT_TRUE(runs_right(recipes, pinned, Placement::flush));
    });
}

// A kernel that multiplied by q plus a constant, and took that off afterwards, would lose the small terms.
TEST_P(NibbleInstances, LoseNothingToOutliersOrALargeMeanThatMeetZeros) {
    constexpr int k = 256;
    for (const int group : {32, 128}) {
        Recipe recipe = reordered(2, 1, k, group);
        recipe.types.b = WAVEGEMM_U4;
        recipe.weight_scale = {WAVEGEMM_SCALAR};
        recipe.weight_zero_point = {WAVEGEMM_SCALAR, WAVEGEMM_U8};
        const HostBatch host({recipe});
        std::vector<double> a(std::size_t{2} * k, 0x1p-9);
        std::vector<double> q(k, 13);
        std::fill_n(a.begin(), k, 60000);
        a[k + 77] = -60000;
        for (const int l : {5, 130, 201}) {
            a[l] = 0x1p-9;
            q[l] = 14;
        }
        const wavegemm_group& g = host.groups()[0];
        fill(g.a, a);
        fill(g.b, q);
        fill(g.dequantization->scale, {512});
        fill(g.dequantization->zero_point, {13});
        for_all([&](const wavegemm_settings& pinned, const wavegemm_instance&) {
            const DeviceBatch batch(host);
            batch_gemm(batch.groups(), nullptr, pinned);
            EXPECT_THAT(read_c(batch, 2), testing::Each(testing::DoubleNear(3, 1e-5)));
        });
    }
}

TEST_P(NibbleInstances, TakeExtremeZeroPointsScalesAndActivations) {
    Recipe recipe = reordered(3, 6, 64, 0);
    recipe.weight_scale = {WAVEGEMM_PER_COLUMN};
    recipe.weight_zero_point = {WAVEGEMM_PER_COLUMN};
    const HostBatch host({recipe});
    const wavegemm_group& g = host.groups()[0];
    std::vector<double> a(std::size_t{3} * 64, GetParam().a == WAVEGEMM_F16 ? 65504 : 1e30);
    std::fill_n(a.begin(), 64, GetParam().a == WAVEGEMM_F16 ? 0x1p-14 : 1e-25);
    a.back() = NAN;
    fill(g.a, a);
    fill(g.dequantization->scale, {0, -0x1p-12, 100, 1, -1, std::bit_cast<float>(0x7FFFFFFF)});
    fill(g.dequantization->zero_point, {0, 120, -128, 255, 1000.5, 0});
    for_all([&](const wavegemm_settings& pinned, const wavegemm_instance&) {
        const DeviceBatch batch(host);
        batch_gemm(batch.groups(), nullptr, pinned);
        EXPECT_TRUE(is_right(batch));
    });
}

TEST_P(NibbleInstances, StreamEveryNumberOfStepsThatTheirPipelineHas) {
    for_packed([](const wavegemm_settings& pinned, const wavegemm_instance& i) {
        std::vector<Recipe> recipes;
        for (int steps = 0; steps <= 4 * (i.stages + 1) + 1; ++steps)
            recipes.push_back(reordered(2, 5, steps * i.tile_k - steps % 3 * 40, steps % 2 == 0 ? 128 : 32));
        EXPECT_TRUE(runs_right(recipes, pinned, Placement::flush));
    });
}

TEST_P(NibbleInstances, StreamOddSizesOverSeveralTilesHoweverTheyLie) {
    for_packed([](const wavegemm_settings& pinned, const wavegemm_instance& i) {
        for (const auto [k, ld_multiple, padding, offset] :
             {std::array{1, 2, 0, 0}, {2 * i.tile_k + 69, 2, 2, 3}, {4 * i.tile_k + 32, 32, 32, 0}}) {
            Recipe recipe = reordered(i.tile_m + 3, i.tile_n + 13, k, 64);
            recipe.ld_multiple = ld_multiple;
            recipe.padding = padding;
            recipe.offset = offset;
            std::vector<Recipe> recipes = in_every_layout(recipe);
            std::erase_if(recipes, [&](const Recipe& r) {
                return (copies_straight(i) && !r.reorder_b && host::lines_are_rows(r.order, r.transb)) ||
                       (needs_row_major(i) && r.order != WAVEGEMM_ROW_MAJOR);
            });
            EXPECT_TRUE(runs_right(recipes, pinned, offset == 0 ? Placement::flush : Placement::guarded));
        }
    });
}

TEST_P(NibbleInstances, StreamEachMatrixsOwnOperandsWithOrWithoutASplitOfK) {
    for_packed([](wavegemm_settings pinned, const wavegemm_instance& i) {
        Recipe recipe = reordered(7, 40, 7 * i.tile_k + 32, 256);
        recipe.types.c = GetParam().a;
        recipe.count = 2;
        recipe.beta = 1;
        recipe.post_ops = {usual_post_op(WAVEGEMM_BIAS, recipe.types.c)};
        recipe.weight_zero_point = {WAVEGEMM_MATRIX, WAVEGEMM_S8};
        recipe.own_extras = true;
        recipe.batching = WAVEGEMM_DEVICE_POINTERS;
        for (pinned.split_k = 1; pinned.split_k <= 3; ++pinned.split_k) {
            recipe.offset = pinned.split_k / 3;  // which only the kernel can see
            EXPECT_TRUE(runs_right({recipe}, pinned));
        }
    });
}

TEST_P(NibbleInstances, SayWhyTheyCannotStreamAMatrix) {
    for_packed([](const wavegemm_settings& pinned, const wavegemm_instance& i) {
        const Recipe odd_lines{.types = GetParam(), .m = 1, .n = 4, .k = 33, .transb = WAVEGEMM_TRANSPOSE};
        for (const Recipe& recipe : {reordered(1, 4, 96, 48), odd_lines}) {
            if (is_on_copy_engine(i) && !recipe.reorder_b) continue;  // it reshapes them
            EXPECT_THAT([&] { runs_right({recipe}, pinned); },
                        testing::ThrowsMessage<Error>(HasSubstr("groups of a multiple of 32")));
        }
    });
}

TEST_P(NibbleInstances, ArePackedFirstWhereThatPays) {
    for (const int n : {2048, 2047}) {
        const HostBatch host({{.types = GetParam(), .m = 2048, .n = n, .k = 2048, .weight_group = 128}});
        EXPECT_STREQ(Plan(DeviceBatch(host).groups()).kernels().at(0), "reshape") << n;
    }
    for (const wavegemm_instance& i : instances_for(GetParam(), {WAVEGEMM_TILED})) {
        if (!std::string_view(i.name).starts_with("tiled_reshaped")) continue;
        for (const int padding : {0, 1}) {
            const Recipe recipe{
                .types = GetParam(), .m = 9, .n = 270, .k = 301, .count = 2, .weight_group = 64, .padding = padding};
            EXPECT_TRUE(runs_right(in_every_layout(recipe), {i.name, 1 + padding}, Placement::flush)) << i.name;
        }
    }
}

TEST_P(NibbleInstances, StreamFewRowsAndNotMany) {
    const auto first_kernel = [](std::int64_t m) {
        const HostBatch host({reordered(m, 2048, 2048, 128)});
        return std::string(Plan(DeviceBatch(host).groups()).kernels().at(0));
    };
    EXPECT_THAT(first_kernel(1), testing::StartsWith("streaming_"));
    EXPECT_THAT(first_kernel(4096), testing::StartsWith("tiled_"));
}

INSTANTIATE_TEST_SUITE_P(, NibbleInstances, testing::Values(s4_to_f32, f16_s4_to_f32), InputsTest::name_of);

}  // namespace
}  // namespace wavegemm::test
