// The one epilogue: alpha and beta, the post-op chain, rounding, saturation and the store.
//
// The chain and the output type are run-time data. The code is a loop over small patches staged in LDS, so its size
// does not depend on the tile, and any order of C gets wide stores.
#pragma once

#include "wavegemm/device/activations.hpp"
#include "wavegemm/device/atom.hpp"
#include "wavegemm/device/patch.hpp"
#include "wavegemm/device/table_access.hpp"

namespace wavegemm::device::inline WAVEGEMM_TARGET {

/// The output that stores sums as they are, for the slices of a split product.
template <class Sum>
WAVEGEMM_DEVICE Output raw_output(std::byte* address, std::int64_t ld, bool column_major) {
    constexpr bool integer = std::is_integral_v<Sum>;
    return {.c = {.at = {.base = reinterpret_cast<std::uint64_t>(address), .stride = 0}, .ld = ld},
            .steps = 0,
            .wrap_alpha = 1,
            .wrap_beta = 0,
            .alpha = 1,
            .beta = 0,
            .step_count = 0,
            .type = integer ? Type::s32 : Type::f32,
            .column_major = column_major,
            .exact = integer};
}

template <class Sum, int Pitch>
class Epilogue {
    using Part = Patch<Pitch>;
    static constexpr int size = Part::size;
    static constexpr bool integer = std::is_integral_v<Sum>;
    using Bits = std::uint32_t[size];
    using Floats = float[size];

public:
    WAVEGEMM_DEVICE Epilogue(const Table& table, const Output& output, std::uint32_t matrix)
        : table_(table), output_(output), matrix_(matrix), c_(table.resolve(output.c.at, matrix)) {}

    /// One wave turns the block of sums at LDS offset `staging` into the `extent` of C that starts at `corner`.
    WAVEGEMM_DEVICE void finish(int staging, Spot corner, Spot extent) const {
#pragma unroll 1
        for (int line = 0; line < extent.line; line += Part::lines) {
            finish(Part(staging + line * Pitch * 4, {corner.line + line, corner.position},
                        {smaller(extent.line - line, Part::lines), extent.position}));
        }
    }

private:
    template <class Body>
    WAVEGEMM_DEVICE static void each(Body body) {
#pragma unroll
        for (int i = 0; i < size; ++i) body(i);
    }

    WAVEGEMM_DEVICE void finish(const Part& patch) const {
        Bits bits;
        patch.read_staged(bits);

        Bits old{};
        if (output_.beta != 0 || (integer && output_.wrap_beta != 0)) {
            const Values c{.at = {}, .line_stride = output_.c.ld, .position_stride = 1, .type = output_.type, .present = true};
            patch.load(c_, c, old);
        }
        if constexpr (integer) {
            each([&](int i) { bits[i] *= output_.wrap_alpha; });
            if (output_.wrap_beta != 0) {
                const int unused = output_.type == Type::s8 ? 24 : 0;
                each([&](int i) {
                    const std::uint32_t value = static_cast<std::int32_t>(old[i] << unused) >> unused;
                    bits[i] += value * output_.wrap_beta;
                });
            }
        }

        if (!integer || !output_.exact) {
            Floats x;
            each([&](int i) { x[i] = output_.alpha * static_cast<float>(std::bit_cast<Sum>(bits[i])); });
            if (output_.beta != 0) {
                Floats c;
                widen(output_.type, old, c);
                each([&](int i) { x[i] = arch::fma(output_.beta, c[i], x[i]); });
            }
#pragma unroll 1
            for (int s = 0; s < output_.step_count; ++s) {
                apply(arch::load_constant(table_.at<Step>(output_.steps) + s), patch, x);
            }
            narrow(x, bits);
        }
        store(patch, bits);
    }

    WAVEGEMM_DEVICE void apply(const Step& step, const Part& patch, Floats& x) const {
        Floats v;
        if (step.operand.present) {
            Bits bits;
            patch.load(table_.resolve(step.operand.at, matrix_), step.operand, bits);
            widen(step.operand.type, bits, v);
        } else {
            each([&](int i) { v[i] = step.constant; });
        }
        // Few chains hold a value, so it waits in the LDS that the sums have left, and costs no registers.
        if (step.combine != Step::Combine::none) {
            Floats held;
            patch.read_staged(held);
            each([&](int i) { v[i] = step.combine == Step::Combine::held_minus ? held[i] - v[i] : held[i] * v[i]; });
        }

        using enum Step::Action;
        switch (step.action) {
            case hold: patch.write_staged(v); break;
            case add: each([&](int i) { x[i] += v[i]; }); break;
            case multiply: each([&](int i) { x[i] *= v[i]; }); break;
            case at_least: each([&](int i) { x[i] = activation::at_least(x[i], v[i]); }); break;
            case at_most: each([&](int i) { x[i] = activation::at_most(x[i], v[i]); }); break;
            case prelu: each([&](int i) { x[i] = activation::prelu(x[i], v[i]); }); break;
            case swish: each([&](int i) { x[i] = activation::swish(x[i], v[i]); }); break;
            case gelu_tanh: each([&](int i) { x[i] = activation::gelu_tanh(x[i]); }); break;
            case gelu_erf: each([&](int i) { x[i] = activation::gelu_erf(x[i]); }); break;
            case tanh: each([&](int i) { x[i] = activation::tanh(x[i]); }); break;
            case sigmoid: each([&](int i) { x[i] = activation::sigmoid(x[i]); }); break;
            case mish: each([&](int i) { x[i] = activation::mish(x[i]); }); break;
        }
    }

    /// Rounds to the output type, or to s32 on the way to a byte.
    WAVEGEMM_DEVICE void narrow(const Floats& x, Bits& bits) const {
        if (output_.type == Type::bf16) {
#pragma unroll
            for (int i = 0; i < size; i += 2) {
                bits[i] = arch::pack_bf16(x[i], x[i + 1]);
                bits[i + 1] = bits[i] >> 16;
            }
        } else if (!integer || output_.type == Type::f32) {
            each([&](int i) { bits[i] = std::bit_cast<std::uint32_t>(x[i]); });
        } else {
            each([&](int i) { bits[i] = arch::round_to_s32(x[i]); });
        }
    }

    WAVEGEMM_DEVICE void store(const Part& patch, Bits& bits) const {
        if (output_.type == Type::bf16) {
            patch.template store<2>(c_, output_.c.ld, bits);
        } else if (!integer || size_of(output_.type) == 4) {
            patch.template store<4>(c_, output_.c.ld, bits);
        } else {
            const int lowest = output_.type == Type::s8 ? -128 : 0;
            each([&](int i) { bits[i] = smaller(larger(static_cast<std::int32_t>(bits[i]), lowest), lowest + 255); });
            patch.template store<1>(c_, output_.c.ld, bits);
        }
    }

    Table table_;
    Output output_;
    std::uint32_t matrix_;
    std::byte* c_;
};

}  // namespace wavegemm::device::inline WAVEGEMM_TARGET
