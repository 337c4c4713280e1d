/* Makes the AOCL-DLP calls stream-ordered. */
#ifndef WAVEGEMM_AOCL_STREAM_H
#define WAVEGEMM_AOCL_STREAM_H

#include <hip/hip_runtime_api.h>

#include "classic/dlp_base_types.h"

/* From now on the calling thread's calls enqueue their work on `stream`, and return without waiting for it unless a
 * result goes to host memory or host inputs take more than about 1 MiB. Host inputs, pinned or not, are read during
 * the call, and not in the stream's order. */
WAVEGEMM_AOCL_API void wavegemm_aocl_set_stream(hipStream_t stream);

/* Back to the default: the calling thread's calls run on the null stream, and return when C is ready. */
WAVEGEMM_AOCL_API void wavegemm_aocl_reset_stream(void);

#endif
