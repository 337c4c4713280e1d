// The cost model's constants, in cycles of one compute unit. They are a least-squares fit to the times of every
// instance, with several splits of K, on 1,036 workloads on an H100.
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
inline constexpr float launch = 5360;
inline constexpr float making_jobs = 2740;
inline constexpr float summing_slices = 8430, partial_byte = 0.164F;
inline constexpr float reshaping = 6080, reshaping_passes = 2.18F;  // over its bytes, at the rate of the memory
inline constexpr float lone_share = 0.516F;        // of its time among others, that a workgroup takes alone
inline constexpr float tail_share = 0.126F;        // of the longest one's time, in which the GPU runs empty
inline constexpr float last_round_share = 0.348F;  // of the places that a last round of workgroups leaves empty

// A wave's epilogue on one staged block, each step of a chain there, and stores of single elements.
inline constexpr float block_latency = 80.4F, chain_latency = 1040, narrow_latency = 2060;
inline constexpr float slow_step = 1;  // more, for one that reads a matrix or is a smooth activation

// The tiled and streaming families.
inline constexpr float tile_latency = 4440;  // finding a tile, and its first loads
inline constexpr float load_latency = 407;   // a step's, shared between the steps in flight
inline constexpr float packing_tile = 1;     // it only settles ties
inline constexpr float loaded_byte = 0.0135F;
inline constexpr ByAccess register_byte{0.0147F, 0.0259F, 0.0178F, 0.035F};  // of a tile that passes through them
inline constexpr float copied_word = 0.067F;
inline constexpr float weight = 0.0827F;        // dequantising one
inline constexpr float exposed_share = 0.577F;  // of the multiplying, that does not hide behind the rest

// Feed::tensor: alone, in pairs, and with finishers.
struct Tensor {
    float tile;
    float multiply;                               // a step's, for each position and group of waves
    float step, row;                              // its copies
    float patch, chain, slow_step, byte, narrow;  // the epilogue on a line or a position: as above, and a byte of C
    float overlap;                                // of the shorter of the epilogue and the steps
};
inline constexpr std::array<Tensor, 3> tensor{{
    {1400, 1.86F, 400, 1.66F, 3.9F, 10.7F, 2.62F, 1.89F, 11, 0.0913F},
    {1290, 2.03F, 505, 1, 3.3F, 9.22F, 2.96F, 2.47F, 12.2F, 0.189F},
    {644, 1.77F, 456, 1.23F, 13.1F, 9.97F, 0.994F, 2.34F, 14.6F, 0.486F},
}};
inline constexpr float second_group = 0.756F;  // what it adds to the first's epilogue
inline constexpr float making_maps = 5510;
inline constexpr float piece_share = 0.467F;   // of a tile's time, that cutting it does not divide
inline constexpr float uneven_share = 0.119F;  // of what the longest tile takes more than the mean

// The fitted family.
inline constexpr float job_latency = 2610, job_of_wave = 87.9F;
inline constexpr std::array stage_latency{671.F, 279.F};  // with one stage, and with more
inline constexpr float atom_step_latency = 50;
inline constexpr ByAccess copied_byte{0.02F, 0.0274F, 0.0197F, 0.0227F};
inline constexpr float chunk_byte = 0.0052F, shifted_byte = 0.0253F, single_element = 0.0407F;  // that a wave gathers
inline constexpr float fitted_exposed_share = 0.503F;

// The small family.
struct Small {
    float latency, byte;     // a workgroup, and a byte of its matrices
    float round;             // a wave's round of blocks
    float block, atom_step;  // a block on a matrix atom, and its step
};
inline constexpr Small chained{.latency = 1020, .byte = 0.0211F, .round = 63.7F, .block = 40.8F, .atom_step = 10.7F};
inline constexpr Small plain{.latency = 1200, .byte = 0.0138F, .round = 36.4F, .block = 31.8F, .atom_step = 13.5F};
inline constexpr float round_step = 23.8F, block_step = 22.6F;  // a step of the chain, for a round and for a block
inline constexpr float f32_atom_step = 1.69F;                   // takes the place of either
// A round's step on inner products: by type, for an operand whose quads are not aligned, and for a bank conflict.
inline constexpr float f32_step = 18, bf16_step = 30.5F, byte_step = 13.1F, narrow_step = 7.65F, conflict_step = 2.77F;
// An operand's fragment for a matrix atom: if it is shifted, for each load of a word, and for a conflict.
inline constexpr float shifted_step = 11.1F, element_step = 2.35F, atom_conflict = 0.891F;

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
