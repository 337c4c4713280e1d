// The one epilogue: alpha and beta, the post-op chain, rounding, saturation and the store.
//
// The chain and the output type are run-time data. A kernel loops over patches, in which a lane has a few values, so
// the code's size does not depend on the tile. A patch has:
//   spots()                    where the lane's values lie in C
//   hold(q, v), held(q)        room for four values that a later step needs
//   store<Bytes>(c, ld, quad)  the way to C, where quad(i) makes the Quad of the lane's values from i on
// In a kernel that fuses, that also takes the FusedC.
#pragma once

#include "wavegemm/device/activations.hpp"
#include "wavegemm/device/atom.hpp"
#include "wavegemm/device/chain.hpp"
#include "wavegemm/device/for_constants.hpp"
#include "wavegemm/device/fused_spots.hpp"
#include "wavegemm/device/spots.hpp"

namespace wavegemm::device::inline WAVEGEMM_TARGET {

/// The output that stores sums as they are, for the slices of a split product.
template <class Sum>
WAVEGEMM_DEVICE Output raw_output(std::byte* address, std::int64_t ld, bool column_major) {
    constexpr bool integer = std::is_integral_v<Sum>;
    return {.c = {.at = {.base = reinterpret_cast<std::uint64_t>(address), .stride = 0}, .ld = ld},
            .wrap_alpha = 1,
            .alpha = 1,
            .type = integer ? Type::s32 : Type::f32,
            .column_major = column_major,
            .exact = integer};
}

struct Prefetch {
    WAVEGEMM_DEVICE void operator()(const std::byte* address) const { arch::prefetch(address); }
};

/// One wave starts what the steps will read for a part of C on its way to the cache. `fetch` takes each sector of a
/// vector.
template <class Fetch = Prefetch>
WAVEGEMM_DEVICE void prefetch_operands(const Table& table, const Output& output, std::uint32_t matrix, Spot corner,
                                       Spot extent, bool matrices = true, Fetch fetch = {}) {
    constexpr int stride = 64;             // bytes that one request brings
    matrices = matrices && !output.fused;  // their rows may be scattered
    const ChainInTable chain(table, output, matrix);
#pragma unroll 1
    for (int s = 0; s < output.step_count; ++s) {
        const Step step = chain.step(s);
        if (step.form < Step::Form::by_position || (step.form == Step::Form::matrix && !matrices)) continue;
        const int size = size_of(step.type);
        const std::byte* elements = chain.elements(step, s);
        if (step.form != Step::Form::matrix) {
            const auto [first, count] = step.form == Step::Form::by_line ? Spot{corner.line, extent.line}
                                                                         : Spot{corner.position, extent.position};
#pragma unroll 1
            for (int byte = arch::lane() * sector_bytes; byte < count * size; byte += arch::wave_size * sector_bytes)
                fetch(elements + std::int64_t{first} * size + byte);
            continue;
        }
        constexpr int team = 4;  // lanes that share a line
#pragma unroll 1
        for (int line = arch::lane() / team; line < extent.line; line += arch::wave_size / team) {
            const std::byte* first = elements + ((corner.line + line) * step.operand.ld + corner.position) * size;
#pragma unroll 1
            for (int byte = arch::lane() % team * stride; byte < extent.position * size; byte += team * stride)
                arch::prefetch(first + byte);
        }
    }
}

template <class Sum, int Size = 16, class Chain = ChainInTable, bool Fuses = false>
class Epilogue {
    using Action = Step::Action;
    using Floats = float[Size];
    static constexpr bool integer = std::is_integral_v<Sum>;
    // With 64 lanes, a test that the compiler makes ahead of the loops holds two scalar registers, and integer sums
    // have more tests than there is room for. So those are made on the spot, and C's address waits in vector registers.
    static constexpr bool short_of_scalars = integer && arch::wave_size == 64;

public:
    /// The spots of all its patches are `crossed`, or those of none.
    WAVEGEMM_DEVICE Epilogue(const Table& table, const Output& output, std::uint32_t matrix, bool crossed = false)
        : Epilogue(Chain(table, output, matrix), output, table.resolve(output.c.at, matrix), crossed, {table, output}) {
    }

