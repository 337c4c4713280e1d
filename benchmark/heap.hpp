#pragma once

#include <cstdint>
#include <functional>

namespace wavegemm::benchmarks {

/// The most that `action` adds to the heap at any time. It runs on a new thread, for which the library keeps nothing.
std::int64_t peak_heap_bytes(const std::function<void()>& action);

}  // namespace wavegemm::benchmarks
