#include "harness/aocl_call.hpp"

#include <algorithm>
#include <array>
#include <stdexcept>

#include "classic/aocl_fp16_convert.h"
#include "harness/host_batch.hpp"
#include "host_api/storage.hpp"

namespace wavegemm::harness {
namespace {

DLP_TYPE dlp_type(const wavegemm_values& values) {
    constexpr std::array types{DLP_INVALID, DLP_F32, DLP_BF16, DLP_F16, DLP_S32, DLP_S8, DLP_U8};
    return types.at(values.type);
}

void* data_of(const wavegemm_values& values) { return const_cast<void*>(values.at.data); }

class MetadataWriter {
public:
    MetadataWriter(const wavegemm_group& group, AoclCall::Metadata& record) : g_(group), to_(record) {}

    void write() {
        for (const wavegemm_post_op& op : std::span(g_.post_ops, g_.post_op_count)) to_.sequence.push_back(add(op));
        to_.root = {.scale = to_.scale.data(),
                    .eltwise = to_.eltwise.data(),
                    .bias = to_.bias.data(),
                    .matrix_add = to_.matrix_add.data(),
                    .matrix_mul = to_.matrix_mul.data(),
                    .seq_length = g_.post_op_count,
                    .seq_vector = to_.sequence.data(),
                    .error_hndl = {DLP_CLSC_ERROR_MAX}};
        if (const wavegemm_dequantization* weights = g_.dequantization) {
            const bool offsets = weights->offset.extent != WAVEGEMM_ABSENT;
            to_.pre_op = {zp(offsets ? weights->offset : weights->zero_point), sf(weights->scale), 1,
                          weights->group_size};
            to_.root.pre_ops = &to_.pre_op;
        }
    }

private:
    [[nodiscard]] md_t length(const wavegemm_values& values) const {
        switch (values.extent) {
            case WAVEGEMM_SCALAR: return 1;
            case WAVEGEMM_PER_COLUMN: return g_.n;
            case WAVEGEMM_PER_ROW: return g_.m;
            default: return host::lines_of_weight_factors(g_.k, g_.n, *g_.dequantization).count * g_.n;
        }
    }

    dlp_sf_t* sf(const wavegemm_values& v) {
        if (v.extent == WAVEGEMM_ABSENT) return nullptr;
        const auto dim = static_cast<DLP_PARAM_DIM_TYPE>(DLP_PARAM_DIM_PER_TENSOR + (v.extent - WAVEGEMM_SCALAR));
        return &to_.sf.emplace_back(dlp_sf_t{data_of(v), length(v), dlp_type(v), dim});
    }

    dlp_zp_t* zp(const wavegemm_values& v) {
        return v.extent == WAVEGEMM_ABSENT ? nullptr
                                           : &to_.zp.emplace_back(dlp_zp_t{data_of(v), length(v), dlp_type(v)});
    }

    DLP_POST_OP_TYPE add(const wavegemm_post_op& op) {
        const wavegemm_values& v = op.values;
        switch (op.kind) {
            case WAVEGEMM_BIAS:
                to_.bias.push_back({data_of(v), dlp_type(v), sf(op.scale), zp(op.zero_point), length(v)});
                return BIAS;
            case WAVEGEMM_SCALE: to_.scale.push_back({sf(op.scale), zp(op.zero_point)}); return SCALE;
            case WAVEGEMM_MATRIX_ADD:
                to_.matrix_add.push_back({data_of(v), v.ld, dlp_type(v), sf(op.scale)});
                return MATRIX_ADD;
            case WAVEGEMM_MATRIX_MUL:
                to_.matrix_mul.push_back({data_of(v), v.ld, dlp_type(v), sf(op.scale)});
                return MATRIX_MUL;
            default:
                const auto algorithm = static_cast<DLP_ELT_ALGO_TYPE>(op.kind - WAVEGEMM_RELU);
                to_.eltwise.push_back({sf(op.scale), {data_of(v), data_of(op.upper), algorithm, dlp_type(v)}});
                return ELTWISE;
        }
    }

