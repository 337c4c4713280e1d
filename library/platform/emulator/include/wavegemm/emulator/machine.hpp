// What a kernel that was compiled for the host calls in the emulator.
#pragma once

#include <hip/hip_runtime_api.h>

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>

#include "wavegemm/emulator/instructions.hpp"

namespace wavegemm::emulator {

struct Kernel {
    const char* target;  // that it was compiled for
    std::function<void()> body;
    std::span<const std::byte> first_argument;
};

hipError_t launch(Kernel kernel, dim3 grid, dim3 block, std::size_t lds_bytes, hipStream_t stream);

// The running lane's view. One kernel runs at a time.
extern dim3 threadIdx, blockIdx, blockDim, gridDim;
extern void* dynamic_lds;
const void* first_argument();

enum class Access { read, write, constant };  // the last reads a table, through the scalar cache
void observe_global(Access access, const void* address, std::size_t bytes);
void observe_lds(Access access, int offset, std::size_t bytes);

using Chunk = std::array<std::uint32_t, 4>;

/// Words that end past the descriptor's size read as 0. Targets differ on whether the scalar offset counts in that, so
/// it is a fault if it matters.
Chunk read_buffer(Chunk descriptor, std::uint32_t offset, std::uint32_t scalar_offset);

// Each of these returns when the whole wave, or for `barrier` the workgroup, has called it.
void barrier();
void wave_barrier();
std::uint64_t ballot(bool predicate, int wave_size);
int read_first_lane(int value);
int read_lane(int value, int source);

/// One lane's registers for a matrix instruction. `sums` is both input and output.
struct MatrixOperands {
    const MatrixInstruction* instruction;
    const void* a;
    const void* b;
    void* sums;
    bool a_signed, b_signed;
};
void multiply_matrices(MatrixOperands operands);

/// Each lane names 8 bytes of LDS. Those of 16 neighbouring lanes, in their order, are a row-major matrix of 16
/// columns, and each of these lanes gets one column.
std::uint64_t read_transposed(const void* lds, int element_bytes);

/// Starts a copy to the lane's place among the wave's chunks at `lds`. It holds poison until it lands.
void start_copy(std::byte* lds, Chunk data);

/// Lands all but the lane's latest `in_flight` copies. A card counts other loads too, which only lands copies sooner.
void land_copies(std::size_t in_flight);

/// Completes the lane's LDS reads and writes, as they must be at a barrier.
void release_lds();

/// Counts a vector instruction, and fails if the device lacks it.
void execute(const Instruction& instruction);

}  // namespace wavegemm::emulator
