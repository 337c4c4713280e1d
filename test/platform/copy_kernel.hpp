#pragma once

#include <hip/hip_runtime_api.h>

#include <cstdint>

namespace wavegemm::test {

/// On gfx950, lane l copies chunk 63 - l of a buffer of `bytes` to LDS, and writes the first word of LDS's chunk l to
/// out[l].
hipError_t copy_through_lds(int* out, const int* in, std::uint32_t bytes, bool waits);

}  // namespace wavegemm::test
