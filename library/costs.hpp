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
inline constexpr float launch = 2250;
inline constexpr float making_jobs = 2070;
inline constexpr float summing_slices = 6700, partial_byte = 0.152F;
inline constexpr float reshaping = 6000, reshaping_passes = 1.8F;  // over its bytes, at the rate of the memory
inline constexpr float lone_share = 0.477F;        // of its time among others, that a workgroup takes alone
inline constexpr float tail_share = 0.114F;        // of the longest one's time, in which the GPU runs empty
inline constexpr float last_round_share = 0.343F;  // of the places that a last round of workgroups leaves empty

// A wave's epilogue on one staged block, each step of a chain there, and stores of single elements.
inline constexpr float block_latency = 1380, chain_latency = 1680, narrow_latency = 2050;

// The tiled and streaming families.
inline constexpr float tile_latency = 3510;  // finding a tile, and its first loads
inline constexpr float load_latency = 551;   // a step's, shared between the steps in flight
inline constexpr float loaded_byte = 0.0128F;
inline constexpr ByAccess register_byte{0.0143F, 0.0251F, 0.0179F, 0.0347F};  // of a tile that passes through them
inline constexpr float weight = 0.06F;                                        // dequantising one
inline constexpr float exposed_share = 0.63F;  // of the multiplying, that does not hide behind the rest

// A relay: a tile, a step, and for each element of C the same three as above.
inline constexpr float relay_tile = 882, relay_step = 444;
inline constexpr float relay_element = 0.0767F, relay_chain = 0.0986F, relay_narrow = 0.107F;

// The fitted family.
inline constexpr float job_latency = 719, job_of_wave = 138;
inline constexpr std::array stage_latency{6910.F, 3760.F};  // with one stage, and with more
inline constexpr float atom_step_latency = 150;
inline constexpr ByAccess copied_byte{0.00284F, 0.00757F, 0.00284F, 0.00757F};
inline constexpr float chunk_byte = 0.0004F, shifted_byte = 0.0202F, single_element = 0.0317F;  // that a wave gathers
inline constexpr float fitted_exposed_share = 0.403F;

// The small family: a workgroup, a byte of its matrices, and a wave's round of blocks.
inline constexpr float small_latency = 1500, flat_byte = 0.033F, round = 62.9F;
// A round's step on inner products: by type, for an operand whose quads are not aligned, and for a bank conflict.
inline constexpr float f32_step = 15.5F, bf16_step = 38, byte_step = 9.14F, narrow_step = 6.42F, conflict_step = 2.44F;
// A block on a matrix atom, and its step: always, for a shifted operand, for each load of a word, and for a conflict.
inline constexpr float atom_block = 15.9F, atom_step = 13.3F, shifted_step = 11.3F, element_step = 3.72F,
                       atom_conflict = 4.67F;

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
