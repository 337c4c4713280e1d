// A loop that is unrolled as it is instantiated.
#pragma once

#include <type_traits>

#include "wavegemm/device/vector.hpp"

namespace wavegemm::device::inline WAVEGEMM_TARGET {

/// Calls `body` with each number below `Count` as a constant. An unrolled loop would come too late for the compiler to
/// keep what it indexes in registers.
template <int Count, class Body>
WAVEGEMM_DEVICE void for_constants(Body body) {
    if constexpr (Count > 0) {
        for_constants<Count - 1>(body);
        body(std::integral_constant<int, Count - 1>{});
    }
}

}  // namespace wavegemm::device::inline WAVEGEMM_TARGET
