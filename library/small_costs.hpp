// The cost of a product in the small family.
#pragma once

#include "library/batch.hpp"
#include "library/tally.hpp"

namespace wavegemm::library {

/// Fills in the row of a product that fits the instance, of which a unit holds `resident` workgroups.
void tally_small(const Instance& instance, float resident, const Problem& problem, int row, Tally& tally);

}  // namespace wavegemm::library
