// Stored elements of any type as doubles, which hold them all exactly.
#pragma once

#include <cstdint>

#include "wavegemm/wavegemm.h"

namespace wavegemm::harness {

double read_element(const void* elements, wavegemm_type type, std::int64_t index);

/// Stores `nearest(type, value)`.
void write_element(void* elements, wavegemm_type type, std::int64_t index, double value);

/// The type's nearest value, ties to even. Integers saturate, and for them NaN gives 0.
double nearest(wavegemm_type type, double value);

constexpr bool is_integer(wavegemm_type type) {
    return type != WAVEGEMM_F32 && type != WAVEGEMM_BF16 && type != WAVEGEMM_F16;
}

}  // namespace wavegemm::harness
