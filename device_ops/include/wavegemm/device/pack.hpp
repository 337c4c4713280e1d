// The kernel that reorders B. A workgroup brings a tile into LDS with its lines along K, and writes them out.
#pragma once

#include "wavegemm/device/nibble_tile.hpp"
#include "wavegemm/device/pack_job.hpp"

namespace wavegemm::device::inline WAVEGEMM_TARGET {

template <int Bits, int Threads>
class Packer {
    static constexpr int per_chunk = chunk_bytes * 8 / Bits, row_chunks = packed_bytes / chunk_bytes;
    static constexpr int depth = row_chunks * per_chunk;

public:
    /// It takes tile number `stretch` along K of a `band` of the panel's columns, whose corner does not matter. The
    /// reordered matrix starts at `to`.
    WAVEGEMM_DEVICE Packer(const Panel& panel, int band, int stretch, std::byte* to)
        : panel_(panel), pitch_(reordered_ld(panel.k, Bits) * Bits / 8) {
        panel_.first_row = band * packed_columns;
        panel_.first_k = stretch * depth;
        to_ = arch::opaque(to + panel_.first_row * pitch_ + std::int64_t{panel_.first_k} * Bits / 8);
        pitch_ = arch::opaque(pitch_);
    }

    WAVEGEMM_DEVICE void run() const {
        if constexpr (Bits > 4) {
            using Tile = LdsTile<packed_columns, packed_bytes>;
            load<Tile, Bits / 8>(panel_);
            store(
                [](int column, int chunk) { return arch::load_lds<Chunk>(Tile::offset(column, chunk * chunk_bytes)); });
        } else if (panel_.ld % 2 != 0) {
            store([&](int column, int chunk) { return gather(column, chunk); });
        } else if (panel_.along_k) {
            move_nibbles<NibbleTile<packed_columns, depth, true>>();
        } else {
            move_nibbles<NibbleTile<packed_columns, depth, false>>();
        }
    }

private:
    template <class Tile, int ElementBytes>
    WAVEGEMM_DEVICE static void load(const Panel& panel) {
        TileLoader<Tile, ElementBytes, Threads> loader(panel);
        loader.fetch();
        loader.commit(0);
        arch::sync_workgroup();
    }

    template <class Weights>
    WAVEGEMM_DEVICE void move_nibbles() const {
        load<typename Weights::Tile, 1>(in_bytes(panel_, false));
        store([&](int column, int chunk) {
            Chunk words;
#pragma unroll
            for (int w = 0; w < 4; ++w) words[w] = Weights::word(Weights::offset(column, 4 * chunk + w), column);
            return words;
        });
    }

    /// For lines that start inside bytes.
    [[nodiscard]] WAVEGEMM_DEVICE Chunk gather(int column, int chunk) const {
        const std::uint32_t first = panel_.first_k + chunk * per_chunk;
        Chunk words{};
#pragma unroll
        for (int e = 0; e < per_chunk; ++e) {
            const std::int64_t index =
                panel_.index(panel_.first_row + column, smaller<std::uint32_t>(first + e, panel_.k - 1));
            const std::uint32_t byte = arch::load<std::uint8_t>(panel_.matrix + index / 2);
            words[e / nibbles_in_word] |= (byte >> (index & 1) * 4 & 0xFU) << e % nibbles_in_word * 4;
        }
        return words;
    }

    template <class MakeChunk>
    WAVEGEMM_DEVICE void store(MakeChunk make) const {
        const int chunk = static_cast<int>(arch::thread() % row_chunks);
        if (chunk * per_chunk >= panel_.k - panel_.first_k) return;
        const int columns = smaller(panel_.rows - panel_.first_row, packed_columns);
#pragma unroll 1
        for (int column = static_cast<int>(arch::thread() / row_chunks); column < columns;
             column += Threads / row_chunks) {
            Chunk words = make(column, chunk);
            // What follows the last 4-bit weight may be anything.
#pragma unroll
            for (int w = 0; w < (Bits == 4 ? 4 : 0); ++w) {
                const int left =
                    smaller(panel_.k - panel_.first_k - (4 * chunk + w) * nibbles_in_word, nibbles_in_word);
                words[w] &= left > 0 ? ~0U >> (32 - 4 * left) : 0;
            }
            std::byte* to = to_ + column * pitch_ + chunk * chunk_bytes;
            if (allows_wide_access(to, 0, chunk_bytes)) {
                arch::store(to, words);
            } else {
#pragma unroll
                for (int b = 0; b < chunk_bytes; ++b)
                    arch::store(to + b, static_cast<std::uint8_t>(words[b / 4] >> b % 4 * 8));
            }
        }
    }

    Panel panel_;
    std::byte* to_ = nullptr;
    std::int64_t pitch_;
};

/// Tiles are numbered by matrix, then by band of columns, then along K.
template <int Bits, int Threads>
WAVEGEMM_DEVICE void pack(const PackJob& job) {
    const std::int64_t tile = job.first_tile + blockIdx.x;
    const std::int64_t band = tile / job.stretches();
    const std::int64_t matrix = band / job.bands();
    const Panel panel{.matrix = job.from + matrix * job.from_stride,
                      .ld = job.ld,
                      .along_k = job.along_k,
                      .rows = static_cast<int>(job.n),
                      .k = static_cast<int>(job.k)};
    Packer<Bits, Threads>(panel, static_cast<int>(band - matrix * job.bands()),
                          static_cast<int>(tile - band * job.stretches()), job.to + matrix * job.to_stride)
        .run();
}

}  // namespace wavegemm::device::inline WAVEGEMM_TARGET
