#include "host_api/native/describe.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "host_api/native/check.hpp"
#include "host_api/storage.hpp"
#include "wavegemm/device/pack_job.hpp"

namespace wavegemm::host {
namespace {

using device::Address;
using device::Step;

device::Type stored_type(wavegemm_type type) {
    using enum device::Type;
    constexpr std::array types{f32, bf16, f16, s32, s8, u8};
    return types[type - WAVEGEMM_F32];
}

bool is_s32(double value) { return value >= INT32_MIN && value <= INT32_MAX && static_cast<std::int32_t>(value) == value; }

/// With 8-bit inputs, whole scalars act in wrapping s32 arithmetic as far as the type of C allows.
void set_scalars(device::Output& output, const wavegemm_group& g, bool integer_sums) {
    const bool integer_c = g.c.type != WAVEGEMM_F32 && g.c.type != WAVEGEMM_BF16;
    const bool wrap_alpha = integer_sums && is_s32(g.alpha);
    const bool wrap_beta = wrap_alpha && integer_c && is_s32(g.beta);
    output.wrap_alpha = wrap_alpha ? static_cast<std::int32_t>(g.alpha) : 1;
    output.wrap_beta = wrap_beta ? static_cast<std::int32_t>(g.beta) : 0;
    output.alpha = wrap_alpha ? 1 : static_cast<float>(g.alpha);
    output.beta = wrap_beta ? 0 : static_cast<float>(g.beta);
    output.exact = wrap_beta && g.post_op_count == 0;
}

/// Describes one group.
class Describer {
public:
    Describer(const wavegemm_group& group, library::Batch& batch, PointerArrays arrays)
        : g_(group), batch_(batch), arrays_(arrays) {}

    void add_to_batch() {
        const device::Inputs inputs = inputs_of(g_.a.type, g_.b.type).value_or(device::Inputs{});
        const bool reordered = g_.b.format == WAVEGEMM_REORDERED;
        device::Product product{};
        product.m = static_cast<std::int32_t>(g_.m);
        product.n = static_cast<std::int32_t>(g_.n);
        product.k = static_cast<std::int32_t>(g_.k);
        product.slices = 1;
        product.a_along_k = lines_are_rows(g_.order, g_.a.transpose);
        product.b_along_k = reordered || !lines_are_rows(g_.order, g_.b.transpose);
        if (g_.k > 0) {
            product.a = {address(g_.a.at), g_.a.ld};
            product.b = {address(g_.b.at), reordered ? device::reordered_ld(g_.k, bits_of(g_.b.type)) : g_.b.ld};
        }

        device::Output& output = product.output;
        output.c = {address(g_.c.at), g_.c.ld};
        output.type = stored_type(g_.c.type);
        output.column_major = g_.order == WAVEGEMM_COLUMN_MAJOR;
        set_scalars(output, g_, is_integer(inputs));

        for (const wavegemm_post_op& op : std::span(g_.post_ops, g_.post_op_count)) compile(op);
        if (inputs == device::Inputs::bf16_s4 && g_.k > 0) {
            const device::Dequantization dequantization{.scale = values(g_.dequantization->scale, false),
                                                        .zero_point = values(g_.dequantization->zero_point, false),
                                                        .group_size = static_cast<std::int32_t>(weight_group_size(g_.k, *g_.dequantization))};
            batch_.append(std::span(&dequantization, 1));
        }
        output.steps = batch_.append(std::span<const Step>(steps_.data(), step_count_));
        output.step_count = step_count_;
        batch_.add(product, inputs, static_cast<std::int32_t>(g_.count));
    }

private:
    Address address(const wavegemm_operand& at) {
        const auto base = reinterpret_cast<std::uint64_t>(at.data);
        if (at.batching == WAVEGEMM_STRIDED) return {base, g_.count > 1 ? at.stride_bytes : 0};
        if (at.batching == WAVEGEMM_DEVICE_POINTERS) return {base, Address::array_on_device};

        const std::span pointers(static_cast<const void* const*>(at.data), g_.count);
        const auto number = [&](std::size_t i) { return reinterpret_cast<std::uint64_t>(pointers[i]); };
        const std::uint64_t stride = g_.count > 1 ? number(1) - number(0) : 0;
        std::uint64_t uneven = 0;
        for (std::size_t i = 2; i < pointers.size(); ++i) uneven |= (number(i) - number(i - 1)) ^ stride;
        if (uneven == 0 && arrays_ == PointerArrays::compact) return {number(0), static_cast<std::int64_t>(stride)};
        return {batch_.append(pointers), Address::array_in_table};
    }

