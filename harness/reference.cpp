#include "harness/reference.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <sstream>

#include "harness/elements.hpp"
#include "harness/hip_objects.hpp"
#include "host_api/storage.hpp"

namespace wavegemm::harness {
namespace {

using host::is_s32;

constexpr double epsilon = 0x1p-23;
constexpr double activation_error = 1e-6;

/// A value, and how far a correct f32 computation may be from it.
struct Bounded {
    double value, error = 0;

    [[nodiscard]] Bounded rounded() const { return {value, error + epsilon * std::abs(value) + 0x1p-149}; }
    Bounded operator+(Bounded y) const { return Bounded{value + y.value, error + y.error}.rounded(); }
    Bounded operator-(Bounded y) const { return *this + Bounded{-y.value, y.error}; }
    Bounded operator*(Bounded y) const {
        return Bounded{value * y.value, error * std::abs(y.value) + y.error * std::abs(value) + error * y.error}
            .rounded();
    }
};

Bounded as_f32(double value) { return {value, std::abs(nearest(WAVEGEMM_F32, value) - value)}; }
std::uint64_t modular(double value) { return static_cast<std::uint64_t>(static_cast<std::int64_t>(value)); }

/// A 4-bit weight. With an offset or a fraction in its zero point it is a sum of two terms, and `size` adds theirs.
struct Weight {
    double exact, size;
    Bounded rounded;
};

struct Column {
    std::int64_t j;
    std::vector<double> values;
    std::vector<Weight> weights{};  // if they are 4-bit
};

/// Modulo 2^32.
double integer_sum(std::span<const double> row, std::span<const double> column) {
    std::uint64_t sum = 0;
    for (std::size_t l = 0; l < row.size(); ++l) sum += modular(row[l]) * modular(column[l]);
    return static_cast<std::int32_t>(sum);
}

Bounded real_sum(std::span<const double> row, const Column& column, bool rounded, double slack) {
    Bounded sum{0};
    double mass = 0;
    for (std::size_t l = 0; l < row.size(); ++l) {
        const Bounded b = rounded ? column.weights[l].rounded : Bounded{column.values[l]};
        sum.value += row[l] * b.value;
        if (b.error != 0) sum.error += std::abs(row[l]) * b.error;
        mass += std::abs(row[l] * (rounded || column.weights.empty() ? b.value : column.weights[l].size));
    }
    // Roundings of either sign add up like a random walk.
    const double walk = std::sqrt(static_cast<double>(row.size()) + 1);
    return {sum.value, sum.error + mass * (epsilon * (2 + walk) + slack / walk)};
}

/// One matrix product of a group. If that is routed, its rows count from the start of the stack.
class Product {
public:
    Product(const wavegemm_group& group, std::int64_t matrix) : g_(group), t_(matrix) {}

    [[nodiscard]] std::int64_t row_in_c(std::int64_t i) const {
        return host::scatters(g_) ? g_.routing->scatter.indices[i] : i;
    }

    [[nodiscard]] std::int64_t index(std::int64_t row, std::int64_t column, std::int64_t ld,
                                     wavegemm_transpose transpose = WAVEGEMM_NO_TRANSPOSE) const {
        if (transpose == WAVEGEMM_TRANSPOSE) std::swap(row, column);
        return g_.order == WAVEGEMM_ROW_MAJOR ? row * ld + column : column * ld + row;
    }

    /// With 8-bit inputs, both lack only their scales.
    [[nodiscard]] std::vector<double> row_of_a(std::int64_t i) const {
        i = row_in_a(i);
        const double zero_point = factor(&wavegemm_dequantization::a_zero_point, i, 0, 0);
        std::vector<double> row(g_.k);
        for (std::int64_t l = 0; l < g_.k; ++l) row[l] = element(g_.a, i, l) - zero_point;
        return row;
    }

