#include <ck/utility/inner_product.hpp>

#include "test/device_ops/inner_product_kernels.hpp"

namespace wavegemm::test {
namespace {

using namespace ck;

template <class TA, class TB, class TC>
__global__ void inner_products(const TA* a, const TB* b, TC* c) {
    inner_product<TA, TB, TC>(a[threadIdx.x], b[threadIdx.x], c[threadIdx.x]);
}

template <class TA, class TB, class TC>
void launch(const void* a, const void* b, void* c, int threads) {
    constexpr auto kernel = inner_products<TA, TB, TC>;
    hipLaunchKernelGGL(kernel, dim3(1), dim3(threads), 0, nullptr, static_cast<const TA*>(a), static_cast<const TB*>(b),
                       static_cast<TC*>(c));
}

template <class T>
InnerProductForm real(wavegemm_type type, int length) {
    return {type, type, length, launch<T, T, float>};
}

template <class TA, class TB = TA>
InnerProductForm whole() {
    return {std::is_same_v<TA, TB> ? WAVEGEMM_S8 : WAVEGEMM_U8, WAVEGEMM_S8, sizeof(TA), launch<TA, TB, std::int32_t>};
}

static_assert(!dot_detail::operands<float2_t, float4_t, float> && !dot_detail::operands<int8x4_t, int8x4_t, float> &&
              !dot_detail::operands<int8x4_t, uint8x4_t, std::int32_t> &&
              !dot_detail::operands<half_t, bhalf_t, float>);

}  // namespace

std::vector<InnerProductForm> inner_product_forms() {
    return {real<float>(WAVEGEMM_F32, 1),
            real<float2_t>(WAVEGEMM_F32, 2),
            real<float4_t>(WAVEGEMM_F32, 4),
            real<half_t>(WAVEGEMM_F16, 1),
            real<half2_t>(WAVEGEMM_F16, 2),
            real<half4_t>(WAVEGEMM_F16, 4),
            real<half8_t>(WAVEGEMM_F16, 8),
            real<bhalf_t>(WAVEGEMM_BF16, 1),
            real<bhalf2_t>(WAVEGEMM_BF16, 2),
            real<bhalf4_t>(WAVEGEMM_BF16, 4),
            real<bhalf8_t>(WAVEGEMM_BF16, 8),
            whole<std::int8_t>(),
            whole<int8x2_t>(),
            whole<int8x4_t>(),
            whole<int8x8_t>(),
            whole<int8x16_t>(),
            whole<std::uint8_t, std::int8_t>(),
            whole<uint8x2_t, int8x2_t>(),
            whole<uint8x4_t, int8x4_t>(),
            whole<uint8x8_t, int8x8_t>(),
            whole<uint8x16_t, int8x16_t>()};
}

}  // namespace wavegemm::test
