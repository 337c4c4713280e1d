// Made-up weights for a Layer, which bf16 and s4 both hold exactly, and its results worked out on the host.
#pragma once

#include <span>

#include "layer.hpp"

/// One n x k matrix for each of several experts.
class Projection {
public:
    Projection(int experts, int n, int k, bool in_4_bits);

    [[nodiscard]] ExpertWeights on_device() const { return {b_, b_.type == WAVEGEMM_S4 ? &dequantization_ : nullptr}; }
    [[nodiscard]] std::vector<double> apply(int expert, std::span<const double> x) const;

private:
    static constexpr int group_size = 128;

    /// Lines count through all experts.
    [[nodiscard]] int whole(std::int64_t line, int l) const;
    [[nodiscard]] float scale(std::int64_t line, int l) const;
    void store_in_16_bits(std::int64_t lines);
    void store_in_4_bits(int experts);

    int n_, k_;
    DeviceArray<wavegemm::bf16> values_{0};  // the weights, or their scales
    DeviceArray<wavegemm::s4x2> nibbles_{0};
    wavegemm_matrix b_{};
    wavegemm_dequantization dequantization_{};
};

class Model {
public:
    /// The hidden and the intermediate size are multiples of 128.
    Model(Sizes sizes, bool in_4_bits);

    [[nodiscard]] LayerWeights weights() const {
        return {sizes_, router_.on_device().b, gate_and_up_.on_device(), down_.on_device()};
    }

    /// Inputs whose scores f32 sums exactly, so that the host and the device choose the same experts.
    [[nodiscard]] std::vector<wavegemm::bf16> draw_tokens(int tokens, unsigned seed) const;

    [[nodiscard]] bool is_right(int token, std::span<const wavegemm::bf16> inputs,
                                std::span<const wavegemm::bf16> outputs) const;

private:
    Sizes sizes_;
    Projection router_, gate_and_up_, down_;
};
