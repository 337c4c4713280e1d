#pragma once

#include "library/kernels.hpp"
#include "wavegemm/device/arch.hpp"

namespace wavegemm::library::inline WAVEGEMM_TARGET {

/// The kernel's Launcher.
template <auto Kernel>
hipError_t launch(void* argument, device::LaunchShape shape, hipStream_t stream) {
    return device::arch::launch(Kernel, argument, shape, stream);
}

}  // namespace wavegemm::library::inline WAVEGEMM_TARGET
