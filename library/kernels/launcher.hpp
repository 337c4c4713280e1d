#pragma once

#include "library/kernels.hpp"
#include "wavegemm/device/arch.hpp"

namespace wavegemm::library::inline WAVEGEMM_TARGET {

/// HIP takes a kernel's untyped address. Converting only at the call lets a CPU model of HIP see the kernel's type.
template <class Function>
struct KernelAddress {
    Function* function;

    operator const void*() const { return reinterpret_cast<const void*>(function); }
};

/// hipLaunchKernel returns its own status, where a <<<>>> launch would mix it with the caller's last error.
template <class Function>
hipError_t launch(Function* kernel, void* argument, LaunchShape shape, hipStream_t stream) {
    const KernelAddress<Function> address{kernel};
    if (device::arch::architecture == Architecture::nvidia && shape.lds_bytes > 48 * 1024) {
        const hipError_t status =
            hipFuncSetAttribute(address, hipFuncAttributeMaxDynamicSharedMemorySize, shape.lds_bytes);
        if (status != hipSuccess) return status;
    }
    return hipLaunchKernel(address, dim3(shape.workgroups), dim3(shape.threads), &argument, shape.lds_bytes, stream);
}

}  // namespace wavegemm::library::inline WAVEGEMM_TARGET
