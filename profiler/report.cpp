#include "profiler/report.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <nlohmann/json.hpp>

#include "profiler/timing.hpp"

namespace wavegemm::profiler {
namespace {

constexpr std::string_view columns = "{:<{}} {:>9} {:>9} {:>9} {:>9} {:>9} {:>8} {:>8}  {}\n";

std::string cell(std::optional<double> value, int decimals = 1) {
    return value ? fmt::format("{:.{}f}", *value, decimals) : "-";
}

std::optional<double> peer_us(const Result& result) {
    return result.peer ? std::optional(result.peer->us) : std::nullopt;
}

std::optional<double> per_plan_us(std::optional<double> amount, const Result& result) {
    return amount && result.plan_us ? std::optional(*amount / *result.plan_us) : std::nullopt;
}

}  // namespace

std::string printable(const std::string& text) {
    const std::string quoted = nlohmann::json(text).dump();
    return quoted.substr(1, quoted.size() - 2);
}

Table::Table(std::span<const Workload> workloads) : workloads_(workloads) {
    for (const Workload& workload : workloads) name_width_ = std::max(name_width_, printable(workload.name).size());
}

std::string Table::header() const {
    return fmt::format(columns, "workload", name_width_, "plan us", "one-shot", "AOCL", "peer", "peer/plan", "GB/s",
                       "TFLOP/s", "result");
}

std::string Table::row(const Workload& workload, const Result& result) const {
    const std::string verdict =
        result.error ? "FAILED: " + *result.error : std::string(emulated ? "verified (emulated)" : "verified");
    return fmt::format(columns, printable(workload.name), name_width_, cell(result.plan_us), cell(result.one_shot_us),
                       cell(result.aocl_us), cell(peer_us(result)), cell(per_plan_us(peer_us(result), result), 2),
                       cell(per_plan_us(workload.bytes() / 1e3, result), 0),
                       cell(per_plan_us(workload.operations() / 1e6, result)), verdict);
}

std::string Table::summary(std::span<const Result> results) const {
    std::map<std::string, std::pair<double, int>> logs;
    for (std::size_t i = 0; i < results.size(); ++i) {
        if (const auto ratio = per_plan_us(peer_us(results[i]), results[i])) {
            auto& [sum, count] = logs[workloads_[i].category];
            sum += std::log(*ratio);
            ++count;
        }
    }
    std::string text;
    for (const auto& [category, log] : logs) {
        text += fmt::format("{}: peer/plan {:.2f}, the geometric mean of {}\n",
                            category.empty() ? "no class" : printable(category), std::exp(log.first / log.second),
                            log.second);
    }
    return text;
}

std::string json_line(const Workload& workload, const Result& result, const std::string& device) {
    using Json = nlohmann::ordered_json;
    const auto or_null = [](const auto& value) { return value ? Json(*value) : Json(); };
    const Json line{{"name", workload.name},
                    {"class", workload.category},
                    {"device", device},
                    {"emulated", emulated},
                    {"verified", !result.error},
                    {"plan_us", or_null(result.plan_us)},
                    {"one_shot_us", or_null(result.one_shot_us)},
                    {"aocl_us", or_null(result.aocl_us)},
                    {"peer_us", or_null(peer_us(result))},
                    {"peer_method", result.peer ? Json(result.peer->method) : Json()},
                    {"bytes", workload.bytes()},
                    {"operations", workload.operations()},
                    {"kernels", result.kernels},
                    {"error", or_null(result.error)}};
    return line.dump(-1, ' ', false, Json::error_handler_t::replace) + "\n";
}

}  // namespace wavegemm::profiler
