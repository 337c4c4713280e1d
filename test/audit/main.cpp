// Usage: wavegemm-audit TARGET FOLDER < LISTING
//
// A static analysis of one target's compiled kernels. It prints a line for each instance, writes the loops that have
// limits to the folder, and fails if a kernel falls short of what docs/performance.md says of it.
#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <iostream>

#include "library/costs.hpp"
#include "library/instance_names.hpp"
#include "test/audit/limits.hpp"
#include "wavegemm/device/line_layout.hpp"

namespace wavegemm::audit {
namespace {

using device::Family;

/// A unit has four SIMDs: it is a compute unit on CDNA, and a pair of them on RDNA.
struct Card {
    std::string_view target;
    int units, megahertz, gigabytes_a_second;
    int registers, register_granule, most_waves;  // of a SIMD
};

// MI250X (one die), MI300X, MI355X, RX 6950 XT, RX 7900 XTX, Radeon 8060S and RX 9070 XT.
constexpr std::array cards{
    Card{"gfx90a", 110, 1700, 1600, 512, 8, 8},   Card{"gfx942", 304, 2100, 5300, 512, 8, 8},
    Card{"gfx950", 256, 2400, 8000, 512, 8, 8},   Card{"gfx1030", 40, 2310, 576, 1024, 16, 16},
    Card{"gfx1100", 48, 2500, 960, 1536, 24, 16}, Card{"gfx1151", 20, 2900, 256, 1536, 24, 16},
    Card{"gfx1201", 32, 2970, 640, 1536, 24, 16},
};

int count_spills(const std::map<std::string, Kernel>& kernels) {
    int faults = 0;
    for (const auto& [name, kernel] : kernels) {
        if (kernel.notes.empty()) throw std::runtime_error(name + " was not inlined");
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
int bytes_in_flight(const library::NamedInstance& named, const std::vector<Trip>& loops) {
    const device::Instance& i = named.instance;
    std::vector<int> loads;
    for (const Trip& trip : loops) {
        if (multiplies(trip) || i.family == Family::small) loads.push_back(loads_in_flight(trip));
    }
    const int bytes = loads.empty() ? 0 : std::ranges::min(loads) * i.threads() * device::chunk_bytes;
    // Idle lanes load nothing new. Two thirds of the small and fitted families' LDS are taken to be A and B. When
    // streaming, only B counts, as A comes from the cache.
    if (i.family == Family::small) return std::min(bytes, i.lds_bytes(named.inputs) * 2 / 3);
    if (i.family == Family::fitted) return std::min(bytes, stage_room(i) * 2 / 3);
    if (i.family == Family::tiled) return std::min(bytes, i.stage_bytes(named.inputs));
    if (i.streams_nibbles(named.inputs)) {
        const int stage = i.stage_bytes(named.inputs);
        return std::min(bytes, stage) / 16 * (i.tile_n() * i.tile_k() * i.k_waves / 2) / (stage / 16);
    }
    const int of_a = i.tile_m() / shape_of(i.atom).rows();
    const int of_b = i.tile_n() / shape_of(i.atom).columns();
    return bytes * of_b / (of_a + of_b);
}

void write(const Trip& loop, const std::filesystem::path& path) {
    std::ofstream file(path);
    for (const Instruction& x : loop) {
        if (!x.is_branch()) file << x.mnemonic << ' ' << x.operands << '\n';
    }
}

/// Ends the line that has been begun, and returns whether there is no fault.
bool end_line(std::string_view fault) {
    fmt::print("{}{}\n", fault.empty() ? "" : "  FAULT: ", fault);
    return fault.empty();
}

void print(const Mix& mix) {
    fmt::print("{:>8}{:>7}{:>5}{:>7}{:>7}", mix.matrix, mix.vector, mix.lds, mix.global, mix.scalar);
}

/// Prints a line for each layout's loop, and writes the loop to the folder. Returns whether all pass.
bool audit_layouts(const library::NamedInstance& named, const std::vector<Trip>& loops,
                   const std::filesystem::path& folder) {
    bool passes = true;
    for (std::size_t layout = 0; layout < loops.size(); ++layout) {
        const int across = operands_across_k.at(layout);
        const Mix mix(loops[layout]);
        fmt::print("{:<98}", fmt::format("    with {} across K", std::array{"no operand", "one", "both"}.at(across)));
        print(mix);
        passes &= end_line(fault_of(named.instance, named.inputs, across, mix));
        write(loops[layout], folder / fmt::format("{}.{}.s", named.name, layout));
    }
    return passes;
}

/// Prints the vector instructions that a lane spends on a 4-bit weight, and the most with which the card would still
/// be bound by its memory. Returns whether they are few enough. The loop is the leanest that takes a whole step at
/// once.
bool audit_weights(const library::NamedInstance& named, const std::vector<Trip>& loops, const Card& card) {
    const device::Instance& i = named.instance;
    const Trip& usual = *std::ranges::min_element(
        loops, {}, [](const Trip& trip) { return std::pair(-multiplications(trip), Mix(trip).vector); });
    const int lanes = shape_of(i.atom).wave_size();
    const double cost = 1.0 * Mix(usual).vector * lanes / (i.wave_n() * i.tile_k());
    const double room = 1e-3 * card.units * library::cost::vector_rate(device::architecture_of(card.target)) *
                        card.megahertz / (2 * card.gigabytes_a_second);
    fmt::print("    {:.2f} vector instructions a weight, of {:.2f}", cost, room);
    return end_line(cost > room ? "too many" : "");
}

/// Prints its lines, and returns whether it passes.
bool audit_instance(const library::NamedInstance& named, const Kernel& kernel, const Card& card,
                    const std::filesystem::path& folder) {
    const device::Instance& i = named.instance;
    const int registers = std::stoi(kernel.notes.at("vgpr_count"));
    const int lds = i.lds_bytes(named.inputs);
    const int waves =
        std::min(card.most_waves, card.registers / device::round_up(std::max(registers, 1), card.register_granule));
    const int workgroups =
        std::min(4 * waves / i.wave_count(), lds_of_unit(device::architecture_of(card.target)) / lds);
    const std::vector<Trip> loops = load_loops(kernel.blocks);
    const double microseconds =
        1e-3 * bytes_in_flight(named, loops) * workgroups * card.units / card.gigabytes_a_second;
    fmt::print("{:<60}{:>10}{:>7}{:>11}{:>10.2f}", named.name, registers, lds, workgroups, microseconds);

    const std::vector<Trip> hot = hot_loops(kernel.blocks, loops);
    const bool by_layout = has_limits(i) && hot.size() == operands_across_k.size();
    if (!by_layout) print(Mix(hot.front()));
    std::string_view fault = has_limits(i) && !by_layout ? "not a tight loop for each layout" : "";
    if (hot.front().empty()) fault = "no loop that multiplies";
    if (microseconds < 1) fault = "too few loads in flight";
    bool passes = end_line(fault);
    if (passes && i.streams_nibbles(named.inputs)) passes = audit_weights(named, loops, card);
    return (!by_layout || audit_layouts(named, hot, folder)) && passes;
}

int count_poor_instances(const std::map<std::string, Kernel>& kernels, const Card& card,
                         const std::filesystem::path& folder) {
    fmt::print("{:<60} registers    LDS workgroups flight/us  matrix vector  LDS global scalar\n", card.target);
    int faults = 0;
    for (const library::NamedInstance& named : library::named_instances(device::architecture_of(card.target))) {
        if (named.kernel != named.row) continue;
        const std::string arguments = fmt::format("InputsE{}ELi{}E", static_cast<int>(named.inputs), named.row);
        const auto found = std::ranges::find_if(
            kernels, [&](const auto& entry) { return entry.first.find(arguments) != std::string::npos; });
        if (found == kernels.end()) throw std::runtime_error(named.name + " is not in the listing");
        faults += audit_instance(named, found->second, card, folder) ? 0 : 1;
    }
    return faults;
}

}  // namespace
}  // namespace wavegemm::audit

int main(int argc, char** argv) try {
    using namespace wavegemm::audit;
    if (argc != 3) throw std::runtime_error("give a target and a folder");
    const std::string_view target = argv[1];
    const auto kernels = read_listing(std::cin);
    const auto* card = std::ranges::find(cards, target, &Card::target);
    const int faults =
        count_spills(kernels) + (card != cards.end() ? count_poor_instances(kernels, *card, argv[2]) : 0);
    fmt::print("{}: {} kernels, {} faults\n", target, kernels.size(), faults);
    return faults > 0 || kernels.empty() ? 1 : 0;
} catch (const std::exception& error) {
    std::cerr << "wavegemm-audit: " << error.what() << '\n';
    return 2;
}
