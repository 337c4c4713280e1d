// The instructions of a loop, by kind.
#pragma once

#include "test/audit/load_loops.hpp"

namespace wavegemm::audit {

struct Mix {
    explicit Mix(const Trip& trip);

    int matrix = 0, vector = 0, lds = 0, global = 0, scalar = 0;  // waits, barriers and the branch are scalar
    int products = 0;                                             // that the matrix instructions add up
    int longest_burst = 0;  // of LDS and global accesses, with no matrix instruction between

    // Of the accesses. Narrow ones move less than 16 bytes a lane, and do not include the transposed reads.
    int lds_writes = 0, transposed_reads = 0, copies_to_lds = 0;
    int narrow_writes = 0, narrow_reads = 0;

    [[nodiscard]] int others() const { return vector + lds + global + scalar; }
};

/// The loops that multiply and have no branch inside, from the fewest transposes to the most.
std::vector<Trip> tight_loops(const std::vector<Trip>& loops);

/// A kernel's tight loops. Failing those, the first that loads as it multiplies, or else its busiest.
std::vector<Trip> hot_loops(const std::vector<Block>& blocks, const std::vector<Trip>& loops);

}  // namespace wavegemm::audit
