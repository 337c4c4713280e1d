// How the small family lays whole matrices out in LDS: as they are in memory, at the same offset from a whole sector.
#pragma once

#include "wavegemm/device/instance.hpp"
#include "wavegemm/device/work_table.hpp"

namespace wavegemm::device {

constexpr bool has_tight_c(const Product& p) { return p.output.c.ld == (p.output.column_major ? p.m : p.n); }

/// Matrices that follow each other without a gap, or are all the same, move as one piece.
constexpr bool are_joined(const Address& at, std::int64_t span) { return at.stride == span || at.stride == 0; }

/// Room for one more matrix, which may start anywhere in a sector unless it is `joined`.
template <class Integer>
constexpr Integer slot_of(Integer span, bool joined) {
    return joined || span == 0 ? span : (span + 2 * sector_bytes - 2) & -sector_bytes;
}

/// The bytes of one A, one B and one C, from the first element to the last. A C with padding takes none: it is not
/// staged. An int holds those of a product that fits in LDS.
template <class Integer>
struct FlatSpans {
    Integer a, b, c;

    constexpr FlatSpans(const Product& product, Inputs inputs)
        : a(span(product.a, product.a_along_k, product.m, product.k) * element_bytes(inputs)),
          b(span(product.b, product.b_along_k, product.n, product.k) * element_bytes(inputs)),
          c(has_tight_c(product) ? Integer{product.m} * product.n * size_of(product.output.type) : 0) {}

    /// All that one matrix takes. A chunk more says where its three operands start.
    [[nodiscard]] constexpr Integer slots(const Product& product) const {
        return chunk_bytes + slot_of(a, are_joined(product.a.at, a)) + slot_of(b, are_joined(product.b.at, b)) +
               slot_of(c, are_joined(product.output.c.at, c));
    }

private:
    static constexpr Integer span(const Matrix& operand, bool along_k, int rows, int k) {
        return k == 0 ? 0 : ((along_k ? rows : k) - 1) * static_cast<Integer>(operand.ld) + (along_k ? k : rows);
    }
};

/// Lanes read this far past the last matrix, into sums that they do not store.
inline constexpr int flat_overhang = 9 * chunk_bytes;

/// LDS starts with the product's Output and the workgroup's Work, so that they take no registers.
inline constexpr int flat_output = 0, flat_work = sizeof(Output), flat_start = flat_work + chunk_bytes;

/// What the slots of a run's matrices may take. Each operand's are rounded to sectors at both ends.
constexpr int flat_room(const Instance& instance) {
    return instance.lds_kib * 1024 - flat_start - 7 * sector_bytes - flat_overhang;
}

}  // namespace wavegemm::device
