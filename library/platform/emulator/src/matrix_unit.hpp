#pragma once

#include <span>

#include "wavegemm/emulator/machine.hpp"

namespace wavegemm::emulator {

/// Executes one matrix instruction on a whole wave's registers.
void run_matrix_instruction(std::span<const MatrixOperands* const> lanes, Isa isa);

}  // namespace wavegemm::emulator
