/* The hipBLAS names that the profiler's peer uses, as names for cuBLAS's. */
#pragma once

#include <cublas_v2.h>
#include <hip/hip_runtime_api.h>

/* Not every hipBLAS has the grouped call or a caller's workspace. */
#define WAVEGEMM_BLAS_HAS_GROUPED 1

#define hipblasHandle_t cublasHandle_t
#define hipblasStatus_t cublasStatus_t
#define hipblasOperation_t cublasOperation_t
#define hipblasCreate cublasCreate
#define hipblasDestroy cublasDestroy
#define hipblasSetStream cublasSetStream
#define hipblasSetWorkspace cublasSetWorkspace
#define hipblasGemmStridedBatchedEx cublasGemmStridedBatchedEx
#define hipblasGemmBatchedEx cublasGemmBatchedEx
#define hipblasGemmGroupedBatchedEx cublasGemmGroupedBatchedEx
#define hipblasComputeType_t cublasComputeType_t
#define HIPBLAS_STATUS_SUCCESS CUBLAS_STATUS_SUCCESS
#define HIPBLAS_OP_N CUBLAS_OP_N
#define HIPBLAS_OP_T CUBLAS_OP_T
#define HIPBLAS_COMPUTE_32F CUBLAS_COMPUTE_32F
#define HIPBLAS_COMPUTE_32I CUBLAS_COMPUTE_32I
#define HIPBLAS_GEMM_DEFAULT CUBLAS_GEMM_DEFAULT
#define hipDataType cudaDataType
#define HIP_R_32F CUDA_R_32F
#define HIP_R_16F CUDA_R_16F
#define HIP_R_16BF CUDA_R_16BF
#define HIP_R_8I CUDA_R_8I
#define HIP_R_32I CUDA_R_32I