    WAVEGEMM_DEVICE Epilogue(const Chain& chain, const Output& output, std::byte* c, bool crossed = false,
                             const FormOfC<Fuses>& fusion = {})
        : chain_(chain),
          output_(output),
          c_(c),
          along_(crossed ? Step::Form::by_line : Step::Form::by_position),
          fusion_(fusion) {
        if constexpr (short_of_scalars) {
            c_ = arch::opaque(c_);
            output_.c.ld = arch::opaque(output_.c.ld);
        }
    }

    /// `x` has the bits of the lane's sums.
    template <class Patch>
    WAVEGEMM_DEVICE void finish(Patch& patch, Floats& x) const {
        const auto only = [&](auto body) WAVEGEMM_INLINED { body(patch, x); };
        finish_together<false>(only, only);
    }

    /// Takes each step on several patches, so that it is read and decided only once. `make(p)` gives patch number p, if
    /// it `exists(p)`. The first must.
    template <int Count, class Exists, class Make>
    WAVEGEMM_DEVICE void finish(float (&x)[Count][Size], Exists exists, Make make) const {
        const auto unrolled = [&](auto body) WAVEGEMM_INLINED {
#pragma unroll
            for (int p = 0; p < Count; ++p) {
                if (p > 0 && !exists(p)) continue;
                auto patch = make(p);
                body(patch, x[p]);
            }
        };
        // Registers cannot be indexed at run time, so each patch has its own copy of the moves.
        const auto rolled = [&](auto body) WAVEGEMM_INLINED {
#pragma unroll 1
            for (int p = 0; p < Count; ++p) {
                if (!exists(p)) continue;
                Floats own{};
                for_constants<Count>([&](auto q) WAVEGEMM_INLINED {
                    if (p == q) each([&](int i) { own[i] = arch::opaque(x[q][i]); });
                });
                auto patch = make(p);
                body(patch, own);
                for_constants<Count>([&](auto q) WAVEGEMM_INLINED {
                    if (p == q) each([&](int i) { x[q][i] = arch::opaque(own[i]); });
                });
            }
        };
        if constexpr (Count == 1) {
            auto patch = make(0);
            finish(patch, x[0]);
        } else {
            finish_together<true>(unrolled, rolled);
        }
    }

    /// The same one after another, which takes fewer registers.
    template <int Count, class Exists, class Make>
    WAVEGEMM_DEVICE void finish_in_turn(float (&x)[Count][Size], Exists exists, Make make) const {
#pragma unroll 1
        for (int p = 0; p < Count && exists(p); ++p) {
            auto patch = make(p);
            finish(patch, x[0]);
#pragma unroll
            for (int q = 1; q < Count; ++q) each([&](int i) { x[q - 1][i] = x[q][i]; });
        }
    }

private:
    /// Both call `body(patch, x)` for each patch. `unrolled` copies the body's code for each, and `rolled` does not.
    template <bool Several, class Unrolled, class Rolled>
    WAVEGEMM_DEVICE void finish_together(Unrolled unrolled, Rolled rolled) const {
        const auto all = [&](auto change) WAVEGEMM_INLINED {
            unrolled([&](auto& /*patch*/, Floats& x) WAVEGEMM_INLINED { each([&](int i) { x[i] = change(x[i]); }); });
        };
        if (integer && now<&Output::wrap_alpha>() != 1)
            all([&](float x) { return from_bits(bits_of(x) * output_.wrap_alpha); });
        if (!integer || !now<&Output::adds_wrapping>()) make_real(all);
        if constexpr (!std::is_same_v<Chain, NoChain>) {
#pragma unroll 1
            for (int s = 0; s < now<&Output::step_count>(); ++s) s = take_step<Several>(s, unrolled, rolled);
        }
        store(unrolled);
    }

