// The second half of a split product: adds the slices' sums in a fixed order, and runs the epilogue.
#pragma once

#include "wavegemm/device/staged_block.hpp"
#include "wavegemm/device/turn.hpp"

namespace wavegemm::device::inline WAVEGEMM_TARGET {

/// A workgroup takes a few lines of a block of C. Its threads form teams, which have a thread for each quad and take
/// the slices in turn.
template <class Sum>
WAVEGEMM_DEVICE void split_sum(const Launch& launch) {
    using Terms = Vector<Wrapping<Sum>, 4>;
    constexpr int quads_in_line = block_side / 4, line_bytes = block_side * 4;

    const Work work = find_work(launch);
    const Product product = Table(launch).product(work.product);
    const PartialLayout layout(product.m, product.n, product.output.column_major);
    const Spot size = in_order(product.output, {product.m, product.n});
    const int slices = product.sharing.slices;
    const int lines = lines_summed_together(slices);
    const int teams = block_side / lines;

    const auto down = ceil_div<std::uint32_t>(size.line, lines);
    const auto across = ceil_div<std::uint32_t>(size.position, block_side);
    const std::uint32_t matrix = work.tile / across / down;
    const Spot corner{.line = static_cast<int>(work.tile / across % down * lines),
                      .position = static_cast<int>(work.tile % across * block_side)};
    const Spot extent{.line = smaller(size.line - corner.line, lines),
                      .position = smaller(size.position - corner.position, block_side)};
    const int thread = static_cast<int>(arch::thread());
    const int team = thread / quads_in_line / lines;
    const Spot own{.line = thread / quads_in_line % lines, .position = thread % quads_in_line * 4};

    Terms total{};
    const auto add = [&total](const Terms& more) {
#pragma unroll
        for (int e = 0; e < 4; ++e) total[e] += more[e];
    };
    before_operands(launch);
    if (own.line < extent.line && own.position < extent.position) {
        const std::byte* quad = launch.scratch + product.partials +
                                std::int64_t{matrix} * slices * layout.slice_bytes() +
                                ((corner.line + own.line) * layout.ld + corner.position + own.position) * 4;
#pragma unroll 1
        for (int first = team; first < slices; first += slices_in_flight * teams) {
            Terms parts[slices_in_flight]{};
#pragma unroll
            for (int i = 0; i < slices_in_flight; ++i) {
                if (const int slice = first + i * teams; slice < slices)
                    parts[i] = arch::load<Terms>(quad + slice * layout.slice_bytes());
            }
#pragma unroll
            for (const Terms& part : parts) add(part);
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
    if (arch::wave() == 0)
        finish_block<block_side, block_side>(Epilogue<Sum>(Table(launch), product.output, matrix), 0, corner, extent);
}

}  // namespace wavegemm::device::inline WAVEGEMM_TARGET
