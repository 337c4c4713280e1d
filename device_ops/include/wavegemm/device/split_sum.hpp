// The second half of a split product: adds the slices' sums in a fixed order, and runs the epilogue. It also
// finishes a product whose instance cannot scatter or gate it.
#pragma once

#include "wavegemm/device/tile_place.hpp"
#include "wavegemm/device/turn.hpp"

namespace wavegemm::device::inline WAVEGEMM_TARGET {

/// A few lines of a block of C, and where their sums are.
struct SplitBlock {
    Output output;
    std::uint32_t matrix;
    Spot corner, extent;
    int slices;
    std::int64_t first, slice_bytes, ld;  // in the scratch
};

WAVEGEMM_DEVICE SplitBlock block_of_product(const Launch& launch, const Work& work) {
    const Product product = Table(launch).product(work.product);
    const PartialLayout layout(product.m, product.n, product.output.column_major);
    const Spot size = in_order(product.output, {product.m, product.n});
    const int slices = product.sharing.slices;
    const int lines = lines_summed_together(slices);

    const auto down = ceil_div<std::uint32_t>(size.line, lines);
    const auto across = ceil_div<std::uint32_t>(size.position, block_side);
    const std::uint32_t matrix = work.tile / across / down;
    const Spot corner{.line = static_cast<int>(work.tile / across % down * lines),
                      .position = static_cast<int>(work.tile % across * block_side)};
    return {.output = product.output,
            .matrix = matrix,
            .corner = corner,
            .extent = {smaller(size.line - corner.line, lines), smaller(size.position - corner.position, block_side)},
            .slices = slices,
            .first = static_cast<std::int64_t>(product.partials) +
                     std::int64_t{matrix} * slices * layout.slice_bytes() +
                     (corner.line * layout.ld + corner.position) * 4,
            .slice_bytes = layout.slice_bytes(),
            .ld = layout.ld};
}

/// It may lie outside C, and is then empty.
WAVEGEMM_DEVICE SplitBlock block_of_cut_tile(const Launch& launch) {
    static_assert(lines_summed_together(most_cut_slices) == block_side);
    const Cut cut = launch.cut;
    const int across = ceil_div<int>(cut.tile_n, block_side);
    const int blocks = ceil_div<int>(cut.tile_m, block_side) * across;
    const int tile = static_cast<int>(own_tile(launch)) / blocks;
    const int block = static_cast<int>(own_tile(launch)) % blocks;
    const Work work = find_work(launch, cut.first_tile + tile);
    const Product product = Table(launch).product(work.product);
    const TilePlace place = place_tile<false>(product, work.tile, {cut.tile_m, cut.tile_n}, 1);

    const Coord at{.row = block / across * block_side, .column = block % across * block_side};
    const Coord extent{smaller(smaller<int>(product.m - place.corner.row, cut.tile_m) - at.row, block_side),
                       smaller(smaller<int>(product.n - place.corner.column, cut.tile_n) - at.column, block_side)};
    const Spot in_tile = in_order(product.output, at);
    const Spot corner = in_order(product.output, place.corner);
    const bool inside = extent.row > 0 && extent.column > 0;
    const std::int64_t ld = product.output.column_major ? cut.tile_m : cut.tile_n;
    return {.output = product.output,
            .matrix = place.matrix,
            .corner = inside ? Spot{corner.line + in_tile.line, corner.position + in_tile.position} : corner,
            .extent = inside ? in_order(product.output, extent) : Spot{0, 0},
            .slices = cut.slices,
            .first = static_cast<std::int64_t>(launch.own) + std::int64_t{tile} * cut.slices * cut.slice_bytes() +
                     (in_tile.line * ld + in_tile.position) * 4,
            .slice_bytes = cut.slice_bytes(),
            .ld = ld};
}

/// A workgroup takes one such block. Its threads form teams, which have a thread for each quad and take the slices in
/// turn.
template <class Sum>
WAVEGEMM_DEVICE void split_sum(const Launch& launch) {
    using Terms = Vector<Wrapping<Sum>, 4>;
    constexpr int quads_in_line = block_side / 4, line_bytes = block_side * 4;

    const Work work = launch.cut.slices > 1 ? Work{} : find_work(launch);
    if (is_idle(launch, work)) return;
    const SplitBlock block = launch.cut.slices > 1 ? block_of_cut_tile(launch) : block_of_product(launch, work);
    const int half = fusion_of(Table(launch), block.output).half;
    const int slices = block.slices;
    const int lines = lines_summed_together(slices);
    const int teams = block_side / lines;
    const int thread = static_cast<int>(arch::thread());
    const int team = thread / quads_in_line / lines;
    const Spot own{.line = thread / quads_in_line % lines, .position = thread % quads_in_line * 4};

    Terms total{};
    const auto add = [&total](const Terms& more) {
#pragma unroll
        for (int e = 0; e < 4; ++e) total[e] += more[e];
    };
    before_operands(launch);
    if (own.line < block.extent.line && own.position < block.extent.position) {
        const std::byte* quad = launch.scratch + block.first + (own.line * block.ld + own.position) * 4;
        const auto add_slices = [&](auto load) WAVEGEMM_INLINED {
#pragma unroll 1
            for (int first = team; first < slices; first += slices_in_flight * teams) {
                Terms parts[slices_in_flight]{};
#pragma unroll
                for (int i = 0; i < slices_in_flight; ++i) {
                    if (const int slice = first + i * teams; slice < slices)
                        parts[i] = load(quad + slice * block.slice_bytes);
                }
#pragma unroll
                for (const Terms& part : parts) add(part);
            }
        };
        if (half == 0) {
            add_slices([](const std::byte* from) { return arch::load<Terms>(from); });
        } else {
            const int position = block.corner.position + own.position;
            add_slices([&](const std::byte* from) {
                Terms terms;
#pragma unroll
                for (int e = 0; e < 4; ++e) {
                    const std::int64_t column = unpaired(smaller(position + e, 2 * half - 1), half);
                    terms[e] = arch::load<Wrapping<Sum>>(from + (column - position) * 4);
                }
                return terms;
            });
        }
    }
    arch::store_lds(thread * chunk_bytes, total);
    arch::sync_workgroup();
    if (teams > 1) {
        if (team == 0) {
#pragma unroll 4
            for (int other = 1; other < teams; ++other)
                add(arch::load_lds<Terms>(other * lines * line_bytes + thread * chunk_bytes));
            arch::store_lds(thread * chunk_bytes, total);
        }
        arch::sync_workgroup();
    }
    if (arch::wave() > 0) return;
    finish_block<block_side, block_side>(BlockEpilogue<Sum, true>(Table(launch), block.output, block.matrix), 0,
                                         block.corner, block.extent);
}

}  // namespace wavegemm::device::inline WAVEGEMM_TARGET
