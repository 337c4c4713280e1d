// The kernel that adds up each few neighbouring rows of a matrix, in f32 and in their order.
#pragma once

#include "wavegemm/device/combine_job.hpp"
#include "wavegemm/device/epilogue.hpp"

namespace wavegemm::device::inline WAVEGEMM_TARGET {

/// The epilogue's patch for one quad.
struct LoneQuad {
    Quads<1, 1> place;

    template <int Bytes, class MakeQuad>
    WAVEGEMM_DEVICE void store(std::byte* c, std::int64_t ld, MakeQuad quad) const {
        in_c(place, FusedC()).template store_quads<Bytes>(c, ld, quad);
    }
};

template <int Threads>
WAVEGEMM_DEVICE void combine(const CombineJob& job) {
    constexpr int at_once = 8;
    const std::int64_t quad = job.first_quad + std::int64_t{blockIdx.x} * Threads + arch::thread();
    const std::int64_t row = quad / job.quads_in_row();
    const auto column = static_cast<int>(quad - row * job.quads_in_row()) * 4;
    arch::wait_for_turn();
    arch::let_next_start();
    if (quad >= job.quads) return;

    const std::byte* parts = job.parts + row * job.parts_per_sum * job.parts_ld * size_of(job.parts_type);
    float sums[4]{};
#pragma unroll 1
    for (int left = job.parts_per_sum; left > 0; left -= at_once) {
        std::uint32_t bits[4 * at_once];
        float values[4 * at_once];
        const Quads<1, at_once> spots{.first = {job.parts_per_sum - left, column},
                                      .last = {job.parts_per_sum - 1, job.n - 1}};
        spots.load_matrix(parts, job.parts_ld, job.parts_type, bits);
        widen(job.parts_type, bits, values);
#pragma unroll
        for (int v = 0; v < 4 * at_once; ++v) sums[v % 4] += v / 4 < left ? values[v] : 0;
    }

    Output output = raw_output<float>(job.sums, job.sums_ld, false);
    output.type = job.sums_type;
    LoneQuad patch{{.first = {static_cast<int>(row), column}, .last = {static_cast<int>(row), job.n - 1}}};
    Epilogue<float, 4, NoChain>({}, output, job.sums).finish(patch, sums);
}

}  // namespace wavegemm::device::inline WAVEGEMM_TARGET
