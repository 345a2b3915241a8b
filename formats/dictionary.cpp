#include <eintrain/dsl/factorise.hpp>
#include <eintrain/dsl/functions.hpp>
#include <eintrain/dsl/letters.hpp>
#include <eintrain/formats/evaluate.hpp>

#include <cmath>
#include <numbers>

namespace eintrain {
namespace {

using namespace indices;
using Family = Dictionary::Family;

/// Calls a function of one point for each point, and stores its results as a column.
void tabulate(VectorView points, std::size_t size, std::span<double> table, const auto& functions) {
    std::vector<double> column(size);
    const Strided<double, 2> matrix(table.data(), {size, points.extent(0)});
    for (std::size_t point = 0; point < points.extent(0); ++point) {
        functions(points[point], std::span(column));
        matrix(e, at(point)) = VectorView(column.data(), {size})(e);
    }
}

/// Function 2k − 1 is √2 cos kπt, and function 2k is √2 sin kπt. Each pair is the one before it, turned by
/// πt.
void fourier_values(const VectorView& points, const Law& law, const Strided<double, 2>& values) {
    const auto row = [&](std::size_t function) { return values(at(function), n); };
    const auto angle = std::numbers::pi / law.width() * (points(n) - law.centre());
    const std::size_t size = values.extent(0);
    row(0) = 1;
    if (size > 1) {
        row(1) = std::numbers::sqrt2 * cos(angle);
    }
    if (size > 2) {
        row(2) = std::numbers::sqrt2 * sin(angle);
    }
    constexpr double unscale = 1 / std::numbers::sqrt2;
    for (std::size_t cosine = 3; cosine < size; cosine += 2) {
        row(cosine) = unscale * (row(cosine - 2) * row(1) - row(cosine - 1) * row(2));
        if (cosine + 1 < size) {
            row(cosine + 1) = unscale * (row(cosine - 1) * row(1) + row(cosine - 2) * row(2));
        }
    }
}

} // namespace

Dictionary::Dictionary(Family family, std::size_t size, Law law)
    : family_(family), size_(size), law_(std::move(law)) {
    if (size < 1 || size > max_size) {
        detail::fail("a dictionary has from 1 to {} functions, not {}", max_size, size);
    }
    // Monomials follow a recurrence with no shift and no term before the last.
    recurrence_ = family == Family::monomial ? Recurrence{std::vector(size, 0.0), std::vector(size, 1.0)}
                                             : law_.recurrence(size);
}

Dictionary Dictionary::monomial(std::size_t size, double scale) {
    return {Family::monomial, size, Law::uniform(-scale, scale)};
}
Dictionary Dictionary::legendre(std::size_t size, double low, double high) {
    return {Family::legendre, size, Law::uniform(low, high)};
}
Dictionary Dictionary::chebyshev(std::size_t size, double low, double high) {
    return {Family::chebyshev, size, Law::beta(0.5, 0.5, low, high)};
}
Dictionary Dictionary::hermite(std::size_t size, double mean, double deviation) {
    return {Family::hermite, size, Law::normal(mean, deviation)};
}
Dictionary Dictionary::laguerre(std::size_t size, double alpha, double scale) {
    return {Family::laguerre, size, Law::gamma(alpha + 1, scale)};
}
Dictionary Dictionary::jacobi(std::size_t size, double alpha, double beta, double low, double high) {
    return {Family::jacobi, size, Law::beta(beta + 1, alpha + 1, low, high)};
}
Dictionary Dictionary::fourier(std::size_t size, double low, double high) {
    return {Family::fourier, size, Law::uniform(low, high)};
}

Dictionary Dictionary::custom(std::size_t size, Functions values, Functions derivatives, Law law) {
    if (!values) {
        detail::fail("a custom dictionary needs its functions");
    }
    Dictionary dictionary(Family::custom, size, std::move(law));
    dictionary.values_ = std::move(values);
    dictionary.derivatives_ = std::move(derivatives);
    return dictionary;
}

Dictionary Dictionary::orthonormal(std::size_t size, const Law& law) {
    constexpr Family families[] = {Family::legendre, Family::hermite,  Family::jacobi,
                                   Family::laguerre, Family::legendre, Family::hermite};
    return {families[static_cast<int>(law.kind())], size, law};
}

Dictionary Dictionary::of(Family family, std::size_t size, const Law& law) {
    const bool bounded = law.bounded();
    if (Dictionary natural = orthonormal(size, law); natural.family() == family) {
        return natural;
    }
    if (family == Family::monomial) {
        return monomial(size, std::max(std::abs(law.from_standard(-1)), std::abs(law.from_standard(1))));
    }
    if (family == Family::hermite && bounded) {
        return hermite(size, law.low() / 2 + law.high() / 2,
                       (law.high() / 2 - law.low() / 2) / std::numbers::sqrt3);
    }
    if (!bounded || family == Family::laguerre || family == Family::custom) {
        detail::fail("the {} dictionary does not suit the {} law", name(family), name(law.kind()));
    }
    if (family == Family::chebyshev) {
        return chebyshev(size, law.low(), law.high());
    }
    return family == Family::jacobi ? jacobi(size, 0, 0, law.low(), law.high())
                                    : Dictionary(family, size, Law::uniform(law.low(), law.high()));
}

Dictionary Dictionary::held_beyond(double reach) const {
    if (!(reach >= 1) || (std::isfinite(reach) && family_ >= Family::fourier)) {
        detail::fail("only polynomials can be held, and at a reach of 1 or more, not {}", reach);
    }
    Dictionary held = *this;
    held.reach_ = reach;
    return held;
}

void Dictionary::evaluate(VectorView points, std::span<double> values) const {
    const std::size_t count = points.extent(0);
    const double centre = law_.centre();
    const double per_width = 1 / law_.width();
    if (values.size() < size_ * count) {
        detail::fail("{} functions at {} points do not fit into {} values", size_, count, values.size());
    }
    if (family_ == Family::custom) {
        return tabulate(points, size_, values, values_);
    }
    if (family_ == Family::fourier) {
        return fourier_values(points, law_, {values.data(), {size_, count}});
    }
    // Row 0 holds t until the other rows are done.
    double* const t = values.data();
    const bool logarithmic = law_.logarithmic();
    const double reach = reach_;
    for (std::size_t point = 0; point < count; ++point) {
        const double x = logarithmic ? std::log(std::max(points[point], 0.0)) : points[point];
        t[point] = std::clamp((x - centre) * per_width, -reach, reach);
    }
    for (std::size_t degree = 1; degree < size_; ++degree) {
        const double shift = recurrence_.shift[degree - 1];
        const double gain = 1 / recurrence_.scale[degree];
        const double loss = family_ == Family::monomial ? 0 : recurrence_.scale[degree - 1] * gain;
        double* __restrict row = t + degree * count;
        const double* last = t + (degree - 1) * count;
        const double* before = degree > 2 ? last - count : t;
        for (std::size_t point = 0; point < count; ++point) {
            row[point] = gain * (t[point] - shift) * (degree > 1 ? last[point] : 1) -
                         loss * (degree > 2 ? before[point] : 1);
        }
    }
    std::fill_n(t, count, 1.0);
}

Tensor<double, 2> Dictionary::operator()(VectorView points) const {
    Tensor<double, 2> values({size_, points.extent(0)});
    evaluate(points, values.values());
    return values;
}

Tensor<double, 2> Dictionary::derivatives(VectorView points) const {
    Tensor<double, 2> slopes({size_, points.extent(0)});
    if (family_ == Family::custom) {
        if (!derivatives_) {
            detail::fail("this custom dictionary was given no derivatives");
        }
        tabulate(points, size_, slopes.values(), derivatives_);
        return slopes;
    }
    if (family_ == Family::fourier) {
        Tensor<double, 2> waves({size_ + 1, points.extent(0)});
        fourier_values(points, law_, {waves.data(), waves.shape()});
        for (std::size_t function = 1; function < size_; ++function) {
            const double frequency =
                std::numbers::pi * std::ceil(static_cast<double>(function) / 2) / law_.width();
            const bool cosine = function % 2 == 1;
            slopes(at(function), n) =
                (cosine ? -frequency : frequency) * waves(at(cosine ? function + 1 : function - 1), n);
        }
        return slopes;
    }
    const Tensor<double, 2> values = (*this)(points);
    Tensor<double, 1> standard;
    standard(n) =
        map([this](double x) { return std::clamp(law_.to_standard(x), -reach_, reach_); }, points(n));
    Tensor<double, 1> pace; // dt / dx
    pace(n) = map(
        [this](double x) {
            return std::abs(law_.to_standard(x)) > reach_ ? 0
                                                          : 1 / (law_.width() * (law_.logarithmic() ? x : 1));
        },
        points(n));
    for (std::size_t degree = 1; degree < size_; ++degree) {
        const double loss = family_ == Family::monomial ? 0 : recurrence_.scale[degree - 1];
        slopes(at(degree), n) = (values(at(degree - 1), n) * pace(n) +
                                 (standard(n) - recurrence_.shift[degree - 1]) * slopes(at(degree - 1), n) -
                                 loss * slopes(at(degree > 1 ? degree - 2 : 0), n)) /
                                recurrence_.scale[degree];
    }
    return slopes;
}

Quadrature Dictionary::quadrature(const Law& law) const {
    const bool polynomial = family_ < Family::fourier && law.logarithmic() == law_.logarithmic();
    return law.quadrature(polynomial ? size_ : 2 * size_ + 128);
}

Tensor<double, 2> Dictionary::gram(const Law& law) const {
    const Quadrature rule = quadrature(law);
    Tensor<double, 2> values = (*this)(rule.points);
    values(e, n) = values(e, n) * sqrt(rule.weights(n));
    Tensor<double, 2> matrix;
    matrix(e, f) = values(e, n) * values(f, n);
    return matrix;
}

Tensor<double, 2> change_of_basis(const Dictionary& from, const Dictionary& to, const Law& law) {
    const Quadrature rule = law.quadrature(2 * std::max(from.size(), to.size()) + 8);
    Vector roots;
    roots(n) = sqrt(rule.weights(n));
    Vector sizes;
    const Tensor<double, 2> wanted = to(rule.points);
    sizes(f) = sqrt(wanted(f, n) * wanted(f, n) * rule.weights(n));
    Tensor<double, 2> matrix =
        lstsq(roots(n) * wanted(f, n) / sizes(f), n | f, roots(n) * from(rule.points)(e, n));
    matrix(f, e) = matrix(f, e) / sizes(f);
    return matrix;
}

std::string_view name(Family family) {
    constexpr std::string_view names[] = {"monomial", "legendre", "chebyshev", "hermite",
                                          "laguerre", "jacobi",   "fourier",   "custom"};
    return names[static_cast<int>(family)];
}

void check_dictionaries(const std::vector<std::size_t>& dimensions,
                        const std::vector<Dictionary>& dictionaries) {
    if (dictionaries.size() != dimensions.size()) {
        detail::fail("a train of order {} needs as many dictionaries, not {}", dimensions.size(),
                     dictionaries.size());
    }
    for (std::size_t mode = 0; mode < dimensions.size(); ++mode) {
        if (dictionaries[mode].size() != dimensions[mode]) {
            detail::fail("mode {} has dimension {}, but its dictionary has {} functions", mode,
                         dimensions[mode], dictionaries[mode].size());
        }
    }
}

} // namespace eintrain
