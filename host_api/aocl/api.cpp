// The AOCL-DLP entry points.
#include <algorithm>
#include <cstdio>
#include <string_view>

#include "aocl_dlp.h"
#include "host_api/aocl/call.hpp"
#include "host_api/aocl/in_place.hpp"
#include "host_api/reused.hpp"
#include "host_api/storage.hpp"
#include "wavegemm/aocl_stream.h"

static_assert(sizeof(dlp_metadata_t) == 152);

namespace wavegemm::aocl {
namespace {

thread_local Ordering ordering;

template <class T>
constexpr wavegemm_type type_of() {
    if constexpr (std::is_same_v<T, float>) return WAVEGEMM_F32;
    if constexpr (std::is_same_v<T, bfloat16>) return WAVEGEMM_BF16;
    if constexpr (std::is_same_v<T, float16>) return WAVEGEMM_F16;
    if constexpr (std::is_same_v<T, std::int32_t>) return WAVEGEMM_S32;
    return std::is_same_v<T, std::int8_t> ? WAVEGEMM_S8 : WAVEGEMM_U8;
}

/// Beside a bf16 A, a byte of B holds two 4-bit values.
template <class A, class B>
constexpr wavegemm_type type_of_b() {
    if constexpr (sizeof(A) == sizeof(B)) return type_of<B>();
    return std::is_signed_v<B> ? WAVEGEMM_S4 : WAVEGEMM_U4;
}

/// Runs `body`, and returns the code of what it throws after printing the message.
template <class Body>
dlp_clsc_err_t guarded(const char* entry, Body body) noexcept {
    const auto report = [entry](dlp_clsc_err_t code, const char* message) {
        std::fprintf(stderr, "wavegemm: %s: %s\n", entry, message);
        return code;
    };
    try {
        body();
        return DLP_CLSC_SUCCESS;
    } catch (const Fault& fault) {
        return report(fault.code, fault.message.c_str());
    } catch (const std::bad_alloc&) {
        return report(DLP_CLSC_FAILURE, "the host is out of memory");
    } catch (const std::exception& failure) {
        return report(DLP_CLSC_FAILURE, failure.what());
    }
}

void set_code(dlp_metadata_t* metadata, dlp_clsc_err_t code) {
    if (metadata != nullptr) metadata->error_hndl.error_code = code;
}

void batch_gemm(const char* entry, const Types& types, const Arguments& arguments) noexcept {
    if (arguments.group_count <= 0) return;
    std::size_t done = 0;
    const dlp_clsc_err_t code = guarded(entry, [&] {
        check_arrays(arguments);
        const host::Reused<Call> call;
        if (run_in_place(types, arguments, *call, ordering)) {
            done = arguments.group_count;
            return;
        }
        translate_valid(types, arguments, *call);
        run_groups(call->groups, ordering, done);
        if (call->fault) throw Fault(*call->fault);
    });
    if (arguments.metadata == nullptr) return;

    // Groups may share one metadata, so the bad group's code is written last. A count past the limit is not to be
    // trusted with more than the first.
    const std::size_t count = arguments.group_count <= WAVEGEMM_MAX_GROUPS ? arguments.group_count : 1;
    for (std::size_t g = 0; g < count; ++g)
        set_code(arguments.metadata[g], g < done ? DLP_CLSC_SUCCESS : DLP_CLSC_FAILURE);
    if (done < count) set_code(arguments.metadata[done], code);
}

void check_matrix_type(char mat_type) {
    if (mat_type == 'A' || mat_type == 'a') throw Fault{DLP_CLSC_NOT_SUPPORTED, "A cannot be reordered"};
    if (std::string_view("BbWw").find(mat_type) == std::string_view::npos) {
        throw Fault{DLP_CLSC_INVALID_MATRIX_TYPE, "mat_type must be 'B' or 'W'"};
    }
}

/// Reordering no matrices checks all but the pointers.
void check_layout(wavegemm_order order, const wavegemm_matrix& b, md_t k, md_t n) {
    if (const wavegemm_status status = wavegemm_reorder(order, &b, k, n, 0, nullptr, nullptr))
        throw native_fault(status);
}

/// A B with no padding and no address yet, once its letters and sizes have passed their checks.
wavegemm_matrix tight_b(wavegemm_type type, wavegemm_order order, char trans, md_t k, md_t n) {
    const wavegemm_transpose transpose = transpose_of(trans);
    const wavegemm_matrix b{.ld = host::lines_of(k, n, order, transpose).width, .type = type, .transpose = transpose};
    check_layout(order, b, k, n);
    return b;
}

msz_t reorder_size(const char* entry, wavegemm_type type, char order, char trans, char mat_type, md_t k, md_t n,
                   dlp_metadata_t* metadata) noexcept {
    std::size_t bytes = 0;
    set_code(metadata, guarded(entry, [&] {
                 tight_b(type, order_of(order), trans, k, n);
                 check_matrix_type(mat_type);
                 if (const wavegemm_status status = wavegemm_reordered_size(type, k, n, &bytes))
                     throw native_fault(status);
                 bytes = std::max<std::size_t>(bytes, 1);  // 0 would mean an error
             }));
    return bytes;
}

void reorder(const char* entry, wavegemm_type type, char order, char trans, char mat_type, const void* in, void* out,
             md_t k, md_t n, md_t ldb, dlp_metadata_t* metadata) noexcept {
    set_code(metadata, guarded(entry, [&] {
                 wavegemm_matrix b = tight_b(type, order_of(order), trans, k, n);
                 if (k > 0 && n > 0 && (in == nullptr || out == nullptr)) {
                     throw Fault{DLP_CLSC_NULL_POINTER, in == nullptr ? "the input is null" : "the output is null"};
                 }
                 b.at.data = in;
                 b.ld = ldb;
                 check_layout(order_of(order), b, k, n);
                 check_matrix_type(mat_type);
                 run_reorder(order_of(order), b, k, n, out, ordering);
             }));
}

template <class T>
const void* const* untyped(T* const* pointers) {
    return reinterpret_cast<const void* const*>(pointers);
}

}  // namespace
}  // namespace wavegemm::aocl

