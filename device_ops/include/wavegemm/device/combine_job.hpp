// The argument of the kernel that adds up each few neighbouring rows of a matrix.
#pragma once

#include "wavegemm/device/work_table.hpp"

namespace wavegemm::device {

struct CombineJob {
    const std::byte* parts;
    std::byte* sums;
    std::int64_t parts_ld, sums_ld;
    Type parts_type, sums_type;
    std::int32_t n, parts_per_sum;
    std::int64_t first_quad, quads;  // of the grid, and in all; a thread makes four elements of a row

    [[nodiscard]] constexpr std::int32_t quads_in_row() const { return ceil_div(n, 4); }
};

}  // namespace wavegemm::device
