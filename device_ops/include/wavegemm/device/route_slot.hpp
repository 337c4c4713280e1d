// Makes one matrix of a routed product into a product of its own, in a slot of the new table.
#pragma once

#include "wavegemm/device/route_rows.hpp"

namespace wavegemm::device::inline WAVEGEMM_TARGET {

template <class Record>
WAVEGEMM_DEVICE void store_in_table(std::byte* address, const Record& record) {
    const auto chunks = __builtin_bit_cast(ChunksOf<Record>, record);
#pragma unroll
    for (std::size_t i = 0; i < chunks.size(); ++i) arch::store(address + i * sizeof(Chunk), chunks[i]);
}

/// A routed product as the host has described it. It waits in LDS from `First` on, and each part is read where it is
/// needed.
template <int First>
class RoutedProduct {
    static constexpr int product_at = First + sizeof(Route), extras_at = product_at + sizeof(Product);
    static constexpr int steps_at = extras_at + larger(sizeof(Dequantization), sizeof(ZeroPoints));

public:
    static constexpr int lds_end = steps_at + most_steps * sizeof(Step) + sizeof(Fusion) + sizeof(Routing);

    /// All threads of the workgroup make one.
    WAVEGEMM_DEVICE explicit RoutedProduct(const Launch& launch) : launch_(launch) {
        const auto copy = [&](int lds, std::uint64_t offset, std::size_t bytes) {
            const std::uint32_t at = arch::thread() * chunk_bytes;
            if (at < bytes)
                arch::store_lds(lds + static_cast<int>(at),
                                arch::load_constant(table().template at<Chunk>(offset + at)));
        };
        const Route given = arch::load_constant(table().template at<Route>(launch.entries));
        const Output output = table().product(given.product).output;
        copy(First, launch.entries, sizeof(Route));
        copy(product_at, given.product * sizeof(Product), sizeof(Product));
        copy(steps_at - static_cast<int>(given.steps_at), output.steps - given.steps_at,
             given.extra_bytes + sizeof(Routing));
        fusion_at_ = steps_at + output.step_count * static_cast<int>(sizeof(Step));
        arch::sync_workgroup();
    }

    [[nodiscard]] WAVEGEMM_DEVICE Table table() const { return Table(launch_); }
    [[nodiscard]] WAVEGEMM_DEVICE static Route route() { return read<Route>(First); }
    [[nodiscard]] WAVEGEMM_DEVICE static Product product() { return read<Product>(product_at); }
    [[nodiscard]] WAVEGEMM_DEVICE Fusion fusion() const { return read<Fusion>(fusion_at_); }
    [[nodiscard]] WAVEGEMM_DEVICE Routing routing() const {
        return read<Routing>(fusion_at_ + static_cast<int>(sizeof(Fusion)));
    }
    [[nodiscard]] WAVEGEMM_DEVICE static Step step(int number) {
        return read<Step>(steps_at + number * static_cast<int>(sizeof(Step)));
    }
    /// Its Dequantization or ZeroPoints.
    template <class Record>
    [[nodiscard]] WAVEGEMM_DEVICE static Record before_steps() {
        return read<Record>(steps_at - static_cast<int>(sizeof(Record)));
    }

    [[nodiscard]] WAVEGEMM_DEVICE std::byte* in_scratch(std::uint64_t offset) const { return launch_.scratch + offset; }
    [[nodiscard]] WAVEGEMM_DEVICE std::byte* in_new_table(std::uint64_t offset) const {
        return in_scratch(route().table + offset);
    }

    [[nodiscard]] WAVEGEMM_DEVICE bool has_zero_points() const {
        return route().inputs == Inputs::with_zero_points && product().k > 0;
    }

    /// `partials` is as in a Product.
    WAVEGEMM_DEVICE void write_slot(std::uint32_t slot, const Stretch& own, Sharing sharing,
                                    std::uint64_t partials) const {
        const std::uint64_t steps = route().extras(slot) + route().steps_at;
        write_product(slot, own, sharing, partials, steps);
        write_factors(own, in_new_table(steps));
        const int count = product().output.step_count;
#pragma unroll 1
        for (int s = 0; s < count; ++s) store_in_table(in_new_table(steps + s * sizeof(Step)), own_step(s, own));

        Fusion made = fusion();
        made.a_rows = made.a_rows == 0 || route().gathers_first ? 0 : made.a_rows + std::uint64_t{4} * own.first_row;
        made.c_rows = made.c_rows == 0 ? 0 : made.c_rows + std::uint64_t{4} * own.first_row;
        store_in_table(in_new_table(steps + count * sizeof(Step)), made);
    }

private:
    template <class Record>
    WAVEGEMM_DEVICE static Record read(int lds) {
        return load_shared_record<Record>(lds);
    }

