#include "model.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <random>

using wavegemm::bf16;

namespace {

std::uint32_t scrambled(std::uint64_t x) {
    x = (x + 1) * 0x9E3779B97F4A7C15U;
    return static_cast<std::uint32_t>((x ^ x >> 29) * 0xBF58476D1CE4E5B9U >> 32);
}

}  // namespace

Projection::Projection(int experts, int n, int k, bool in_4_bits) : n_(n), k_(k) {
    in_4_bits ? store_in_4_bits(experts) : store_in_16_bits(std::int64_t{experts} * n);
}

int Projection::whole(std::int64_t line, int l) const {
    return static_cast<int>(scrambled((line * k_ + l) * n_) % 15) - 7;
}

float Projection::scale(std::int64_t line, int l) const {
    return scrambled(line * k_ + l / group_size) % 2 == 0 ? 0x1p-6F : 0x1p-7F;
}

void Projection::store_in_16_bits(std::int64_t lines) {
    std::vector<bf16> weights(lines * k_);
    for (std::int64_t line = 0; line < lines; ++line) {
        for (int l = 0; l < k_; ++l) weights[line * k_ + l] = bf16(static_cast<float>(whole(line, l)) * scale(line, l));
    }
    values_ = DeviceArray(weights);
    b_ = wavegemm::transposed(wavegemm::strided(values_.data(), std::int64_t{n_} * k_), k_);
}

/// Lines of whole chunks along K are as fast as reordered ones.
void Projection::store_in_4_bits(int experts) {
    const std::int64_t lines = std::int64_t{experts} * n_;
    const std::int64_t groups = k_ / group_size;
    std::vector<wavegemm::s4x2> packed(lines * k_ / 2);
    std::vector<bf16> scales(lines * groups);  // by expert, group and column
    for (std::int64_t line = 0; line < lines; ++line) {
        for (int l = 0; l < k_; l += 2)
            packed[(line * k_ + l) / 2].bits = (whole(line, l) & 15) | (whole(line, l + 1) & 15) << 4;
        for (int g = 0; g < groups; ++g)
            scales[(line / n_ * groups + g) * n_ + line % n_] = bf16(scale(line, g * group_size));
    }
    nibbles_ = DeviceArray(packed);
    values_ = DeviceArray(scales);
    b_ = wavegemm::transposed(wavegemm::strided(nibbles_.data(), std::int64_t{n_} * k_ / 2), k_);
    dequantization_ = {.group_size = group_size,
                       .scale = wavegemm::per_element(wavegemm::strided(values_.data(), groups * n_), n_)};
}

std::vector<double> Projection::apply(int expert, std::span<const double> x) const {
    std::vector<double> y(n_);
    for (int j = 0; j < n_; ++j) {
        const std::int64_t line = std::int64_t{expert} * n_ + j;
        for (int l = 0; l < k_; ++l) y[j] += x[l] * whole(line, l) * scale(line, l);
    }
    return y;
}

Model::Model(Sizes sizes, bool in_4_bits)
    : sizes_(sizes),
      router_(1, sizes.experts, sizes.hidden, false),
      gate_and_up_(sizes.experts, 2 * sizes.intermediate, sizes.hidden, in_4_bits),
      down_(sizes.experts, sizes.hidden, sizes.intermediate, in_4_bits) {}

std::vector<bf16> Model::draw_tokens(int tokens, unsigned seed) const {
    std::mt19937 random(seed);
    std::vector<bf16> values(static_cast<std::size_t>(tokens) * sizes_.hidden);
    for (bf16& value : values) value = bf16(static_cast<float>(random() % 17) / 8 - 1);
    return values;
}

bool Model::is_right(int token, std::span<const bf16> inputs, std::span<const bf16> outputs) const {
    const auto row_of = [&](std::span<const bf16> all) {
        std::vector<double> row;
        for (const bf16 value : all.subspan(static_cast<std::size_t>(token) * sizes_.hidden, sizes_.hidden))
            row.push_back(static_cast<float>(value));
        return row;
    };
    const std::vector<double> x = row_of(inputs);
    const std::vector<double> scores = router_.apply(0, x);
    std::vector<int> chosen(sizes_.experts);
    std::iota(chosen.begin(), chosen.end(), 0);
    std::ranges::sort(chosen, {}, [&](int expert) { return std::pair{-scores[expert], expert}; });
    chosen.resize(sizes_.top);
    double total = 0;
    for (const int expert : chosen) total += std::exp(scores[expert]);

    std::vector<double> expected(sizes_.hidden);
    for (const int expert : chosen) {
        std::vector<double> h = gate_and_up_.apply(expert, x);
        for (int j = 0; j < sizes_.intermediate; ++j) h[j] *= h[sizes_.intermediate + j] / (1 + std::exp(-h[j]));
        const std::vector<double> part = down_.apply(expert, h);
        for (int j = 0; j < sizes_.hidden; ++j) expected[j] += part[j] * std::exp(scores[expert]) / total;
    }

    // The layer rounds to bf16 three times, each by up to 1 part in 256.
    const double allowed = 3 * 0x1p-8 * std::abs(std::ranges::max(expected, {}, [](double y) { return std::abs(y); }));
    return std::ranges::equal(row_of(outputs), expected,
                              [&](double got, double y) { return std::abs(got - y) <= allowed; });
}
