#include "host_api/native/loaded_call.hpp"

#include <algorithm>

#include "host_api/native/check.hpp"

namespace wavegemm::host {

LoadedCall::LoadedCall(std::size_t group_count, PointerArrays arrays) : arrays_(arrays) { batch().reset(group_count); }

LoadedCall::LoadedCall(const wavegemm_group* groups, std::size_t count, PointerArrays arrays)
    : LoadedCall(check_array(groups, count).size(), arrays) {
    add({groups, count});
}

LoadedCall::~LoadedCall() = default;

void LoadedCall::add(std::span<const wavegemm_group> groups) {
    for (std::size_t first = 0; first < groups.size(); first += block_size) {
        const auto block = groups.subspan(first, std::min(groups.size() - first, block_size));
        check_groups(block, added_);
        describe(block, arrays_, batch());
    }
}

void LoadedCall::run(const library::Gpu& gpu, const library::Settings& settings, const library::Venue& venue) const {
    library::run_once(gpu, batch(), schedules().schedule(batch().problems(), gpu, settings), venue);
}

}  // namespace wavegemm::host
