// The instructions of a loop, by kind.
#pragma once

#include <optional>

#include "test/audit/load_loops.hpp"

namespace wavegemm::audit {

struct Mix {
    explicit Mix(const Trip& trip);

    int matrix = 0, vector = 0, lds = 0, global = 0, scalar = 0;  // waits, barriers and the branch are scalar
    int longest_burst = 0;  // of LDS and global accesses, with no matrix instruction between

    [[nodiscard]] int others() const { return vector + lds + global + scalar; }
};

/// The shortest of the loops that multiply and have no branch inside. Layouts that need transposing have longer ones.
std::optional<Trip> tightest_loop(const std::vector<Trip>& loops);

}  // namespace wavegemm::audit
