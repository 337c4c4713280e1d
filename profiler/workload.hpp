// Workload files: one call a line, as a JSON object.
#pragma once

#include <istream>
#include <string>
#include <vector>

#include "harness/recipe.hpp"

namespace wavegemm::profiler {

struct Workload {
    std::string name, category;
    std::vector<harness::Recipe> groups;

    /// Each operand once, and C twice if it is read.
    [[nodiscard]] double bytes() const;
    [[nodiscard]] double operations() const;

    /// All its matrices as one routed group. Throws a std::runtime_error if they cannot share a stack.
    [[nodiscard]] harness::Recipe as_routed() const;
};

/// Throws a std::runtime_error that gives the line and the cause. Nothing is returned from a faulty file.
std::vector<Workload> read_workloads(std::istream& file);

}  // namespace wavegemm::profiler
