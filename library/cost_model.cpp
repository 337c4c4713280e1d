#include "library/cost_model.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <mutex>

#include "library/costs.hpp"
#include "wavegemm/device/reshaped_layout.hpp"

namespace wavegemm::library {
namespace {

using cost::real;
using device::ceil_div;
using device::Family;
using device::Feed;

constexpr int atom_side = 16;
constexpr float block_area = device::block_side * device::block_side;

/// How many tiles a size needs, from the reciprocal of their side. It is exact below 2^22, and near enough above.
float tiles_along(float size, float per_side) { return real(static_cast<int>((size - 0.5F) * per_side) + 1); }

/// A step that the epilogue interprets at length counts as several.
float chain_of(const Problem& problem, float slow_step) {
    return real(problem.step_count) + slow_step * real(problem.slow_steps);
}

/// Each is also all that the ones before it are.
enum Fitness { far, unaligned, aligned, along_k, narrow };

Fitness fitness_of(const Problem& problem) {
    if (const Alignment least = std::min(problem.a_alignment, problem.b_alignment); least < Alignment::whole)
        return least == Alignment::far ? far : unaligned;
    if (!problem.a_along_k || !problem.b_along_k) return aligned;
    // Beyond this, streaming would read each operand from the cache many times over.
    return std::min(problem.m, problem.n) <= 64 ? narrow : along_k;
}

Fitness fitness_needed(const Instance& i, Inputs inputs) {
    if (i.family == Family::streaming) return narrow;
    if (i.packs == device::Packs::both || i.feed != Feed::direct) return far;
    if (copies_words(i, inputs)) return unaligned;
    return takes_direct_copies(i, inputs, false) ? aligned : along_k;
}

/// An operand's lines, which are taken to have no padding.
struct Lines {
    bool along_k, aligned;
    unsigned bytes;  // modulo 2^32

