// Compiled nests, against the kernels on dynamic copies of the same operands, which other tests hold to plain
// loops.
#include "loops.hpp"

using namespace eintrain;
using namespace eintrain::indices;
using namespace testing;

namespace {

template <class T>
auto dynamic_copy(const T& tensor) {
    return Tensor<typename T::value_type, T::order()>(tensor.array());
}

/// While it lives, the kernels have no wider vectors than a portable nest, which therefore is always taken.
class NarrowKernels {
public:
    NarrowKernels() { set_instruction_set(std::min(widest_, InstructionSet::avx2)); }
    NarrowKernels(const NarrowKernels&) = delete;
    NarrowKernels& operator=(const NarrowKernels&) = delete;
    ~NarrowKernels() { set_instruction_set(widest_); }

private:
    InstructionSet widest_ = instruction_set();
};

/// `formula(out, operands…)` returns the target and the expression. Each is assigned, added and subtracted.
template <bool AlsoAdds = false, class Out>
void check_nest(Out out, const auto& formula, const auto&... operands) {
    const NarrowKernels narrow;
    const auto check = [&](const auto& assign) {
        auto expected = dynamic_copy(out);
        std::tuple copies{dynamic_copy(operands)...};
        std::apply([&](const auto&... copy) { std::apply(assign, formula(expected, copy...)); }, copies);
        std::apply(assign, formula(out, operands...));
        CHECK(distance(out, expected) < (sizeof(RealOf<typename Out::value_type>) == 4 ? 2e-4 : 1e-11));
    };
    const auto [target, value] = formula(out, operands...);
    CHECK(explain(target, value).steps.at(0).kernel == Kernel::static_nest);
    check([](const auto& left, const auto& right) { left = right; });
    if constexpr (AlsoAdds) {
        check([](const auto& left, const auto& right) { left -= right; });
    }
}

template <class T, std::ptrdiff_t... Sizes>
FixedTensor<T, Sizes...> random_fixed(std::mt19937_64& engine, int samples = 0) {
    return random_tensor<T>(engine, (Sizes == dynamic ? samples : Sizes)...).array();
}

} // namespace

#define EINTRAIN_FORMULA(parameters, target, value) [] parameters { return std::pair(target, value); }

TEST_CASE("static formulas of every kind take a compiled nest") {
    std::mt19937_64 engine(1);
    const auto A = random_fixed<double, 5, 7>(engine);
    const auto B = random_fixed<double, 7, 13>(engine);
    const auto S = random_fixed<float, 5, 5>(engine);
    const auto V = random_fixed<double, 7>(engine);
    const auto Z = random_fixed<Wide, 7, 5>(engine);
    check_nest<true>(FixedTensor<double, 13, 5>{},
                     EINTRAIN_FORMULA((auto& out, auto& x, auto& y), out(k, i), 2 * x(i, j) * y(j, k) - 1), A,
                     B);
    check_nest(Vector{},
               EINTRAIN_FORMULA((auto& out, auto& x, auto& y), out(i),
                                exp(x(i, j) * y(j)) / sum(k, exp(x(k, j) * y(j)))),
               A, V);
    check_nest(Vector{}, EINTRAIN_FORMULA((auto& out, auto& x, auto& y), out(i), x(i, j) / (2 + y(j)) * y(j)),
               A, V);
    check_nest<true>(S,
                     EINTRAIN_FORMULA((auto& out, auto& x, auto& y), out(i, k),
                                      y(k, k) * delta(i, k) + x(i, j) * x(l, j) * y(l, k)),
                     A, S);
    check_nest<true>(
        FixedTensor<Wide, 5, 5>{},
        EINTRAIN_FORMULA((auto& out, auto& x, auto& y), out(i, k),
                         x(i, j) * x(k, j) - Wide(0, 2) * conj(y(j, i)) * exp(y(j, k)) + abs(y(at(1), i))),
        A, Z);
    check_nest(Vector{},
               EINTRAIN_FORMULA((auto& out, auto& x, auto& y), out(j * i), x(i, j) * y(j) + y(k) * y(k)), A,
               V);

    auto square = random_fixed<double, 7, 7>(engine);
    const Matrix expected = matrix_product(transposed(square), square);
    square(i, j) = square(k, i) * square(k, j);
    CHECK(distance(square, expected) < 1e-14);
}

