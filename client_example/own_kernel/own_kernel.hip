// A kernel of your own on ck::inner_product: the scores of one int8 query against many int8 keys.
#include <hip/hip_runtime.h>

#include <ck/utility/inner_product.hpp>
#include <numeric>
#include <random>

#include "../device_array.hpp"

namespace {

constexpr std::size_t keys = 1000, dimensions = 64, threads = 256;
constexpr std::size_t vectors = dimensions / sizeof(ck::int8x16_t);

/// Each call of inner_product is four dot instructions on a GPU that has them.
__global__ void __launch_bounds__(threads)
    score(const ck::int8x16_t* query, const ck::int8x16_t* all_keys, std::int32_t* scores) {
    const std::size_t key = blockIdx.x * threads + threadIdx.x;
    if (key >= keys) return;
    std::int32_t sum = 0;
    for (std::size_t v = 0; v < vectors; ++v) ck::inner_product(query[v], all_keys[key * vectors + v], sum);
    scores[key] = sum;
}

int example() {
    std::mt19937 random;
    std::vector<std::int8_t> values((1 + keys) * dimensions);  // the query, and then the keys
    for (std::int8_t& value : values) value = static_cast<std::int8_t>(random());

    const DeviceArray<std::int8_t> on_device(values);
    const DeviceArray<std::int32_t> scores(keys);
    const auto* query = reinterpret_cast<const ck::int8x16_t*>(on_device.data());
    hipLaunchKernelGGL(score, dim3((keys + threads - 1) / threads), dim3(threads), 0, nullptr, query, query + vectors,
                       scores.data());
    check_hip(hipGetLastError());

    int wrong = 0;
    for (const std::int8_t* key = values.data(); const std::int32_t got : scores.to_host()) {
        key += dimensions;
        wrong += got == std::inner_product(key, key + dimensions, values.data(), 0) ? 0 : 1;
    }
    return wrong;
}

}  // namespace

int main() { return run_example("a kernel on ck::inner_product", example); }
