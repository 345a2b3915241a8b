#include <eintrain/dsl/factorise.hpp>
#include <eintrain/dsl/letters.hpp>
#include <eintrain/formats/law.hpp>

#include <fmt/ranges.h>

#include <cmath>
#include <numbers>

namespace eintrain {
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();

/// The monic Jacobi recurrence for the weight (1 − t)^a (1 + t)^b: the shift, and the squared scale.
std::pair<double, double> jacobi_step(double k, double a, double b) {
    const double s = 2 * k + a + b;
    if (k == 0) {
        return {(b - a) / (a + b + 2), 0};
    }
    // At k = 1 the factor k + a + b cancels against s − 1, and both may be 0.
    const double ratio = k == 1 ? 1 : (k + a + b) / (s - 1);
    return {(b * b - a * a) / (s * (s + 2)), 4 * k * (k + a) * (k + b) * ratio / (s * s * (s + 1))};
}

} // namespace

Law::Law(Kind kind, std::vector<double> parameters) : kind_(kind), parameters_(std::move(parameters)) {
    const auto require = [&](bool holds, std::string_view condition) {
        if (!holds) {
            detail::fail("the law {}:{} needs {}", name(kind_),
                         fmt::format("{}", fmt::join(parameters_, ":")), condition);
        }
    };
    require(parameters_.size() == (kind == Kind::beta ? 4 : 2),
            kind == Kind::beta ? "four parameters" : "two parameters");
    require(std::ranges::all_of(parameters_, [](double value) { return std::isfinite(value); }),
            "finite parameters");
    require(kind != Kind::normal || parameters_[1] > 0, "a standard deviation above 0");
    require((kind != Kind::beta && kind != Kind::gamma) || (parameters_[0] > 0 && parameters_[1] > 0),
            "its first two parameters above 0");
    require(low() < high() && width() > 0, "a lower bound below the upper one");
}

Law Law::uniform(double low, double high) {
    return {Kind::uniform, {low, high}};
}
Law Law::normal(double mean, double deviation) {
    return {Kind::normal, {mean, deviation}};
}
Law Law::beta(double a, double b, double low, double high) {
    return {Kind::beta, {a, b, low, high}};
}
Law Law::gamma(double shape, double scale) {
    return {Kind::gamma, {shape, scale}};
}
Law Law::of(Kind kind, std::span<const double> parameters) {
    return {kind, {parameters.begin(), parameters.end()}};
}

double Law::low() const {
    return kind_ == Kind::normal ? -infinity
                                 : (kind_ == Kind::gamma ? 0 : parameters_[parameters_.size() - 2]);
}

double Law::high() const {
    return kind_ == Kind::normal || kind_ == Kind::gamma ? infinity : parameters_.back();
}

double Law::centre() const {
    return kind_ == Kind::normal ? parameters_[0] : (kind_ == Kind::gamma ? 0 : low() / 2 + high() / 2);
}

double Law::width() const {
    return std::isinf(high()) ? parameters_[1] : high() / 2 - low() / 2;
}

double Law::density(double x) const {
    const double t = (x - centre()) / width();
    const double a = parameters_[0];
    const double b = parameters_[1];
    if (x < low() || x > high()) {
        return 0;
    }
    switch (kind_) {
    case Kind::normal:
        return std::exp(-t * t / 2) / (std::sqrt(2 * std::numbers::pi) * width());
    case Kind::beta:
        return std::pow((1 + t) / 2, a - 1) * std::pow((1 - t) / 2, b - 1) *
               std::exp(std::lgamma(a + b) - std::lgamma(a) - std::lgamma(b)) / (2 * width());
    case Kind::gamma:
        return std::exp((a == 1 ? 0 : (a - 1) * std::log(t)) - t - std::lgamma(a)) / width();
    default:
        return 0.5 / width();
    }
}

Recurrence Law::recurrence(std::size_t count) const {
    Recurrence steps;
    for (std::size_t degree = 0; degree < count; ++degree) {
        const auto k = static_cast<double>(degree);
        std::pair<double, double> step{0, k};
        if (kind_ == Kind::gamma) {
            step = {2 * k + parameters_[0], k * (k + parameters_[0] - 1)};
        } else if (kind_ != Kind::normal) {
            step = kind_ == Kind::beta ? jacobi_step(k, parameters_[1] - 1, parameters_[0] - 1)
                                       : jacobi_step(k, 0, 0);
        }
        steps.shift.push_back(step.first);
        steps.scale.push_back(std::sqrt(step.second));
    }
    return steps;
}

Quadrature Law::quadrature(std::size_t count) const {
    using namespace indices;
    // Golub and Welsch: the points are the eigenvalues of the recurrence's matrix.
    const Recurrence steps = recurrence(count);
    Tensor<double, 2> matrix({count, count});
    for (std::size_t degree = 0; degree < count; ++degree) {
        matrix.array()(degree, degree) = steps.shift[degree];
        if (degree > 0) {
            matrix.array()(degree, degree - 1) = matrix.array()(degree - 1, degree) = steps.scale[degree];
        }
    }
    Quadrature rule{eigh(matrix(i, j), i | j).values, Tensor<double, 1>({count})};
    // The weights are 1 / Σ p², which keeps the tiny ones accurate, as eigenvectors would not.
    for (std::size_t point = 0; point < count; ++point) {
        double squares = 1;
        double before = 0;
        double value = 1;
        for (std::size_t degree = 0; degree + 1 < count && squares < infinity; ++degree) {
            const double next =
                (rule.points.data()[point] - steps.shift[degree]) * value - steps.scale[degree] * before;
            before = std::exchange(value, next / steps.scale[degree + 1]);
            squares += value * value;
        }
        rule.weights.data()[point] = 1 / squares;
    }
    rule.points(n) = centre() + width() * rule.points(n);
    return rule;
}

std::string_view name(Law::Kind kind) {
    constexpr std::string_view names[] = {"uniform", "normal", "beta", "gamma"};
    return names[static_cast<int>(kind)];
}

} // namespace eintrain
