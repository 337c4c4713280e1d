// The AOCL-DLP interface's error codes, their order, and what a failed call leaves behind.
#include "harness/aocl_call.hpp"
#include "test/support/support.hpp"

namespace wavegemm::test {
namespace {

using AoclErrors = GpuTest;
using testing::ElementsAre;

struct Spoiler {
    dlp_clsc_err_t code;
    const char* message;
    std::function<void(AoclCall& x, AoclCall::Metadata& meta)> spoil;
};

#define SPOIL(code, message, change)                                                                    \
    Spoiler {                                                                                           \
        DLP_CLSC_##code, message, []([[maybe_unused]] auto& x, [[maybe_unused]] auto& meta) { change; } \
    }

/// Faults of group 1, whose matrices are 2 and 3, in the order in which the contract checks for them.
std::vector<Spoiler> ordered_spoilers() {
    return {
        SPOIL(INVALID_ORDER, "order", x.order[1] = 'x'),
        SPOIL(INVALID_TRANSPOSE, "transpose of A", x.transa[1] = 'c'),
        SPOIL(INVALID_MATRIX_DIMENSION, "k is 2147483648", x.k[1] = md_t{1} << 31),
        SPOIL(NULL_POINTER, "A of matrix 1 is null", x.a[3] = nullptr),
        SPOIL(INVALID_LEADING_DIMENSION, "of A is 7", x.lda[1] = 7),
        SPOIL(INVALID_MEMORY_TAG, "format of A", x.format_a[1] = '?'),
        SPOIL(NULL_POINTER, "B of matrix 0 is null", x.b[2] = nullptr),
        SPOIL(INVALID_LEADING_DIMENSION, "of B is 5", x.ldb[1] = 5),
        SPOIL(INVALID_MEMORY_TAG, "format of B", x.format_b[1] = '\0'),
        SPOIL(NULL_POINTER, "C of matrix 1 is null", x.c[3] = nullptr),
        SPOIL(INVALID_LEADING_DIMENSION, "of C is 0", x.ldc[1] = 0),
        SPOIL(NULL_POINTER, "needs metadata with pre_ops", meta.pre_op.b_scl = nullptr),
        SPOIL(UNEXPECTED_VECTOR_DIM, "seq_length of pre_ops is 3", meta.pre_op.seq_length = 3),
        SPOIL(INVALID_GROUP_DIMENSION, "group size is -1", meta.pre_op.group_size = -1),
        SPOIL(NULL_POINTER, "the weights' scale is null", meta.sf.back().scale_factor = nullptr),
        SPOIL(UNEXPECTED_VECTOR_DIM, "seq_length is 9", meta.root.seq_length = 9),
        SPOIL(NULL_POINTER, "seq_vector is null", meta.root.seq_vector = nullptr),
        SPOIL(NULL_POINTER, "post-op 3: its upper bound is null", meta.eltwise[0].algo.beta = nullptr),
        SPOIL(UNEXPECTED_VECTOR_DIM, "post-op 1: scale_factor_dim is 3",
              meta.scale[0].sf->scale_factor_dim = DLP_PARAM_DIM_PER_TOKEN),
        SPOIL(NOT_SUPPORTED, "A cannot be reordered", x.format_a[1] = 'r'),
        SPOIL(INVALID_JIT_KERNEL, "post-op 0: the type of bias is 6", meta.bias[0].stor_type = DLP_S16),
    };
}

std::vector<Spoiler> other_spoilers() {
    return {
        SPOIL(INVALID_MATRIX_DIMENSION, "m is -1", x.m[1] = -1),
        SPOIL(INVALID_GROUP_DIMENSION, "the number of matrices is -1", x.group_size[1] = -1),
        SPOIL(INVALID_GROUP_DIMENSION, "the number of matrices is 4294967296", x.group_size[1] = md_t{1} << 32),
        SPOIL(NULL_POINTER, "needs metadata with pre_ops", meta.root.pre_ops = nullptr),
        SPOIL(UNEXPECTED_VECTOR_DIM, "seq_length of pre_ops is 0", meta.pre_op.seq_length = 0),
        SPOIL(INVALID_SF_LEN, "b_scl is 6, but must be 1 or at least 12", meta.pre_op.b_scl->scale_factor_len = 6),
        SPOIL(NULL_POINTER, "bias array is null", meta.root.bias = nullptr),
        SPOIL(UNEXPECTED_VECTOR_DIM, "the length of bias is 5", meta.bias[0].bias_len = 5),
        SPOIL(TYPE_MISMATCH, "the type of bias is not set", meta.bias[0].stor_type = DLP_INVALID),
        SPOIL(NULL_POINTER, "post-op 1: its scale is null", meta.scale[0].sf->scale_factor = nullptr),
        SPOIL(NULL_POINTER, "ldm is 0", meta.matrix_add[0].ldm = 0),
        SPOIL(INVALID_LEADING_DIMENSION, "is 5, but must be at least 6", meta.matrix_add[0].ldm = 5),
        SPOIL(NOT_SUPPORTED, "its kind is 6", meta.sequence[0] = DLP_POST_OP_TYPE{6}),
        SPOIL(NOT_SUPPORTED, "its algo_type is 9", meta.eltwise[0].algo.algo_type = DLP_ELT_ALGO_TYPE{9}),
    };
}

Recipe spoilable() {
    Recipe recipe{.types = s4_to_f32, .m = 4, .n = 6, .k = 8, .count = 2, .reorder_b = true, .weight_group = 4};
    for (const auto kind : {WAVEGEMM_BIAS, WAVEGEMM_SCALE, WAVEGEMM_MATRIX_ADD, WAVEGEMM_CLIP}) {
        recipe.post_ops.push_back(usual_post_op(kind, WAVEGEMM_F32));
    }
    return recipe;
}

std::string stderr_of(const std::function<void()>& action) {
    testing::internal::CaptureStderr();
    action();
    return testing::internal::GetCapturedStderr();
}

/// With all these faults in the middle one of three groups, the first is reported, and only the first group is
/// computed.
void expect_first_of(std::span<const Spoiler> faults) {
    SCOPED_TRACE(faults[0].message);
    const HostBatch host(std::vector<Recipe>(3, spoilable()));
    const DeviceBatch expected(host, Memory::host);
    AoclCall(expected.groups().first(1)).run();

    for (const Memory memory : {Memory::host, Memory::device}) {
        const DeviceBatch batch(host, memory);
        AoclCall call(batch.groups());
        for (std::size_t i = faults.size(); i-- > 0;) faults[i].spoil(call, call.records[1]);
        EXPECT_THAT(
            stderr_of([&] { call.run(); }),
            testing::AllOf(HasSubstr("aocl_batch_gemm_bf16s4f32of32: group 1: "), HasSubstr(faults[0].message)));
        EXPECT_THAT(call.codes(), ElementsAre(DLP_CLSC_SUCCESS, faults[0].code, DLP_CLSC_FAILURE));
        EXPECT_FALSE(is_untouched(batch));
        EXPECT_TRUE(std::ranges::equal(batch.fetch_all(), expected.fetch_all()));
    }
}

TEST_F(AoclErrors, EachHaveTheirCodeAndMessageAndStopTheBatch) {
    for (const auto& list : {ordered_spoilers(), other_spoilers()}) {
        for (const Spoiler& spoiler : list) expect_first_of({&spoiler, 1});
    }
}

TEST_F(AoclErrors, AreFoundInTheContractsOrder) {
    const std::vector<Spoiler> all = ordered_spoilers();
    for (std::size_t first = 0; first < all.size(); ++first) expect_first_of(std::span(all).subspan(first));
}

TEST_F(AoclErrors, DeepInALongCallLeaveTheGroupsBeforeThemComputedOnce) {
    const HostBatch host(std::vector<Recipe>(100, {.types = f32, .m = 2, .n = 2, .k = 2, .beta = 2}),
                         Placement::packed);
    const DeviceBatch expected(host);
    batch_gemm(expected.groups().first(70));

    const DeviceBatch batch(host);
    AoclCall call(batch.groups());
    call.ldc[70] = 1;
    EXPECT_THAT(stderr_of([&] { call.run(); }), HasSubstr("group 70: "));
    std::vector<int> codes(70, DLP_CLSC_SUCCESS);
    codes.push_back(DLP_CLSC_INVALID_LEADING_DIMENSION);
    codes.resize(100, DLP_CLSC_FAILURE);
    EXPECT_EQ(call.codes(), codes);
    EXPECT_EQ(batch.fetch_results(), expected.fetch_results());
}

TEST_F(AoclErrors, SurviveInMetadataThatGroupsShare) {
    const HostBatch host(std::vector<Recipe>(3, {.types = f32, .m = 2, .n = 2, .k = 2}));
    const DeviceBatch batch(host);
    AoclCall call(batch.groups());
    call.metadata[1] = call.metadata[2] = call.metadata[0];
    call.lda[1] = 1;
    stderr_of([&] { call.run(); });
    EXPECT_EQ(call.codes()[0], DLP_CLSC_INVALID_LEADING_DIMENSION);
}

TEST_F(AoclErrors, IncludeNullArraysButNotAnEmptyCall) {
    dlp_metadata_t record{.error_hndl = {DLP_CLSC_ERROR_MAX}};
    dlp_metadata_t* metadata = &record;
    const auto call = [&](md_t groups) {
        aocl_batch_gemm_f32f32f32of32(nullptr, nullptr, nullptr, nullptr, nullptr, nullptr, nullptr, nullptr, nullptr,
                                      nullptr, nullptr, nullptr, nullptr, nullptr, groups, nullptr, nullptr, nullptr,
                                      &metadata);
        return record.error_hndl.error_code;
    };
    EXPECT_EQ(call(0), DLP_CLSC_ERROR_MAX);
    EXPECT_EQ(call(-1), DLP_CLSC_ERROR_MAX);
    EXPECT_THAT(stderr_of([&] { EXPECT_EQ(call(1), DLP_CLSC_NULL_POINTER); }), HasSubstr("the array order is null"));
}

TEST_F(AoclErrors, OfReorderingHaveTheirCodes) {
    dlp_metadata_t record{};
    std::array<float, 64> in{};
    std::array<float, 64> out{};
    const auto size_code = [&](char order, char trans, char mat_type, md_t k) {
        EXPECT_EQ(aocl_get_reorder_buf_size_f32f32f32of32(order, trans, mat_type, k, 4, &record), 0);
        return record.error_hndl.error_code;
    };
    const auto reorder_code = [&](char mat_type, const float* from, float* to, md_t ldb) {
        aocl_reorder_f32f32f32of32('r', 'n', mat_type, from, to, 4, 4, ldb, &record);
        return record.error_hndl.error_code;
    };
    stderr_of([&] {
        EXPECT_EQ(size_code('x', 'n', 'B', 4), DLP_CLSC_INVALID_ORDER);
        EXPECT_EQ(size_code('r', 'c', 'B', 4), DLP_CLSC_INVALID_TRANSPOSE);
        EXPECT_EQ(size_code('r', 'n', 'B', -1), DLP_CLSC_INVALID_MATRIX_DIMENSION);
        EXPECT_EQ(size_code('r', 'n', 'a', 4), DLP_CLSC_NOT_SUPPORTED);
        EXPECT_EQ(size_code('r', 'n', 'C', 4), DLP_CLSC_INVALID_MATRIX_TYPE);
        EXPECT_EQ(reorder_code('A', in.data(), out.data(), 4), DLP_CLSC_NOT_SUPPORTED);
        EXPECT_EQ(reorder_code('B', nullptr, out.data(), 3), DLP_CLSC_NULL_POINTER);
        EXPECT_EQ(reorder_code('B', in.data(), nullptr, 4), DLP_CLSC_NULL_POINTER);
        EXPECT_EQ(reorder_code('B', in.data(), out.data(), 3), DLP_CLSC_INVALID_LEADING_DIMENSION);
        EXPECT_EQ(reorder_code('B', in.data(), out.data(), 4), DLP_CLSC_SUCCESS);
    });
    EXPECT_GE(aocl_get_reorder_buf_size_s8s8s32os32('r', 'n', 'B', 600'000'000, 1, nullptr), 600'000'000);
}

}  // namespace
}  // namespace wavegemm::test
