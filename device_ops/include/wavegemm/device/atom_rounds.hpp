// The small family's sums on a matrix atom. A wave multiplies blocks of C one after the other, and deals each out to
// some of its lanes, until all have 4 x 4 sums for the epilogue.
#pragma once

#include "wavegemm/device/flat_layout.hpp"
#include "wavegemm/device/gather.hpp"
#include "wavegemm/device/lane_tile.hpp"

namespace wavegemm::device::inline WAVEGEMM_TARGET {

template <Instance I, Inputs In>
class AtomRounds {
    static constexpr int size = element_bytes(In), line_bytes = I.block(false).pitch * 4;
    static_assert(I.wave_m() == atom_block_side && I.wave_n() == atom_block_side && I.block_width == atom_block_side);

    struct Divide {
        WAVEGEMM_DEVICE int operator()(int dividend, int divisor) const { return small_quotient(dividend, divisor); }
    };

public:
    /// An operand is aligned if all its matrices start on whole chunks.
    WAVEGEMM_DEVICE AtomRounds(const Product& product, bool a_aligned, bool b_aligned)
        : product_(product),
          down_(product.m, Divide{}),
          across_(product.n, Divide{}),
          gathers_{gather<true>(product.a, product.a_along_k, a_aligned, down_),
                   gather<false>(product.b, product.b_along_k, b_aligned, across_)},
          team_(down_.quads * across_.quads),
          teams_(small_quotient(arch::wave_size, team_)),
          own_team_(small_quotient(arch::lane(), team_)) {
        const int member = arch::lane() - own_team_ * team_;
        const int quads_in_line = product.output.column_major ? down_.quads : across_.quads;
        const int line = small_quotient(member, quads_in_line);
        own_ = {.line = 4 * line, .position = 4 * (member - line * quads_in_line)};
    }

    /// Calls `finish(matrix, corner, starts, sums)` for each 4 x 4 block of the `count` matrices in LDS, whose C ends
    /// at `last`.
    template <class Finish>
    WAVEGEMM_DEVICE void run(int count, Spot last, Finish finish) const {
        const int wave = I.wave_count() > 1 ? arch::wave() : 0;
        const int per_matrix = down_.count * across_.count;
        const int blocks = count * per_matrix;
#pragma unroll 1
        for (int first = wave * teams_; first < blocks; first += I.wave_count() * teams_) {
            const int busy_teams = smaller(teams_, blocks - first);
            int matrix = first + smaller(own_team_, busy_teams - 1);
            Coord corner{0, 0};
            if (per_matrix > 1) {
                const int block = matrix;
                matrix = small_quotient(block, per_matrix);
                const int row = small_quotient(block - matrix * per_matrix, across_.count);
                corner = {.row = row * down_.quads * 4,
                          .column = (block - matrix * per_matrix - row * across_.count) * across_.quads * 4};
            }
            const auto starts = arch::load_lds<Vector<int, 4>>(flat_start(I) + matrix * chunk_bytes);
            LaneValues sums{};
            multiply(starts[0] + corner.row * gathers_.a.row_stride(),
                     starts[1] + corner.column * gathers_.b.row_stride(), busy_teams,
                     wave * atom_block_side * line_bytes, sums);

            const Spot in_c = in_order(product_.output, corner);
            const Spot spot{.line = in_c.line + own_.line, .position = in_c.position + own_.position};
            if (own_team_ < busy_teams && spot.line <= last.line && spot.position <= last.position)
                finish(matrix, spot, starts, sums);
        }
    }

private:
    template <bool OfA>
    WAVEGEMM_DEVICE static Gather<I, In, OfA> gather(const Matrix& operand, bool along_k, bool aligned,
                                                     const AtomBlocks& blocks) {
        const int pitch = static_cast<int>(operand.ld) * size;
        const int block_bytes = along_k || blocks.count == 1 ? 0 : blocks.quads * 4 * size;
        return {pitch, along_k, aligned && (pitch | block_bytes) % chunk_bytes == 0};
    }

    /// Each team's lanes give the LDS offsets of its block's operands, and get its sums.
    WAVEGEMM_DEVICE void multiply(int at_a, int at_b, int busy_teams, int staging, LaneValues& values) const {
#pragma unroll 1
        for (int t = 0; t < busy_teams; ++t) {
            WaveTile<I, In> sums;
            gathers_.template multiply<1, 1>(sums, arch::from_lane(at_a, t * team_), arch::from_lane(at_b, t * team_),
                                             I.lds_bytes(In) - flat_overhang,
                                             {.first = 0, .apart = I.tile_k(), .end = arch::afresh(product_.k)});
            sums.complete();
            arch::sync_wave();
            sums.stage(0, staging, product_.output.column_major);
            arch::sync_wave();
            if (t == own_team_) read_quads(staging + own_.line * line_bytes + own_.position * 4, line_bytes, values);
        }
    }

    const Product& product_;
    AtomBlocks down_, across_;
    Gathers<I, In> gathers_;
    int team_, teams_;  // the lanes that take one block, and the blocks of a round
    int own_team_;
    Spot own_{};  // in the block
};

}  // namespace wavegemm::device::inline WAVEGEMM_TARGET
