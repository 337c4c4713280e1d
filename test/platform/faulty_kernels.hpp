// Kernels for gfx942 with one deliberate fault each, which the emulator has to notice.
#pragma once

#include <hip/hip_runtime_api.h>

namespace wavegemm::test {

enum class Sync { proper, none, barrier_without_fence };

/// Two waves reverse 128 numbers through LDS: out[t] = 127 - t.
hipError_t reverse_through_lds(int* out, Sync sync);

/// Each of 64 threads reads out[t] = in[t + shift], through the accessor that the emulator watches or directly.
hipError_t copy_shifted(int* out, const int* in, int shift, bool watched);

/// out[t] is the word at this offset of 256 bytes of fresh LDS.
hipError_t read_fresh_lds(int* out, int offset);

/// Each of 64 lanes reads a fragment of a 16 x 16 MFMA from LDS rows that are `pitch` bytes apart.
hipError_t read_fragments(int pitch);

/// One MFMA on row-major 16 x 4 and 4 x 16 matrices. The wrong layout stores C as gfx11's WMMA would hold it.
hipError_t one_mfma(float* c, const float* a, const float* b, bool right_layout);

/// gfx90a's 8-bit MFMA, which gfx942 lacks.
hipError_t foreign_mfma();

/// out[b] counts the workgroups that ran before workgroup b.
hipError_t record_order(int* out, int workgroups);

}  // namespace wavegemm::test
