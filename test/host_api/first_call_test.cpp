// A graph captured before the library has done anything else. Each test needs a process of its own.
#include "test/support/routed.hpp"

namespace wavegemm::test {
namespace {

class FirstCall : public GpuTest {
protected:
    /// They need a table on the device, scratch, and a kernel that plans.
    static std::vector<Recipe> recipes() {
        const Recipe recipe{.types = bf16_to_f32, .m = 24, .n = 32, .k = 256, .transb = WAVEGEMM_TRANSPOSE};
        std::vector all(50, recipe);
        all[0] = routed(recipe, {.counts = {3, 0, 9}, .a_rows = 5, .c_rows = 24});
        return all;
    }

    /// The descriptors are gone by then.
    void expect_replays(const Graph& graph) {
        batch.list().groups.clear();
        batch.list().routings.clear();
        EXPECT_TRUE(is_untouched(batch));
        for (const std::vector<std::int32_t>& counts : {std::vector{3, 0, 9}, {0, 0, 0}, {0, 24, 0}}) {
            overwrite(batch, host.groups()[0].routing->rows, counts);
            batch.restore();
            check_hip(hipGraphLaunch(graph.get(), stream.get()));
            EXPECT_TRUE(is_right(batch));
        }
    }

    void SetUp() override {
        GpuTest::SetUp();
        if (IsSkipped()) return;
        stream = make_stream();
    }

    HostBatch host{has_gpu() ? recipes() : std::vector<Recipe>{}};
    DeviceBatch batch{host};
    Stream stream;
};

TEST_F(FirstCall, MayBeACapturedOneShotCall) {
    expect_replays(capture(stream.get(), [&] { batch_gemm(batch.groups(), stream.get(), {.split_k = 2}); }));
}

TEST_F(FirstCall, MayMakeAndRunAPlanUnderCapture) {
    std::optional<Plan> plan;
    expect_replays(capture(stream.get(),
                           [&] { plan.emplace(batch.groups(), wavegemm_settings{.split_k = 2}).run(stream.get()); }));
}

}  // namespace
}  // namespace wavegemm::test
