// Translates checked groups into the library's terms. Orders and transposes become strides here.
#pragma once

#include <span>

#include "library/batch.hpp"
#include "wavegemm/wavegemm.h"

namespace wavegemm::host {

constexpr device::Type stored_type(wavegemm_type type) {
    using enum device::Type;
    constexpr std::array types{f32, bf16, f16, s32, s8, u8};
    return types[type - WAVEGEMM_F32];
}

enum class PointerArrays {
    compact,  // one whose pointers are evenly spaced becomes a stride
    verbatim  // the largest table that any pointers can give
};

/// Adds them to the batch, but for the empty ones.
void describe(std::span<const wavegemm_group> groups, PointerArrays arrays, library::Batch& batch);

}  // namespace wavegemm::host
