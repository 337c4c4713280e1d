#include "profiler/draw.hpp"

#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>
#include <random>

#include "host_api/storage.hpp"
#include "profiler/workload.hpp"

namespace wavegemm::profiler {
namespace {

/// Sizes are drawn evenly over their octaves.
struct Range {
    std::int64_t low, high;
};

enum class Spread {
    uniform,  // one group of many matrices
    ragged,   // many groups, whose sizes go up to drawn ones
    by_rows,  // many groups that differ only in m
};

enum class Kinds { all_but_s4, int8, s4 };

struct Class {
    std::string_view name;
    Range m, n, k;
    Spread spread;
    Kinds kinds;
};

constexpr std::array classes{
    Class{"small", {2, 64}, {2, 64}, {2, 64}, Spread::uniform, Kinds::all_but_s4},
    Class{"ragged", {64, 768}, {64, 768}, {64, 768}, Spread::ragged, Kinds::all_but_s4},
    Class{"skinny", {1, 64}, {16, 4096}, {256, 8192}, Spread::by_rows, Kinds::all_but_s4},
    Class{"deep", {8, 256}, {8, 256}, {16384, 262144}, Spread::uniform, Kinds::all_but_s4},
    Class{"int8", {16, 1024}, {128, 2048}, {128, 2048}, Spread::by_rows, Kinds::int8},
    Class{"s4", {1, 64}, {1024, 16384}, {1024, 8192}, Spread::by_rows, Kinds::s4},
    Class{"moe", {128, 1024}, {512, 4096}, {512, 4096}, Spread::by_rows, Kinds::all_but_s4},
    Class{"dense", {512, 4096}, {512, 4096}, {512, 4096}, Spread::uniform, Kinds::all_but_s4},
};

/// The standard's distributions differ between libraries, so this uses only the engine.
class Dice {
public:
    explicit Dice(unsigned seed) : engine_(seed) {}

    std::int64_t between(std::int64_t low, std::int64_t high) {
        return low + static_cast<std::int64_t>(engine_() % (high - low + 1));
    }

    std::int64_t size(Range range) {
        int last_octave = 0;
        while (range.low << (last_octave + 1) < range.high) ++last_octave;
        while (true) {
            const std::int64_t octave = range.low << between(0, last_octave);
            if (const std::int64_t value = between(octave, 2 * octave); value <= range.high) return value;
        }
    }

    /// The inputs are drawn first, as 8-bit ones have most of the entry points.
    const harness::EntryPoint& entry_point(Kinds kinds) {
        constexpr std::array bits_of_b{4, 8, 16, 32};
        const int bits = bits_of_b[kinds == Kinds::s4 ? 0 : between(1, kinds == Kinds::int8 ? 1 : 3)];
        while (true) {
            const harness::EntryPoint& entry =
                harness::named_types()[between(0, std::ssize(harness::named_types()) - 1)];
            if (host::bits_of(entry.types.b) == bits) return entry;
        }
    }

private:
    std::mt19937_64 engine_;
};

nlohmann::ordered_json draw(const Class& of, const std::string& name, Dice& dice) {
    const harness::EntryPoint& entry = dice.entry_point(of.kinds);
    nlohmann::ordered_json line{{"name", name}, {"class", of.name}, {"type", entry.name}};
    for (const auto& [key, letters] : {std::pair{"order", "rc"}, {"transa", "nt"}, {"transb", "nt"}}) {
        line[key] = std::string(1, letters[dice.between(0, 1)]);
    }
    if (of.kinds == Kinds::s4) line["weight_group"] = 128;

    // Half of the workloads have the round n and k of most models.
    const std::int64_t unit = dice.between(0, 1) == 0 ? 1 : 16;
    const auto rounded = [unit](std::int64_t size) { return (size + unit - 1) / unit * unit; };
    const std::array most{dice.size(of.m), dice.size(of.n), dice.size(of.k)};
    const auto varied = [&](int i, bool varies) { return varies ? dice.between(most[i] / 16 + 1, most[i]) : most[i]; };
    for (auto left = static_cast<double>(dice.between(30'000'000, 120'000'000)); left > 0;) {
        const harness::Recipe recipe{.types = entry.types,
                                     .m = varied(0, of.spread != Spread::uniform),
                                     .n = rounded(varied(1, of.spread == Spread::ragged)),
                                     .k = rounded(varied(2, of.spread == Spread::ragged))};
        const double bytes = Workload{.groups = {recipe}}.bytes();
        const auto count = of.spread == Spread::uniform ? static_cast<std::int64_t>(left / bytes) + 1 : 1;
        line["groups"].push_back({recipe.m, recipe.n, recipe.k, count});
        left -= bytes * static_cast<double>(count);
    }
    return line;
}

}  // namespace

std::vector<std::string> drawable_classes() {
    std::vector<std::string> names(classes.size());
    std::ranges::transform(classes, names.begin(), [](const Class& of) { return std::string(of.name); });
    return names;
}

void draw_workloads(const std::vector<std::string>& wanted, int count, unsigned seed, std::ostream& file) {
    Dice dice(seed);
    for (int i = 0; i < count; ++i) {
        const std::string& name = wanted[i % wanted.size()];
        file << draw(*std::ranges::find(classes, name, &Class::name), name + "_" + std::to_string(i), dice) << '\n';
    }
}

}  // namespace wavegemm::profiler
