// Usage: wavegemm-audit TARGET < LISTING
//
// A static analysis of one target's compiled kernels. It prints a line for each instance, and fails if a kernel spills
// or uses scratch memory, or if an instance's loads in flight do not cover a microsecond of its card's bandwidth.
#include <fmt/core.h>

#include <algorithm>
#include <iostream>

#include "library/instance_names.hpp"
#include "test/audit/load_loops.hpp"

namespace wavegemm::audit {
namespace {

using device::Family;

/// A unit has four SIMDs: it is a compute unit on CDNA, and a pair of them on RDNA.
struct Card {
    std::string_view target;
    int units, gigabytes_a_second;
    int registers, register_granule, most_waves;  // of a SIMD
};

// MI250X (one die), MI300X, MI355X, RX 6950 XT, RX 7900 XTX, Radeon 8060S and RX 9070 XT.
constexpr std::array cards{
    Card{"gfx90a", 110, 1600, 512, 8, 8},   Card{"gfx942", 304, 5300, 512, 8, 8},
    Card{"gfx950", 256, 8000, 512, 8, 8},   Card{"gfx1030", 40, 576, 1024, 16, 16},
    Card{"gfx1100", 48, 960, 1536, 24, 16}, Card{"gfx1151", 20, 256, 1536, 24, 16},
    Card{"gfx1201", 32, 640, 1536, 24, 16},
};

int count_spills(const std::map<std::string, Kernel>& kernels) {
    int faults = 0;
    for (const auto& [name, kernel] : kernels) {
        for (const char* note :
             {"private_segment_fixed_size", "sgpr_spill_count", "vgpr_spill_count", "uses_dynamic_stack"}) {
            const std::string& value = kernel.notes.at(note);
            if (value == "0" || value == "false") continue;
            fmt::print("{}: {} is {}\n", name, note, value);
            ++faults;
        }
    }
    return faults;
}

/// Of one workgroup, in its worst loop.
int bytes_in_flight(const library::NamedInstance& named, const Kernel& kernel) {
    const device::Instance& i = named.instance;
    std::vector<int> loads;
    for (const Trip& trip : load_loops(kernel.blocks)) {
        if (multiplies(trip) || i.family == Family::small) loads.push_back(loads_in_flight(trip));
    }
    const int bytes = loads.empty() ? 0 : std::ranges::min(loads) * i.threads() * device::chunk_bytes;
    // Idle lanes load nothing new. Two thirds of the small family's LDS are taken to be A and B. When streaming, only B
    // counts, as A comes from the cache.
    if (i.family == Family::small) return std::min(bytes, i.lds_bytes(named.inputs) * 2 / 3);
    if (i.family == Family::tiled) return std::min(bytes, i.stage_bytes(named.inputs));
    const int of_a = i.tile_m() / shape_of(i.atom).rows();
    const int of_b = i.tile_n() / shape_of(i.atom).columns();
    return bytes * of_b / (of_a + of_b);
}

int count_starved(const Card& card, const std::map<std::string, Kernel>& kernels) {
    const device::Architecture architecture = device::architecture_of(card.target);
    fmt::print("{:<64}{:>10}{:>8}{:>12}{:>14}\n", card.target, "registers", "LDS", "workgroups", "microseconds");
    int faults = 0;
    for (const library::NamedInstance& named : library::named_instances(architecture)) {
        const std::string arguments = fmt::format("InputsE{}ELi{}E", static_cast<int>(named.inputs), named.row);
        const auto found = std::ranges::find_if(
            kernels, [&](const auto& entry) { return entry.first.find(arguments) != std::string::npos; });
        if (found == kernels.end()) throw std::runtime_error(named.name + " is not in the listing");

        const int registers = std::stoi(found->second.notes.at("vgpr_count"));
        const int lds = named.instance.lds_bytes(named.inputs);
        const int waves =
            std::min(card.most_waves, card.registers / device::round_up(registers, card.register_granule));
        const int workgroups =
            std::min(4 * waves / named.instance.wave_count(), device::lds_of_unit(architecture) / lds);
        const double microseconds =
            1e-3 * bytes_in_flight(named, found->second) * workgroups * card.units / card.gigabytes_a_second;
        const bool starved = microseconds < 1;
        fmt::print("{:<64}{:>10}{:>8}{:>12}{:>14.2f}{}\n", named.name, registers, lds, workgroups, microseconds,
                   starved ? "  too few loads in flight" : "");
        faults += starved ? 1 : 0;
    }
    return faults;
}

}  // namespace
}  // namespace wavegemm::audit

int main(int argc, char** argv) try {
    using namespace wavegemm::audit;
    const std::string_view target = argc == 2 ? argv[1] : throw std::runtime_error("name one target");
    const auto kernels = read_listing(std::cin);
    const auto* card = std::ranges::find(cards, target, &Card::target);
    const int faults = count_spills(kernels) + (card != cards.end() ? count_starved(*card, kernels) : 0);
    fmt::print("{}: {} kernels, {} faults\n", target, kernels.size(), faults);
    return faults > 0 || kernels.empty() ? 1 : 0;
} catch (const std::exception& error) {
    std::cerr << "wavegemm-audit: " << error.what() << '\n';
    return 2;
}
