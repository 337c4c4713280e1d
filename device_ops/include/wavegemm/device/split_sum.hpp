// The second half of a split product: adds the slices' sums in a fixed order, and runs the epilogue.
#pragma once

#include "wavegemm/device/staged_block.hpp"

namespace wavegemm::device::inline WAVEGEMM_TARGET {

/// A workgroup takes one block of C, and each of its threads one quad.
template <class Sum>
WAVEGEMM_DEVICE void split_sum(const Launch& launch) {
    const Work work = find_work(launch);
    const Product product = Table(launch).product(work.product);
    const PartialLayout layout(product.m, product.n, product.output.column_major);
    const Spot size = in_order(product, {product.m, product.n});

    const auto down = ceil_div<std::uint32_t>(size.line, block_side);
    const auto across = ceil_div<std::uint32_t>(size.position, block_side);
    const std::uint32_t matrix = work.tile / across / down;
    const Spot corner{.line = static_cast<int>(work.tile / across % down * block_side),
                      .position = static_cast<int>(work.tile % across * block_side)};
    const Spot extent{.line = smaller(size.line - corner.line, block_side),
                      .position = smaller(size.position - corner.position, block_side)};
    const Spot own{.line = static_cast<int>(arch::thread() / (block_side / 4)),
                   .position = static_cast<int>(arch::thread() % (block_side / 4) * 4)};

    using Term = Wrapping<Sum>;
    Vector<Term, 4> total{};
    if (own.line < extent.line && own.position < extent.position) {
        const std::byte* quad = launch.scratch + product.partials +
                                std::int64_t{matrix} * product.slices * layout.slice_bytes() +
                                ((corner.line + own.line) * layout.ld + corner.position + own.position) * 4;
#pragma unroll 8
        for (int slice = 0; slice < product.slices; ++slice) {
            const auto part = arch::load<Vector<Term, 4>>(quad + slice * layout.slice_bytes());
#pragma unroll
            for (int e = 0; e < 4; ++e) total[e] += part[e];
        }
    }
    arch::store_lds((own.line * block_side + own.position) * 4, total);
    arch::sync_workgroup();
    if (arch::wave() == 0)
        finish_block<block_side, block_side>(Epilogue<Sum>(Table(launch), product.output, matrix), 0, corner, extent);
}

}  // namespace wavegemm::device::inline WAVEGEMM_TARGET
