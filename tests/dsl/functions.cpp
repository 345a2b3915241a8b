// The elementwise functions against the C library in extended precision, and divisors of any size.
#include "loops.hpp"

#include <numbers>

using namespace eintrain;
using namespace eintrain::indices;
using namespace testing;

namespace {

/// Of every size and sign, near the zeros of the sine and the cosine, and all that is special.
template <class T>
Tensor<T, 1> hard_arguments() {
    using Limits = std::numeric_limits<T>;
    std::vector<T> all{
        0, Limits::denorm_min(), Limits::min(), Limits::max(), Limits::infinity(), Limits::quiet_NaN(), 1};
    std::mt19937_64 engine(1);
    std::uniform_real_distribution<double> uniform;
    for (int k = 0; k < 1500; ++k) {
        all.push_back(static_cast<T>(4 * uniform(engine)));
        all.push_back(static_cast<T>(std::pow(2000.0, uniform(engine))));
        all.push_back(static_cast<T>(std::exp2(Limits::max_exponent * (2 * uniform(engine) - 1))));
        all.push_back(static_cast<T>(std::round(std::pow(1e6, uniform(engine))) * std::numbers::pi / 2));
    }
    return tabulate([&](int k) { return k % 2 == 0 ? all[k / 2] : -all[k / 2]; }, 2 * all.size());
}

template <class T>
double worst_ulps(const Tensor<T, 1>& arguments, const Tensor<T, 1>& values, const auto& exact) {
    double worst = 0;
    for (std::size_t k = 0; k < arguments.size(); ++k) {
        const long double right = exact(static_cast<long double>(arguments[k]));
        const auto rounded = static_cast<T>(right);
        if (!std::isfinite(rounded) || right == 0) {
            const bool same = std::isnan(rounded)
                                  ? std::isnan(values[k])
                                  : values[k] == rounded && std::signbit(values[k]) == std::signbit(rounded);
            worst = same ? worst : std::numeric_limits<double>::infinity();
        } else {
            const T unit = std::abs(rounded) - std::nextafter(std::abs(rounded), T{0});
            const auto ulps = static_cast<double>(std::abs(values[k] - right) /
                                                  std::max(unit, std::numeric_limits<T>::denorm_min()));
            worst =
                ulps <= worst ? worst : (std::isnan(ulps) ? std::numeric_limits<double>::infinity() : ulps);
        }
    }
    return worst;
}

} // namespace

TEMPLATE_TEST_CASE("the elementary functions are within 2 ulp on every instruction set", "", float, double) {
    const InstructionSet widest = instruction_set();
    const Tensor<TestType, 1> X = hard_arguments<TestType>();
    Tensor<TestType, 1> Y;
    for (int set = 0; set <= static_cast<int>(widest); ++set) {
        CAPTURE(set);
        set_instruction_set(static_cast<InstructionSet>(set));
#define EINTRAIN_ULPS(function)                                                                              \
    (Y(i) = function(X(i)), worst_ulps(X, Y, [](long double x) { return std::function(x); }))
        CHECK(EINTRAIN_ULPS(exp) <= 2);
        CHECK(EINTRAIN_ULPS(log) <= 2);
        CHECK(EINTRAIN_ULPS(sqrt) <= 1);
        CHECK(EINTRAIN_ULPS(sin) <= 2);
        CHECK(EINTRAIN_ULPS(cos) <= 2);
        CHECK(EINTRAIN_ULPS(tan) <= 2);
        CHECK(EINTRAIN_ULPS(tanh) <= 2);
        for (const double exponent : {2.0, 3.0, 1.0, -1.0, 0.5, -0.5, 0.0, 1.7, -11.3, 7.0, -4.0, 100.1}) {
            CAPTURE(exponent);
            Y(i) = pow(X(i), exponent);
            CHECK(worst_ulps(X, Y, [exponent](long double x) { return std::pow(x, exponent); }) <= 2);
        }
    }
}

TEST_CASE_METHOD(Shapes, "a formula of several functions, in rows of any length and stride") {
    const Matrix A = random(ni, nj), B = random(nj, ni);
    const auto expected = [&](int i, int j) {
        return std::exp(-std::sin(entry(A, i, j))) * std::sqrt(std::abs(entry(B, j, i)));
    };
    Matrix C;
    C(i, j) = exp(-sin(A(i, j))) * sqrt(abs(B(j, i)));
    CHECK(error_of(C, expected, ni, nj) < 1e-14);
    C(i, j) -= tanh(C(i, j)) + cos(A(i, j));
    CHECK(error_of(
              C,
              [&](int i, int j) {
                  return expected(i, j) - std::tanh(expected(i, j)) - std::cos(entry(A, i, j));
              },
              ni, nj) < 1e-14);
}

TEMPLATE_TEST_CASE("a divisor whose reciprocal overflows still divides", "", float, double) {
    using Limits = std::numeric_limits<TestType>;
    const std::size_t size = GENERATE(2, 200);
    // Rows of every size, as in a softmax with no shift.
    const std::array<TestType, 3> sizes{Limits::denorm_min() * 4096, 1, Limits::max() / 1024};
    const auto E = tabulate([&](int i, int /*j*/) { return sizes[i % 3]; }, size, size);
    const Tensor<TestType, 2> ones({size, size}, 1);
    Tensor<TestType, 1> Z;
    Z(i) = sum(j, E(i, j));
    Tensor<TestType, 2> R;
    R(i, k) = E(i, j) * ones(j, k) / Z(i);
    CHECK(distance(R, ones) < 1e-5);
    R(j, k) = E(i, j) * ones(i, k) / Z(i); // its index is summed
    CHECK(distance(R, ones) < 1e-5);
    R(i, k) += 2 * ones(i, k) - exp(E(i, j) * ones(j, k) / Z(i) - 1) / (E(k, l) * ones(l, k) / Z(k));
    CHECK(distance(R, Tensor<TestType, 2>({size, size}, 2)) < 1e-5);
    CooTensor<TestType, 2> sparse;
    sparse(i, j) = E(i, j);
    auto product = plan(R(i, k), sparse(i, j) * ones(j, k) / Z(i));
    product.run();
    CHECK(distance(R, ones) < 1e-5);
}