TEST_CASE("formulas with one long index take a compiled nest") {
    const int samples = GENERATE(32, 33, 47);
    CAPTURE(samples);
    std::mt19937_64 engine(2);
    const auto L = random_fixed<double, 3, dynamic>(engine, samples);
    const auto R = random_fixed<double, 3, dynamic>(engine, samples);
    const auto P = random_fixed<double, 5, dynamic>(engine, samples);
    const auto C = random_fixed<double, 3, 5, 3>(engine);
    const auto X = random_fixed<float, dynamic, 3>(engine, samples);
    const auto Z = random_fixed<Wide, 3, dynamic>(engine, samples);
    const Vector Y = random_tensor(engine, samples);
    check_nest<true>(
        Matrix{},
        EINTRAIN_FORMULA((auto& out, auto& x, auto& y, auto& z), out(r, n), x(l, n) * y(e, n) * z(l, e, r)),
        L, P, C);
    check_nest<true>(C,
                     EINTRAIN_FORMULA((auto& out, auto& x, auto& y, auto& z, auto& w), out(l, e, r),
                                      (tanh(w(n)) - 1) * x(l, n) * y(e, n) * z(r, n)),
                     L, P, R, Y);
    check_nest<true>(X,
                     EINTRAIN_FORMULA((auto& out, auto& x, auto& y), out(n, l),
                                      x(n, l) / sqrt(x(n, k) * x(n, k)) - sum(m, y(l, m))),
                     X, L);
    check_nest(Tensor<Wide, 2>{},
               EINTRAIN_FORMULA((auto& out, auto& x, auto& y), out(l, r),
                                conj(x(l, n)) * x(r, n) + y(l, n) * y(r, n)),
               Z, L);
    const auto gram = EINTRAIN_FORMULA((auto& out, auto& x, auto& y, auto& z), out(l, e, a, b),
                                       x(l, n) * y(e, n) * z(a, n) * y(b, n));
    check_nest(Tensor<double, 4>{}, gram, L, P, R);
    check_nest(Tensor<double, 4>{}, gram, L, P, L);
    const auto Q = random_fixed<double, 2, dynamic>(engine, samples);
    const auto V = random_fixed<double, 2>(engine);
    check_nest(FixedTensor<double, 3, 3, 2, 2, 2>{},
               EINTRAIN_FORMULA((auto& out, auto& x, auto& y, auto& z), out(l, a, e, b, k),
                                x(l, n) * x(a, n) * y(e, n) * y(b, n) * z(k)),
               L, Q, V);
}

TEST_CASE("the ragged end of a long index counts once, whatever it holds") {
    const int samples = GENERATE(range(0, 50));
    CAPTURE(samples);
    FixedTensor<double, 2, dynamic> X({2, static_cast<std::size_t>(samples)}, 1.0);
    X(l, n) = 2 * X(l, n) + 1;
    CHECK(std::ranges::count(X.values(), 3.0) == 2 * samples);
    FixedTensor<double, 2> squares;
    if (samples > 4) {
        X[{1, samples - 4}] = std::numeric_limits<double>::infinity();
    }
    squares(l) = X(l, n) * X(l, n);
    CHECK(squares[0] == 9 * samples);
    CHECK(squares[1] == (samples > 4 ? std::numeric_limits<double>::infinity() : squares[0]));
}

TEST_CASE("a nest leaves overlapping and strided operands to the kernels") {
    std::mt19937_64 engine(3);
    const auto M = random_fixed<double, 3, 3>(engine);
    Matrix X = random_tensor(engine, 3, 41);
    const Matrix before = X;
    X(r, range(n, 1, 41)) = M(r, l) * X(l, range(n, 0, 40));
    const auto shifted = [&](int r, int n) {
        return n == 0 ? entry(before, r, 0)
                      : total(3, [&](int l) { return entry(M, r, l) * entry(before, l, n - 1); });
    };
    CHECK(error_of(X, shifted, 3, 41) < 1e-14);
    const Matrix rows = transposed(before);
    X(r, n) = M(r, l) * rows(n, l);
    CHECK(distance(X, matrix_product(M, before)) < 1e-14);
}

TEST_CASE("unrolled indices get a nest for each small extent, and the kernels beyond") {
    const int left = GENERATE(1, 2, 3);
    const int right = GENERATE(1, 2);
    const int functions = GENERATE(1, 5, 12, 13);
    CAPTURE(left, right, functions);
    std::mt19937_64 engine(4);
    const Matrix L = random_tensor(engine, left, 37), P = random_tensor(engine, functions, 37),
                 R = random_tensor(engine, right, 37);
    const auto design = L(l, n) * P(e, n) * R(r, n);
    Tensor<double, 3> sums, expected;
    sums(l, e, r) = unrolled<2>(l * r, design);
    expected(l, e, r) = design;
    CHECK(distance(sums, expected) < 1e-13);
    const Kernel kernel = explain(sums(l, e, r), unrolled<2>(l * r, design)).steps.at(0).kernel;
    CHECK((kernel == Kernel::static_nest) == (left <= 2 && functions <= 12));
}
