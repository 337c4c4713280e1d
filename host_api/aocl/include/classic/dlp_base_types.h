#ifndef WAVEGEMM_CLASSIC_DLP_BASE_TYPES_H
#define WAVEGEMM_CLASSIC_DLP_BASE_TYPES_H

#include <stdbool.h>
#include <stdint.h>

#include "classic/aocl_bf16_type.h"
#include "classic/aocl_fp16_type.h"

#ifdef __cplusplus
#define WAVEGEMM_AOCL_API extern "C" __attribute__((visibility("default")))
#define WAVEGEMM_AOCL_ENUM enum : int /* so that it can hold, and the library refuse, any value that C can */
#else
#define WAVEGEMM_AOCL_API __attribute__((visibility("default")))
#define WAVEGEMM_AOCL_ENUM enum
#endif

#ifndef TRUE
#define TRUE 1
#endif
#ifndef FALSE
#define FALSE 0
#endif

typedef int64_t md_t;
typedef int64_t iter_t;
typedef uint64_t msz_t;

typedef WAVEGEMM_AOCL_ENUM{
    DLP_INVALID, DLP_S4,  DLP_U4,   DLP_F4,  DLP_S8,  DLP_U8,  DLP_S16,
    DLP_U16,     DLP_F16, DLP_BF16, DLP_S32, DLP_U32, DLP_F32, DLP_MAX,
} DLP_TYPE;

#endif
