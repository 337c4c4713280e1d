// Compares the emulator's lane layouts with tables from AMD's Matrix Instruction Calculator, where a folder of them is
// given.
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <set>
#include <sstream>

#include "test/support/support.hpp"
#include "wavegemm/emulator/instructions.hpp"

namespace wavegemm::test {
namespace {

using emulator::Isa;
using emulator::MatrixInstruction;

/// "matrix,row,col,lane,register,bit_offset" for every element that a lane holds.
std::set<std::string> rows_of(const MatrixInstruction& step) {
    std::set<std::string> rows;
    const auto add = [&](char matrix, int row, int column, int lane, int bit) {
        std::ostringstream text;
        text << matrix << ',' << row << ',' << column << ',' << lane << ',' << bit / 32 << ',' << bit % 32;
        rows.insert(text.str());
    };
    for (int lane = 0; lane < step.lanes(); ++lane) {
        for (int e = 0; e < step.elements_in_lane(); ++e) {
            add('A', lane % 16, step.k_of(lane, e), lane, e * step.element_bytes() * 8);
            add('B', step.k_of(lane, e), lane % 16, lane, e * step.element_bytes() * 8);
        }
        for (int r = 0; r < step.sums_in_lane(); ++r)
            add('D', step.place_of(lane, r).row, step.place_of(lane, r).column, lane, r * 32);
    }
    return rows;
}

/// gfx950 keeps gfx942's instructions, and gfx90a spells three of them differently.
std::string file_of(const MatrixInstruction& step, Isa isa) {
    const std::string mnemonic(step.mnemonic);
    if (isa == Isa::cdna2) {
        if (&step == &emulator::instruction::mfma_f32) return "cdna2_v_mfma_f32_16x16x4f32.csv";
        if (&step == &emulator::instruction::mfma_bf16_16) return "cdna2_v_mfma_f32_16x16x16bf16_1k.csv";
        if (&step == &emulator::instruction::mfma_f16_16) return "cdna2_v_mfma_f32_16x16x16f16.csv";
        return "cdna2_" + mnemonic + ".csv";
    }
    if (step.isas == Isa::cdna4) return "cdna4_" + mnemonic + ".derived.csv";
    if (isa == Isa::cdna3 || isa == Isa::cdna4) return "cdna3_" + mnemonic + ".csv";
    return (isa == Isa::rdna3 ? "rdna3_" : "rdna4_") + mnemonic + ".csv";
}

TEST(Layouts, MatchTheCalculatorsTables) {
    const char* folder = std::getenv("WAVEGEMM_LAYOUT_TABLES");
    if (folder == nullptr) GTEST_SKIP() << "WAVEGEMM_LAYOUT_TABLES is not set";
    for (const MatrixInstruction* step : emulator::instruction::all_matrix) {
        for (const Isa isa : {Isa::cdna2, Isa::cdna3, Isa::cdna4, Isa::rdna3, Isa::rdna4}) {
            if ((step->isas & isa) == 0) continue;
            std::ifstream file(std::filesystem::path(folder) / file_of(*step, isa));
            std::set<std::string> listed;
            std::string line;
            ASSERT_TRUE(file >> line) << file_of(*step, isa) << " is missing";
            while (file >> line) listed.insert(line);
            EXPECT_TRUE(listed == rows_of(*step)) << file_of(*step, isa);
        }
    }
}

}  // namespace
}  // namespace wavegemm::test
