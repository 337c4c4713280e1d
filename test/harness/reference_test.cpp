// A reference that accepted anything would make every other test pass.
#include "test/support/support.hpp"

namespace wavegemm::test {
namespace {

/// A 1 x 2 by 2 x 2 product whose result is {257, 19}, with a snapshot in which C holds `first` and 19.
class Reference : public testing::Test {
protected:
    static std::optional<std::string> judge(Types types, double first,
                                            const std::function<void(Snapshot&)>& spoil = nullptr,
                                            const Scrutiny& scrutiny = {}) {
        const HostBatch host({{.types = types, .m = 1, .n = 2, .k = 2}});
        const wavegemm_group& g = host.groups()[0];
        fill(g.a, {1, 4});
        fill(g.b, {1, 3, 64, 4});
        Snapshot after;
        for (const HostBatch::Buffer& buffer : host.buffers()) after.push_back(buffer.bytes);
        const auto [buffer, offset] = host.locate(g.c.at.data);
        write_element(&after[buffer][offset], types.c, 0, first);
        write_element(&after[buffer][offset], types.c, 1, 19);
        if (spoil) spoil(after);
        return find_error(host, after, scrutiny);
    }
};

TEST_F(Reference, AcceptsTheRightResult) {
    EXPECT_EQ(judge(f32, 257), std::nullopt);
    EXPECT_EQ(judge(s8_to_s32, 257), std::nullopt);
    EXPECT_EQ(judge(with_c(s8_to_s32, WAVEGEMM_BF16), 256), std::nullopt);
}

TEST_F(Reference, RefusesASmallErrorANanAndAWrongRounding) {
    EXPECT_THAT(judge(f32, 257.001), testing::Optional(HasSubstr("C[0, 0] is 257.001")));
    EXPECT_NE(judge(f32, NAN), std::nullopt);
    EXPECT_NE(judge(s8_to_s32, 258), std::nullopt);
    EXPECT_NE(judge(with_c(s8_to_s32, WAVEGEMM_BF16), 258), std::nullopt);
    EXPECT_NE(judge(f32, 258, nullptr, {.budget = 1}), std::nullopt);
}

TEST_F(Reference, RefusesAWriteOutsideC) {
    EXPECT_THAT(judge(f32, 257, [](Snapshot& after) { after.back().back() = {}; }),
                testing::Optional(HasSubstr("no part of C")));
    EXPECT_THAT(judge(f32, 257, [](Snapshot& after) { after.front().front() = {}; }),
                testing::Optional(HasSubstr("no part of C")));
}

}  // namespace
}  // namespace wavegemm::test
