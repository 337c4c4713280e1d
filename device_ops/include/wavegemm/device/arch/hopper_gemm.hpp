// The tiled kernel with Feed::tensor. A workgroup stays on its compute unit and takes many tiles. Its waves have roles:
//
//   feeders --stages--> multipliers [--a square of sums--> finishers]
//
// So the copies run ahead into the next tile during an epilogue, and with finishers the arithmetic does too. Each of
// the two groups of multipliers has 64 lines of C.
//
// Two workgroups can work as a pair. They then halve each tile, and each copies half of the operand that they share
// into the LDS of both.
#pragma once

#include "wavegemm/device/arch/hopper_feeder.hpp"
#include "wavegemm/device/arch/hopper_keeper.hpp"
#include "wavegemm/device/arch/hopper_relay.hpp"
#include "wavegemm/device/arch/hopper_weights.hpp"

namespace wavegemm::device::inline WAVEGEMM_TARGET {
namespace hopper {

template <Instance I, Inputs In>
class Multiplier {
    using Parts = Lds<I, In>;
    using Outlet = std::conditional_t<(I.finishers > 0), Giver<I, In>, Keeper<I, In>>;

public:
    WAVEGEMM_DEVICE Multiplier(const Launch& launch, int wave)
        : launch_(launch),
          line_(wave * wave_lines),
          first_line_(line_ / OperandBox::rows * OperandBox::rows),
          outlet_(launch, wave) {}

    WAVEGEMM_DEVICE void take_list(int count) {
#pragma unroll 1
        for (int number = 0; number < count; ++number) {
            const Job job = Parts::JobList::at(number);
            const Spot extent = in_order(job.output, job.extent);
            if (first_line_ >= extent.line || extent.position == 0) {
                pass(job.depth);
                continue;
            }
            GroupSums<In> sums;
            // 4-bit weights leave no registers for what the outlet would keep meanwhile.
            if (has_nibbles(In) && job.depth > 0) accumulate(job, extent.position, sums);
            const auto ready = outlet_.begin(has_nibbles(In) ? Parts::JobList::at(arch::opaque(number)) : job);
            if (!has_nibbles(In) && job.depth > 0) accumulate(job, extent.position, sums);
            outlet_.take(number, extent, ready, sums);
        }
        Outlet::end_list();
    }

private:
    WAVEGEMM_DEVICE void pass(int depth) {
        const auto step = [](auto& cursor) {
            cursor.wait_until_full();
            arch::sync_wave();
            cursor.leave();
            cursor.advance();
        };
#pragma unroll 1
        for (int k = 0; k < depth; k += I.tile_k()) {
            if (has_nibbles(In) && k % weights_in_box == 0) step(weights_at_);
            step(at_);
        }
    }

    WAVEGEMM_DEVICE void accumulate(const Job& job, int positions, GroupSums<In>& sums) {
        const auto with = [&](auto&... weights) WAVEGEMM_INLINED {
            with_form(job, positions, [&]<Form F>() WAVEGEMM_INLINED { accumulate<F>(sums, job.depth, weights...); });
        };
        if constexpr (has_nibbles(In)) {
            const Table table(launch_);
            WeightReader<I, In> reader(table, job, line_, dequantization_of(table, job.output));
            if constexpr (I.occupancy > 3) {
                with(reader);
            } else {
                Widened<In> first;
                widen_step(reader, 0, job.depth, first);
                with(reader, first);
            }
        } else {
            with();
        }
    }

    /// Calls `body` with the narrowest form that covers the `positions`.
    template <int Least = tensor_width_unit, int Most = I.tile_n(), class Body>
    WAVEGEMM_DEVICE static void with_form(const Job& job, int positions, Body body) {
        if constexpr (Least < Most) {
            constexpr int half = (Least + Most - tensor_width_unit) / 2;
            if (positions <= half) {
                with_form<Least, half>(job, positions, body);
            } else {
                with_form<half + tensor_width_unit, Most>(job, positions, body);
            }
        } else if (In == Inputs::u8_s8 && job.output.column_major) {
            if constexpr (In == Inputs::u8_s8) body.template operator()<Form{Most, true, true, true}>();
        } else {
            with_layouts<I, In>(job.x_along_k, job.y_along_k, [&]<bool XAlongK, bool YAlongK>() WAVEGEMM_INLINED {
                body.template operator()<Form{Most, XAlongK, YAlongK, false}>();
            });
        }
    }

    template <Form F>
    WAVEGEMM_DEVICE void accumulate(GroupSums<In>& sums, int depth) {
        Cursor<I, In> before = at_;
        int k = 0;
#pragma unroll 1
        do {
            at_.wait_until_full();
            sums.template multiply<F>(at_.lds() + first_line_ * OperandBox::row_bytes, at_.lds() + Parts::y_in_stage);
            if (k > 0) before.leave();
            before = at_;
            at_.advance();
            k += I.tile_k();
        } while (k < depth);
        sums.finish();
        before.leave();
    }

