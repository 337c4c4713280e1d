// The small kernel: a workgroup takes a run of whole matrices of one product.
#pragma once

#include "wavegemm/device/atom_blocks.hpp"
#include "wavegemm/device/epilogue.hpp"
#include "wavegemm/device/flat_operand.hpp"
#include "wavegemm/device/lane_tile.hpp"
#include "wavegemm/device/turn.hpp"

namespace wavegemm::device::inline WAVEGEMM_TARGET {

/// A lane's block in the epilogue. It goes to C's flat copy in LDS if there is one, and otherwise straight to C.
template <bool AlwaysStaged>
class LanePatch {
public:
    /// `staged_c` is the LDS offset of the matrix, or negative.
    WAVEGEMM_DEVICE LanePatch(Spot first, Spot last, int staged_c) : quads_{first, last}, staged_c_(staged_c) {}

    [[nodiscard]] WAVEGEMM_DEVICE Quads<1> spots() const {
        return {{arch::opaque(quads_.first.line), arch::opaque(quads_.first.position)}, quads_.last};
    }

    WAVEGEMM_DEVICE void hold(int quad, FloatQuad values) { held_[quad] = values; }
    [[nodiscard]] WAVEGEMM_DEVICE FloatQuad held(int quad) const { return held_[quad]; }

    template <int Bytes, class MakeQuad>
    WAVEGEMM_DEVICE void store(std::byte* c, std::int64_t ld, MakeQuad make_quad) const {
        const Quad<Bytes> quad[4] = {make_quad(0), make_quad(4), make_quad(8), make_quad(12)};
        const auto element = [&](int q, int e) { return static_cast<Unsigned<Bytes>>(element_of<Bytes>(quad[q], e)); };
        const Spot first = quads_.first;
        const Spot last = quads_.last;
        if (AlwaysStaged || staged_c_ >= 0) {
            const int pitch = static_cast<int>(ld) * Bytes;
            const bool wide = (staged_c_ | pitch) % (4 * Bytes) == 0;
            const int at = staged_c_ + first.line * pitch + first.position * Bytes;
            // Lines and positions past the last are stored first, over the last, which takes no branch.
            const int more_lines = last.line - first.line;
            if (wide) {
#pragma unroll
                for (int q = 3; q >= 0; --q) arch::store_lds(at + smaller(q, more_lines) * pitch, quad[q]);
                return;
            }
#pragma unroll
            for (int i = lane_elements - 1; i >= 0; --i) {
                arch::store_lds(
                    at + smaller(i / 4, more_lines) * pitch + smaller(i % 4, last.position - first.position) * Bytes,
                    element(i / 4, i % 4));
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
    Quads<1> quads_;
    int staged_c_;
    FloatQuad held_[4]{};
};

/// The matrices of one workgroup. LDS holds a chunk for each that says where its operands start, then all C, A and B.
template <Instance I, Inputs In>
struct FlatRun {
    static constexpr int threads = I.threads();
    using Operand = FlatOperand<threads>;

    Table table;
    Product product;
    MatrixRun run;

    /// Each phase of the kernel makes its own, so that nothing takes registers in between.
    WAVEGEMM_DEVICE FlatRun(const Launch& launch, const Work& work)
        : table(launch), product(table.product(arch::opaque_uniform(work.product))) {
        run.first = work.tile * product.sharing.matrices_together;
        run.count = smaller<int>(product.sharing.matrices_together, product.count - run.first);
        run.after = static_cast<int>(product.count - run.first - run.count);
    }

    [[nodiscard]] WAVEGEMM_DEVICE Operand c() const {
        return {table, run, product.output.c.at, FlatSpans<int>(product, In).c,
                (flat_start + run.count * chunk_bytes + sector_bytes - 1) & -sector_bytes};
    }

    /// Returns whether all A, and all B, start on whole chunks.
    [[nodiscard]] WAVEGEMM_DEVICE std::array<bool, 2> load() const {
        const FlatSpans<int> spans(product, In);
        const Operand flat_c = c();
        const Operand a(table, run, product.a.at, spans.a, flat_c.region_end());
        const Operand b(table, run, product.b.at, spans.b, a.region_end());
        arch::ChunkCopy copies[] = {a.load_chunks(), b.load_chunks()};
#pragma unroll 1
        for (int t = static_cast<int>(arch::thread()); t < run.count; t += threads) {
            arch::store_lds(flat_start + t * chunk_bytes,
                            Vector<int, 4>{a.offset_of(t), b.offset_of(t), spans.c > 0 ? flat_c.offset_of(t) : -1, 0});
        }
        if (!I.plain && arch::thread() == 0) store_record(flat_output, product.output);
        a.load_ends();
        b.load_ends();
#pragma unroll
        // NOLINTNEXTLINE(readability-static-accessed-through-instance): AMD's has state
        for (arch::ChunkCopy& copy : copies) copy.finish();
        arch::wait_for_copies();
        return {a.aligned(), b.aligned()};
    }
};

template <Instance I, Inputs In>
WAVEGEMM_DEVICE void small_gemm(const Launch& launch) {
    static_assert(!has_nibbles(In) && I.lds_bytes(In) <= lds_limit_of(arch::architecture));

    const Work work = find_work(launch);
    const FlatRun<I, In> flat(launch, work);
    if (arch::thread() == 0) arch::store_lds(flat_work, Words<2>{work.product, work.tile});
    before_operands(launch);
    const auto [a_aligned, b_aligned] = flat.load();
    arch::sync_workgroup();

    const Product& product = flat.product;
    const std::uint32_t first = arch::in_vector(static_cast<int>(flat.run.first));
    const auto epilogue_of = [&]([[maybe_unused]] int matrix, [[maybe_unused]] bool crossed, auto size) {
        if constexpr (I.plain) {
            return Epilogue<Sum<In>, size(), NoChain>({}, product.output, nullptr);
        } else {
            return Epilogue<Sum<In>, size()>(flat.table, load_shared_record<Output>(flat_output), first + matrix,
                                             crossed);
        }
    };
    if constexpr (shape_of(I.atom).on_matrix_unit()) {
        atom_blocks<I, In>(product, flat.run.count, a_aligned, b_aligned, epilogue_of);
    } else {
        const Spot last = in_order(product.output, {arch::in_vector(product.m - 1), arch::in_vector(product.n - 1)});
        lane_blocks<I, In>(product, flat.run.count, last, [&](int matrix, Spot corner, int staged_c, LaneValues& sums) {
            LanePatch<I.plain> patch(corner, {arch::in_vector(last.line), arch::in_vector(last.position)}, staged_c);
            epilogue_of(matrix, false, std::integral_constant<int, lane_elements>{}).finish(patch, sums);
        });
    }
    arch::sync_workgroup();
    const auto kept = arch::load_lds<Words<2>>(flat_work);
    FlatRun<I, In>(launch, {kept[0], static_cast<std::uint32_t>(arch::uniform(static_cast<int>(kept[1])))}).c().store();
}

}  // namespace wavegemm::device::inline WAVEGEMM_TARGET
