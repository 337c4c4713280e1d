// Reads what llvm-readelf and llvm-objdump print about AMD code objects.
#pragma once

#include <istream>
#include <map>
#include <string>
#include <vector>

namespace wavegemm::audit {

struct Instruction {
    std::string mnemonic, operands;

    [[nodiscard]] bool is_branch() const { return mnemonic == "s_branch" || mnemonic.starts_with("s_cbranch"); }
    [[nodiscard]] bool is_global() const { return mnemonic.starts_with("global_") || mnemonic.starts_with("buffer_"); }
    [[nodiscard]] bool is_wide() const {  // 16 bytes a lane
        return mnemonic.ends_with("dwordx4") || mnemonic.ends_with("b128");
    }
    [[nodiscard]] bool is_matrix() const { return mnemonic.starts_with("v_mfma") || mnemonic.starts_with("v_wmma"); }
};

/// Instructions that always run together, and the blocks that may run next.
struct Block {
    std::vector<Instruction> instructions;
    std::vector<std::size_t> successors;
};

struct Kernel {
    std::map<std::string, std::string> notes;  // such as "vgpr_count"
    std::vector<Block> blocks;                 // it starts in the first
};

/// By mangled name.
std::map<std::string, Kernel> read_listing(std::istream& listing);

}  // namespace wavegemm::audit
