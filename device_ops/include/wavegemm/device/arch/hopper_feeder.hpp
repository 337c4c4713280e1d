// The group of waves that fills the stages. One lane drives the copy engine, and the other waves warm the cache for the
// epilogue. A 4-bit B passes through the registers of all of them, where it is dequantised.
#pragma once

#include "wavegemm/device/arch/hopper_stages.hpp"
#include "wavegemm/device/weight_loader.hpp"

namespace wavegemm::device::inline WAVEGEMM_TARGET::hopper {

template <Instance I, Inputs In>
class Feeder {
    using Parts = Lds<I, In>;
    using JobList = typename Parts::JobList;
    static constexpr int size = element_bytes(In), tile_k = I.tile_k(), members = I.workgroups_together();
    static constexpr int threads = tensor_feeders * arch::wave_size, box_rows = OperandBox::rows;

public:
    WAVEGEMM_DEVICE Feeder(const Launch& launch, int wave) : launch_(launch), wave_(wave) {}

    WAVEGEMM_DEVICE void take_list(int count) {
#pragma unroll 1
        for (int number = 0; number < count; ++number) {
            const Job job = JobList::at(number);
            if constexpr (has_nibbles(In)) {
                if (job.depth > 0) dequantize(job, number);
                continue;
            }
            if (wave_ == 0 && arch::lane() == 0) Parts::begun(number).arrive();
            if (!job.copied) {
                gather(job, number);
            } else if (wave_ == 0) {
                copy(job, number, number + 1 < count);
            } else {
                Parts::begun(number).wait_for_end_of(lists_);
                // A finisher fetches its own part of a matrix, which is quicker than having it wait in L2.
                prefetch_share(Table(launch_), job, wave_ - 1, tensor_feeders - 1, I.finishers == 0,
                               [](const std::byte* address) { fetch_near(address); });
                at_.skip(ceil_div(job.depth, tile_k));
            }
        }
        ++lists_;
    }

private:
    [[nodiscard]] WAVEGEMM_DEVICE TensorMap map(Operand operand, int number) const {
        return TensorMap(JobList::slot(launch_, operand, number));
    }

    [[nodiscard]] WAVEGEMM_DEVICE Panel stored_panel(Operand operand, int number) const {
        return arch::load_constant(reinterpret_cast<const StoredPanel*>(JobList::slot(launch_, operand, number)));
    }

    /// Starts the copies of one operand's `rows` for the step at `k`.
    WAVEGEMM_DEVICE void copy_boxes(const Job& job, int number, Operand operand, int rows, int k) const {
        const bool along_k = operand == x ? job.x_along_k : job.y_along_k;
        const bool shared = members > 1 && job.shared == operand;
        const int step_lines = operand == x ? job.step_lines[x] : job.step_lines[y];
        const int line = along_k ? k / tile_k * step_lines : k;
        const int byte = along_k && step_lines == 0 ? k * size : 0;
        const int apart = (shared ? members : 1) * box_rows;
#pragma unroll 1
        for (int row = shared ? JobList::member() * box_rows : 0; row < rows; row += apart) {
            map(operand, number)
                .load(at_.lds() + operand * Parts::y_in_stage + row * OperandBox::row_bytes,
                      along_k ? line + row : line, along_k ? byte : row * size, at_.filled(), shared);
        }
    }

    WAVEGEMM_DEVICE void gather_boxes(const Job& job, int number, Operand operand, int k) const {
        TileGatherer<Box<I.tile_n()>, size, threads> gatherer(stored_panel(operand, number));
        gatherer.skip(k / tile_k);
        gatherer.start(at_.lds() + operand * Parts::y_in_stage, job.depth - k);
    }

    WAVEGEMM_DEVICE void copy(const Job& job, int number, bool more) {
        const Spot extent = in_order(job.output, job.extent);
        const int boxes = ceil_div(extent.line, box_rows) + ceil_div(extent.position, box_rows);
#pragma unroll 1
        for (int k = 0; k < job.depth; k += tile_k, at_.advance()) {
            at_.wait_until_empty();
            if (!is_elected()) continue;
            at_.filled().arrive_expecting(boxes * OperandBox::bytes);
            copy_boxes(job, number, x, extent.line, k);
            copy_boxes(job, number, y, extent.position, k);
            if (more && job.depth - k <= 2 * tile_k) {
                map(x, number + 1).prefetch();
                map(y, number + 1).prefetch();
            }
            if (I.finishers == 0 && job.depth - k <= tile_k) map(c, number).prefetch();
        }
    }

    WAVEGEMM_DEVICE void gather(const Job& job, int number) {
        meet<1, threads>();  // no wave may wait for a stage that is a lap ahead
#pragma unroll 1
        for (int k = 0; k < job.depth; k += tile_k, at_.advance()) {
            at_.wait_until_empty();
#pragma unroll 1
            for (int operand = x; operand <= y; ++operand) gather_boxes(job, number, static_cast<Operand>(operand), k);
            publish_lds();
            meet<1, threads>();
            if (arch::thread() == 0) at_.filled().arrive();
        }
    }

    /// Every thread arrives at each stage, and the first once more, for the copies of A.
    WAVEGEMM_DEVICE void dequantize(const Job& first, int number) {
        const Table table(launch_);
        const Operand of_a = first.output.column_major ? y : x;
        const Operand of_b = first.output.column_major ? x : y;
        WeightLoader<LdsTile<I.tile_n(), OperandBox::row_bytes, Swizzle::periodic>, In, threads> weights(
            stored_panel(of_b, number), table, dequantization_of(table, first.output), first.matrix);
        weights.fetch();
#pragma unroll 1
        for (int k = 0; k < first.depth; k += tile_k, at_.advance()) {
            weights.prefetch();
            at_.wait_until_empty();
            if (!first.copied) gather_boxes(JobList::at(number), number, of_a, k);
            if (wave_ == 0 && is_elected()) {
                const Job job = JobList::at(number);
                const int rows = job.copied ? job.extent.row : 0;
                at_.filled().arrive_expecting(ceil_div(rows, box_rows) * OperandBox::bytes);
                copy_boxes(job, number, of_a, rows, k);
            }
            weights.commit(at_.lds() + of_b * Parts::y_in_stage, k + tile_k < first.depth);
            publish_lds();
            at_.filled().arrive();
        }
    }

    const Launch& launch_;
    int wave_;
    int lists_ = 0;
    Cursor<I, In> at_;
};

}  // namespace wavegemm::device::inline WAVEGEMM_TARGET::hopper
