#include <random>

#include "test/device_ops/inner_product_kernels.hpp"
#include "test/support/support.hpp"

namespace wavegemm::test {
namespace {

using InnerProduct = GpuTest;

/// Device memory with these elements, each rounded in place to the type.
Allocation on_device(wavegemm_type type, std::vector<double>& values) {
    std::vector<std::byte> bytes(values.size() * 4);
    for (std::int64_t i = 0; double& value : values) {
        value = nearest(type, value);
        write_element(bytes.data(), type, i++, value);
    }
    Allocation memory = allocate(bytes.size());
    copy_now(memory.get(), bytes.data(), bytes.size());
    return memory;
}

TEST_F(InnerProduct, AddsTheDotProductInEveryForm) {
    constexpr int threads = 64;
    std::mt19937 random(3);
    const auto forms = inner_product_forms();
    ASSERT_EQ(forms.size(), 21);
    for (const InnerProductForm& form : forms) {
        // Integers reach past both ends of their range, so that the extremes are frequent, and their sums wrap.
        const bool integer = is_integer(form.a);
        const auto draw = [&](int count, double reach) {
            std::vector<double> values(count);
            for (double& value : values) value = std::uniform_real_distribution(-reach, reach)(random);
            return values;
        };
        const wavegemm_type sum_type = integer ? WAVEGEMM_S32 : WAVEGEMM_F32;
        std::vector<double> a = draw(threads * form.length, integer ? 300 : 2);
        std::vector<double> b = draw(threads * form.length, integer ? 150 : 2);
        std::vector<double> c = draw(threads, integer ? 3e9 : 2);
        const std::array memory{on_device(form.a, a), on_device(form.b, b), on_device(sum_type, c)};
        form.launch(memory[0].get(), memory[1].get(), memory[2].get(), threads);
        check_hip(hipGetLastError());
        std::array<std::int32_t, threads> got{};
        copy_now(got.data(), memory[2].get(), sizeof got);

        for (int t = 0; t < threads; ++t) {
            double wanted = c[t];
            for (int i = t * form.length; i < (t + 1) * form.length; ++i) wanted += a[i] * b[i];
            if (integer) wanted = static_cast<std::int32_t>(static_cast<std::int64_t>(wanted));
            ASSERT_NEAR(read_element(got.data(), sum_type, t), wanted, integer ? 0 : 1e-5)
                << "types " << form.a << " and " << form.b << ", length " << form.length;
        }
    }
}

}  // namespace
}  // namespace wavegemm::test
