// Loading one chunk from an address that is aligned only to its element.
#pragma once

#include <type_traits>

#include "wavegemm/device/arch.hpp"
#include "wavegemm/device/instance.hpp"

namespace wavegemm::device::inline WAVEGEMM_TARGET {

template <int Bytes>
using Unsigned =
    std::conditional_t<Bytes == 1, std::uint8_t, std::conditional_t<Bytes == 2, std::uint16_t, std::uint32_t>>;

WAVEGEMM_DEVICE std::uint32_t low_bits(const std::byte* address) {
    return static_cast<std::uint32_t>(reinterpret_cast<std::uintptr_t>(address));
}

/// Whether lines that start at `first`, `pitch` bytes apart, all start on a multiple of `bytes`.
WAVEGEMM_DEVICE bool is_aligned(const std::byte* first, std::int64_t pitch, int bytes) {
    return ((low_bits(first) | static_cast<std::uint32_t>(pitch)) & (bytes - 1)) == 0;
}

/// Whether they can be accessed `bytes` at a time.
WAVEGEMM_DEVICE bool allows_wide_access(const std::byte* first, std::int64_t pitch, int bytes) {
    return arch::unaligned_access || is_aligned(first, pitch, bytes);
}

/// The lower, or the upper, halves of two words.
WAVEGEMM_DEVICE std::uint32_t join_halves(std::uint32_t x, std::uint32_t y, bool upper) {
    return upper ? arch::pick_bytes<2, 3, 6, 7>(x, y) : arch::pick_bytes<0, 1, 4, 5>(x, y);
}

WAVEGEMM_DEVICE std::uint32_t interleave_bytes(std::uint32_t x, std::uint32_t y, bool upper) {
    return upper ? arch::pick_bytes<2, 6, 3, 7>(x, y) : arch::pick_bytes<0, 4, 1, 5>(x, y);
}

/// Byte `e` of four words. The picks that two values of `e` share are made once.
WAVEGEMM_DEVICE std::uint32_t column_of_bytes(std::uint32_t w0, std::uint32_t w1, std::uint32_t w2, std::uint32_t w3,
                                              int e) {
    return join_halves(interleave_bytes(w0, w1, e >= 2), interleave_bytes(w2, w3, e >= 2), e % 2 == 1);
}

/// The word that is made of `element(0)`, `element(1)` and so on.
template <int ElementBytes, class Element>
WAVEGEMM_DEVICE std::uint32_t word_of_elements(Element element) {
    if constexpr (ElementBytes == 4) {
        return element(0);
    } else if constexpr (ElementBytes == 2) {
        return join_halves(element(0), element(1), false);
    } else {
        return join_halves(interleave_bytes(element(0), element(1), false),
                           interleave_bytes(element(2), element(3), false), false);
    }
}

/// The words of a chunk in which the first `bytes` bytes are all ones.
WAVEGEMM_DEVICE Chunk leading_mask(int bytes) {
    Chunk mask;
#pragma unroll
    for (int w = 0; w < 4; ++w) mask[w] = bytes >= 4 * w + 4 ? ~0U : (1U << larger(bytes - 4 * w, 0) * 8) - 1;
    return mask;
}

/// A chunk on its way from global memory. Where loads must be aligned, a misaligned one arrives inside a window of
/// three 8-byte pieces. Cutting it out is a separate step, so that the loads can stay in flight.
struct RawChunk {
    static constexpr std::uint32_t piece_bytes = 8, window_bytes = chunk_bytes + piece_bytes;

    Chunk words;
    Words<2> more;

    WAVEGEMM_DEVICE void load_window(const std::byte* start) {
        const auto first = arch::load<Words<2>>(start);
        const auto second = arch::load<Words<2>>(start + piece_bytes);
        words = Chunk{first[0], first[1], second[0], second[1]};
        more = arch::load<Words<2>>(start + chunk_bytes);
    }

    /// Moves the chunk that starts `lead` bytes into the window to `words`.
    template <int ElementBytes>
    WAVEGEMM_DEVICE void cut(std::uint32_t lead) {
        const auto word = [this](int w) { return w < 4 ? words[w % 4] : more[w % 2]; };
        Chunk chunk;
#pragma unroll
        for (int w = 0; w < 4; ++w) {
            const std::uint32_t low = lead >= 4 ? word(w + 1) : word(w);
            const std::uint32_t high = lead >= 4 ? word(w + 2) : word(w + 1);
            chunk[w] = ElementBytes == 4 ? low : arch::shift_pair(low, high, lead * 8);
        }
        words = chunk;
    }
};

}  // namespace wavegemm::device::inline WAVEGEMM_TARGET
