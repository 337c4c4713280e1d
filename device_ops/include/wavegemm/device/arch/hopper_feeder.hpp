// The group of waves that fills the stages. One lane drives the copy engine, and the other waves warm the cache for the
// epilogue. A 4-bit B passes through the registers of all of them, where it is dequantised.
#pragma once

#include "wavegemm/device/arch/hopper_stages.hpp"
#include "wavegemm/device/arch/hopper_weights.hpp"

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

    /// Starts the copy of one operand's box at `row`, for the step at `k`.
    WAVEGEMM_DEVICE void copy_box(const Job& job, int number, Operand operand, int row, int k) const {
        const bool along_k = operand == x ? job.x_along_k : job.y_along_k;
        const int step_lines = operand == x ? job.step_lines[x] : job.step_lines[y];
        const int line = along_k ? k / tile_k * step_lines : k;
        const int byte = along_k && step_lines == 0 ? k * size : 0;
        map(operand, number)
            .load(at_.lds() + operand * Parts::y_in_stage + row * OperandBox::row_bytes, along_k ? line + row : line,
                  along_k ? byte : row * size, at_.filled(), members > 1 && job.shared == operand);
    }

    WAVEGEMM_DEVICE void copy_boxes(const Job& job, int number, Operand operand, int rows, int k) const {
        const bool shared = members > 1 && job.shared == operand;
        const int apart = (shared ? members : 1) * box_rows;
#pragma unroll 1
        for (int row = shared ? JobList::member() * box_rows : 0; row < rows; row += apart)
            copy_box(job, number, operand, row, k);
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

    /// Each wave drives the copy of one box of A. Every thread arrives at each stage, and one of each wave once more.
    WAVEGEMM_DEVICE void dequantize(const Job& job, int number) {
        using Tile = LdsTile<I.tile_n(), OperandBox::row_bytes, Swizzle::periodic>;
        const Operand of_a = job.output.column_major ? y : x;
        const Operand of_b = job.output.column_major ? x : y;
        const bool copies = job.copied && wave_ * box_rows < job.extent.row;
        int k = 0;
        const auto step = [&](auto commit) WAVEGEMM_INLINED {
            at_.wait_until_empty();
            if (is_elected()) {
                at_.filled().arrive_expecting(copies ? OperandBox::bytes : 0);
                if (copies) copy_box(job, number, of_a, wave_ * box_rows, k);
            }
            commit(at_.lds() + of_b * Parts::y_in_stage);
            publish_lds();
            at_.filled().arrive();
            at_.advance();
            k += tile_k;
        };

        const int whole = job.copied ? job.depth / tile_k * tile_k : 0;
        for_constants<2>([&](auto in_pairs) WAVEGEMM_INLINED {
            using Usual = UsualWeights<Tile, In, threads, in_pairs() == 1>;
            const Dequantization given = dequantization_of(Table(launch_), JobList::at(arch::opaque(number)).output);
            if (whole == 0 || k > 0 || !Usual::are(stored_panel(of_b, number), given)) return;
            Usual weights(stored_panel(of_b, number), Table(launch_), given, JobList::at(arch::opaque(number)).matrix);
#pragma unroll 1
            while (k < whole && weights.can_commit()) {
                weights.prefetch(k, whole);
                step([&](int tile) WAVEGEMM_INLINED { weights.commit(tile, k + tile_k < whole); });
            }
        });

        const Job again = JobList::at(arch::opaque(number));
        if (k >= again.depth) return;
        Panel rest = stored_panel(of_b, number);
        rest.first_k += k;
        WeightLoader<Tile, In, threads> weights(rest, Table(launch_), dequantization_of(Table(launch_), again.output),
                                                again.matrix);
#pragma unroll 1
        while (k < again.depth) {
            if (!again.copied) {
                at_.wait_until_empty();
                gather_boxes(again, number, of_a, k);
            }
            weights.fetch();
            step([&](int tile) WAVEGEMM_INLINED { weights.commit(tile); });
        }
    }

    const Launch& launch_;
    int wave_;
    int lists_ = 0;
    Cursor<I, In> at_;
};

}  // namespace wavegemm::device::inline WAVEGEMM_TARGET::hopper
