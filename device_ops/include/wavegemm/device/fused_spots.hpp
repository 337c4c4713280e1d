// Spots in a product that has a Fusion. They count the product's own rows, and its columns pair by pair.
#pragma once

#include "wavegemm/device/fusion.hpp"
#include "wavegemm/device/spots.hpp"
#include "wavegemm/device/table_access.hpp"

namespace wavegemm::device::inline WAVEGEMM_TARGET {

/// The part of a Fusion that the epilogue needs, which it keeps out of the scalar registers.
class FusedC {
public:
    FusedC() = default;
    WAVEGEMM_DEVICE FusedC(const Table& table, const Output& output) {
        const Fusion fusion = fusion_of(table, output);
        rows_ = arch::opaque(fusion.c_rows);
        half_ = arch::in_vector(fusion.half);
        form_ = arch::in_vector((fusion.gated ? 1 : 0) | (fusion.c_rows != 0 ? 2 : 0));
    }

    [[nodiscard]] WAVEGEMM_DEVICE bool is_plain() const { return arch::afresh(form_) == 0; }
    [[nodiscard]] WAVEGEMM_DEVICE bool is_gated() const { return (arch::afresh(form_) & 1) != 0; }
    [[nodiscard]] WAVEGEMM_DEVICE bool scatters() const { return (arch::afresh(form_) & 2) != 0; }
    [[nodiscard]] WAVEGEMM_DEVICE bool has_halves() const { return arch::afresh(half_) != 0; }

    [[nodiscard]] WAVEGEMM_DEVICE std::uint32_t column(std::uint32_t own) const { return unpaired(own, half_); }

    /// Where the product's rows `own(i)` lie in C.
    template <int N, class Own>
    WAVEGEMM_DEVICE void find_rows(std::uint32_t (&rows)[N], Own own) const {
#pragma unroll
        for (int i = 0; i < N; ++i) rows[i] = own(i);
        if (!scatters()) return;
#pragma unroll
        for (std::uint32_t& row : rows) row = row_at(rows_, row);
    }

private:
    std::uint64_t rows_ = 0;
    int half_ = 0, form_ = 0;
};

/// For a kernel that takes no Fusion.
struct PlainC {
    WAVEGEMM_DEVICE PlainC(const Table& /*table*/, const Output& /*output*/) {}
    PlainC() = default;
};

template <Lattice L>
struct FusedSpots : Spots<L> {
    using Base = Spots<L>;
    using Base::crossed, Base::first, Base::last, Base::lines, Base::spot, Base::width;

    const FusedC& fusion;

    WAVEGEMM_DEVICE void load_by_position(const std::byte* elements, Type type, bool scalar,
                                          std::uint32_t (&bits)[width]) const {
        if (crossed || scalar || !fusion.has_halves()) {
            Base::load_by_position(elements, type, scalar, bits);
        } else {
            load_columns(elements, type, bits, [&](int i) { return position(i); });
        }
    }

    WAVEGEMM_DEVICE void load_by_line(const std::byte* elements, Type type, std::uint32_t (&bits)[lines]) const {
        if (crossed) {
            load_columns(elements, type, bits, [&](int l) { return line(l); });
        } else {
            Base::load_by_line(elements, type, bits);
        }
    }

    /// A matrix lies as C does. A gated product reads none.
    WAVEGEMM_DEVICE void load_matrix(const std::byte* elements, std::int64_t ld, Type type,
                                     std::uint32_t (&bits)[lines * width]) const {
        if (crossed) {
            std::uint32_t rows[width];
            fusion.find_rows(rows, [&](int i) { return position(i); });
            with_size(type, [&](auto bytes) {
#pragma unroll
                for (int v = 0; v < lines * width; ++v)
                    bits[v] = load_high<bytes>(elements + (rows[v % width] * ld + line(v / width)) * bytes);
            });
            return;
        }
        std::uint32_t rows[lines];
        fusion.find_rows(rows, [&](int l) { return line(l); });
        with_size(type, [&](auto bytes) {
            const std::int64_t pitch = arch::opaque(ld) * bytes;
            if (Base::template whole<bytes>(elements, ld)) {
#pragma unroll
                for (int l = 0; l < lines; ++l)
                    Base::template load_runs<bytes>(elements + rows[l] * pitch, bits + l * width);
            } else {
#pragma unroll
                for (int v = 0; v < lines * width; ++v)
                    bits[v] = load_high<bytes>(elements + rows[v / width] * pitch + std::uint64_t{position(v)} * bytes);
            }
        });
    }

