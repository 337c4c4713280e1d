// Plans, workspaces, streams and graphs.
#include <thread>

#include "test/support/support.hpp"

namespace wavegemm::test {
namespace {

using Plans = GpuTest;

constexpr wavegemm_settings split{.split_k = 2};

/// The table of one such group fits in a kernel's argument, that of 20 in one more launch, and that of 60 needs a copy.
constexpr std::array group_counts{1, 20, 60};

std::vector<Recipe> ragged(int groups, wavegemm_batching batching = WAVEGEMM_STRIDED) {
    std::vector<Recipe> recipes;
    recipes.reserve(groups);
    for (int g = 0; g < groups; ++g) {
        recipes.push_back({.types = bf16_to_bf16,
                           .m = 8 + g % 3 * 8,
                           .n = 16,
                           .k = 288,
                           .count = 3,
                           .transb = WAVEGEMM_TRANSPOSE,
                           .post_ops = {usual_post_op(WAVEGEMM_BIAS, WAVEGEMM_BF16)},
                           .batching = batching});
    }
    return recipes;
}

TEST_F(Plans, RunManyTimesAfterTheirDescriptorsAreGone) {
    for (const int groups : group_counts) {
        const HostBatch host(ragged(groups, WAVEGEMM_HOST_POINTERS), Placement::packed);
        DeviceBatch batch(host);
        const Plan plan(batch.groups());
        for (const wavegemm_group& g : batch.groups())
            std::fill_n(static_cast<void**>(const_cast<void*>(g.c.at.data)), g.count, nullptr);
        batch.list().groups.clear();
        batch.list().post_ops.clear();
        for (int run = 0; run < 2; ++run) {
            batch.restore();
            plan.run();
            EXPECT_TRUE(is_right(batch));
        }
    }
}

TEST_F(Plans, RunOnNewMisalignedPointers) {
    for (const Types types : every_input) {
        const std::vector<Recipe> aligned =
            in_every_layout({.types = types, .m = 48, .n = 32, .k = 96, .count = 3, .weight_group = 32});
        const HostBatch planned(aligned);
        const Plan plan(DeviceBatch(planned).groups());

        std::vector<Recipe> misaligned = aligned;
        for (int i = 0; Recipe& recipe : misaligned) {
            recipe.offset = 1 + i % 3;
            recipe.batching = wavegemm_batching{i++ % 3};
        }
        const HostBatch host(misaligned, Placement::guarded, 2);
        const DeviceBatch batch(host);
        plan.run_on(batch.groups());
        EXPECT_TRUE(is_right(batch));
    }
}

TEST_F(Plans, FollowDevicePointerArraysThatChangeBetweenRuns) {
    Recipe recipe{.types = bf16_to_f32, .m = 32, .n = 32, .k = 64, .count = 3, .batching = WAVEGEMM_DEVICE_POINTERS};
    const HostBatch aligned({recipe});
    const DeviceBatch first(aligned);
    const Plan plan(first.groups());
    plan.run();
    EXPECT_TRUE(is_right(first));

    recipe.offset = 1;
    const HostBatch misaligned({recipe}, Placement::guarded, 2);
    const DeviceBatch second(misaligned);
    for (const auto member : {&wavegemm_group::a, &wavegemm_group::b, &wavegemm_group::c}) {
        copy_now(const_cast<void*>((first.groups()[0].*member).at.data), (second.groups()[0].*member).at.data,
                 3 * sizeof(void*));
    }
    plan.run();
    EXPECT_TRUE(is_right(second));
}

TEST_F(Plans, RefuseOtherShapes) {
    const HostBatch host(ragged(3));
    DeviceBatch batch(host);
    const Plan plan(batch.groups());
    EXPECT_THAT([&] { plan.run_on(batch.groups().first(2)); },
                testing::ThrowsMessage<Error>(HasSubstr("the plan has 3 groups")));
    --batch.list().groups[1].m;
    EXPECT_THAT([&] { plan.run_on(batch.groups()); },
                testing::ThrowsMessage<Error>(HasSubstr("group 1: the plan is for 3 row-major bf16")));
    EXPECT_TRUE(is_untouched(batch));
}

TEST_F(Plans, TakeNegativeStrides) {
    const HostBatch host(ragged(1));
    DeviceBatch batch(host);
    batch.list().for_each_operand(
        0, [](wavegemm_operand& at) { at = {address_of(at, 2), -at.stride_bytes, WAVEGEMM_STRIDED}; });
    Plan(batch.groups()).run();
    EXPECT_TRUE(is_right(batch));
}

TEST_F(Plans, AndOneShotCallsStayInsideAWorkspaceOfTheStatedSize) {
    for (const int groups : group_counts) {
        const HostBatch host(ragged(groups, WAVEGEMM_HOST_POINTERS), Placement::packed);
        const DeviceBatch batch(host);
        const Plan plan(batch.groups(), split);
        for (const bool one_shot : {false, true}) {
            const std::size_t bytes = one_shot ? workspace_size(batch.groups(), split) : plan.workspace_size();
            const Allocation memory = allocate(bytes + 1);
            const auto run = [&](std::size_t size) {
                const wavegemm_workspace workspace{memory.get() + 1, size};
                one_shot ? batch_gemm(batch.groups(), nullptr, split, workspace) : plan.run(nullptr, workspace);
            };
            batch.restore();
            EXPECT_THAT([&] { run(bytes / 4); }, testing::ThrowsMessage<Error>(HasSubstr("the workspace has")));
            EXPECT_TRUE(is_untouched(batch));
            run(bytes);
            EXPECT_TRUE(is_right(batch));
        }
    }
}

TEST_F(Plans, AndOneShotCallsReplayFromAGraph) {
    const Stream stream = make_stream();
    for (const int groups : group_counts) {
        const HostBatch host(ragged(groups), Placement::packed);
        const HostBatch other_host(ragged(groups), Placement::packed, 2);
        const DeviceBatch batch(host);
        const DeviceBatch other(other_host);
        std::optional<Plan> plan;
        const Graph one_shot = capture(stream.get(), [&] { batch_gemm(batch.groups(), stream.get(), split); });
        const Graph planned = capture(stream.get(), [&] { plan.emplace(batch.groups(), split).run(stream.get()); });
        EXPECT_TRUE(is_untouched(batch));
        for (const Graph& graph : {one_shot, planned, one_shot}) {
            batch.restore();
            batch_gemm(other.groups(), stream.get(), split);  // it must not disturb the graph's tables
            check_hip(hipGraphLaunch(graph.get(), stream.get()));
            EXPECT_TRUE(is_right(batch));
        }
        EXPECT_TRUE(is_right(other));
    }
}

TEST_F(Plans, RunOnSeveralThreadsAndStreamsAtOnce) {
    std::deque<HostBatch> hosts;
    std::deque<DeviceBatch> batches;
    for (unsigned seed = 0; seed < 4; ++seed)
        batches.emplace_back(hosts.emplace_back(ragged(40), Placement::packed, seed));
    const Plan plan(batches[0].groups(), split);
    std::vector<std::jthread> threads;
    threads.reserve(batches.size());
    for (const DeviceBatch& batch : batches) {
        threads.emplace_back([&] {
            const Stream stream = make_stream();
            for (int run = 0; run < 3; ++run) plan.run_on(batch.groups(), stream.get());
            check_hip(hipStreamSynchronize(stream.get()));
        });
    }
    threads.clear();
    for (const DeviceBatch& batch : batches) EXPECT_TRUE(is_right(batch));
}

TEST_F(Plans, MayBeEmpty) {
    const Plan plan({});
    plan.run();
    EXPECT_THAT(plan.kernels(), testing::IsEmpty());
    EXPECT_EQ(plan.workspace_size(), 0);
}

}  // namespace
}  // namespace wavegemm::test
