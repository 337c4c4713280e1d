// The ways for the epilogue to come by its steps, with their operands' addresses resolved for one matrix.
#pragma once

#include "wavegemm/device/table_access.hpp"

namespace wavegemm::device::inline WAVEGEMM_TARGET {

/// Reads each step when it is needed. Lanes may have different matrices.
class ChainInTable {
public:
    WAVEGEMM_DEVICE ChainInTable(const Table& table, const Output& output, std::uint32_t matrix)
        : table_(table), steps_(output.steps), matrix_(matrix) {}

    [[nodiscard]] WAVEGEMM_DEVICE Step step(int number) const {
        return arch::load_constant(table_.at<Step>(steps_) + number);
    }
    [[nodiscard]] WAVEGEMM_DEVICE const std::byte* elements(const Step& step, int /*number*/) const {
        return table_.resolve(step.operand.at, matrix_);
    }
    [[nodiscard]] WAVEGEMM_DEVICE static std::int64_t ld(const Step& step, int /*number*/) { return step.operand.ld; }

private:
    Table table_;
    std::uint64_t steps_;
    std::uint32_t matrix_;
};

/// Each lane reads one step at the start, so a wave waits for the table once. That is for a GPU with no scalar cache,
/// where such reads queue behind the operands. All lanes must have one matrix, and take part in all calls.
class ChainInLanes {
public:
    WAVEGEMM_DEVICE ChainInLanes(const Table& table, const Output& output, std::uint32_t matrix) {
        if (arch::lane() >= output.step_count) return;
        const Step own = ChainInTable(table, output, matrix).step(arch::lane());
        kind_ = {own.constant, own.form, own.type, own.combine, own.action};
        elements_ = table.resolve(own.operand.at, matrix);
        ld_ = own.operand.ld;
    }

    /// It lacks its operand.
    [[nodiscard]] WAVEGEMM_DEVICE Step step(int number) const {
        const Kind kind = from(number, kind_);
        return {{}, kind.constant, kind.form, kind.type, kind.combine, kind.action};
    }
    [[nodiscard]] WAVEGEMM_DEVICE const std::byte* elements(const Step& /*step*/, int number) const {
        return from(number, elements_);
    }
    [[nodiscard]] WAVEGEMM_DEVICE std::int64_t ld(const Step& /*step*/, int number) const { return from(number, ld_); }

    /// Of the step whose number is the lane's.
    [[nodiscard]] WAVEGEMM_DEVICE Step::Form own_form() const { return kind_.form; }

private:
    struct Kind {
        std::uint32_t constant;
        Step::Form form;
        Type type;
        Step::Combine combine;
        Step::Action action;
    };

    template <class Pair>
    WAVEGEMM_DEVICE static Pair from(int lane, Pair own) {
        const auto words = std::bit_cast<std::array<int, 2>>(own);
        return std::bit_cast<Pair>(
            std::array<int, 2>{arch::from_lane(words[0], lane), arch::from_lane(words[1], lane)});
    }

    Kind kind_{};
    const std::byte* elements_ = nullptr;
    std::int64_t ld_ = 0;
};

/// For a kernel that takes only products with no steps.
struct NoChain {};

}  // namespace wavegemm::device::inline WAVEGEMM_TARGET
