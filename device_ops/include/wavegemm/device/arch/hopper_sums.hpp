// Hopper's matrix instruction for a group of four waves, which reads its operands from LDS, or X from registers.
#pragma once

#include "wavegemm/device/arch/hopper.hpp"
#include "wavegemm/device/atom.hpp"

namespace wavegemm::device::inline WAVEGEMM_TARGET::hopper {

/// Operands lie in boxes of this kind. One holds a step of 64 rows, whether its lines run along K or across.
using OperandBox = Box<64>;

/// All that the instruction must know when it is compiled. X gives the lines of C, and Y their positions.
struct Form {
    int width;  // the positions that it multiplies
    bool x_along_k, y_along_k;
    bool x_is_b;
};

inline constexpr int wave_lines = 16;

/// A lane's sums of 64 lines of up to 256 positions. A wave's lines are laid out as in a row of mma.sync atoms. Sums
/// that no form names take no registers.
template <Inputs In>
class GroupSums {
    static constexpr int bytes = 32,
                         lines = bytes / element_bytes(In) * OperandBox::row_bytes;  // of K in one instruction

public:
    /// Starts to add one step of the boxes at these LDS offsets. Returns when the step before has finished.
    template <Form F>
    WAVEGEMM_DEVICE void multiply(int x, int y) {
        const std::uint64_t of_x = descriptor(x);
        const std::uint64_t of_y = descriptor(y);
        asm volatile("wgmma.fence.sync.aligned;" ::: "memory");
#pragma unroll
        for (int i = 0; i < OperandBox::row_bytes / bytes; ++i) {
            issue<F>(of_x + i * (F.x_along_k ? bytes : lines) / chunk_bytes,
                     of_y + i * (F.y_along_k ? bytes : lines) / chunk_bytes);
        }
        asm volatile("wgmma.commit_group.sync.aligned; wgmma.wait_group.sync.aligned 1;" ::: "memory");
    }

    /// The same with X in registers, and Y along K. It does not wait, and X is in use until finish().
    template <Form F>
    WAVEGEMM_DEVICE void multiply(const Chunk (&x)[4], int y) {
        const std::uint64_t of_y = descriptor(y);
        asm volatile("wgmma.fence.sync.aligned;" ::: "memory");
#pragma unroll
        for (int i = 0; i < 4; ++i) issue<F>(x[i], of_y + i * bytes / chunk_bytes);
        asm volatile("wgmma.commit_group.sync.aligned;" ::: "memory");
    }

    /// Call before reading the sums.
    WAVEGEMM_DEVICE void finish() {
        asm volatile("wgmma.wait_group.sync.aligned 0;" ::: "memory");
#pragma unroll
        for (Sum<In>& sum : sums_) {
            // NOLINTNEXTLINE(bugprone-branch-clone): the check does not read assembly
            if constexpr (is_integer(In)) {
                asm volatile("" : "+r"(sum));
            } else {
                asm volatile("" : "+f"(sum));
            }
        }
    }

    /// The lane's two sums among the eight positions around `position`, in its upper or its `lower` line.
    [[nodiscard]] WAVEGEMM_DEVICE Vector<Sum<In>, 2> pair(int position, int lower) const {
        return {sums_[position / 8 * 4 + 2 * lower], sums_[position / 8 * 4 + 2 * lower + 1]};
    }

private:
    WAVEGEMM_DEVICE static std::uint64_t descriptor(int start) {
        constexpr std::uint64_t permuted = std::uint64_t{1} << 62,
                                eight_lines = std::uint64_t{8 * OperandBox::row_bytes / chunk_bytes} << 32;
        constexpr std::uint32_t next_box = OperandBox::bytes / chunk_bytes << 16;
        return permuted | eight_lines | (next_box + (arch::lds_origin() + start) % (1U << 18) / chunk_bytes);
    }

