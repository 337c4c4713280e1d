// The kernel for Feed::tensor, which only Hopper's table uses.
#pragma once

#include "wavegemm/device/arch.hpp"
#include "wavegemm/device/instance.hpp"

#if defined(__CUDACC__)
#include "wavegemm/device/arch/hopper_gemm.hpp"
#else
namespace wavegemm::device::inline WAVEGEMM_TARGET {

template <Instance I, Inputs In>
class TensorGemm;

}  // namespace wavegemm::device::inline WAVEGEMM_TARGET
#endif