    [[nodiscard]] int access() const {
        return (along_k ? cost::along_aligned : cost::across_aligned) + (aligned ? 0 : 1);
    }
};

std::array<Lines, 2> lines_of(const Problem& p) {
    const auto size = static_cast<unsigned>(element_bytes(p.inputs));
    return {Lines{p.a_along_k, p.a_alignment == Alignment::whole, (p.a_along_k ? p.k : p.m) * size},
            Lines{p.b_along_k, p.b_alignment == Alignment::whole, (p.b_along_k ? p.k : p.n) * size}};
}

bool is_along(int access) { return access < cost::across_aligned; }
bool is_aligned(int access) { return access % 2 == 0; }
bool in_chunks(const Instance& i, Inputs inputs, int access) {
    return is_aligned(access) && takes_direct_copies(i, inputs, is_along(access));
}

/// A round's step of four elements along K in the small family.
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

/// Reading one block's operand for a step of 32 bytes along K there.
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

const CostModel& CostModel::of(Architecture architecture, Inputs inputs) {
    struct Slot {
        std::once_flag made;
        const CostModel* model = nullptr;  // never destroyed, as a program may still make calls while it exits
    };
    static std::array<std::array<Slot, device::inputs_count>, device::architecture_count> slots;
    Slot& slot = slots[static_cast<int>(architecture)][static_cast<int>(inputs)];
    std::call_once(slot.made, [&] { slot.model = new CostModel(architecture, inputs); });
    return *slot.model;
}

CostModel::CostModel(Architecture architecture, Inputs inputs)
    : architecture_(architecture), inputs_(inputs), instances_(instances_of(architecture, inputs)) {
    for (PerRow& handicap : handicap_) handicap.fill(INFINITY);
    for (int r = 0; r < rows(); ++r) {
        const Instance& i = instances_[r];
        resident_[r] = real(resident_workgroups(architecture, inputs, i));
        if (i.family == Family::small) continue;
        first_small_ = r + 1;
        if (i.family != Family::fitted) first_fitted_ = r + 1;
        fitters_[r] = {i, inputs};
        for (int fitness = fitness_needed(i, inputs); fitness <= narrow; ++fitness) handicap_[fitness][r] = 0;

        for (int access = 0; access < 4; ++access) {
            const Alignment alignment = is_aligned(access) ? Alignment::whole : Alignment::none;
            for (const bool of_b : {false, true}) {
                if (reshapes(i, inputs, of_b, alignment, is_along(access)))
                    (of_b ? of_b_ : of_a_)[access].reshaped[r] = real(element_bytes(inputs));
            }
        }

        const int halves = i.family == Family::fitted ? 2 : 1;
        piece_m_[r] = real(i.wave_m() / halves);
        piece_n_[r] = real(i.wave_n() / halves);
        tile_k_[r] = real(i.tile_k());
        per_piece_m_[r] = 1 / piece_m_[r];
        per_piece_n_[r] = 1 / piece_n_[r];
        per_tile_m_[r] = 1 / real(i.tile_m());
        per_tile_n_[r] = 1 / real(i.tile_n());
        per_tile_k_[r] = 1 / tile_k_[r];
        per_wave_m_[r] = 1 / real(i.wave_m());
        per_wave_n_[r] = 1 / real(i.wave_n());

        const float share = 1 / (block_area * resident_[r] * real(i.wave_count() / i.k_waves));
        element_[r] = cost::block_latency * share;
        chain_[r] = cost::chain_latency * share;
        narrow_[r] = cost::narrow_latency * share;
        if (i.family == Family::fitted) {
            price_fitted(r);
        } else {
            price_tiled(r);
        }
    }
}

void CostModel::price_tiled(int r) {
    const Instance& i = instances_[r];
    const bool direct = i.feed == Feed::direct;
    const bool streaming = i.family == Family::streaming;
    const bool weights = inputs_ == Inputs::bf16_s4;
    const float size = real(element_bytes(inputs_));

    // Gathering the waves' sums is taken to cost as much as a block.
    tile_[r] = (cost::tile_latency + (streaming ? cost::block_latency : 0)) / resident_[r];
    // Of rows that would do the same, the one that promises to pack the least is chosen.
    tile_[r] += cost::packing_tile * real(static_cast<int>(i.packs));
    // No other workgroup hides its first loads, or its stores of at least two bytes an element.
    if (resident_[r] == 1)
        tile_[r] += real(i.stage_bytes(inputs_) + 2 * i.tile_m() * i.tile_n()) / cost::memory_rate(architecture_);
    step_[r] = cost::load_latency / (direct || streaming ? real((i.stages - 1) * i.k_waves) : 1) / resident_[r] +
               (weights ? cost::weight * real(i.tile_n() * i.tile_k()) : 0);
    multiply_[r] = cost::exposed_share / cost::multiply_rate(architecture_, inputs_, i.atom);
    for (int access = 0; access < 4; ++access) {
        const auto price = [&](OperandPrices& prices, int rows, float bytes) {
            const int read = prices.reshaped[r] > 0 ? cost::along_aligned : access;
            // AMD's loads need no alignment, but a step's 128 bytes then touch three segments instead of two.
            const bool amd = architecture_ != Architecture::nvidia;
            prices.step[r] =
                direct || streaming ? 0 : real(rows) * tile_k_[r] * size * cost::register_byte[amd ? read & ~1 : read];
            if (copies_words(i, inputs_) && !is_aligned(read))
                prices.step[r] = real(rows) * tile_k_[r] * cost::copied_word;
            prices.load[r] = cost::loaded_byte * bytes * (amd && !is_aligned(read) ? 1.5F : 1);
        };
        price(of_a_[access], i.tile_m(), size);
        price(of_b_[access], i.tile_n(), weights ? 0.5F : size);
    }
}

void CostModel::price_fitted(int r) {
    const Instance& i = instances_[r];
    const float size = real(element_bytes(inputs_));
    tile_[r] = cost::job_latency / resident_[r] + cost::job_of_wave * real(i.wave_count());
    wave_step_[r] = cost::atom_step_latency / (resident_[r] * real(i.wave_count()));
    multiply_[r] = cost::fitted_exposed_share / cost::multiply_rate(architecture_, inputs_, i.atom);
    const float waiting =
        cost::stage_latency[i.stages > 1 ? 1 : 0] / real(i.lds_bytes(inputs_) / i.stages) / resident_[r];
    // AMD's copies pass through registers.
    const float staged = architecture_ == Architecture::nvidia ? 0 : cost::register_byte[cost::along_aligned];
    // The costs are for an atom in which no two lanes read the same.
    const device::AtomShape atom = shape_of(i.atom);
    const auto readers = [&](int rows) { return std::max(real(atom.wave_size()) / real(atom.k_lanes * rows), 1.F); };
    for (int access = 0; access < 4; ++access) {
        float read = is_along(access) ? cost::shifted_byte * std::min(size, 2.F) : cost::single_element;
        if (in_chunks(i, inputs_, access)) read = cost::chunk_byte * size;
        of_a_[access].read[r] = read * readers(atom.rows());
        of_b_[access].read[r] = read * readers(atom.columns());
        of_a_[access].load[r] = of_b_[access].load[r] = (waiting + staged + cost::copied_byte[access]) * size;
    }
}

Tally CostModel::tally(const Problem& problem, bool must_split, int narrowing) const {
    const float m = real(problem.m);
    const float n = real(problem.n);
    const float k = real(problem.k);
    const float count = real(problem.count);
    const float chain = chain_of(problem, cost::slow_step);
    const float ragged = (problem.column_major ? problem.m : problem.n) % 4 != 0 ? 1 : 0;
    const PerRow& handicap = handicap_[fitness_of(problem)];
    const auto [lines_of_a, lines_of_b] = lines_of(problem);
    const OperandPrices& a = of_a_[lines_of_a.access()];
    const OperandPrices& b = of_b_[lines_of_b.access()];

    PerRow waves_down;
    PerRow waves_across;
    for (int r = 0; r < max_instances; ++r) {
        waves_down[r] = tiles_along(m, per_wave_m_[r]);
        waves_across[r] = tiles_along(n, per_wave_n_[r]);
    }
    PerRow per_tile_m = per_tile_m_;
    PerRow per_tile_n = per_tile_n_;
    for (int r = first_fitted_; r < first_small_; ++r) {
        const device::Grid waves =
            fitters_[r].waves(static_cast<int>(waves_down[r]), static_cast<int>(waves_across[r]));
        per_tile_m[r] = per_wave_m_[r] / real(waves.m);
        per_tile_n[r] = per_wave_n_[r] / real(waves.n);
    }

    const float size = real(element_bytes(inputs_));
    Tally tally{.bytes = count * (k * (m * size + n * (inputs_ == Inputs::bf16_s4 ? 0.5F : size)) +
                                  real(problem.c_bytes) * m * n),
                .outputs = count * m * n,
                .deepest = k};
    for (int r = 0; r < max_instances; ++r) {
        const float down = tiles_along(m, per_tile_m[r]);
        const float across = tiles_along(n, per_tile_n[r]);
        const float steps = tiles_along(k, per_tile_k_[r]);
        const float rows = tiles_along(m, per_piece_m_[r]) * piece_m_[r];
        const float columns = tiles_along(n, per_piece_n_[r]) * piece_n_[r];
        const float tiles = down * across;
        const float overhead = tiles * tile_[r] + rows * columns * element_[r];
        const float step = tiles * (step_[r] + a.step[r] + b.step[r]) +
                           waves_down[r] * waves_across[r] * wave_step_[r] +
                           tile_k_[r] * (rows * columns * multiply_[r] + rows * waves_across[r] * a.read[r] +
                                         columns * waves_down[r] * b.read[r]);
        const float cycles = overhead + rows * columns * (chain * chain_[r] + ragged * narrow_[r]) + steps * step +
                             k * (m * across * a.load[r] + n * down * b.load[r]);
        tally.cycles[r] = count * cycles + handicap[r];
        tally.overhead[r] = count * overhead;
        tally.tiles[r] = count * tiles;
        tally.depth[r] = count * tiles * k;
        tally.longest[r] = cycles / tiles;
        tally.reshaped[r] = count * steps * tile_k_[r] * (rows * a.reshaped[r] + columns * b.reshaped[r]);
    }
    for (int r = 0; r < first_fitted_; ++r) {
        if (instances_[r].feed == Feed::tensor) tally_tensor(problem, r, narrowing, tally);
    }
    for (int r = first_small_; r < rows() && !must_split; ++r) {
        if (fits_whole(instances_[r], problem) && is_plain_enough(instances_[r], problem))
            tally_small(problem, r, tally);
    }
    return tally;
}

void CostModel::tally_tensor(const Problem& problem, int row, int narrowing, Tally& tally) const {
    const Instance& instance = instances_[row];
    const auto in_order = [&](device::Grid x) { return problem.column_major ? device::Grid{x.n, x.m} : x; };
    const device::Grid size = in_order({problem.m, problem.n});
    const device::Grid tile = in_order(fitters_[row].tile(problem, narrowing));
    const float down = tiles_along(real(size.m), 1 / real(tile.m));
    const float across = tiles_along(real(size.n), 1 / real(tile.n));

    // The busier workgroup of a pair, on average: its groups of waves that have lines, and its positions.
    const int together = instance.workgroups_together();
    const bool tall = tile.m > instance.tile_m();
    const float groups = tall ? 2 : tiles_along(real(size.m), 2 / real(instance.tile_m())) / down;
    const float width = device::tensor_width_unit *
                        tiles_along(real(size.n) / across / real(tall ? 1 : together), 1.F / device::tensor_width_unit);
    const bool relays = instance.finishers > 0;
    const cost::Tensor& costs = cost::tensor[relays ? 2 : together - 1];
    const float steps = tiles_along(real(problem.k), per_tile_k_[row]);
    const float lines = tall ? real(instance.tile_m()) : real(size.m) / down;
    const float step = cost::soft_maximum(costs.multiply * groups * width, costs.step + costs.row * (lines + width), 0);

    // A finisher's patch has whole lines, and a multiplier's has all its wave's lines.
    const bool wide = size.n % (relays ? 4 : device::chunk_bytes / problem.c_bytes) == 0;
    const float patches = relays ? lines : width * std::lerp(1.F, groups, cost::second_group);
    const float epilogue = patches * (costs.patch + chain_of(problem, costs.slow_step) * costs.chain +
                                      real(problem.c_bytes) * costs.byte + (wide ? 0 : costs.narrow));
    const float overhead = costs.tile + epilogue;

    tally.tiles[row] = real(problem.count) * down * across * real(together);
    tally.longest[row] = overhead + steps * step - costs.overlap * std::min(epilogue, steps * step);
    tally.cycles[row] = tally.tiles[row] * tally.longest[row];
    tally.overhead[row] = tally.tiles[row] * overhead;
    tally.depth[row] = tally.tiles[row] * real(problem.k);
    const auto band = [](int rows) { return real(std::max(rows, device::reshaped_rows / 2)); };  // few are no quicker
    const float rows =
        (reshapes(instance, inputs_, false, problem.a_alignment, problem.a_along_k) ? band(problem.m) : 0) +
        (reshapes(instance, inputs_, true, problem.b_alignment, problem.b_along_k) ? band(problem.n) : 0);
    tally.reshaped[row] = real(problem.count) * rows * steps * device::reshaped_step_bytes;
}

void CostModel::tally_small(const Problem& problem, int row, Tally& tally) const {
    const Instance& instance = instances_[row];
    const int together = matrices_together(instance, problem);
    const cost::Small& costs = instance.plain ? cost::plain : cost::chained;
    float cycles =
        costs.latency / resident_[row] + real(together * problem.flat_chunks * device::chunk_bytes) * costs.byte;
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

int CostModel::cheapest(const Tally& tally) const {
    PerRow cycles = tally.cycles;
    for (int r = 0; r < max_instances; ++r) cycles[r] += tally.reshaped[r] * cost::reshaped_byte(architecture_);
    return static_cast<int>(std::ranges::min_element(cycles) - cycles.begin());
}

}  // namespace wavegemm::library
