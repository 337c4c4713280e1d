// Seeded random workloads, for measuring shapes that nothing was tuned on.
#pragma once

#include <ostream>
#include <string>
#include <vector>

namespace wavegemm::profiler {

std::vector<std::string> drawable_classes();

/// Writes `count` lines of a workload file, going round the `wanted` classes. Each moves at least 30 MB.
/// Types, orders and transposes are all drawn. A seed gives the same lines on every machine.
void draw_workloads(const std::vector<std::string>& wanted, int count, unsigned seed, std::ostream& file);

}  // namespace wavegemm::profiler
