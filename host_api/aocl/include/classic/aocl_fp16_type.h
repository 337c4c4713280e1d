#ifndef WAVEGEMM_CLASSIC_AOCL_FP16_TYPE_H
#define WAVEGEMM_CLASSIC_AOCL_FP16_TYPE_H

#include <stdint.h>

typedef uint16_t float16; /* raw bits */

#endif
