#pragma once

#include <optional>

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
    struct Kept {
        T value;

        Kept() = default;
        Kept(const Kept&) = delete;
        Kept& operator=(const Kept&) = delete;
        ~Kept() { thread_is_ending = true; }
    };

    static T& of_this_thread() {
        thread_local Kept kept;
        return kept.value;
    }

    // Destructors and atexit handlers may still make calls after the thread's T has gone.
    static inline thread_local bool thread_is_ending = false;
    std::optional<T> spare_;
    T& value_ = thread_is_ending ? spare_.emplace() : of_this_thread();
};

}  // namespace wavegemm::host
