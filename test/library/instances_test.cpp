// Forces every tiled and fitted instance of the device through every layout and every awkward placement of its
// operands.
#include <algorithm>
#include <functional>

#include "host_api/storage.hpp"
#include "test/support/support.hpp"

namespace wavegemm::test {
namespace {

class Instances : public InputsTest {
protected:
    /// The recipe's odd sizes end in a second tile along M and N, after more steps along K than there are stages.
    static void for_each(const std::function<void(const wavegemm_settings&, Recipe, const wavegemm_instance&)>& test,
                         bool choosy_too = false) {
        int tested = 0;
        for (wavegemm_instance i : instances_for(GetParam(), {WAVEGEMM_TILED, WAVEGEMM_FITTED, WAVEGEMM_STREAMING})) {
            if (is_choosy(i) && !choosy_too) continue;
            if (i.family == WAVEGEMM_FITTED) {
                // About what two waves by two would take.
                i.tile_m *= 2;
                i.tile_n *= 2;
                i.tile_k = 256 * 8 / host::bits_of(i.a_type);
            }
            SCOPED_TRACE(i.name);
            test({.instance = i.name, .split_k = 1},
                 {.types = GetParam(),
                  .m = i.tile_m + 7,
                  .n = i.tile_n + 13,
                  .k = i.tile_k * (i.stages + 1) + 5,
                  .weight_group = 32},
                 i);
            ++tested;
        }
        EXPECT_GT(tested, 0);
    }
};

TEST_P(Instances, AreWhatAPlanLaunchesWhenPinned) {
    for_each([](const wavegemm_settings& pinned, const Recipe& recipe, const wavegemm_instance& instance) {
        const HostBatch host({recipe});
        std::vector<std::string> expected{instance.name};
        if (expected[0].starts_with("tiled_reshaped_")) expected.insert(expected.begin(), "reshape");
        EXPECT_THAT(Plan(DeviceBatch(host).groups(), pinned).kernels(), testing::ElementsAreArray(expected));
    });
}

TEST_P(Instances, TakeAlignedLinesWithNanInTheirPadding) {
    for_each([](const wavegemm_settings& pinned, Recipe recipe, const wavegemm_instance&) {
        recipe.ld_multiple = 32;
        EXPECT_TRUE(runs_right(in_every_layout(recipe), pinned, Placement::flush));
    });
}

TEST_P(Instances, TakeLinesOfWholeChunksThatEndInsideATile) {
    for_each([](const wavegemm_settings& pinned, Recipe recipe, const wavegemm_instance& instance) {
        recipe.m = instance.tile_m + 16;
        recipe.n = instance.tile_n + 16;
        recipe.k = instance.tile_k * (instance.stages + 1) + 16;
        recipe.padding = 16;
        EXPECT_TRUE(runs_right(in_every_layout(recipe), pinned, Placement::flush));
    });
}

TEST_P(Instances, TakeMisalignedLinesWithNanInTheirPadding) {
    for_each([](const wavegemm_settings& pinned, Recipe recipe, const wavegemm_instance&) {
        recipe.padding = 2;
        recipe.offset = 3;
        recipe.beta = 2;
        recipe.weight_group = 6;
        EXPECT_TRUE(runs_right(in_every_layout(recipe), pinned));
    });
}

// Only the kernel can see that these are not aligned.
TEST_P(Instances, TakeMisalignedPointersInADeviceArray) {
    for_each([](const wavegemm_settings& pinned, Recipe recipe, const wavegemm_instance& instance) {
        recipe.m = recipe.n = 48;
        recipe.k = instance.tile_k + 32;
        recipe.count = 2;
        recipe.offset = 1;
        recipe.batching = WAVEGEMM_DEVICE_POINTERS;
        EXPECT_TRUE(runs_right(in_every_layout(recipe), pinned));
    });
}

TEST_P(Instances, TakeWholeTilesThatEndAtTheirAllocationsEnd) {
    for_each([](const wavegemm_settings& pinned, Recipe recipe, const wavegemm_instance& instance) {
        recipe.m = instance.tile_m;
        recipe.n = instance.tile_n;
        recipe.k = std::int64_t{instance.tile_k} * 2;
        EXPECT_TRUE(runs_right(in_every_layout(recipe), pinned, Placement::flush));
    });
}

TEST_P(Instances, TakeOddOperandsThatEndAtTheirAllocationsEnd) {
    for_each([](const wavegemm_settings& pinned, Recipe recipe, const wavegemm_instance& instance) {
        recipe.m = 19;
        recipe.n = 35;
        recipe.k = instance.tile_k + 3;
        recipe.count = 2;
        recipe.beta = 1;
        for (recipe.offset = 0; recipe.offset < 2; ++recipe.offset) {
            EXPECT_TRUE(runs_right(in_every_layout(recipe), pinned, Placement::flush));
        }
    });
}

TEST_P(Instances, TakeOperandsSmallerThanOneAccess) {
    for_each([](const wavegemm_settings& pinned, Recipe recipe, const wavegemm_instance&) {
        for (const auto [m, n, k] : {std::array{1, 1, 1}, {3, 1, 2}, {2, 5, 1}, {1, 2, 17}, {3, 3, 0}}) {
            recipe.m = m;
            recipe.n = n;
            recipe.k = k;
            EXPECT_TRUE(runs_right(in_every_layout(recipe), pinned, Placement::flush));
        }
    });
}

TEST_P(Instances, RunAChainOnEachMatrixsOwnOperands) {
    for_each([](const wavegemm_settings& pinned, Recipe recipe, const wavegemm_instance&) {
        recipe.types.c = is_integer(recipe.types.a) ? WAVEGEMM_S8 : WAVEGEMM_BF16;
        recipe.k = 16;
        recipe.count = 3;
        recipe.alpha = -2;
        recipe.own_extras = true;
        for (const auto kind : {WAVEGEMM_BIAS, WAVEGEMM_SCALE, WAVEGEMM_PRELU, WAVEGEMM_MATRIX_ADD}) {
            recipe.post_ops.push_back(usual_post_op(kind, recipe.types.c));
        }
        Recipe other = recipe;
        other.order = WAVEGEMM_COLUMN_MAJOR;
        other.ld_multiple = 16;
        other.batching = WAVEGEMM_DEVICE_POINTERS;
        EXPECT_TRUE(runs_right({recipe, other}, pinned));
    });
}

TEST_P(Instances, RunAChainWithEveryFormOfOperand) {
    for_each([](const wavegemm_settings& pinned, Recipe recipe, const wavegemm_instance&) {
        recipe.k = 16;
        recipe.beta = 2;
        recipe.transb = WAVEGEMM_TRANSPOSE;
        recipe.post_ops = {
            {.kind = WAVEGEMM_BIAS,
             .values = {WAVEGEMM_PER_ROW, WAVEGEMM_S8},
             .scale = {WAVEGEMM_PER_COLUMN, WAVEGEMM_F16},
             .zero_point = {WAVEGEMM_SCALAR}},
            {.kind = WAVEGEMM_MATRIX_ADD, .values = {WAVEGEMM_MATRIX, WAVEGEMM_BF16}, .scale = {WAVEGEMM_PER_ROW}},
            usual_post_op(WAVEGEMM_RELU, recipe.types.c)};
        Recipe whole_quads = recipe;
        whole_quads.n += 3;
        EXPECT_TRUE(runs_right({recipe, whole_quads}, pinned, Placement::flush));
    });
}

TEST_P(Instances, SplitK) {
    for_each([](wavegemm_settings pinned, Recipe recipe, const wavegemm_instance& instance) {
        pinned.split_k = 3;
        recipe.count = 2;
        recipe.beta = -1;
        recipe.post_ops = {usual_post_op(WAVEGEMM_BIAS, recipe.types.c)};
        for (const int rest : {5, 16}) {
            recipe.m = 32 + rest;
            recipe.n = instance.tile_n + rest;
            recipe.k = instance.tile_k * 4 + rest;
            const std::vector<Recipe> all = in_every_layout(recipe);
            EXPECT_TRUE(runs_right({all[0], all[3], all[5], all[8]}, pinned));
        }
    });
}

TEST_P(Instances, SplitKIntoHundredsOfSlices) {
    const wavegemm_instance instance = [] {
        auto all = instances_for(GetParam(), {WAVEGEMM_TILED});
        std::erase_if(all, is_choosy);
        return all.back();
    }();
    for (const int slices : {9, 70, 300}) {
        const Recipe recipe{.types = GetParam(),
                            .m = 5,
                            .n = 35,
                            .k = std::int64_t{instance.tile_k} * slices,
                            .beta = 1,
                            .weight_group = 32};
        EXPECT_TRUE(runs_right({recipe}, {.instance = instance.name, .split_k = slices}));
    }
}

TEST_P(Instances, TakeAKThatIsLongEnoughForASteadyState) {
    for_each([](wavegemm_settings pinned, Recipe recipe, const wavegemm_instance& instance) {
        recipe.m = instance.tile_m / 2 + 3;
        recipe.n = instance.tile_n / 2 - 3;  // which leaves waves with nothing to multiply
        for (const auto [steps, rest, split_k] : {std::array{3, 0, 1}, {6, 5, 1}, {9, 16, 2}}) {
            recipe.k = steps * instance.tile_k + rest;
            recipe.offset = rest % 2;
            pinned.split_k = split_k;
            EXPECT_TRUE(runs_right(in_every_layout(recipe), pinned, Placement::flush));
        }
    });
}

TEST_P(Instances, CoverMoreTileRowsThanOneBand) {
    for_each([](const wavegemm_settings& pinned, Recipe recipe, const wavegemm_instance& instance) {
        recipe.m = instance.tile_m * 10 + 1;
        recipe.n = instance.tile_n + 1;
        recipe.k = 3;
        EXPECT_TRUE(runs_right({recipe}, pinned));
    });
}

/// Moves an operand into one huge allocation, with its lines or its matrices so far apart that offsets pass 2^32 bytes
/// and 2^31 elements. Only its own bytes are ever touched.
class FarOperand {
public:
    static constexpr std::int64_t lane = 1 << 16, lanes = 8 * lane;  // each operand has its own bytes in every far line
    static constexpr std::int64_t reach = (std::int64_t{1} << 33) + (1 << 28);