    [[nodiscard]] WAVEGEMM_DEVICE Address of_matrix(const Address& at, const Stretch& own) const {
        return {reinterpret_cast<std::uint64_t>(table().resolve(at, own.matrix)), 0};
    }

    /// Of a stack at `base` whose rows are so many bytes apart.
    WAVEGEMM_DEVICE static Address of_rows(std::uint64_t base, std::int64_t apart, const Stretch& own) {
        return {base + own.first_row * apart, 0};
    }

    /// Of a vector by row of A, which has a copy at `gathered` if A is gathered.
    [[nodiscard]] WAVEGEMM_DEVICE Address like_a(const Address& at, Type type, std::uint64_t gathered,
                                                 const Stretch& own) const {
        return of_rows(fusion().a_rows != 0 ? reinterpret_cast<std::uint64_t>(in_scratch(gathered)) : at.base,
                       size_of(type), own);
    }

    [[nodiscard]] WAVEGEMM_DEVICE Address like_c(const Matrix& x, Type type, const Stretch& own) const {
        const std::int64_t apart = (product().output.column_major ? 1 : x.ld) * size_of(type);
        return of_rows(x.at.base, fusion().c_rows != 0 ? 0 : apart, own);
    }

    WAVEGEMM_DEVICE void write_product(std::uint32_t slot, const Stretch& own, Sharing sharing, std::uint64_t partials,
                                       std::uint64_t steps) const {
        Product made = product();
        const int size = element_bytes(route().inputs);
        bool stacked = fusion().a_rows == 0;
        if (route().gathers_first) {
            made.a.at.base = reinterpret_cast<std::uint64_t>(in_scratch(route().gathered_a));
            made.a.ld = gathered_pitch(made.k, route().inputs) >> size / 2;
            stacked = true;
        }
        made.a.at = of_rows(made.a.at.base, stacked ? (made.a_along_k ? made.a.ld : 1) * size : 0, own);
        made.b.at = of_matrix(made.b.at, own);
        made.output.c.at = like_c(made.output.c, made.output.type, own);
        made.output.steps = steps;
        made.m = own.m;
        made.count = 1;
        made.sharing = sharing;
        made.partials = partials;
        store_in_table(in_new_table(slot * sizeof(Product)), made);
    }

    WAVEGEMM_DEVICE void write_factors(const Stretch& own, std::byte* steps) const {
        if (has_zero_points()) {
            auto made = before_steps<ZeroPoints>();
            WeightFactors& of_a = made.of_a.array;
            of_a.at = of_a.column_stride != 0 ? like_a(of_a.at, of_a.type, route().gathered_zeros, own)
                                              : of_matrix(of_a.at, own);
            made.of_b.array.at = of_matrix(made.of_b.array.at, own);
            store_in_table(steps - sizeof made, made);
        } else if (route().steps_at > 0) {
            auto made = before_steps<Dequantization>();
            made.scale.at = of_matrix(made.scale.at, own);
            made.second.at = of_matrix(made.second.at, own);
            store_in_table(steps - sizeof made, made);
        }
    }

    [[nodiscard]] WAVEGEMM_DEVICE Step own_step(int number, const Stretch& own) const {
        Step made = step(number);
        Address& at = made.operand.at;
        if (made.form == Step::Form::matrix) {
            at = like_c(made.operand, made.type, own);
        } else if (number == 0 && routing().scales_a) {
            at = like_a(at, made.type, route().gathered_scales, own);
        } else if (made.form == (product().output.column_major ? Step::Form::by_position : Step::Form::by_line)) {
            at = of_rows(at.base, size_of(made.type), own);
        } else {
            at = of_matrix(at, own);
        }
        return made;
    }

    const Launch& launch_;
    int fusion_at_ = 0;
};

}  // namespace wavegemm::device::inline WAVEGEMM_TARGET
