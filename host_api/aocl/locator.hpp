#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <map>

#include "host_api/aocl/footprint.hpp"

namespace wavegemm::aocl {

/// Tells host memory from memory that kernels can use in place. It asks HIP once for each device allocation, and lives
/// for one call, as addresses change hands between calls.
class Locator {
public:
    explicit Locator(int device) : device_(device) {}

    /// Throws Misplaced for the memory of another device.
    bool on_device(const void* address) {
        return std::ranges::any_of(recent_, [address](const Allocation& a) { return a.holds(address); }) ||
               look_up(address);
    }

    bool all_on_device(const Addresses& addresses) {
        if (addresses.count > 2 && addresses.strided() && on_device(addresses[0])) {
            const auto holds_all = [&](const Allocation& a) {
                return a.holds(addresses[0]) && a.holds(addresses[addresses.count - 1]);
            };
            if (std::ranges::any_of(recent_, holds_all)) return true;
        }
        for (std::int64_t t = 0; t < addresses.count; ++t) {
            if (!on_device(addresses[t])) return false;
        }
        return true;
    }

private:
    struct Allocation {
        std::uintptr_t base = 0, bytes = 0;

        [[nodiscard]] bool holds(const void* address) const {
            return reinterpret_cast<std::uintptr_t>(address) - base < bytes;
        }
    };

    bool look_up(const void* address);

    int device_;
    std::array<Allocation, 4> recent_;  // enough for A, B, C and the rest
    std::size_t next_ = 0;
    std::map<std::uintptr_t, Allocation> by_end_;
};

}  // namespace wavegemm::aocl
