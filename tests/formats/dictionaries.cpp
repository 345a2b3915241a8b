// Dictionaries and laws, against closed forms and a plain quadrature.
#include "support.hpp"

#include <numbers>

using namespace eintrain;
using namespace eintrain::indices;
using namespace testing;

namespace {

double value_at(const Dictionary& dictionary, std::size_t function, double point) {
    return dictionary(std::vector{point}).data()[function];
}

std::vector<Dictionary> orthonormal_families() {
    return {Dictionary::legendre(7, 2, 5),   Dictionary::hermite(7, 10, 0.1),
            Dictionary::laguerre(6, 2, 0.5), Dictionary::jacobi(7, 2, 3, -1, 4),
            Dictionary::fourier(6, 0, 3),    Dictionary::chebyshev(7, -2, 1)};
}

} // namespace

TEST_CASE("dictionaries have their closed forms") {
    const double t = 0.3;
    CHECK(std::abs(value_at(Dictionary::legendre(4, 0, 2), 3, 1 + t) -
                   std::sqrt(7.0) * (5 * t * t * t - 3 * t) / 2) < 1e-14);
    CHECK(std::abs(value_at(Dictionary::chebyshev(9), 8, t) -
                   std::numbers::sqrt2 * std::cos(8 * std::acos(t))) < 1e-14);
    CHECK(std::abs(value_at(Dictionary::hermite(4), 3, t) - (t * t * t - 3 * t) / std::sqrt(6.0)) < 1e-14);
    CHECK(std::abs(value_at(Dictionary::laguerre(3), 2, t) - (t * t - 4 * t + 2) / 2) < 1e-14);
    CHECK(std::abs(value_at(Dictionary::fourier(5), 4, t) -
                   std::numbers::sqrt2 * std::sin(2 * std::numbers::pi * t)) < 1e-14);
    CHECK(value_at(Dictionary::of(Dictionary::Family::monomial, 4, Law::uniform(1, 4)), 3, 2) ==
          0.125); // scaled, not shifted
    CHECK(value_at(Dictionary::custom(
                       2, [](double x, std::span<double> values) { values[0] = 1, values[1] = std::exp(x); }),
                   1, t) == std::exp(t));
    CHECK(std::abs(value_at(Dictionary::hermite(401), 400, 5)) < std::exp(25.0 / 4) * 1.09); // Cramér's bound
}

TEST_CASE("dictionaries are orthonormal under their law") {
    for (const Dictionary& dictionary : orthonormal_families()) {
        CAPTURE(name(dictionary.family()));
        const Law& law = dictionary.law();
        CHECK(norm(dictionary.gram(law)(e, f) - delta(e, f)) < 1e-12);
        // The midpoint rule in an angle, which also takes the density's poles at the ends.
        constexpr std::size_t count = 20000;
        const double low = std::max(law.low(), law.centre() - 80 * law.width());
        const double high = std::min(law.high(), law.centre() + 80 * law.width());
        Tensor<double, 1> points({count});
        Tensor<double, 1> weights({count});
        for (std::size_t point = 0; point < count; ++point) {
            const double angle = std::numbers::pi * (static_cast<double>(point) + 0.5) / count;
            points.data()[point] = std::lerp(low, high, (1 - std::cos(angle)) / 2);
            weights.data()[point] = law.density(points.data()[point]) * (high - low) / 2 * std::sin(angle) *
                                    std::numbers::pi / count;
        }
        const auto values = dictionary(points);
        CHECK(norm(weights(n) * values(e, n) * values(f, n) - delta(e, f)) < 1e-6);
    }
    const auto moments = Dictionary::monomial(4).gram(Law::normal());
    CHECK(std::abs(moments.array()(3, 3) - 15) + std::abs(moments.array()(1, 2)) < 1e-12);
}

TEST_CASE("derivatives agree with differences") {
    std::vector<Dictionary> all = orthonormal_families();
    all.push_back(Dictionary::monomial(5, 2));
    for (const Dictionary& dictionary : all) {
        const double point = dictionary.law().centre() + 0.37 * dictionary.law().width();
        const auto slopes = dictionary.derivatives(std::vector{point});
        for (std::size_t function = 0; function < dictionary.size(); ++function) {
            const double difference = (value_at(dictionary, function, point + 1e-6) -
                                       value_at(dictionary, function, point - 1e-6)) /
                                      2e-6;
            CHECK(std::abs(slopes.data()[function] - difference) < 1e-6);
        }
    }
}

TEST_CASE("bad laws and sizes are named") {
    CHECK_THROWS_WITH(Law::normal(0, -1), says("standard deviation"));
    CHECK_THROWS_WITH(Law::uniform(1, 0), says("lower bound"));
    CHECK_THROWS_WITH(Law::gamma(std::nan("")), says("finite"));
    CHECK_THROWS_WITH(Dictionary::legendre(0), says("from 1 to"));
    CHECK_THROWS_WITH(Dictionary::of(Dictionary::Family::legendre, 3, Law::normal()), says("does not suit"));
}

TEST_CASE("a picture has a square for each entry that is not zero") {
    const BlockTrain train = homogeneous_train({.order = 3, .degree = 2});
    const std::string svg = sparsity_svg(train);
    std::size_t squares = 0;
    for (std::size_t found = 0; (found = svg.find("opacity", found + 1)) != std::string::npos;) {
        ++squares;
    }
    CHECK(squares == train.parameters());
}

TEST_CASE("a law knows its support, its standard variable and its recurrence") {
    const Law law = Law::log_uniform(1, 100);
    CHECK((law.contains(1) && law.contains(100) && !law.contains(0.99) && !law.contains(std::nan(""))));
    CHECK((Law::gamma().contains(0) && !Law::log_normal().contains(0) && Law::normal().contains(-1e300)));
    CHECK(std::abs(law.to_standard(10)) + std::abs(law.from_standard(0.5) - std::pow(10, 1.5)) < 1e-13);
    CHECK(std::abs(Law::normal().recurrence(4).scale[3] - std::sqrt(3.0)) < 1e-15);
    CHECK_THROWS_WITH(check_finite(std::vector{1.0, std::nan("")}, "x"), says("x is nan in row 2"));
    CHECK_THROWS_WITH(check_dictionaries({3}, {Dictionary::legendre(4)}), says("mode 0"));
}
