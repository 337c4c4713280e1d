#pragma once

#include <cstddef>
#include <cstdint>

namespace wavegemm::host {

/// Starts bytes on their way to the cache, for what a call's arrays only point to. Any address is harmless.
inline void prefetch(const void* first, std::size_t bytes) {
    constexpr std::size_t cache_line = 64;
    for (std::size_t at = 0; at < bytes; at += cache_line)
        __builtin_prefetch(reinterpret_cast<const void*>(reinterpret_cast<std::uintptr_t>(first) + at));
}

}  // namespace wavegemm::host
