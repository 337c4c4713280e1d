#include "profiler/workload.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <cmath>
#include <map>
#include <nlohmann/json.hpp>
#include <set>

#include "harness/elements.hpp"
#include "host_api/storage.hpp"

namespace wavegemm::profiler {
namespace {

using nlohmann::json;
using Names = std::vector<std::string_view>;

constexpr double max_bytes = 0x1p38;  // more than any GPU holds

template <class... Arguments>
[[noreturn]] void refuse(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
    throw std::runtime_error(fmt::format(format, std::forward<Arguments>(arguments)...));
}

std::string lower(std::string text) {
    std::ranges::transform(text, text.begin(), [](unsigned char c) { return static_cast<char>(std::tolower(c)); });
    return text;
}

/// A value as a message quotes it.
std::string shown(const json& value) {
    return value.is_primitive() ? value.dump().substr(0, 60) : std::string("an ") + value.type_name();
}

/// The position of a string among `names`, in any letter case.
int one_of(const json& value, std::string_view what, const Names& names) {
    const auto found = std::ranges::find(names, value.is_string() ? lower(value.get<std::string>()) : "");
    if (found == names.end()) refuse("{} is {}, but must be one of {}", what, shown(value), fmt::join(names, ", "));
    return static_cast<int>(found - names.begin());
}

std::int64_t size_from(const json& value, std::string_view what) {
    const double number = value.is_number() ? value.get<double>() : -1;
    if (number < 0 || number > host::max_size || number != std::floor(number)) {
        refuse("{} is {}, but must be a whole number from 0 to {}", what, shown(value), host::max_size);
    }
    return static_cast<std::int64_t>(number);
}

class Fields {
public:
    explicit Fields(const std::string& line) {
        std::set<std::string> seen;
        json object = json::parse(line, [&](int depth, json::parse_event_t event, const json& token) {
            if (depth > 3) refuse("the line is nested too deeply");
            if (depth == 1 && event == json::parse_event_t::key &&
                !seen.insert(lower(token.get<std::string>())).second) {
                refuse("the key {} is given twice", shown(token));
            }
            return true;
        });
        if (!object.is_object()) refuse("a line must be one JSON object");
        for (const auto& [key, value] : object.items()) {
            one_of(key, "a key",
                   {"name", "class", "type", "order", "transa", "transb", "groups", "beta", "post_ops", "weight_group",
                    "format_b"});
            if (!value.is_null()) fields_[lower(key)] = std::move(value);
        }
    }

    [[nodiscard]] const json& required(const std::string& key) const {
        if (!fields_.contains(key)) refuse("the key \"{}\" is missing", key);
        return fields_.at(key);
    }

