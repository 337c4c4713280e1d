#include "library/kernels/gemm.hpp"

namespace {
[[maybe_unused]] const bool registered = wavegemm::library::register_gemm<wavegemm::device::Inputs::f16_s4>();
}  // namespace
