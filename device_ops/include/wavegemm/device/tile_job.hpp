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
    int first_k;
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
    const TilePlace place = place_tile<false>(product, work.tile, size, I.tile_k());

    Output output = output_of<I, In>(launch, product, place);
    const auto on_device = [](const Matrix& operand) { return operand.at.stride == Address::array_on_device; };
    if (on_device(product.a) || on_device(product.b) || on_device(output.c)) before_operands(launch);
    output.c.at = {.base = reinterpret_cast<std::uint64_t>(table.resolve<true>(output.c.at, place.matrix)),
                   .stride = 0};
    return {.job = {.output = output,
                    .corner = place.corner,
                    .extent = {.row = smaller(product.m - place.corner.row, size.m),
                               .column = smaller(product.n - place.corner.column, size.n)},
                    .depth = place.depth,
                    .matrix = place.matrix,
                    .first_k = place.first_k},
            .panels = panels_of<I, In>(launch, product, place)};
}

/// How a launch's tiles are dealt out to workers that each take several. They come longest first, and are dealt back
/// and forth. A last round that would leave workers idle may have each of its tiles cut into pieces.
class Deal {
public:
    struct Share {
        std::uint32_t tile;
        int piece, pieces;
    };

    WAVEGEMM_DEVICE Deal(std::uint32_t first, std::uint32_t tiles, std::uint32_t workers, std::uint32_t worker,
                         int most_pieces)
        : first_(first),
          workers_(workers),
          worker_(worker),
          rounds_(quotient(tiles, workers)),
          rest_(tiles - rounds_ * workers),
          pieces_(most_pieces == 1 ? 1 : smaller<int>(quotient(workers, larger(rest_, 1U)), most_pieces)) {}

    /// Of this worker's rounds.
    [[nodiscard]] WAVEGEMM_DEVICE std::uint32_t count() const {
        return rounds_ + (seat(rounds_) < rest_ * pieces_ ? 1 : 0);
    }

    [[nodiscard]] WAVEGEMM_DEVICE Share share(std::uint32_t round) const {
        const int pieces = round < rounds_ ? 1 : pieces_;
        const std::uint32_t tile = pieces == 1 ? seat(round) : quotient(seat(round), pieces);
        return {first_ + round * workers_ + tile, static_cast<int>(seat(round) - tile * pieces), pieces};
    }

private:
    [[nodiscard]] WAVEGEMM_DEVICE std::uint32_t seat(std::uint32_t round) const {
        return round % 2 == 0 ? worker_ : workers_ - 1 - worker_;
    }

    std::uint32_t first_, workers_, worker_;
    std::uint32_t rounds_, rest_;  // the whole ones, and the tiles that they leave
    int pieces_;
};

/// The jobs in LDS from `First` on. A Job is a TileJob that can be made from a FoundTile.
template <Instance I, Inputs In, class Job, int First>
struct JobList {
    static_assert(sizeof(Job) <= job_bytes && I.jobs <= arch::wave_size);

    /// Returns their number. A barrier must follow.
    WAVEGEMM_DEVICE static int make(const Launch& launch) {
        const Deal deal(launch.first_tile, tile_count(launch), gridDim.x, arch::workgroup(), 1);
        const std::uint32_t count = deal.count();
        if (const std::uint32_t own = arch::thread(); own < count)
            store_record(First + static_cast<int>(own) * job_bytes,
                         Job(find_tile<I, In>(launch, deal.share(own).tile)));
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
template <class... Fetch>
WAVEGEMM_DEVICE void prefetch_share(const Table& table, const TileJob& job, int wave, int waves, bool matrices = true,
                                    Fetch... fetch) {
    if (job.output.step_count == 0 || (wave > 0 && !(matrices && job.output.reads_matrices))) return;
    const Spot corner = in_order(job.output, job.corner);
    const Spot extent = in_order(job.output, job.extent);
    const int lines = ceil_div(extent.line, waves);
    prefetch_operands(table, job.output, job.matrix, {corner.line + wave * lines, corner.position},
                      {smaller(extent.line - wave * lines, lines), extent.position}, matrices, fetch...);
}

}  // namespace wavegemm::device::inline WAVEGEMM_TARGET
