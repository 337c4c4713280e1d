#include "test/audit/mix.hpp"

#include <gmock/gmock.h>

#include <algorithm>
#include <sstream>

namespace wavegemm::audit {
namespace {

using testing::ElementsAre;

/// `code` has instructions and labels, each ended by a semicolon.
std::vector<Trip> loops_of(const std::string& code) {
    std::stringstream listing;
    listing << "<kernel>:\n";
    std::istringstream statements(code);
    for (std::string x; std::getline(statements >> std::ws, x, ';');) listing << (x[0] == '<' ? "" : "\t") << x << '\n';
    return load_loops(read_listing(listing).at("kernel").blocks);
}

std::vector<int> in_flight(const std::string& code) {
    std::vector<int> loads;
    std::ranges::transform(loops_of(code), std::back_inserter(loads), loads_in_flight);
    return loads;
}

TEST(Audit, SeesAWaitBetweenTwoOperandsLoads) {
    const auto loop = [](const std::string& between) {
        return in_flight("<L0>:; s_waitcnt vmcnt(0); global_load_dwordx4; global_load_dwordx4;" + between +
                         "global_load_dwordx4; v_mfma_f32_16x16x4_f32; s_cbranch_scc1 L0; s_endpgm;");
    };
    EXPECT_THAT(loop(""), ElementsAre(3));
    EXPECT_THAT(loop("s_waitcnt lgkmcnt(0);"), ElementsAre(3));
    EXPECT_THAT(loop("s_waitcnt vmcnt(1) lgkmcnt(0);"), ElementsAre(2));
    EXPECT_THAT(loop("s_wait_loadcnt 0x0;"), ElementsAre(1));
    EXPECT_THAT(loop("s_wait_loadcnt_dscnt 0x102;"), ElementsAre(2));
}

TEST(Audit, CarriesLoadsFromOneTripIntoTheNext) {
    EXPECT_THAT(in_flight("<L0>:; s_waitcnt vmcnt(1); v_dot4_i32_i8; global_load_b128;"
                          "s_waitcnt vmcnt(1); v_dot4_i32_i8; global_load_b128; s_cbranch_scc1 L0;"),
                ElementsAre(1));
}

TEST(Audit, TakesTheShortWayButSkipsNeitherLoadsNorMultiplications) {
    EXPECT_THAT(in_flight("<L0>:; s_cbranch_scc1 L1; global_load_b128; global_load_b128;"
                          "<L1>:; s_cbranch_scc1 L2; s_waitcnt vmcnt(0);"
                          "<L2>:; s_cbranch_scc1 L0; s_waitcnt vmcnt(1); v_wmma_f32_16x16x16_bf16; s_branch L0;"),
                ElementsAre(1));
}

TEST(Audit, LeavesOutStraightCodeAndTheEpilogue) {
    EXPECT_THAT(in_flight("global_load_b128; <L0>:; global_load_b128; global_load_b32; global_load_b128;"
                          "s_waitcnt vmcnt(0); s_cbranch_scc1 L0;"
                          "<L1>:; global_load_b128; v_exp_f32_e32; s_cbranch_scc1 L1;"),
                ElementsAre(2));
}

TEST(Audit, KeepsALoopThatHasTheEpilogueBetweenItsBarriers) {
    EXPECT_THAT(in_flight("<L0>:; s_barrier; s_waitcnt vmcnt(0); global_load_b128; global_load_b128; v_dot4_i32_i8;"
                          "s_cbranch_scc1 L0;"
                          "<L1>:; global_load_b128; v_exp_f32_e32; s_cbranch_scc1 L1;"
                          "<L2>:; s_cbranch_scc1 L0;"),
                ElementsAre(2));
}

TEST(Audit, CountsATightLoopApartFromTheLoopAroundIt) {
    const auto loops = loops_of(
        "<L0>:; global_load_b128; s_cbranch_scc1 L2;"
        "<L1>:; v_mfma_f32_16x16x4_f32; ds_write_b128; s_waitcnt vmcnt(0); buffer_load_dwordx4; ds_read_b128;"
        "v_mfma_f32_16x16x4_f32; v_add_u32; ds_read_b128; s_cbranch_scc1 L1;"
        "<L2>:; v_mfma_f32_16x16x4_f32; s_cbranch_scc1 L0;");
    EXPECT_EQ(loops.size(), 2);
    const Mix mix(tightest_loop(loops).value_or(Trip{}));
    EXPECT_THAT((std::array{mix.matrix, mix.vector, mix.lds, mix.global, mix.scalar, mix.longest_burst}),
                ElementsAre(2, 1, 3, 1, 2, 3));
}

}  // namespace
}  // namespace wavegemm::audit
