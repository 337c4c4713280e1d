#include "benchmark/heap.hpp"

#include <malloc.h>

#include <algorithm>
#include <cstdlib>
#include <new>
#include <thread>

namespace {

thread_local std::int64_t live_bytes = 0, peak_bytes = 0;

}  // namespace

void* operator new(std::size_t bytes) {
    void* memory = std::malloc(bytes);
    if (memory == nullptr) throw std::bad_alloc();
    live_bytes += static_cast<std::int64_t>(malloc_usable_size(memory));
    peak_bytes = std::max(peak_bytes, live_bytes);
    return memory;
}

[[gnu::noinline]] void operator delete(void* memory) noexcept {
    live_bytes -= static_cast<std::int64_t>(malloc_usable_size(memory));
    std::free(memory);
}

void operator delete(void* memory, std::size_t /*bytes*/) noexcept { operator delete(memory); }

std::int64_t wavegemm::benchmarks::peak_heap_bytes(const std::function<void()>& action) {
    std::int64_t peak = 0;
    std::thread([&] {
        action();
        peak = peak_bytes;
    }).join();
    return peak;
}
