// Loading one chunk from an address that is aligned only to its element.
#pragma once

#include <type_traits>

#include "wavegemm/device/arch.hpp"
#include "wavegemm/device/instance.hpp"

namespace wavegemm::device::inline WAVEGEMM_TARGET {

template <int Bytes>
using Unsigned = std::conditional_t<Bytes == 1, std::uint8_t, std::conditional_t<Bytes == 2, std::uint16_t, std::uint32_t>>;

WAVEGEMM_DEVICE std::uint32_t low_bits(const std::byte* address) {
    return static_cast<std::uint32_t>(reinterpret_cast<std::uintptr_t>(address));
}

/// Whether lines that start at `first`, `pitch` bytes apart, can be accessed `bytes` at a time.
WAVEGEMM_DEVICE bool allows_wide_access(const std::byte* first, std::int64_t pitch, int bytes) {
    return arch::unaligned_access || ((low_bits(first) | static_cast<std::uint32_t>(pitch)) & (bytes - 1)) == 0;
}

/// The first `count` elements of a chunk, one at a time, and zeros after them.
template <int ElementBytes>
WAVEGEMM_DEVICE Chunk load_elements(const std::byte* address, int count) {
    constexpr int per_word = 4 / ElementBytes;
    Chunk chunk{};
#pragma unroll
    for (int e = 0; e < 4 * per_word; ++e) {
        const std::uint32_t value = e < count ? arch::load<Unsigned<ElementBytes>>(address + e * ElementBytes) : 0;
        chunk[e / per_word] |= value << e % per_word * ElementBytes * 8;
    }
    return chunk;
}

/// The words of a chunk in which the first `bytes` bytes are all ones.
WAVEGEMM_DEVICE Chunk leading_mask(int bytes) {
    Chunk mask;
#pragma unroll
    for (int w = 0; w < 4; ++w) mask[w] = bytes >= 4 * w + 4 ? ~0U : (1U << larger(bytes - 4 * w, 0) * 8) - 1;
    return mask;
}

/// The bytes around a chunk that wide loads can fetch: the chunk itself, or where loads must be aligned, the three
/// 8-byte pieces that hold it. Cutting the chunk out is a separate step, so that the loads can stay in flight.
template <int ElementBytes>
struct Window {
    static constexpr int bytes = arch::unaligned_access ? chunk_bytes : chunk_bytes + 8;

    std::uint32_t words[bytes / 4];

    /// How far before the chunk its window starts.
    WAVEGEMM_DEVICE static std::uint32_t lead(std::uint32_t address) { return arch::unaligned_access ? 0 : address % 8; }

    WAVEGEMM_DEVICE void set(const Chunk& chunk) {
#pragma unroll
        for (int w = 0; w < 4; ++w) words[w] = chunk[w];
    }

    WAVEGEMM_DEVICE void load(const std::byte* start) {
        if constexpr (arch::unaligned_access) {
            set(arch::load<Chunk>(start));
        } else {
#pragma unroll
            for (int w = 0; w < bytes / 4; w += 2) {
                const auto piece = arch::load<Words<2>>(start + 4 * w);
                words[w] = piece[0];
                words[w + 1] = piece[1];
            }
        }
    }

    /// The chunk that starts `lead` bytes into the window.
    [[nodiscard]] WAVEGEMM_DEVICE Chunk cut(std::uint32_t lead) const {
        Chunk chunk;
#pragma unroll
        for (int w = 0; w < 4; ++w) {
            if constexpr (arch::unaligned_access) {
                chunk[w] = words[w];
            } else {
                const std::uint64_t low = lead >= 4 ? words[w + 1] : words[w];
                const std::uint64_t high = lead >= 4 ? words[w + 2] : words[w + 1];
                chunk[w] = static_cast<std::uint32_t>((high << 32 | low) >> (ElementBytes == 4 ? 0 : lead * 8 % 32));
            }
        }
        return chunk;
    }
};

}  // namespace wavegemm::device::inline WAVEGEMM_TARGET
