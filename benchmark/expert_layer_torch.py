"""Times the layer of expert_layer.cpp on PyTorch's _grouped_mm, under a graph and by the same method."""

import statistics
import time

import torch

HIDDEN, INTERMEDIATE, EXPERTS, TOP = 2048, 768, 128, 8
DRAWS = 16


def draw(*shape: int, scale: float = 1.0) -> torch.Tensor:
    return (torch.rand(shape, device="cuda", dtype=torch.bfloat16) * 2 - 1) * scale


class Layer:
    def __init__(self) -> None:
        self.router = draw(EXPERTS, HIDDEN, scale=0.08).mT
        self.gate_and_up = draw(EXPERTS, 2 * INTERMEDIATE, HIDDEN, scale=0.08).mT
        self.down = draw(EXPERTS, HIDDEN, INTERMEDIATE, scale=0.08).mT
        self.numbers = torch.arange(EXPERTS, device="cuda")

    def __call__(self, x: torch.Tensor) -> torch.Tensor:
        scores, chosen = (x @ self.router).topk(TOP, sorted=False)
        shares = scores.softmax(-1).flatten()
        experts, places = chosen.flatten().sort()
        ends = torch.searchsorted(experts, self.numbers, right=True, out_int32=True)
        gate, up = torch._grouped_mm(x.index_select(0, places // TOP), self.gate_and_up, ends).chunk(2, -1)
        # The shares cost least here, where rows are shortest.
        rows = torch._grouped_mm(torch.nn.functional.silu(gate) * up * shares[places, None], self.down, ends)
        parts = torch.empty_like(rows).index_copy_(0, places, rows)
        return parts.view(-1, TOP, HIDDEN).sum(1)


def microseconds(graph: torch.cuda.CUDAGraph, replays: int) -> float:
    torch.cuda.synchronize()
    start = time.perf_counter()
    for _ in range(replays):
        graph.replay()
    torch.cuda.synchronize()
    return (time.perf_counter() - start) * 1e6 / replays


def main() -> None:
    layer = Layer()
    for tokens in (1, 32, 512, 4096):
        inputs = [draw(tokens, HIDDEN) for _ in range(DRAWS)]
        layer(inputs[0])
        graph = torch.cuda.CUDAGraph()
        with torch.cuda.graph(graph):
            for x in inputs:
                layer(x)
        replays = max(1, round(10_000 / microseconds(graph, 1)))
        median = statistics.median(microseconds(graph, replays) for _ in range(5))
        print(f"torch{tokens:>5} tokens {median / DRAWS:>8.1f} us")


if __name__ == "__main__":
    main()
