// The cost of a product with Feed::tensor.
#pragma once

#include "library/batch.hpp"
#include "library/tally.hpp"

namespace wavegemm::library {

/// Fills in the row, for tiles of the size `fitted`.
void tally_tensor(const Instance& instance, float resident, device::Grid fitted, const Problem& problem, int row,
                  Tally& tally);

}  // namespace wavegemm::library