using namespace wavegemm::aocl;

#define DEFINE_GEMM(name, A, B, S, C)                                                                               \
    WAVEGEMM_AOCL_BATCH_GEMM(name, A, B, S, C) {                                                                    \
        batch_gemm(__func__, {type_of<A>(), type_of_b<A, B>(), type_of<C>()},                                       \
                   {order, transa, transb, m, n, k, alpha, untyped(a), lda, untyped(b), ldb, beta, untyped(c), ldc, \
                    group_count, group_size, mem_format_a, mem_format_b, metadata});                                \
    }                                                                                                               \
    WAVEGEMM_AOCL_GEMM(name, A, B, S, C) {                                                                          \
        const md_t one = 1;                                                                                         \
        batch_gemm(__func__, {type_of<A>(), type_of_b<A, B>(), type_of<C>()},                                       \
                   {&order, &transa, &transb, &m, &n, &k, &alpha, untyped(&a), &lda, untyped(&b), &ldb, &beta,      \
                    untyped(&c), &ldc, one, &one, &mem_format_a, &mem_format_b, &metadata});                        \
    }
WAVEGEMM_AOCL_GEMMS(DEFINE_GEMM)

#define DEFINE_REORDER(name, A, B)                                                                  \
    WAVEGEMM_AOCL_REORDER_SIZE(name) {                                                              \
        return reorder_size(__func__, type_of_b<A, B>(), order, trans, mat_type, k, n, metadata);   \
    }                                                                                               \
    WAVEGEMM_AOCL_REORDER(name, B) {                                                                \
        reorder(__func__, type_of_b<A, B>(), order, trans, mat_type, in, out, k, n, ldb, metadata); \
    }
WAVEGEMM_AOCL_REORDERS(DEFINE_REORDER)

void wavegemm_aocl_set_stream(hipStream_t stream) { ordering = stream; }
void wavegemm_aocl_reset_stream() { ordering.reset(); }
