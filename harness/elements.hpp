// Stored elements of any type as doubles, which hold them all exactly.
#pragma once

#include <cstdint>

#include "host_api/storage.hpp"

namespace wavegemm::harness {

double read_element(const void* elements, wavegemm_type type, std::int64_t index);

/// Stores `nearest(type, value)`.
void write_element(void* elements, wavegemm_type type, std::int64_t index, double value);

/// The type's nearest value, ties to even. Integers saturate, and for them NaN gives 0.
double nearest(wavegemm_type type, double value);

using host::is_4_bit;
using host::is_integer;

}  // namespace wavegemm::harness
