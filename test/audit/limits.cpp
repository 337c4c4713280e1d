#include "test/audit/limits.hpp"

namespace wavegemm::audit {
namespace {

using device::Inputs;
using device::Instance;

/// Composable Kernel's loops for gfx942 have 28 vector instructions in bf16, and 16 in s8, for a wave's 64 x 64 x 128
/// bytes. This is half of the lesser.
constexpr int vector_limit = 8, for_product_bytes = 64 * 64 * 128;

/// Its loop for gfx1100 has 5.2 other instructions a WMMA.
constexpr int others_for_wmma = 4;

constexpr int direct_vector_limit = 8, for_mfmas = 128;

/// An atom has up to two accesses, which the compiler may put on either side of it.
constexpr int burst_limit = 4;

/// The vector instructions that a tile of u8 adds on MFMAs: a flip of signs for each word of A, and an addition to a
/// column's sum for each word of B. Only a loader can flip once for all waves.
int for_unsigned(const Instance& i, Inputs inputs) {
    if (inputs != Inputs::u8_s8 || i.atom != device::AtomId::mfma) return 0;
    const int rows = i.feed == device::Feed::direct ? i.wave_m() : i.tile_m() / i.wave_count();
    return (rows + i.wave_n()) * i.tile_k() / 4 / shape_of(i.atom).wave_size();
}

std::string_view fault_of_direct(const Instance& i, Inputs inputs, int across, const Mix& mix, int tiles) {
    if (i.tile_m() < 256 || i.tile_n() < 256) return "too small a tile";
    if (mix.products * element_bytes(inputs) < mix.matrix * 16 * 16 * 64) return "not the deepest MFMA";
    if (mix.lds_writes > 0 || mix.copies_to_lds < mix.global) return "not straight to LDS";
    if ((mix.transposed_reads > 0) != (across > 0) || (mix.transposed_reads == mix.lds) != (across == 2))
        return "not the layout's transposed reads";
    const int added = tiles * for_unsigned(i, inputs);
    return (mix.vector - added) * for_mfmas > direct_vector_limit * mix.matrix ? "too many vector instructions" : "";
}

std::string_view fault_of_pipelined(const Instance& i, Inputs inputs, int across, const Mix& mix, int tiles) {
    // A lane transposes four lines, with one instruction for each word, or two if it is of bytes. It then writes four
    // elements at a time.
    const int size = element_bytes(inputs);
    const int chunks = tiles * i.stage_bytes(inputs) / 2 / (i.threads() * device::chunk_bytes);  // of an operand
    const int permutes = across * chunks * (size == 1 ? 8 : 4);
    const int more_writes = across * chunks * (4 / size - 1);
    if (mix.lds_writes - mix.narrow_writes < (2 - across) * chunks) return "narrow accesses";
    if (mix.lds_writes > 2 * chunks + more_writes) return "too many LDS writes";
    if (i.atom != device::AtomId::mfma)
        return mix.others() - permutes - more_writes > others_for_wmma * mix.matrix ? "too few WMMAs" : "";
    const int added = permutes + tiles * for_unsigned(i, inputs);
    return mix.vector - added > vector_limit * mix.products * size / for_product_bytes ? "too many vector instructions"
                                                                                       : "";
}

}  // namespace

std::string_view fault_of(const Instance& i, Inputs inputs, int across, const Mix& mix) {
    const int tiles = mix.products / (i.wave_m() * i.wave_n() * i.tile_k());
    if (tiles == 0) return "not on the matrix unit";
    if (mix.narrow_reads > 0) return "narrow accesses";
    if (i.atom == device::AtomId::mfma && mix.longest_burst > burst_limit) return "accesses not interleaved";
    return (i.feed == device::Feed::direct ? fault_of_direct : fault_of_pipelined)(i, inputs, across, mix, tiles);
}

}  // namespace wavegemm::audit
