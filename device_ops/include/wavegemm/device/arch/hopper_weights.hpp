// A multiplier's 4-bit weights. They reach LDS packed, and each lane widens those that wgmma wants in its registers:
// two of its wave's 16 columns of B, eight apart.
#pragma once

#include "wavegemm/device/arch/hopper_patch.hpp"
#include "wavegemm/device/arch/hopper_stages.hpp"
#include "wavegemm/device/nibbles.hpp"
#include "wavegemm/device/weight_factors.hpp"

namespace wavegemm::device::inline WAVEGEMM_TARGET::hopper {

/// A lane's weights of one step, which still lack their scales.
template <Inputs In>
struct Widened {
    Chunk pairs[4];           // by chunk, and then by column
    std::uint32_t scales[4];  // of those, in their low halves

    /// Makes the operands of the step's four instructions.
    WAVEGEMM_DEVICE void scale(Chunk (&operands)[4]) const {
#pragma unroll
        for (int p = 0; p < 16; ++p) {
            operands[p / 8 * 2 + p % 4 / 2][p % 2 * 2 + p / 4 % 2] =
                arch::multiply_pair<is_f16(In)>(pairs[p / 4][p % 4], static_cast<std::uint16_t>(scales[p / 4]));
        }
    }
};

/// Four lanes have the same two columns. Each fetches the factors of one of a box's four steps, a box ahead.
template <Instance I, Inputs In>
class WeightReader {
    static constexpr bool f16 = is_f16(In);
    static constexpr Type type_of_a = f16 ? Type::f16 : Type::bf16;

public:
    /// `line` is the wave's first in the tile.
    WAVEGEMM_DEVICE WeightReader(const Table& table, const Job& job, int line, const Dequantization& given)
        : source_(table, given, job.matrix),
          nibbles_(given.is_signed),
          in_box_(OperandBox::offset(line + arch::lane() / 4, 0)),
          chunk_(job.first_k / nibbles_in_chunk + arch::lane() % 4 * 2),
          last_chunk_((job.first_k + job.depth - 1) / nibbles_in_chunk),
          group_chunks_(ceil_div(given.group_size, nibbles_in_chunk)) {
#pragma unroll
        for (int h = 0; h < 2; ++h)
            columns_[h] = Lds<I, In>::JobList::column_in_b(table, job, line + arch::lane() / 4 + 8 * h);
        fetch();
    }

    WAVEGEMM_DEVICE void begin_box() {
        const Factors<4> now = source_.decode(raw_);
        fetch();
        bool has_offsets = false;
#pragma unroll
        for (int i = 0; i < 4; ++i) {
            words_[i] = join_halves(pack_pair<f16>(now.scale[i], 0), Nibbles<In>::bias_of(now.zero[i]), false);
            has_offsets |= now.offset[i] != 0;
        }
        in_f32_ = arch::count_lanes(has_offsets || source_.scale_type() != type_of_a) > 0;
        if (!in_f32_) return;

        BoxPatch::claim<0>();
        arch::store_lds(in_f32_at(arch::lane()), FloatQuad{now.scale[0], now.scale[1], now.scale[2], now.scale[3]});
        arch::store_lds(in_f32_at(arch::lane() + arch::wave_size),
                        FloatQuad{now.offset[0], now.offset[1], now.offset[2], now.offset[3]});
        arch::sync_wave();
    }

    /// Step number `step` of the boxes at that LDS offset.
    WAVEGEMM_DEVICE void read(int boxes, std::uint32_t step, Widened<In>& weights) const {
        const int first = in_box_ ^ static_cast<int>(2 * step * chunk_bytes);
#pragma unroll
        for (int i = 0; i < 4; ++i)
            weights.pairs[i] =
                arch::load_lds<Chunk>(boxes + (first ^ i / 2 * chunk_bytes) + i % 2 * 8 * OperandBox::row_bytes);
#pragma unroll
        for (int i = 0; i < 4; ++i)
            weights.scales[i] = __shfl_sync(arch::all_lanes, words_[i], static_cast<int>(step), 4);
#pragma unroll
        for (int p = 0; p < 16; ++p) {
            std::uint32_t& own = weights.pairs[p / 4][p % 4];
            own = nibbles_.pair(__byte_perm(own, 0, 0x4440 + arch::lane() % 4),
                                static_cast<std::uint16_t>(weights.scales[p / 4] >> 16));
        }
        if (in_f32_) [[unlikely]]
            scale_in_f32(step, weights);
    }

private:
    /// Scales and offsets in f32 wait in the wave's LDS for C, four at a place.
    WAVEGEMM_DEVICE static int in_f32_at(int place) {
        return Lds<I, In>::for_c +
               (static_cast<int>(arch::opaque(arch::thread()) / arch::wave_size) - tensor_feeders) *
                   tensor_staging_bytes +
               place * chunk_bytes;
    }

    /// A place past the end repeats the last.
    WAVEGEMM_DEVICE void fetch() {
        // Or each address would hold registers throughout.
        const std::uint32_t columns[] = {arch::opaque(columns_[0]), arch::opaque(columns_[1])};
        source_.load(raw_, [&](int i) {
            const int group = small_quotient(smaller(chunk_ + i / 2, last_chunk_), group_chunks_);
            return FactorPlace{static_cast<std::uint32_t>(group), columns[i % 2]};
        });
        chunk_ += weights_in_box / nibbles_in_chunk;
    }

    WAVEGEMM_DEVICE void scale_in_f32(std::uint32_t step, Widened<In>& weights) const {
        const int owner = arch::lane() / 4 * 4 + static_cast<int>(step);
        const auto scales = arch::load_lds<FloatQuad>(in_f32_at(owner));
        const auto offsets = arch::load_lds<FloatQuad>(in_f32_at(owner + arch::wave_size));
#pragma unroll
        for (int i = 0; i < 4; ++i) {
            const auto weight = [&](std::uint32_t high) {
                return arch::fma(widen(type_of_a, high), scales[i], offsets[i]);
            };
#pragma unroll
            for (int w = 0; w < 4; ++w) {
                std::uint32_t& own = weights.pairs[i][w];
                own = pack_pair<f16>(weight(own << 16), weight(own & 0xFFFF0000));
            }
            weights.scales[i] = pack_pair<f16>(1, 1);
        }
    }

    FactorSource source_;
    Nibbles<In> nibbles_;
    int in_box_;
    std::uint32_t columns_[2];
    int chunk_, last_chunk_, group_chunks_;  // along K; the first is the next whose factors the lane fetches
    RawFactors<4> raw_;
    std::uint32_t words_[4]{};  // a scale in the type of A, and a bias
    bool in_f32_ = false;       // some of the wave's scales are of another type, or it has offsets
};

}  // namespace wavegemm::device::inline WAVEGEMM_TARGET::hopper
