// The probability law of one input.
#pragma once

#include <eintrain/dsl/tensor.hpp>

#include <random>
#include <string_view>
#include <vector>

namespace eintrain {

/// The polynomials that are orthonormal under a law, in its standard variable t:
/// scale[k+1] p(k+1) = (t − shift[k]) p(k) − scale[k] p(k−1), with p(0) = 1.
struct Recurrence {
    std::vector<double> shift;
    std::vector<double> scale;
};

/// Points and weights that sum to 1.
struct Quadrature {
    Tensor<double, 1> points;
    Tensor<double, 1> weights;
};

/// Each factory throws if a parameter is not finite, or out of range.
class Law {
public:
    /// What the factories make.
    enum class Kind : unsigned char { uniform, normal, beta, gamma, log_uniform, log_normal };

    /// Uniform between two bounds, and normal with a mean and a standard deviation.
    static Law uniform(double low = -1, double high = 1);
    static Law normal(double mean = 0, double deviation = 1);

    /// The density is (x − low)^(a−1) (high − x)^(b−1), up to a factor.
    static Law beta(double a, double b, double low = -1, double high = 1);

    /// The density is x^(shape−1) exp(−x / scale), up to a factor.
    static Law gamma(double shape = 1, double scale = 1);

    /// log x is uniform, and x runs from `low` to `high`.
    static Law log_uniform(double low, double high);

    /// log x is normal, with this mean and standard deviation.
    static Law log_normal(double mean = 0, double deviation = 1);

    /// The law that the factory of this kind gives for these arguments.
    static Law of(Kind kind, std::span<const double> parameters);

    Kind kind() const { return kind_; }

    /// The factory's arguments.
    const std::vector<double>& parameters() const& { return parameters_; }
    std::vector<double> parameters() const&& { return parameters(); }

    /// The ends of the support, which may be infinite.
    double low() const { return low_; }
    double high() const { return high_; }

    /// Whether x lies in the support. NaN does not.
    bool contains(double x) const { return x >= low() && x <= high() && !(logarithmic() && x == 0); }

    /// The standard variable is t = (x − centre) / width, with log x for x if the law is logarithmic.
    /// It runs over [−1, 1] if the law is bounded.
    double centre() const { return centre_; }
    double width() const { return width_; }

    /// Whether t is a function of log x, whether the support is bounded, and the way between x and t.
    bool logarithmic() const { return kind_ == Kind::log_uniform || kind_ == Kind::log_normal; }
    bool bounded() const;
    double to_standard(double x) const;
    double from_standard(double t) const;

    /// The law of t.
    Law standard() const;

    /// A random x.
    double draw(std::mt19937_64& engine) const;

    /// The density at x, and the recurrence of the first `count` orthonormal polynomials.
    double density(double x) const;
    Recurrence recurrence(std::size_t count) const;

    /// Gauss's rule, exact for polynomials in t of degree below 2 · count.
    Quadrature quadrature(std::size_t count) const;

    bool operator==(const Law&) const = default;

private:
    Law(Kind kind, std::vector<double> parameters);

    Kind kind_;
    std::vector<double> parameters_;
    double low_ = 0;
    double high_ = 0;
    double centre_ = 0;
    double width_ = 1;
};

/// "uniform", "normal", "beta", "gamma", "log-uniform" or "log-normal".
std::string_view name(Law::Kind kind);

} // namespace eintrain
