// The kernel that makes the copies of reshaped_layout.hpp.
#pragma once

#include "wavegemm/device/pack.hpp"
#include "wavegemm/device/reshaped_layout.hpp"
#include "wavegemm/device/table_access.hpp"
#include "wavegemm/device/tile_loader.hpp"
#include "wavegemm/device/turn.hpp"

namespace wavegemm::device::inline WAVEGEMM_TARGET {

/// A product's tiles are numbered by matrix, then by band of rows with those of A first, then along K. Only the sizes
/// of the inputs' elements matter.
template <Inputs In, int Threads>
WAVEGEMM_DEVICE void reshape(const Launch& launch) {
    using Tile = LdsTile<reshaped_rows, reshaped_bytes>;
    constexpr int size = element_bytes(In);
    const Table table(launch);
    const Work work = find_work(launch);
    const Product product = table.product(work.product);
    const ReshapedLayout layout(product.m, product.n, product.k, In, product.sharing);
    const auto tiles_of_a = static_cast<std::uint32_t>(layout.tiles_of_a());
    const auto tiles = tiles_of_a + static_cast<std::uint32_t>(layout.tiles_of_b(product.k, In));
    const std::uint32_t matrix = quotient(work.tile, larger(tiles, 1U));
    const bool of_b = work.tile - matrix * tiles >= tiles_of_a;
    const auto either = [of_b](auto a, auto b) { return of_b ? b : a; };
    const std::uint32_t tile = work.tile - matrix * tiles - either(0U, tiles_of_a);

    before_operands(launch);
    const std::byte* from = table.resolve(
        {either(product.a.at.base, product.b.at.base), either(product.a.at.stride, product.b.at.stride)}, matrix);
    if (has_nibbles(In) && of_b) {
        static_assert(packed_columns * packed_bytes <= Tile::bytes);
        const PackJob job{.from = from,
                          .to = launch.scratch + product.partials + layout.offset(true, matrix, product.count, 0),
                          .ld = product.b.ld,
                          .k = product.k,
                          .n = product.n,
                          .element_bits = 4,
                          .along_k = product.b_along_k};
        Packer<4, Threads>(job, tile).run();
        return;
    }

    const auto stretches = static_cast<std::uint32_t>(layout.stretches());
    const std::uint32_t band = quotient(tile, stretches);
    const Panel panel{.matrix = from,
                      .ld = either(product.a.ld, product.b.ld),
                      .along_k = either(product.a_along_k, product.b_along_k),
                      .rows = either(product.m, product.n),
                      .k = product.k,
                      .first_row = static_cast<int>(band * reshaped_rows),
                      .first_k = static_cast<int>((tile - band * stretches) * (reshaped_bytes / size))};
    TileLoader<Tile, size, Threads> loader(panel);
    loader.fetch();
    loader.commit(0);
    arch::sync_workgroup();

    constexpr int rows_apart = Threads / Tile::row_chunks;
    const int first_row = static_cast<int>(arch::thread() / Tile::row_chunks);
    const int byte = static_cast<int>(arch::thread() % Tile::row_chunks * chunk_bytes);
    const std::int64_t step = std::int64_t{panel.first_k} * size + (byte & -reshaped_step_bytes);
    const int rows = step < layout.row_bytes ? panel.rows - panel.first_row : 0;
    std::byte* to = launch.scratch + product.partials + layout.offset(of_b, matrix, product.count, step) +
                    (std::int64_t{panel.first_row} + first_row) * reshaped_step_bytes + byte % reshaped_step_bytes;
#pragma unroll
    for (int row = 0; row < reshaped_rows; row += rows_apart, to += rows_apart * reshaped_step_bytes)
        arch::store_if(first_row + row < rows, to, arch::load_lds<Chunk>(Tile::offset(first_row + row, byte)));
}

}  // namespace wavegemm::device::inline WAVEGEMM_TARGET
