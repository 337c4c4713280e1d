#include "test/audit/mix.hpp"

#include <algorithm>

namespace wavegemm::audit {
namespace {

/// From the shape in the name, as in v_mfma_f32_16x16x32_bf16.
int products_of(const Instruction& x) {
    int products = 1;
    std::size_t at = x.mnemonic.rfind('_', x.mnemonic.find('x'));
    for (int side = 0; side < 3; ++side) {
        std::size_t digits = 0;
        products *= std::stoi(x.mnemonic.substr(at + 1), &digits);
        at += digits + 1;
    }
    return products;
}

void count_access(Mix& mix, const Instruction& x) {
    ++(x.is_global() ? mix.global : mix.lds);
    if (x.is_global() && x.operands.ends_with(" lds")) ++mix.copies_to_lds;
    const bool writes = x.mnemonic.starts_with("ds_write") || x.mnemonic.starts_with("ds_store");
    if (writes) ++mix.lds_writes;
    if (x.mnemonic.starts_with("ds_read_b64_tr")) {
        ++mix.transposed_reads;
    } else if (!x.is_wide()) {
        ++(writes ? mix.narrow_writes : mix.narrow_reads);
    }
}

}  // namespace

Mix::Mix(const Trip& trip) {
    for (int burst = 0; const Instruction& x : trip) {
        if (x.is_matrix()) {
            ++matrix;
            products += products_of(x);
            burst = 0;
        } else if (x.is_global() || x.mnemonic.starts_with("ds_")) {
            count_access(*this, x);
            longest_burst = std::max(longest_burst, ++burst);
        } else {
            ++(x.mnemonic.starts_with("v_") ? vector : scalar);
        }
    }
}

std::vector<Trip> tight_loops(const std::vector<Trip>& loops) {
    std::vector<Trip> tight;
    std::ranges::copy_if(loops, std::back_inserter(tight), [](const Trip& trip) {
        return multiplies(trip) && std::ranges::count_if(trip, &Instruction::is_branch) == 1;
    });
    std::ranges::sort(tight, {}, [](const Trip& trip) {
        const Mix mix(trip);
        return mix.lds + mix.vector;
    });
    return tight;
}

std::vector<Trip> hot_loops(const std::vector<Block>& blocks, const std::vector<Trip>& loops) {
    if (std::vector<Trip> tight = tight_loops(loops); !tight.empty()) return tight;
    const auto first = std::ranges::find_if(loops, multiplies);
    return {first != loops.end() ? *first : busiest_loop(blocks)};
}

}  // namespace wavegemm::audit
