// Loads through buffer descriptors.
#include <algorithm>
#include <cstring>

#include "runtime.hpp"
#include "wavegemm/emulator/machine.hpp"

namespace wavegemm::emulator {

Chunk read_buffer(Chunk descriptor, std::uint32_t offset, std::uint32_t scalar_offset) {
    if (descriptor[1] >> 16 != 0 || descriptor[3] == 0) throw Fault("a buffer has a stride, or no format");
    const auto words_inside = [&](std::int64_t start) {
        return std::clamp<std::int64_t>((descriptor[2] - start) / 4, 0, 4);
    };
    const std::int64_t start = std::int64_t{offset} + scalar_offset;
    const auto bytes = static_cast<std::size_t>(4 * words_inside(offset));
    if (words_inside(start) != words_inside(offset)) throw Fault("a scalar offset takes a load out of its buffer");

    Chunk chunk{};
    if (bytes == 0) return chunk;
    const auto* address =
        reinterpret_cast<const std::byte*>(std::uint64_t{descriptor[1]} << 32 | descriptor[0]) + start;
    observe_global(Access::read, address, bytes);
    std::memcpy(chunk.data(), address, bytes);
    return chunk;
}

}  // namespace wavegemm::emulator
