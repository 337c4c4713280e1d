// What only the fitted family does: tiles of every arrangement, and lines at every offset and pitch. instances_test.cpp
// has the rest.
#include "host_api/storage.hpp"
#include "test/support/support.hpp"

namespace wavegemm::test {
namespace {

class FittedInstances : public InputsTest {
protected:
    static void expect_right(const std::vector<Recipe>& recipes, Placement placement) {
        const auto fitted = instances_for(GetParam(), {WAVEGEMM_FITTED});
        EXPECT_THAT(fitted, testing::Not(testing::IsEmpty()));
        for (const wavegemm_instance& i : fitted)
            EXPECT_TRUE(runs_right(recipes, {.instance = i.name, .split_k = 1}, placement)) << i.name;
    }

    static std::int64_t elements_in(std::int64_t bytes) { return bytes * 8 / host::bits_of(GetParam().a); }
};

TEST_P(FittedInstances, ArrangeTheirWavesDownAcrossAndAlongK) {
    for (const auto [m, n, k_bytes] :
         {std::array{3, 150, 700}, {150, 5, 700}, {90, 17, 500}, {20, 40, 1500}, {9, 13, 5000}, {16, 32, 2048}})
        expect_right(in_every_layout({.types = GetParam(), .m = m, .n = n, .k = elements_in(k_bytes)}),
                     Placement::flush);
}

TEST_P(FittedInstances, TakeLinesOfEveryShortPitchAtEveryOffset) {
    std::vector<Recipe> recipes;
    for (int width = 1; width <= elements_in(84); ++width) {
        const int offset = static_cast<int>(width * 7 % elements_in(32));
        // The lines run along K, and then across.
        recipes.push_back({.types = GetParam(),
                           .m = 5,
                           .n = 3,
                           .k = width,
                           .transb = WAVEGEMM_TRANSPOSE,
                           .padding = width % 3,
                           .offset = offset});
        recipes.push_back(
            {.types = GetParam(), .m = width, .n = width, .k = 5, .transa = WAVEGEMM_TRANSPOSE, .offset = offset});
    }
    expect_right(recipes, Placement::flush);
    expect_right(recipes, Placement::guarded);
}

// The step before the last then reaches the operand's last chunk too.
TEST_P(FittedInstances, EndInAStepOfLessThanAChunk) {
    std::vector<Recipe> recipes;
    for (int bytes = 64; bytes <= 896; bytes += 64)
        recipes.push_back(
            {.types = GetParam(), .m = 31, .n = 32, .k = elements_in(bytes) + 1, .transb = WAVEGEMM_TRANSPOSE});
    expect_right(recipes, Placement::flush);
}

INSTANTIATE_TEST_SUITE_P(, FittedInstances, testing::Values(f32, bf16_to_f32, f16_to_f32, s8_to_s32, u8_to_s32),
                         InputsTest::name_of);

}  // namespace
}  // namespace wavegemm::test
