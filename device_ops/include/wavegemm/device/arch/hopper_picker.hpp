// The copy engine cannot gather rows, so two feeders copy those of a gathered A, chunk by chunk, into the same boxes.
#pragma once

#include "wavegemm/device/arch/hopper_stages.hpp"

namespace wavegemm::device::inline WAVEGEMM_TARGET::hopper {

inline constexpr int picking_waves = 2;

/// A team of lanes takes one line at a time. Each of its lanes knows where one of every eight such lines lies.
template <int Rows, int ElementBytes>
class Picker {
    static constexpr int team = OperandBox::row_bytes / chunk_bytes, teams = picking_waves * arch::wave_size / team;
    static constexpr int boxes = Rows / OperandBox::rows;
    static_assert(team * teams == OperandBox::rows);

public:
    /// `wave` counts among those that pick.
    WAVEGEMM_DEVICE Picker(const Panel& panel, int wave)
        : next_(panel.matrix + std::int64_t{panel.first_k} * ElementBytes + byte()),
          line_((wave * arch::wave_size + arch::lane()) / team),
          rows_(panel.rows - panel.first_row) {
#pragma unroll
        for (int box = 0; box < boxes; ++box) {
            const int row = box * OperandBox::rows + arch::lane() % team * teams + line_;
            offsets_[box] =
                row < rows_ ? panel.line_of(panel.first_row + row) * static_cast<std::uint32_t>(panel.ld) * ElementBytes
                            : 0;
        }
    }

    /// Starts the copies of the next step, from whose start `k_left` counts.
    WAVEGEMM_DEVICE void start(int lds, int k_left) {
        const int first = arch::lds_origin() + lds + OperandBox::offset(line_, byte());
        const int lines = byte() / ElementBytes < k_left ? rows_ - line_ : 0;
#pragma unroll
        for (int row = 0; row < Rows; row += teams) {
            if (row / tensor_width_unit * tensor_width_unit >= rows_) break;
            const auto offset = static_cast<std::uint32_t>(arch::from_lane(
                static_cast<int>(offsets_[row / OperandBox::rows]), arch::lane() / team * team + row / teams % team));
            arch::copy_or_zero(row < lines, first + row * OperandBox::row_bytes, next_ + offset);
        }
        next_ += OperandBox::row_bytes;
    }

private:
    WAVEGEMM_DEVICE static int byte() { return arch::lane() % team * chunk_bytes; }

    const std::byte* next_;
    int line_, rows_;  // the first is the lane's first
    std::uint32_t offsets_[boxes];
};

}  // namespace wavegemm::device::inline WAVEGEMM_TARGET::hopper
