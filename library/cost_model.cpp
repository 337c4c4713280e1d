#include "library/cost_model.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

namespace wavegemm::library {
namespace {

using device::ceil_div;

// A workgroup holds its place on a compute unit for these, so those that fit there share them.
constexpr float tile_latency = 2700;        // finding a tile, and its first loads
constexpr float small_tile_latency = 3000;  // the same in the small family
constexpr float load_latency = 430;         // a step's, shared between the steps in flight
constexpr float block_latency = 840;        // a wave's epilogue on one staged block
constexpr float chain_latency = 1100;       // and each step of a chain there

// Throughput.
constexpr float register_byte_cycles = 0.0113F;   // a byte of a tile that passes through registers
constexpr float fragment_byte_cycles = 0.00175F;  // one that a wave reads from LDS for a matrix instruction
constexpr float loaded_byte_cycles = 0.009F;
constexpr float weight_cycles = 0.072F;      // dequantising one
constexpr float partial_byte_cycles = 0.3F;  // writing it and reading it back
constexpr float exposed_share = 0.55F;       // of the multiplying, that does not hide behind the rest

// The small family, for a wave's round of blocks and each of its steps along K.
constexpr float round_cycles = 35;
constexpr float float_step_cycles = 43, byte_step_cycles = 20, bank_conflict_cycles = 3.7F;

// With nothing else to run.
constexpr float lone_load_latency = 720;
constexpr float lone_block_step_latency = 200;
constexpr float lone_byte_cycles = 0.075F;  // at a unit's share of the memory's bandwidth
constexpr float launch_latency = 2000;
constexpr float slice_latency = 40;  // in the kernel that sums the slices

/// Multiply-adds of a unit in a cycle, with the instructions in use.
float multiply_rate(Architecture architecture, Inputs inputs, device::AtomId atom) {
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

/// How many tiles a size needs, from the reciprocal of their side. It is exact below 2^22, and near enough above.
float tiles_along(float size, float per_side) {
    return static_cast<float>(static_cast<int>((size - 0.5F) * per_side) + 1);
}

/// Each is also all that the ones before it are.
enum Fitness { unaligned, aligned, along_k, narrow };

Fitness fitness_of(const Problem& problem) {
    if (!problem.aligned) return unaligned;
    if (!problem.a_along_k || !problem.b_along_k) return aligned;
    // Beyond this, streaming would read each operand from the cache many times over.
    return std::min(problem.m, problem.n) <= 64 ? narrow : along_k;
}

int blocks_of(const Problem& problem) { return ceil_div(problem.m, 4) * ceil_div(problem.n, 4); }

/// Neighbouring lanes of the small family read rows that are four apart. If those are lines, they may share banks.
int bank_conflicts(const Problem& problem) {
    if (!(problem.column_major ? problem.a_along_k : problem.b_along_k)) return 0;
    const int lanes = std::min(ceil_div(problem.column_major ? problem.m : problem.n, 4), 32);
    const int sharing = 1 << std::countr_zero(static_cast<unsigned>(problem.k * element_bytes(problem.inputs)) | 32U);
    return ceil_div(lanes * sharing, 32) - 1;
}

}  // namespace

int matrices_together(const Instance& instance, const Problem& problem) {
    if (problem.count == 1) return 1;
    const int room = instance.lds_bytes(problem.inputs) - device::FlatSpans::overhang;
    const int most = std::min(problem.count, room / (problem.flat_chunks * device::chunk_bytes));
    const int blocks = blocks_of(problem);
    const int whole_rounds = most * blocks / instance.threads();
    const int fewer = whole_rounds * instance.threads() / blocks;
    return most < problem.count && fewer * (whole_rounds + 1) > most * whole_rounds && fewer > 0 ? fewer : most;
}

Tally& Tally::operator+=(const Tally& more) {
    for (int r = 0; r < max_instances; ++r) {
        cycles[r] += more.cycles[r];
        tiles[r] += more.tiles[r];
        steps[r] += more.steps[r];
        longest[r] = longest[r] > more.longest[r] ? longest[r] : more.longest[r];
    }
    outputs += more.outputs;
    return *this;
}

const CostModel& CostModel::of(Architecture architecture, Inputs inputs) {
    static const auto all = [] {
        std::array<std::array<CostModel, device::inputs_count>, device::architecture_count> models;
        for (int a = 0; a < device::architecture_count; ++a) {
            for (int i = 0; i < device::inputs_count; ++i)
                models[a][i] = {static_cast<Architecture>(a), static_cast<Inputs>(i)};
        }
        return models;
    }();
    return all[static_cast<int>(architecture)][static_cast<int>(inputs)];
}

CostModel::CostModel(Architecture architecture, Inputs inputs) : instances_(instances_of(architecture, inputs)) {
    const auto real = [](int value) { return static_cast<float>(value); };
    const bool weights = inputs == Inputs::bf16_s4;
    a_cycles_ = loaded_byte_cycles * real(element_bytes(inputs));
    b_cycles_ = weights ? loaded_byte_cycles / 2 : a_cycles_;
    for (PerRow& handicap : handicap_) handicap.fill(INFINITY);

    for (int r = 0; r < rows(); ++r) {
        const Instance& i = instances_[r];
        resident_[r] = real(
            std::max(1, std::min(i.occupancy * 4 / i.wave_count(), lds_of_unit(architecture) / i.lds_bytes(inputs))));
        if (i.family == device::Family::small) {
            tile_cycles_[r] = small_tile_latency / resident_[r];
            step_latency_[r] = lone_block_step_latency;
            continue;
        }
        first_small_ = r + 1;
        per_tile_m_[r] = 1 / real(i.tile_m());
        per_tile_n_[r] = 1 / real(i.tile_n());
        per_tile_k_[r] = 1 / real(i.tile_k());
        per_wave_m_[r] = 1 / real(i.wave_m());
        per_wave_n_[r] = 1 / real(i.wave_n());

        const bool direct = i.feed == device::Feed::direct;
        const bool streaming = i.family == device::Family::streaming;
        const float in_flight = direct || streaming ? real((i.stages - 1) * i.k_waves) : 1;
        const float blocks = real(i.wave_m() * i.wave_n()) / (device::block_side * device::block_side);
        // Gathering the waves' sums is taken to cost as much as a block.
        tile_cycles_[r] = (tile_latency + (blocks + (streaming ? 1 : 0)) * block_latency) / resident_[r];
        // No other workgroup hides its first loads, or its stores of at least two bytes an element.
        if (direct && resident_[r] == 1)
            tile_cycles_[r] += lone_byte_cycles * real(i.stage_bytes(inputs) + 2 * i.tile_m() * i.tile_n());
        chain_cycles_[r] = blocks * chain_latency / resident_[r];

        const float multiplying =
            exposed_share * real(i.wave_m() * i.wave_n() * i.tile_k()) / multiply_rate(architecture, inputs, i.atom);
        const int fragment_bytes = shape_of(i.atom).on_matrix_unit() && !streaming
                                       ? (i.wave_m() + i.wave_n()) * i.tile_k() * element_bytes(inputs)
                                       : 0;
        wave_step_cycles_[r] = multiplying + fragment_byte_cycles * real(fragment_bytes);
        step_cycles_[r] = load_latency / in_flight / resident_[r] +
                          (direct ? 0 : register_byte_cycles * real(i.stage_bytes(inputs))) +
                          (weights ? weight_cycles * real(i.tile_n() * i.tile_k()) : 0);
        step_latency_[r] =
            lone_load_latency / in_flight + multiplying * real(std::max(i.wave_count(), 4)) / real(i.k_waves);

        Fitness needed = unaligned;
        if (direct) needed = takes_direct_copies(i.atom, inputs, false) ? aligned : along_k;
        if (streaming) needed = narrow;
        for (int fitness = needed; fitness <= narrow; ++fitness) handicap_[fitness][r] = 0;
    }
}

Tally CostModel::tally(const Problem& problem, bool must_split) const {
    const auto m = static_cast<float>(problem.m);
    const auto n = static_cast<float>(problem.n);
    const auto k = static_cast<float>(problem.k);
    const auto count = static_cast<float>(problem.count);
    const auto chain = static_cast<float>(problem.step_count);
    const PerRow& handicap = handicap_[fitness_of(problem)];

    Tally tally{.outputs = count * m * n};
    for (int r = 0; r < max_instances; ++r) {
        const float down = tiles_along(m, per_tile_m_[r]);
        const float across = tiles_along(n, per_tile_n_[r]);
        const float steps = tiles_along(k, per_tile_k_[r]);
        const float waves = tiles_along(m, per_wave_m_[r]) * tiles_along(n, per_wave_n_[r]);
        tally.tiles[r] = count * down * across;
        tally.steps[r] = tally.tiles[r] * steps;
        tally.longest[r] = steps;
        tally.cycles[r] =
            tally.tiles[r] * (tile_cycles_[r] + chain * chain_cycles_[r]) + tally.steps[r] * step_cycles_[r] +
            handicap[r] +
            count * (waves * steps * wave_step_cycles_[r] + k * (m * across * a_cycles_ + n * down * b_cycles_));
    }
    for (int r = first_small_; r < rows() && !must_split; ++r) {
        if (fits_whole(instances_[r], problem)) tally_small(problem, r, tally);
    }
    return tally;
}

void CostModel::tally_small(const Problem& problem, int row, Tally& tally) const {
    const Instance& instance = instances_[row];
    const int together = matrices_together(instance, problem);
    const int wave_size = instance.threads() / instance.wave_count();
    const auto rounds = static_cast<float>(ceil_div(together * blocks_of(problem), wave_size));
    const auto steps = static_cast<float>(ceil_div(problem.k, 4));
    const float step_cycles = (is_integer(problem.inputs) ? byte_step_cycles : float_step_cycles) +
                              bank_conflict_cycles * static_cast<float>(bank_conflicts(problem));
    tally.tiles[row] = static_cast<float>(ceil_div(problem.count, together));
    tally.longest[row] = std::ceil(rounds / static_cast<float>(instance.wave_count())) * steps;
    tally.cycles[row] = tally.tiles[row] * (tile_cycles_[row] + rounds * (round_cycles + steps * step_cycles));
}

Estimate CostModel::launch(const Tally& tally, int row, int compute_units, bool may_split) const {
    const auto units = static_cast<float>(compute_units);
    const float longest = tally.longest[row];
    Estimate best{.cycles = launch_latency + tally.cycles[row] / units + longest * step_latency_[row], .depth = 0};
    if (!may_split || row >= first_small_) return best;

    // Slices that fill the machine four times, and then fewer and deeper ones.
    const float tiles = tally.tiles[row];
    const float shallowest = std::max(std::ceil(tally.steps[row] / (4 * units * resident_[row])), 2.F);
    for (int doublings = 0; doublings < 6; ++doublings) {
        const float depth = shallowest * static_cast<float>(1 << doublings);
        if (2 * depth > longest) break;
        const float more_tiles = std::max(tally.steps[row] / depth - tiles, longest / depth - 1);
        const float partial_bytes = (more_tiles + std::min(more_tiles, tiles)) * tally.outputs / tiles * 4;
        const float cycles =
            2 * launch_latency + depth * step_latency_[row] + longest / depth * slice_latency +
            (tally.cycles[row] + more_tiles * tile_cycles_[row] + partial_bytes * partial_byte_cycles) / units;
        if (cycles < best.cycles) best = {.cycles = cycles, .depth = static_cast<int>(depth)};
    }
    return best;
}

}  // namespace wavegemm::library