    const wavegemm_group& g_;
    AoclCall::Metadata& to_;
};

template <class A, class B, class S, class C, auto Batch, auto Single>
void call(AoclCall& x, bool singly) {
    const S* alpha = std::get<std::vector<S>>(x.alpha).data();
    const S* beta = std::get<std::vector<S>>(x.beta).data();
    auto* a = const_cast<const A**>(reinterpret_cast<A**>(x.a.data()));
    auto* b = const_cast<const B**>(reinterpret_cast<B**>(x.b.data()));
    auto* c = reinterpret_cast<C**>(x.c.data());
    if (!singly) {
        Batch(x.order.data(), x.transa.data(), x.transb.data(), x.m.data(), x.n.data(), x.k.data(), alpha, a,
              x.lda.data(), b, x.ldb.data(), beta, c, x.ldc.data(), std::ssize(x.m), x.group_size.data(),
              x.format_a.data(), x.format_b.data(), x.metadata.empty() ? nullptr : x.metadata.data());
        return;
    }
    for (std::size_t g = 0; g < x.m.size(); ++g) {
        for (md_t t = 0; t < x.group_size[g]; ++t) {
            Single(x.order[g], x.transa[g], x.transb[g], x.m[g], x.n[g], x.k[g], alpha[g], *a++, x.lda[g],
                   x.format_a[g], *b++, x.ldb[g], x.format_b[g], beta[g], *c++, x.ldc[g],
                   x.metadata.empty() ? nullptr : x.metadata[g]);
        }
    }
}

void dispatch(AoclCall& x, bool singly) {
#define CALLER(name, A, B, S, C) &call<A, B, S, C, aocl_batch_gemm_##name, aocl_gemm_##name>,
    constexpr std::array callers{WAVEGEMM_AOCL_GEMMS(CALLER)};
    callers.at(std::ranges::find(entry_points(), x.types, &EntryPoint::types) - entry_points().begin())(x, singly);
}

}  // namespace

AoclCall::AoclCall(std::span<const wavegemm_group> groups)
    : types{groups[0].a.type, groups[0].b.type, groups[0].c.type} {
    for (const wavegemm_group& g : groups) {
        order.push_back("rc"[g.order]);
        transa.push_back("nt"[g.a.transpose]);
        transb.push_back("nt"[g.b.transpose]);
        format_a.push_back('n');
        format_b.push_back("nr"[g.b.format]);
        for (const auto& [array, value] : {std::pair{&m, g.m},
                                           {&n, g.n},
                                           {&k, g.k},
                                           {&lda, g.a.ld},
                                           {&ldb, g.b.ld},
                                           {&ldc, g.c.ld},
                                           {&group_size, g.count}}) {
            array->push_back(value);
        }
        for (const auto& [scalars, value] : {std::pair{&alpha, g.alpha}, {&beta, g.beta}}) {
            auto& [real, half, whole] = *scalars;
            real.push_back(static_cast<float>(value));
            half.push_back(f32_to_fp16(real.back()));
            whole.push_back(static_cast<std::int32_t>(value));
        }
        for (const auto& [array, matrix] : {std::pair{&a, &g.a}, {&b, &g.b}, {&c, &g.c}}) {
            for (std::int64_t t = 0; t < g.count; ++t)
                array->push_back(const_cast<std::byte*>(address_of(matrix->at, t)));
        }
        MetadataWriter(g, records.emplace_back()).write();
        metadata.push_back(&records.back().root);
    }
}

void AoclCall::run() { dispatch(*this, false); }
void AoclCall::run_singly() { dispatch(*this, true); }

std::vector<int> AoclCall::codes() const {
    std::vector<int> all;
    all.reserve(records.size());
    for (const Metadata& record : records) all.push_back(record.root.error_hndl.error_code);
    return all;
}

}  // namespace wavegemm::harness
