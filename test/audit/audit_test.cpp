#include <gmock/gmock.h>

#include <algorithm>
#include <sstream>

#include "library/instances.hpp"
#include "test/audit/limits.hpp"

namespace wavegemm::audit {
namespace {

using testing::ElementsAre;

/// `code` has instructions and labels, each ended by a semicolon.
std::vector<Block> blocks_of(const std::string& code) {
    std::stringstream listing;
    listing << "<kernel>:\n";
    std::istringstream statements(code);
    for (std::string x; std::getline(statements >> std::ws, x, ';');) listing << (x[0] == '<' ? "" : "\t") << x << '\n';
    return read_listing(listing).at("kernel").blocks;
}

std::vector<Trip> loops_of(const std::string& code) { return load_loops(blocks_of(code)); }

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

TEST(Audit, DoesNotTakeTheWideningOfWeightsForTheirMultiplication) {
    const std::string loop =
        "<L0>:; s_waitcnt vmcnt(0); v_fma_mix_f32; v_fma_mix_f32; global_load_b128; v_dot2_f32_f16; s_branch L0;";
    EXPECT_THAT(in_flight(loop), ElementsAre(1));
    EXPECT_EQ(multiplications(loops_of(loop).at(0)), 1);
}

TEST(Audit, TakesTheShorterOfTwoWaysToMultiply) {
    EXPECT_THAT(
        in_flight(
            "<L0>:; global_load_b128; s_cbranch_scc1 L1; v_mfma_f32_16x16x4_f32; v_fma_f32; v_fma_f32; s_branch L0;"
            "<L1>:; s_waitcnt vmcnt(0); v_mfma_f32_16x16x4_f32; s_branch L0;"),
        ElementsAre(0));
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
    const Mix mix(tight_loops(loops).at(0));
    EXPECT_THAT((std::array{mix.matrix, mix.vector, mix.lds, mix.global, mix.scalar, mix.longest_burst}),
                ElementsAre(2, 1, 3, 1, 2, 3));
}

TEST(Audit, FindsAHotLoopThatLoadsNothing) {
    const auto blocks = blocks_of(
        "v_fmac_f32; v_fmac_f32; v_fmac_f32; <L0>:; global_load_b128; s_cbranch_scc1 L0;"
        "<L1>:; s_cbranch_scc1 L3; ds_read_b128; <L3>:; v_fmac_f32; v_fmac_f32; s_cbranch_scc1 L1;"
        "<L2>:; v_exp_f32_e32; v_fmac_f32; v_fmac_f32; v_fmac_f32; s_cbranch_scc1 L2; s_cbranch_scc1 L0;");
    const Mix mix(hot_loops(blocks, load_loops(blocks)).at(0));
    EXPECT_THAT((std::array{mix.vector, mix.lds, mix.global}), ElementsAre(2, 1, 0));
}

TEST(Audit, TellsTheKindsOfAccessApart) {
    const Mix mix(
        blocks_of("v_mfma_i32_16x16x16i8; v_mfma_f32_16x16x32_bf16; buffer_load_dwordx4 v1, 0 offen lds;"
                  "global_load_dwordx2; ds_read2_b64; ds_read_b64_tr_b8; ds_load_b128; ds_store_b128; ds_write_b64;")
            .at(0)
            .instructions);
    EXPECT_EQ(mix.products, 16 * 16 * (16 + 32));
    EXPECT_THAT(
        (std::array{mix.copies_to_lds, mix.transposed_reads, mix.narrow_reads, mix.lds_writes, mix.narrow_writes}),
        ElementsAre(1, 1, 2, 2, 1));
}

/// A loop of a target's first instance.
struct Loop {
    device::Architecture architecture;
    device::Inputs inputs;
    int across;
    Mix mix{Trip{}};

    /// Its fault once `count` has grown.
    [[nodiscard]] std::string_view with(int Mix::* count, int more) const {
        Mix changed = mix;
        changed.*count += more;
        return fault_of(library::instances_of(architecture, inputs)[0], inputs, across, changed);
    }
};

TEST(Audit, HoldsADirectLoopToItsLimits) {
    Loop loop{.architecture = device::Architecture::cdna4, .inputs = device::Inputs::bf16, .across = 1};
    loop.mix.matrix = 128;
    loop.mix.products = 128 * 16 * 16 * 32;
    loop.mix.global = loop.mix.copies_to_lds = loop.mix.transposed_reads = 32;
    loop.mix.lds = 64;
    EXPECT_EQ(loop.with(&Mix::vector, 8), "");
    EXPECT_EQ(loop.with(&Mix::vector, 9), "too many vector instructions");
    EXPECT_EQ(loop.with(&Mix::matrix, 128), "not the deepest MFMA");
    EXPECT_EQ(loop.with(&Mix::lds_writes, 1), "not straight to LDS");
    EXPECT_EQ(loop.with(&Mix::global, 1), "not straight to LDS");
    EXPECT_EQ(loop.with(&Mix::transposed_reads, -32), "not the layout's transposed reads");
    EXPECT_EQ(loop.with(&Mix::narrow_reads, 1), "narrow accesses");
    EXPECT_EQ(loop.with(&Mix::longest_burst, 5), "accesses not interleaved");
}

TEST(Audit, LetsAPipelinedLoopAddOnlyItsTransposesAndWhatU8Needs) {
    Loop loop{.architecture = device::Architecture::cdna3, .inputs = device::Inputs::u8_s8, .across = 1};
    loop.mix.matrix = 64;
    loop.mix.products = 64 * 64 * 128;
    loop.mix.lds_writes = 20;
    loop.mix.narrow_writes = 16;
    EXPECT_EQ(loop.with(&Mix::vector, 8 + 32 + 48), "");
    EXPECT_EQ(loop.with(&Mix::vector, 9 + 32 + 48), "too many vector instructions");
    EXPECT_EQ(loop.with(&Mix::narrow_writes, 1), "narrow accesses");
    EXPECT_EQ(loop.with(&Mix::lds_writes, 1), "too many LDS writes");

    loop.architecture = device::Architecture::rdna3;
    loop.mix.products = 32 * 64 * 128;
    EXPECT_EQ(loop.with(&Mix::scalar, 4 * 64 + 32 + 12), "");
    EXPECT_EQ(loop.with(&Mix::scalar, 4 * 64 + 32 + 13), "too few WMMAs");
}

}  // namespace
}  // namespace wavegemm::audit
