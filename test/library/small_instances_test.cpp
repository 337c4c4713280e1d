// Forces every instance of the small family through every layout and every way that its matrices can lie in memory.
#include "test/support/support.hpp"

namespace wavegemm::test {
namespace {

class SmallInstances : public InputsTest {
protected:
    /// Those whose names end in "_plain" are left out unless the test is.
    static void for_each(const std::function<void(const wavegemm_settings&)>& test, bool plain = false) {
        int tested = 0;
        for (const wavegemm_instance& i : instances_for(GetParam(), {WAVEGEMM_SMALL})) {
            if (!plain && std::string_view(i.name).ends_with("_plain")) continue;
            SCOPED_TRACE(i.name);
            test({.instance = i.name});
            ++tested;
        }
        EXPECT_GT(tested, 0);
    }

    /// Each size has enough matrices for several workgroups, and a last one that is not full.
    static void at_every_size(const std::function<void(Recipe&)>& adjust, Placement placement = Placement::guarded) {
        for (const auto [m, n, k, count] : {std::array{1, 1, 1, 701},
                                            {5, 3, 6, 211},
                                            {8, 16, 16, 67},
                                            {23, 17, 13, 19},
                                            {35, 6, 9, 9},
                                            {3, 2, 0, 5}}) {
            Recipe recipe{.types = GetParam(), .m = m, .n = n, .k = k, .count = count};
            adjust(recipe);
            for_each(
                [&](const wavegemm_settings& pinned) {
                    EXPECT_TRUE(runs_right(in_every_layout(recipe), pinned, placement));
                },
                recipe.beta == 0 && recipe.padding == 0 && recipe.ld_multiple == 1);
        }
    }
};

TEST_P(SmallInstances, TakeMatricesThatFollowEachOtherToTheirAllocationsEnd) {
    at_every_size([](Recipe&) {}, Placement::flush);
    at_every_size([](Recipe& r) { r.offset = 1; }, Placement::flush);
}

TEST_P(SmallInstances, ScaleAndNarrowTheirSums) {
    at_every_size([](Recipe& r) {
        r.types.c = WAVEGEMM_BF16;
        r.alpha = -0.5;
    });
    if (is_integer(GetParam().a)) at_every_size([](Recipe& r) { r.types.c = WAVEGEMM_S8; });
}

TEST_P(SmallInstances, TakeLinesWithNanInTheirPadding) {
    at_every_size([](Recipe& r) { r.ld_multiple = 4; });
    at_every_size([](Recipe& r) {
        r.padding = 1;
        r.offset = 3;
        r.beta = 2;
    });
}

TEST_P(SmallInstances, TakePointerArraysAndASharedB) {
    at_every_size([](Recipe& r) { r.batching = r.m % 2 == 0 ? WAVEGEMM_HOST_POINTERS : WAVEGEMM_DEVICE_POINTERS; },
                  Placement::flush);
    at_every_size([](Recipe& r) { r.shared_b = true; });
}

TEST_P(SmallInstances, RunAChainOnEachMatrixsOwnOperands) {
    for (const int padding : {0, 1}) {
        at_every_size([padding](Recipe& r) {
            r.types.c = is_integer(r.types.a) ? WAVEGEMM_U8 : WAVEGEMM_BF16;
            r.padding = padding;
            r.beta = -1;
            r.own_extras = true;
            r.post_ops = {
                usual_post_op(WAVEGEMM_SCALE, r.types.c),
                {.kind = WAVEGEMM_BIAS, .values = {WAVEGEMM_PER_ROW}, .scale = {WAVEGEMM_PER_COLUMN, WAVEGEMM_F16}},
                usual_post_op(WAVEGEMM_MATRIX_ADD, r.types.c)};
        });
    }
}

TEST_P(SmallInstances, ReachMatricesPast4GiB) {
    constexpr std::int64_t stride = (std::int64_t{1} << 32) + 16;
    void* start = nullptr;
    if (hipMalloc(&start, stride + 4096) != hipSuccess) GTEST_SKIP() << "the device has less than 5 GiB free";
    const std::shared_ptr<void> owner(start, hipFree);
    const HostBatch host({{.types = GetParam(), .m = 5, .n = 6, .k = 7, .count = 2, .beta = 1}});
    for_each([&](const wavegemm_settings& pinned) {
        const DeviceBatch batch(host);
        const wavegemm_group& near = batch.groups()[0];
        wavegemm_group far = near;
        const auto move = [](const wavegemm_operand& to, const wavegemm_operand& from, std::int64_t bytes) {
            for (int t = 0; t < 2; ++t) copy_now(const_cast<std::byte*>(address_of(to, t)), address_of(from, t), bytes);
        };
        for (auto* place = static_cast<std::byte*>(start);
             const auto member : {&wavegemm_group::a, &wavegemm_group::b, &wavegemm_group::c}) {
            (far.*member).at = {place += 1024, stride, WAVEGEMM_STRIDED};
            move((far.*member).at, (near.*member).at, (near.*member).at.stride_bytes);
        }
        batch_gemm({&far, 1}, nullptr, pinned);
        move(near.c.at, far.c.at, near.c.at.stride_bytes);
        EXPECT_TRUE(is_right(batch));
    });
}

TEST_P(SmallInstances, SayWhyTheyRefuseAMatrix) {
    for_each([](const wavegemm_settings& pinned) {
        EXPECT_THAT([&] { runs_right({{.types = GetParam(), .m = 4, .n = 4, .k = 4, .padding = 100'000}}, pinned); },
                    testing::ThrowsMessage<Error>(HasSubstr("do not fit, with their padding")));
    });
}

TEST_P(SmallInstances, SayWhyAPlainOneRefusesAChainOrPadding) {
    int tested = 0;
    for (const wavegemm_instance& i : instances_for(GetParam(), {WAVEGEMM_SMALL})) {
        if (!std::string_view(i.name).ends_with("_plain")) continue;
        for (const int padding : {0, 1}) {
            const Recipe recipe{.types = GetParam(), .m = 4, .n = 4, .k = 4, .beta = 1.0 - padding, .padding = padding};
            EXPECT_THAT([&] { runs_right({recipe}, {.instance = i.name}); },
                        testing::ThrowsMessage<Error>(HasSubstr("takes no beta, post-op or padding in C")));
        }
        ++tested;
    }
    EXPECT_GT(tested, 0);
}

INSTANTIATE_TEST_SUITE_P(, SmallInstances, testing::Values(f32, bf16_to_f32, f16_to_f32, s8_to_s32, u8_to_s32),
                         InputsTest::name_of);

}  // namespace
}  // namespace wavegemm::test