    // Every form is given all the sums, and names those of its width.
    template <Form F, class X>
    WAVEGEMM_DEVICE void issue(const X& x, std::uint64_t y) {
#define WAVEGEMM_32 "%0, %1, %2, %3, %4, %5, %6, %7, %8, %9, %10, %11, %12, %13, %14, %15"
#define WAVEGEMM_64 WAVEGEMM_32 ", %16, %17, %18, %19, %20, %21, %22, %23, %24, %25, %26, %27, %28, %29, %30, %31"
#define WAVEGEMM_96 WAVEGEMM_64 ", %32, %33, %34, %35, %36, %37, %38, %39, %40, %41, %42, %43, %44, %45, %46, %47"
#define WAVEGEMM_128 WAVEGEMM_96 ", %48, %49, %50, %51, %52, %53, %54, %55, %56, %57, %58, %59, %60, %61, %62, %63"
#define WAVEGEMM_160 WAVEGEMM_128 ", %64, %65, %66, %67, %68, %69, %70, %71, %72, %73, %74, %75, %76, %77, %78, %79"
#define WAVEGEMM_192 WAVEGEMM_160 ", %80, %81, %82, %83, %84, %85, %86, %87, %88, %89, %90, %91, %92, %93, %94, %95"
#define WAVEGEMM_224 \
    WAVEGEMM_192 ", %96, %97, %98, %99, %100, %101, %102, %103, %104, %105, %106, %107, %108, %109, %110, %111"
#define WAVEGEMM_256 \
    WAVEGEMM_224 ", %112, %113, %114, %115, %116, %117, %118, %119, %120, %121, %122, %123, %124, %125, %126, %127"
#define WAVEGEMM_BY_4(as, i) as(sums_[i]), as(sums_[(i) + 1]), as(sums_[(i) + 2]), as(sums_[(i) + 3])
#define WAVEGEMM_BY_16(as, i) \
    WAVEGEMM_BY_4(as, i), WAVEGEMM_BY_4(as, (i) + 4), WAVEGEMM_BY_4(as, (i) + 8), WAVEGEMM_BY_4(as, (i) + 12)
#define WAVEGEMM_BY_64(as, i) \
    WAVEGEMM_BY_16(as, i), WAVEGEMM_BY_16(as, (i) + 16), WAVEGEMM_BY_16(as, (i) + 32), WAVEGEMM_BY_16(as, (i) + 48)
#define WAVEGEMM_WIDTH(n, types, as, tail, ...)                                                    \
    if constexpr (F.width == (n)) {                                                                \
        asm volatile("wgmma.mma_async.sync.aligned.m64n" #n types " {" WAVEGEMM_##n "}, " tail ";" \
                     : WAVEGEMM_BY_64(as, 0), WAVEGEMM_BY_64(as, 64)                               \
                     : "l"(y), "n"(F.x_along_k ? 0 : 1), "n"(F.y_along_k ? 0 : 1), __VA_ARGS__);   \
    }
#define WAVEGEMM_INTEGERS(types) WAVEGEMM_WGMMA("k32.s32." types, "+r", "%131, %128, 1", "l"(x))
#define WAVEGEMM_FLOATS(types)                                                                                        \
    if constexpr (has_nibbles(In)) {                                                                                  \
        WAVEGEMM_WGMMA("k16.f32." types, "+f", "{%131, %132, %133, %134}, %128, 1, 1, 1, %130", "r"(x[0]), "r"(x[1]), \
                       "r"(x[2]), "r"(x[3]))                                                                          \
    } else {                                                                                                          \
        WAVEGEMM_WGMMA("k16.f32." types, "+f", "%131, %128, 1, 1, 1, %129, %130", "l"(x))                             \
    }
#define WAVEGEMM_WGMMA(...)          \
    WAVEGEMM_WIDTH(32, __VA_ARGS__)  \
    WAVEGEMM_WIDTH(64, __VA_ARGS__)  \
    WAVEGEMM_WIDTH(96, __VA_ARGS__)  \
    WAVEGEMM_WIDTH(128, __VA_ARGS__) \
    WAVEGEMM_WIDTH(160, __VA_ARGS__) \
    WAVEGEMM_WIDTH(192, __VA_ARGS__) \
    WAVEGEMM_WIDTH(224, __VA_ARGS__) \
    WAVEGEMM_WIDTH(256, __VA_ARGS__)
        // NOLINTNEXTLINE(bugprone-branch-clone): the check does not read assembly
        if constexpr (In == Inputs::s8) {
            WAVEGEMM_INTEGERS("s8.s8")
        } else if constexpr (In == Inputs::u8_s8 && F.x_is_b) {
            WAVEGEMM_INTEGERS("s8.u8")
        } else if constexpr (In == Inputs::u8_s8) {
            WAVEGEMM_INTEGERS("u8.s8")
        } else if constexpr (is_f16(In)) {
            WAVEGEMM_FLOATS("f16.f16")
        } else {
            static_assert(element_bytes(In) == 2);
            WAVEGEMM_FLOATS("bf16.bf16")
        }
#undef WAVEGEMM_WGMMA
#undef WAVEGEMM_FLOATS
#undef WAVEGEMM_INTEGERS
#undef WAVEGEMM_WIDTH
#undef WAVEGEMM_BY_64
#undef WAVEGEMM_BY_16
#undef WAVEGEMM_BY_4
#undef WAVEGEMM_256
#undef WAVEGEMM_224
#undef WAVEGEMM_192
#undef WAVEGEMM_160
#undef WAVEGEMM_128
#undef WAVEGEMM_96
#undef WAVEGEMM_64
#undef WAVEGEMM_32
    }

    Sum<In> sums_[128]{};
};

}  // namespace wavegemm::device::inline WAVEGEMM_TARGET::hopper
