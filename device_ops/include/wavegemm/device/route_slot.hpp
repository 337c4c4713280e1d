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

/// A routed product as the host has described it. Each part is read where it is needed, as all would not fit in the
/// scalar registers.
class RoutedProduct {
public:
    WAVEGEMM_DEVICE explicit RoutedProduct(const Launch& launch)
        : launch_(launch), route_(Table(launch).at<Route>(launch.entries)) {}

    [[nodiscard]] WAVEGEMM_DEVICE Table table() const { return Table(launch_); }
    [[nodiscard]] WAVEGEMM_DEVICE Route route() const { return arch::load_constant(route_ + arch::afresh(0)); }
    [[nodiscard]] WAVEGEMM_DEVICE Product product() const { return table().product(route().product); }
    [[nodiscard]] WAVEGEMM_DEVICE Fusion fusion() const { return arch::load_constant(after_steps<Fusion>(0)); }
    [[nodiscard]] WAVEGEMM_DEVICE Routing routing() const {
        return arch::load_constant(after_steps<Routing>(sizeof(Fusion)));
    }
    [[nodiscard]] WAVEGEMM_DEVICE Step step(int number) const {
        return arch::load_constant(table().at<Step>(product().output.steps) + number);
    }
    /// Its Dequantization or ZeroPoints.
    template <class Record>
    [[nodiscard]] WAVEGEMM_DEVICE Record before_steps() const {
        return arch::load_constant(table().at<Record>(product().output.steps) - 1);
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
    [[nodiscard]] WAVEGEMM_DEVICE const Record* after_steps(std::uint64_t more) const {
        const Output output = product().output;
        return table().at<Record>(output.steps + output.step_count * sizeof(Step) + more);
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
    const Route* route_;
};

}  // namespace wavegemm::device::inline WAVEGEMM_TARGET
