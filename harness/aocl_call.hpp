// Native groups as the arguments of an aocl_batch_gemm_* call.
#pragma once

#include <deque>
#include <span>
#include <tuple>
#include <vector>

#include "aocl_dlp.h"
#include "harness/recipe.hpp"

namespace wavegemm::harness {

/// The fields are public, so that a test can spoil one.
struct AoclCall {
    /// One group's metadata and all that it points to.
    struct Metadata {
        dlp_metadata_t root{};
        dlp_pre_op pre_op{};
        std::vector<DLP_POST_OP_TYPE> sequence;
        std::vector<dlp_scale_t> scale;
        std::vector<dlp_post_op_eltwise> eltwise;
        std::vector<dlp_post_op_bias> bias;
        std::vector<dlp_post_op_matrix_add> matrix_add;
        std::vector<dlp_post_op_matrix_mul> matrix_mul;
        std::deque<dlp_sf_t> sf;
        std::deque<dlp_zp_t> zp;
    };

    /// The groups are strided, of one entry point's types, and ask for nothing that AOCL-DLP's structs cannot say.
    explicit AoclCall(std::span<const wavegemm_group> groups);

    /// One aocl_batch_gemm_* call.
    void run();

    /// An aocl_gemm_* call for each matrix.
    void run_singly();

    /// Each group's error code.
    [[nodiscard]] std::vector<int> codes() const;

    Types types;
    std::vector<char> order, transa, transb, format_a, format_b;
    std::vector<md_t> m, n, k, lda, ldb, ldc, group_size;
    std::tuple<std::vector<float>, std::vector<float16>, std::vector<std::int32_t>> alpha, beta;
    std::vector<void*> a, b, c;
    std::deque<Metadata> records;
    std::vector<dlp_metadata_t*> metadata;  // if empty, the call gets null
};

}  // namespace wavegemm::harness
