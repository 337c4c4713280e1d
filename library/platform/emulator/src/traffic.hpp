// Counts global transactions and LDS bank conflicts.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <unordered_set>
#include <vector>

#include "wavegemm/emulator/inspect.hpp"
#include "wavegemm/emulator/machine.hpp"

namespace wavegemm::emulator {

/// Lanes run one after another, so their accesses must be put back together: between two operations of a wave, each
/// lane's nth access of one kind counts as one instruction. That is exact unless a lane skips one and makes a later
/// one.
class Traffic {
public:
    struct Kind {
        bool lds;
        Access access;
        std::size_t bytes;

        auto operator<=>(const Kind&) const = default;
    };

    void record(Kind kind, int lane, std::uintptr_t address) { addresses_[kind][lane].push_back(address); }

    /// Adds what the wave has done since the last call.
    void settle(Isa isa, Counters& counters);

    void end_workgroup(Counters& counters);

private:
    std::unordered_set<std::uintptr_t> read_, written_;  // the workgroup's segments
    std::map<Kind, std::array<std::vector<std::uintptr_t>, 64>> addresses_;
};

}  // namespace wavegemm::emulator
