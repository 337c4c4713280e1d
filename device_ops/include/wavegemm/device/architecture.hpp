// The families of GPU that have an instance table. Host and device code classify a target with the same function.
#pragma once

#include <string_view>

namespace wavegemm::device {

enum class Architecture {
    gcn,     // 64 lanes and no matrix instruction that we use: gfx906, gfx908, ...
    cdna2,   // gfx90a
    cdna3,   // gfx942
    cdna4,   // gfx950
    rdna2,   // 32 lanes and no matrix instruction that we use: gfx1030, ...
    rdna3,   // gfx1100, gfx1151, ...
    rdna4,   // gfx1201, ...
    nvidia,  // sm_90
};
inline constexpr int architecture_count = 8;

/// `target` is a processor name without features: "gfx942", "sm_90".
constexpr Architecture architecture_of(std::string_view target) {
    // string_view::starts_with calls memcmp, which device code lacks.
    const auto is = [target](std::string_view pattern) {
        bool same = pattern.size() == target.size();
        for (std::size_t i = 0; same && i < pattern.size(); ++i) same = pattern[i] == '?' || pattern[i] == target[i];
        return same;
    };
    if (is("sm_??") || is("sm_???")) return Architecture::nvidia;
    if (is("gfx90a")) return Architecture::cdna2;
    if (is("gfx94?")) return Architecture::cdna3;
    if (is("gfx950")) return Architecture::cdna4;
    if (is("gfx110?") || is("gfx115?")) return Architecture::rdna3;
    if (is("gfx120?")) return Architecture::rdna4;
    return is("gfx1???") ? Architecture::rdna2 : Architecture::gcn;
}

constexpr int wave_size_of(Architecture architecture) {
    using enum Architecture;
    return architecture == gcn || architecture == cdna2 || architecture == cdna3 || architecture == cdna4 ? 64 : 32;
}

/// The most LDS that one workgroup may have.
constexpr int lds_limit_of(Architecture architecture) {
    if (architecture == Architecture::nvidia) return 227 * 1024;
    return (architecture == Architecture::cdna4 ? 160 : 64) * 1024;
}

/// The LDS that the workgroups of one unit share. As HIP counts them, an RDNA unit is a pair of compute units.
constexpr int lds_of_unit(Architecture architecture) {
    const bool rdna = architecture != Architecture::nvidia && wave_size_of(architecture) == 32;
    return lds_limit_of(architecture) * (rdna ? 2 : 1);
}

}  // namespace wavegemm::device
