// What brings one step of one operand into LDS, in the layout of line_layout.hpp.
#pragma once

#include "wavegemm/device/chunk_load.hpp"
#include "wavegemm/device/line_layout.hpp"
#include "wavegemm/device/panel.hpp"

namespace wavegemm::device::inline WAVEGEMM_TARGET {

/// Lines of `width` bytes. Copy each chunk that one of them touches, if it goes to LDS from `whole_from` to below
/// `whole_to`.
struct LineRun {
    const std::byte* from;
    std::int64_t memory_pitch;
    int to, pitch;
    int width;
    int whole_from, whole_to;
    bool swapped;  // see `swap_of`
};

/// A byte on its way to LDS, out of a chunk that reaches outside the operand.
struct EndByte {
    int to = -1;
    std::uint32_t value = 0;

    WAVEGEMM_DEVICE void store() {
        if (to >= 0) arch::store_lds(to, static_cast<std::uint8_t>(value));
        to = -1;
    }
};

/// One step along K: `depth` elements that follow `done` others and have `more` after them.
struct StepOfK {
    int done, depth, more;
};

/// A tile's rows of one operand. All that does not depend on the step is worked out once.
template <int ElementBytes>
class alignas(chunk_bytes) LineSource {
    static constexpr int joined_width = 8 * chunk_bytes;

public:
    LineSource() = default;

    /// The panel is used for `depth` elements of K.
    WAVEGEMM_DEVICE LineSource(const Panel& panel, int rows, int depth, bool may_swap)
        : first_(panel.matrix + panel.index(panel.first_row, panel.first_k) * ElementBytes),
          memory_pitch_(panel.ld * ElementBytes),
          rows_(rows),
          along_k_(panel.along_k),
          // Short lines move as one, padding and all, unless their pitch would make them share banks.
          joined_(memory_pitch_ < 3 * chunk_bytes && memory_pitch_ != 2 * chunk_bytes) {
        const auto low_pitch = static_cast<int>(memory_pitch_);
        aligned_ = (lead() | low_pitch) % chunk_bytes == 0;
        // Lines along K are taken to be one byte until they are placed.
        pitch_ = line_pitch(along_k_ ? 1 : rows * ElementBytes, low_pitch, aligned_ || along_k_, ElementBytes);
        // Bytes across K are read from lines that are four apart, which would all share banks.
        if (ElementBytes == 1 && !along_k_ && ((low_pitch + 2) & (sector_bytes - 1)) <= 4)
            pitch_ = line_pitch(rows, low_pitch + chunk_bytes, aligned_, 1);
        // A line's last chunk must be whole: its bytes would be moved to where it is not.
        swapped_ = may_swap && aligned_ && !joined_ &&
                   (pitch_ | static_cast<int>(low_bits(first_))) % sector_bytes == 0 &&
                   (along_k_ ? depth : rows) * ElementBytes % chunk_bytes == 0;
        if (joined_) pitch_ = static_cast<int>(memory_pitch_);
        const int line_reach = joined_ ? pitch_ : chunk_bytes;
        const int row_reach = along_k_ ? line_reach : ElementBytes;
        k_reach_ = static_cast<std::uint8_t>(along_k_ ? ElementBytes : line_reach);
        const auto reach = [&](int more_rows, int more_k) {
            return smaller(more_rows, chunk_bytes) * row_reach + smaller(more_k, chunk_bytes) * k_reach_;
        };
        cut_head_ = reach(panel.first_row, panel.first_k) < lead();
        after_ = reach(panel.rows - panel.first_row - rows, panel.k - panel.first_k - depth);
    }

    /// Before `place`, a step takes `fixed_bytes` and `bytes_per_k` for each element of its depth.
    [[nodiscard]] WAVEGEMM_DEVICE int fixed_bytes() const { return (along_k_ ? rows_ * pitch_ : 0) + region_slack; }
    [[nodiscard]] WAVEGEMM_DEVICE int bytes_per_k() const {
        if (!along_k_) return pitch_;
        return joined_ ? 0 : rows_ * ElementBytes;
    }

