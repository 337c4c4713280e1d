#include "test/audit/listing.hpp"

#include <sstream>

namespace wavegemm::audit {
namespace {

bool falls_through(const Instruction& x) { return x.mnemonic != "s_branch" && x.mnemonic != "s_endpgm"; }

using Labels = std::map<std::string, std::size_t>;

void link(std::vector<Block>& blocks, const Labels& labels) {
    for (std::size_t b = 0; b < blocks.size(); ++b) {
        const Instruction last = blocks[b].instructions.empty() ? Instruction{} : blocks[b].instructions.back();
        if (last.is_branch()) blocks[b].successors.push_back(labels.at(last.operands));
        if (falls_through(last) && b + 1 < blocks.size()) blocks[b].successors.push_back(b + 1);
    }
}

}  // namespace

std::map<std::string, Kernel> read_listing(std::istream& listing) {
    std::map<std::string, Kernel> kernels;
    std::map<std::string, Labels> labels;
    std::string name;  // of the kernel that the notes or the code are about
    for (std::string line; std::getline(listing, line);) {
        std::istringstream words(line.substr(0, line.find("//")));
        std::string first;
        std::string rest;
        std::getline(words >> first >> std::ws, rest);
        rest.erase(rest.find_last_not_of(' ') + 1);

        if (line.starts_with("    .name:")) {
            name = rest;
        } else if (line.starts_with("    .") && !name.empty()) {
            // The notes that matter follow the name, as they are in alphabetical order.
            kernels[name].notes.try_emplace(first.substr(1, first.size() - 2), rest);
        } else if (line.starts_with('<')) {
            const std::string symbol = first.substr(1, first.size() - 3);
            if (symbol.starts_with('L')) {
                labels[name][symbol] = kernels[name].blocks.size();
            } else {
                name = symbol;
            }
            kernels[name].blocks.emplace_back();
        } else if (line.starts_with('\t') && !kernels[name].blocks.empty()) {
            std::vector<Block>& blocks = kernels[name].blocks;
            const Instruction& added = blocks.back().instructions.emplace_back(Instruction{first, rest});
            if (added.is_branch() || !falls_through(added)) blocks.emplace_back();
        }
    }
    kernels.erase(".text");  // padding before the first kernel
    for (auto& [symbol, kernel] : kernels) link(kernel.blocks, labels[symbol]);
    return kernels;
}

}  // namespace wavegemm::audit
