#pragma once

#include "library/gpu.hpp"
#include "wavegemm/device/pack_job.hpp"

namespace wavegemm::library {

constexpr std::int64_t reordered_bytes(std::int64_t k, std::int64_t n, int element_bits) {
    return device::reordered_ld(k, element_bits) * element_bits / 8 * n;
}

void reorder(const Gpu& gpu, device::PackJob job, hipStream_t stream);

}  // namespace wavegemm::library
