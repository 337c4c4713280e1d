#ifndef WAVEGEMM_CLASSIC_AOCL_BF16_TYPE_H
#define WAVEGEMM_CLASSIC_AOCL_BF16_TYPE_H

#include <stdint.h>

typedef int16_t bfloat16; /* raw bits */

#endif