    /// Leaves `activate(gate) * up` in place of each pair's gate. If the spots are crossed, a pair is in two lanes: the
    /// one with the gates then makes the results of their upper lines, and the other those of their lower ones. Both
    /// leave them in their upper line.
    template <class Activate>
    WAVEGEMM_DEVICE void gate(float (&x)[lines * width], Activate activate) const {
        constexpr int pairs = lines * width / 2;
        // A branch here would cost nvcc its knowledge that the lanes stay together.
        const auto either = [has_ups = arch::opaque(-(first.line & 1))](float with_gates, float with_ups) {
            return std::bit_cast<float>((std::bit_cast<int>(with_gates) & ~has_ups) |
                                        (std::bit_cast<int>(with_ups) & has_ups));
        };
#pragma unroll
        for (int p = 0; p < pairs; ++p) {
            if (crossed) {
                const auto given = std::bit_cast<int>(either(x[pairs + p], x[p]));
                const auto got = std::bit_cast<float>(arch::from_lane(given, arch::lane() ^ 4));
                x[p] = x[pairs + p] = activate(either(x[p], got)) * either(got, x[pairs + p]);
            } else {
                x[2 * p] = x[2 * p + 1] = activate(x[2 * p]) * x[2 * p + 1];
            }
        }
    }

    /// For a lattice of one quad a line, which `quad(i)` makes from the lane's values from i on.
    template <int Bytes, class MakeQuad>
    WAVEGEMM_DEVICE void store_quads(std::byte* c, std::int64_t ld, MakeQuad quad) const {
        std::uint32_t rows[lines];
        fusion.find_rows(rows, [&](int l) { return line(l); });
        const auto store = [&]<int Apart>() {
            constexpr int count = 4 / Apart;
            const bool whole = last.position % 4 == 3 && allows_wide_access(c, ld * Bytes, count * Bytes);
            const std::int64_t pitch = arch::opaque(ld) * Bytes;
            const auto each_line = [&](auto body) {
#pragma unroll
                for (int l = 0; l < lines; ++l) {
                    const int more = first.line + spot(4 * l).line <= last.line ? last.position - first.position : -1;
                    body(c + rows[l] * pitch + std::int64_t{first.position / Apart} * Bytes, quad(4 * l),
                         arch::in_vector(more));
                }
            };
            if (whole) {
                each_line([](std::byte* to, const Quad<Bytes>& four, int more) {
                    arch::store_if(more >= 0, to, every<Apart, Bytes>(four));
                });
                return;
            }
            each_line([](std::byte* to, const Quad<Bytes>& four, int more) {
#pragma unroll
                for (int e = 0; e < count; ++e)
                    arch::store_if(e * Apart <= more, to + e * Bytes,
                                   static_cast<Unsigned<Bytes>>(element_of<Bytes>(four, e * Apart)));
            });
        };
        fusion.is_gated() ? store.template operator()<2>() : store.template operator()<1>();
    }

private:
    /// A place past the end repeats the last.
    [[nodiscard]] WAVEGEMM_DEVICE std::uint32_t line(int l) const {
        return smaller(first.line + spot(l * width).line, last.line);
    }
    [[nodiscard]] WAVEGEMM_DEVICE std::uint32_t position(int v) const {
        return smaller(first.position + spot(v).position, last.position);
    }

    template <int N, class Own>
    WAVEGEMM_DEVICE void load_columns(const std::byte* elements, Type type, std::uint32_t (&bits)[N], Own own) const {
        with_size(type, [&](auto bytes) {
#pragma unroll
            for (int i = 0; i < N; ++i)
                bits[i] = load_high<bytes>(elements + std::uint64_t{fusion.column(own(i))} * bytes);
        });
    }

    /// Every element of a quad, or every second.
    template <int Apart, int Bytes>
    WAVEGEMM_DEVICE static Piece<4 / Apart * Bytes> every(const Quad<Bytes>& four) {
        if constexpr (Apart == 1) {
            return four;
        } else if constexpr (Bytes == 4) {
            return Words<2>{four[0], four[2]};
        } else if constexpr (Bytes == 2) {
            return join_halves(four[0], four[1], false);
        } else {
            return static_cast<std::uint16_t>(arch::pick_bytes<0, 2, 0, 0>(four, 0));
        }
    }
};

template <Lattice L>
WAVEGEMM_DEVICE FusedSpots<L> in_c(const Spots<L>& spots, const FusedC& fusion) {
    return {spots, fusion};
}
template <Lattice L>
WAVEGEMM_DEVICE Spots<L> in_c(const Spots<L>& spots, const PlainC& /*fusion*/) {
    return spots;
}

template <bool Fuses>
using FormOfC = std::conditional_t<Fuses, FusedC, PlainC>;

}  // namespace wavegemm::device::inline WAVEGEMM_TARGET
