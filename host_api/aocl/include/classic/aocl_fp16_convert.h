/* It needs a compiler with _Float16. */
#ifndef WAVEGEMM_CLASSIC_AOCL_FP16_CONVERT_H
#define WAVEGEMM_CLASSIC_AOCL_FP16_CONVERT_H

#include <string.h>

#include "classic/aocl_fp16_type.h"

/* Rounds to nearest, ties to even. */
static inline float16 f32_to_fp16(float value) {
    __extension__ const _Float16 narrow = (_Float16)value; /* NOLINT(modernize-use-auto): it is C */
    float16 bits = 0;
    memcpy(&bits, &narrow, sizeof bits);
    return bits;
}

static inline float fp16_to_f32(float16 bits) {
    __extension__ _Float16 narrow = 0;
    memcpy(&narrow, &bits, sizeof bits);
    return (float)narrow;
}

#endif
