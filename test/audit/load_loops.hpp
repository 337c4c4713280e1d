// Finds the loops that feed a kernel, and how many loads they keep in flight.
#pragma once

#include "test/audit/listing.hpp"

namespace wavegemm::audit {

using Trip = std::vector<Instruction>;

/// The usual trip through each loop that loads 16 bytes a lane: the shortest one that passes all those loads, and the
/// block that multiplies most. The epilogue's loop, which is known by the exponentials of its activations, is left out.
std::vector<Trip> load_loops(const std::vector<Block>& blocks);

/// The innermost loop around the block that multiplies most, with all its branches. It need not load, and is not the
/// epilogue's.
Trip busiest_loop(const std::vector<Block>& blocks);

bool multiplies(const Trip& trip);

/// Its matrix instructions. Failing those, its dot products, or else its multiply-adds.
int multiplications(const Trip& trip);

/// The fewest 16-byte loads that are in flight during any multiplication of repeated trips. In a loop that only copies,
/// it is the most that ever are.
int loads_in_flight(const Trip& trip);

}  // namespace wavegemm::audit
