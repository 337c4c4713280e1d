// 4-bit weights, and the extremes of 8-bit ones.
#include "test/support/support.hpp"

namespace wavegemm::test {
namespace {

using Weights = GpuTest;

TEST_F(Weights, HaveAllSixteenValuesInEveryNibbleOfAChunk) {
    for (const bool reorder_b : {false, true}) {
        constexpr int k = 32;
        const HostBatch host(
            {{.types = s4_to_f32, .m = k, .n = 16, .k = k, .reorder_b = reorder_b, .weight_scale = {WAVEGEMM_SCALAR}}});
        std::vector<double> identity(std::size_t{k} * k);
        std::vector<double> q(std::size_t{k} * 16);
        for (std::size_t l = 0; l < k; ++l) identity[l * (k + 1)] = 1;
        for (int i = 0; i < k * 16; ++i) q[i] = (i + i / 16) % 16 - 8;
        fill(host.groups()[0].a, identity);
        fill(host.groups()[0].b, q);
        fill(host.groups()[0].dequantization->scale, {1});
        const DeviceBatch batch(host);
        batch_gemm(batch.groups());
        EXPECT_THAT(read_c(batch, q.size()), testing::Pointwise(testing::DoubleNear(1e-5), q));
    }
}

TEST_F(Weights, TakeAnyGroupSize) {
    std::vector<Recipe> recipes;
    for (const int group : {0, 1, 2, 7, 32, 48, 64, 128, 199, 200, 1000}) {
        for (const bool reorder_b : {false, true}) {
            recipes.push_back(
                {.types = s4_to_f32, .m = 5, .n = 21, .k = 200, .reorder_b = reorder_b, .weight_group = group});
        }
    }
    EXPECT_TRUE(runs_right(recipes, {}, Placement::flush));
}

TEST_F(Weights, TakeScalesAndZeroPointsOfEveryExtentAndType) {
    std::vector<Recipe> recipes;
    for (const wavegemm_extent extent : {WAVEGEMM_SCALAR, WAVEGEMM_PER_COLUMN, WAVEGEMM_MATRIX}) {
        for (const auto& [scale, zero_point] :
             {std::pair{WAVEGEMM_F32, WAVEGEMM_S8}, {WAVEGEMM_BF16, WAVEGEMM_BF16}, {WAVEGEMM_F16, WAVEGEMM_F32}}) {
            recipes.push_back({.types = s4_to_f32,
                               .m = 5,
                               .n = 21,
                               .k = 100,
                               .count = 2,
                               .reorder_b = true,
                               .weight_group = 32,
                               .weight_scale = {extent, scale},
                               .weight_zero_point = {extent, zero_point},
                               .padding = 1,
                               .own_extras = true});
        }
    }
    EXPECT_TRUE(runs_right(recipes, {}, Placement::flush));
}

TEST_F(Weights, OfEightBitsWrapALongSumOfExtremes) {
    constexpr std::int64_t k = 70'000;
    for (const int split_k : {0, 1}) {
        const HostBatch host({{.types = u8_to_s32, .m = 1, .n = 1, .k = k, .transb = WAVEGEMM_TRANSPOSE}});
        fill(host.groups()[0].a, std::vector<double>(k, 255));
        fill(host.groups()[0].b, std::vector<double>(k, -128));
        const DeviceBatch batch(host);
        batch_gemm(batch.groups(), nullptr, {.split_k = split_k});
        EXPECT_THAT(read_c(batch, 1), testing::ElementsAre(k * 255 * -128 + (std::int64_t{1} << 32)));
    }
}

}  // namespace
}  // namespace wavegemm::test
