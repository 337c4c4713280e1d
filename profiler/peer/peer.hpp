// The vendor's BLAS on the same workload.
#pragma once

#include <optional>
#include <string>

#include "profiler/workload.hpp"

namespace wavegemm::profiler {

struct PeerTime {
    double us;
    std::string method;
};

/// The fastest of the ways that give a right result. Nothing if there is none, or if the build has no vendor BLAS.
std::optional<PeerTime> time_peer(const Workload& workload);

}  // namespace wavegemm::profiler
