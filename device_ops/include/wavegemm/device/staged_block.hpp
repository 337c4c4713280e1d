// Runs the epilogue on a block of sums that a wave has staged in LDS.
#pragma once

#include "wavegemm/device/epilogue.hpp"

namespace wavegemm::device::inline WAVEGEMM_TARGET {

/// The lines of a staged block that a wave holds in registers at one time. `Width` and `Pitch` count words.
template <int Width, int Pitch, int Count = 4>
class WavePatch {
    static constexpr int quads_in_line = Width / 4, apart = arch::wave_size / quads_in_line;
    static constexpr int line_bytes = Pitch * 4;

public:
    static constexpr int lines = Count * apart;
    using Values = float[4 * Count];

    /// `staging` is the LDS offset of its first line, `corner` its place in C, and `last` the block's last element.
    WAVEGEMM_DEVICE WavePatch(int staging, Spot corner, Spot last) : staging_(staging), corner_(corner), last_(last) {}

    [[nodiscard]] WAVEGEMM_DEVICE Quads<apart, Count> spots() const { return placed<apart, Count>(own()); }

    WAVEGEMM_DEVICE void read(Values& sums) const {
#pragma unroll
        for (int q = 0; q < Count; ++q) {
            const FloatQuad quad = held(q);
#pragma unroll
            for (int e = 0; e < 4; ++e) sums[4 * q + e] = quad[e];
        }
    }

    /// Few chains hold a value, so it waits in the LDS that the sums have left.
    [[nodiscard]] WAVEGEMM_DEVICE FloatQuad held(int quad) const {
        return arch::load_lds<FloatQuad>(staged(own()) + quad * apart * line_bytes);
    }
    WAVEGEMM_DEVICE void hold(int quad, FloatQuad values) const {
        arch::store_lds(staged(own()) + quad * apart * line_bytes, values);
    }

    /// Whether the epilogue will need the patch's LDS after `read`.
    [[nodiscard]] WAVEGEMM_DEVICE bool needs_lds(const Output& output, const std::byte* c) const {
        bool whole = false;
        with_size(output.type, [&](auto bytes) { whole = spots().template whole<bytes>(c, output.c.ld); });
        return output.holds || !whole;
    }

    /// `quad(i)` is the Quad of the lane's elements from i on.
    template <int Bytes, class MakeQuad>
    WAVEGEMM_DEVICE void store(std::byte* c, std::int64_t ld, MakeQuad quad) const {
        if (const auto mine = spots(); mine.template whole<Bytes>(c, ld)) {
            mine.template store_lines<Bytes>(c, ld, [&](int q) { return quad(4 * q); });
            return;
        }
        // Narrow stores coalesce only if neighbouring lanes hold neighbouring elements: deal them out again.
        write(quad);
        arch::sync_wave();
        constexpr int run = smaller(Width, arch::wave_size), lines_at_once = arch::wave_size / run;
        const int self = lane();
#pragma unroll 1
        for (int start = 0; start < Width && corner_.position + start <= last_.position; start += run) {
            const Spot dealt{.line = self / run, .position = start + self % run};
            const int first = staged({dealt.line, dealt.position / 4 * 4}) + dealt.position % 4 * Bytes;
            placed<lines_at_once, lines / lines_at_once>(dealt).template store_lines<Bytes>(
                c, ld, [&](int i) { return arch::load_lds<Unsigned<Bytes>>(first + i * lines_at_once * line_bytes); });
        }
    }

    template <int Bytes, class MakeQuad>
    WAVEGEMM_DEVICE void store(std::byte* c, std::int64_t ld, MakeQuad quad, const FusedC& fusion) const {
        if (fusion.is_plain()) {
            store<Bytes>(c, ld, quad);
        } else {
            in_c(spots(), fusion).template store_quads<Bytes>(c, ld, quad);
        }
    }

private:
    WAVEGEMM_DEVICE static int lane() { return static_cast<int>(arch::opaque(arch::thread()) % arch::wave_size); }

    /// The lane's first quad in the patch.
    WAVEGEMM_DEVICE static Spot own() {
        const int self = lane();
        return {.line = self / quads_in_line, .position = self % quads_in_line * 4};
    }

    template <int Apart, int Lines>
    [[nodiscard]] WAVEGEMM_DEVICE Quads<Apart, Lines> placed(Spot at) const {
        return {.first = {corner_.line + at.line, corner_.position + at.position}, .last = last_};
    }

    [[nodiscard]] WAVEGEMM_DEVICE int staged(Spot at) const {
        return staging_ + at.line * line_bytes + at.position * 4;
    }

    template <class MakeQuad>
    WAVEGEMM_DEVICE void write(MakeQuad quad) const {
        const int first = staged(own());
#pragma unroll
        for (int q = 0; q < Count; ++q) arch::store_lds(first + q * apart * line_bytes, quad(4 * q));
    }

    int staging_;
    Spot corner_, last_;
};

template <class Sum, bool Fuses>
using BlockEpilogue = Epilogue<Sum, 16, ChainInTable, Fuses>;

/// One wave turns the sums at LDS offset `staging` into the `extent` of C that starts at `corner`.
template <int Width, int Pitch, class Sum, bool Fuses>
WAVEGEMM_DEVICE void finish_block(const BlockEpilogue<Sum, Fuses>& epilogue, int staging, Spot corner, Spot extent) {
    using Patch = WavePatch<Width, Pitch>;
    const Spot last{.line = corner.line + (extent.line - 1), .position = corner.position + (extent.position - 1)};
#pragma unroll 1
    for (int line = 0; line < extent.line; line += Patch::lines) {
        const Patch patch(staging + line * Pitch * 4, {corner.line + line, corner.position}, last);
        typename Patch::Values sums;
        patch.read(sums);
        epilogue.finish(patch, sums);
    }
}

}  // namespace wavegemm::device::inline WAVEGEMM_TARGET
