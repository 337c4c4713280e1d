#include "library/selection.hpp"

#include <algorithm>

#include "library/failure.hpp"
#include "library/instance_names.hpp"

namespace wavegemm::library {

using device::ceil_div;
std::vector<Choice> select(std::span<const Problem> problems, const Gpu& gpu, const Settings& settings) {
    std::vector<Choice> out;
    for (const Shape& s : problems) {
        int row = 1;
        for (const auto& n : named_instances(gpu.architecture)) if (n.name == settings.instance) row = n.row;
        const int steps = ceil_div(s.k, instances_of(gpu.architecture, s.inputs)[row].tile_k());
        int slices = 1;
        if (settings.split_k > 1 && steps > 1) slices = ceil_div(steps, ceil_div(steps, settings.split_k));
        out.push_back({static_cast<std::uint8_t>(row), static_cast<std::uint16_t>(slices)});
    }
    return out;
}
}
