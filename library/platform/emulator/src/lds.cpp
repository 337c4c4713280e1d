#include "lds.hpp"

#include <algorithm>
#include <bit>
#include <cstring>
#include <string>

#include "memory.hpp"

namespace wavegemm::emulator {

Lds::Lds(std::size_t bytes) : bytes_(bytes), storage_(bytes / sizeof(Chunk) + 1), uses_(bytes / 4 + 1) {}

void Lds::begin_workgroup() {
    std::memset(storage_.data(), poison, bytes_);
    pass_barrier();
}

void Lds::observe(Access access, int offset, std::size_t bytes, int wave) {
    const auto fault = [&](const std::string& what) {
        return Fault("wave " + std::to_string(wave) + (access == Access::read ? " reads " : " writes ") +
                     std::to_string(bytes) + " bytes at LDS offset " + std::to_string(offset) + what);
    };
    if (offset < 0 || offset + bytes > bytes_) throw fault(", outside its " + std::to_string(bytes_) + " bytes");
    if ((offset & (bytes - 1)) != 0) throw fault(", which is misaligned");

    const std::uint32_t self = 1U << wave;
    for (std::size_t word = offset / 4; word * 4 < offset + bytes; ++word) {
        Use& use = uses_[word];
        if (use.epoch != epoch_) use = {.epoch = epoch_};
        const bool writes = access == Access::write;
        for (std::size_t byte = offset % 4; byte < offset % 4 + std::min<std::size_t>(bytes, 4); ++byte) {
            if (const std::uint32_t others = (use.writers[byte] | (writes ? use.readers[byte] : 0)) & ~self;
                others != 0)
                throw fault(", which wave " + std::to_string(std::countr_zero(others)) +
                            " uses too: a barrier is missing");
            (writes ? use.writers : use.readers)[byte] |= self;
        }
    }
}

}  // namespace wavegemm::emulator
