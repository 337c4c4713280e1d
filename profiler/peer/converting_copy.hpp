#pragma once

#include <hip/hip_runtime_api.h>

#include <cstddef>

namespace wavegemm::profiler {

/// Reads `from_bytes` and writes 1 / `shrink` as many, in the widest accesses: the least that a separate post-op pass
/// can cost. `shrink` is 1, 2 or 4, and what it writes is of no use.
void converting_copy(void* to, const void* from, std::size_t from_bytes, int shrink, hipStream_t stream);

}  // namespace wavegemm::profiler
