// Chooses an instance, and a split of K, for each product of a call.
#pragma once

#include <cstdint>
#include <span>

#include "library/batch.hpp"
#include "library/gpu.hpp"
#include "library/instance_names.hpp"

namespace wavegemm::library {

struct Settings {
    static constexpr int max_split = device::max_slices;

    const NamedInstance* instance = nullptr;  // null: the cost model chooses
    int split_k = 0;                          // 0: the cost model chooses

    bool operator==(const Settings&) const = default;
};

struct Choice {
    std::uint8_t row;         // of the table for the product's inputs
    std::uint8_t cut_slices;  // of the tiles of its launch's last round
    device::Sharing sharing;
};

void select(std::span<const Problem> problems, const Gpu& gpu, const Settings& settings, std::span<Choice> choices);

}  // namespace wavegemm::library
