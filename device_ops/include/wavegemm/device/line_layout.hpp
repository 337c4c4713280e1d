// How the fitted family lays an operand's lines out in LDS: as they are in memory, and each at the same offset from a
// whole sector, so that whole chunks can be copied whatever the alignment.
#pragma once

#include "wavegemm/device/instance.hpp"

namespace wavegemm::device {

/// Steps along K are multiples of this, which keeps the pitch of lines along K far from a multiple of all banks.
inline constexpr int depth_unit_bytes = 64;

/// Readers go up to this far past an operand's last element, for sums that are not stored.
inline constexpr int line_overhang = 256;

/// An operand takes this much more than its lines.
inline constexpr int region_slack = 3 * sector_bytes;

/// Pitches in LDS are from 16 to 47 modulo this, so that the lines which a wave reads together start in different
/// banks.
constexpr int pitch_unit(int element_bytes) { return element_bytes == 1 ? sector_bytes : 2 * sector_bytes; }

/// The bytes of the most chunks that a line of `width` bytes can touch.
constexpr int line_window(int width, bool aligned) {
    return (width + (aligned ? 1 : 2) * (chunk_bytes - 1)) & -chunk_bytes;
}

/// The pitch in LDS of lines of `width` bytes. It equals `memory_pitch` modulo a sector, and leaves room for any chunk
/// that a line touches.
constexpr int line_pitch(int width, int memory_pitch, bool aligned, int element_bytes) {
    const int least = line_window(width, aligned);
    const int odd = ((memory_pitch - chunk_bytes) & (sector_bytes - 1)) + chunk_bytes;
    return ((least - odd + pitch_unit(element_bytes) - 1) & -pitch_unit(element_bytes)) + odd;
}

/// With a pitch of whole sectors, chunks of eight lines would share banks. So they can be swapped in pairs, by an XOR.
constexpr int swap_of(int line, bool swapped) { return swapped ? line * 4 & chunk_bytes : 0; }

/// The most that `rows` rows of one operand can take for the least depth.
constexpr int least_room(int rows, int element_bytes) {
    const int along = rows * (depth_unit_bytes + 3 * chunk_bytes - 1);
    const int across = depth_unit_bytes / element_bytes *
                       (round_up(rows * element_bytes + chunk_bytes - 1, chunk_bytes) + pitch_unit(element_bytes) - 1);
    return larger(along, across) + region_slack;
}

/// What the two operands of one step may take.
constexpr int stage_room(const Instance& instance) {
    return ((instance.lds_kib * 1024 - instance.jobs * job_bytes) / instance.stages - line_overhang) / sector_bytes *
           sector_bytes;
}

}  // namespace wavegemm::device
