// The copy engine cannot gather rows, so two feeders copy those of a gathered A, chunk by chunk, into the same boxes.
#pragma once

#include "wavegemm/device/arch/hopper_stages.hpp"

namespace wavegemm::device::inline WAVEGEMM_TARGET::hopper {

inline constexpr int picking_waves = 2;

/// A team of lanes takes one line at a time.
template <int Rows, int ElementBytes>
class Picker {
    static constexpr int team = OperandBox::row_bytes / chunk_bytes, teams = picking_waves * arch::wave_size / team;

public:
    /// `wave` counts among those that pick.
    WAVEGEMM_DEVICE Picker(const Panel& panel, int wave)
        : next_(panel.matrix + std::int64_t{panel.first_k} * ElementBytes + byte()),
          line_((wave * arch::wave_size + arch::lane()) / team),
          rows_(panel.rows - panel.first_row) {
        const std::uint64_t own_rows = panel.picks + std::uint64_t{4} * (panel.first_row + line_);
#pragma unroll
        for (int at = 0; at < Rows; at += teams) lines_[at / teams] = at < rows_ - line_ ? row_at(own_rows, at) : 0;
#pragma unroll
        for (std::uint32_t& line : lines_) line *= static_cast<std::uint32_t>(panel.ld) * ElementBytes;
    }

    /// Starts the copies of the next step, from whose start `k_left` counts.
    WAVEGEMM_DEVICE void start(int lds, int k_left) {
        const int first = arch::lds_origin() + lds + OperandBox::offset(line_, byte());
        const int lines = byte() / ElementBytes < k_left ? rows_ - line_ : 0;
#pragma unroll
        for (int row = 0; row < Rows; row += teams) {
            if (row % tensor_width_unit == 0 && row >= rows_) break;
            arch::copy_or_zero(row < lines, first + row * OperandBox::row_bytes,
                               next_ + arch::opaque(lines_[row / teams]));
        }
        next_ += OperandBox::row_bytes;
    }

private:
    WAVEGEMM_DEVICE static int byte() { return arch::lane() % team * chunk_bytes; }

    const std::byte* next_;
    int line_, rows_;                    // the first is the lane's first
    std::uint32_t lines_[Rows / teams];  // the offsets of the lane's
};

}  // namespace wavegemm::device::inline WAVEGEMM_TARGET::hopper
