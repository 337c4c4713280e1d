// Estimates what products cost on each instance of a table. One model serves all targets: they differ in their tables
// and rates.
#pragma once

#include <array>

#include "library/fitting.hpp"

namespace wavegemm::library {

/// A number for each row of a table. Loops over all of them become vector instructions.
using PerRow = std::array<float, max_instances>;

/// What some products would cost on each instance.
struct Tally {
    PerRow cycles{};    // of a full compute unit, so they add up
    PerRow overhead{};  // the part of them that each slice along K would repeat
    PerRow tiles{};
    PerRow depth{};     // along K, of all tiles
    PerRow longest{};   // the cycles of one tile
    PerRow reshaped{};  // bytes, with padding
    float bytes = 0, outputs = 0, deepest = 0;

    Tally& operator+=(const Tally& more);
};

struct Estimate {
    float cycles;
    float slices_per_k = 0;       // 0 if no product is split
    std::uint8_t cut_slices = 1;  // otherwise, into how many the tiles of the last round are cut
};

class CostModel {
public:
    static const CostModel& of(Architecture architecture, Inputs inputs);

    CostModel(Architecture architecture, Inputs inputs);

    [[nodiscard]] int rows() const { return static_cast<int>(instances_.size()); }
    [[nodiscard]] const TileFitter& fitter(int row) const { return fitters_[row]; }

    /// An instance that cannot take the problem's operands at full speed costs more than any other. So does the small
    /// family if K `must_split`.
    [[nodiscard]] Tally tally(const Problem& problem, bool must_split) const;

    /// The row that would be fastest on a GPU that is full of such products.
    [[nodiscard]] int cheapest(const Tally& tally) const;

    /// One launch of these products on one instance, with the split of K that pays best if `may_split`.
    [[nodiscard]] Estimate launch(const Tally& tally, int row, int compute_units, bool may_split) const;

private:
    void price_tiled(int row);
    void price_fitted(int row);
    [[nodiscard]] Estimate cut_last_round(const Tally& tally, int row, float units, float cycles) const;
    [[nodiscard]] float reshaped_byte() const;
    void tally_tensor(const Problem& problem, int row, Tally& tally) const;
    void tally_small(const Problem& problem, int row, Tally& tally) const;

    Architecture architecture_;
    Inputs inputs_;
    std::span<const Instance> instances_;
    int first_fitted_ = 0, first_small_ = 0;  // rows are in order of family
    std::array<TileFitter, max_instances> fitters_;

    // C is multiplied and stored in whole pieces, of which a wave has one or a few.
    PerRow piece_m_{}, piece_n_{}, tile_k_{}, resident_{};
    PerRow per_tile_m_{}, per_tile_n_{}, per_tile_k_{}, per_wave_m_{}, per_wave_n_{}, per_piece_m_{},
        per_piece_n_{};  // reciprocals

    // The cycles of a tile, a step, and a wave's step; and of an element of C, for each step of a chain, when it is
    // stored alone, and for each element of K.
    PerRow tile_{}, step_{}, wave_step_{};
    PerRow element_{}, chain_{}, narrow_{}, multiply_{};

    /// The cycles of one operand: for a step, for loading an element, and for a wave's reading one; and the bytes of an
    /// element that are reshaped.
    struct OperandPrices {
        PerRow step{}, load{}, read{}, reshaped{};
    };
    std::array<OperandPrices, 4> of_a_{}, of_b_{};  // by Access
    std::array<PerRow, 4> handicap_{};              // by Fitness
};

}  // namespace wavegemm::library
