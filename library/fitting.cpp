#include "library/fitting.hpp"

#include <climits>

#include "wavegemm/device/line_layout.hpp"

namespace wavegemm::library {
namespace {

using device::ceil_div;
using device::Grid;

/// The arrangement that loads the least, with tiles as even as can be.
Grid best_waves(const Instance& instance, Inputs inputs, Grid parts) {
    constexpr int tile_rows = 32;  // a tile costs as much as loading these
    const auto room = [size = element_bytes(inputs)](int rows) { return device::least_room(rows, size); };
    Grid best{1, 1};
    int least = INT_MAX;
    for (int m = 1; m <= std::min(instance.wave_count(), parts.m); ++m) {
        int n = std::min(instance.wave_count() / m, parts.n);
        while (n > 0 && room(m * instance.wave_m()) + room(n * instance.wave_n()) > stage_room(instance)) --n;
        if (n == 0) break;
        const Grid tiles{ceil_div(parts.m, m), ceil_div(parts.n, n)};
        const int loaded = parts.m * instance.wave_m() * tiles.n + parts.n * instance.wave_n() * tiles.m +
                           tile_rows * tiles.m * tiles.n;
        if (loaded < least) {
            least = loaded;
            best = {ceil_div(parts.m, tiles.m), ceil_div(parts.n, tiles.n)};
        }
    }
    return best;
}

}  // namespace

int matrices_together(const Instance& instance, const Problem& problem) {
    if (problem.count == 1) return 1;
    const int most = std::min(problem.count, flat_room(instance) / (problem.flat_chunks * device::chunk_bytes));
    if (shape_of(instance.atom).on_matrix_unit()) return most;
    const int blocks = lane_blocks(problem);
    const int whole_rounds = most * blocks / instance.threads();
    const int fewer = whole_rounds * instance.threads() / blocks;
    return most < problem.count && fewer * (whole_rounds + 1) > most * whole_rounds && fewer > 0 ? fewer : most;
}

TileFitter::TileFitter(const Instance& instance, Inputs inputs) : instance_(instance) {
    if (instance.family != device::Family::fitted) return;
    for (int i = 0; i < far * far; ++i) {
        const Grid best = best_waves(instance, inputs, {i / far + 1, i % far + 1});
        waves_[i / far][i % far] = {static_cast<std::uint8_t>(best.m), static_cast<std::uint8_t>(best.n)};
    }
}

Grid TileFitter::tile(const Problem& problem, int narrowing) const {
    if (instance_.family == device::Family::fitted) {
        const Grid best = waves(ceil_div(problem.m, instance_.wave_m()), ceil_div(problem.n, instance_.wave_n()));
        return {best.m * instance_.wave_m(), best.n * instance_.wave_n()};
    }
    return even_tile(device::EngineTile::of(instance_, narrowing), problem.shape());
}

}  // namespace wavegemm::library
