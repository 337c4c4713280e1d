#ifndef WAVEGEMM_CLASSIC_AOCL_GEMM_INTERFACE_APIS_H
#define WAVEGEMM_CLASSIC_AOCL_GEMM_INTERFACE_APIS_H

#include "classic/aocl_gemm_post_ops.h"

/* X(name, A, B, alpha and beta, C). Each row is an aocl_batch_gemm_<name> and an aocl_gemm_<name>. */
#define WAVEGEMM_AOCL_GEMMS(X)                               \
    X(f32f32f32of32, float, float, float, float)             \
    X(bf16bf16f32of32, bfloat16, bfloat16, float, float)     \
    X(bf16bf16f32obf16, bfloat16, bfloat16, float, bfloat16) \
    X(bf16s4f32of32, bfloat16, int8_t, float, float)         \
    X(bf16s4f32obf16, bfloat16, int8_t, float, bfloat16)     \
    X(bf16u4f32of32, bfloat16, uint8_t, float, float)        \
    X(bf16u4f32obf16, bfloat16, uint8_t, float, bfloat16)    \
    X(f16f16f16of32, float16, float16, float16, float)       \
    X(f16f16f16of16, float16, float16, float16, float16)     \
    X(u8s8s32os32, uint8_t, int8_t, int32_t, int32_t)        \
    X(u8s8s32os8, uint8_t, int8_t, int32_t, int8_t)          \
    X(u8s8s32ou8, uint8_t, int8_t, int32_t, uint8_t)         \
    X(u8s8s32of32, uint8_t, int8_t, int32_t, float)          \
    X(u8s8s32obf16, uint8_t, int8_t, int32_t, bfloat16)      \
    X(u8s8s32of16, uint8_t, int8_t, int32_t, float16)        \
    X(s8s8s32os32, int8_t, int8_t, int32_t, int32_t)         \
    X(s8s8s32os8, int8_t, int8_t, int32_t, int8_t)           \
    X(s8s8s32ou8, int8_t, int8_t, int32_t, uint8_t)          \
    X(s8s8s32of32, int8_t, int8_t, int32_t, float)           \
    X(s8s8s32obf16, int8_t, int8_t, int32_t, bfloat16)       \
    X(s8s8s32of16, int8_t, int8_t, int32_t, float16)

/* X(name, A, B). Each row is an aocl_get_reorder_buf_size_<name> and an aocl_reorder_<name>, which serve every C.
 * Those for s4 also serve u4. */
#define WAVEGEMM_AOCL_REORDERS(X)          \
    X(f32f32f32of32, float, float)         \
    X(bf16bf16f32of32, bfloat16, bfloat16) \
    X(bf16s4f32of32, bfloat16, int8_t)     \
    X(f16f16f16of16, float16, float16)     \
    X(u8s8s32os32, uint8_t, int8_t)        \
    X(s8s8s32os32, int8_t, int8_t)

/* a, b and c have an entry for each matrix, and every other array one for each group. */
#define WAVEGEMM_AOCL_BATCH_GEMM(name, A, B, S, C)                                                          \
    void aocl_batch_gemm_##name(const char* order, const char* transa, const char* transb, const md_t* m,   \
                                const md_t* n, const md_t* k, const S* alpha, const A** a, const md_t* lda, \
                                const B** b, const md_t* ldb, const S* beta, C** c, const md_t* ldc,        \
                                const md_t group_count, const md_t* group_size, const char* mem_format_a,   \
                                const char* mem_format_b, dlp_metadata_t** metadata)

#define WAVEGEMM_AOCL_GEMM(name, A, B, S, C)                                                                       \
    void aocl_gemm_##name(const char order, const char transa, const char transb, const md_t m, const md_t n,      \
                          const md_t k, const S alpha, const A* a, const md_t lda, const char mem_format_a,        \
                          const B* b, const md_t ldb, const char mem_format_b, const S beta, C* c, const md_t ldc, \
                          dlp_metadata_t* metadata)

/* In bytes; 0 on an error. */
#define WAVEGEMM_AOCL_REORDER_SIZE(name)                                                                          \
    msz_t aocl_get_reorder_buf_size_##name(const char order, const char trans, const char mat_type, const md_t k, \
                                           const md_t n, dlp_metadata_t* metadata)

#define WAVEGEMM_AOCL_REORDER(name, B)                                                                     \
    void aocl_reorder_##name(const char order, const char trans, const char mat_type, const B* in, B* out, \
                             const md_t k, const md_t n, const md_t ldb, dlp_metadata_t* metadata)

#define WAVEGEMM_AOCL_DECLARE_GEMM(name, A, B, S, C)              \
    WAVEGEMM_AOCL_API WAVEGEMM_AOCL_BATCH_GEMM(name, A, B, S, C); \
    WAVEGEMM_AOCL_API WAVEGEMM_AOCL_GEMM(name, A, B, S, C);
#define WAVEGEMM_AOCL_DECLARE_REORDER(name, A, B)       \
    WAVEGEMM_AOCL_API WAVEGEMM_AOCL_REORDER_SIZE(name); \
    WAVEGEMM_AOCL_API WAVEGEMM_AOCL_REORDER(name, B);

WAVEGEMM_AOCL_GEMMS(WAVEGEMM_AOCL_DECLARE_GEMM)
WAVEGEMM_AOCL_REORDERS(WAVEGEMM_AOCL_DECLARE_REORDER)

#endif
