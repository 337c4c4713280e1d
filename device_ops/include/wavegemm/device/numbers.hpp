// Integer helpers for host and device code. They take values, because device code cannot refer to a host constant.
#pragma once

namespace wavegemm::device {

template <class T>
constexpr T ceil_div(T count, T unit) {
    return count / unit + (count % unit != 0 ? 1 : 0);
}

template <class T>
constexpr T round_up(T count, T unit) {
    return ceil_div(count, unit) * unit;
}

template <class T>
constexpr T smaller(T x, T y) {
    return y < x ? y : x;
}

template <class T>
constexpr T larger(T x, T y) {
    return x < y ? y : x;
}

}  // namespace wavegemm::device
