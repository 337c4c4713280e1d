// A call as the library sees it: the shapes, from which kernels are chosen, and the work table that they will read.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <vector>

#include "wavegemm/device/instance.hpp"
#include "wavegemm/device/work_table.hpp"

namespace wavegemm::library {

/// What a plan fixes about a product.
struct Shape {
    std::int32_t m, n, k, count;
    device::Inputs inputs;
    bool column_major;

    bool operator==(const Shape&) const = default;
};

/// Everything about a product that the choice of kernels depends on.
struct Problem : Shape {
    bool along_k;  // the lines of both A and B
    bool aligned;  // and they all start on whole chunks

    bool operator==(const Problem&) const = default;
};

class Batch {
public:
    /// For exactly this many products, none of them empty.
    explicit Batch(std::size_t products) : table_(products * sizeof(device::Product)) { problems_.reserve(products); }

    void add(const device::Product& product, device::Inputs inputs, std::int32_t count, bool aligned) {
        std::memcpy(table_.data() + problems_.size() * sizeof product, &product, sizeof product);
        problems_.push_back({{product.m, product.n, product.k, count, inputs, product.output.column_major},
                             product.a_along_k && product.b_along_k,
                             aligned});
    }

    /// Puts more in the table, and returns its offset.
    template <class T>
    std::uint64_t append(std::span<const T> items) {
        table_.resize(device::round_up(table_.size(), alignof(device::Product)));
        const std::uint64_t offset = table_.size();
        const auto bytes = std::as_bytes(items);
        table_.insert(table_.end(), bytes.begin(), bytes.end());
        return offset;
    }

    void split(std::uint32_t product, std::uint16_t slices, std::uint64_t partials) {
        std::byte* record = table_.data() + product * sizeof(device::Product);
        std::memcpy(record + offsetof(device::Product, slices), &slices, sizeof slices);
        std::memcpy(record + offsetof(device::Product, partials), &partials, sizeof partials);
    }

    [[nodiscard]] std::span<const Problem> problems() const { return problems_; }
    [[nodiscard]] std::span<const std::byte> table() const { return table_; }

private:
    std::vector<Problem> problems_;
    std::vector<std::byte> table_;
};

}  // namespace wavegemm::library
