// Which operands can be copied from global memory straight to LDS.
#pragma once

#include "wavegemm/device/instance.hpp"

namespace wavegemm::device {

/// Straight copies take leading dimensions below this, so that a wave's lines are within a 32-bit offset.
inline constexpr std::int64_t copied_ld_limit = 1 << 25;

/// Whether straight copies of aligned chunks give tiles that the instance's atom can read.
constexpr bool takes_direct_copies(const Instance& instance, Inputs inputs, bool along_k) {
    if (instance.atom == AtomId::mfma && instance.feed == Feed::direct) return along_k || element_bytes(inputs) <= 2;
    if (instance.atom == AtomId::mma_sync && instance.feed == Feed::direct)
        return along_k || element_bytes(inputs) >= 2;
    return along_k || (instance.atom >= AtomId::mma_sync && element_bytes(inputs) == 2 && !has_nibbles(inputs));
}

/// Whether it also copies word by word, and so at any alignment. An f32 tile takes long enough to multiply for that.
constexpr bool copies_words(const Instance& instance, Inputs inputs) {
    return instance.atom == AtomId::mma_sync && instance.feed == Feed::direct && inputs == Inputs::f32;
}

}  // namespace wavegemm::device
