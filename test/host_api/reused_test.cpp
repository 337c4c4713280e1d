#include "host_api/reused.hpp"

#include <gtest/gtest.h>

namespace wavegemm::host {
namespace {

struct Memory {
    std::size_t used = 0;
    int calls = 0;

    [[nodiscard]] std::size_t bytes_used() const { return used; }
};

/// Returns how many calls the thread's Memory has served.
int call_using(std::size_t bytes) {
    const Reused<Memory> own;
    own->used = bytes;
    return ++own->calls;
}

TEST(Reused, KeepsWhatCallsStillNeedAndLetsGoOfTheRest) {
    constexpr std::size_t huge = 1 << 30;
    for (int call = 1; call <= 1000; ++call) ASSERT_EQ(call_using(call % 10 == 0 ? huge : 100), call);
    for (int call = 0; call < 64; ++call) call_using(100);
    for (int call = 1; call <= 1000; ++call) ASSERT_EQ(call_using(call == 1 ? 1 << 20 : 100), call);
}

}  // namespace
}  // namespace wavegemm::host
