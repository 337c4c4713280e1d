// A routed product: its matrices share one stacked A and one stacked C, and device memory says which rows each has. In
// each run a kernel plans it, by writing a work table in which every matrix that has rows is a product of its own.
#pragma once

#include "wavegemm/device/division.hpp"
#include "wavegemm/device/fusion.hpp"

namespace wavegemm::device {

/// As wavegemm_row_form, and for one matrix that has all rows.
enum class RowForm : std::uint8_t { counts, offsets, ends, whole };

/// As wavegemm_fault.
inline constexpr int bad_rows = 1, bad_gather = 2, bad_scatter = 4;

/// It follows the Fusion, which every routed product has. The product's m is the capacity of the stack.
struct alignas(16) Routing {
    std::uint64_t rows, fault;  // addresses
    std::int32_t c_bound;       // the rows that C has
    RowForm form;
    bool scales_a;  // the first step has a scale for each row of A
};

/// The kernels of a routed product, each of which has its own entries.
enum Stage : std::uint8_t { reshaping, multiplying, summing, stages };

/// The rows of the stack that are in use.
struct alignas(16) RowSpan {
    std::int32_t first, end;
};

/// The host's decisions. A place for one product in the new table is a slot.
struct alignas(16) Route {
    std::uint32_t product;
    Sharing sharing;
    Inputs inputs;
    bool gathers_first;  // another kernel copies the rows of A, to a `gathered_a` with lines of whole chunks
    bool sorts;          // its workgroups have their tiles dealt out, so the longest must come first
    Grid tile;
    EngineTile engine;                           // if that has any workgroups, each matrix gets its own tile
    std::uint32_t slots, steps_at, extra_bytes;  // a slot has extras for all that lies around its steps
    // Offsets in the scratch. The last two are for the scales and zero points of gathered rows.
    std::uint64_t table, partials, gathered_a, gathered_scales, gathered_zeros;

    // Offsets in the new table. Each list of entries ends with at least one of `no_product`.
    [[nodiscard]] constexpr std::uint64_t extras(std::uint64_t slot) const {
        return slots * sizeof(Product) + slot * extra_bytes;
    }
    [[nodiscard]] constexpr std::uint64_t span() const { return extras(slots); }
    [[nodiscard]] constexpr std::uint64_t entries(int stage) const {
        return span() + sizeof(RowSpan) + stage * (slots + std::uint64_t{1}) * sizeof(Entry);
    }
};

constexpr std::int64_t gathered_pitch(int k, Inputs inputs) {
    return round_up<std::int64_t>(std::int64_t{k} * element_bytes(inputs), chunk_bytes);
}

}  // namespace wavegemm::device
