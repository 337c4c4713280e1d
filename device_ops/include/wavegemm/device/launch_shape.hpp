#pragma once

#include <cstdint>

namespace wavegemm::device {

struct LaunchShape {
    std::uint32_t workgroups;
    int threads;
    int lds_bytes;
    int together = 1;  // workgroups that run side by side and share their LDS, which only NVIDIA has
};

}  // namespace wavegemm::device
