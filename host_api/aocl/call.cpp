#include "host_api/aocl/call.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "host_api/storage.hpp"
#include "library/failure.hpp"

namespace wavegemm::aocl {
namespace {

using library::text;

/// 0 for the first letter and 1 for the second, in either case, and otherwise -1.
int which(char letter, char first, char second) {
    const auto lower = static_cast<char>(letter | ('a' - 'A'));
    if (lower == first) return 0;
    return lower == second ? 1 : -1;
}

bool is_reordered(char mem_format) { return which(mem_format, 'r', 'r') == 0; }

/// AOCL-DLP checks the leading dimension of a reordered matrix too, so for the check it counts as plain.
wavegemm_format checked_format(char mem_format) {
    return is_reordered(mem_format) || which(mem_format, 'n', 'p') >= 0 ? WAVEGEMM_PLAIN : wavegemm_format{-1};
}

/// These come last in AOCL-DLP's order.
bool is_about_a_type(const Fault& fault) {
    return fault.code == DLP_CLSC_TYPE_MISMATCH || fault.code == DLP_CLSC_INVALID_JIT_KERNEL;
}

std::optional<Fault> missing_array(const Arguments& x) {
    const std::pair<const void*, const char*> arrays[] = {{x.order, "order"},
                                                          {x.transa, "transa"},
                                                          {x.transb, "transb"},
                                                          {x.m, "m"},
                                                          {x.n, "n"},
                                                          {x.k, "k"},
                                                          {x.alpha, "alpha"},
                                                          {x.lda, "lda"},
                                                          {x.ldb, "ldb"},
                                                          {x.beta, "beta"},
                                                          {x.ldc, "ldc"},
                                                          {x.group_size, "group_size"},
                                                          {x.mem_format_a, "mem_format_a"},
                                                          {x.mem_format_b, "mem_format_b"}};
    for (const auto& [array, name] : arrays) {
        if (array == nullptr) return Fault{DLP_CLSC_NULL_POINTER, text("the array ", name, " is null")};
    }
    return std::nullopt;
}

/// Rising, evenly spaced pointers become a stride, and every later pass over them takes no time. They hide no null.
wavegemm_operand operand_of(const void* const* array, md_t count) {
    if (array != nullptr && count > 0 && array[0] != nullptr) {
        const std::optional<std::int64_t> stride = host::even_stride({array, static_cast<std::size_t>(count)});
        if (stride && (count == 1 || (*stride > 0 && *stride < INT32_MAX / 4)))
            return {array[0], *stride, WAVEGEMM_STRIDED};
    }
    return {static_cast<const void*>(array), 0, WAVEGEMM_HOST_POINTERS};
}

wavegemm_group core_of(const Types& types, const Arguments& x, md_t g, md_t first_matrix) {
    const auto scalar = [&](const void* array) -> double {
        if (host::bits_of(types.a) == 8) return static_cast<const std::int32_t*>(array)[g];
        return static_cast<const float*>(array)[g];
    };
    const bool used = host::is_size(x.group_size[g]) && x.group_size[g] > 0 && x.m[g] > 0 && x.n[g] > 0;
    const auto pointers = [&](const void* const* array, bool read) {
        return operand_of(array != nullptr ? array + first_matrix : nullptr, read ? x.group_size[g] : 0);
    };
    return {.m = x.m[g],
            .n = x.n[g],
            .k = x.k[g],
            .count = x.group_size[g],
            .alpha = scalar(x.alpha),
            .beta = scalar(x.beta),
            .a = {pointers(x.a, used && x.k[g] > 0), x.lda[g], types.a, transpose_of(x.transa[g]),
                  checked_format(x.mem_format_a[g])},
            .b = {pointers(x.b, used && x.k[g] > 0), x.ldb[g], types.b, transpose_of(x.transb[g]),
                  checked_format(x.mem_format_b[g])},
            .c = {pointers(x.c, used), x.ldc[g], types.c, WAVEGEMM_NO_TRANSPOSE, WAVEGEMM_PLAIN},
            .order = order_of(x.order[g])};
}

}  // namespace

wavegemm_order order_of(char letter) { return wavegemm_order{which(letter, 'r', 'c')}; }
wavegemm_transpose transpose_of(char letter) { return wavegemm_transpose{which(letter, 'n', 't')}; }

void translate(const Types& types, const Arguments& x, Call& call) {
    call.groups.clear();
    call.fault = missing_array(x);
    if (!call.fault && std::cmp_greater(x.group_count, WAVEGEMM_MAX_GROUPS)) {
        call.fault = {DLP_CLSC_INVALID_GROUP_DIMENSION,
                      text("group_count is ", x.group_count, ", but may be at most ", WAVEGEMM_MAX_GROUPS)};
    }
    if (call.fault) return;

    call.groups.reserve(x.group_count);
    std::size_t used_extras = 0;
    for (md_t g = 0, first_matrix = 0; g < x.group_count && !call.fault; first_matrix += x.group_size[g++]) {
        wavegemm_group& group = call.groups.emplace_back(core_of(types, x, g, first_matrix));
        if (!std::ranges::all_of(std::array{group.m, group.n, group.k, group.count}, host::is_size)) break;
        const dlp_metadata_t* metadata = x.metadata != nullptr ? x.metadata[g] : nullptr;
        if (!host::is_empty(group) && (types.b == WAVEGEMM_S4 || (metadata != nullptr && metadata->seq_length > 0))) {
            Extras& extras = used_extras < call.extras.size() ? call.extras[used_extras] : call.extras.emplace_back();
            ++used_extras;
            call.fault = translate(metadata, group, extras);
            extras.attach_to(group);
        }
        if (is_reordered(x.mem_format_a[g]) && !host::is_empty(group) && (!call.fault || is_about_a_type(*call.fault)))
            call.fault = {DLP_CLSC_NOT_SUPPORTED, "A cannot be reordered"};
        if (call.fault) call.fault->message = text("group ", g, ": ", call.fault->message);
    }

    std::size_t valid = 0;
    if (const wavegemm_status status = wavegemm_check(call.groups.data(), call.groups.size(), &valid)) {
        call.fault = native_fault(status);
    } else if (call.fault) {
        --valid;
    }
    call.groups.resize(valid);
    for (std::size_t g = 0; g < valid; ++g) {
        if (is_reordered(x.mem_format_b[g])) call.groups[g].b.format = WAVEGEMM_REORDERED;
    }
}

}  // namespace wavegemm::aocl