    /// Puts steps of up to `depth` at `region` in their stage, and returns where they end.
    WAVEGEMM_DEVICE int place(int region, int depth) {
        const int end = (region + fixed_bytes() + depth * bytes_per_k()) & -sector_bytes;
        if (along_k_ && !joined_) pitch_ += depth * ElementBytes;
        start_ = region + static_cast<int>(low_bits(first_) % sector_bytes);
        return end;
    }

    [[nodiscard]] WAVEGEMM_DEVICE bool along_k() const { return along_k_; }
    [[nodiscard]] WAVEGEMM_DEVICE bool aligned() const { return aligned_; }
    [[nodiscard]] WAVEGEMM_DEVICE bool swapped() const { return swapped_; }
    [[nodiscard]] WAVEGEMM_DEVICE int pitch() const { return pitch_; }
    /// Of the first element, in a stage.
    [[nodiscard]] WAVEGEMM_DEVICE int start() const { return start_; }

    [[nodiscard]] WAVEGEMM_DEVICE LineRun run(StepOfK step, int stage) const {
        const int start = stage + start_;
        const int end = start + span(step);
        LineRun run{.from = first_of(step),
                    .memory_pitch = memory_pitch_,
                    .to = start,
                    .pitch = pitch_,
                    .width = width(step),
                    .whole_from = (start + (cuts_head(step) ? chunk_bytes : 0)) & -chunk_bytes,
                    .whole_to = cuts_tail(step, end) ? end & -chunk_bytes : end,
                    .swapped = swapped_};
        if (joined_) {
            run.from -= lead();
            run.to -= lead();
            run.memory_pitch = run.pitch = run.width = joined_width;
        }
        return run;
    }

    /// Starts the load of a byte that the run leaves out. The first 16 members take the head, and the next the tail.
    WAVEGEMM_DEVICE void load_end(StepOfK step, int stage, int member, EndByte& byte) const {
        const int end = start_ + span(step);
        if (!cuts_head(step) && !cuts_tail(step, end)) return;
        const bool head = member < chunk_bytes;
        const int line_bytes = joined_ ? span(step) : width(step);
        const int line = head ? start_ : end - line_bytes;
        const int to = ((head ? start_ : end) & -chunk_bytes) + member % chunk_bytes;
        const bool in_head = cuts_head(step) && (to ^ start_) < chunk_bytes;
        if ((head ? !in_head : in_head || !cuts_tail(step, end)) || to < line || to >= line + line_bytes) return;
        const int lines_before = head || joined_ ? 0 : lines(step) - 1;
        byte = {.to = stage + to,
                .value = arch::load<std::uint8_t>(first_of(step) + lines_before * memory_pitch_ + (to - line))};
    }

private:
    [[nodiscard]] WAVEGEMM_DEVICE int lead() const { return static_cast<int>(low_bits(first_) % chunk_bytes); }
    [[nodiscard]] WAVEGEMM_DEVICE int lines(StepOfK step) const { return along_k_ ? rows_ : step.depth; }
    [[nodiscard]] WAVEGEMM_DEVICE int width(StepOfK step) const {
        return (along_k_ ? step.depth : rows_) * ElementBytes;
    }
    [[nodiscard]] WAVEGEMM_DEVICE int span(StepOfK step) const { return (lines(step) - 1) * pitch_ + width(step); }
    [[nodiscard]] WAVEGEMM_DEVICE const std::byte* first_of(StepOfK step) const {
        return first_ + static_cast<std::uint32_t>(step.done) * (along_k_ ? ElementBytes : memory_pitch_);
    }
    [[nodiscard]] WAVEGEMM_DEVICE bool cuts_head(StepOfK step) const { return cut_head_ && step.done == 0; }
    [[nodiscard]] WAVEGEMM_DEVICE bool cuts_tail(StepOfK step, int end) const {
        return after_ + smaller(step.more, chunk_bytes) * k_reach_ < (-end & (chunk_bytes - 1));
    }

    const std::byte* first_;
    std::int64_t memory_pitch_;
    int pitch_, start_ = 0;  // in LDS
    int rows_;
    int after_;  // the operand's bytes that follow the last step. Like `k_reach_`, it is exact only up to a chunk
    bool along_k_, joined_, aligned_, swapped_, cut_head_;
    std::uint8_t k_reach_;  // from one element of K to the next
};

}  // namespace wavegemm::device::inline WAVEGEMM_TARGET
