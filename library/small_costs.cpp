#include "library/small_costs.hpp"

#include <algorithm>
#include <bit>

#include "library/cost_terms.hpp"

namespace wavegemm::library {
namespace {

using device::ceil_div;

constexpr int atom_side = 16;

/// A round's step of four elements along K.
float lane_step(const Problem& problem) {
    const int size = element_bytes(problem.inputs);
    const auto operands = lines_of(problem);
    float cycles = std::array{cost::byte_step, cost::bf16_step, cost::f32_step}[size / 2];
    for (const Lines& lines : operands) cycles += lines.bytes % (4 * size) != 0 ? cost::narrow_step : 0;

    // Neighbouring lanes read rows that are four apart. If those are lines, they may share banks.
    const Lines& by_position = operands[problem.column_major ? 0 : 1];
    if (!by_position.along_k) return cycles;
    const auto [down, across] =
        problem.column_major ? std::pair{problem.n, problem.m} : std::pair{problem.m, problem.n};
    const int lanes = std::min(std::max(ceil_div(across, 4), 32 / ceil_div(down, 4)), 32);
    return cycles + cost::conflict_step * real(ceil_div(lanes << std::countr_zero(by_position.bytes | 32U), 32) - 1);
}

/// Reading one block's operand for a step of 32 bytes along K.
float fragment(const Instance& instance, Inputs inputs, const Lines& lines) {
    const float conflicts = cost::atom_conflict * real((1 << std::countr_zero(lines.bytes | 128U)) / 32);
    if (in_chunks(instance, inputs, lines.access())) return conflicts;
    return conflicts + (lines.along_k ? cost::shifted_step : cost::element_step * 4 / real(element_bytes(inputs)));
}

/// All blocks of one matrix on a matrix atom. Those in a wave's part of C share fragments.
float atom_blocks(const Instance& instance, const Problem& problem, const cost::Small& costs) {
    const auto [a, b] = lines_of(problem);
    const int down = ceil_div(problem.m, atom_side);
    const int across = ceil_div(problem.n, atom_side);
    const float step = real(down * across) * (problem.inputs == Inputs::f32 ? cost::f32_atom_step : costs.atom_step) +
                       real(down * ceil_div(problem.n, instance.wave_n())) * fragment(instance, problem.inputs, a) +
                       real(across * ceil_div(problem.m, instance.wave_m())) * fragment(instance, problem.inputs, b);
    return real(down * across) * (costs.block + chain_of(problem, cost::slow_step) * cost::block_step) +
           real(ceil_div(problem.k * element_bytes(problem.inputs), 32)) * step;
}

}  // namespace

void tally_small(const Instance& instance, float resident, const Problem& problem, int row, Tally& tally) {
    const int together = matrices_together(instance, problem);
    const cost::Small& costs = instance.plain ? cost::plain : cost::chained;
    float cycles = costs.latency / resident + real(together * problem.flat_chunks * device::chunk_bytes) * costs.byte;
    if (const device::AtomShape atom = shape_of(instance.atom); atom.on_matrix_unit()) {
        cycles += real(device::round_up(together, instance.wave_count())) * atom_blocks(instance, problem, costs);
    } else {
        cycles += real(ceil_div(together * lane_blocks(problem), atom.wave_size())) *
                  (costs.round + chain_of(problem, cost::slow_step) * cost::round_step +
                   real(ceil_div(problem.k, 4)) * lane_step(problem) * real(atom.wave_size()) / 32);
    }
    tally.tiles[row] = real(ceil_div(problem.count, together));
    tally.longest[row] = cycles;
    tally.cycles[row] = tally.tiles[row] * cycles;
}

}  // namespace wavegemm::library
