#include "profiler/peer/peer.hpp"

namespace wavegemm::profiler {

std::optional<PeerTime> time_peer(const Workload& /*workload*/) { return std::nullopt; }

}  // namespace wavegemm::profiler
