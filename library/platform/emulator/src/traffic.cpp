#include "traffic.hpp"

#include <algorithm>
#include <set>

namespace wavegemm::emulator {
namespace {

/// Lanes conflict only with those of their own phase.
int phase_of(Traffic::Kind kind, int lane, bool wide_banks) {
    const bool read = kind.access == Access::read;
    if (kind.bytes == 16 && read) {
        constexpr std::array of_four_lanes{0, 1, 2, 3, 1, 0, 3, 2};
        constexpr std::array of_four_lanes_wide{0, 1, 1, 0, 1, 0, 0, 1};
        return lane / 32 * 4 + (wide_banks ? of_four_lanes_wide : of_four_lanes)[lane % 32 / 4];
    }
    if (kind.bytes == 16) return lane / 8;
    return kind.bytes == 8 && !(read && wide_banks) ? lane / 16 : lane / 32;
}

using Accesses = std::vector<std::pair<int, std::uintptr_t>>;  // lane and address

std::uint64_t bank_conflicts(Traffic::Kind kind, const Accesses& accesses, Isa isa) {
    const std::uintptr_t banks = isa == cdna4 && kind.access == Access::read ? 64 : 32;
    std::map<int, std::map<std::uintptr_t, std::set<std::uintptr_t>>> words;  // by phase and bank
    for (const auto& [lane, offset] : accesses) {
        for (std::uintptr_t word = offset / 4; word * 4 < offset + kind.bytes; ++word) {
            words[phase_of(kind, lane, isa == cdna4)][word % banks].insert(word);
        }
    }
    std::uint64_t extra = 0;
    for (const auto& [phase, by_bank] : words) {
        extra +=
            std::ranges::max_element(by_bank, {}, [](const auto& bank) { return bank.second.size(); })->second.size() -
            1;
    }
    return extra;
}

std::set<std::uintptr_t> segments_of(Traffic::Kind kind, const Accesses& accesses) {
    constexpr std::uintptr_t segment = 64;
    std::set<std::uintptr_t> segments;
    for (const auto& [lane, address] : accesses)
        segments.insert({address / segment, (address + kind.bytes - 1) / segment});
    return segments;
}

}  // namespace

void Traffic::settle(Isa isa, Counters& counters) {
    for (const auto& [kind, by_lane] : addresses_) {
        for (std::size_t nth = 0;; ++nth) {
            Accesses accesses;
            for (int lane = 0; lane < std::ssize(by_lane); ++lane) {
                if (nth < by_lane[lane].size()) accesses.emplace_back(lane, by_lane[lane][nth]);
            }
            if (accesses.empty()) break;
            if (!kind.lds) {
                const auto segments = segments_of(kind, accesses);
                counters.global_transactions += segments.size();
                (kind.access == Access::write ? written_ : read_).insert(segments.begin(), segments.end());
            } else if ((isa & instruction::cdna) != 0) {
                counters.lds_bank_conflicts += bank_conflicts(kind, accesses, isa);
            }
        }
    }
    addresses_.clear();
}

void Traffic::end_workgroup(Counters& counters) {
    counters.least_transactions += read_.size() + written_.size();
    read_.clear();
    written_.clear();
}

}  // namespace wavegemm::emulator
