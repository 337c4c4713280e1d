/* The structs are in host memory. The data that they point to may be in host, device or managed memory. */
#ifndef WAVEGEMM_CLASSIC_AOCL_GEMM_POST_OPS_H
#define WAVEGEMM_CLASSIC_AOCL_GEMM_POST_OPS_H

#include "classic/dlp_base_types.h"
#include "classic/dlp_errors.h"

#define AOCL_DLP_MAX_POST_OPS 8
#define AOCL_DLP_MAX_PRE_OPS 2

/* Their names in AOCL-DLP 5.2 and 5.3. */
#define AOCL_MAX_POST_OPS AOCL_DLP_MAX_POST_OPS
#define AOCL_MAX_PRE_OPS AOCL_DLP_MAX_PRE_OPS

typedef WAVEGEMM_AOCL_ENUM{RELU, PRELU, GELU_TANH, GELU_ERF, CLIP, SWISH, TANH, SIGMOID, MISH} DLP_ELT_ALGO_TYPE;
typedef WAVEGEMM_AOCL_ENUM{ELTWISE = 1, BIAS, SCALE, MATRIX_ADD, MATRIX_MUL} DLP_POST_OP_TYPE;
typedef WAVEGEMM_AOCL_ENUM{
    DLP_PARAM_DIM_INVALID, /* inferred from the length: one value, or else one for each column */
    DLP_PARAM_DIM_PER_TENSOR,
    DLP_PARAM_DIM_PER_CHANNEL,
    DLP_PARAM_DIM_PER_TOKEN,
} DLP_PARAM_DIM_TYPE;

typedef struct {
    void* scale_factor;
    md_t scale_factor_len;
    DLP_TYPE scale_factor_type;
    DLP_PARAM_DIM_TYPE scale_factor_dim; /* only SCALE reads it */
} dlp_sf_t;

typedef struct {
    void* zero_point;
    md_t zero_point_len;
    DLP_TYPE zero_point_type;
} dlp_zp_t;

typedef struct {
    dlp_sf_t* sf;
    dlp_zp_t* zp;
} dlp_scale_t;

typedef struct {
    void* alpha;
    void* beta;
    DLP_ELT_ALGO_TYPE algo_type;
    DLP_TYPE stor_type; /* of alpha and beta; unset means DLP_F32 */
} dlp_eltwise_algo_t;

typedef struct {
    dlp_sf_t* sf;
    dlp_eltwise_algo_t algo;
} dlp_post_op_eltwise;

typedef struct {
    void* bias;
    DLP_TYPE stor_type;
    dlp_sf_t* sf;
    dlp_zp_t* zp;
    md_t bias_len; /* 0 means n */
} dlp_post_op_bias;

typedef struct {
    void* matrix;
    md_t ldm;
    DLP_TYPE stor_type;
    dlp_sf_t* sf;
} dlp_post_op_matrix_add;

typedef struct {
    void* matrix;
    md_t ldm;
    DLP_TYPE stor_type;
    dlp_sf_t* sf;
} dlp_post_op_matrix_mul;

typedef struct {
    dlp_zp_t* b_zp;
    dlp_sf_t* b_scl;
    md_t seq_length;
    md_t group_size; /* 0 means k */
} dlp_pre_op;

/* These two belong to entry points that wavegemm does not have. As in AOCL-DLP, the others do not read them. */
typedef struct {
    md_t group_size;
    md_t seq_length;
    dlp_sf_t* a_scl;
    dlp_sf_t* b_scl;
    dlp_zp_t* a_zp;
    dlp_zp_t* b_zp;
} dlp_group_post_op;

typedef struct {
    md_t group_size;
    DLP_TYPE src_type;
    DLP_TYPE dst_type;
    dlp_sf_t* scl;
    dlp_zp_t* zp;
    bool symmetric;
} dlp_quant_op;

/* All zeros means no operations. The nth occurrence of a kind in seq_vector uses element n of that kind's array. */
typedef struct {
    dlp_scale_t* scale;
    dlp_post_op_eltwise* eltwise;
    dlp_post_op_bias* bias;
    dlp_post_op_matrix_add* matrix_add;
    dlp_post_op_matrix_mul* matrix_mul;
    md_t seq_length;
    DLP_POST_OP_TYPE* seq_vector;
    dlp_pre_op* pre_ops;
    dlp_group_post_op* post_op_grp;
    dlp_quant_op* a_pre_quant;
    md_t a_pre_op_seq_length;
    dlp_quant_op* b_pre_quant;
    md_t b_pre_op_seq_length;
    dlp_quant_op* a_post_quant;
    md_t a_post_op_seq_length;
    dlp_quant_op* b_post_quant;
    md_t b_post_op_seq_length;
    md_t num_eltwise; /* has no effect */
    dlp_error_hndl_t error_hndl;
} dlp_metadata_t;

#endif
