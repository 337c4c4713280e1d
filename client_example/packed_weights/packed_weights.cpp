// An f16 layer whose 4-bit weights come in GPTQ's packing and in AWQ's. The example makes both checkpoints from the
// same numbers, loads each as a model server would, and checks the products.
#include <array>
#include <random>
#include <wavegemm/wavegemm.hpp>

#include "../device_array.hpp"

namespace {

using wavegemm::f16;
using Words = std::vector<std::uint32_t>;

constexpr std::int64_t m = 3, n = 128, k = 384, group_size = 128, groups = k / group_size;

/// The nibble of a word that holds each of eight neighbouring values.
using Order = std::array<int, 8>;
constexpr Order in_order{0, 1, 2, 3, 4, 5, 6, 7}, awq_order{0, 4, 1, 5, 2, 6, 3, 7};

Words pack(const std::vector<std::uint8_t>& values, const Order& order) {
    Words words(values.size() / 8);
    for (std::size_t i = 0; i < values.size(); ++i) words[i / 8] |= (values[i] & 15U) << 4 * order[i % 8];
    return words;
}

std::vector<std::uint8_t> unpack(const Words& words, const Order& order) {
    std::vector<std::uint8_t> values(words.size() * 8);
    for (std::size_t i = 0; i < values.size(); ++i) values[i] = words[i / 8] >> 4 * order[i % 8] & 15;
    return values;
}

template <class T>
std::vector<T> transpose(const std::vector<T>& matrix, std::size_t rows) {
    const std::size_t columns = matrix.size() / rows;
    std::vector<T> result(matrix.size());
    for (std::size_t i = 0; i < matrix.size(); ++i) result[i % columns * rows + i / columns] = matrix[i];
    return result;
}

/// Weight (l, j) is (q - zero) * scale.
struct Layer {
    std::vector<std::uint8_t> q;      // k x n
    std::vector<std::uint8_t> zeros;  // groups x n
    std::vector<f16> scales;          // groups x n
};

/// The tensors of a checkpoint, by their usual names.
struct Checkpoint {
    Words qweight, qzeros;
    std::vector<f16> scales;
};

/// A word of qweight has eight values along K. Zero points are stored less one, as in GPTQ's first format, and the rows
/// are not permuted (no act-order).
Checkpoint save_gptq(Layer layer) {
    for (std::uint8_t& zero : layer.zeros) --zero;
    return {transpose(pack(transpose(layer.q, k), in_order), n), pack(layer.zeros, in_order), layer.scales};
}

/// A word of either has eight values along N, interleaved.
Checkpoint save_awq(const Layer& layer) {
    return {pack(layer.q, awq_order), pack(layer.zeros, awq_order), layer.scales};
}

/// A layer in device memory.
class Weights {
public:
    /// The nibbles of `plain` are in order, and make n lines `along_k`, or else k lines.
    Weights(const Words& plain, bool along_k, const std::vector<std::uint8_t>& zeros, const std::vector<f16>& scales)
        : reordered_(wavegemm::reordered_size(WAVEGEMM_U4, k, n)), zeros_(zeros), scales_(scales) {
        const DeviceArray<std::uint32_t> words(plain);
        const auto* nibbles = reinterpret_cast<const wavegemm::u4x2*>(words.data());
        wavegemm::reorder(WAVEGEMM_ROW_MAJOR, along_k ? wavegemm::transposed(nibbles, k) : wavegemm::matrix(nibbles, n),
                          k, n, 1, reordered_.data());
        check_hip(hipDeviceSynchronize());
    }

    [[nodiscard]] std::vector<float> multiply(const DeviceArray<f16>& x) const {
        const wavegemm_dequantization dequantization{.group_size = group_size,
                                                     .scale = wavegemm::per_element(scales_.data(), n),
                                                     .zero_point = wavegemm::per_element(zeros_.data(), n)};
        const DeviceArray<float> y(m * n);
        wavegemm::gemm(wavegemm::Gemm{.m = m,
                                      .n = n,
                                      .k = k,
                                      .a = wavegemm::matrix(x.data(), k),
                                      .b = wavegemm::reordered(reordered_.data()),
                                      .c = wavegemm::matrix(y.data(), n),
                                      .dequantization = &dequantization});
        return y.to_host();
    }

private:
    DeviceArray<wavegemm::u4x2> reordered_;
    DeviceArray<std::uint8_t> zeros_;
    DeviceArray<f16> scales_;
};

Weights load_gptq(const Checkpoint& file) {
    std::vector<std::uint8_t> zeros = unpack(file.qzeros, in_order);
    for (std::uint8_t& zero : zeros) zero = (zero + 1) % 16;
    return {transpose(file.qweight, k / 8), true, zeros, file.scales};
}

Weights load_awq(const Checkpoint& file) {
    return {pack(unpack(file.qweight, awq_order), in_order), false, unpack(file.qzeros, awq_order), file.scales};
}

/// Its numbers are small, so that every weight and sum is exact.
int check_both() {
    std::mt19937 random;
    const auto draw = [&](int lowest, int highest) { return std::uniform_int_distribution(lowest, highest)(random); };
    Layer layer;
    std::vector<f16> x(m * k);
    for (f16& value : x) value = f16(static_cast<float>(draw(-9, 9)));
    for (int i = 0; i < k * n; ++i) layer.q.push_back(draw(0, 15));
    for (int i = 0; i < groups * n; ++i) {
        layer.zeros.push_back(draw(0, 15));
        layer.scales.emplace_back(static_cast<float>(draw(-16, 16)) / 16);
    }

    std::vector<float> expected(m * n);
    for (std::int64_t e = 0; e < m * n; ++e) {
        for (std::int64_t l = 0; l < k; ++l) {
            const std::int64_t factor = l / group_size * n + e % n;
            const auto whole = static_cast<float>(layer.q[l * n + e % n] - layer.zeros[factor]);
            expected[e] += static_cast<float>(x[e / n * k + l]) * whole * static_cast<float>(layer.scales[factor]);
        }
    }

    const DeviceArray<f16> input(x);
    return (load_gptq(save_gptq(layer)).multiply(input) == expected ? 0 : 1) +
           (load_awq(save_awq(layer)).multiply(input) == expected ? 0 : 1);
}

}  // namespace

int main() { return run_example("GPTQ's and AWQ's packings", check_both); }
