#include "host_api/aocl/metadata.hpp"

#include <array>
#include <utility>

#include "host_api/storage.hpp"
#include "library/failure.hpp"

namespace wavegemm::aocl {
namespace {

using library::text;

/// AOCL-DLP looks for each kind of fault in the whole chain before the next kind.
enum class Stage { structure, length, type };

/// A dlp_sf_t or a dlp_zp_t.
struct Factors {
    const void* data = nullptr;
    md_t length = 0;
    DLP_TYPE type = DLP_INVALID;
    const char* name;

    Factors(const void* elements, md_t count, DLP_TYPE element, const char* called)
        : data(elements), length(count), type(element), name(called) {}
    explicit Factors(const dlp_sf_t* sf, const char* called = "sf") : name(called) {
        if (sf != nullptr) *this = {sf->scale_factor, sf->scale_factor_len, sf->scale_factor_type, called};
    }
    explicit Factors(const dlp_zp_t* zp, const char* called = "zp") : name(called) {
        if (zp != nullptr) *this = {zp->zero_point, zp->zero_point_len, zp->zero_point_type, called};
    }

    [[nodiscard]] bool absent() const { return data == nullptr && length == 0; }
};

class Translator {
public:
    Translator(const wavegemm_group& group, Extras& extras) : g_(group), extras_(extras) {}

    std::optional<Fault> run(const dlp_metadata_t* metadata) {
        if (host::is_4_bit(g_.b.type)) pre_ops(metadata != nullptr ? metadata->pre_ops : nullptr);
        if (g_.a.type == WAVEGEMM_F16 && metadata != nullptr &&
            (metadata->pre_ops != nullptr || metadata->post_op_grp != nullptr))
            note(Stage::structure, DLP_CLSC_NOT_SUPPORTED, "f16 inputs take no pre_ops or post_op_grp");
        if (metadata != nullptr && !stopped()) chain(*metadata);
        return std::move(fault_);
    }

private:
    [[nodiscard]] bool stopped() const { return fault_ && stage_ == Stage::structure; }

    template <class... Parts>
    void note(Stage stage, dlp_clsc_err_t code, Parts... parts) {
        if (fault_ && stage_ <= stage) return;
        stage_ = stage;
        fault_ = {code, op_ < 0 ? text(parts...) : text("post-op ", op_, ": ", parts...)};
    }

    wavegemm_values values(const Factors& factors, wavegemm_extent extent, md_t ld = 0) {
        wavegemm_values result{
            .extent = extent, .type = WAVEGEMM_U8, .at = {factors.data, 0, WAVEGEMM_STRIDED}, .ld = ld};
        switch (factors.type) {
            case DLP_F32: result.type = WAVEGEMM_F32; break;
            case DLP_BF16: result.type = WAVEGEMM_BF16; break;
            case DLP_F16: result.type = WAVEGEMM_F16; break;
            case DLP_S32: result.type = WAVEGEMM_S32; break;
            case DLP_S8: result.type = WAVEGEMM_S8; break;
            case DLP_U8: break;
            case DLP_INVALID:
                note(Stage::type, DLP_CLSC_TYPE_MISMATCH, "the type of ", factors.name, " is not set");
                break;
            default:
                note(Stage::type, DLP_CLSC_INVALID_JIT_KERNEL, "the type of ", factors.name, " is ", int{factors.type},
                     ", but must be DLP_F32, DLP_BF16, DLP_F16, DLP_S32, DLP_S8 or DLP_U8");
        }
        return result;
    }

    wavegemm_values one_or_n(const Factors& factors) {
        if (factors.absent()) return {};
        if (factors.length != 1 && factors.length != g_.n) {
            note(Stage::length, DLP_CLSC_UNEXPECTED_VECTOR_DIM, "the length of ", factors.name, " is ", factors.length,
                 ", but must be 1 or n = ", g_.n);
        }
        return values(factors, factors.length == 1 ? WAVEGEMM_SCALAR : WAVEGEMM_PER_COLUMN);
    }

