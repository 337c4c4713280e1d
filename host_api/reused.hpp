#pragma once

#include <algorithm>
#include <cstddef>
#include <optional>

namespace wavegemm::host {

/// Lends the calling thread's own T for one call, so that a steady stream of calls allocates nothing. A T that a huge
/// call has grown is let go once many much smaller ones have followed. T has `bytes_used()`, by the latest call.
template <class T>
class Reused {
public:
    Reused() = default;
    Reused(const Reused&) = delete;
    Reused& operator=(const Reused&) = delete;
    ~Reused() {
        const std::size_t used = own_.value.bytes_used();
        own_.most_used = std::max(own_.most_used, used);
        const bool oversized = own_.most_used > always_kept_bytes && used < own_.most_used / 4;
        own_.oversized_calls = oversized ? own_.oversized_calls + 1 : 0;
        if (own_.oversized_calls == patience) own_ = {};
    }

    T* operator->() const { return &own_.value; }
    T& operator*() const { return own_.value; }

private:
    static constexpr std::size_t always_kept_bytes = 8 << 20;
    static constexpr int patience = 64;

    struct Tracked {
        T value;
        std::size_t most_used = 0;
        int oversized_calls = 0;  // in a row
    };

    struct Kept {
        Tracked tracked;

        Kept() = default;
        Kept(const Kept&) = delete;
        Kept& operator=(const Kept&) = delete;
        ~Kept() { thread_is_ending = true; }
    };

    static Tracked& of_this_thread() {
        thread_local Kept kept;
        return kept.tracked;
    }

    // Destructors and atexit handlers may still make calls after the thread's T has gone.
    static inline thread_local bool thread_is_ending = false;
    std::optional<Tracked> spare_;
    Tracked& own_ = thread_is_ending ? spare_.emplace(Tracked{}) : of_this_thread();
};

}  // namespace wavegemm::host
