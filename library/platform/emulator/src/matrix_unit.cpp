#include "matrix_unit.hpp"

#include <array>
#include <cstring>
#include <utility>

#include "runtime.hpp"
#include "wavegemm/emulator/builtins.hpp"

namespace wavegemm::emulator {
namespace {

template <class T>
T element_at(const void* registers, int index) {
    T value;
    std::memcpy(&value, static_cast<const std::byte*>(registers) + index * sizeof(T), sizeof(T));
    return value;
}

/// Compiled for each instruction, so that its layout folds into the loops.
template <const MatrixInstruction& Step>
void run(std::span<const MatrixOperands* const> lanes, Isa isa) {
    using Value = std::conditional_t<Step.element == Element::i8, std::uint32_t, float>;  // integer sums wrap
    const bool flushes = isa == cdna2 || isa == rdna3;
    const auto decode = [&](const void* registers, int e, bool is_signed) -> Value {
        if constexpr (Step.element == Element::i8) {
            return is_signed ? element_at<std::int8_t>(registers, e) : element_at<std::uint8_t>(registers, e);
        } else if constexpr (Step.element == Element::bf16) {
            const float value = from_bf16(element_at<std::uint16_t>(registers, e));
            return flushes ? flushed(value) : value;
        } else if constexpr (Step.element == Element::f16) {
            const float value = from_f16(element_at<std::uint16_t>(registers, e));
            return isa == cdna2 ? flushed(value, 0x1p-14F) : value;
        } else {
            return element_at<float>(registers, e);
        }
    };

    std::array<std::array<Value, 16>, Step.k> a;
    std::array<std::array<Value, 16>, Step.k> b;
    std::array<std::array<Value, 16>, 16> d;
    for (int lane = 0; lane < Step.lanes(); ++lane) {
        const MatrixOperands& own = *lanes[lane];
        for (int e = 0; e < Step.elements_in_lane(); ++e) {
            a[Step.k_of(lane, e)][lane % 16] = decode(own.a, e, own.a_signed);
            b[Step.k_of(lane, e)][lane % 16] = decode(own.b, e, own.b_signed);
        }
        for (int r = 0; r < Step.sums_in_lane(); ++r) {
            const auto [row, column] = Step.place_of(lane, r);
            d[row][column] = element_at<Value>(own.sums, r);
        }
        if (Step.layout == Layout::wmma_rdna3 && lane >= 16) {
            constexpr std::size_t bytes = std::size_t{Step.elements_in_lane()} * Step.element_bytes();
            const MatrixOperands& twin = *lanes[lane - 16];
            if (std::memcmp(own.a, twin.a, bytes) != 0 || std::memcmp(own.b, twin.b, bytes) != 0) {
                throw Fault("the two halves of a wave give " + std::string(Step.mnemonic) + " different operands");
            }
        }
    }

    for (int row = 0; row < 16; ++row) {
        std::array<Value, 16> sums = d[row];
        for (int k = 0; k < Step.k; ++k) {
            for (int column = 0; column < 16; ++column) sums[column] += a[k][row] * b[k][column];
        }
        d[row] = sums;
    }

    for (int lane = 0; lane < Step.lanes(); ++lane) {
        for (int r = 0; r < Step.sums_in_lane(); ++r) {
            const auto [row, column] = Step.place_of(lane, r);
            std::memcpy(static_cast<std::byte*>(lanes[lane]->sums) + r * sizeof(Value), &d[row][column], sizeof(Value));
        }
    }
}

}  // namespace

void run_matrix_instruction(std::span<const MatrixOperands* const> lanes, Isa isa) {
    // Each shared object has its own copy of an instruction's description, so they are compared by content.
    const MatrixInstruction& wanted = *lanes.front()->instruction;
    const auto run_if_wanted = [&]<const MatrixInstruction & Step>() {
        if (Step.layout == wanted.layout && Step.element == wanted.element && Step.k == wanted.k) run<Step>(lanes, isa);
    };
    [&]<std::size_t... I>(std::index_sequence<I...>) {
        (run_if_wanted.template operator()<*instruction::all_matrix[I]>(), ...);
    }(std::make_index_sequence<instruction::all_matrix.size()>{});
}

}  // namespace wavegemm::emulator
