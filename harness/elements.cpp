#include "harness/elements.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <limits>

namespace wavegemm::harness {
namespace {

template <class T>
T get(const void* elements, std::int64_t index) {
    T value;
    std::memcpy(&value, static_cast<const char*>(elements) + index * sizeof(T), sizeof(T));
    return value;
}

template <class T>
void put(void* elements, std::int64_t index, T value) {
    std::memcpy(static_cast<char*>(elements) + index * sizeof(T), &value, sizeof(T));
}

/// A binary format with `digits` significant bits whose normal numbers have exponents from 1 - `top` to `top`.
double nearest_float(double value, int digits, int top) {
    if (!std::isfinite(value) || value == 0) return value;
    const int last_place = std::max(std::ilogb(value), 1 - top) - digits + 1;
    const double rounded = std::ldexp(std::nearbyint(std::ldexp(value, -last_place)), last_place);
    return std::abs(rounded) < std::ldexp(2, top) ? rounded
                                                  : std::copysign(std::numeric_limits<double>::infinity(), value);
}

double nearest_integer(double value, double lowest, double highest) {
    return std::isnan(value) ? 0 : std::clamp(std::nearbyint(value), lowest, highest);
}

}  // namespace

double read_element(const void* elements, wavegemm_type type, std::int64_t index) {
    switch (type) {
        case WAVEGEMM_F32: return get<float>(elements, index);
        case WAVEGEMM_BF16: return std::bit_cast<float>(std::uint32_t{get<std::uint16_t>(elements, index)} << 16);
        case WAVEGEMM_F16: return static_cast<double>(get<_Float16>(elements, index));
        case WAVEGEMM_S32: return get<std::int32_t>(elements, index);
        case WAVEGEMM_S8: return get<std::int8_t>(elements, index);
        case WAVEGEMM_U8: return get<std::uint8_t>(elements, index);
        case WAVEGEMM_S4:
        case WAVEGEMM_U4: break;
    }
    const int byte = get<std::uint8_t>(elements, index / 2);
    const int nibble = index % 2 == 0 ? byte % 16 : byte / 16;
    return nibble < 8 || type == WAVEGEMM_U4 ? nibble : nibble - 16;
}

void write_element(void* elements, wavegemm_type type, std::int64_t index, double value) {
    value = nearest(type, value);
    switch (type) {
        case WAVEGEMM_F32: put(elements, index, static_cast<float>(value)); break;
        case WAVEGEMM_BF16:
            put(elements, index,
                static_cast<std::uint16_t>(std::bit_cast<std::uint32_t>(static_cast<float>(value)) >> 16));
            break;
        case WAVEGEMM_F16: put(elements, index, static_cast<_Float16>(value)); break;
        case WAVEGEMM_S32: put(elements, index, static_cast<std::int32_t>(value)); break;
        case WAVEGEMM_S8:
        case WAVEGEMM_U8: put(elements, index, static_cast<std::uint8_t>(static_cast<int>(value))); break;
        case WAVEGEMM_S4:
        case WAVEGEMM_U4: {
            const int byte = get<std::uint8_t>(elements, index / 2);
            const int nibble = (static_cast<int>(value) + 16) % 16;
            put(elements, index / 2,
                static_cast<std::uint8_t>(index % 2 == 0 ? byte / 16 * 16 + nibble : nibble * 16 + byte % 16));
        }
    }
}

double nearest(wavegemm_type type, double value) {
    switch (type) {
        case WAVEGEMM_F32: return nearest_float(value, 24, 127);
        case WAVEGEMM_BF16: return nearest_float(value, 8, 127);
        case WAVEGEMM_F16: return nearest_float(value, 11, 15);
        case WAVEGEMM_S32: return nearest_integer(value, INT32_MIN, INT32_MAX);
        case WAVEGEMM_S8: return nearest_integer(value, -128, 127);
        case WAVEGEMM_U8: return nearest_integer(value, 0, 255);
        case WAVEGEMM_U4: return nearest_integer(value, 0, 15);
        case WAVEGEMM_S4: break;
    }
    return nearest_integer(value, -8, 7);
}

}  // namespace wavegemm::harness
