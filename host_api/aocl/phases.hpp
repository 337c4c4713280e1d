// AOCL-DLP runs a call's groups one after another, so a group may read, or add to, what an earlier one wrote. The
// native API runs them all at once. This finds where a call must be cut for the two to agree.
#pragma once

#include <span>
#include <vector>

#include "wavegemm/wavegemm.h"

namespace wavegemm::aocl {

/// Consecutive runs of groups in which none touches another's C. There is one for nearly every real call.
std::vector<std::span<const wavegemm_group>> independent_phases(std::span<const wavegemm_group> groups);

}  // namespace wavegemm::aocl
