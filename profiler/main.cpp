// wavegemm-profiler. It exits with 0 if every result is right, 1 if one is not, and 2 if it could not start.
#include <fmt/format.h>
#include <unistd.h>

#include <CLI/CLI.hpp>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <iostream>

#include "harness/hip_objects.hpp"
#include "profiler/draw.hpp"
#include "profiler/report.hpp"
#include "profiler/timing.hpp"
#include "wavegemm/wavegemm.hpp"

namespace wavegemm::profiler {
namespace {

struct BenchCommand {
    std::string input, output;
    std::vector<std::string> only;
    BenchOptions options;
};

std::vector<Workload> chosen_workloads(const BenchCommand& command) {
    std::ifstream file(command.input);
    if (!file) throw std::runtime_error(fmt::format("cannot read {}: {}", command.input, std::strerror(errno)));
    std::vector<Workload> workloads;
    try {
        workloads = read_workloads(file);
    } catch (const std::runtime_error& error) {
        throw std::runtime_error(fmt::format("{}: {}", command.input, error.what()));
    }

    const auto matches = [](const Workload& w, const std::string& word) {
        return w.name == word || w.category == word;
    };
    for (const std::string& word : command.only) {
        if (std::ranges::none_of(workloads, [&](const Workload& w) { return matches(w, word); })) {
            throw std::runtime_error(fmt::format("{} has no workload or class named {}", command.input, word));
        }
    }
    std::erase_if(workloads, [&](const Workload& w) {
        return !command.only.empty() &&
               std::ranges::none_of(command.only, [&](const auto& word) { return matches(w, word); });
    });
    return workloads;
}

std::string device_name() {
    instances();  // fails with the library's own message if there is no usable device
    int device = 0;
    hipDeviceProp_t properties{};
    harness::check_hip(hipGetDevice(&device));
    harness::check_hip(hipGetDeviceProperties(&properties, device));
    return properties.name;
}

std::ofstream open_output(const BenchCommand& command) {
    if (command.output.empty()) return {};
    if (std::error_code none; std::filesystem::equivalent(command.input, command.output, none)) {
        throw std::runtime_error("--output names the workload file, which it would overwrite");
    }
    std::ofstream file(command.output);
    if (!file) throw std::runtime_error(fmt::format("cannot write {}: {}", command.output, std::strerror(errno)));
    return file;
}

int run(const BenchCommand& command) {
    const std::vector<Workload> workloads = chosen_workloads(command);
    const std::string device = device_name();
    std::ofstream output = open_output(command);
    const bool terminal = isatty(STDERR_FILENO) != 0;

    const Table table(workloads);
    fmt::print("{}{}\n{}", device, emulated ? ": results are checked, and nothing is timed" : "", table.header());
    std::vector<Result> results;
    for (const Workload& workload : workloads) {
        std::fflush(stdout);
        if (terminal)
            fmt::print(stderr, "[{}/{}] {} ...\r", results.size() + 1, workloads.size(), printable(workload.name));
        const Result& result = results.emplace_back(bench(workload, command.options));
        if (terminal) fmt::print(stderr, "\x1b[K");
        fmt::print("{}", table.row(workload, result));
        if (output.is_open() && !(output << json_line(workload, result, device) << std::flush)) {
            throw std::runtime_error(fmt::format("cannot write {}: {}", command.output, std::strerror(errno)));
        }
    }
    const auto failed = std::ranges::count_if(results, [](const Result& result) { return result.error.has_value(); });
    fmt::print("{}{} of {} verified\n", table.summary(results), std::ssize(results) - failed, results.size());
    return failed == 0 ? 0 : 1;
}

int run(int argc, char** argv) {
    CLI::App app("Verifies and times wavegemm on the current GPU.", "wavegemm-profiler");
    app.require_subcommand(1);
    BenchCommand command;
    bool no_peer = false;
    CLI::App* bench = app.add_subcommand("bench", "Run each workload as a plan, a one-shot call and an AOCL-DLP call");
    bench->add_option("workloads", command.input, "A JSON Lines file with one call a line")
        ->required()
        ->check(CLI::ExistingFile);
    bench->add_option("-o,--output", command.output, "Write the results to this file as JSON Lines");
    bench->add_option("--only", command.only, "Run only these names or classes, separated by commas")
        ->delimiter(',')
        ->allow_extra_args(false);
    bench->add_option("--instance", command.options.instance, "Use this instance in the plan and the one-shot call");
    bench->add_option("--split-k", command.options.split_k, "Cut K into this many parts there")
        ->check(CLI::Range(1, 1024));
    bench->add_flag("--routed", command.options.routed, "Stack each workload, and count its rows on the device");
    bench->add_flag("--no-peer", no_peer, "Do not time the vendor's BLAS");

    std::vector<std::string> classes = drawable_classes();
    int count = 20;
    unsigned seed = 1;
    CLI::App* draw = app.add_subcommand("draw", "Print random workloads for bench; it needs no GPU");
    draw->add_option("classes", classes, "The classes to go round; without any, all")
        ->transform(CLI::IsMember(drawable_classes(), CLI::ignore_case));
    draw->add_option("--count", count, "How many workloads")->check(CLI::Range(1, 100'000))->capture_default_str();
    draw->add_option("--seed", seed, "The same seed gives the same workloads")->capture_default_str();
    try {
        app.parse(argc, argv);
    } catch (const CLI::ParseError& error) {
        return app.exit(error) == 0 ? 0 : 2;
    }
    if (draw->parsed()) {
        draw_workloads(classes, count, seed, std::cout);
        if (!std::cout.flush()) throw std::runtime_error("cannot write the workloads");
        return 0;
    }
    command.options.peer = !no_peer;
    return run(command);
}

}  // namespace
}  // namespace wavegemm::profiler

int main(int argc, char** argv) try {
    return wavegemm::profiler::run(argc, argv);
} catch (const std::exception& error) {
    std::fprintf(stderr, "wavegemm-profiler: %s\n", error.what());
    return 2;
}
