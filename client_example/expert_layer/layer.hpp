// A mixture-of-experts layer. The host never learns which experts a token has, so a graph can replay it.
#pragma once

#include <wavegemm/wavegemm.hpp>

#include "../device_array.hpp"
#include "router.hpp"

struct Sizes {
    int hidden, intermediate, experts, top;
};

/// One B for each expert.
struct ExpertWeights {
    wavegemm_matrix b;
    const wavegemm_dequantization* dequantization;  // for 4-bit weights
};

struct LayerWeights {
    Sizes sizes;
    wavegemm_matrix router;
    ExpertWeights gate_and_up, down;  // the gate's columns come first
};

class Layer {
public:
    /// What the weights point to must outlive it.
    Layer(const LayerWeights& weights, int tokens);

    /// Both are tokens x hidden. A layer's runs share its buffers, so they must follow each other.
    void run(const wavegemm::bf16* input, wavegemm::bf16* output, hipStream_t stream) const;

private:
    /// Calls `take(group, needs_routes)` for each product.
    template <class Take>
    void for_each_product(const wavegemm::bf16* input, Take take) const;

    [[nodiscard]] std::size_t workspace_bytes() const;

    LayerWeights weights_;
    int tokens_;
    std::size_t rows_;
    DeviceArray<float> scores_, shares_, row_shares_;
    DeviceArray<std::int32_t> chosen_, counts_, row_tokens_, row_places_;
    DeviceArray<wavegemm::bf16> activations_, parts_;
    DeviceArray<std::byte> workspace_;
};