    [[nodiscard]] Column column_of_b(std::int64_t j) const {
        Column column{.j = j, .values = std::vector<double>(g_.k)};
        if (!is_4_bit(g_.b.type)) {
            const double zero_point = factor(&wavegemm_dequantization::zero_point, 0, j, 0);
            for (std::int64_t l = 0; l < g_.k; ++l) column.values[l] = element(g_.b, l, j) - zero_point;
            return column;
        }
        for (std::int64_t l = 0; l < g_.k; ++l) column.values[l] = column.weights.emplace_back(weight(l, j)).exact;
        return column;
    }

    /// Those of B that make column j of C.
    [[nodiscard]] std::vector<Column> columns_for(std::int64_t j) const {
        const wavegemm_post_op* gate = host::gate_of(g_);
        if (gate == nullptr) return {column_of_b(j)};
        if (gate->pairing == WAVEGEMM_HALVES) return {column_of_b(j), column_of_b(g_.n / 2 + j)};
        return {column_of_b(2 * j), column_of_b(2 * j + 1)};
    }

    /// A kernel may use a product's 4-bit weights as they are, or all `rounded` to the type of A.
    [[nodiscard]] Bounded result(std::int64_t i, std::span<const double> row, std::span<const Column> columns,
                                 bool rounded, double slack) const {
        const auto sum = [&](const Column& column) {
            const double old = g_.beta != 0 ? element(g_.c, row_in_c(i), column.j) : 0;
            return is_integer(g_.a.type) ? scaled_integer(integer_sum(row, column.values), old, row_in_a(i), column.j)
                                         : scaled(real_sum(row, column, rounded, slack), old);
        };
        Bounded x = sum(columns[0]);
        bool paired = columns.size() > 1;
        Bounded y = paired ? sum(columns[1]) : x;
        for (const wavegemm_post_op& op : std::span(g_.post_ops, g_.post_op_count)) {
            x = apply(op, x, i, columns[0].j);
            if (host::is_gate(op.kind)) {
                x = x * y;
                paired = false;
            }
            if (paired) y = apply(op, y, i, columns[1].j);
        }
        return x;
    }

private:
    [[nodiscard]] std::int64_t row_in_a(std::int64_t i) const {
        return host::gathers(g_) ? g_.routing->gather.indices[i] : i;
    }

    [[nodiscard]] double element(const wavegemm_matrix& x, std::int64_t row, std::int64_t column) const {
        return read_element(address_of(x.at, t_), x.type, index(row, column, x.ld, x.transpose));
    }

    /// `in_matrix` is the index that a WAVEGEMM_MATRIX uses.
    [[nodiscard]] double value(const wavegemm_values& v, std::int64_t i, std::int64_t j, std::int64_t in_matrix,
                               double absent) const {
        const auto read = [&](std::int64_t at) { return read_element(address_of(v.at, t_), v.type, at); };
        switch (v.extent) {
            case WAVEGEMM_ABSENT: return absent;
            case WAVEGEMM_CONSTANT: return v.constant;
            case WAVEGEMM_SCALAR: return read(0);
            case WAVEGEMM_PER_COLUMN: return read(j);
            case WAVEGEMM_PER_ROW: return read(i);
            case WAVEGEMM_MATRIX: break;
        }
        return read(in_matrix);
    }

    [[nodiscard]] double factor(wavegemm_values wavegemm_dequantization::* member, std::int64_t i, std::int64_t j,
                                double absent, std::int64_t group = 0) const {
        if (g_.dequantization == nullptr) return absent;
        const wavegemm_values& v = g_.dequantization->*member;
        return value(v, i, j, group * v.ld + j, absent);
    }

