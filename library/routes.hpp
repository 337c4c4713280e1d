// The host's part in planning a routed product: room and grids for any rows that fit its capacity.
#pragma once

#include "library/schedule.hpp"
#include "library/selection.hpp"

namespace wavegemm::library {

/// Adds its launches after all others.
void add_route(Schedule& schedule, std::uint32_t product, const Problem& problem, const Choice& choice, const Gpu& gpu);

}  // namespace wavegemm::library
