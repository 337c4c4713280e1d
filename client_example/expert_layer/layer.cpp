#include "layer.hpp"

#include <algorithm>

using wavegemm::bf16;
using wavegemm::matrix;

template <class Take>
void Layer::for_each_product(const bf16* input, Take take) const {
    const auto [hidden, intermediate, experts, top] = weights_.sizes;
    const auto rows = static_cast<std::int64_t>(rows_);

    take(wavegemm::Gemm{.m = tokens_,
                        .n = experts,
                        .k = hidden,
                        .a = matrix(input, hidden),
                        .b = weights_.router,
                        .c = matrix(scores_.data(), experts)},
         false);

    // Each row of the stack reads its token where that lies, and the gate halves the columns as they are stored.
    const wavegemm_routing from_tokens{.rows = counts_.data(), .gather = {row_tokens_.data(), tokens_}};
    const wavegemm_post_op gate = wavegemm::gate(WAVEGEMM_SWIGLU, WAVEGEMM_HALVES);
    take(wavegemm::Gemm{.m = rows,
                        .n = std::int64_t{2} * intermediate,
                        .k = hidden,
                        .count = experts,
                        .a = matrix(input, hidden),
                        .b = weights_.gate_and_up.b,
                        .c = matrix(activations_.data(), intermediate),
                        .post_ops = {&gate, 1},
                        .dequantization = weights_.gate_and_up.dequantization,
                        .routing = &from_tokens},
         true);

    // Each result is weighted, and lands beside its token's others.
    const wavegemm_routing to_places{.rows = counts_.data(), .scatter = {row_places_.data(), rows}};
    const wavegemm_post_op weigh = wavegemm::scale(wavegemm::per_row(row_shares_.data()));
    take(wavegemm::Gemm{.m = rows,
                        .n = hidden,
                        .k = intermediate,
                        .count = experts,
                        .a = matrix(activations_.data(), intermediate),
                        .b = weights_.down.b,
                        .c = matrix(parts_.data(), hidden),
                        .post_ops = {&weigh, 1},
                        .dequantization = weights_.down.dequantization,
                        .routing = &to_places},
         true);
}

Layer::Layer(const LayerWeights& weights, int tokens)
    : weights_(weights),
      tokens_(tokens),
      rows_(static_cast<std::size_t>(tokens) * weights.sizes.top),
      scores_(static_cast<std::size_t>(tokens) * weights.sizes.experts),
      shares_(rows_),
      row_shares_(rows_),
      chosen_(rows_),
      counts_(weights.sizes.experts),
      row_tokens_(rows_),
      row_places_(rows_),
      activations_(rows_ * weights.sizes.intermediate),
      parts_(rows_ * weights.sizes.hidden),
      workspace_(workspace_bytes()) {}

/// Any aligned input needs the same.
std::size_t Layer::workspace_bytes() const {
    std::size_t most = 0;
    for_each_product(parts_.data(), [&](const wavegemm_group& group, bool /*needs_routes*/) {
        most = std::max(most, wavegemm::workspace_size({&group, 1}));
    });
    return most;
}

void Layer::run(const bf16* input, bf16* output, hipStream_t stream) const {
    const auto [hidden, intermediate, experts, top] = weights_.sizes;
    const Routes routes{tokens_,
                        experts,
                        top,
                        chosen_.data(),
                        shares_.data(),
                        counts_.data(),
                        row_tokens_.data(),
                        row_places_.data(),
                        row_shares_.data()};
    for_each_product(input, [&](const wavegemm_group& group, bool needs_routes) {
        wavegemm::batch_gemm({&group, 1}, stream, {}, {workspace_.data(), workspace_.size()});
        if (!needs_routes) route(scores_.data(), routes, stream);
    });
    wavegemm::combine(matrix(parts_.data(), hidden), matrix(output, hidden), tokens_, hidden, top, stream);
}