    wavegemm_values weight_factors(const Factors& factors, dlp_clsc_err_t wrong_length) {
        if (factors.absent()) return {};
        const md_t needed = host::lines_of_weight_factors(g_.k, g_.n, extras_.dequantization).count * g_.n;
        if (factors.length != 1 && factors.length < needed) {
            note(Stage::length, wrong_length, "the length of ", factors.name, " is ", factors.length,
                 ", but must be 1 or at least ", needed, ": n values for each group of weights");
        }
        return values(factors, factors.length == 1 ? WAVEGEMM_SCALAR : WAVEGEMM_MATRIX, g_.n);
    }

    void pre_ops(const dlp_pre_op* pre) {
        // Until the real one is known, a stand-in keeps the native check from reporting it as missing.
        extras_.dequantization = {.scale = values({&extras_, 1, DLP_U8, ""}, WAVEGEMM_SCALAR)};
        if (pre == nullptr || pre->b_scl == nullptr) {
            note(Stage::structure, DLP_CLSC_NULL_POINTER, "a 4-bit B needs metadata with pre_ops and its b_scl");
        } else if (g_.b.type == WAVEGEMM_U4 && Factors(pre->b_zp).absent()) {
            note(Stage::structure, DLP_CLSC_NULL_POINTER, "a u4 B needs the b_zp of its pre_ops");
        } else if (pre->seq_length < 1 || pre->seq_length > AOCL_DLP_MAX_PRE_OPS) {
            note(Stage::structure, DLP_CLSC_UNEXPECTED_VECTOR_DIM, "the seq_length of pre_ops is ", pre->seq_length,
                 ", but must be 1");
        } else {
            wavegemm_dequantization& d = extras_.dequantization;
            d.group_size = pre->group_size;
            d.scale = weight_factors(Factors(pre->b_scl, "b_scl"), DLP_CLSC_INVALID_SF_LEN);
            d.zero_point = weight_factors(Factors(pre->b_zp, "b_zp"), DLP_CLSC_INVALID_ZP_LEN);
            // AOCL-DLP adds a float b_zp to (q - 8) * scale.
            if (g_.b.type == WAVEGEMM_U4 && !host::is_integer(d.zero_point.type))
                d.offset = std::exchange(d.zero_point, {.extent = WAVEGEMM_CONSTANT, .constant = 8});
        }
    }

    void chain(const dlp_metadata_t& metadata) {
        if (metadata.seq_length <= 0) return;
        if (metadata.seq_length > AOCL_DLP_MAX_POST_OPS) {
            note(Stage::structure, DLP_CLSC_UNEXPECTED_VECTOR_DIM, "seq_length is ", metadata.seq_length,
                 ", but may be at most ", AOCL_DLP_MAX_POST_OPS);
            return;
        }
        if (metadata.seq_vector == nullptr) {
            note(Stage::structure, DLP_CLSC_NULL_POINTER, "seq_vector is null");
            return;
        }
        extras_.post_ops.reserve(metadata.seq_length);
        std::array<int, MATRIX_MUL + 1> seen{};
        for (op_ = 0; op_ < metadata.seq_length && !stopped(); ++op_) {
            const DLP_POST_OP_TYPE kind = metadata.seq_vector[op_];
            const auto next = [&](const auto* array, const char* name) {
                if (array == nullptr) {
                    note(Stage::structure, DLP_CLSC_NULL_POINTER, "the metadata's ", name, " array is null");
                } else if (const wavegemm_post_op op = post_op(array[seen[kind]++]); !stopped()) {
                    extras_.post_ops.push_back(op);
                }
            };
            switch (kind) {
                case ELTWISE: next(metadata.eltwise, "eltwise"); break;
                case BIAS: next(metadata.bias, "bias"); break;
                case SCALE: next(metadata.scale, "scale"); break;
                case MATRIX_ADD: next(metadata.matrix_add, "matrix_add"); break;
                case MATRIX_MUL: next(metadata.matrix_mul, "matrix_mul"); break;
                default:
                    note(Stage::structure, DLP_CLSC_NOT_SUPPORTED, "its kind is ", int{kind},
                         ", which is no DLP_POST_OP_TYPE");
            }
        }
    }

