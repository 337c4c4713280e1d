#include "test/audit/mix.hpp"

#include <algorithm>

namespace wavegemm::audit {

Mix::Mix(const Trip& trip) {
    for (int burst = 0; const Instruction& x : trip) {
        if (x.is_matrix()) {
            ++matrix;
            burst = 0;
        } else if (x.is_global() || x.mnemonic.starts_with("ds_")) {
            ++(x.is_global() ? global : lds);
            longest_burst = std::max(longest_burst, ++burst);
        } else {
            ++(x.mnemonic.starts_with("v_") ? vector : scalar);
        }
    }
}

std::optional<Trip> tightest_loop(const std::vector<Trip>& loops) {
    std::optional<Trip> tightest;
    for (const Trip& trip : loops) {
        const bool tight = multiplies(trip) && std::ranges::count_if(trip, &Instruction::is_branch) == 1;
        if (tight && (!tightest || trip.size() < tightest->size())) tightest = trip;
    }
    return tightest;
}

}  // namespace wavegemm::audit
