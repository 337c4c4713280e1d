// The target's copiers from global memory to LDS: TileCopier for Feed::direct, and RunCopier for the fitted family.
#pragma once

#if defined(__CUDACC__)
#include "wavegemm/device/arch/nvidia_copier.hpp"  // IWYU pragma: export
#else
#include "wavegemm/device/arch/amd_copier.hpp"  // IWYU pragma: export
#endif
