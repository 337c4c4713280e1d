#pragma once

#include <hip/hip_runtime_api.h>

#include <cstdint>

namespace wavegemm::test {

/// On gfx950, lane l copies chunk 63 - l of a buffer of `bytes` to LDS, and writes the first word of LDS's chunk l to
/// out[l].
hipError_t copy_through_lds(int* out, const int* in, std::uint32_t bytes, bool waits);

/// Two copies take in[0] to LDS, and a barrier leaves one in flight. Of 64 lanes, even ones write what the first has
/// brought to `out`, and odd ones what the second has.
hipError_t wait_for_first_of_two_copies(int* out, const int* in);

/// Each lane names its own 8 bytes of `data` in a transposed read, and replaces them with what it gets.
hipError_t read_transposed(void* data, int element_bytes, int lanes);

}  // namespace wavegemm::test
