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
    if (is_idle(launch, work)) return;
    const Product product = table.product(work.product);
    const ReshapedLayout layout(product.m, product.n, product.k, In, product.sharing);
    const auto tiles_of_a = static_cast<std::uint32_t>(layout.tiles_of_a());
    const auto tiles = tiles_of_a + static_cast<std::uint32_t>(layout.tiles_of_b(product.k, In));
    const std::uint32_t matrix = quotient(work.tile, larger(tiles, 1U));
    const bool of_b = work.tile - matrix * tiles >= tiles_of_a;
    const auto either = [of_b](auto a, auto b) { return of_b ? b : a; };
    const std::uint32_t tile = work.tile - matrix * tiles - either(0U, tiles_of_a);

    const int byte = static_cast<int>(arch::thread() % Tile::row_chunks * chunk_bytes);
    const bool packs = has_nibbles(In) && of_b;
    const auto stretches =
        static_cast<std::uint32_t>(packs ? PackJob{.k = product.k, .element_bits = 4}.stretches() : layout.stretches());
    const std::uint32_t band = quotient(tile, stretches);
    const auto stretch = static_cast<int>(tile - band * stretches);
    const std::int64_t step = packs ? 0 : std::int64_t{stretch} * reshaped_bytes + (byte & -reshaped_step_bytes);
    std::byte* to = arch::opaque(launch.scratch + product.partials + layout.offset(of_b, matrix, product.count, step));
    const int rows = arch::in_vector(
        step < layout.row_bytes ? either(product.m, product.n) - static_cast<int>(band * reshaped_rows) : 0);

    before_operands(launch);
    const Panel panel{
        .matrix = table.resolve(
            {either(product.a.at.base, product.b.at.base), either(product.a.at.stride, product.b.at.stride)}, matrix),
        .ld = either(product.a.ld, product.b.ld),
        .along_k = either(product.a_along_k, product.b_along_k),
        .rows = either(product.m, product.n),
        .k = product.k,
        .first_row = static_cast<int>(band * reshaped_rows),
        .first_k = packs ? 0 : stretch * (reshaped_bytes / size)};
    if (packs) {
        static_assert(packed_columns * packed_bytes <= Tile::bytes);
        Packer<4, Threads>(panel, static_cast<int>(band), stretch, to).run();
        return;
    }

    TileLoader<Tile, size, Threads> loader(panel);
    loader.fetch();
    loader.commit(0);
    arch::sync_workgroup();

    constexpr int rows_apart = Threads / Tile::row_chunks;
    const int first_row = static_cast<int>(arch::thread() / Tile::row_chunks);
    to += (std::int64_t{panel.first_row} + first_row) * reshaped_step_bytes + byte % reshaped_step_bytes;
#pragma unroll
    for (int row = 0; row < reshaped_rows; row += rows_apart, to += rows_apart * reshaped_step_bytes)
        arch::store_if(first_row + row < rows, to, arch::load_lds<Chunk>(Tile::offset(first_row + row, byte)));
}

}  // namespace wavegemm::device::inline WAVEGEMM_TARGET
