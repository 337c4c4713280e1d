// The compiled kernels, by the targets that they were compiled for.
#pragma once

#include <hip/hip_runtime_api.h>

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

#include "library/instances.hpp"

namespace wavegemm::library {

struct LaunchShape {
    std::uint32_t workgroups;
    int threads;
    int lds_bytes;
};

/// Launches one kernel. `argument` points to its one argument.
using Launcher = hipError_t (*)(void* argument, LaunchShape shape, hipStream_t stream);

/// The argument of the kernel that copies its own argument to device memory.
struct Parcel {
    std::byte* to;
    std::uint32_t words;
    std::array<std::uint32_t, 1000> content;  // HIP allows 4 KiB of arguments
};

/// The workgroup size of the kernels that are not instances.
inline constexpr int support_threads = 256;

struct Kernels {
    std::array<std::array<Launcher, max_instances>, device::inputs_count> gemm;  // by inputs and table row
    Launcher split_sum_f32, split_sum_s32;                                       // take a device::Launch, as those do
    Launcher pack;                                                               // takes a device::PackJob
    Launcher deliver;                                                            // takes a Parcel
};

/// The record that kernel files fill in as they are loaded. `targets` is a list separated by spaces.
Kernels& kernels_built_for(std::string_view targets);

/// Null if the build has no code for the target.
const Kernels* find_kernels(std::string_view target);

std::string built_targets();

}  // namespace wavegemm::library
