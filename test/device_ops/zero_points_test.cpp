// 8-bit inputs with scales and zero points, on every instance that takes them.
#include <functional>

#include "test/support/support.hpp"

namespace wavegemm::test {
namespace {

class ZeroPoints : public InputsTest {
protected:
    /// Sums in s32 are compared exactly.
    static Recipe with_both(std::int64_t m, std::int64_t n, std::int64_t k) {
        return {.types = GetParam(),
                .m = m,
                .n = n,
                .k = k,
                .transb = WAVEGEMM_TRANSPOSE,
                .a_zero_point = {WAVEGEMM_PER_ROW, GetParam().a},
                .b_zero_point = {WAVEGEMM_PER_COLUMN, WAVEGEMM_S8}};
    }

    static void for_each(const std::function<void(wavegemm_settings, const wavegemm_instance&)>& test) {
        int tested = 0;
        for (const wavegemm_instance& i : instances()) {
            if (i.zero_points == 0) continue;
            SCOPED_TRACE(i.name);
            test({.instance = i.name, .split_k = 1}, i);
            ++tested;
        }
        EXPECT_GT(tested, 1);
    }
};

TEST_P(ZeroPoints, AreExactOverSeveralTilesInEveryLayout) {
    for_each([](const wavegemm_settings& pinned, const wavegemm_instance& i) {
        for (const int rest : {5, 16}) {
            std::vector<Recipe> all = in_every_layout(with_both(i.tile_m + rest, i.tile_n + rest, 2 * i.tile_k + rest));
            if (i.family == WAVEGEMM_STREAMING) all = {all[3], all[4], all[8]};
            EXPECT_TRUE(runs_right(all, pinned, Placement::flush));
        }
    });
}

TEST_P(ZeroPoints, CountOnceHoweverKIsShared) {
    for_each([](wavegemm_settings pinned, const wavegemm_instance& i) {
        Recipe recipe = with_both(3, 18, 0);
        recipe.count = 2;
        recipe.own_extras = true;
        for (const auto [k, split_k] : {std::array{0, 1}, {16, 1}, {17 * i.tile_k + 3, 1}, {9 * i.tile_k + 48, 4}}) {
            recipe.k = k;
            pinned.split_k = split_k;
            EXPECT_TRUE(runs_right({recipe}, pinned));
        }
    });
}

TEST_P(ZeroPoints, WrapALongSumOfExtremes) {
    constexpr std::int64_t k = 40'000;
    const bool is_unsigned = GetParam().a == WAVEGEMM_U8;
    const HostBatch host({with_both(1, 1, k)});
    const wavegemm_group& g = host.groups()[0];
    fill(g.a, std::vector<double>(k, is_unsigned ? 255 : 127));
    fill(g.dequantization->a_zero_point, {is_unsigned ? 0. : -128.});
    fill(g.b, std::vector<double>(k, -128));
    fill(g.dequantization->zero_point, {127});
    const DeviceBatch batch(host);
    batch_gemm(batch.groups());
    EXPECT_THAT(read_c(batch, 1), testing::ElementsAre(k * 255 * -255 + (std::int64_t{1} << 32)));
}

TEST_P(ZeroPoints, AndScalesOfEveryExtentComeBeforeBetaAndThePostOps) {
    std::vector<Recipe> recipes;
    for (int kinds = 1; kinds < 256; ++kinds) {
        const auto extent = [&](int field, wavegemm_extent vector) {
            return std::array{WAVEGEMM_ABSENT, WAVEGEMM_CONSTANT, WAVEGEMM_SCALAR, vector}[kinds >> 2 * field & 3];
        };
        const wavegemm_type c = std::array{WAVEGEMM_F32, WAVEGEMM_F16, WAVEGEMM_S32}[kinds % 3];
        recipes.push_back({.types = with_c(GetParam(), c),
                           .m = 5,
                           .n = 7,
                           .k = 20,
                           .order = wavegemm_order{kinds / 7 % 2},
                           .alpha = kinds % 5 == 0 ? 0.3 : 2,
                           .beta = -1,
                           .post_ops = {usual_post_op(WAVEGEMM_BIAS, c)},
                           .a_scale = {extent(0, WAVEGEMM_PER_ROW)},
                           .a_zero_point = {extent(1, WAVEGEMM_PER_ROW), WAVEGEMM_S32},
                           .b_scale = {extent(2, WAVEGEMM_PER_COLUMN), WAVEGEMM_BF16},
                           .b_zero_point = {extent(3, WAVEGEMM_PER_COLUMN), WAVEGEMM_U8}});
    }
    EXPECT_TRUE(runs_right(recipes, {}, Placement::packed));
}

INSTANTIATE_TEST_SUITE_P(, ZeroPoints, testing::Values(s8_to_s32, u8_to_s32), InputsTest::name_of);

}  // namespace
}  // namespace wavegemm::test