    [[nodiscard]] Weight weight(std::int64_t l, std::int64_t j) const {
        const std::int64_t group = l / host::weight_group_size(g_.k, *g_.dequantization);
        const auto own = [&](auto member) {
            return static_cast<double>(static_cast<float>(factor(member, 0, j, 0, group)));
        };
        const double scale = own(&wavegemm_dequantization::scale);
        const double zero_point = own(&wavegemm_dequantization::zero_point);
        const double offset = own(&wavegemm_dequantization::offset);
        const double q = element(g_.b, l, j);
        const double whole = std::clamp(std::nearbyint(zero_point), -120.0, 120.0);
        const double exact = (q - zero_point) * scale + offset;
        const double size = std::abs((q - whole) * scale) + std::abs((whole - zero_point) * scale) + std::abs(offset);
        const auto stored = [&](double x) {
            static const bool flushes = flushes_f16();
            const double rounded = nearest(g_.a.type, static_cast<float>(x));
            return flushes && g_.a.type == WAVEGEMM_F16 && std::abs(rounded) < 0x1p-14 ? 0 : rounded;
        };
        // The f32 sum of two terms may fall on either side of a tie.
        const double doubt = whole == zero_point ? 0 : stored(exact + epsilon * size) - stored(exact - epsilon * size);
        return {exact, size, {stored(exact), doubt}};
    }

    [[nodiscard]] Bounded scaled(Bounded sum, double old) const {
        return as_f32(g_.alpha) * sum + as_f32(g_.beta) * as_f32(old);
    }

    [[nodiscard]] Bounded scaled_integer(double sum, double old, std::int64_t i, std::int64_t j) const {
        if (host::has_8_bit_scales(g_)) {
            return scaled(as_f32(sum) * as_f32(factor(&wavegemm_dequantization::a_scale, i, j, 1)) *
                              as_f32(factor(&wavegemm_dequantization::scale, i, j, 1)),
                          old);
        }
        const auto wrapped = [](std::uint64_t bits) { return static_cast<double>(static_cast<std::int32_t>(bits)); };
        if (!is_s32(g_.alpha)) return scaled(as_f32(sum), old);
        const std::uint64_t product = modular(g_.alpha) * modular(sum);
        if (!is_integer(g_.c.type) || !is_s32(g_.beta)) {
            const Bounded x{nearest(WAVEGEMM_F32, wrapped(product))};
            return g_.beta == 0 ? x : x + as_f32(g_.beta) * as_f32(old);
        }
        const double total = wrapped(product + modular(g_.beta) * modular(old));
        return {g_.post_op_count == 0 ? total : nearest(WAVEGEMM_F32, total)};
    }

    [[nodiscard]] Bounded apply(const wavegemm_post_op& op, Bounded x, std::int64_t i, std::int64_t j) const {
        const auto operand = [&](const wavegemm_values& v, double absent) {
            return Bounded{nearest(WAVEGEMM_F32, value(v, i, j, index(row_in_c(i), j, v.ld), absent))};
        };
        const Bounded v = operand(op.values, op.kind == WAVEGEMM_SWIGLU ? 1 : 0);
        const Bounded scale = operand(op.scale, 1);
        const Bounded zero_point = operand(op.zero_point, 0);
        if (op.kind == WAVEGEMM_BIAS || op.kind == WAVEGEMM_MATRIX_ADD) return x + (v - zero_point) * scale;
        if (op.kind == WAVEGEMM_MATRIX_MUL) return x * ((v - zero_point) * scale);
        if (op.kind == WAVEGEMM_SCALE) return x * scale + zero_point;

        const double f = activate(op.kind, x.value, v.value, operand(op.upper, 0).value);
        const bool piecewise = op.kind == WAVEGEMM_RELU || op.kind == WAVEGEMM_PRELU || op.kind == WAVEGEMM_CLIP;
        const double steepest = op.kind == WAVEGEMM_PRELU ? std::max(1.0, std::abs(v.value)) : 1.13;
        const double inherited = std::isfinite(x.value) ? steepest * x.error : 0;
        return Bounded{f, inherited + (piecewise ? 0 : activation_error * std::max(1.0, std::abs(f)))} * scale;
    }

