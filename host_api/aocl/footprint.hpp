// The bytes that the operands of a checked group occupy.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>

#include "host_api/storage.hpp"
#include "library/reorder.hpp"

namespace wavegemm::aocl {

/// `lines` runs of `width` bytes, `pitch` bytes apart.
struct Footprint {
    std::int64_t lines, width, pitch;

    [[nodiscard]] constexpr bool empty() const { return lines == 0 || width == 0; }
    [[nodiscard]] constexpr std::int64_t span() const { return (lines - 1) * pitch + width; }
    auto operator<=>(const Footprint&) const = default;
};

constexpr Footprint one_line(std::int64_t bytes) { return {1, bytes, bytes}; }

constexpr Footprint footprint(host::Lines lines, std::int64_t ld, wavegemm_type type) {
    const int bits = host::bits_of(type);
    if (lines.empty()) return {};
    // With an odd ld, 4-bit lines start inside bytes, and cannot be moved apart.
    if (lines.count == 1 || (bits == 4 && ld % 2 != 0)) return one_line(host::span_bytes(lines, ld, type));
    return {lines.count, (lines.width * bits + 7) / 8, bits == 4 ? ld / 2 : ld * (bits / 8)};
}

constexpr Footprint footprint_of_a(const wavegemm_group& g) { return footprint(host::lines_of_a(g), g.a.ld, g.a.type); }
constexpr Footprint footprint_of_c(const wavegemm_group& g) { return footprint(host::lines_of_c(g), g.c.ld, g.c.type); }
constexpr Footprint footprint_of_b(const wavegemm_group& g) {
    if (g.b.format == WAVEGEMM_REORDERED) return one_line(library::reordered_bytes(g.k, g.n, host::bits_of(g.b.type)));
    return footprint(host::lines_of_b(g), g.b.ld, g.b.type);
}

/// Where an operand lies for each matrix, whether it is strided or a host array.
struct Addresses {
    wavegemm_operand at;
    std::int64_t count;

    [[nodiscard]] bool strided() const { return at.batching == WAVEGEMM_STRIDED; }
    const void* operator[](std::int64_t t) const {
        if (strided()) return static_cast<const std::byte*>(at.data) + t * at.stride_bytes;
        return static_cast<const void* const*>(at.data)[t];
    }
};

/// Bytes from `begin` up to `end`.
struct Range {
    std::int64_t begin = INT64_MAX, end = INT64_MIN;
};

inline std::int64_t number(const void* address) { return reinterpret_cast<std::int64_t>(address); }

/// The least range that holds the operand of every matrix. There must be one.
inline Range hull(const Addresses& addresses, const Footprint& shape) {
    const std::int64_t first = number(addresses[0]);
    const std::int64_t last = number(addresses[addresses.count - 1]);
    Range range{std::min(first, last), std::max(first, last)};
    for (std::int64_t t = 1; t < addresses.count && !addresses.strided(); ++t)
        range = {std::min(range.begin, number(addresses[t])), std::max(range.end, number(addresses[t]))};
    return {range.begin, range.end + shape.span()};
}

/// Calls `visit(values, footprint)` for each operand in memory of a group's post-ops and dequantization.
template <class PostOp, class Dequantization, class Visit>
void for_each_extra(const wavegemm_group& g, std::span<PostOp> post_ops, Dequantization* dequantization, Visit visit) {
    const auto offer = [&](auto& values, host::Lines matrix) {
        if (!host::is_in_memory(values) || matrix.empty()) return;
        host::Lines lines{1, 1};
        if (values.extent == WAVEGEMM_PER_COLUMN) lines.width = g.n;
        if (values.extent == WAVEGEMM_PER_ROW) lines.width = g.m;
        visit(values, footprint(values.extent == WAVEGEMM_MATRIX ? matrix : lines, values.ld, values.type));
    };
    for (PostOp& op : post_ops) {
        for (auto* values : {&op.values, &op.scale, &op.zero_point, &op.upper}) offer(*values, host::lines_of_c(g));
    }
    if (dequantization == nullptr) return;
    for (auto* values : {&dequantization->scale, &dequantization->zero_point, &dequantization->offset}) {
        offer(*values, host::lines_of_weight_factors(g.k, g.n, *dequantization));
    }
}

/// Calls `visit(addresses, footprint, written)` for everything that the group touches, beginning with C.
template <class Visit>
void for_each_operand(const wavegemm_group& g, Visit visit) {
    if (host::is_empty(g)) return;
    const auto offer = [&](const wavegemm_matrix& matrix, const Footprint& shape, bool written) {
        if (!shape.empty()) visit(Addresses{matrix.at, g.count}, shape, written);
    };
    offer(g.c, footprint_of_c(g), true);
    offer(g.a, footprint_of_a(g), false);
    offer(g.b, footprint_of_b(g), false);
    for_each_extra(
        g, std::span(g.post_ops, g.post_op_count), g.dequantization,
        [&](const wavegemm_values& values, const Footprint& shape) { visit(Addresses{values.at, 1}, shape, false); });
}

/// Whether `test(addresses, hull, written)` holds for all that the groups touch. It stops at the first that fails.
template <class Test>
bool all_operands(std::span<const wavegemm_group> groups, Test test) {
    return std::ranges::all_of(groups, [&](const wavegemm_group& group) {
        bool all = true;
        for_each_operand(group, [&](const Addresses& addresses, const Footprint& shape, bool written) {
            all = all && test(addresses, hull(addresses, shape), written);
        });
        return all;
    });
}

}  // namespace wavegemm::aocl
