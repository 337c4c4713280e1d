// Where the platform allows it, a kernel starts while the one ahead of it in the stream still runs. It calls these
// three in order, and waits in the one that its launch names.
#pragma once

#include "wavegemm/device/arch.hpp"
#include "wavegemm/device/table_access.hpp"
#include "wavegemm/device/work_table.hpp"

namespace wavegemm::device::inline WAVEGEMM_TARGET {

WAVEGEMM_DEVICE void before_table(const Launch& launch) {
    if (launch.turn == Turn::before_table) arch::wait_for_turn();
}

/// From here on, all that was ahead of the call has ended, and the next kernel may start.
WAVEGEMM_DEVICE void before_operands(const Launch& launch) {
    if (launch.turn == Turn::before_operands) arch::wait_for_turn();
    arch::let_next_start();
}

/// Whether the workgroup has no tile, and must now end.
WAVEGEMM_DEVICE bool is_idle(const Launch& launch, const Work& work) {
    if (work.product != no_product) return false;
    before_operands(launch);
    return true;
}

/// A kernel must not end before the one ahead of it, as the next waits only for this one.
WAVEGEMM_DEVICE void before_end(const Launch& launch) {
    if (launch.turn == Turn::before_end && blockIdx.x == gridDim.x - 1) arch::wait_for_turn();
}

}  // namespace wavegemm::device::inline WAVEGEMM_TARGET
