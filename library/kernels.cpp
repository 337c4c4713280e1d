#include "library/kernels.hpp"

#include <map>

#include "library/failure.hpp"

namespace wavegemm::library {
namespace {

std::map<std::string, Kernels>& registry() {
    static std::map<std::string, Kernels> by_targets;
    return by_targets;
}

}  // namespace

Kernels& kernels_built_for(std::string_view targets) { return registry()[std::string(targets)]; }

const Kernels* find_kernels(std::string_view target) {
    for (const auto& [targets, kernels] : registry()) {
        if (text(' ', targets, ' ').find(text(' ', target, ' ')) != std::string::npos) return &kernels;
    }
    return nullptr;
}

std::string built_targets() {
    std::string all;
    for (const auto& [targets, kernels] : registry()) all += (all.empty() ? "" : " ") + targets;
    return all;
}

}  // namespace wavegemm::library
