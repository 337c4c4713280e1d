// The kernel that plans a routed product. It is one workgroup. If anything that it reads is out of range, the table
// that it leaves has no tiles.
#pragma once

#include "wavegemm/device/route_slot.hpp"
#include "wavegemm/device/turn.hpp"

namespace wavegemm::device::inline WAVEGEMM_TARGET {

template <int Threads>
class RoutePlanner {
    using Reader = RowReader<Threads>;
    static constexpr int first_key = Reader::lds_bytes, waves = Threads / arch::wave_size;
    using Given = RoutedProduct<first_key + 4 * Threads>;

public:
    static constexpr int lds_bytes = Given::lds_end;

    WAVEGEMM_DEVICE explicit RoutePlanner(const Launch& launch) : launch_(launch), given_(launch) {}

    WAVEGEMM_DEVICE void run() {
        const Product product = Given::product();
        const Routing routing = given_.routing();
        before_operands(launch_);
        Reader reader(routing, product.m, product.count);
#pragma unroll 1
        while (reader.has_more()) {
            const int count = reader.read_round();
            arch::sync_workgroup();
#pragma unroll 1
            for (int first = 0; first < count; first += Threads) fill_slots(first, smaller(count - first, Threads));
        }

        RowSpan span = reader.span();
        if (const int fault = reader.is_bad() ? int{bad_rows} : check_indices(span); fault != 0) {
            const std::uint64_t flag = given_.routing().fault;
            if (arch::thread() == 0 && flag != 0) arch::store(reinterpret_cast<std::byte*>(flag), fault);
            span = {0, 0};
            taken_ = {};
            slots_ = 0;
            __syncthreads();  // the entries that other threads have written are about to be replaced
        }
        if (from_last<Threads>() == 0) store_in_table(given_.in_new_table(Given::route().span()), span);
#pragma unroll 1
        for (std::uint32_t slot = slots_ + from_last<Threads>(); slot <= Given::route().slots; slot += Threads)
            write_entries(slot, taken_, no_product);
        gather_factors(span);
    }

private:
    struct Needs {
        std::uint64_t bytes;
        std::uint32_t tiles[stages];
    };

    WAVEGEMM_DEVICE static Stretch stretch(int number) {
        return load_shared_record<Stretch, false>(number * static_cast<int>(sizeof(Stretch)));
    }

    [[nodiscard]] WAVEGEMM_DEVICE Shape shape_of(const Stretch& own) const {
        const Product product = Given::product();
        return {own.m, product.n, product.k, Given::route().inputs, product.output.column_major};
    }

    [[nodiscard]] WAVEGEMM_DEVICE Sharing sharing_of(const Shape& shape) const {
        const Route route = Given::route();
        Sharing sharing = route.sharing;
        if (fits_tiles()) sharing.set_tile(even_tile(route.engine, shape));
        return sharing;
    }

    [[nodiscard]] WAVEGEMM_DEVICE bool fits_tiles() const {
        return arch::architecture == Architecture::nvidia && Given::route().engine.together > 0;
    }
    [[nodiscard]] WAVEGEMM_DEVICE Grid tile_of(Sharing sharing) const {
        return fits_tiles() ? Grid{sharing.tile_m * tile_unit, sharing.tile_n * tile_unit} : Given::route().tile;
    }

    WAVEGEMM_DEVICE void sort(int first, int count) const {
        const int self = static_cast<int>(arch::thread());
        const Stretch own = stretch(first + smaller(self, count - 1));
        const Sharing sharing = sharing_of(shape_of(own));
        const int length =
            class_of_work(shape_of(own).work_of_tile(tile_of(sharing), sharing, Given::product().output.step_count));
        const std::uint32_t key = self < count ? length * Threads + (Threads - 1 - self) : 0;
        arch::store_lds(first_key + 4 * self, key);
        arch::sync_workgroup();
        int rank = 0;
#pragma unroll 4
        for (int other = 0; other < count; other += 4) {
            const auto keys = arch::load_lds<Chunk>(first_key + 4 * other);
#pragma unroll
            for (int w = 0; w < 4; ++w) rank += keys[w] > key ? 1 : 0;
        }
        if (self < count) store_record((first + rank) * static_cast<int>(sizeof own), own);
        arch::sync_workgroup();
    }

