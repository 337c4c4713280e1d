// How the small family lays whole matrices out in LDS: as they are in memory, at the same offset from a whole chunk.
#pragma once

#include "wavegemm/device/instance.hpp"
#include "wavegemm/device/work_table.hpp"

namespace wavegemm::device {

/// The bytes of one A, one B and one C, from the first element to the last. A C with padding takes none: it is not
/// staged.
struct FlatSpans {
    std::int64_t a, b, c;

    constexpr FlatSpans(const Product& product, Inputs inputs)
        : a(span(product.a.ld, product.a_along_k, product.m, product.k) * element_bytes(inputs)),
          b(span(product.b.ld, product.b_along_k, product.n, product.k) * element_bytes(inputs)),
          c(product.output.c.ld == (product.output.column_major ? product.m : product.n)
                ? std::int64_t{product.m} * product.n * size_of(product.output.type)
                : 0) {}

    /// Room for a span that starts anywhere in a chunk.
    template <class Integer>
    static constexpr Integer slot(Integer bytes) {
        return bytes == 0 ? 0 : (bytes + 2 * chunk_bytes - 2) / chunk_bytes * chunk_bytes;
    }

    /// All that one matrix takes. A chunk more says where its three operands start.
    [[nodiscard]] constexpr std::int64_t slots() const { return chunk_bytes + slot(a) + slot(b) + slot(c); }

    /// Lanes read a little past the last matrix, into sums that they do not store.
    static constexpr int overhang = chunk_bytes;

private:
    static constexpr std::int64_t span(std::int64_t ld, bool along_k, int rows, int k) {
        return k == 0 ? 0 : ((along_k ? rows : k) - 1) * ld + (along_k ? k : rows);
    }
};

}  // namespace wavegemm::device
