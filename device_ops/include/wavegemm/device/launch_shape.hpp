#pragma once

#include <cstdint>

namespace wavegemm::device {

struct LaunchShape {
    std::uint32_t workgroups;
    int threads;
    int lds_bytes;
};

}  // namespace wavegemm::device
