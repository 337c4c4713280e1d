// Runs checked calls whose operands may be in any memory. Both functions throw a Fault or a library::Failure.
#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include "wavegemm/wavegemm.h"

namespace wavegemm::aocl {

/// Without a stream, a call runs on the null stream and waits for its results.
using Ordering = std::optional<hipStream_t>;

/// `done` counts the groups that are finished, or enqueued, whether or not it throws.
void run_groups(std::span<const wavegemm_group> groups, Ordering ordering, std::size_t& done);

void run_reorder(wavegemm_order order, wavegemm_matrix b, std::int64_t k, std::int64_t n, void* reordered,
                 Ordering ordering);

}  // namespace wavegemm::aocl
