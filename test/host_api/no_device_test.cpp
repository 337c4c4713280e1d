// CTest runs this with every device hidden.
#include "harness/aocl_call.hpp"
#include "test/support/support.hpp"

namespace wavegemm::test {
namespace {

TEST(NoDevice, IsAStatusThatSaysSo) {
    if (has_gpu()) GTEST_SKIP() << "a GPU is visible";
    const HostBatch host({{.types = f32, .m = 2, .n = 2, .k = 2}});
    EXPECT_EQ(wavegemm_check(host.groups().data(), 1, nullptr), WAVEGEMM_SUCCESS);
    EXPECT_EQ(wavegemm_batch_gemm(host.groups().data(), 1, nullptr, nullptr, nullptr), WAVEGEMM_ERROR_NO_DEVICE);
    EXPECT_THAT(wavegemm_last_error(), HasSubstr("no GPU is available"));

    AoclCall call(host.groups());
    testing::internal::CaptureStderr();
    call.run();
    EXPECT_THAT(testing::internal::GetCapturedStderr(),
                HasSubstr("aocl_batch_gemm_f32f32f32of32: no GPU is available"));
    EXPECT_THAT(call.codes(), testing::ElementsAre(DLP_CLSC_FAILURE));
}

}  // namespace
}  // namespace wavegemm::test
