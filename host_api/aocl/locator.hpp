#pragma once

#include <cstdint>
#include <map>
#include <span>

namespace wavegemm::aocl {

/// Tells host memory from memory that kernels can use in place. It asks HIP once for each device allocation, and lives
/// for one call, as addresses change hands between calls.
class Locator {
public:
    explicit Locator(int device) : device_(device) {}

    /// Throws a Fault for the memory of another device.
    bool on_device(const void* address) { return latest_.holds(address) || look_up(address); }

    bool all_on_device(std::span<const void* const> addresses);

private:
    struct Allocation {
        std::uintptr_t base = 0, bytes = 0;

        [[nodiscard]] bool holds(const void* address) const {
            return reinterpret_cast<std::uintptr_t>(address) - base < bytes;
        }
    };

    bool look_up(const void* address);

    int device_;
    Allocation latest_;
    std::map<std::uintptr_t, Allocation> by_end_;
};

}  // namespace wavegemm::aocl
