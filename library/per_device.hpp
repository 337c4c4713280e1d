#pragma once

#include <array>
#include <atomic>
#include <mutex>

#include "library/failure.hpp"

namespace wavegemm::library {

/// One T for each device, made on first use and then found without a lock. It is never destroyed: at exit the HIP
/// runtime may be gone first.
template <class T>
class PerDevice {
public:
    template <class Make>
    T& get(int device, Make make) {
        if (device >= max_devices) {
            throw Failure(Cause::too_large, text("device ", device, " is past the limit of ", max_devices, " devices"));
        }
        if (T* found = made_[device].load(std::memory_order_acquire)) return *found;
        const std::scoped_lock lock(mutex_);
        if (made_[device] == nullptr) made_[device] = new T(make());
        return *made_[device];
    }

private:
    static constexpr int max_devices = 1024;

    std::array<std::atomic<T*>, max_devices> made_{};
    std::mutex mutex_;
};

}  // namespace wavegemm::library
