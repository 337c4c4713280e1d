// A tile of a 4-bit B that lies in LDS still packed.
#pragma once

#include "wavegemm/device/nibbles.hpp"
#include "wavegemm/device/tile_loader.hpp"

namespace wavegemm::device::inline WAVEGEMM_TARGET {

/// A panel of bytes, from one whose lines and corner are on whole bytes. It is `padded` to whole chunks along K.
WAVEGEMM_DEVICE Panel in_bytes(Panel panel, bool padded) {
    const auto halved = [](int weights) { return weights - weights / 2; };
    panel.ld /= 2;
    panel.k = panel.along_k ? halved(panel.k) : panel.k;
    panel.k = padded ? round_up(panel.k, chunk_bytes) : panel.k;
    panel.first_k = panel.along_k ? panel.first_k / 2 : panel.first_k;
    panel.rows = panel.along_k ? panel.rows : halved(panel.rows);
    panel.first_row = panel.along_k ? panel.first_row : panel.first_row / 2;
    return panel;
}

/// It is loaded as bytes. Where lines run across K, a byte has a weight of two columns, so a row of the tile has both.
template <int Columns, int Depth, bool AlongK>
struct NibbleTile {
    static constexpr int columns_in_row = AlongK ? 1 : 2, word_bytes = 4 * columns_in_row;
    using Tile =
        LdsTile<Columns / columns_in_row, Depth / 2 * columns_in_row, AlongK ? Swizzle::periodic : Swizzle::general>;

    /// Of a column's eight weights number `word`.
    static constexpr int offset(int column, int word) {
        return Tile::offset(column / columns_in_row, word * word_bytes);
    }
    static constexpr int moved(int from, int more_columns, int more_words) {
        return Tile::moved_far(from, more_columns / columns_in_row, more_words * word_bytes);
    }

    /// Those weights, lowest first.
    WAVEGEMM_DEVICE static std::uint32_t word(int offset, int column) {
        if constexpr (AlongK) {
            return arch::load_lds<std::uint32_t>(offset);
        } else {
            constexpr std::uint32_t low = 0x0F0F0F0F;
            const auto bytes = arch::load_lds<Words<2>>(offset);
            const int shift = column % 2 * 4;
            return (arch::pick_bytes<0, 2, 4, 6>(bytes[0], bytes[1]) >> shift & low) |
                   (arch::pick_bytes<1, 3, 5, 7>(bytes[0], bytes[1]) << (4 - shift) & ~low);
        }
    }
};

}  // namespace wavegemm::device::inline WAVEGEMM_TARGET
