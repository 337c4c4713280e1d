// What the loops of the pipelined and direct instances may hold. Those take the large products.
#pragma once

#include <array>
#include <string_view>

#include "test/audit/mix.hpp"
#include "wavegemm/device/instance.hpp"

namespace wavegemm::audit {

/// They have a tight loop for each pair of layouts. In the order of `tight_loops`, so many operands run across K.
inline constexpr std::array operands_across_k{0, 1, 1, 2};

constexpr bool has_limits(const device::Instance& i) {
    return i.feed == device::Feed::pipelined || i.feed == device::Feed::direct;
}

/// What is wrong with the loop in which `across` operands run across K, or nothing.
std::string_view fault_of(const device::Instance& i, device::Inputs inputs, int across, const Mix& mix);

}  // namespace wavegemm::audit
