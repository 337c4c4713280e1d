// Chooses each token's experts, and sorts those choices by expert. It all stays on the device.
#pragma once

#include <hip/hip_runtime_api.h>

#include <cstdint>

/// A token's choice number c has the place token * top + c. The stack has a row for each choice, expert by expert.
struct Routes {
    static constexpr int most_experts = 256;

    int tokens, experts, top;
    // By place.
    std::int32_t* chosen;
    float* shares;
    // By expert.
    std::int32_t* counts;
    // By row of the stack.
    std::int32_t *row_tokens, *row_places;
    float* row_shares;
};

/// A token's shares are the softmax of its `top` highest scores. Of equal scores, the first wins.
void route(const float* scores, const Routes& routes, hipStream_t stream);
