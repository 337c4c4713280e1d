// Results as a table for people and as JSON Lines for programs.
#pragma once

#include <span>
#include <string>

#include "profiler/bench.hpp"

namespace wavegemm::profiler {

class Table {
public:
    explicit Table(std::span<const Workload> workloads);

    [[nodiscard]] std::string header() const;
    [[nodiscard]] std::string row(const Workload& workload, const Result& result) const;

    /// For each class, the geometric mean of the peer's time over the plan's. `results` are in the workloads' order.
    [[nodiscard]] std::string summary(std::span<const Result> results) const;

private:
    std::span<const Workload> workloads_;
    std::size_t name_width_ = 8;
};

/// A name with its control characters escaped, for a terminal.
std::string printable(const std::string& text);

std::string json_line(const Workload& workload, const Result& result, const std::string& device);

}  // namespace wavegemm::profiler
