// Short vectors, and the macros that all device code uses.
#pragma once

#include <hip/hip_runtime.h>

#include <bit>
#include <cstddef>
#include <cstdint>

#define WAVEGEMM_DEVICE __device__ __forceinline__

/// For a lambda so large that the compiler would call it, and pass what it captures through memory.
#define WAVEGEMM_INLINED __attribute__((always_inline))

// Device code sits in an inline namespace. A platform that links several targets' code into one host program gives
// each its own name, or the linker would merge their templates.
#ifndef WAVEGEMM_TARGET
#define WAVEGEMM_TARGET wavegemm_gpu
#endif

namespace wavegemm::device {

#if defined(__clang__) && !defined(__CUDACC__)
template <class T, int N>
using Vector = T __attribute__((ext_vector_type(N)));
#else
template <class T, int N>
struct alignas(sizeof(T) * N) Vector {
    T elements[N];

    constexpr T& operator[](int i) { return elements[i]; }
    constexpr const T& operator[](int i) const { return elements[i]; }
};
#endif

template <int N>
using Words = Vector<std::uint32_t, N>;
using Chunk = Words<4>;

struct Coord {
    int row, column;
};

}  // namespace wavegemm::device
