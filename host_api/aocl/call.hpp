// An AOCL-DLP batch call as native groups.
#pragma once

#include <deque>
#include <optional>
#include <vector>

#include "host_api/aocl/metadata.hpp"

namespace wavegemm::aocl {

struct Types {
    wavegemm_type a, b, c;
};

/// The arguments of any aocl_batch_gemm_*. alpha and beta are int32_t for 8-bit inputs, float16 for f16, and otherwise
/// float.
struct Arguments {
    const char *order, *transa, *transb;
    const md_t *m, *n, *k;
    const void* alpha;
    const void* const* a;
    const md_t* lda;
    const void* const* b;
    const md_t* ldb;
    const void* beta;
    const void* const* c;
    const md_t* ldc;
    md_t group_count;
    const md_t* group_size;
    const char *mem_format_a, *mem_format_b;
    dlp_metadata_t* const* metadata;
};

/// Some or all of a call's groups.
struct Call {
    std::vector<wavegemm_group> groups;
    std::optional<Fault> fault;  // of the last one, or once they are checked, of the one after it
    std::deque<Extras> extras;

    [[nodiscard]] std::size_t bytes_used() const { return groups.size() * sizeof(wavegemm_group); }
};

/// A place in the arguments.
struct Cursor {
    md_t group = 0, matrix = 0;
};

/// Throws a Fault unless the arrays can be read.
void check_arrays(const Arguments& x);

/// Overwrites `call`, in the memory that it already has, with the next groups up to the `most`. It stops at a fault
/// that only AOCL-DLP's arguments can have, and leaves the others to the native check.
void translate(const Types& types, const Arguments& x, Cursor& next, md_t most, Call& call);

/// The same for all the groups before the first bad one.
void translate_valid(const Types& types, const Arguments& x, Call& call);

/// A character that means nothing becomes a value that the native check refuses.
wavegemm_order order_of(char letter);
wavegemm_transpose transpose_of(char letter);

}  // namespace wavegemm::aocl
