// Turns the rows of an instance table into kernels.
//
// A kernel is named by its row's number, and each target compiles its own table's row under that name. So one fat
// binary serves unlike targets, and the host needs only the number.
#pragma once

#include <algorithm>
#include <utility>

#include "library/kernels/launch.hpp"
#include "wavegemm/device/fitted_gemm.hpp"
#include "wavegemm/device/small_gemm.hpp"
#include "wavegemm/device/tensor_gemm.hpp"
#include "wavegemm/device/tiled_gemm.hpp"

namespace wavegemm::library::inline WAVEGEMM_TARGET {

template <Inputs In, int Row>
struct TableRow {
    static constexpr int rows = static_cast<int>(instances_of(device::arch::architecture, In).size());
    static_assert(rows <= max_instances);
    static_assert(std::ranges::is_sorted(instances_of(device::arch::architecture, In), {}, &Instance::family));

    static constexpr bool exists = Row < rows && kernel_row(instances_of(device::arch::architecture, In), Row) == Row;
    static constexpr Instance instance = instances_of(device::arch::architecture, In)[exists ? Row : 0];
    static constexpr int threads = instance.threads(), occupancy = instance.occupancy;
};

template <Inputs In, int Row>
__global__ void WAVEGEMM_LAUNCH_BOUNDS((TableRow<In, Row>::threads), (TableRow<In, Row>::occupancy))
    gemm(WAVEGEMM_ADDRESSED const device::Launch launch) {
    using Own = TableRow<In, Row>;
    if constexpr (Own::exists) {
        device::before_table(launch);
        if constexpr (Own::instance.family == device::Family::small) {
            device::small_gemm<Own::instance, In>(launch);
        } else if constexpr (Own::instance.family == device::Family::fitted) {
            device::fitted_gemm<Own::instance, In>(launch);
        } else if constexpr (Own::instance.feed == device::Feed::tensor) {
            device::TensorGemm<Own::instance, In>::run(launch);
        } else {
            device::tiled_gemm<Own::instance, In>(launch);
        }
        device::before_end(launch);
    }
}

template <Inputs In, int... Rows>
bool register_gemm_rows(std::integer_sequence<int, Rows...> /*rows*/) {
    kernels_built_for(WAVEGEMM_BUILT_FOR).gemm[static_cast<int>(In)] = {&launch<&gemm<In, Rows>>...};
    return true;
}

template <Inputs In>
bool register_gemm() {
    return register_gemm_rows<In>(std::make_integer_sequence<int, max_instances>{});
}

}  // namespace wavegemm::library::inline WAVEGEMM_TARGET
