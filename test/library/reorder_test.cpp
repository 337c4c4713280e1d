// A reordered B has a line along K for each column, padded with zeros to 16 bytes.
#include "test/support/support.hpp"

namespace wavegemm::test {
namespace {

class Reorder : public InputsTest {
protected:
    static constexpr std::size_t guard = 64;

    static std::vector<std::byte> expected(const wavegemm_group& g) {
        const std::size_t size = reordered_size(g.b.type, g.k, g.n);
        const auto ld = static_cast<std::int64_t>(size) * 8 / host::bits_of(g.b.type) / g.n;
        const bool by_row = host::lines_are_rows(g.order, g.b.transpose);
        std::vector<std::byte> bytes(g.count * size);
        for (std::int64_t i = 0; i < g.count * g.k * g.n; ++i) {
            const std::int64_t t = i / g.k / g.n;
            const std::int64_t j = i / g.k % g.n;
            const std::int64_t l = i % g.k;
            write_element(&bytes[t * size], g.b.type, j * ld + l,
                          read_element(address_of(g.b.at, t), g.b.type, by_row ? l * g.b.ld + j : j * g.b.ld + l));
        }
        bytes.resize(bytes.size() + guard, background);
        return bytes;
    }
};

TEST_P(Reorder, GivesTheSameBytesFromEveryLayoutAndStaysInsideItsSize) {
    for (const auto [k, n, ld_multiple, padding] :
         {std::array{13, 19, 1, 2}, {1, 1, 2, 0}, {301, 275, 2, 2}, {512, 256, 32, 0}}) {
        const Recipe batch_of_two{
            .types = GetParam(), .m = 1, .n = n, .k = k, .count = 2, .ld_multiple = ld_multiple, .padding = padding};
        for (const Recipe& recipe : in_every_layout(batch_of_two)) {
            if (recipe.reorder_b || recipe.transa == WAVEGEMM_TRANSPOSE) continue;
            const HostBatch host({recipe}, Placement::flush);
            const std::vector<std::byte> wanted = expected(host.groups()[0]);
            std::vector<std::byte> bytes(wanted.size(), background);
            const Allocation out = allocate(bytes.size());
            copy_now(out.get(), bytes.data(), bytes.size());
            const DeviceBatch batch(host);
            reorder(recipe.order, batch.groups()[0].b, k, n, recipe.count, out.get());
            copy_now(bytes.data(), out.get(), bytes.size());
            EXPECT_TRUE(bytes == wanted) << describe(recipe);
        }
    }
}

INSTANTIATE_TEST_SUITE_P(, Reorder, testing::Values(f32, f16_to_f32, s4_to_f32, s8_to_s32), InputsTest::name_of);

}  // namespace
}  // namespace wavegemm::test
