#include "library/kernels/gemm.hpp"

namespace {
[[maybe_unused]] const bool registered = wavegemm::library::register_gemm<wavegemm::device::Inputs::with_zero_points>();
}  // namespace
