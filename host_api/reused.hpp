#pragma once

namespace wavegemm::host {

/// Lends the calling thread's own T for one call, so that a steady stream of calls allocates nothing. A T that a rare
/// huge call has grown past the limit is let go. T has `bytes_held()`.
template <class T>
class Reused {
public:
    Reused() = default;
    Reused(const Reused&) = delete;
    Reused& operator=(const Reused&) = delete;
    ~Reused() {
        if (value_.bytes_held() > (32 << 20)) value_ = T{};
    }

    T* operator->() const { return &value_; }
    T& operator*() const { return value_; }

private:
    static T& of_this_thread() {
        thread_local T value;
        return value;
    }

    T& value_ = of_this_thread();
};

}  // namespace wavegemm::host