    /// Returns the number of the last step that it took.
    template <bool Several, class Unrolled, class Rolled>
    [[nodiscard]] WAVEGEMM_DEVICE int take_step(int number, Unrolled unrolled, Rolled rolled) const {
        const Step step = chain_.step(number);
        // Most steps are an f32 bias or scale, or a ReLU. Deciding how to read others costs more than these do.
        const bool simple = step.action <= Action::at_least && step.combine == Step::Combine::none;
        if (simple && step.form == along_ && step.type == Type::f32) {
            const auto elements = chain_.elements(step, number);
            unrolled([&](auto& patch, Floats& x) WAVEGEMM_INLINED {
                constexpr int width = decltype(patch.spots())::width;
                std::uint32_t bits[width];
                in_c(patch.spots(), fusion_).load_by_position(elements, Type::f32, false, bits);
                act_simply(step, x, [&](int i) { return from_bits(bits[i % width]); });
            });
        } else if (Fuses && Several && simple && step.type == Type::f32 && is_across(step.form)) {
            // Or the weights of scattered rows.
            const auto elements = chain_.elements(step, number);
            unrolled([&](auto& patch, Floats& x) WAVEGEMM_INLINED {
                const auto spots = in_c(patch.spots(), fusion_);
                std::uint32_t bits[spots.lines];
                spots.load_by_line(elements, Type::f32, bits);
                act_simply(step, x, [&](int i) { return from_bits(bits[i / spots.width]); });
            });
        } else if (Fuses && step.action >= Action::swiglu) {
            if constexpr (Fuses) gate(step, unrolled);
        } else if (simple && step.form == Step::Form::constant) {
            unrolled([&](auto& /*patch*/, Floats& x)
                         WAVEGEMM_INLINED { act_simply(step, x, [&](int) { return from_bits(step.constant); }); });
        } else {
            int last = number;
            rolled([&](auto& patch, Floats& x) WAVEGEMM_INLINED {
                if (step.action >= Action::gelu_tanh) {
                    activate(step.action, x);
                    return;
                }
                // Patches share the room for a held value, so each goes on to the step that uses it.
                last = number;
#pragma unroll 1
                for (Step own = step;; own = chain_.step(++last)) {
                    apply(own, last, patch, x);
                    if (!Several || own.action != Action::hold) break;
                }
            });
            return last;
        }
        return number;
    }

    /// Whether it is a vector with an element for each line of the spots.
    [[nodiscard]] WAVEGEMM_DEVICE bool is_across(Step::Form form) const {
        return form == (along_ == Step::Form::by_line ? Step::Form::by_position : Step::Form::by_line);
    }

    /// A field of the output, to be tested on the spot.
    template <auto Member>
    [[nodiscard]] WAVEGEMM_DEVICE auto now() const {
        auto field = output_.*Member;
        if constexpr (short_of_scalars) {
            using Bits = Unsigned<sizeof field>;
            field = std::bit_cast<decltype(field)>(static_cast<Bits>(arch::opaque_uniform(std::bit_cast<Bits>(field))));
        }
        return field;
    }

    template <class Body>
    WAVEGEMM_DEVICE static void each(Body body) {
#pragma unroll
        for (int i = 0; i < Size; ++i) body(i);
    }

    // While sums are still integers, x holds their bits.
    WAVEGEMM_DEVICE static std::uint32_t bits_of(float x) { return std::bit_cast<std::uint32_t>(x); }
    WAVEGEMM_DEVICE static float from_bits(std::uint32_t bits) { return std::bit_cast<float>(bits); }

