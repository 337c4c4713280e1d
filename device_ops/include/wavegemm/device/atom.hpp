// An atom is one multiply-accumulate step of a wave, together with its lane layout.
//
// A is (rows, K) and B is (columns, K), both in LDS with K contiguous. Every specialisation has:
//   depth            the chunks of K that one step consumes
//   fragment_chunks  how many consecutive ones a lane reads
//   a(lane), b(lane) the (row, first chunk) that the lane reads, and `read`, which does it
//   source(lane, w)  the (lane, word) whose read gives the lane word w of its fragment
//   c(lane, v)       the element of C in the lane's value v; it equals c(lane, 0) + c(0, v)
//   run              how many consecutive values lie side by side in a row of C
//   unsigned_a       whether it multiplies u8 by s8; if not, it takes that A as s8
//   mma(a, b, sums)  the step
// One that can read tiles whose lines run across K has a, b and read again, with names that end in _across_k.
// Which K elements of a step meet in which instruction does not matter, as long as A and B agree.
#pragma once

#include <array>
#include <type_traits>

#include "wavegemm/device/arch.hpp"
#include "wavegemm/device/instance.hpp"

namespace wavegemm::device::inline WAVEGEMM_TARGET {

template <Inputs In>
using Sum = std::conditional_t<is_integer(In), std::int32_t, float>;

/// The type in which two sums are added, so that integers wrap.
template <class Sum>
using Wrapping = std::conditional_t<std::is_integral_v<Sum>, std::uint32_t, float>;

template <int Chunks>
using Fragment = std::array<Chunk, Chunks>;

struct WordSource {
    int lane, word;
};

template <AtomId Id, Inputs In>
struct Atom;

/// For the atoms in which each lane reads its own fragment.
struct ReadsOwnFragment {
    static constexpr WordSource source(int lane, int w) { return {lane, w}; }
    WAVEGEMM_DEVICE static Chunk read(int offset) { return arch::load_lds<Chunk>(offset); }
};

template <AtomId Id, Inputs In>
constexpr bool covers_each_element_once() {
    constexpr AtomShape shape = shape_of(Id);
    std::array<int, static_cast<std::size_t>(shape.rows() * shape.columns())> hits{};
    for (int lane = 0; lane < shape.wave_size(); lane += shape.sum_lanes) {
        for (int v = 0; v < shape.values.m * shape.values.n; ++v) {
            const Coord element = Atom<Id, In>::c(lane, v);
            if (++hits[element.row * shape.columns() + element.column] > 1) return false;
        }
    }
    return true;
}

}  // namespace wavegemm::device::inline WAVEGEMM_TARGET