    wavegemm_post_op post_op(const dlp_post_op_eltwise& op) {
        const auto& [alpha, beta, algorithm, given_type] = op.algo;
        if (algorithm < RELU || algorithm > MISH) {
            note(Stage::structure, DLP_CLSC_NOT_SUPPORTED, "its algo_type is ", int{algorithm},
                 ", which is no DLP_ELT_ALGO_TYPE");
            return {};
        }
        static_assert(WAVEGEMM_MISH - WAVEGEMM_RELU == MISH - RELU, "both list the activations in one order");
        wavegemm_post_op result{.kind = static_cast<wavegemm_post_op_kind>(WAVEGEMM_RELU + int{algorithm})};
        const DLP_TYPE type = given_type == DLP_INVALID ? DLP_F32 : given_type;  // AOCL-DLP 5.2 has no such field
        if (algorithm == PRELU || algorithm == CLIP || algorithm == SWISH)
            result.values = one_or_n({alpha, 1, type, "alpha"});
        if (algorithm == CLIP) result.upper = one_or_n({beta, 1, type, "beta"});
        result.scale = one_or_n(Factors(op.sf));
        return result;
    }

    wavegemm_post_op post_op(const dlp_post_op_bias& op) {
        return {.kind = WAVEGEMM_BIAS,
                .values = one_or_n({op.bias, op.bias_len == 0 ? g_.n : op.bias_len, op.stor_type, "bias"}),
                .scale = one_or_n(Factors(op.sf)),
                .zero_point = one_or_n(Factors(op.zp))};
    }

    wavegemm_post_op post_op(const dlp_scale_t& op) {
        wavegemm_post_op result{.kind = WAVEGEMM_SCALE};
        const Factors sf(op.sf);
        if (!sf.absent()) {
            const DLP_PARAM_DIM_TYPE dim = op.sf->scale_factor_dim;
            const bool agrees = dim == DLP_PARAM_DIM_INVALID || (dim == DLP_PARAM_DIM_PER_TENSOR && sf.length == 1) ||
                                (dim == DLP_PARAM_DIM_PER_CHANNEL && sf.length == g_.n) ||
                                (dim == DLP_PARAM_DIM_PER_TOKEN && sf.length == g_.m);
            if (!agrees) {
                note(Stage::length, DLP_CLSC_UNEXPECTED_VECTOR_DIM, "scale_factor_dim is ", int{dim},
                     " and the length of sf is ", sf.length, ", but PER_TENSOR needs 1, PER_CHANNEL n = ", g_.n,
                     " and PER_TOKEN m = ", g_.m);
            }
            result.scale = dim == DLP_PARAM_DIM_PER_TOKEN ? values(sf, WAVEGEMM_PER_ROW) : one_or_n(sf);
        }
        Factors zp(op.zp);
        zp.length = std::min(zp.length, g_.n);  // a longer one is allowed here
        result.zero_point = one_or_n(zp);
        return result;
    }

    template <class MatrixOp>
    wavegemm_post_op post_op(const MatrixOp& op) {
        if (op.ldm <= 0) note(Stage::structure, DLP_CLSC_NULL_POINTER, "ldm is ", op.ldm, ", but must be positive");
        return {.kind = std::is_same_v<MatrixOp, dlp_post_op_matrix_add> ? WAVEGEMM_MATRIX_ADD : WAVEGEMM_MATRIX_MUL,
                .values = values({op.matrix, 1, op.stor_type, "the matrix"}, WAVEGEMM_MATRIX, op.ldm),
                .scale = one_or_n(Factors(op.sf))};
    }

    const wavegemm_group& g_;
    Extras& extras_;
    int op_ = -1;  // the one being translated
    std::optional<Fault> fault_;
    Stage stage_ = Stage::type;
};

}  // namespace

std::optional<Fault> translate(const dlp_metadata_t* metadata, const wavegemm_group& group, Extras& extras) {
    extras.post_ops.clear();
    return Translator(group, extras).run(metadata);
}

}  // namespace wavegemm::aocl
