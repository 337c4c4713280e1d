// The group of waves that fills the stages. One lane drives the copy engine, and the other waves warm the cache for the
// epilogue. 4-bit weights have a second driver, which runs further ahead.
#pragma once

#include "wavegemm/device/arch/hopper_picker.hpp"
#include "wavegemm/device/arch/hopper_stages.hpp"
#include "wavegemm/device/weight_factors.hpp"

namespace wavegemm::device::inline WAVEGEMM_TARGET::hopper {

template <Instance I, Inputs In>
class Feeder {
    using Parts = Lds<I, In>;
    using JobList = typename Parts::JobList;
    static constexpr int size = element_bytes(In), tile_k = I.tile_k(), members = I.workgroups_together();
    static constexpr int threads = tensor_feeders * arch::wave_size, box_rows = OperandBox::rows;
    static constexpr int drivers = has_nibbles(In) ? 2 : 1, first_picker = tensor_feeders - picking_waves;

public:
    WAVEGEMM_DEVICE Feeder(const Launch& launch, int wave) : launch_(launch), wave_(wave) {}

    WAVEGEMM_DEVICE void take_list(int count) {
#pragma unroll 1
        for (int number = 0; number < count; ++number) {
            const Job job = JobList::at(number);
            if (wave_ == 0 && arch::lane() == 0) Parts::begun(number).arrive();
            if (!job.copied) {
                gather(job, number);
                continue;
            }
            if (wave_ == 0) {
                copy(job, number, number + 1 < count);
            } else if (has_nibbles(In) && wave_ == 1) {
                copy_weights(job, number);
            } else {
                Parts::begun(number).wait_for_end_of(lists_);
                // A finisher fetches its own part of a matrix, which is quicker than having it wait in L2.
                prefetch_share(Table(launch_), job.as_stored(), wave_ - drivers, tensor_feeders - drivers,
                               I.finishers == 0, [](const std::byte* address) { fetch_near(address); });
                if (I.fuses && wave_ == drivers) warm_rows(job);
                arch::sync_wave();  // or the compiler doubts that the lanes meet again
            }
            if (job.picked && wave_ >= first_picker) {
                pick(job, number);
            } else if (wave_ != 0) {
                at_.skip(ceil_div(job.depth, tile_k));
            }
            if (has_nibbles(In) && wave_ != 1) weights_at_.skip(ceil_div(job.depth, weights_in_box));
        }
        if constexpr (I.fuses) arch::wait_for_copies();
        ++lists_;
    }

private:
    [[nodiscard]] WAVEGEMM_DEVICE TensorMap map(Operand operand, int number) const {
        return TensorMap(JobList::slot(launch_, operand, number));
    }

    WAVEGEMM_DEVICE void copy(const Job& job, int number, bool more) {
        const Spot extent = in_order(job.output, job.extent);
        const bool copies_x = !has_nibbles(In) && !job.picked;
        const bool copies_y = !has_nibbles(In) || !job.picked;
        const int boxes =
            (copies_x ? ceil_div(extent.line, box_rows) : 0) + (copies_y ? ceil_div(extent.position, box_rows) : 0);
#pragma unroll 1
        for (int k = 0; k < job.depth; k += tile_k, at_.advance()) {
            const auto load = [&](Operand operand, bool along_k, int rows, int lds) {
                const bool shared = members > 1 && job.shared == operand;
                const int step_lines = job.step_lines[operand];
                const int line = along_k ? k / tile_k * step_lines : k;
                const int byte = along_k && step_lines == 0 ? k * size : 0;
                const int apart = (shared ? members : 1) * box_rows;
#pragma unroll 1
                for (int row = shared ? JobList::member() * box_rows : 0; row < rows; row += apart) {
                    map(operand, number)
                        .load(lds + row * OperandBox::row_bytes, along_k ? line + row : line,
                              along_k ? byte : row * size, at_.filled(), shared,
                              job.paired && operand == JobList::fused_b);
                }
            };
            at_.wait_until_empty();
            if (!is_elected()) continue;
            at_.filled().arrive_expecting(boxes * OperandBox::bytes,
                                          threads - (job.picked ? picking_waves * arch::wave_size : 0));
            if (copies_x) load(x, job.x_along_k, extent.line, at_.lds());
            if (copies_y) load(y, job.y_along_k, extent.position, at_.lds() + Parts::y_in_stage);
            prefetch_maps(number, more, job.depth - k);
        }
    }

    /// Those that are needed once the job's `k_left` is used up.
    WAVEGEMM_DEVICE void prefetch_maps(int number, bool more, int k_left) const {
        if (more && k_left <= 2 * tile_k) {
            map(x, number + 1).prefetch();
            map(y, number + 1).prefetch();
        }
        if (I.finishers == 0 && !I.fuses && k_left <= tile_k) map(c, number).prefetch();
    }