    const wavegemm_group& g_;
    std::int64_t t_;
};

bool accepts(wavegemm_type type, Bounded expected, double got) {
    if (!std::isfinite(expected.value)) {
        const double wanted = nearest(type, expected.value);
        return got == wanted || (std::isnan(got) && std::isnan(wanted));
    }
    return nearest(type, expected.value - expected.error) <= got &&
           got <= nearest(type, expected.value + expected.error);
}

/// The rows that one matrix has.
struct Part {
    std::int64_t matrix, first, end;
};

/// Those that are not empty. A DeviceBatch's pointer arrays exchange the first two matrices, but not their rows of a
/// stack.
std::vector<Part> parts_of(const wavegemm_group& g, const Recipe& recipe) {
    const std::int32_t* rows = g.routing != nullptr ? g.routing->rows : nullptr;
    const bool exchanged = rows != nullptr && g.count > 1 && recipe.batching != WAVEGEMM_STRIDED;
    std::vector<Part> parts;
    std::int64_t end = rows != nullptr && g.routing->form == WAVEGEMM_ROW_OFFSETS ? *rows++ : 0;
    for (std::int64_t t = 0; t < g.count; ++t) {
        const std::int64_t first = rows != nullptr ? end : 0;
        end = rows != nullptr ? rows[t] + (g.routing->form == WAVEGEMM_ROW_COUNTS ? first : 0) : g.m;
        if (end > first) parts.push_back({exchanged && t < 2 ? 1 - t : t, first, end});
    }
    return parts;
}

std::int64_t columns_of_c(const wavegemm_group& g) { return host::gate_of(g) != nullptr ? g.n / 2 : g.n; }

class Checker {
public:
    Checker(const HostBatch& batch, const Snapshot& after, double slack)
        : batch_(batch), after_(after), slack_(slack) {}

    std::optional<std::string> all_of(std::size_t group) {
        const wavegemm_group& g = batch_.groups()[group];
        for (const auto [t, first, end] : parts_of(g, batch_.recipes()[group])) {
            const Product product(g, t);
            std::vector<std::vector<Column>> columns(columns_of_c(g));
            for (std::int64_t j = 0; j < std::ssize(columns); ++j) columns[j] = product.columns_for(j);
            for (std::int64_t i = first; i < end; ++i) {
                const std::vector<double> row = product.row_of_a(i);
                for (std::int64_t j = 0; j < std::ssize(columns); ++j) {
                    if (auto error = one(group, t, i, j, row, columns[j])) return error;
                }
            }
        }
        return std::nullopt;
    }

    std::optional<std::string> sample_of(std::size_t group, double budget) {
        const wavegemm_group& g = batch_.groups()[group];
        const std::vector<Part> parts = parts_of(g, batch_.recipes()[group]);
        if (parts.empty() || g.n == 0) return std::nullopt;
        const auto samples = static_cast<std::int64_t>(4 + budget / static_cast<double>(16 * (g.k + 32)));
        for (std::int64_t s = 0; s < samples; ++s) {
            const auto pick = [&](std::int64_t size, std::int64_t corner_bit) {
                if (s < 4) return (s & corner_bit) != 0 ? size - 1 : 0;
                return static_cast<std::int64_t>(random_() % size);
            };
            const auto [t, first, end] = parts[pick(std::ssize(parts), 1)];
            const std::int64_t i = first + pick(end - first, 1);
            const std::int64_t j = pick(columns_of_c(g), 2);
            const Product product(g, t);
            if (auto error = one(group, t, i, j, product.row_of_a(i), product.columns_for(j))) return error;
        }
        return std::nullopt;
    }

