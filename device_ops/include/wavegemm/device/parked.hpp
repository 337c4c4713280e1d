// A value that all lanes share, kept in vector registers while a loop needs all of AMD's scalar ones.
#pragma once

#include <array>

#include "wavegemm/device/arch.hpp"

namespace wavegemm::device::inline WAVEGEMM_TARGET {

/// nvcc has std::bit_cast of a pointer only on the host.
template <class Value>
class Parked {
    using Words = std::array<int, sizeof(Value) / 4>;

public:
    WAVEGEMM_DEVICE explicit Parked(const Value& value) : words_(__builtin_bit_cast(Words, value)) {
        for (int& word : words_) word = arch::in_vector(word);
    }

    [[nodiscard]] WAVEGEMM_DEVICE Value get() const {
        Words words = words_;
        for (int& word : words) word = arch::afresh(word);
        return __builtin_bit_cast(Value, words);
    }

private:
    Words words_;
};

/// Parks the values during `body`.
template <class Body, class... Values>
WAVEGEMM_DEVICE void with_parked(Body body, Values&... values) {
    [&](const Parked<Values>&... parked) WAVEGEMM_INLINED {
        body();
        ((values = parked.get()), ...);
    }(Parked<Values>(values)...);
}

}  // namespace wavegemm::device::inline WAVEGEMM_TARGET
