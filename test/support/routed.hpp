// What the tests of routed groups share.
#pragma once

#include <algorithm>
#include <numeric>

#include "test/support/support.hpp"

namespace wavegemm::test {

/// The recipe for matrices with these rows, in a stack that has a few more. Each has its own B and extras.
inline Recipe routed(Recipe recipe, const RoutingRecipe& routing) {
    if (recipe.m == 0) recipe.m = std::reduce(routing.counts.begin(), routing.counts.end(), routing.first_row + 3);
    recipe.count = std::max<std::int64_t>(std::ssize(routing.counts), 1);
    recipe.own_extras = true;
    recipe.routing = routing;
    return recipe;
}

/// Calls `test` with each instance that can take a routed group of these types, and with a recipe that ends in a second
/// tile along N and K. Its lines are whole chunks along K.
template <class Test>
void for_each_routable_instance(Types types, Test test) {
    int tested = 0;
    for (const wavegemm_instance& i : instances()) {
        const bool zero_points = i.zero_points != 0;
        if (i.family == WAVEGEMM_SMALL || i.b_type != types.b || (i.a_type != types.a && !zero_points)) continue;
        Recipe recipe{.types = types,
                      .m = 0,
                      .n = i.tile_n + 16,
                      .k = std::max(i.tile_k, 32) + 32,
                      .transb = WAVEGEMM_TRANSPOSE,
                      .weight_group = 32};
        if (zero_points) {
            recipe.a_zero_point = {WAVEGEMM_PER_ROW, types.a};
            recipe.b_zero_point = {WAVEGEMM_PER_COLUMN, WAVEGEMM_S8};
        }
        SCOPED_TRACE(i.name);
        test(i, recipe);
        ++tested;
    }
    EXPECT_GT(tested, 0);
}

/// Changes numbers in one of a routing's arrays, on the host and on the device. `array` points into the host's batch.
inline void overwrite(const DeviceBatch& batch, const std::int32_t* array, const std::vector<std::int32_t>& numbers) {
    check_hip(hipDeviceSynchronize());
    std::ranges::copy(numbers, const_cast<std::int32_t*>(array));
    copy_now(batch.copy_of(array), array, std::span(numbers).size_bytes());
}

}  // namespace wavegemm::test
