// AOCL-DLP runs a call's groups one after another, so a group may read, or add to, what an earlier one wrote. The
// native API runs them all at once. This finds where a call must be cut for the two to agree.
#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "host_api/aocl/footprint.hpp"

namespace wavegemm::aocl {

/// Recognises the usual call in one pass: the groups' outputs follow each other, and no input lies among them.
class PlainOrder {
public:
    /// Whether that still holds with one more operand. The first must be a written one, and none may follow a false.
    bool admits(const Range& operand, bool written) {
        if (written) {
            if (operand.begin < outputs_.end) return false;
            outputs_ = {std::min(outputs_.begin, operand.begin), operand.end};
        } else if (operand.end > outputs_.begin) {
            room_end_ = std::min(room_end_, operand.begin);
        }
        return outputs_.end <= room_end_;
    }

private:
    Range outputs_;
    std::int64_t room_end_ = INT64_MAX;  // the start of the lowest input that is not below the outputs
};

/// Consecutive runs of groups in which none touches another's C. There is one for nearly every real call.
std::vector<std::span<const wavegemm_group>> independent_phases(std::span<const wavegemm_group> groups);

}  // namespace wavegemm::aocl
