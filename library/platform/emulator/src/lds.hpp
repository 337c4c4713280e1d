// A workgroup's LDS. It starts poisoned, and finds the races between waves that a missing barrier leaves.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "wavegemm/emulator/machine.hpp"

namespace wavegemm::emulator {

class Lds {
public:
    explicit Lds(std::size_t bytes);

    [[nodiscard]] void* data() { return storage_.data(); }
    void begin_workgroup();
    void pass_barrier() { ++epoch_; }

    /// Throws a Fault if the access is misplaced, or conflicts with another wave's since the last barrier.
    void observe(Access access, int offset, std::size_t bytes, int wave);

private:
    struct alignas(16) Chunk {
        std::byte bytes[16];
    };
    /// Who has used a word in its latest epoch: a bit for each wave.
    struct Use {
        std::uint64_t epoch = 0;
        std::array<std::uint32_t, 4> readers{}, writers{};  // of each byte, a bit for each wave
    };

    std::size_t bytes_;
    std::vector<Chunk> storage_;
    std::vector<Use> uses_;
    std::uint64_t epoch_ = 0;
};

}  // namespace wavegemm::emulator
