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
inline constexpr float launch = 5120;
inline constexpr float making_jobs = 1900;
inline constexpr float summing_slices = 7850, partial_byte = 0.143F;
inline constexpr float reshaping = 5910, reshaping_passes = 2.17F;  // over its bytes, at the rate of the memory
// The time for the bytes, over that at the memory's rate: through registers, straight, by the engine, fitted and small.
inline constexpr std::array<float, 5> memory_pace{0.97F, 0.999F, 1.08F, 1.05F, 0.995F};
inline constexpr float lone_share = 0.511F;        // of its time among others, that a workgroup takes alone
inline constexpr float tail_share = 0.129F;        // of the longest one's time, in which the GPU runs empty
inline constexpr float last_round_share = 0.337F;  // of the places that a last round of workgroups leaves empty

// A wave's epilogue on one staged block, each step of a chain there, and stores of single elements.
inline constexpr float block_latency = 32.9F, chain_latency = 1130, narrow_latency = 2000;
inline constexpr float slow_step = 0.88F;  // more, for one that reads a matrix or is a smooth activation

// The tiled and streaming families.
inline constexpr float tile_latency = 4390;  // finding a tile, and its first loads
inline constexpr float load_latency = 509;   // a step's, shared between the steps in flight
inline constexpr float packing_tile = 1;     // it only settles ties
inline constexpr float loaded_byte = 0.0129F;
inline constexpr ByAccess register_byte{0.0138F, 0.0245F, 0.0173F, 0.0338F};  // of a tile that passes through them
inline constexpr float copied_word = 0.0663F;
inline constexpr float weight = 0.0788F;        // dequantising one
inline constexpr float exposed_share = 0.587F;  // of the multiplying, that does not hide behind the rest

// Feed::tensor: alone, in pairs, and with finishers.
struct Tensor {
    float tile;
    float multiply;                               // a step's, for each position and group of waves
    float step, row;                              // its copies
    float patch, chain, slow_step, byte, narrow;  // the epilogue on a line or a position: as above, and a byte of C
    float overlap;                                // of the shorter of the epilogue and the steps
};
inline constexpr std::array<Tensor, 3> tensor{{
    {1440, 1.99F, 417, 1.52F, 5.32F, 11.5F, 2.4F, 1.57F, 10.9F, 0.059F},
    {1320, 2.12F, 532, 0.791F, 4.76F, 9.94F, 2.8F, 2.21F, 13.5F, 0.192F},
    {606, 1.75F, 469, 1.18F, 14.7F, 10.9F, 0.72F, 1.81F, 14.6F, 0.446F},
}};
inline constexpr float second_group = 0.617F;  // what it adds to the first's epilogue
inline constexpr float making_maps = 4620, dealt_partial_byte = 0.191F;
inline constexpr float piece_share = 0.521F;   // of a tile's time, that cutting it does not divide
inline constexpr float uneven_share = 0.131F;  // of what the longest tile takes more than the mean

// The fitted family.
inline constexpr float job_latency = 3140, job_of_wave = 52.9F;
inline constexpr std::array stage_latency{449.F, 354.F};  // with one stage, and with more
inline constexpr float atom_step_latency = 17.8F;
inline constexpr ByAccess copied_byte{0.0194F, 0.0267F, 0.0195F, 0.0222F};
inline constexpr float chunk_byte = 0.0063F, shifted_byte = 0.0259F, single_element = 0.0416F;  // that a wave gathers
inline constexpr float fitted_exposed_share = 0.524F;

// The small family.
struct Small {
    float latency, byte;     // a workgroup, and a byte of its matrices
    float round;             // a wave's round of blocks
    float block, atom_step;  // a block on a matrix atom, and its step
};
inline constexpr Small chained{.latency = 702, .byte = 0.0243F, .round = 60.6F, .block = 39.2F, .atom_step = 11.2F};
inline constexpr Small plain{.latency = 1130, .byte = 0.015F, .round = 35.9F, .block = 31.1F, .atom_step = 13.7F};
inline constexpr float round_step = 28, block_step = 23.9F;  // a step of the chain, for a round and for a block
inline constexpr float f32_atom_step = 1.02F;                // takes the place of either
// A round's step on inner products: by type, for an operand whose quads are not aligned, and for a bank conflict.
inline constexpr float f32_step = 16.5F, bf16_step = 31.3F, byte_step = 13.8F, narrow_step = 7.47F,
                       conflict_step = 2.83F;
// An operand's fragment for a matrix atom: if it is shifted, for each load of a word, and for a conflict.
inline constexpr float shifted_step = 11.4F, element_step = 2.46F, atom_conflict = 0.989F;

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
