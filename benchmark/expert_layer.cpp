// Verifies and times the example's expert layer at the size of Qwen3-30B-A3B. expert_layer_torch.py times its peer.
#include <fmt/core.h>

#include <deque>

#include "client_example/expert_layer/model.hpp"
#include "harness/hip_objects.hpp"
#include "profiler/timing.hpp"

namespace {

using wavegemm::bf16;

constexpr Sizes sizes{.hidden = 2048, .intermediate = 768, .experts = 128, .top = 8};
constexpr unsigned draws = 16;  // of tokens, so that the experts of even one miss the L2 cache

/// Returns how many of the sampled tokens are wrong.
int measure(const Model& model, const char* type, int tokens) {
    const Layer layer(model.weights(), tokens);
    std::deque<DeviceArray<bf16>> inputs;
    for (unsigned seed = 0; seed < draws; ++seed) inputs.emplace_back(model.draw_tokens(tokens, seed));
    const DeviceArray<bf16> output(inputs[0].size());
    const auto stream = wavegemm::harness::make_stream();
    const auto graph = wavegemm::harness::capture(stream.get(), [&] {
        for (const auto& input : inputs) layer.run(input.data(), output.data(), stream.get());
    });

    const double microseconds = wavegemm::profiler::eager_us(
        {1, [&](std::size_t /*copy*/) { check_hip(hipGraphLaunch(graph.get(), stream.get())); }});
    fmt::print("{:<5}{:>5} tokens {:>8.1f} us\n", type, tokens, microseconds / draws);

    int wrong = 0;
    for (const int token : {0, tokens / 2, tokens - 1})
        wrong += model.is_right(token, inputs.back().to_host(), output.to_host()) ? 0 : 1;
    return wrong;
}

}  // namespace

int main() {
    return run_example("the timed layers", [] {
        if (wavegemm::profiler::emulated) throw std::runtime_error("an emulated device is never timed");
        int wrong = 0;
        for (const bool in_4_bits : {false, true}) {
            const Model model(sizes, in_4_bits);
            for (const int tokens : {1, 32, 512, 4096}) wrong += measure(model, in_4_bits ? "s4" : "bf16", tokens);
        }
        return wrong;
    });
}