    /// `all(change)` replaces each value by change(value).
    template <class All>
    WAVEGEMM_DEVICE void make_real(All all) const {
        if (integer && now<&Output::exact>()) return;
        if constexpr (integer) all([](float x) { return static_cast<float>(std::bit_cast<std::int32_t>(x)); });
        if (now<&Output::alpha>() != 1) all([&](float x) { return x * output_.alpha; });
    }

    template <class Patch>
    WAVEGEMM_DEVICE void apply(const Step& step, int number, Patch& patch, Floats& x) const {
        const auto spots = in_c(patch.spots(), fusion_);
        constexpr int width = decltype(spots)::width, lines = decltype(spots)::lines;
        const float constant = from_bits(step.constant);
        Floats v;
        if (step.form == Step::Form::matrix) {
            std::uint32_t bits[Size];
            spots.load_matrix(chain_.elements(step, number), chain_.ld(step, number), step.type, bits);
            if (integer && step.action == Action::add_wrapping) {
                each([&](int i) {
                    x[i] = from_bits(bits_of(x[i]) + step.constant * integer_from_high(step.type, bits[i]));
                });
                make_real([&](auto change) { each([&](int i) { x[i] = change(x[i]); }); });
                return;
            }
            widen(step.type, bits, v);
        } else if (is_across(step.form)) {
            std::uint32_t bits[lines];
            float of_lines[lines];
            spots.load_by_line(chain_.elements(step, number), step.type, bits);
            widen(step.type, bits, of_lines);
            each([&](int i) { v[i] = of_lines[i / width]; });
        } else {
            float in_line[width];
            if (step.form != Step::Form::constant) {
                std::uint32_t bits[width];
                spots.load_by_position(chain_.elements(step, number), step.type, step.form == Step::Form::scalar, bits);
                widen(step.type, bits, in_line);
            } else {
                each([&](int i) { in_line[i % width] = constant; });
            }
            each([&](int i) { v[i] = in_line[i % width]; });
        }

        if (step.combine != Step::Combine::none) {
            FloatQuad held{};
            each([&](int i) {
                if (i % 4 == 0) held = patch.held(i / 4);
                v[i] = step.combine == Step::Combine::held_minus ? held[i % 4] - v[i] : held[i % 4] * v[i];
            });
        }
        if (step.action <= Action::at_least) {
            act_simply(step, x, [&](int i) { return v[i]; });
        } else if (step.action == Action::add_scaled) {
            each([&](int i) { x[i] = arch::fma(constant, v[i], x[i]); });
        } else if (step.action == Action::at_most) {
            each([&](int i) { x[i] = activation::at_most(x[i], v[i]); });
        } else if (step.action == Action::prelu) {
            each([&](int i) { x[i] = activation::prelu(x[i], v[i]); });
        } else if (step.action == Action::swish) {
            each([&](int i) { x[i] = activation::swish(x[i], v[i]); });
        } else {
            each([&](int i) {
                if (i % 4 == 0) patch.hold(i / 4, FloatQuad{v[i], v[i + 1], v[i + 2], v[i + 3]});
            });
        }
    }

    template <class Operand>
    WAVEGEMM_DEVICE static void act_simply(const Step& step, Floats& x, Operand v) {
        if (step.action <= Action::add_at_least) {
            each([&](int i) { x[i] += v(i); });
            if (step.action == Action::add_at_least)
                each([&](int i) { x[i] = activation::at_least(x[i], from_bits(step.constant)); });
        } else if (step.action == Action::multiply) {
            each([&](int i) { x[i] *= v(i); });
        } else {
            each([&](int i) { x[i] = activation::at_least(x[i], v(i)); });
        }
    }

    WAVEGEMM_DEVICE static void activate(Action action, Floats& x) {
        switch (action) {
            case Action::gelu_tanh: each([&](int i) { x[i] = activation::gelu_tanh(x[i]); }); break;
            case Action::gelu_erf: each([&](int i) { x[i] = activation::gelu_erf(x[i]); }); break;
            case Action::tanh: each([&](int i) { x[i] = activation::tanh(x[i]); }); break;
            case Action::sigmoid: each([&](int i) { x[i] = activation::sigmoid(x[i]); }); break;
            default: each([&](int i) { x[i] = activation::mish(x[i]); });
        }
    }

