// The kernel that makes the copies of reshaped_layout.hpp.
#pragma once

#include "wavegemm/device/reshaped_layout.hpp"
#include "wavegemm/device/table_access.hpp"
#include "wavegemm/device/tile_loader.hpp"
#include "wavegemm/device/turn.hpp"

namespace wavegemm::device::inline WAVEGEMM_TARGET {

/// A product's tiles are numbered by matrix, then by band of rows with those of A first, then along K.
template <int ElementBytes, int Threads>
WAVEGEMM_DEVICE void reshape(const Launch& launch) {
    using Tile = LdsTile<reshaped_rows, reshaped_bytes>;
    const Table table(launch);
    const Work work = find_work(launch);
    const Product product = table.product(work.product);
    const ReshapedLayout layout(product.m, product.n, product.k, ElementBytes, product.sharing);

    const auto stretches = static_cast<std::uint32_t>(layout.stretches());
    const auto bands_of_a = static_cast<std::uint32_t>(ReshapedLayout::bands(layout.rows_of_a));
    const auto bands = bands_of_a + static_cast<std::uint32_t>(ReshapedLayout::bands(layout.rows_of_b));
    const std::uint32_t bands_before = quotient(work.tile, stretches);
    const std::uint32_t matrix = quotient(bands_before, larger(bands, 1U));
    const std::uint32_t band = bands_before - matrix * bands;
    const bool of_b = band >= bands_of_a;
    const auto either = [of_b](auto a, auto b) { return of_b ? b : a; };

    before_operands(launch);
    const Panel panel{
        .matrix = table.resolve(
            {either(product.a.at.base, product.b.at.base), either(product.a.at.stride, product.b.at.stride)}, matrix),
        .ld = either(product.a.ld, product.b.ld),
        .along_k = either(product.a_along_k, product.b_along_k),
        .rows = either(product.m, product.n),
        .k = product.k,
        .first_row = static_cast<int>((band - either(0U, bands_of_a)) * reshaped_rows),
        .first_k = static_cast<int>((work.tile - bands_before * stretches) * (reshaped_bytes / ElementBytes))};
    TileLoader<Tile, ElementBytes, Threads> loader(panel);
    loader.fetch();
    loader.commit(0);
    arch::sync_workgroup();

    constexpr int rows_apart = Threads / Tile::row_chunks;
    const int first_row = static_cast<int>(arch::thread() / Tile::row_chunks);
    const int byte = static_cast<int>(arch::thread() % Tile::row_chunks * chunk_bytes);
    const std::int64_t step = std::int64_t{panel.first_k} * ElementBytes + (byte & -reshaped_step_bytes);
    const int rows = step < layout.row_bytes ? panel.rows - panel.first_row : 0;
    std::byte* to = launch.scratch + product.partials + layout.offset(of_b, matrix, product.count, step) +
                    (std::int64_t{panel.first_row} + first_row) * reshaped_step_bytes + byte % reshaped_step_bytes;
#pragma unroll
    for (int row = 0; row < reshaped_rows; row += rows_apart, to += rows_apart * reshaped_step_bytes)
        arch::store_if(first_row + row < rows, to, arch::load_lds<Chunk>(Tile::offset(first_row + row, byte)));
}

}  // namespace wavegemm::device::inline WAVEGEMM_TARGET