    /// A thread takes each of `count` stretches from number `first` on.
    WAVEGEMM_DEVICE void fill_slots(int first, int count) {
        if (Given::route().sorts) sort(first, count);
        const int self = static_cast<int>(arch::thread());
        const Stretch own = stretch(first + smaller(self, count - 1));
        const Shape shape = shape_of(own);
        const Sharing sharing = sharing_of(shape);
        // Each of these returns what the slots ahead of the thread's have taken.
        const auto take = [&](auto& taken, std::int64_t need) WAVEGEMM_INLINED {
            const auto [before, total] = sum_up<Threads>(self < count ? need : 0);
            const auto start = static_cast<std::remove_reference_t<decltype(taken)>>(taken + before);
            taken += total;
            return start;
        };
        Needs start{};
        start.tiles[multiplying] = take(taken_.tiles[multiplying], shape.tiles(tile_of(sharing)) * sharing.slices);
        if (sharing.stores_sums() || sharing.reshapes_a != 0 || sharing.reshapes_b != 0) [[unlikely]] {
            const std::int64_t reshaped = shape.reshaped(sharing).bytes();
            start.tiles[reshaping] = take(taken_.tiles[reshaping], shape.tiles_to_reshape(sharing));
            start.tiles[summing] = take(taken_.tiles[summing], shape.tiles_to_sum(sharing));
            start.bytes = reshaped + take(taken_.bytes,
                                          reshaped + round_up<std::int64_t>(shape.sum_bytes(sharing) * sharing.slices,
                                                                            reshaped_step_bytes));
        }
        if (self < count) {
            write_entries(slots_ + self, start, slots_ + self);
            given_.write_slot(slots_ + self, own, sharing, Given::route().partials + start.bytes);
        }
        slots_ += count;
    }

    WAVEGEMM_DEVICE void write_entries(std::uint32_t slot, const Needs& before, std::uint32_t product) const {
#pragma unroll
        for (int stage = 0; stage < stages; ++stage) {
            arch::store(given_.in_new_table(Given::route().entries(stage) + slot * sizeof(Entry)),
                        std::bit_cast<Words<2>>(Entry{before.tiles[stage], product}));
        }
    }

    [[nodiscard]] WAVEGEMM_DEVICE int check_indices(RowSpan span) const {
        const Fusion fusion = given_.fusion();
        if ((fusion.a_rows | fusion.c_rows) == 0) return 0;
        int fault = 0;
        if (arch::count_lanes(finds_stray<Threads>(fusion.a_rows, span, fusion.a_bound)) > 0) fault |= bad_gather;
        if (arch::count_lanes(finds_stray<Threads>(fusion.c_rows, span, given_.routing().c_bound)) > 0)
            fault |= bad_scatter;
        if (const int wave = arch::wave(); arch::lane() == 0) arch::store_lds(first_key + 4 * wave, fault);
        arch::sync_workgroup();
#pragma unroll
        for (int wave = 0; wave < waves; ++wave) fault |= arch::load_lds<int>(first_key + 4 * wave);
        return arch::uniform(fault);
    }

    WAVEGEMM_DEVICE void gather_factors(RowSpan span) const {
        const auto gather = [&](const Address& from, Type type, std::uint64_t to) WAVEGEMM_INLINED {
            gather_vector<Threads>(given_.fusion().a_rows, span, type, reinterpret_cast<const std::byte*>(from.base),
                                   given_.in_scratch(to));
        };
        if (given_.fusion().a_rows == 0) return;
        if (given_.routing().scales_a) {
            const Step step = Given::step(0);
            gather(step.operand.at, step.type, Given::route().gathered_scales);
        }
        if (!given_.has_zero_points()) return;
        const WeightFactors zeros = Given::template before_steps<ZeroPoints>().of_a.array;
        if (zeros.column_stride != 0) gather(zeros.at, zeros.type, Given::route().gathered_zeros);
    }

    const Launch& launch_;
    Given given_;
    Needs taken_{};  // by the slots that are filled
    std::uint32_t slots_ = 0;
};

/// For an instance that cannot gather an A by itself. A thread copies a chunk, and a workgroup a piece of one row.
template <int Threads>
WAVEGEMM_DEVICE void gather_rows(const Launch& launch) {
    const Table table(launch);
    const Route route = arch::load_constant(table.at<Route>(launch.entries));
    const Product product = table.product(route.product);
    const std::int64_t pitch = gathered_pitch(product.k, route.inputs);
    const auto pieces = static_cast<std::uint32_t>(ceil_div<std::int64_t>(pitch, Threads * chunk_bytes));
    const std::uint32_t row = own_tile(launch) / pieces;
    const std::int64_t byte = (std::int64_t{own_tile(launch) % pieces} * Threads + arch::thread()) * chunk_bytes;
    before_operands(launch);
    const auto span = arch::load<Words<2>>(launch.scratch + route.table + route.span());
    if (row < span[0] || row >= span[1] || byte >= pitch) return;

    const int size = element_bytes(route.inputs);
    const std::byte* from = reinterpret_cast<const std::byte*>(product.a.at.base) +
                            row_at(fusion_of(table, product.output).a_rows, row) * product.a.ld * size + byte;
    const std::int64_t left = std::int64_t{product.k} * size - byte;
    Chunk chunk{};
    if (left >= chunk_bytes && allows_wide_access(from, 0, chunk_bytes)) {
        chunk = arch::load<Chunk>(from);
    } else {
#pragma unroll
        for (int b = 0; b < chunk_bytes; ++b)
            chunk[b / 4] |= std::uint32_t{arch::load<std::uint8_t>(from + smaller<std::int64_t>(b, left - 1))}
                            << b % 4 * 8;
    }
    arch::store(launch.scratch + route.gathered_a + row * pitch + byte, chunk);
}

}  // namespace wavegemm::device::inline WAVEGEMM_TARGET
