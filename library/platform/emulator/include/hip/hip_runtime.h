// HIP's kernel language for a host compiler. A file with kernels is compiled for one target at a time, with that
// target's macros: wavegemm_hip_sources() in CMake does it.
#pragma once

#include <hip/hip_runtime_api.h>

#ifdef __amdgcn_processor__

#include <cmath>
#include <tuple>
#include <type_traits>

#include "wavegemm/emulator/builtins.hpp"
#include "wavegemm/emulator/machine.hpp"

#define __global__
#define __device__
#define __host__
#define __forceinline__ inline
#define __launch_bounds__(...)
#define __shared__ static  // workgroups run one after another
#define HIP_DYNAMIC_SHARED(type, name) auto* const name = static_cast<type*>(::wavegemm::emulator::dynamic_lds);

#define WAVEGEMM_OBSERVE_GLOBAL(kind, address, bytes) \
    ::wavegemm::emulator::observe_global(::wavegemm::emulator::Access::kind, address, bytes)
#define WAVEGEMM_OBSERVE_LDS(kind, offset, bytes) \
    ::wavegemm::emulator::observe_lds(::wavegemm::emulator::Access::kind, offset, bytes)

using wavegemm::emulator::blockDim;
using wavegemm::emulator::blockIdx;
using wavegemm::emulator::gridDim;
using wavegemm::emulator::threadIdx;

inline void __syncthreads() {
    __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
    __builtin_amdgcn_s_barrier();
}

namespace wavegemm::emulator {

/// Binds a kernel to copies of its arguments, as a launch does.
template <class... Parameters>
Kernel bind(const char* target, void (*function)(Parameters...), std::type_identity_t<Parameters>... arguments) {
    const auto copies = std::make_shared<const std::tuple<Parameters...>>(arguments...);
    Kernel kernel{
        .target = target, .body = [function, copies] { std::apply(function, *copies); }, .first_argument = {}};
    if constexpr (sizeof...(Parameters) > 0) kernel.first_argument = std::as_bytes(std::span(&std::get<0>(*copies), 1));
    return kernel;
}

}  // namespace wavegemm::emulator

#define hipLaunchKernelGGL(function, grid, block, lds_bytes, stream, ...)                                              \
    static_cast<void>(::wavegemm::emulator::launch(                                                                    \
        ::wavegemm::emulator::bind(__amdgcn_processor__, function __VA_OPT__(, ) __VA_ARGS__), grid, block, lds_bytes, \
        stream))

/// A host function cannot be called through an untyped address, so this takes an object whose `function` is a kernel of
/// one argument.
template <class Address>
static hipError_t hipLaunchKernel(Address address, dim3 grid, dim3 block, void** arguments, size_t lds_bytes,
                                  hipStream_t stream) {
    const auto bound = []<class Argument>(void (*function)(Argument), void* argument) {
        return wavegemm::emulator::bind(__amdgcn_processor__, function, *static_cast<Argument*>(argument));
    };
    return wavegemm::emulator::launch(bound(address.function, arguments[0]), grid, block, lds_bytes, stream);
}

#endif
