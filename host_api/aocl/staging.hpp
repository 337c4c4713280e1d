// Gives operands in host memory a temporary home on the device.
#pragma once

#include <map>
#include <memory>
#include <vector>

#include "host_api/aocl/footprint.hpp"
#include "library/memory.hpp"

namespace wavegemm::aocl {

/// Only an operand's own bytes are copied either way, never the padding between its lines.
class Staging {
public:
    enum class Use { read, write, update };

    /// The pitch that lines have on the device: aligned, unless that would waste too much on short lines.
    static std::int64_t staged_pitch(const Footprint& shape);

    /// `address` points to the operand now, and to its copy after `send`. It must stay where it is until then.
    void add(const void*& address, const Footprint& shape, Use use);

    void send(const library::Gpu& gpu, hipStream_t stream);

    /// Waits for the stream and copies the results back, if there are any.
    void receive(hipStream_t stream);

private:
    struct Operand {
        std::byte* host;
        Footprint shape;
        Use use;
        std::size_t offset;
    };

    // On the device the three uses follow each other as read, update, write, so each direction is one copy.
    std::vector<Operand> operands_;
    std::vector<std::pair<const void**, std::size_t>> slots_;        // and the operand of each
    std::map<std::pair<const void*, Footprint>, std::size_t> read_;  // matrices often share an input
    std::size_t first_result_ = 0, end_ = 0;
    std::unique_ptr<std::byte[]> image_;
    library::StreamMemory memory_;
};

}  // namespace wavegemm::aocl
