// A whole mixture-of-experts layer, in bf16 and with 4-bit weights. It is captured into a graph once, and replayed on
// new tokens, which choose other experts.
#include "model.hpp"

namespace {

using wavegemm::bf16;

constexpr Sizes sizes{.hidden = 256, .intermediate = 128, .experts = 12, .top = 3};
constexpr int tokens = 10;

int replay_layer(bool in_4_bits) {
    const Model model(sizes, in_4_bits);
    const Layer layer(model.weights(), tokens);
    const DeviceArray<bf16> input(std::size_t{tokens} * sizes.hidden);
    const DeviceArray<bf16> output(input.size());

    hipStream_t stream = nullptr;
    hipGraph_t graph = nullptr;
    hipGraphExec_t step = nullptr;
    check_hip(hipStreamCreate(&stream));
    check_hip(hipStreamBeginCapture(stream, hipStreamCaptureModeGlobal));
    layer.run(input.data(), output.data(), stream);
    check_hip(hipStreamEndCapture(stream, &graph));
    check_hip(hipGraphInstantiateWithFlags(&step, graph, 0));

    int wrong = 0;
    for (unsigned seed = 0; seed < 3; ++seed) {
        const std::vector<bf16> inputs = model.draw_tokens(tokens, seed);
        input.assign(inputs);
        check_hip(hipGraphLaunch(step, stream));
        const std::vector<bf16> outputs = output.to_host();
        for (int token = 0; token < tokens; ++token) wrong += model.is_right(token, inputs, outputs) ? 0 : 1;
    }

    check_hip(hipGraphExecDestroy(step));
    check_hip(hipGraphDestroy(graph));
    check_hip(hipStreamDestroy(stream));
    return wrong;
}

}  // namespace

int main() {
    return run_example("a bf16 and an s4 expert layer in a graph",
                       [] { return replay_layer(false) + replay_layer(true); });
}
