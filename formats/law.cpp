#include <eintrain/dsl/factorise.hpp>
#include <eintrain/dsl/functions.hpp>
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
    require((kind != Kind::normal && kind != Kind::log_normal) || parameters_[1] > 0,
            "a standard deviation above 0");
    require((kind != Kind::beta && kind != Kind::gamma) || (parameters_[0] > 0 && parameters_[1] > 0),
            "its first two parameters above 0");
    low_ = bounded() ? parameters_[parameters_.size() - 2] : (kind == Kind::normal ? -infinity : 0);
    high_ = bounded() ? parameters_.back() : infinity;
    require(kind != Kind::log_uniform || low() > 0, "a lower bound above 0");
    const double first = logarithmic() ? std::log(low()) : low();
    const double last = logarithmic() ? std::log(high()) : high();
    centre_ = bounded() ? first / 2 + last / 2 : (kind == Kind::gamma ? 0 : parameters_[0]);
    width_ = bounded() ? last / 2 - first / 2 : parameters_[1];
    require(width_ > 0, "a lower bound below the upper one");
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
Law Law::log_uniform(double low, double high) {
    return {Kind::log_uniform, {low, high}};
}
Law Law::log_normal(double mean, double deviation) {
    return {Kind::log_normal, {mean, deviation}};
}
Law Law::of(Kind kind, std::span<const double> parameters) {
    return {kind, {parameters.begin(), parameters.end()}};
}

bool Law::bounded() const {
    return kind_ == Kind::uniform || kind_ == Kind::beta || kind_ == Kind::log_uniform;
}

double Law::to_standard(double x) const {
    return ((logarithmic() ? std::log(std::max(x, 0.0)) : x) - centre_) / width_;
}

double Law::from_standard(double t) const {
    const double x = centre_ + width_ * t;
    return std::clamp(logarithmic() ? std::exp(x) : x, low(), high());
}

Law Law::standard() const {
    if (kind_ == Kind::beta) {
        return beta(parameters_[0], parameters_[1]);
    }
    return bounded() ? uniform() : (kind_ == Kind::gamma ? gamma(parameters_[0]) : normal());
}

double Law::draw(std::mt19937_64& engine) const {
    const auto draw_gamma = [&](double shape) { return std::gamma_distribution(shape)(engine); };
    if (kind_ == Kind::gamma) {
        return from_standard(draw_gamma(parameters_[0]));
    }
    if (kind_ == Kind::beta) {
        // Logarithms, since a gamma variable of small shape underflows.
        const auto log_gamma = [&](double shape) {
            const double boosted = std::log(draw_gamma(shape + 1));
            return boosted - std::exponential_distribution(shape)(engine);
        };
        const double first = log_gamma(parameters_[0]);
        return from_standard(std::tanh((first - log_gamma(parameters_[1])) / 2));
    }
    return from_standard(bounded() ? std::uniform_real_distribution(-1.0, 1.0)(engine)
                                   : std::normal_distribution()(engine));
}

double Law::density(double x) const {
    if (x < low() || x > high() || (logarithmic() && x == 0)) {
        return 0;
    }
    const double t = to_standard(x);
    const double stretch = logarithmic() ? x * width_ : width_;
    const double a = parameters_[0];
    const double b = parameters_[1];
    switch (kind_) {
    case Kind::normal:
    case Kind::log_normal:
        return std::exp(-t * t / 2) / (std::sqrt(2 * std::numbers::pi) * stretch);
    case Kind::beta:
        return std::pow((1 + t) / 2, a - 1) * std::pow((1 - t) / 2, b - 1) *
               std::exp(std::lgamma(a + b) - std::lgamma(a) - std::lgamma(b)) / (2 * stretch);
    case Kind::gamma:
        return std::exp((a == 1 ? 0 : (a - 1) * std::log(t)) - t - std::lgamma(a)) / stretch;
    default:
        return 0.5 / stretch;
    }
}

Recurrence Law::recurrence(std::size_t count) const {
    Recurrence steps;
    for (std::size_t degree = 0; degree < count; ++degree) {
        const auto k = static_cast<double>(degree);
        std::pair<double, double> step{0, k};
        if (kind_ == Kind::gamma) {
            step = {2 * k + parameters_[0], k * (k + parameters_[0] - 1)};
        } else if (bounded()) {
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
    rule.points(n) = map([this](double t) { return from_standard(t); }, rule.points(n));
    return rule;
}

std::string_view name(Law::Kind kind) {
    constexpr std::string_view names[] = {"uniform", "normal", "beta", "gamma", "log-uniform", "log-normal"};
    return names[static_cast<int>(kind)];
}

} // namespace eintrain
