// Four bf16 layers of unlike sizes in one call, each with a bias and GELU: Y = gelu(X * W^T + bias).
#include <cmath>
#include <deque>
#include <numbers>
#include <random>
#include <wavegemm/wavegemm.hpp>

#include "../device_array.hpp"

namespace {

using wavegemm::bf16;

template <class T>
std::vector<T> random_values(std::size_t count) {
    static std::mt19937 random;
    std::vector<T> values(count);
    for (T& value : values) value = T(std::uniform_real_distribution(-1.F, 1.F)(random));
    return values;
}

struct Layer {
    std::int64_t m, n, k;
    DeviceArray<bf16> x{random_values<bf16>(m * k)};
    DeviceArray<bf16> w{random_values<bf16>(n * k)};
    DeviceArray<float> bias{random_values<float>(n)};
    DeviceArray<bf16> y{static_cast<std::size_t>(m * n)};
    std::vector<wavegemm_post_op> post_ops{wavegemm::bias(wavegemm::per_column(bias.data())),
                                           wavegemm::activation(WAVEGEMM_GELU_ERF)};
};

int count_wrong(const Layer& layer) {
    const auto x = layer.x.to_host();
    const auto w = layer.w.to_host();
    const auto bias = layer.bias.to_host();
    const auto y = layer.y.to_host();
    int wrong = 0;
    for (std::int64_t i = 0; i < layer.m; ++i) {
        for (std::int64_t j = 0; j < layer.n; ++j) {
            double sum = bias[j];
            for (std::int64_t l = 0; l < layer.k; ++l)
                sum += static_cast<float>(x[i * layer.k + l]) * static_cast<float>(w[j * layer.k + l]);
            const double expected = sum / 2 * (1 + std::erf(sum / std::numbers::sqrt2));
            wrong +=
                std::abs(static_cast<float>(y[i * layer.n + j]) - expected) <= 1e-4 + std::abs(expected) / 256 ? 0 : 1;
        }
    }
    return wrong;
}

int example() {
    std::deque<Layer> layers;
    layers.push_back({.m = 70, .n = 128, .k = 96});
    layers.push_back({.m = 1, .n = 200, .k = 256});
    layers.push_back({.m = 133, .n = 17, .k = 45});
    layers.push_back({.m = 32, .n = 32, .k = 512});

    std::vector<wavegemm_group> groups;
    groups.reserve(layers.size());
    for (const Layer& layer : layers) {
        groups.push_back(wavegemm::Gemm{.m = layer.m,
                                        .n = layer.n,
                                        .k = layer.k,
                                        .a = wavegemm::matrix(layer.x.data(), layer.k),
                                        .b = wavegemm::transposed(layer.w.data(), layer.k),
                                        .c = wavegemm::matrix(layer.y.data(), layer.n),
                                        .post_ops = layer.post_ops});
    }

    // For a call that is made only once, wavegemm::batch_gemm(groups) does both steps.
    const wavegemm::Plan plan(groups);
    plan.run();

    int wrong = 0;
    for (const Layer& layer : layers) wrong += count_wrong(layer);
    return wrong;
}

}  // namespace

int main() { return run_example("a ragged bf16 batch with post-ops", example); }
