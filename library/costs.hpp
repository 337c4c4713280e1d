// The cost model's constants, in cycles of one compute unit. They are a least-squares fit to the times of every
// instance, with several splits of K, on 649 workloads on an H100.
#pragma once

#include <array>
#include <cmath>

#include "library/instances.hpp"

namespace wavegemm::library::cost {

// A `latency` is the time that a workgroup holds its place on the unit, so those that fit there share it. The rest
// is throughput. An array is by `Access`.
enum Access { along_aligned, along_unaligned, across_aligned, across_unaligned };
using ByAccess = std::array<float, 4>;

// A whole launch.
inline constexpr float launch = 4580;
inline constexpr float making_jobs = 2640;
inline constexpr float summing_slices = 6630, partial_byte = 0.159F;
inline constexpr float reshaping = 7850, reshaping_passes = 2.14F;  // over its bytes, at the rate of the memory
inline constexpr float lone_share = 0.495F;        // of its time among others, that a workgroup takes alone
inline constexpr float tail_share = 0.138F;        // of the longest one's time, in which the GPU runs empty
inline constexpr float last_round_share = 0.347F;  // of the places that a last round of workgroups leaves empty

// A wave's epilogue on one staged block, each step of a chain there, and stores of single elements.
inline constexpr float block_latency = 91.9F, chain_latency = 1380, narrow_latency = 1600;
inline constexpr float slow_step =
    1;  // what a step that reads a matrix, or a smooth activation, takes more than others

// The tiled and streaming families.
inline constexpr float tile_latency = 4150;  // finding a tile, and its first loads
inline constexpr float load_latency = 386;   // a step's, shared between the steps in flight
inline constexpr float packing_tile = 1;     // it only settles ties
inline constexpr float loaded_byte = 0.0126F;
inline constexpr ByAccess register_byte{0.0156F, 0.0273F, 0.02F, 0.0356F};  // of a tile that passes through them
inline constexpr float copied_word = 0.02F;
inline constexpr float weight = 0.0762F;        // dequantising one
inline constexpr float exposed_share = 0.607F;  // of the multiplying, that does not hide behind the rest

// Feed::tensor: alone, in pairs, and with finishers.
struct Tensor {
    float tile;
    float multiply;                               // a step's, for each position and group of waves
    float step, row;                              // its copies
    float patch, chain, slow_step, byte, narrow;  // the epilogue on a line or a position: as above, and a byte of C
    float overlap;                                // of the shorter of the epilogue and the steps
};
inline constexpr std::array<Tensor, 3> tensor{{
    {1280, 2.04F, 532, 1.43F, 2.66F, 8.13F, 1.95F, 2.44F, 9.51F, 0.107F},
    {1250, 2.2F, 648, 0.828F, 1.82F, 7.35F, 2.32F, 2.83F, 10.4F, 0.178F},
    {716, 1.58F, 585, 0.952F, 9.07F, 9.59F, 1.75F, 2.82F, 15.2F, 0.518F},
}};
inline constexpr float second_group = 0.765F;  // what it adds to the first's epilogue
inline constexpr float making_maps = 4830;
inline constexpr float piece_share = 0.434F;   // of a tile's time, that cutting it does not divide
inline constexpr float uneven_share = 0.118F;  // of what the longest tile takes more than the mean

// The fitted family.
inline constexpr float job_latency = 3050, job_of_wave = 46.8F;
inline constexpr std::array stage_latency{565.F, 370.F};  // with one stage, and with more
inline constexpr float atom_step_latency = 36.8F;
inline constexpr ByAccess copied_byte{0.0197F, 0.0299F, 0.0233F, 0.0242F};
inline constexpr float chunk_byte = 0.00523F, shifted_byte = 0.0234F, single_element = 0.039F;  // that a wave gathers
inline constexpr float fitted_exposed_share = 0.521F;

// The small family.
struct Small {
    float latency, byte;     // a workgroup, and a byte of its matrices
    float round;             // a wave's round of blocks
    float block, atom_step;  // a block on a matrix atom, and its step
};
inline constexpr Small chained{.latency = 1180, .byte = 0.0256F, .round = 55.1F, .block = 48.4F, .atom_step = 8.18F};
inline constexpr Small plain{.latency = 1610, .byte = 0.0168F, .round = 27.8F, .block = 30, .atom_step = 14.2F};
inline constexpr float round_step = 22.8F, block_step = 20.9F;  // a step of the chain, for a round and for a block
inline constexpr float f32_atom_step = 2.12F;                   // takes the place of either
// A round's step on inner products: by type, for an operand whose quads are not aligned, and for a bank conflict.
inline constexpr float f32_step = 14.4F, bf16_step = 29.9F, byte_step = 13, narrow_step = 7.46F, conflict_step = 2.45F;
// An operand's fragment for a matrix atom: if it is shifted, for each load of a word, and for a conflict.
inline constexpr float shifted_step = 9.44F, element_step = 2.09F, atom_conflict = 0.619F;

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

inline float reshaped_byte(Architecture architecture) { return reshaping_passes / memory_rate(architecture); }

constexpr float real(int value) { return static_cast<float>(value); }

/// How costs that overlap combine: near the largest, and more where they are close.
inline float soft_maximum(float x, float y, float z) {
    const auto fourth = [](double value) { return value * value * (value * value); };
    return static_cast<float>(std::sqrt(std::sqrt(fourth(x) + fourth(y) + fourth(z))));
}

}  // namespace wavegemm::library::cost
