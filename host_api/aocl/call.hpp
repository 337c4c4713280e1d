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

/// The arguments of any aocl_batch_gemm_*. alpha and beta are int32_t for 8-bit inputs, and otherwise float.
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

struct Call {
    std::vector<wavegemm_group> groups;  // those before the first bad one
    std::optional<Fault> fault;          // of that one
    std::deque<Extras> extras;

    [[nodiscard]] std::size_t bytes_held() const {
        return groups.capacity() * sizeof(wavegemm_group) +
               extras.size() * WAVEGEMM_MAX_POST_OPS * sizeof(wavegemm_post_op);
    }
};

/// Overwrites `call`, in the memory that it already has.
void translate(const Types& types, const Arguments& x, Call& call);

/// A character that means nothing becomes a value that the native check refuses.
wavegemm_order order_of(char letter);
wavegemm_transpose transpose_of(char letter);

}  // namespace wavegemm::aocl
