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

/// Everything about a product that the choice of kernels depends on.
struct Shape {
    std::int32_t m, n, k, count;
    device::Inputs inputs;
    bool column_major;

    bool operator==(const Shape&) const = default;
};

class Batch {
public:
    /// For exactly this many products, none of them empty.
    explicit Batch(std::size_t products) : table_(products * sizeof(device::Product)) { shapes_.reserve(products); }

    void add(const device::Product& product, device::Inputs inputs, std::int32_t count) {
        std::memcpy(table_.data() + shapes_.size() * sizeof product, &product, sizeof product);
        shapes_.push_back({product.m, product.n, product.k, count, inputs, product.output.column_major});
    }

    /// Puts more in the table, and returns its offset.
    template <class T>
    std::uint64_t append(std::span<const T> items) {
        static_assert(sizeof(T) % 8 == 0);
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

    [[nodiscard]] std::span<const Shape> shapes() const { return shapes_; }
    [[nodiscard]] std::span<const std::byte> table() const { return table_; }

private:
    std::vector<Shape> shapes_;
    std::vector<std::byte> table_;
};

}  // namespace wavegemm::library
