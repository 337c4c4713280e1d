#pragma once

#include "library/gpu.hpp"
#include "wavegemm/device/combine_job.hpp"

namespace wavegemm::library {

void combine(const Gpu& gpu, device::CombineJob job, hipStream_t stream);

}  // namespace wavegemm::library