    template <class Unrolled>
    WAVEGEMM_DEVICE void gate(const Step& step, Unrolled unrolled) const {
        const auto with = [&](auto activate) WAVEGEMM_INLINED {
            unrolled([&](auto& patch, Floats& x) WAVEGEMM_INLINED { in_c(patch.spots(), fusion_).gate(x, activate); });
        };
        switch (step.action) {
            case Action::swiglu: with([&](float x) { return activation::swish(x, from_bits(step.constant)); }); break;
            case Action::geglu_tanh: with([](float x) { return activation::gelu_tanh(x); }); break;
            default: with([](float x) { return activation::gelu_erf(x); });
        }
    }

    template <int Bytes, class Patch, class MakeQuad>
    WAVEGEMM_DEVICE void store(Patch& patch, MakeQuad quad) const {
        if constexpr (Fuses) {
            patch.template store<Bytes>(c_, output_.c.ld, quad, fusion_);
        } else {
            patch.template store<Bytes>(c_, output_.c.ld, quad);
        }
    }

    template <class Unrolled>
    WAVEGEMM_DEVICE void store(Unrolled unrolled) const {
        const Type type = now<&Output::type>();
        // An f16 passes as the bf16 of the same bits, which takes no more registers. NaN stays NaN.
        if (type == Type::f16) {
            unrolled([&](auto& /*patch*/, Floats& x)
                         WAVEGEMM_INLINED { each([&](int i) { x[i] = from_bits(arch::pack_f16(0, x[i])); }); });
        }
        if (type == Type::bf16 || type == Type::f16) {
            unrolled([&](auto& patch, Floats& x) WAVEGEMM_INLINED {
                store<2>(patch, [&](int i) {
                    return Words<2>{arch::pack_bf16(x[i], x[i + 1]), arch::pack_bf16(x[i + 2], x[i + 3])};
                });
            });
        } else if (!integer || size_of(type) == 4) {
            unrolled([&](auto& patch, Floats& x) WAVEGEMM_INLINED {
                if (integer && type != Type::f32 && !output_.exact)
                    each([&](int i) { x[i] = std::bit_cast<float>(arch::round_to_s32(x[i])); });
                store<4>(patch, [&](int i) {
                    return Chunk{bits_of(x[i]), bits_of(x[i + 1]), bits_of(x[i + 2]), bits_of(x[i + 3])};
                });
            });
        } else {
            unrolled([&](auto& patch, Floats& x) WAVEGEMM_INLINED {
                std::uint32_t words[Size / 4];
                type == Type::s8 ? saturate<true>(x, words) : saturate<false>(x, words);
                store<1>(patch, [&](int i) { return words[i / 4]; });
            });
        }
    }

    /// Rounding next to the packing lets the compiler make one instruction of the two.
    template <bool Signed>
    WAVEGEMM_DEVICE void saturate(const Floats& x, std::uint32_t (&words)[Size / 4]) const {
        const auto pack = [&](auto whole) {
#pragma unroll
            for (int i = 0; i < Size; i += 4)
                words[i / 4] =
                    arch::pack_saturated(Signed, whole(x[i]), whole(x[i + 1]), whole(x[i + 2]), whole(x[i + 3]));
        };
        if (output_.exact) {
            pack([](float bits) { return std::bit_cast<std::int32_t>(bits); });
        } else {
            pack([](float value) { return arch::round_to_s32(value); });
        }
    }

    Chain chain_;
    Output output_;
    std::byte* c_;
    Step::Form along_;  // of a vector that runs along the lines of the spots
    FormOfC<Fuses> fusion_;
};

}  // namespace wavegemm::device::inline WAVEGEMM_TARGET
