// The time and memory that calls cost the host, by the number of groups and of matrices.
#include <benchmark/benchmark.h>

#include <algorithm>
#include <array>
#include <memory>
#include <random>

#include "benchmark/heap.hpp"
#include "harness/aocl_call.hpp"
#include "harness/device_batch.hpp"
#include "wavegemm/wavegemm.hpp"

namespace wavegemm::benchmarks {
namespace {

enum class Kind { groups, groups_with_post_ops, matrices, shuffled_matrices };

/// f32 products of up to 8 a side, in device memory that nothing touches.
class Job {
public:
    Job(Kind kind, std::int64_t products) {
        const bool one_group = kind == Kind::matrices || kind == Kind::shuffled_matrices;
        for (harness::Allocation& memory : operands_) memory = harness::allocate(products * slot_bytes);
        for (std::int64_t p = 0; p < (one_group ? 1 : products); ++p) {
            const auto at = [&](int operand) {
                return reinterpret_cast<float*>(operands_[operand].get() + p * slot_bytes);
            };
            const std::array chain{bias(per_column(at(3))), activation(WAVEGEMM_GELU_TANH),
                                   matrix_add(per_element(at(3), side))};
            wavegemm_group group = Gemm{.m = draw(),
                                        .n = draw(),
                                        .k = draw(),
                                        .a = matrix(at(0), side),
                                        .b = matrix(at(1), side),
                                        .c = matrix(at(2), side),
                                        .post_ops = std::span(chain).first(kind == Kind::groups_with_post_ops ? 3 : 0)};
            group.count = one_group ? products : 1;
            for (wavegemm_matrix* x : {&group.a, &group.b, &group.c}) x->at.stride_bytes = slot_bytes;
            list_.add(group);
        }
        aocl_ = std::make_unique<harness::AoclCall>(list_.groups);
        if (kind != Kind::shuffled_matrices) return;
        for (auto [x, array] : {std::pair{&list_.groups[0].a, &aocl_->a},
                                {&list_.groups[0].b, &aocl_->b},
                                {&list_.groups[0].c, &aocl_->c}}) {
            std::ranges::shuffle(*array, random_);
            x->at = {static_cast<const void*>(array->data()), 0, WAVEGEMM_HOST_POINTERS};
        }
    }

    void one_shot() { batch_gemm(list_.groups); }

    /// No thread remembers as many calls as pass before a shape comes back.
    void one_shot_of_new_shapes() {
        ++calls_;
        list_.groups[0].m = 1 + calls_ % side;
        list_.groups[0].n = 1 + calls_ / side % side;
        one_shot();
    }

    void aocl() {
        aocl_->run();
        if (aocl_->records.back().root.error_hndl.error_code != DLP_CLSC_SUCCESS)
            throw std::runtime_error("the AOCL call failed");
    }

private:
    static constexpr std::int64_t side = 8, slot_bytes = side * side * sizeof(float);

    std::int64_t draw() { return std::uniform_int_distribution<std::int64_t>(1, side)(random_); }

    std::mt19937 random_;
    std::array<harness::Allocation, 4> operands_;
    harness::GroupList list_;
    std::unique_ptr<harness::AoclCall> aocl_;
    std::int64_t calls_ = 0;
};

void measure(benchmark::State& state, Kind kind, void (Job::*call)()) {
    Job job(kind, state.range());
    state.counters["heap_bytes"] = static_cast<double>(peak_heap_bytes([&] {
        (job.*call)();
        for ([[maybe_unused]] auto round : state) (job.*call)();
    }));
}

[[maybe_unused]] const bool registered = [] {
    struct Series {
        std::string name;
        Kind kind;
        std::int64_t most;
    };
    for (const Series& series : {Series{"groups", Kind::groups, 1'000'000},
                                 {"groups_with_post_ops", Kind::groups_with_post_ops, 1'000'000},
                                 {"matrices", Kind::matrices, 10'000'000},
                                 {"shuffled_matrices", Kind::shuffled_matrices, 10'000'000}}) {
        for (const auto& [name, call] : {std::pair{"/one_shot", &Job::one_shot},
                                         {"/new_shapes", &Job::one_shot_of_new_shapes},
                                         {"/aocl", &Job::aocl}}) {
            benchmark::RegisterBenchmark((series.name + name).c_str(), measure, series.kind, call)
                ->RangeMultiplier(10)
                ->Range(series.most / 1000, series.most)
                ->Unit(benchmark::kMicrosecond);
        }
    }
    return true;
}();

}  // namespace
}  // namespace wavegemm::benchmarks
