// A workgroup that takes several tiles works them all out at its start, a lane each, and keeps them in LDS.
#pragma once

#include "wavegemm/device/tile_place.hpp"
#include "wavegemm/device/turn.hpp"

namespace wavegemm::device::inline WAVEGEMM_TARGET {

/// What a tile's sums are, and where they go.
struct alignas(chunk_bytes) TileJob {
    Output output;
    Coord corner, extent;  // in C
    int depth;
    std::uint32_t matrix;
};

struct FoundTile {
    TileJob job;
    Panels panels;
};

/// Each lane may look for another.
template <Instance I, Inputs In>
WAVEGEMM_DEVICE FoundTile find_tile(const Launch& launch, std::uint32_t tile) {
    const Table table(launch);
    const Work work = find_own_work(launch, tile);
    const Product product = table.product(work.product);
    const Grid size{product.sharing.tile_m * tile_unit, product.sharing.tile_n * tile_unit};
    const TilePlace place = place_tile<I>(product, work.tile, size);

    Output output = output_of<In>(launch, product, place);
    const auto on_device = [](const Matrix& operand) { return operand.at.stride == Address::array_on_device; };
    if (on_device(product.a) || on_device(product.b) || on_device(output.c)) before_operands(launch);
    output.c.at = {.base = reinterpret_cast<std::uint64_t>(table.resolve<true>(output.c.at, place.matrix)),
                   .stride = 0};
    return {.job = {.output = output,
                    .corner = place.corner,
                    .extent = {.row = smaller(product.m - place.corner.row, size.m),
                               .column = smaller(product.n - place.corner.column, size.n)},
                    .depth = place.depth,
                    .matrix = place.matrix},
            .panels = panels_of<I, In>(launch, product, place)};
}

/// The jobs in LDS from `First` on. A Job is a TileJob that can be made from a FoundTile.
template <Instance I, Inputs In, class Job, int First>
struct JobList {
    static_assert(sizeof(Job) <= job_bytes && I.jobs <= arch::wave_size);

    /// Returns their number. A barrier must follow.
    WAVEGEMM_DEVICE static int make(const Launch& launch) {
        // Tiles come longest first, and are dealt out back and forth.
        const std::uint32_t workgroups = gridDim.x;
        const auto dealt = [&](std::uint32_t round) {
            return round % 2 == 0 ? arch::workgroup() : workgroups - 1 - arch::workgroup();
        };
        const std::uint32_t rounds = arch::divide(launch.tile_count, workgroups);
        const std::uint32_t count = rounds + (dealt(rounds) < launch.tile_count - rounds * workgroups ? 1 : 0);
        if (const std::uint32_t own = arch::thread(); own < count) {
            store_record(First + static_cast<int>(own) * job_bytes,
                         Job(find_tile<I, In>(launch, launch.first_tile + own * workgroups + dealt(own))));
        }
        return static_cast<int>(count);
    }

    WAVEGEMM_DEVICE static Job at(int number) {
        Job job = load_shared_record<Job>(First + number * job_bytes);
        job.output.c.at.stride = 0;  // so that the compiler knows
        return job;
    }
};

/// Wave number `wave` of `waves` starts its share of the operands that the job's epilogue will read on their way to the
/// cache.
WAVEGEMM_DEVICE void prefetch_share(const Table& table, const TileJob& job, int wave, int waves) {
    if (job.output.step_count == 0 || (wave > 0 && !job.output.reads_matrices)) return;
    const Spot corner = in_order(job.output, job.corner);
    const Spot extent = in_order(job.output, job.extent);
    const int lines = ceil_div(extent.line, waves);
    prefetch_operands(table, job.output, job.matrix, {corner.line + wave * lines, corner.position},
                      {smaller(extent.line - wave * lines, lines), extent.position});
}

}  // namespace wavegemm::device::inline WAVEGEMM_TARGET
