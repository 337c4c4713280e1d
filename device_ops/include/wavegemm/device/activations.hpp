// The activation functions, in f32 and without branches. Each is within 1e-6 * max(1, |f(x)|) of its formula, gives NaN
// for NaN, and gives its limit at an infinity.
#pragma once

#include <cfloat>
#include <cmath>
#include <numbers>

#include "wavegemm/device/arch.hpp"

namespace wavegemm::device::inline WAVEGEMM_TARGET::activation {

inline constexpr float log2e = std::numbers::log2e_v<float>;

WAVEGEMM_DEVICE float exp(float x) { return arch::exp2(x * log2e); }
WAVEGEMM_DEVICE float magnitude(float x) { return __builtin_fabsf(x); }

/// x * gate, except that a closed gate also stops an infinity.
WAVEGEMM_DEVICE float gated(float x, float gate) { return gate == 0 ? 0 : x * gate; }

/// The same, for a gate that closes only on a negative x, and is NaN when x is.
WAVEGEMM_DEVICE float gated_below(float x, float gate) { return fmaxf(x, -FLT_MAX) * gate; }

WAVEGEMM_DEVICE float at_least(float x, float bound) { return x < bound ? bound : x; }
WAVEGEMM_DEVICE float at_most(float x, float bound) { return x > bound ? bound : x; }
WAVEGEMM_DEVICE float prelu(float x, float slope) { return x < 0 ? slope * x : x; }
WAVEGEMM_DEVICE float sigmoid(float x) { return arch::reciprocal(1 + exp(-x)); }
WAVEGEMM_DEVICE float swish(float x, float slope) { return gated(x, sigmoid(slope * x)); }

/// Near 0 the sigmoid form would cancel, and the series keeps the relative error small too.
WAVEGEMM_DEVICE float tanh(float x) {
    const float square = x * x;
    const float series = x + x * square * (-1.F / 3 + square * (2.F / 15));
    return magnitude(x) < 0.125F ? series : 2 * sigmoid(2 * x) - 1;
}

/// (1 + tanh(u)) / 2 is sigmoid(2 u), and 2 sqrt(2 / pi) is 1.5957...
WAVEGEMM_DEVICE float gelu_tanh(float x) {
    constexpr float linear = -1.59576912F * log2e;
    return gated_below(x, arch::reciprocal(1 + arch::exp2(x * (linear + linear * 0.044715F * (x * x)))));
}

/// The normal distribution's tail comes from formula 26.2.17 of Abramowitz and Stegun, which is good to 7.5e-8.
WAVEGEMM_DEVICE float gelu_erf(float x) {
    const float t = arch::reciprocal(1 + 0.2316419F * magnitude(x));
    const float sum = 0.31938153F + t * (-0.356563782F + t * (1.781477937F + t * (-1.821255978F + t * 1.330274429F)));
    const float tail = 0.39894228F * arch::exp2(-0.5F * log2e * x * x) * t * sum;
    return gated_below(x, x < 0 ? tail : 1 - tail);
}

/// With e = exp(x), tanh(ln(1 + e)) is n / (n + 2) for n = e (e + 2). From x = 20 on it is 1 in f32.
WAVEGEMM_DEVICE float mish(float x) {
    const float e = exp(at_most(x, 20));
    const float n = e * (e + 2);
    return gated_below(x, n * arch::reciprocal(n + 2));
}

}  // namespace wavegemm::device::inline WAVEGEMM_TARGET::activation
