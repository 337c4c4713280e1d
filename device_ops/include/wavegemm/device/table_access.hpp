// Reading the work table in a kernel.
#pragma once

#include <array>

#include "wavegemm/device/fusion.hpp"
#include "wavegemm/device/quotients.hpp"
#include "wavegemm/device/work_table.hpp"

namespace wavegemm::device::inline WAVEGEMM_TARGET {

struct Table {
    const std::byte* start;

    WAVEGEMM_DEVICE explicit Table(const Launch& launch)
        : start(launch.table != nullptr ? launch.table : arch::argument_address(launch)->inline_table.data()) {}

    [[nodiscard]] WAVEGEMM_DEVICE Product product(std::uint32_t index) const {
        return arch::load_constant(at<Product>(0) + index);
    }

    template <class T>
    [[nodiscard]] WAVEGEMM_DEVICE const T* at(std::uint64_t offset) const {
        return reinterpret_cast<const T*>(start + offset);
    }

    /// If `matrix` differs `ByLane`, an array is read by a vector load, which must not make a stride wait too.
    template <bool ByLane = false>
    [[nodiscard]] WAVEGEMM_DEVICE std::byte* resolve(const Address& address, std::uint32_t matrix) const {
        std::uint64_t result = address.base + matrix * static_cast<std::uint64_t>(address.stride);
        if (address.stride <= Address::array_in_table) {
            const std::uint64_t origin =
                address.stride == Address::array_in_table ? reinterpret_cast<std::uint64_t>(start) : 0;
            result = arch::load_constant(reinterpret_cast<const std::uint64_t*>(origin + address.base) + matrix);
            if constexpr (ByLane && arch::counts_loads) arch::await(result);
        }
        return reinterpret_cast<std::byte*>(result);
    }
};

/// All zeros if it has none.
WAVEGEMM_DEVICE Fusion fusion_of(const Table& table, const Output& output) {
    if (!output.fused) return {};
    return arch::load_constant(table.at<Fusion>(output.steps + output.step_count * sizeof(Step)));
}

/// Of the user's array of s32 at that address.
WAVEGEMM_DEVICE std::uint32_t row_at(std::uint64_t rows, std::uint32_t index) {
    return arch::load<std::uint32_t>(reinterpret_cast<const std::byte*>(rows + std::uint64_t{4} * index));
}

/// What one workgroup has to do: tile `tile` of a product, counted through all of the product's matrices.
struct Work {
    std::uint32_t product, tile;
};

/// Each round of the search probes one entry a lane, so a few thousand entries take two or three dependent reads.
WAVEGEMM_DEVICE Work find_work(const Launch& launch, std::uint32_t tile) {
    const auto* entries = Table(launch).at<Entry>(launch.entries);
    for (std::uint32_t count = launch.entry_count; count > 1;) {
        const std::uint32_t stride = (count + arch::wave_size - 1) / arch::wave_size;
        const std::uint32_t probe = arch::lane() * stride;
        const bool begun = probe < count && arch::load_constant(&entries[probe].first_tile) <= tile;
        const std::uint32_t passed = (arch::count_lanes(begun) - 1) * stride;
        entries += passed;
        count = smaller(stride, count - passed);
    }
    const Entry entry = arch::load_constant(entries);
    return {.product = entry.product, .tile = tile - entry.first_tile};
}

WAVEGEMM_DEVICE std::uint32_t own_tile(const Launch& launch) { return launch.first_tile + arch::workgroup(); }
/// Those of the grid's tiles that exist.
WAVEGEMM_DEVICE std::uint32_t tile_count(const Launch& launch) {
    if (!launch.routed) return launch.tile_count;
    const auto* last = Table(launch).at<Entry>(launch.entries) + (launch.entry_count - 1);
    return smaller(larger(arch::load_constant(&last->first_tile), launch.first_tile) - launch.first_tile,
                   launch.tile_count);
}

WAVEGEMM_DEVICE Work find_work(const Launch& launch) { return find_work(launch, own_tile(launch)); }

/// The same for one lane's own tile. Each round probes several entries at once.
WAVEGEMM_DEVICE Work find_own_work(const Launch& launch, std::uint32_t tile) {
    constexpr std::uint32_t ways = 16;
    const auto* entries = Table(launch).at<Entry>(launch.entries);
#pragma unroll 1
    for (std::uint32_t count = launch.entry_count; count > 1;) {
        const std::uint32_t stride = (count + ways - 1) / ways;
        std::uint32_t passed = 0;
#pragma unroll
        for (std::uint32_t way = 1; way < ways; ++way) {
            const std::uint32_t probe = smaller(way * stride, count - 1);
            if (arch::load_constant(&entries[probe].first_tile) <= tile) passed = probe;
        }
        entries += passed;
        count = smaller(stride, count - passed);
    }
    const Entry entry = arch::load_constant(entries);
    return {.product = entry.product, .tile = tile - entry.first_tile};
}

template <class Record>
using ChunksOf = std::array<Chunk, sizeof(Record) / sizeof(Chunk)>;

/// nvcc has std::bit_cast of a pointer only on the host.
template <class Record>
WAVEGEMM_DEVICE void store_record(int lds, const Record& record) {
    const auto chunks = __builtin_bit_cast(ChunksOf<Record>, record);
#pragma unroll
    for (std::size_t i = 0; i < chunks.size(); ++i)
        arch::store_lds(lds + static_cast<int>(i * sizeof(Chunk)), chunks[i]);
}

/// All lanes read the same one, on AMD into `Scalar` registers. Only the parts that are used cost anything.
template <class Record, bool Scalar = true>
WAVEGEMM_DEVICE Record load_shared_record(int lds) {
    ChunksOf<Record> chunks;
#pragma unroll
    for (std::size_t i = 0; i < chunks.size(); ++i) {
        chunks[i] = arch::load_lds<Chunk>(lds + static_cast<int>(i * sizeof(Chunk)));
#pragma unroll
        for (int w = 0; w < (Scalar ? 4 : 0); ++w) chunks[i][w] = arch::uniform(static_cast<int>(chunks[i][w]));
    }
    return __builtin_bit_cast(Record, chunks);
}

}  // namespace wavegemm::device::inline WAVEGEMM_TARGET