    FarOperand(std::byte* arena, wavegemm_operand& at, std::int64_t& ld, wavegemm_type type, host::Lines lines,
               bool by_line)
        : near_(static_cast<std::byte*>(const_cast<void*>(at.data))),
          far_(arena),
          near_stride_(at.stride_bytes),
          near_pitch_(host::span_bytes({1, ld}, ld, type)),
          width_(host::span_bytes({1, lines.width}, ld, type)),
          lines_(lines.count),
          far_pitch_(by_line ? (reach / (lines.count - 1)) / lanes * lanes : near_pitch_),
          far_stride_(by_line ? near_pitch_ : reach) {
        at = {arena, far_stride_, WAVEGEMM_STRIDED};
        ld = far_pitch_ * 8 / host::bits_of(type);
        copy(false);
    }

    void copy(bool back) const {
        for (std::int64_t i = 0; i < 2 * lines_; ++i) {
            std::byte* near = near_ + i / lines_ * near_stride_ + i % lines_ * near_pitch_;
            std::byte* far = far_ + i / lines_ * far_stride_ + i % lines_ * far_pitch_;
            check_hip(hipMemcpy(back ? near : far, back ? far : near, width_, hipMemcpyDeviceToDevice));
        }
    }

private:
    std::byte *near_, *far_;
    std::int64_t near_stride_, near_pitch_, width_, lines_, far_pitch_, far_stride_;
};

TEST_P(Instances, ReachOffsetsPast4GiB) {
    void* start = nullptr;
    if (hipMalloc(&start, FarOperand::reach + FarOperand::lanes) != hipSuccess)
        GTEST_SKIP() << "the device has less than 9 GiB free";
    const std::shared_ptr<void> owner(start, hipFree);
    auto* arena = static_cast<std::byte*>(start);

    const auto reach = [&](const wavegemm_settings& pinned, Recipe recipe, const wavegemm_instance& instance) {
        recipe.count = 2;
        recipe.beta = 1;
        recipe.own_extras = true;
        recipe.post_ops = {usual_post_op(WAVEGEMM_MATRIX_ADD, recipe.types.c)};
        // A `rest` of 16 or 48 makes lines of whole chunks.
        for (const auto& [layout, by_line, rest, steps] : {std::tuple{4, true, 6, 1},
                                                           {5, true, 6, 1},
                                                           {4, false, 6, 1},
                                                           {4, true, 16, 1},
                                                           {5, true, 16, 1},
                                                           {4, true, 48, 1},
                                                           {2, true, 16, 20}}) {
            if (is_choosy(instance) && (layout != 4 || (by_line && is_4_bit(instance.b_type)))) continue;
            recipe.m = rest;
            recipe.n = 16 + rest;
            recipe.k = steps * instance.tile_k + 32 + rest;
            const HostBatch host({in_every_layout(recipe)[layout]});
            DeviceBatch batch(host);
            wavegemm_group& g = batch.list().groups[0];
            std::vector<FarOperand> moved;
            const auto move = [&, spread_lines = by_line](auto& x, host::Lines lines) {
                moved.emplace_back(arena + std::ssize(moved) * FarOperand::lane, x.at, x.ld, x.type, lines,
                                   spread_lines);
            };
            move(g.c, host::lines_of_c(g));
            move(g.a, host::lines_of_a(g));
            move(g.b, host::lines_of_b(g));
            move(batch.list().post_ops[0][0].values, host::lines_of_c(g));
            if (g.dequantization != nullptr) {
                move(batch.list().dequantizations[0].scale, host::lines_of_weight_factors(g.k, g.n, *g.dequantization));
            }
            batch_gemm(batch.groups(), nullptr, pinned);
            moved[0].copy(true);
            EXPECT_TRUE(is_right(batch));
        }
    };
    for_each(reach, true);
}

FOR_EVERY_INPUT(Instances);

}  // namespace
}  // namespace wavegemm::test
