// Whole calls drawn from a seed. Set WAVEGEMM_RANDOM_CALLS to run more of them.
#include <cstdlib>
#include <random>

#include "test/support/support.hpp"

namespace wavegemm::test {
namespace {

using RandomCalls = GpuTest;

class Drawer {
public:
    explicit Drawer(unsigned seed) : random_(seed) {}

    int below(int count) { return static_cast<int>(random_() % count); }

    Recipe group(Types types, bool zero_points) {
        Recipe r{.types = types, .m = size(), .n = size(), .k = size() * (below(6) == 0 ? 8 : 1)};
        r.count = below(static_cast<int>(std::clamp<std::int64_t>(200'000 / (r.m * r.n * (r.k + 8) + 1), 3, 200)));
        r.order = wavegemm_order{below(2)};
        r.transa = wavegemm_transpose{below(2)};
        r.transb = wavegemm_transpose{below(2)};
        r.reorder_b = below(4) == 0;
        r.alpha = one_of({1.0, 1.0, -2.0, 0.375});
        r.beta = one_of({0.0, 0.0, 1.0, -0.5});
        r.weight_group = one_of({0, 32, 64, 1 + below(40)});
        r.weight_scale.type = one_of({WAVEGEMM_BF16, WAVEGEMM_F16, WAVEGEMM_F32});
        r.weight_zero_point = {one_of({WAVEGEMM_ABSENT, WAVEGEMM_CONSTANT, WAVEGEMM_MATRIX}),
                               one_of({WAVEGEMM_S8, WAVEGEMM_BF16})};
        if (r.weight_zero_point.extent != WAVEGEMM_MATRIX && below(3) == 0) r.weight_offset = {WAVEGEMM_MATRIX};
        if (below(4) == 0) r.a_scale = factor(WAVEGEMM_PER_ROW, WAVEGEMM_F32);
        if (below(4) == 0) r.b_scale = factor(WAVEGEMM_PER_COLUMN, WAVEGEMM_BF16);
        if (zero_points) r.a_zero_point = factor(WAVEGEMM_PER_ROW, types.a);
        if (zero_points && below(2) == 0) r.b_zero_point = factor(WAVEGEMM_PER_COLUMN, WAVEGEMM_S32);
        r.ld_multiple = one_of({1, 1, 4, 32});
        r.padding = one_of({0, 0, 0, below(20)});
        r.offset = one_of({0, 0, below(20)});
        r.shared_b = below(5) == 0;
        r.own_extras = below(2) == 0;
        r.batching = wavegemm_batching{below(3)};
        for (int ops = one_of({0, below(4)}); ops > 0; --ops) {
            PostOpRecipe& op =
                r.post_ops.emplace_back(usual_post_op(wavegemm_post_op_kind{1 + below(WAVEGEMM_MISH)}, types.c));
            if (op.values.extent != WAVEGEMM_ABSENT) op.values = values();
            if (below(3) == 0) op.scale = values();
            if (below(3) == 0 && op.kind < WAVEGEMM_RELU) op.zero_point = values();
        }
        if (r.order == WAVEGEMM_ROW_MAJOR && below(4) == 0) gate(r);
        if (below(4) == 0) route(r);
        return r;
    }

private:
    void gate(Recipe& r) {
        r.n += r.n % 2;
        r.beta = 0;
        for (PostOpRecipe& op : r.post_ops) {
            for (ValuesRecipe* values : {&op.values, &op.scale, &op.zero_point}) {
                if (values->extent == WAVEGEMM_MATRIX) values->extent = WAVEGEMM_PER_COLUMN;
            }
        }
        r.post_ops.push_back(
            {.kind = wavegemm_post_op_kind{WAVEGEMM_SWIGLU + below(3)}, .pairing = wavegemm_pairing{below(2)}});
    }

    void route(Recipe& r) {
        RoutingRecipe routing{.form = wavegemm_row_form{below(3)}};
        auto left = static_cast<int>(r.m);
        if (routing.form == WAVEGEMM_ROW_OFFSETS) routing.first_row = below(left / 4 + 1);
        left -= routing.first_row;
        for (int t = 0; t < r.count; ++t)
            left -= routing.counts.emplace_back(one_of({0, below(left / 4 + 1), below(left + 1)}));
        routing.usual_rows = below(static_cast<int>(r.m) + 1);
        if (r.order == WAVEGEMM_ROW_MAJOR && r.transa == WAVEGEMM_NO_TRANSPOSE && below(2) == 0)
            routing.a_rows = 1 + below(99);
        if (r.order == WAVEGEMM_ROW_MAJOR && below(2) == 0) routing.c_rows = r.m + below(9);
        r.routing = routing;
    }

    template <class T>
    T one_of(std::initializer_list<T> choices) {
        return choices.begin()[below(static_cast<int>(choices.size()))];
    }

    /// Sizes crowd around the powers of two, where tiles end.
    std::int64_t size() {
        return std::max(0, one_of({below(20), below(150), (1 << below(8)) + below(3) - 1, 16 * below(10)}));
    }

    ValuesRecipe factor(wavegemm_extent vector, wavegemm_type type) {
        return {one_of({WAVEGEMM_CONSTANT, WAVEGEMM_SCALAR, vector}), type};
    }

    ValuesRecipe values() {
        return {wavegemm_extent{1 + below(WAVEGEMM_MATRIX)}, wavegemm_type{1 + below(WAVEGEMM_U8)}};
    }

    std::mt19937 random_;
};

TEST_F(RandomCalls, AgreeWithTheReference) {
    const char* wanted = std::getenv("WAVEGEMM_RANDOM_CALLS");
    const std::vector<wavegemm_instance> all = instances();
    for (int seed = 0; seed < (wanted != nullptr ? std::stoi(wanted) : 150); ++seed) {
        Drawer drawer(seed);
        const wavegemm_instance& instance = all[drawer.below(static_cast<int>(all.size()))];
        const bool pinned = instance.family == WAVEGEMM_TILED && !is_choosy(instance) && drawer.below(2) == 0;
        std::vector<Recipe> recipes;
        for (const std::size_t groups = 1 + drawer.below(4); recipes.size() < groups;) {
            const Types types = named_types()[drawer.below(static_cast<int>(named_types().size()))].types;
            if (!pinned || (types.a == instance.a_type && types.b == instance.b_type))
                recipes.push_back(drawer.group(types, pinned ? instance.zero_points != 0 : drawer.below(4) == 0));
        }
        const wavegemm_settings settings{pinned ? instance.name : nullptr, drawer.below(4) == 0 ? drawer.below(6) : 0};
        ASSERT_TRUE(runs_right(recipes, settings, static_cast<Placement>(drawer.below(3)))) << "seed " << seed;
    }
}

}  // namespace
}  // namespace wavegemm::test
