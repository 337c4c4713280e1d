// Emulated device memory. It starts poisoned, lies between guard pages, and is closed to host code.
#pragma once

#include <cstddef>
#include <span>

#include "runtime.hpp"

namespace wavegemm::emulator {

/// Fresh memory and LDS hold this byte: a NaN in every float type, and -1 in every integer type.
inline constexpr int poison = 0xFF;

/// Opens one device's memory while a kernel runs.
class DeviceAccess {
public:
    explicit DeviceAccess(int device);
    DeviceAccess(const DeviceAccess&) = delete;
    DeviceAccess& operator=(const DeviceAccess&) = delete;
    ~DeviceAccess();

    /// The allocation that holds `address`, if the kernel may use it. Otherwise it is empty.
    [[nodiscard]] std::span<const std::byte> allocation_at(const void* address) const;

private:
    int device_;
};

}  // namespace wavegemm::emulator
