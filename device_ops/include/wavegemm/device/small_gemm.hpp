// The small kernel: a workgroup takes several whole matrices of one product, and each lane a 4 x 4 block of one of
// them.
#pragma once

#include "wavegemm/device/epilogue.hpp"
#include "wavegemm/device/flat_operand.hpp"
#include "wavegemm/device/lane_tile.hpp"

namespace wavegemm::device::inline WAVEGEMM_TARGET {

/// A lane's block in the epilogue. It goes to C's flat copy in LDS if there is one, and otherwise straight to C.
class LanePatch {
public:
    /// `staged_c` is the LDS offset of the matrix, or negative.
    WAVEGEMM_DEVICE LanePatch(Spot first, Spot last, int staged_c) : quads_{first, last}, staged_c_(staged_c) {}

    [[nodiscard]] WAVEGEMM_DEVICE Quads<1> quads() const {
        return {{arch::opaque(quads_.first.line), arch::opaque(quads_.first.position)}, quads_.last};
    }

    WAVEGEMM_DEVICE void hold(const LaneValues& values) { copy(values, held_); }
    WAVEGEMM_DEVICE void read_held(LaneValues& values) const { copy(held_, values); }

    template <int Bytes, class MakeQuad>
    WAVEGEMM_DEVICE void store(std::byte* c, std::int64_t ld, MakeQuad make_quad) const {
        const Quad<Bytes> quad[4] = {make_quad(0), make_quad(4), make_quad(8), make_quad(12)};
        const auto element = [&](int q, int e) { return static_cast<Unsigned<Bytes>>(element_of<Bytes>(quad[q], e)); };
        const auto [first, last] = quads_;
        if (staged_c_ >= 0) {
            const int pitch = static_cast<int>(ld) * Bytes;
            const bool wide = (staged_c_ | pitch) % (4 * Bytes) == 0;
#pragma unroll
            for (int q = 0; q < 4; ++q) {
                if (first.line + q > last.line) break;
                const int at = staged_c_ + (first.line + q) * pitch + first.position * Bytes;
                if (wide) {
                    arch::store_lds(at, quad[q]);
                    continue;
                }
#pragma unroll
                for (int e = 0; e < 4; ++e) {
                    if (first.position + e <= last.position) arch::store_lds(at + e * Bytes, element(q, e));
                }
            }
        } else if (quads_.whole<Bytes>(c, ld)) {
            quads_.store_lines<Bytes>(c, ld, [&](int q) { return quad[q]; });
        } else {
#pragma unroll
            for (int e = 0; e < 4; ++e) {
                Quads<1>{{first.line, first.position + e}, last}.store_lines<Bytes>(
                    c, ld, [&](int q) { return element(q, e); });
            }
        }
    }

private:
    WAVEGEMM_DEVICE static void copy(const LaneValues& from, LaneValues& to) {
#pragma unroll
        for (int i = 0; i < lane_elements; ++i) to[i] = from[i];
    }

    Quads<1> quads_;
    int staged_c_;
    LaneValues held_{};
};

/// The matrices of one workgroup. Its LDS holds a chunk for each that says where its operands start, then all C, A and
/// B.
template <Inputs In, int Threads>
struct MatrixRun {
    Table table;
    Product product;
    std::uint32_t first;
    int count;

    /// Each phase of the kernel makes its own, so that nothing takes registers in between.
    WAVEGEMM_DEVICE MatrixRun(const Launch& launch, const Work& work)
        : table(launch),
          product(table.product(arch::opaque_uniform(work.product))),
          first(work.tile * product.matrices_together),
          count(smaller<int>(product.matrices_together, product.count - first)) {}

    [[nodiscard]] WAVEGEMM_DEVICE FlatOperand<Threads> c() const {
        return {
            table, product.output.c.at, first, count, static_cast<int>(FlatSpans(product, In).c), count * chunk_bytes};
    }

    WAVEGEMM_DEVICE void load() const {
        const FlatSpans spans(product, In);
        const FlatOperand<Threads> flat_c = c();
        const FlatOperand<Threads> a(table, product.a.at, first, count, static_cast<int>(spans.a),
                                     flat_c.region_end(count));
        const FlatOperand<Threads> b(table, product.b.at, first, count, static_cast<int>(spans.b), a.region_end(count));
        arch::ChunkCopy copies[] = {a.load_chunks(), b.load_chunks()};
#pragma unroll 1
        for (int t = static_cast<int>(arch::thread()); t < count; t += Threads) {
            arch::store_lds(t * chunk_bytes,
                            Vector<int, 4>{a.offset_of(t), b.offset_of(t), spans.c > 0 ? flat_c.offset_of(t) : -1, 0});
        }
        a.load_ends();
        b.load_ends();
#pragma unroll
        for (arch::ChunkCopy& copy : copies) copy.finish();
        arch::wait_for_copies();
    }
};

template <Instance I, Inputs In>
WAVEGEMM_DEVICE void small_gemm(const Launch& launch) {
    constexpr int threads = I.threads(), size = element_bytes(In);
    using Run = MatrixRun<In, threads>;
    static_assert(I.m0 == 4 && I.n0 == 4 && I.k0 == 4 && In != Inputs::bf16_s4);
    static_assert(I.lds_bytes(In) <= lds_limit_of(arch::architecture));

    const Work work = find_work(launch);
    const Run run(launch, work);
    run.load();
    arch::sync_workgroup();

    // Neighbouring lanes take neighbouring blocks of a line of C.
    const Product& product = run.product;
    const Spot extent = in_order(product, {product.m, product.n});
    const std::uint32_t across = (extent.position + 3) / 4;
    const std::uint32_t blocks = (extent.line + 3) / 4 * across;
#pragma unroll 1
    for (std::uint32_t item = arch::thread(); item < run.count * blocks; item += threads) {
        const int matrix = static_cast<int>(arch::divide(item, blocks));
        const std::uint32_t block = item - matrix * blocks;
        const std::uint32_t down = arch::divide(block, across);
        const Spot corner{.line = static_cast<int>(down * 4),
                          .position = static_cast<int>((block - down * across) * 4)};

        const auto starts = arch::load_lds<Vector<int, 4>>(matrix * chunk_bytes);
        const auto rows = [](int start, const Matrix& given, bool along_k, int from, int total) {
            const int pitch = static_cast<int>(given.ld) * size;
            return LaneRows{.first = start + from * (along_k ? pitch : size), .pitch = pitch, .count = total - from};
        };
        const auto [row, column] = in_order(product, {corner.line, corner.position});
        const LaneTile<In> tile(rows(starts[0], product.a, product.a_along_k, row, product.m),
                                rows(starts[1], product.b, product.b_along_k, column, product.n), product);

        LaneValues sums;
        tile.in_order(product.output.column_major, sums);
        LanePatch patch(corner, {extent.line - 1, extent.position - 1}, starts[2]);
        Epilogue<Sum<In>>(run.table, Run(launch, work).product.output, run.first + matrix).finish(patch, sums);
    }
    arch::sync_workgroup();
    Run(launch, work).c().store();
}

}  // namespace wavegemm::device::inline WAVEGEMM_TARGET
