// The two public conversions of f16, against the reference's.
#include <cmath>

#include "classic/aocl_fp16_convert.h"
#include "test/support/support.hpp"

namespace wavegemm::test {
namespace {

TEST(F16, WidensEveryValueAndRoundsAroundEveryTie) {
    for (std::uint32_t number = 0; number <= UINT16_MAX; ++number) {
        const auto bits = static_cast<std::uint16_t>(number);
        const auto value = static_cast<float>(read_element(&bits, WAVEGEMM_F16, 0));
        const auto same = testing::AllOf(testing::NanSensitiveFloatEq(value),
                                         testing::ResultOf([](float x) { return std::signbit(x); }, bits >= 0x8000));
        ASSERT_THAT(static_cast<float>(std::bit_cast<f16>(bits)), same) << bits;
        ASSERT_THAT(fp16_to_f32(bits), same) << bits;
        if (!std::isfinite(value)) {
            ASSERT_THAT(static_cast<float>(f16(value)), testing::NanSensitiveFloatEq(value));
            continue;
        }
        const float tie =
            value + std::copysign(std::ldexp(1.F, std::ilogb(std::fmax(std::abs(value), 0x1p-14F)) - 11), value);
        for (const float x : {value, std::nextafter(tie, 0.F), tie, std::nextafter(tie, 2 * tie), 1000 * value}) {
            ASSERT_EQ(static_cast<float>(f16(x)), nearest(WAVEGEMM_F16, x)) << x;
            ASSERT_EQ(f16(x).bits, f32_to_fp16(x)) << x;
        }
    }
}

}  // namespace
}  // namespace wavegemm::test
