#include "library/kernels/gemm.hpp"

namespace {
[[maybe_unused]] const bool registered = wavegemm::library::register_gemm<wavegemm::device::Inputs::bf16_s4>();
}  // namespace
