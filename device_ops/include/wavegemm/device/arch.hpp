// The vocabulary that differs between GPU makers. Builtins, PTX and target macros appear only under arch/.
#pragma once

#if defined(__CUDACC__)
#include "wavegemm/device/arch/nvidia.hpp"  // IWYU pragma: export
#else
#include "wavegemm/device/arch/amd.hpp"  // IWYU pragma: export
#endif
