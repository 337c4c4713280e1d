// Reads a routed product's rows from the user's arrays, and trusts none of it.
#pragma once

#include <rocprim/block/block_scan.hpp>

#include "wavegemm/device/convert.hpp"
#include "wavegemm/device/route.hpp"
#include "wavegemm/device/table_access.hpp"

namespace wavegemm::device::inline WAVEGEMM_TARGET {

template <class T>
struct Scanned {
    T before, total;
};

/// Over all threads of the workgroup. It is also a barrier.
template <int Threads, class T, class Join>
WAVEGEMM_DEVICE Scanned<T> scan(T own, Join join) {
    using Scan = rocprim::block_scan<T, Threads>;
    // NOLINTNEXTLINE(bugprone-dynamic-static-initializers): LDS has no initialiser
    __shared__ typename Scan::storage_type storage;
    Scanned<T> result{};
    Scan().exclusive_scan(own, result.before, T{}, result.total, storage, join);
    __syncthreads();
    return result;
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
    static constexpr int each = 8;  // matrices of a thread

public:
    static constexpr int round = Threads * each, lds_bytes = round * sizeof(Stretch);

    WAVEGEMM_DEVICE RowReader(const Routing& routing, int capacity, int count)
        : rows_(routing.rows), form_(routing.form), capacity_(capacity), count_(count) {
        if (form_ == RowForm::offsets) first_ = static_cast<int>(row_at(rows_, 0));
        if (first_ < 0 || first_ > capacity) bad_ = true;
    }

    [[nodiscard]] WAVEGEMM_DEVICE bool has_more() const { return done_ < count_; }

    /// Returns the number of stretches. A barrier must follow.
    WAVEGEMM_DEVICE int read_round() {
        const std::uint32_t own = done_ + arch::thread() * each;
        done_ += round;
        std::int64_t m[each];
        read(own, m);
        Sum sum{};
#pragma unroll
        for (std::int64_t& rows : m) {
            if (rows < 0) rows = std::int64_t{capacity_} + 1;
            sum = sum + Sum{rows, rows > 0 ? 1 : 0};
        }
        const auto [before, total] = scan<Threads>(sum, [](Sum x, Sum y) { return x + y; });
        Sum at{first_ + used_ + before.rows, before.stretches};
        bad_ = bad_ || first_ + used_ + total.rows > capacity_;
        if (bad_) return 0;

        used_ += total.rows;
#pragma unroll
        for (int i = 0; i < each; ++i) {
            if (m[i] == 0) continue;
            store_record(static_cast<int>(at.stretches * sizeof(Stretch)),
                         Stretch{own + i, static_cast<int>(at.rows), static_cast<int>(m[i])});
            at = at + Sum{m[i], 1};
        }
        return static_cast<int>(total.stretches);
    }

    // These are the same in all threads.
    [[nodiscard]] WAVEGEMM_DEVICE bool is_bad() const { return bad_; }
    [[nodiscard]] WAVEGEMM_DEVICE RowSpan span() const {
        return bad_ ? RowSpan{0, 0} : RowSpan{first_, static_cast<int>(first_ + used_)};
    }

private:
    struct Sum {
        std::int64_t rows, stretches;
        WAVEGEMM_DEVICE Sum operator+(const Sum& more) const { return {rows + more.rows, stretches + more.stretches}; }
    };

    /// The rows of the matrices from `first` on.
    WAVEGEMM_DEVICE void read(std::uint32_t first, std::int64_t (&m)[each]) const {
        std::int32_t numbers[each + 1]{};
        if (form_ != RowForm::whole && first < count_) {
            const std::uint32_t ahead = form_ == RowForm::offsets ? 1 : 0;
#pragma unroll
            for (int i = 0; i <= each; ++i) {
                const std::uint32_t next = smaller(first + i, count_) + ahead;
                if (next > 0) numbers[i] = static_cast<std::int32_t>(row_at(rows_, next - 1));
            }
        }
#pragma unroll
        for (int i = 0; i < each; ++i) {
            m[i] = std::int64_t{numbers[i + 1]} - (form_ == RowForm::counts ? 0 : numbers[i]);
            if (form_ == RowForm::whole) m[i] = capacity_;
            if (first + i >= count_) m[i] = 0;
        }
    }

    std::uint64_t rows_;
    RowForm form_;
    int capacity_;
    std::uint32_t count_, done_ = 0;
    int first_ = 0;
    std::int64_t used_ = 0;
    bool bad_ = false;
};

/// Calls `body(first, own)` with the indices of a few rows, `Threads` apart, at a time. A row past the last repeats it.
template <int Threads, class Body>
WAVEGEMM_DEVICE void for_each_index(std::uint64_t indices, RowSpan span, Body body) {
    constexpr int at_once = 16;
    const std::uint32_t end = span.end;
#pragma unroll 1
    for (std::uint32_t first = span.first + arch::thread(); first < end; first += at_once * Threads) {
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
