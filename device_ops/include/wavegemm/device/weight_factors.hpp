// Reading the scales, zero points and offsets of quantised operands.
#pragma once

#include "wavegemm/device/convert.hpp"
#include "wavegemm/device/table_access.hpp"

namespace wavegemm::device::inline WAVEGEMM_TARGET {

WAVEGEMM_DEVICE Dequantization dequantization_of(const Table& table, const Output& output) {
    return arch::load_constant(table.at<Dequantization>(output.steps) - 1);
}

/// Nibbles takes this much of a zero point.
inline constexpr int most_whole_zero = 120;

WAVEGEMM_DEVICE float whole_part(float zero_point) {
    return smaller<float>(larger<float>(-most_whole_zero, rintf(zero_point)), most_whole_zero);
}

/// Whose factor it is.
struct FactorPlace {
    std::uint32_t group, column;
};

/// One matrix's factors of one kind. All is kept out of the scalar registers, which are full.
class FactorArray {
public:
    WAVEGEMM_DEVICE FactorArray(const Table& table, const WeightFactors& given, std::uint32_t matrix)
        : elements_(arch::opaque(table.resolve(given.at, matrix))),
          group_bytes_(arch::opaque(given.group_stride * size_of(given.type))),
          column_bytes_(arch::opaque<std::uint32_t>(given.column_stride * size_of(given.type))),
          type_(arch::in_vector(static_cast<int>(given.type))) {}

    /// Zero-extended. Anything more would have to wait for the loads.
    template <int N, class Place>
    WAVEGEMM_DEVICE void load(std::uint32_t* bits, Place place) const {
        // Made in a branch, the addresses might take the registers of another's loads, and wait for all that is in
        // flight.
        const std::byte* addresses[N];
#pragma unroll
        for (int i = 0; i < N; ++i)
            addresses[i] = arch::counts_loads ? arch::opaque(address(place(i))) : address(place(i));
        with_size(type(), [&](auto size) {
#pragma unroll
            for (int i = 0; i < N; ++i) bits[i] = arch::load<Unsigned<size>>(addresses[i]);
        });
    }

    [[nodiscard]] WAVEGEMM_DEVICE const std::byte* address(FactorPlace at) const {
        return elements_ + at.group * group_bytes_ + std::uint64_t{at.column} * column_bytes_;
    }

    template <int N>
    WAVEGEMM_DEVICE void values(const std::uint32_t* bits, float (&values)[N]) const {
        const Type element = type();
        std::uint32_t high[N];
#pragma unroll
        for (int i = 0; i < N; ++i) high[i] = bits[i] << (32 - 8 * size_of(element));
        widen(element, high, values);
    }

    /// Each test of the type is made where it is needed. Hoisted, they would take more scalar registers than there are.
    [[nodiscard]] WAVEGEMM_DEVICE Type type() const { return static_cast<Type>(arch::afresh(type_)); }

private:
    const std::byte* elements_;
    std::int64_t group_bytes_;
    std::uint32_t column_bytes_;
    int type_;
};

/// Factors on their way from memory.
template <int N>
struct RawFactors {
    std::uint32_t scale[N]{}, second[N]{};

    WAVEGEMM_DEVICE void await() {
#pragma unroll
        for (int i = 0; i < N; ++i) {
            arch::await(scale[i]);
            arch::await(second[i]);
        }
    }
};

/// A weight is (nibble - zero) * scale + offset. `zero` is as Nibbles takes it, and what that leaves of a zero point is
/// in `offset`.
template <int N>
struct Factors {
    float scale[N], zero[N], offset[N];
};

class FactorSource {
public:
    WAVEGEMM_DEVICE FactorSource(const Table& table, const Dequantization& given, std::uint32_t matrix)
        : scales_(table, given.scale, matrix),
          seconds_(table, given.second, matrix),
          zero_point_(arch::opaque(given.zero_point)),
          flipped_(arch::opaque(given.is_signed ? 8.F : 0.F)),
          second_(given.has_offsets ? Second::offset : Second::zero_point) {
        if (!given.second.present) second_ = Second::absent;
    }

    [[nodiscard]] WAVEGEMM_DEVICE Type scale_type() const { return scales_.type(); }

    /// `place(i)` is a FactorPlace.
    template <int N, class Place>
    WAVEGEMM_DEVICE void load(RawFactors<N>& raw, Place place) const {
        scales_.load<N>(raw.scale, place);
        if (second() != Second::absent) seconds_.load<N>(raw.second, place);
    }

    WAVEGEMM_DEVICE void prefetch(FactorPlace place) const {
        arch::prefetch(scales_.address(place));
        if (second() != Second::absent) arch::prefetch(seconds_.address(place));
    }

    template <int N>
    [[nodiscard]] WAVEGEMM_DEVICE Factors<N> decode(const RawFactors<N>& raw) const {
        Factors<N> made;
        float seconds[N];
        scales_.values(raw.scale, made.scale);
        const auto set = [&](int i, float zero_point, float offset) {
            const float whole = whole_part(zero_point);
            made.zero[i] = whole + flipped_;
            made.offset[i] = arch::fma(whole - zero_point, whole == zero_point ? 0 : made.scale[i], offset);
        };
        if (second() == Second::absent) {
#pragma unroll
            for (int i = 0; i < N; ++i) set(i, zero_point_, 0);
            return made;
        }
        seconds_.values(raw.second, seconds);
        if (second() == Second::offset) {
#pragma unroll
            for (int i = 0; i < N; ++i) set(i, zero_point_, seconds[i]);
        } else {
#pragma unroll
            for (int i = 0; i < N; ++i) set(i, seconds[i], 0);
        }
        return made;
    }

private:
    enum class Second : std::uint8_t { absent, zero_point, offset };

    [[nodiscard]] WAVEGEMM_DEVICE Second second() const {
        return static_cast<Second>(arch::afresh(static_cast<int>(second_)));
    }

    FactorArray scales_, seconds_;
    float zero_point_, flipped_;
    Second second_;
};

}  // namespace wavegemm::device::inline WAVEGEMM_TARGET
