// One layer quantised in two ways: 4-bit weights through the native API, and 8-bit weights and activations through the
// AOCL-DLP interface.
#include <aocl_dlp.h>

#include <algorithm>
#include <cmath>
#include <random>
#include <wavegemm/wavegemm.hpp>

#include "../device_array.hpp"

namespace {

using wavegemm::bf16;

constexpr std::int64_t m = 5, n = 96, k = 256;

std::vector<int> random_integers(std::size_t count, int lowest, int highest) {
    static std::mt19937 random;
    std::vector<int> values(count);
    for (int& value : values) value = std::uniform_int_distribution(lowest, highest)(random);
    return values;
}

/// Y = X * W in f32, where each 64 weights of a column share a scale.
int four_bit_layer() {
    constexpr std::int64_t group_size = 64;
    const std::vector<int> x = random_integers(m * k, -9, 9);
    const std::vector<int> q = random_integers(n * k, -8, 7);  // n x k, as models store it
    std::vector<float> scales;                                 // k / group_size x n
    for (const int sixteenths : random_integers(k / group_size * n, 1, 16))
        scales.push_back(static_cast<float>(sixteenths) / 16);

    std::vector<bf16> x_bits(x.size());
    std::ranges::transform(x, x_bits.begin(), [](int value) { return bf16(static_cast<float>(value)); });
    std::vector<wavegemm::s4x2> packed(q.size() / 2);
    for (std::size_t i = 0; i < packed.size(); ++i) packed[i].bits = (q[2 * i] & 15) | (q[2 * i + 1] & 15) << 4;

    // Once, when the model is loaded.
    const DeviceArray<wavegemm::s4x2> plain(packed);
    const DeviceArray<wavegemm::s4x2> weights(wavegemm::reordered_size(WAVEGEMM_S4, k, n));
    wavegemm::reorder(WAVEGEMM_ROW_MAJOR, wavegemm::transposed(plain.data(), k), k, n, 1, weights.data());
    const DeviceArray<float> device_scales(scales);
    const wavegemm_dequantization dequantization{group_size, wavegemm::per_element(device_scales.data(), n), {}};

    const DeviceArray<bf16> input(x_bits);
    const DeviceArray<float> output(m * n);
    wavegemm::gemm(wavegemm::Gemm{.m = m,
                                  .n = n,
                                  .k = k,
                                  .a = wavegemm::matrix(input.data(), k),
                                  .b = wavegemm::reordered(weights.data()),
                                  .c = wavegemm::matrix(output.data(), n),
                                  .dequantization = &dequantization});

    int wrong = 0;
    for (std::int64_t e = 0; const float got : output.to_host()) {
        double expected = 0;
        for (std::int64_t l = 0; l < k; ++l) {
            expected += static_cast<double>(x[e / n * k + l] * q[e % n * k + l]) * scales[l / group_size * n + e % n];
        }
        wrong += std::abs(got - expected) <= 0.01 ? 0 : 1;
        ++e;
    }
    return wrong;
}

/// Y = u8(relu(X * W) / 1024). The operands are in host memory, as a program written for AOCL-DLP has them.
int eight_bit_layer() {
    const std::vector<int> x_values = random_integers(m * k, 0, 255);
    const std::vector<int> w_values = random_integers(k * n, -128, 127);
    const std::vector<std::uint8_t> x(x_values.begin(), x_values.end());
    const std::vector<std::int8_t> w(w_values.begin(), w_values.end());
    std::vector<std::uint8_t> y(m * n);

    float factor = 1.F / 1024;
    dlp_sf_t sf{&factor, 1, DLP_F32, DLP_PARAM_DIM_PER_TENSOR};
    dlp_scale_t scale{&sf, nullptr};
    dlp_post_op_eltwise relu{nullptr, {nullptr, nullptr, RELU, DLP_F32}};
    std::vector sequence{ELTWISE, SCALE};
    dlp_metadata_t metadata{.scale = &scale, .eltwise = &relu, .seq_length = 2, .seq_vector = sequence.data()};
    aocl_gemm_u8s8s32ou8('r', 'n', 'n', m, n, k, 1, x.data(), k, 'n', w.data(), n, 'n', 0, y.data(), n, &metadata);
    if (metadata.error_hndl.error_code != DLP_CLSC_SUCCESS) throw std::runtime_error("aocl_gemm_u8s8s32ou8 failed");

    int wrong = 0;
    for (std::int64_t e = 0; e < m * n; ++e) {
        int sum = 0;
        for (std::int64_t l = 0; l < k; ++l) sum += x[e / n * k + l] * w[l * n + e % n];
        wrong += y[e] == std::clamp(std::nearbyint(sum / 1024.0), 0.0, 255.0) ? 0 : 1;
    }
    return wrong;
}

}  // namespace

int main() {
    return run_example("an s4 and an int8 layer", [] { return four_bit_layer() + eight_bit_layer(); });
}
