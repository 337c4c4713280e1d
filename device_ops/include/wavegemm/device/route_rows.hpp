// Reads a routed product's rows from the user's arrays, and trusts none of it.
#pragma once

#include <rocprim/block/block_scan.hpp>

#include "wavegemm/device/convert.hpp"
#include "wavegemm/device/route.hpp"
#include "wavegemm/device/table_access.hpp"

namespace wavegemm::device::inline WAVEGEMM_TARGET {

struct RunningSum {
    std::uint64_t before, total;
};

/// Over all threads of the workgroup. It is also a barrier.
template <int Threads>
WAVEGEMM_DEVICE RunningSum sum_up(std::uint64_t own) {
    using Scan = rocprim::block_scan<std::uint64_t, Threads>;
    // NOLINTNEXTLINE(bugprone-dynamic-static-initializers): LDS has no initialiser
    __shared__ typename Scan::storage_type storage;
    RunningSum sums{};
    Scan().exclusive_scan(own, sums.before, std::uint64_t{0}, sums.total, storage,
                          [](std::uint64_t x, std::uint64_t y) { return x + y; });
    __syncthreads();
    return sums;
}

/// A matrix that has rows.
struct alignas(chunk_bytes) Stretch {
    std::uint32_t matrix;
    std::int32_t first_row, m;
};

/// Takes the matrices a round at a time, and lists the stretches of each round at the start of LDS. Whatever the array
/// holds, those lie inside the stack, and have no more rows in all than it does.
template <int Threads>
class RowReader {
    static constexpr int most_each = 8;  // matrices of a thread

public:
    static constexpr int lds_bytes = Threads * most_each * sizeof(Stretch);

    WAVEGEMM_DEVICE RowReader(const Routing& routing, int capacity, int count)
        : rows_(routing.rows),
          form_(routing.form),
          capacity_(capacity),
          count_(count),
          first_(number_before(0)),
          end_(first_) {}

    [[nodiscard]] WAVEGEMM_DEVICE bool has_more() const { return done_ < count_; }

    /// Returns the number of stretches. A barrier must follow.
    WAVEGEMM_DEVICE int read_round() {
        const auto each = smaller<std::uint32_t>(ceil_div<std::uint32_t>(count_ - done_, Threads), most_each);
        const std::uint32_t own = done_ + arch::thread() * each;
        done_ += each * Threads;
        const auto for_each = [each](auto body) WAVEGEMM_INLINED {
            body(0);
            if (each == 1) return;
#pragma unroll
            for (int i = 1; i < most_each; ++i) body(i);
        };

        // They are unsigned, so a negative number is too large.
        const std::uint32_t end = smaller(own + each, count_);
        std::uint32_t numbers[most_each + 1]{number_before(smaller(own, count_))};
        std::uint32_t m[most_each];
        for_each([&](int i) { numbers[i + 1] = number_before(smaller(own + i + 1, end)); });
        // A sum has rows in its high bits, and stretches in its low ones.
        constexpr int low_bits = 16;
        std::uint64_t sum = 0;
        for_each([&](int i) {
            m[i] = own + i < end ? numbers[i + 1] - (form_ == RowForm::counts ? 0 : numbers[i]) : 0;
            sum += std::uint64_t{m[i]} << low_bits | (m[i] > 0 ? 1 : 0);
        });
        const auto [before, total] = sum_up<Threads>(sum);
        bad_ = bad_ || end_ + (total >> low_bits) > capacity_;
        if (bad_) return 0;

        auto row = static_cast<std::uint32_t>(end_ + (before >> low_bits));
        int lds = static_cast<std::uint16_t>(before) * static_cast<int>(sizeof(Stretch));
        end_ += static_cast<std::uint32_t>(total >> low_bits);
        for_each([&](int i) {
            if (m[i] > 0) store_record(lds, Stretch{own + i, static_cast<int>(row), static_cast<int>(m[i])});
            lds += m[i] > 0 ? static_cast<int>(sizeof(Stretch)) : 0;
            row += m[i];
        });
        return static_cast<std::uint16_t>(total);
    }

    // These are the same in all threads.
    [[nodiscard]] WAVEGEMM_DEVICE bool is_bad() const { return bad_; }
    [[nodiscard]] WAVEGEMM_DEVICE RowSpan span() const {
        return bad_ ? RowSpan{0, 0} : RowSpan{static_cast<int>(first_), static_cast<int>(end_)};
    }

private:
    /// Where that matrix starts, or with counts, the rows of the one before.
    [[nodiscard]] WAVEGEMM_DEVICE std::uint32_t number_before(std::uint32_t matrix) const {
        const std::uint32_t next = matrix + (form_ == RowForm::offsets ? 1 : 0);
        std::uint32_t number = next > 0 ? capacity_ : 0;
        if (next > 0 && form_ != RowForm::whole) number = row_at(rows_, next - 1);
        return number;
    }

    std::uint64_t rows_;
    RowForm form_;
    std::uint32_t capacity_, count_, done_ = 0;
    std::uint32_t first_, end_;  // of the rows so far
    bool bad_ = false;
};

/// Slots are filled by the first threads, so other work starts from the last.
template <int Threads>
WAVEGEMM_DEVICE std::uint32_t from_last() {
    return Threads - 1 - arch::thread();
}

/// Calls `body(first, own)` with the indices of a few rows, `Threads` apart, at a time. A row past the last repeats it.
template <int Threads, class Body>
WAVEGEMM_DEVICE void for_each_index(std::uint64_t indices, RowSpan span, Body body) {
    constexpr int at_once = 16;
    const std::uint32_t end = span.end;
#pragma unroll 1
    for (std::uint32_t first = span.first + from_last<Threads>(); first < end; first += at_once * Threads) {
        std::uint32_t own[at_once];
#pragma unroll
        for (int i = 0; i < at_once; ++i) own[i] = row_at(indices, smaller(first + i * Threads, end - 1));
        body(first, own);
    }
}

/// Whether the thread's share has an index that is not below the bound.
template <int Threads>
WAVEGEMM_DEVICE bool finds_stray(std::uint64_t indices, RowSpan span, std::uint32_t bound) {
    std::uint32_t highest = 0;
    bool any = false;
    if (indices == 0) return false;
    for_each_index<Threads>(indices, span, [&](std::uint32_t /*first*/, const auto& own) {
        any = true;
#pragma unroll
        for (const std::uint32_t index : own) highest = larger(highest, index);
    });
    return any && highest >= bound;
}

/// Copies to each row of `to` the element of `from` that its index names.
template <int Threads>
WAVEGEMM_DEVICE void gather_vector(std::uint64_t indices, RowSpan span, Type type, const std::byte* from,
                                   std::byte* to) {
    with_size(type, [&](auto bytes) {
        for_each_index<Threads>(indices, span, [&]<int N>(std::uint32_t first, std::uint32_t (&own)[N]) {
#pragma unroll
            for (std::uint32_t& x : own) x = arch::load<Unsigned<bytes>>(from + std::uint64_t{x} * bytes);
#pragma unroll
            for (int i = 0; i < N; ++i) {
                const std::uint64_t row = smaller<std::uint32_t>(first + i * Threads, span.end - 1);
                arch::store(to + row * bytes, static_cast<Unsigned<bytes>>(own[i]));
            }
        });
    });
}

}  // namespace wavegemm::device::inline WAVEGEMM_TARGET
