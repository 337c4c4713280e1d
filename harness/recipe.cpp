#include "harness/recipe.hpp"

#include <array>
#include <numeric>
#include <sstream>

#include "aocl_dlp.h"
#include "host_api/storage.hpp"

namespace wavegemm::harness {
namespace {

constexpr std::array<std::string_view, 8> type_names{"f32", "bf16", "f16", "s32", "s8", "u8", "s4", "u4"};

/// Takes a type's name off the front of `text`.
constexpr wavegemm_type take_type(std::string_view& text) {
    std::size_t i = 0;
    while (!text.starts_with(type_names.at(i))) ++i;
    text.remove_prefix(type_names.at(i).size());
    return static_cast<wavegemm_type>(WAVEGEMM_F32 + i);
}

/// A name is A, B, the accumulator, "o" and C.
constexpr EntryPoint entry_point(std::string_view name) {
    std::string_view inputs = name;
    std::string_view output = name.substr(name.find('o') + 1);
    return {name, {take_type(inputs), take_type(inputs), take_type(output)}};
}

}  // namespace

std::span<const EntryPoint> named_types() {
#define ENTRY_POINT(name, ...) entry_point(#name),
    static constexpr std::array all{WAVEGEMM_AOCL_GEMMS(ENTRY_POINT) entry_point("f16s4f32of32"),
                                    entry_point("f16s4f32of16"), entry_point("f16u4f32of32"),
                                    entry_point("f16u4f32of16")};
    return all;
}

std::span<const EntryPoint> entry_points() { return named_types().first(named_types().size() - 4); }

PostOpRecipe usual_post_op(wavegemm_post_op_kind kind, wavegemm_type c_type) {
    switch (kind) {
        case WAVEGEMM_BIAS: return {.kind = kind, .values = {WAVEGEMM_PER_COLUMN}};
        case WAVEGEMM_SCALE: return {.kind = kind, .scale = {WAVEGEMM_PER_COLUMN}};
        case WAVEGEMM_MATRIX_ADD:
        case WAVEGEMM_MATRIX_MUL: return {.kind = kind, .values = {WAVEGEMM_MATRIX, c_type}};
        case WAVEGEMM_PRELU:
        case WAVEGEMM_SWISH: return {.kind = kind, .values = {WAVEGEMM_SCALAR}};
        case WAVEGEMM_CLIP: return {.kind = kind, .values = {WAVEGEMM_SCALAR}, .upper = {WAVEGEMM_SCALAR}};
        default: return {.kind = kind};
    }
}

std::vector<std::int32_t> row_array(const RoutingRecipe& routing) {
    std::vector<std::int32_t> rows = routing.counts;
    if (routing.form == WAVEGEMM_ROW_OFFSETS) rows.insert(rows.begin(), routing.first_row);
    if (routing.form != WAVEGEMM_ROW_COUNTS) std::partial_sum(rows.begin(), rows.end(), rows.begin());
    return rows;
}

std::string describe(const Recipe& r) {
    const auto name = [](wavegemm_type type) { return type_names.at(type - WAVEGEMM_F32); };
    std::ostringstream text;
    text << r.count << " x (" << r.m << ", " << r.n << ", " << r.k << ") " << name(r.types.a) << " * "
         << name(r.types.b) << " -> " << name(r.types.c) << ", layout " << "rc"[r.order] << "nt"[r.transa]
         << "nt"[r.transb] << (r.reorder_b ? " reordered" : "") << ", alpha " << r.alpha << ", beta " << r.beta
         << ", ld multiple " << r.ld_multiple << ", padding " << r.padding << ", offset " << r.offset << ", batching "
         << r.batching;
    if (host::is_4_bit(r.types.b)) text << ", weight group " << r.weight_group;
    for (const PostOpRecipe& op : r.post_ops)
        text << ", post-op " << op.kind << (op.pairing == WAVEGEMM_INTERLEAVED ? " interleaved" : "");
    if (r.routing)
        text << ", routed in form " << r.routing->form << " from " << r.routing->a_rows << " rows to "
             << r.routing->c_rows;
    return text.str();
}

}  // namespace wavegemm::harness
