// The loops without packing, for each length of a row at which their registers and tiles end differently.
#include "loops.hpp"

using namespace eintrain;
using namespace eintrain::indices;
using namespace testing;

namespace {

template <class T>
T conjugate_of(T value) {
    if constexpr (Complex<T>) {
        return std::conj(value);
    } else {
        return value;
    }
}

/// The batch keeps each formula too large for a nest of its own.
template <class T>
void check_rows(int length, int other, std::mt19937_64& engine) {
    constexpr int batch = 170;
    const double tolerance = sizeof(RealOf<T>) == 4 ? 1e-4 : 1e-13;
    const auto A = random_tensor<T>(engine, batch, other, length);
    const auto U = random_tensor<T>(engine, batch, other);
    const auto V = random_tensor<T>(engine, batch, length);
    const auto error = [&](const auto& found, const auto& function) {
        return error_of(found, function, batch, found.extent(1));
    };
    Tensor<T, 2> X = V;
    X(b, j) -= U(b, i) * conj(A(b, i, j));
    CHECK(error(X, [&](int b, int j) {
              return entry(V, b, j) -
                     total(other, [&](int i) { return entry(U, b, i) * conjugate_of(entry(A, b, i, j)); });
          }) < tolerance);
    X = U;
    X(b, i) += 2 * A(b, i, j) * conj(V(b, j));
    CHECK(error(X, [&](int b, int i) {
              return entry(U, b, i) + T{2} * total(length, [&](int j) {
                                          return entry(A, b, i, j) * conjugate_of(entry(V, b, j));
                                      });
          }) < tolerance);
    X(b, j) = conj(A(b, i, j)) * conj(A(b, i, j));
    CHECK(error(X, [&](int b, int j) {
              return total(other, [&](int i) { return conjugate_of(entry(A, b, i, j) * entry(A, b, i, j)); });
          }) < tolerance);
    Tensor<T, 3> turned;
    turned(b, j, i) = -2 * A(b, i, j);
    CHECK(error_of(
              turned, [&](int b, int j, int i) { return T{-2} * entry(A, b, i, j); }, batch, length, other) ==
          0);
}

/// The target is part of a wider matrix, whose other entries must stay.
template <class T>
void check_product(int rows, int inner, int columns, std::mt19937_64& engine) {
    CAPTURE(rows, inner);
    const auto A = random_tensor<T>(engine, rows, inner);
    const auto B = random_tensor<T>(engine, inner, columns);
    const auto before = random_tensor<T>(engine, rows + 1, columns + 1);
    Tensor<T, 2> C = before;
    C(range(i, 0, rows), range(k, 0, columns)) += A(i, j) * conj(B(j, k));
    const auto expected = [&](int i, int k) {
        return entry(before, i, k) + total(i < rows && k < columns ? inner : 0, [&](int j) {
                   return entry(A, i, j) * conjugate_of(entry(B, j, k));
               });
    };
    CHECK(error_of(C, expected, rows + 1, columns + 1) < (sizeof(RealOf<T>) == 4 ? 1e-3 : 1e-12));
}

} // namespace

TEMPLATE_TEST_CASE("rows of any short length match plain loops", "[loops]", double, float,
                   std::complex<double>, std::complex<float>) {
    std::mt19937_64 engine(1);
    const InstructionSet widest = instruction_set();
    for (int set = 0; set <= static_cast<int>(widest); ++set) {
        set_instruction_set(static_cast<InstructionSet>(set));
        for (const int length : {2, 3, 4, 5, 7, 8, 9, 13, 17, 18, 21, 33, 37, 67}) {
            CAPTURE(set, length);
            check_rows<TestType>(length, length % 3 == 0 ? 2 : 9, engine);
            check_product<TestType>(13, 7, length, engine);
            check_product<TestType>(3, 270 + length, 2 + length % 7, engine);
        }
    }
}

TEST_CASE("an infinite entry stays infinite where registers overlap") {
    Matrix A({100, 5}, 1.0);
    entry(A, 0, 2) = std::numeric_limits<double>::infinity();
    Vector sums;
    sums(i) = A(i, j) * A(i, j);
    CHECK(std::isinf(entry(sums, 0)));
    CHECK(entry(sums, 1) == 5);
}

TEST_CASE("large complex products match plain loops, on BLAS and on real tiles", "[loops]") {
    std::mt19937_64 engine(1);
    const auto A = random_tensor<Wide>(engine, 17, 1100);
    const auto B = random_tensor<Wide>(engine, 1100, 16);
    const auto expected = matrix_product(A, B);
    Tensor<Wide, 2> C;
    C(i, k) = A(i, j) * B(j, k);
    CHECK(explain(C(i, k), A(i, j) * B(j, k)).steps[0].kernel == Kernel::gemm);
    CHECK(distance(C, expected) < 1e-12);
    CHECK(explain(C(i, k), conj(A(i, j)) * B(j, k)).steps[0].kernel == Kernel::tiles);
    C(i, k) = conj(A(i, j)) * conj(B(j, k));
    CHECK(norm(conj(C(i, k)) - expected(i, k)) < 1e-11);
    Tensor<Wide, 2> adjoint;
    adjoint(j, i) = conj(A(i, j));
    CHECK(explain(C(i, k), conj(adjoint(j, i)) * B(j, k)).steps[0].kernel == Kernel::gemm);
    C(i, k) = conj(adjoint(j, i)) * B(j, k);
    CHECK(distance(C, expected) < 1e-12);
    C(k, i) = conj(adjoint(j, i)) * B(j, k);
    CHECK(distance(C, transposed(expected)) < 1e-12);

    auto broken = A;
    entry(broken, 3, 5) = not_a_number;
    C(i, k) = 0 * broken(i, j) * B(j, k);
    CHECK((std::isnan(entry(C, 3, 0).real()) && entry(C, 2, 0) == 0.0));
}