    /// Call it after `all_of` for every group.
    std::optional<std::string> stray_write() {
        for (std::size_t b = 0; b < after_.size(); ++b) {
            const std::vector<std::byte>& before = batch_.buffers()[b].bytes;
            if (after_[b].empty() || after_[b] == before) continue;
            for (std::size_t at = 0; at < before.size(); ++at) {
                if (after_[b][at] == before[at] || (!in_c_[b].empty() && in_c_[b][at])) continue;
                return "byte " + std::to_string(at) + " of buffer " + std::to_string(b) +
                       " has changed, and is no part of C";
            }
        }
        return std::nullopt;
    }

private:
    std::optional<std::string> one(std::size_t group, std::int64_t t, std::int64_t i, std::int64_t j,
                                   std::span<const double> row, std::span<const Column> columns) {
        const wavegemm_group& g = batch_.groups()[group];
        const Product product(g, t);
        const auto [buffer, offset] = batch_.locate(address_of(g.c.at, t));
        const std::int64_t index = product.index(product.row_in_c(i), j, g.c.ld);
        const double got = read_element(after_[buffer].data() + offset, g.c.type, index);

        const std::int64_t bytes = host::bits_of(g.c.type) / 8;
        in_c_[buffer].resize(after_[buffer].size());
        std::fill_n(in_c_[buffer].begin() + static_cast<std::int64_t>(offset) + index * bytes, bytes, true);

        const Bounded expected = product.result(i, row, columns, false, slack_);
        if (accepts(g.c.type, expected, got)) return std::nullopt;
        if (is_4_bit(g.b.type) && accepts(g.c.type, product.result(i, row, columns, true, slack_), got))
            return std::nullopt;
        std::ostringstream text;
        text.precision(10);
        text << "group " << group << ", matrix " << t << ": C[" << i << ", " << j << "] is " << got
             << ", but should be " << expected.value << " +- " << expected.error << " ("
             << describe(batch_.recipes()[group]) << ")";
        return text.str();
    }

    const HostBatch& batch_;
    const Snapshot& after_;
    double slack_;
    std::vector<std::vector<bool>> in_c_{after_.size()};
    std::mt19937_64 random_{after_.size()};
};

}  // namespace

double activate(wavegemm_post_op_kind kind, double x, double parameter, double upper) {
    if (std::isnan(x)) return x;
    const auto gated = [x](double gate) { return gate == 0 ? 0 : x * gate; };  // the limit at an infinity
    switch (kind) {
        case WAVEGEMM_RELU: return std::max(x, 0.0);
        case WAVEGEMM_PRELU: return x < 0 ? parameter * x : x;
        case WAVEGEMM_GEGLU_TANH:
        case WAVEGEMM_GELU_TANH:
            return gated((1 + std::tanh(std::sqrt(2 / std::numbers::pi) * (x + 0.044715 * x * x * x))) / 2);
        case WAVEGEMM_GEGLU_ERF:
        case WAVEGEMM_GELU_ERF: return gated((1 + std::erf(x / std::numbers::sqrt2)) / 2);
        case WAVEGEMM_CLIP: return std::min(std::max(x, parameter), upper);
        case WAVEGEMM_SWIGLU:
        case WAVEGEMM_SWISH: return gated(1 / (1 + std::exp(-parameter * x)));
        case WAVEGEMM_TANH: return std::tanh(x);
        case WAVEGEMM_SIGMOID: return 1 / (1 + std::exp(-x));
        case WAVEGEMM_MISH: return gated(std::tanh(std::log1p(std::exp(x))));
        default: throw std::invalid_argument("the post-op is no activation");
    }
}

std::optional<std::string> find_error(const HostBatch& batch, const Snapshot& after, const Scrutiny& scrutiny) {
    const auto groups = batch.groups();
    double work = 0;
    for (const wavegemm_group& g : groups) {
        work += static_cast<double>(g.routing != nullptr ? 1 : g.count) * static_cast<double>(g.m * g.n) *
                static_cast<double>(g.k + 100);
    }
    const bool everything = work <= scrutiny.budget;

    Checker checker(batch, after, scrutiny.slack);
    for (std::size_t g = 0; g < groups.size(); ++g) {
        auto error =
            everything ? checker.all_of(g) : checker.sample_of(g, scrutiny.budget / static_cast<double>(groups.size()));
        if (error) return error;
    }
    return everything ? checker.stray_write() : std::nullopt;
}

}  // namespace wavegemm::harness