    [[nodiscard]] json optional(const std::string& key, const json& usual) const {
        const auto found = fields_.find(key);
        return found != fields_.end() ? found->second : usual;
    }

private:
    std::map<std::string, json> fields_;
};

std::string text_from(const json& value, std::string_view what) {
    if (!value.is_string()) refuse("{} is {}, but must be a string", what, shown(value));
    return value.get<std::string>();
}

void quantize(const Fields& fields, harness::Recipe& recipe) {
    const bool nibbles = host::is_4_bit(recipe.types.b);
    recipe.reorder_b = one_of(fields.optional("format_b", nibbles ? "r" : "n"), "format_b", {"n", "r"}) == 1;
    recipe.weight_group = size_from(fields.optional("weight_group", 0), "weight_group");
    if (recipe.weight_group != 0 && !nibbles) refuse("weight_group is given, but the type has no 4-bit weights");
    if (nibbles) recipe.weight_scale.type = recipe.types.a;
    if (recipe.types.b == WAVEGEMM_U4) recipe.weight_zero_point = {WAVEGEMM_MATRIX, WAVEGEMM_S8};
}

/// All that a workload's groups have in common.
harness::Recipe common_recipe(const Fields& fields) {
    Names types;
    for (const harness::EntryPoint& entry : harness::named_types()) types.push_back(entry.name);
    harness::Recipe recipe{.types = harness::named_types()[one_of(fields.required("type"), "the type", types)].types};
    recipe.order = wavegemm_order{one_of(fields.optional("order", "r"), "the order", {"r", "c"})};
    recipe.transa = wavegemm_transpose{one_of(fields.optional("transa", "n"), "transa", {"n", "t"})};
    recipe.transb = wavegemm_transpose{one_of(fields.optional("transb", "n"), "transb", {"n", "t"})};

    const json beta = fields.optional("beta", 0);
    recipe.beta = beta.is_number() ? beta.get<double>() : NAN;
    const bool integer = harness::is_integer(recipe.types.a);
    if (integer ? harness::nearest(WAVEGEMM_S32, recipe.beta) != recipe.beta : !(std::abs(recipe.beta) < 1e9)) {
        refuse("beta is {}, but must be {}", shown(beta),
               integer ? "an s32 for 8-bit inputs" : "a number below 1e9 in size");
    }

    const json post_ops = fields.optional("post_ops", json::array());
    if (!post_ops.is_array() || post_ops.size() > WAVEGEMM_MAX_POST_OPS) {
        refuse("post_ops must be an array of at most {} names", WAVEGEMM_MAX_POST_OPS);
    }
    for (const json& name : post_ops) {
        const int kind = one_of(name, "a post-op",
                                {"bias", "scale", "matrix_add", "matrix_mul", "relu", "prelu", "gelu_tanh", "gelu_erf",
                                 "clip", "swish", "tanh", "sigmoid", "mish"});
        recipe.post_ops.push_back(harness::usual_post_op(wavegemm_post_op_kind{WAVEGEMM_BIAS + kind}, recipe.types.c));
    }

    quantize(fields, recipe);
    return recipe;
}

Workload parse(const std::string& line) {
    const Fields fields(line);
    Workload workload{.name = text_from(fields.required("name"), "the name"),
                      .category = text_from(fields.optional("class", ""), "the class")};
    harness::Recipe recipe = common_recipe(fields);

    const json& groups = fields.required("groups");
    if (!groups.is_array() || groups.empty()) refuse("groups must be an array of one or more [m, n, k, matrices]");
    for (const json& group : groups) {
        if (!group.is_array() || group.size() != 4)
            refuse("group {} must be [m, n, k, matrices]", workload.groups.size());
        recipe.m = size_from(group[0], "m");
        recipe.n = size_from(group[1], "n");
        recipe.k = size_from(group[2], "k");
        recipe.count = size_from(group[3], "the number of matrices");
        workload.groups.push_back(recipe);
    }
    if (workload.bytes() > max_bytes)
        refuse("its operands take {:.3g} bytes, and the limit is 256 GiB", workload.bytes());
    return workload;
}

}  // namespace

double Workload::bytes() const {
    double total = 0;
    for (const harness::Recipe& r : groups) {
        const auto bytes_of = [](std::int64_t elements, wavegemm_type type) {
            return static_cast<double>(elements) * host::bits_of(type) / 8;
        };
        const auto extra = [&](const harness::ValuesRecipe& values, std::int64_t elements) {
            return values.extent == WAVEGEMM_MATRIX ? bytes_of(elements, values.type) : 0;
        };
        total += static_cast<double>(r.count) * (bytes_of(r.m * r.k, r.types.a) + bytes_of(r.k * r.n, r.types.b) +
                                                 bytes_of(r.m * r.n, r.types.c) * (r.beta != 0 ? 2 : 1));
        for (const harness::PostOpRecipe& op : r.post_ops) total += extra(op.values, r.m * r.n);
        if (host::is_4_bit(r.types.b)) {
            const std::int64_t factors =
                host::lines_of_weight_factors(r.k, r.n, {.group_size = r.weight_group}).count * r.n;
            total += extra(r.weight_scale, factors) + extra(r.weight_zero_point, factors);
        }
    }
    return total;
}

double Workload::operations() const {
    double total = 0;
    for (const harness::Recipe& r : groups)
        total += 2 * static_cast<double>(r.m * r.n) * static_cast<double>(r.k * r.count);
    return total;
}

harness::Recipe Workload::as_routed() const {
    harness::Recipe all = groups.front();
    harness::RoutingRecipe routing;
    all.m = 0;
    for (const harness::Recipe& r : groups) {
        if (r.n != all.n || r.k != all.k) refuse("its groups cannot be routed, as they differ in n or k");
        all.m += r.m * r.count;
        if (all.m > host::max_size || routing.counts.size() + r.count > WAVEGEMM_MAX_GROUPS)
            refuse("it has too many rows or matrices to be routed");
        routing.counts.insert(routing.counts.end(), r.count, static_cast<std::int32_t>(r.m));
    }
    all.count = std::ssize(routing.counts);
    all.own_extras = true;
    all.routing = routing;
    return all;
}

std::vector<Workload> read_workloads(std::istream& file) {
    std::vector<Workload> workloads;
    std::string line;
    for (int number = 1; std::getline(file, line); ++number) {
        if (line.find_first_not_of(" \t\r\xEF\xBB\xBF") == std::string::npos) continue;  // blank, or a lone BOM
        try {
            workloads.push_back(parse(line));
        } catch (const json::parse_error& error) {
            const std::string_view what = error.what();
            refuse("line {}, byte {}: it is not JSON in UTF-8: {}", number, error.byte,
                   what.substr(what.find(": ") + 2));
        } catch (const std::exception& error) {
            refuse("line {}: {}", number, error.what());
        }
    }
    if (workloads.empty()) refuse("there is no workload in it");
    return workloads;
}

}  // namespace wavegemm::profiler
