// Divisions by a number that is not a constant.
#pragma once

#include "wavegemm/device/arch.hpp"

namespace wavegemm::device::inline WAVEGEMM_TARGET {

/// For a dividend below 2^20. The reciprocal's error cannot move (dividend + 1/2) / divisor past a whole number.
template <class Divisor>
WAVEGEMM_DEVICE int small_quotient(int dividend, Divisor divisor) {
    return static_cast<int>((static_cast<float>(dividend) + 0.5F) * arch::reciprocal(static_cast<float>(divisor)));
}

/// For any. On AMD the short way would move what all lanes share out of the scalar registers.
WAVEGEMM_DEVICE std::uint32_t quotient(std::uint32_t dividend, std::uint32_t divisor) {
    if (arch::architecture != Architecture::nvidia || dividend >= 1U << 20) [[unlikely]]
        return dividend / divisor;
    return small_quotient(static_cast<int>(dividend), divisor);
}

}  // namespace wavegemm::device::inline WAVEGEMM_TARGET