    WAVEGEMM_DEVICE void widen_step(WeightReader<I, In>& reader, std::uint32_t k, std::uint32_t depth,
                                    Widened<In>& weights) {
        if (k % weights_in_box == 0) {
            reader.begin_box();
            weights_at_.wait_until_full();
        }
        reader.read(weights_at_.lds(), k % weights_in_box / I.tile_k(), weights);
        k += I.tile_k();
        if (k % weights_in_box != 0 && k < depth) return;
        weights_at_.leave();
        weights_at_.advance();
    }

    /// Where two workgroups share a unit, other waves fill this one's waits.
    template <Form F>
    WAVEGEMM_DEVICE void accumulate(GroupSums<In>& sums, int depth, WeightReader<I, In>& reader) {
        int k = 0;
#pragma unroll 1
        do {
            Widened<In> weights;
            Chunk operands[4];
            widen_step(reader, k, depth, weights);
            weights.scale(operands);
            at_.wait_until_full();
            sums.template multiply<F>(operands, at_.lds() + Parts::y_in_stage);
            k += I.tile_k();
            sums.finish();
            at_.leave();
            at_.advance();
        } while (k < depth);
    }

    /// The next step is widened while one is multiplied. ptxas would run the instructions one by one if any were still
    /// at work when the loop repeats.
    template <Form F>
    WAVEGEMM_DEVICE void accumulate(GroupSums<In>& sums, int depth, WeightReader<I, In>& reader, Widened<In>& next) {
        int k = 0;
#pragma unroll 1
        do {
            Chunk operands[4];
            next.scale(operands);
            k += I.tile_k();
            at_.wait_until_full();
            sums.template multiply<F>(operands, at_.lds() + Parts::y_in_stage);
            if (k < depth) widen_step(reader, k, depth, next);
            sums.finish();
            at_.leave();
            at_.advance();
        } while (k < depth);
    }

    const Launch& launch_;
    int line_, first_line_;  // of the wave, and of its group
    Cursor<I, In> at_;
    WeightCursor<I, In> weights_at_;
    Outlet outlet_;
};

}  // namespace hopper

template <Instance I, Inputs In>
class TensorGemm {
    using Parts = hopper::Lds<I, In>;
    using JobList = typename Parts::JobList;
    static constexpr bool relays = I.finishers > 0;
    static_assert((!has_nibbles(In) || (!relays && !I.pairs)) && !(relays && I.fuses));

    // The feeders give up registers, and those who run the epilogue take all that the others leave.
    static constexpr int registers = 512 / I.occupancy / 8 * 8;
    static constexpr int feeder_registers = I.occupancy > 3 ? 48 : 56 + (I.fuses && !has_nibbles(In) ? 16 : 0);
    static constexpr int giver_registers = 96;
    static constexpr int last_registers =
        (I.wave_count() * registers - tensor_feeders * feeder_registers - (relays ? I.waves.m * giver_registers : 0)) /
        (relays ? I.finishers : I.waves.m) / 8 * 8;

public:
    WAVEGEMM_DEVICE static void run(const Launch& launch) {
        if (arch::thread() < arch::wave_size) Parts::set_up_barriers();
        if constexpr (I.pairs) hopper::signal_pair();
        if (const int wave = arch::scalar_wave(); wave < tensor_feeders) {
            play<hopper::Feeder<I, In>, feeder_registers>(launch, wave);
        } else if (!relays || wave < tensor_feeders + I.waves.m) {
            play<hopper::Multiplier<I, In>, relays ? giver_registers : last_registers>(launch, wave - tensor_feeders);
        } else if constexpr (relays) {
            play<hopper::Finisher<I, In>, last_registers>(launch, wave - tensor_feeders - I.waves.m);
        }
    }

private:
    /// The role with the most registers also makes the lists.
    template <class Role, int Registers>
    WAVEGEMM_DEVICE static void play(const Launch& launch, int wave) {
        hopper::change_registers<registers, Registers>();
        Role role(launch, wave);
        const std::uint32_t dealt = JobList::deal(launch).count();
        // 4-bit weights leave no register to keep it in.
        const auto jobs = [&] { return has_nibbles(In) ? JobList::deal(launch).count() : dealt; };
        std::uint32_t first = 0;
#pragma unroll 1
        do {
            const int count = static_cast<int>(smaller<std::uint32_t>(jobs() - first, I.jobs));
            if (first > 0) hopper::meet<0, I.threads()>();
            if (Registers == last_registers && wave < hopper::operands) {
                JobList::make(launch, first, count, static_cast<hopper::Operand>(wave),
                              Parts::for_c + wave * tensor_staging_bytes);
            } else {
                before_operands(launch);
            }
            hopper::meet<0, I.threads()>();
            if (I.pairs && first == 0) hopper::wait_for_pair();
            role.take_list(count);
            first += I.jobs;
        } while (first < jobs());
        // A workgroup's barriers must last as long as the other may arrive at them.
        if constexpr (I.pairs) {
            hopper::signal_pair();
            hopper::wait_for_pair();
        }
    }
};

}  // namespace wavegemm::device::inline WAVEGEMM_TARGET