    /// `column_major` says whether a line is a column.
    device::Values values(const wavegemm_values& given, bool column_major) {
        if (!is_in_memory(given)) return {};
        const bool matrix = given.extent == WAVEGEMM_MATRIX;
        const bool by_line = given.extent == (column_major ? WAVEGEMM_PER_COLUMN : WAVEGEMM_PER_ROW);
        const bool by_position = given.extent == (column_major ? WAVEGEMM_PER_ROW : WAVEGEMM_PER_COLUMN);
        return {.at = address(given.at),
                .line_stride = matrix ? given.ld : static_cast<std::int64_t>(by_line),
                .position_stride = static_cast<std::uint8_t>(matrix || by_position),
                .type = stored_type(given.type),
                .present = true};
    }

    /// An absent operand is the constant 0.
    void emit(Step::Action action, const wavegemm_values& operand = {}, Step::Combine combine = Step::Combine::none) {
        steps_[step_count_++] = {.operand = values(operand, g_.order == WAVEGEMM_COLUMN_MAJOR),
                                 .constant = operand.extent == WAVEGEMM_CONSTANT ? operand.constant : 0,
                                 .combine = combine,
                                 .action = action};
    }

    void emit_if_present(Step::Action action, const wavegemm_values& operand) {
        if (operand.extent != WAVEGEMM_ABSENT) emit(action, operand);
    }

    /// Acts with (values - zero_point) * scale.
    void emit_dequantized(Step::Action action, const wavegemm_post_op& op) {
        emit(Step::Action::hold, op.values);
        if (op.zero_point.extent != WAVEGEMM_ABSENT) emit(Step::Action::hold, op.zero_point, Step::Combine::held_minus);
        if (op.scale.extent != WAVEGEMM_ABSENT) emit(Step::Action::hold, op.scale, Step::Combine::held_times);
        steps_[step_count_ - 1].action = action;
    }

    void compile(const wavegemm_post_op& op) {
        using enum Step::Action;
        switch (op.kind) {
            case WAVEGEMM_BIAS:
            case WAVEGEMM_MATRIX_ADD: emit_dequantized(add, op); return;
            case WAVEGEMM_MATRIX_MUL: emit_dequantized(multiply, op); return;
            case WAVEGEMM_SCALE: break;
            case WAVEGEMM_RELU: emit(at_least); break;
            case WAVEGEMM_PRELU: emit(prelu, op.values); break;
            case WAVEGEMM_GELU_TANH: emit(gelu_tanh); break;
            case WAVEGEMM_GELU_ERF: emit(gelu_erf); break;
            case WAVEGEMM_CLIP:
                emit(at_least, op.values);
                emit(at_most, op.upper);
                break;
            case WAVEGEMM_SWISH: emit(swish, op.values); break;
            case WAVEGEMM_TANH: emit(tanh); break;
            case WAVEGEMM_SIGMOID: emit(sigmoid); break;
            case WAVEGEMM_MISH: emit(mish); break;
        }
        emit_if_present(multiply, op.scale);
        emit_if_present(add, op.zero_point);
    }

    static constexpr std::size_t max_steps_per_op = 3;

    const wavegemm_group& g_;
    library::Batch& batch_;
    PointerArrays arrays_;
    std::uint8_t step_count_ = 0;
    std::array<Step, WAVEGEMM_MAX_POST_OPS * max_steps_per_op> steps_;
};

}  // namespace

library::Batch describe(std::span<const wavegemm_group> groups, PointerArrays arrays) {
    library::Batch batch(groups.size() - std::ranges::count_if(groups, is_empty));
    for (const wavegemm_group& group : groups) {
        if (!is_empty(group)) Describer(group, batch, arrays).add_to_batch();
    }
    return batch;
}

}  // namespace wavegemm::host
