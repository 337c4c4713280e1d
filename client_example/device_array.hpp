// All that the examples share: an array in device memory, and their main function.
#pragma once

#include <hip/hip_runtime_api.h>

#include <cstdio>
#include <memory>
#include <stdexcept>
#include <vector>

inline void check_hip(hipError_t status) {
    if (status != hipSuccess) throw std::runtime_error(hipGetErrorString(status));
}

template <class T>
class DeviceArray {
public:
    explicit DeviceArray(std::size_t count) : count_(count) {
        void* memory = nullptr;
        check_hip(hipMalloc(&memory, count * sizeof(T)));
        memory_.reset(static_cast<T*>(memory));
    }

    explicit DeviceArray(const std::vector<T>& values) : DeviceArray(values.size()) { assign(values); }

    /// Any stream may read them on return.
    void assign(const std::vector<T>& values) const {
        check_hip(hipMemcpy(data(), values.data(), count_ * sizeof(T), hipMemcpyHostToDevice));
        check_hip(hipStreamSynchronize(nullptr));
    }

    [[nodiscard]] std::size_t size() const { return count_; }
    [[nodiscard]] T* data() const { return memory_.get(); }

    /// Waits for the work on the null stream.
    [[nodiscard]] std::vector<T> to_host() const {
        std::vector<T> values(count_);
        check_hip(hipMemcpy(values.data(), data(), count_ * sizeof(T), hipMemcpyDeviceToHost));
        return values;
    }

private:
    struct Free {
        void operator()(T* memory) const { static_cast<void>(hipFree(memory)); }
    };

    std::size_t count_;
    std::unique_ptr<T, Free> memory_;
};

/// `example` returns how many of its results are wrong.
inline int run_example(const char* what, int (*example)()) try {
    hipDeviceProp_t device{};
    if (hipGetDeviceProperties(&device, 0) != hipSuccess) throw std::runtime_error("no GPU is available");
    const int wrong = example();
    std::printf("%s on %s: %s\n", what, device.name, wrong == 0 ? "verified" : "WRONG");
    return wrong == 0 ? 0 : 1;
} catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
}
