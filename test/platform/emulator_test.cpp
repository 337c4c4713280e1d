// The emulator is worth having only if it fails where a card would. These tests run on an emulated gfx942.
#include <numeric>

#include "test/platform/copy_kernel.hpp"
#include "test/platform/counted.hpp"
#include "test/platform/faulty_kernels.hpp"
#include "test/support/support.hpp"

namespace wavegemm::test {
namespace {

using emulator::last_fault;

template <class T>
class Array {
public:
    explicit Array(std::size_t count) : count_(count), memory_(allocate(count * sizeof(T))) {}
    explicit Array(const std::vector<T>& values) : Array(values.size()) {
        copy_now(data(), values.data(), count_ * sizeof(T));
    }

    [[nodiscard]] T* data() const { return reinterpret_cast<T*>(memory_.get()); }
    [[nodiscard]] std::vector<T> read() const {
        std::vector<T> values(count_);
        copy_now(values.data(), data(), count_ * sizeof(T));
        return values;
    }

private:
    std::size_t count_;
    Allocation memory_;
};

TEST(Emulator, CatchesAMissingBarrier) {
    const Array<int> out(128);
    ASSERT_EQ(reverse_through_lds(out.data(), Sync::proper), hipSuccess);
    EXPECT_EQ(out.read()[5], 122);
    EXPECT_EQ(reverse_through_lds(out.data(), Sync::none), hipErrorLaunchFailure);
    EXPECT_THAT(last_fault(), HasSubstr("a barrier is missing"));
}

TEST(Emulator, CatchesABarrierWithoutAFence) {
    EXPECT_EQ(reverse_through_lds(Array<int>(128).data(), Sync::barrier_without_fence), hipErrorLaunchFailure);
    EXPECT_THAT(last_fault(), HasSubstr("no fence has released"));
}

TEST(Emulator, CatchesAWrongLaneLayout) {
    std::vector<float> values(64);
    std::iota(values.begin(), values.end(), 0.F);
    std::vector<float> product(256);
    for (int i = 0; i < 256; ++i) {
        for (int k = 0; k < 4; ++k) product[i] += values[i / 16 * 4 + k] * values[k * 16 + i % 16];
    }
    const Array<float> operand(values);
    const Array<float> c(256);
    ASSERT_EQ(one_mfma(c.data(), operand.data(), operand.data(), true), hipSuccess);
    EXPECT_EQ(c.read(), product);
    ASSERT_EQ(one_mfma(c.data(), operand.data(), operand.data(), false), hipSuccess);
    EXPECT_NE(c.read(), product);
}

TEST(Emulator, CatchesAReadOneElementOutsideAnAllocation) {
    const Array<int> in(65);
    const Array<int> out(64);
    EXPECT_EQ(copy_shifted(out.data(), in.data(), 1, true), hipSuccess);
    for (const int shift : {2, -1}) {
        EXPECT_EQ(copy_shifted(out.data(), in.data(), shift, true), hipErrorLaunchFailure);
        EXPECT_THAT(last_fault(), HasSubstr("outside the device's allocations"));
    }
}

TEST(Emulator, CatchesAKernelThatIsGivenHostMemory) {
    const std::vector<int> on_host(64);
    EXPECT_EQ(copy_shifted(Array<int>(64).data(), on_host.data(), 0, true), hipErrorLaunchFailure);
}

TEST(EmulatorDeathTest, StopsAPlainReadPastAnAllocationAndAHostReadOfOne) {
    const Array<int> array(64);
    EXPECT_DEATH(static_cast<void>(copy_shifted(array.data(), array.data(), 1, false)), "");
    EXPECT_DEATH(static_cast<void>(*static_cast<volatile int*>(array.data())), "");
}

TEST(Emulator, PoisonsFreshMemoryAndBoundsLds) {
    EXPECT_THAT(Array<int>(3).read(), testing::Each(-1));
    const Array<int> out(std::vector{0});
    ASSERT_EQ(read_fresh_lds(out.data(), 252), hipSuccess);
    EXPECT_EQ(out.read()[0], -1);
    EXPECT_EQ(read_fresh_lds(out.data(), 256), hipErrorLaunchFailure);
    EXPECT_EQ(read_fresh_lds(out.data(), 2), hipErrorLaunchFailure);
}

TEST(Emulator, RefusesAnotherTargetsInstruction) {
    EXPECT_EQ(foreign_mfma(), hipErrorLaunchFailure);
    EXPECT_THAT(last_fault(), HasSubstr("has no v_mfma_i32_16x16x16i8"));
}

TEST(Emulator, CountsBankConflictsInEachOfAReadsEightPhases) {
    for (const auto& [pitch, ways] : {std::pair{128, 4}, {128 + 16, 2}, {128 + 32, 1}}) {
        EXPECT_EQ(counted([bytes = pitch] { check_hip(read_fragments(bytes)); }).lds_bank_conflicts, 8 * (ways - 1));
    }
}

TEST(Emulator, CountsTheSegmentsThatALoadTouches) {
    const Array<int> array(128);
    const auto transactions = [&](int shift) {
        return counted([&] { check_hip(copy_shifted(array.data(), array.data(), shift, true)); }).global_transactions;
    };
    EXPECT_EQ(transactions(0), 4);
    EXPECT_EQ(transactions(1), 5);
    EXPECT_EQ(counted([&] { check_hip(copy_shifted(array.data(), array.data(), 1, true)); }).least_transactions, 5);
}

TEST(Emulator, RunsEachWorkgroupOnceAndOutOfOrder) {
    const Array<int> out(std::vector<int>(101));
    ASSERT_EQ(record_order(out.data(), 100), hipSuccess);
    std::vector<int> turns = out.read();
    turns.pop_back();
    EXPECT_FALSE(std::ranges::is_sorted(turns));
    std::ranges::sort(turns);
    EXPECT_EQ(std::ranges::adjacent_find(turns), turns.end());
    EXPECT_EQ(turns.front(), 1);
}

// CTest gives these a gfx950.
TEST(EmulatedCopies, LandSideBySideAtTheirWaitWithZerosPastTheBuffer) {
    std::vector<int> words(256);
    std::iota(words.begin(), words.end(), 1);
    const Array<int> in(words);
    const Array<int> out(64);
    std::vector<int> expected(64);
    for (int lane = 2; lane < 64; ++lane) expected[lane] = words[(63 - lane) * 4];

    ASSERT_EQ(copy_through_lds(out.data(), in.data(), 62 * 16 + 3, true), hipSuccess);
    EXPECT_EQ(out.read(), expected);
    ASSERT_EQ(copy_through_lds(out.data(), in.data(), 62 * 16 + 3, false), hipSuccess);
    EXPECT_THAT(out.read(), testing::Each(-1));
}

TEST(EmulatedCopies, LandOnlyAsFarAsAWaitCounts) {
    const Array<int> in(std::vector{7, 0, 0, 0});
    const Array<int> out(64);
    ASSERT_EQ(wait_for_first_of_two_copies(out.data(), in.data()), hipSuccess);
    EXPECT_EQ(out.read()[0], 7);
    EXPECT_EQ(out.read()[1], -1);
}

// As in AMD's own simulator: in a run of 16 lanes, lane l's element n is byte l % 8 of lane 2 n + l / 8, or half word
// l % 4 of lane 4 n + l / 4.
TEST(EmulatedCopies, AreReadTransposedInRunsOf16Lanes) {
    const auto check = []<class Element>(int in_lane, int lanes_apart) {
        std::vector<Element> values(64 * in_lane);
        for (int i = 0; i < std::ssize(values); ++i) values[i] = static_cast<Element>(i % 251);
        std::vector<Element> expected;
        for (int lane = 0; lane < 64; ++lane) {
            for (int n = 0; n < in_lane; ++n) {
                const int source = lane / 16 * 16 + lanes_apart * n + lane % 16 / in_lane;
                expected.push_back(values[source * in_lane + lane % in_lane]);
            }
        }
        const Array<Element> data(values);
        ASSERT_EQ(read_transposed(data.data(), sizeof(Element), 64), hipSuccess);
        EXPECT_EQ(data.read(), expected);
        EXPECT_EQ(read_transposed(data.data(), sizeof(Element), 48), hipErrorLaunchFailure);
        EXPECT_THAT(last_fault(), HasSubstr("needs every lane"));
    };
    check.operator()<std::uint8_t>(8, 2);
    check.operator()<std::uint16_t>(4, 4);
}

}  // namespace
}  // namespace wavegemm::test
