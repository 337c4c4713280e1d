#include "profiler/timing.hpp"

#include <algorithm>
#include <array>
#include <chrono>

#include "harness/hip_objects.hpp"

namespace wavegemm::profiler {
namespace {

using harness::check_hip;

double median_us(const std::function<void()>& round) {
    const auto mean_us = [&](int rounds) {
        check_hip(hipDeviceSynchronize());
        const auto start = std::chrono::steady_clock::now();
        for (int i = 0; i < rounds; ++i) round();
        check_hip(hipDeviceSynchronize());
        return std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - start).count() / rounds;
    };
    mean_us(1);
    const int rounds = std::clamp(static_cast<int>(10'000 / mean_us(1)), 1, 100);
    std::array<double, 5> samples{};
    for (double& sample : samples) sample = mean_us(rounds);
    std::ranges::sort(samples);
    return samples[2];
}

void one_round(const Rotation& rotation) {
    for (std::size_t copy = 0; copy < rotation.copies; ++copy) rotation.call(copy);
}

double graph_us(const Rotation& rotation, hipStream_t stream) {
    const harness::Graph graph = harness::capture(stream, [&] { one_round(rotation); });
    return median_us([&] { check_hip(hipGraphLaunch(graph.get(), stream)); }) / static_cast<double>(rotation.copies);
}

}  // namespace

std::size_t copies_for(double bytes) {
    if (emulated) return 1;
    return static_cast<std::size_t>(std::clamp(250e6 / (bytes + 1) + 1, bytes < 4e9 ? 2.0 : 1.0, 12.0));
}

double eager_us(const Rotation& rotation) {
    return median_us([&] { one_round(rotation); }) / static_cast<double>(rotation.copies);
}

double best_us(const Rotation& rotation, hipStream_t stream) {
    return std::min(eager_us(rotation), graph_us(rotation, stream));
}

}  // namespace wavegemm::profiler
