/* AOCL-DLP's batch GEMM, GEMM and reorder calls, run on a GPU by wavegemm. It is source compatible with AOCL-DLP 5.2
 * and later, and not binary compatible with any release. */
#ifndef WAVEGEMM_AOCL_DLP_H
#define WAVEGEMM_AOCL_DLP_H

#include "classic/aocl_gemm_interface_apis.h"

#endif
