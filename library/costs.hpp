// The cost model's constants, in cycles of one compute unit. They are a least-squares fit to the times of every
// instance, with several splits of K, on 649 workloads on an H100.
#pragma once

#include <array>

#include "library/instances.hpp"

namespace wavegemm::library::cost {

// A `latency` is the time that a workgroup holds its place on the unit, so those that fit there share it. The rest
// is throughput. An array is by `Access`.
enum Access { along_aligned, along_unaligned, across_aligned, across_unaligned };
using ByAccess = std::array<float, 4>;

// A whole launch.
inline constexpr float launch = 3000;
inline constexpr float making_jobs = 2560;
inline constexpr float summing_slices = 7490, partial_byte = 0.157F;
inline constexpr float reshaping = 4430, reshaping_passes = 1.67F;  // over its bytes, at the rate of the memory
inline constexpr float lone_share = 0.519F;        // of its time among others, that a workgroup takes alone
inline constexpr float tail_share = 0.127F;        // of the longest one's time, in which the GPU runs empty
inline constexpr float last_round_share = 0.314F;  // of the places that a last round of workgroups leaves empty

// A wave's epilogue on one staged block, each step of a chain there, and stores of single elements.
inline constexpr float block_latency = 1050, chain_latency = 1790, narrow_latency = 1810;

// The tiled and streaming families.
inline constexpr float tile_latency = 3860;  // finding a tile, and its first loads
inline constexpr float load_latency = 745;   // a step's, shared between the steps in flight
inline constexpr float packing_tile = 1;     // it only settles ties
inline constexpr float loaded_byte = 0.00942F;
inline constexpr ByAccess register_byte{0.0112F, 0.0204F, 0.0145F, 0.0293F};  // of a tile that passes through them
inline constexpr float weight = 0.0712F;                                      // dequantising one
inline constexpr float exposed_share = 0.608F;  // of the multiplying, that does not hide behind the rest

// Feed::tensor. A step takes the longer of its multiplying, for each position and group of waves, and its copying.
struct Tensor {
    float tile, multiply, step, row;
};
inline constexpr Tensor alone{.tile = 800, .multiply = 2.3F, .step = 100, .row = 2.2F};
inline constexpr Tensor in_pairs{.tile = 800, .multiply = 2.2F, .step = 100, .row = 2};
// A position of a tile's lines in the epilogue, each step of a chain there, a byte of it, and its narrow stores.
inline constexpr float tensor_position = 3, tensor_chain = 5, tensor_byte = 0.5F, tensor_narrow = 5;
inline constexpr float making_maps = 5000;
inline constexpr float piece_share = 0.2F;   // of a tile's time, that cutting it does not divide
inline constexpr float uneven_share = 0.5F;  // of what the longest tile takes more than the mean

// The fitted family.
inline constexpr float job_latency = 2320, job_of_wave = 65.8F;
inline constexpr std::array stage_latency{429.F, 766.F};  // with one stage, and with more
inline constexpr float atom_step_latency = 247;
inline constexpr ByAccess copied_byte{0.0135F, 0.0187F, 0.0135F, 0.0187F};
inline constexpr float chunk_byte = 0.00482F, shifted_byte = 0.0227F, single_element = 0.0344F;  // that a wave gathers
inline constexpr float fitted_exposed_share = 0.42F;

// The small family.
struct Small {
    float latency, byte;     // a workgroup, and a byte of its matrices
    float round;             // a wave's round of blocks
    float block, atom_step;  // a block on a matrix atom, and its step
};
inline constexpr Small chained{.latency = 1050, .byte = 0.0277F, .round = 52.7F, .block = 20.5F, .atom_step = 23};
inline constexpr Small plain{.latency = 1730, .byte = 0.015F, .round = 31.8F, .block = 29.6F, .atom_step = 18.3F};
inline constexpr float round_step = 15, block_step = 12;  // a step of the chain, for a round and for a block
inline constexpr float f32_atom_step = 3.11F;             // takes the place of either
// A round's step on inner products: by type, for an operand whose quads are not aligned, and for a bank conflict.
inline constexpr float f32_step = 22.1F, bf16_step = 35.4F, byte_step = 12.1F, narrow_step = 7.57F,
                       conflict_step = 2.76F;
// An operand's fragment for a matrix atom: if it is shifted, for each load of a word, and for a conflict.
inline constexpr float shifted_step = 7.36F, element_step = 2.38F, atom_conflict = 0.889F;

// These two tables are from the makers' figures.

/// Multiply-adds of a unit in a cycle, with the instructions in use.
constexpr float multiply_rate(Architecture architecture, Inputs inputs, device::AtomId atom) {
    const auto rates = [inputs](float f32, float bits_16, float bits_8) {
        if (is_integer(inputs)) return bits_8;
        return inputs == Inputs::f32 ? f32 : bits_16;
    };
    const bool has_wmma = architecture == Architecture::rdna3 || architecture == Architecture::rdna4;
    if (has_wmma && !shape_of(atom).on_matrix_unit()) return rates(128, 256, 512);
    switch (architecture) {
        case Architecture::gcn: return rates(64, 56, 256);
        case Architecture::cdna2: return rates(128, 512, 512);
        case Architecture::cdna3: return rates(128, 1024, 2048);
        case Architecture::cdna4: return rates(128, 2048, 4096);
        case Architecture::rdna2: return rates(128, 112, 512);
        case Architecture::rdna3: return rates(128, 512, 512);
        case Architecture::rdna4: return rates(128, 1024, 2048);
        case Architecture::nvidia: break;
    }
    return rates(128, 1024, 2048);
}

/// A unit's share of the memory's bandwidth, in bytes a cycle.
constexpr float memory_rate(Architecture architecture) {
    return architecture == Architecture::nvidia || architecture == Architecture::cdna4 ? 12.3F : 8;
}

}  // namespace wavegemm::library::cost
