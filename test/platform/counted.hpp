#pragma once

#include <functional>

#include "wavegemm/emulator/inspect.hpp"

namespace wavegemm::test {

/// All that the emulator counts while `action` runs.
inline emulator::Counters counted(const std::function<void()>& action) {
    emulator::take_counters();
    emulator::count_traffic(true);
    action();
    emulator::count_traffic(false);
    return emulator::take_counters();
}

}  // namespace wavegemm::test
