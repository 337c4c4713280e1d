// Estimates how long instances take, in cycles of one compute unit. One model serves all targets: each supplies its
// matrix rate and its LDS, and the other constants were fitted to instance sweeps on an H100.
#pragma once

#include <array>

#include "library/batch.hpp"
#include "library/instances.hpp"

namespace wavegemm::library {

/// A number for each row of a table. Loops over all of them become vector instructions.
using PerRow = std::array<float, max_instances>;

/// What some products would cost on each instance.
struct Tally {
    PerRow cycles{};  // of a full machine, so they add up
    PerRow tiles{};
    PerRow steps{};    // along K, of all tiles
    PerRow longest{};  // the steps of one tile
    float outputs = 0;

    Tally& operator+=(const Tally& more);
};

/// For an instance of the small family: whether one of the problem's matrices fits in its LDS.
constexpr bool fits_whole(const Instance& instance, const Problem& problem) {
    return problem.flat_chunks * device::chunk_bytes <=
           instance.lds_bytes(problem.inputs) - device::FlatSpans::overhang;
}

constexpr bool can_stream(const Problem& problem) {
    const bool has_a_chunk = problem.k >= device::chunk_bytes / element_bytes(problem.inputs);
    return problem.k == 0 || (problem.a_along_k && problem.b_along_k && has_a_chunk);
}

/// How many its workgroups should take: as many as fit, or fewer if those leave fewer lanes idle.
int matrices_together(const Instance& instance, const Problem& problem);

struct Estimate {
    float cycles;
    int depth;  // tiles of more steps than this are split; 0 means none is
};

class CostModel {
public:
    static const CostModel& of(Architecture architecture, Inputs inputs);

    CostModel() = default;
    CostModel(Architecture architecture, Inputs inputs);

    [[nodiscard]] int rows() const { return static_cast<int>(instances_.size()); }

    /// An instance that cannot take the problem's operands at full speed costs more than any other. So does the small
    /// family if K `must_split`.
    [[nodiscard]] Tally tally(const Problem& problem, bool must_split) const;

    /// One launch of these products on one instance, with the split of K that pays best if `may_split`.
    [[nodiscard]] Estimate launch(const Tally& tally, int row, int compute_units, bool may_split) const;

private:
    void tally_small(const Problem& problem, int row, Tally& tally) const;

    std::span<const Instance> instances_;
    int first_small_ = 0;                                                              // the rows with tiles come first
    PerRow per_tile_m_{}, per_tile_n_{}, per_tile_k_{}, per_wave_m_{}, per_wave_n_{};  // reciprocals
    PerRow tile_cycles_{}, chain_cycles_{}, step_cycles_{}, wave_step_cycles_{}, step_latency_{}, resident_{};
    std::array<PerRow, 4> handicap_{};   // by Fitness
    float a_cycles_ = 0, b_cycles_ = 0;  // to load one element
};

}  // namespace wavegemm::library