    /// Their factors start on their way to L2 with them.
    WAVEGEMM_DEVICE void copy_weights(const Job& job, int number) {
        constexpr int chunks = weights_in_box / nibbles_in_chunk, team = arch::wave_size / chunks;
        const Table table(launch_);
        const int boxes = ceil_div(job.extent.column, box_rows);
        if (job.depth == 0) return;
        const Dequantization given = dequantization_of(table, job.output);
        const FactorSource factors(table, given, job.matrix);
        const std::uint32_t column = JobList::column_in_b(
            table, job, arch::lane() % team * (I.tile_m() / team) + (job.paired ? arch::lane() % 2 : 0));
#pragma unroll 1
        for (int k = 0; k < job.depth; k += weights_in_box, weights_at_.advance()) {
            const int own_k = job.first_k + smaller(k + arch::lane() / team * nibbles_in_chunk, job.depth - 1);
            factors.prefetch({quotient(own_k, given.group_size), column});
            weights_at_.wait_until_empty();
            if (!is_elected()) continue;
            weights_at_.filled().arrive_expecting(boxes * OperandBox::bytes, threads);
#pragma unroll 1
            for (int box = 0; box < boxes; ++box)
                map(x, number).load(weights_at_.lds() + box * OperandBox::bytes, box * box_rows, k / 2,
                                    weights_at_.filled(), false, job.paired);
        }
    }

    /// Those to which the job is scattered.
    WAVEGEMM_DEVICE void warm_rows(const Job& job) const {
        const std::uint64_t rows = fusion_of(Table(launch_), job.output).c_rows;
        const int row = job.corner.row + smaller(arch::lane() * sector_bytes / 4, job.extent.row - 1);
        if (rows != 0 && job.extent.row > 0)
            fetch_near(reinterpret_cast<const std::byte*>(rows) + std::int64_t{4} * row);
    }

    [[nodiscard]] WAVEGEMM_DEVICE Panel stored_panel(Operand operand, int number) const {
        Panel panel =
            arch::load_constant(reinterpret_cast<const StoredPanel*>(JobList::slot(launch_, operand, number)));
        // So that the compiler knows.
        if constexpr (!I.fuses) panel.picks = panel.half = 0;
        return panel;
    }

    WAVEGEMM_DEVICE void pick(const Job& job, int number) {
        constexpr bool of_y = JobList::fused_a == y;
        Picker<of_y ? I.tile_n() : I.tile_m(), size> picker(stored_panel(JobList::fused_a, number),
                                                            wave_ - first_picker);
#pragma unroll 1
        for (int k = 0; k < job.depth; k += tile_k, at_.advance()) {
            at_.wait_until_empty();
            picker.start(at_.lds() + (of_y ? Parts::y_in_stage : 0), job.depth - k);
            at_.filled().arrive_after_copies();
        }
    }

    /// Fills the boxes at `lds` for step number `step`, with `left` elements from there on.
    template <int ElementBytes>
    WAVEGEMM_DEVICE void gather_boxes(Operand operand, int number, int step, int lds, int left) const {
        TileGatherer<Box<larger(I.tile_m(), I.tile_n())>, ElementBytes, threads> gatherer(
            stored_panel(operand, number));
        gatherer.skip(step);
        gatherer.start(lds, left);
    }

    WAVEGEMM_DEVICE void gather(const Job& job, int number) {
        const auto fill = [](auto& cursor, auto write) WAVEGEMM_INLINED {
            cursor.wait_until_empty();
            write(cursor.lds());
            publish_lds();
            cursor.filled().arrive();
            cursor.advance();
        };
        meet<1, threads>();  // no wave may wait for a stage that is a lap ahead
#pragma unroll 1
        for (int k = 0; k < job.depth; k += tile_k) {
            if (has_nibbles(In) && k % weights_in_box == 0)
                fill(weights_at_,
                     [&](int lds) { gather_boxes<1>(x, number, k / weights_in_box, lds, (job.depth - k + 1) / 2); });
            fill(at_, [&](int lds) {
#pragma unroll 1
                for (int operand = has_nibbles(In) ? y : x; operand <= y; ++operand)
                    gather_boxes<size>(static_cast<Operand>(operand), number, k / tile_k,
                                       lds + operand * Parts::y_in_stage, job.depth - k);
            });
        }
    }

    const Launch& launch_;
    int wave_;
    int lists_ = 0;
    Cursor<I, In> at_;
    WeightCursor<I, In> weights_at_;
};

}  // namespace wavegemm::device::inline WAVEGEMM_TARGET::hopper
