// Kinds of operand and their memory: xtensor types, static extents, overlap and resizing.
#include "loops.hpp"

#include EINTRAIN_XADAPT
#include EINTRAIN_XMANIPULATION
#include EINTRAIN_XVIEW

using namespace eintrain;
using namespace eintrain::indices;
using namespace testing;

namespace {

/// The entries of an xtensor expression, read one by one.
Matrix entries_of(const auto& array) {
    return tabulate([&](int i, int j) -> double { return array(i, j); }, array.shape()[0], array.shape()[1]);
}

/// Checks an xtensor of order 2 as a factor, then as a target.
void check_xtensor(auto&& array) {
    const Matrix values = entries_of(array);
    std::mt19937_64 engine(2);
    const Matrix B = random_tensor(engine, values.extent(1), values.extent(1));
    const Matrix expected = matrix_product(values, B);
    Matrix C;
    C(i, j) = view(array)(i, k) * B(k, j);
    CHECK(distance(C, expected) < 1e-12);
    view(array)(i, j) = values(i, k) * B(k, j);
    CHECK(distance(entries_of(array), expected) < 1e-12);
}

template <class Array>
Array filled(Array array, std::mt19937_64& engine) {
    fill_random(std::span(array.data(), array.storage().size()), engine);
    return array;
}

} // namespace

TEST_CASE_METHOD(Shapes, "containers and adaptors of either layout are operands and targets") {
    CAPTURE(extents);
    const std::array shape{static_cast<std::size_t>(ni), static_cast<std::size_t>(nk)};
    check_xtensor(filled(xt::xtensor<double, 2>::from_shape(shape), engine));
    check_xtensor(filled(xt::xtensor<double, 2, xt::layout_type::column_major>::from_shape(shape), engine));
    check_xtensor(filled(xt::xarray<double>::from_shape(shape), engine));
    Matrix storage = random(ni, nk);
    check_xtensor(xt::adapt(storage.data(), storage.size(), xt::no_ownership(), shape));
}

TEST_CASE_METHOD(Shapes, "strided views are operands and targets") {
    CAPTURE(extents);
    Matrix A = random(2 * ni + 2, nk + 1);
    const Matrix before = A;
    check_xtensor(xt::view(A.array(), xt::range(1, 2 * ni + 1, 2), xt::range(1, nk + 1)));
    CHECK(error_of(
              A, [&](int i, int k) { return entry(i % 2 == 1 && i < 2 * ni && k > 0 ? A : before, i, k); },
              2 * ni + 2, nk + 1) == 0);
    check_xtensor(xt::transpose(A.array()));
    check_xtensor(xt::flip(A.array(), 0));
    Tensor<double, 3> T = random(ni + 1, 3, nk + 1);
    check_xtensor(xt::view(T.array(), xt::all(), 1, xt::all()));
}

TEST_CASE("a view follows its xtensor, keeps an rvalue, and checks a dynamic order") {
    xt::xarray<double> array{1, 2};
    const auto borrowed = view(array);
    array = xt::xarray<double>{1, 2, 3};
    const auto owned = view(xt::xarray<double>{4, 5, 6});
    CHECK(borrowed.extent(0) == 3);
    CHECK(double(borrowed(i) * owned(i)) == 32);
    CHECK_THROWS_WITH(double(borrowed(i, i)), says("order 1") && says("2 indices"));
}

TEST_CASE("static extents give the same values") {
    std::mt19937_64 engine(3);
    check_xtensor(filled(xt::xtensor_fixed<double, xt::xshape<3, 4>>{}, engine));
    check_xtensor(
        filled(xt::xtensor_fixed<double, xt::xshape<3, 4>, xt::layout_type::column_major>{}, engine));
    const auto A = filled(xt::xtensor_fixed<double, xt::xshape<2, 3>>{}, engine);
    const FixedTensor<double, 3, 1> B = random_tensor(engine, 3, 1).array();
    const FixedTensor<double, 1, 5> C = random_tensor(engine, 1, 5).array();
    const Matrix expected = transposed(matrix_product(matrix_product(entries_of(A), B), C));
    FixedTensor<double, 5, 2> D;
    D(l, i) = 3 * view(A)(i, j) * B(j, k) * C(k, l);
    D(l, i) -= view(A)(i, j) * B(j, k) * C(k, l) * 2;
    CHECK(distance(D, expected) < 1e-14);
}

TEMPLATE_TEST_CASE("a static target may overlap its operands", "", (FixedTensor<double, 3, 3>),
                   (FixedTensor<double, 24, 24>)) {
    std::mt19937_64 engine(4);
    TestType A;
    fill_random(A.values(), engine);
    const Matrix expected = matrix_product(A, transposed(A));
    A(i, j) = A(i, k) * A(j, k);
    CHECK(distance(A, expected) < 1e-13);
}

TEST_CASE_METHOD(Shapes, "a partly static tensor resizes its open modes only") {
    CAPTURE(extents);
    const FixedTensor<double, 3, dynamic> A = random(3, nk).array();
    const Matrix B = random(nk, nj), tall = random(4, nk);
    FixedTensor<double, 3, dynamic> C;
    C(i, j) = A(i, k) * B(k, j);
    CHECK(distance(C, matrix_product(A, B)) < 1e-12);
    CHECK_THROWS_WITH(C(i, j) = tall(i, k) * B(k, j), says("index i") && says("3") && says("4"));
}

TEST_CASE_METHOD(Shapes, "a target may overlap its operands in any way") {
    CAPTURE(extents);
    const Matrix start = random(ni, nk), B = random(nk, nj), S = random(nk, nk);
    Matrix A = start;
    A(i, j) = A(i, k) * B(k, j);
    CHECK(distance(A, matrix_product(start, B)) < 1e-12);
    A = start;
    A(i, j) = A(j, i);
    CHECK(distance(A, transposed(start)) == 0);
    A = S;
    A(i, j) -= A(i, k) * A(k, j) + A(j, i);
    CHECK(error_of(
              A,
              [&, SS = matrix_product(S, S)](int i, int j) {
                  return entry(S, i, j) - entry(SS, i, j) - entry(S, j, i);
              },
              nk, nk) < 1e-12);
    A = start;
    A(i, j) = 2 * A(i, j) + A(i, j) * A(i, j);
    CHECK(error_of(
              A, [&](int i, int j) { return entry(start, i, j) * (2 + entry(start, i, j)); }, ni, nk) <
          1e-14);
    A = S;
    A(i, j) = A(i, j) * A(j, j);
    CHECK(error_of(
              A, [&](int i, int j) { return entry(S, i, j) * entry(S, j, j); }, nk, nk) == 0);

    const int count = ni * nj;
    const Vector line = random(count + 1);
    Vector u = line;
    u(range(i, 1, count + 1)) = u(range(i, 0, count));
    CHECK(error_of(
              u, [&](int i) { return entry(line, std::max(i - 1, 0)); }, count + 1) == 0);
    u = line;
    u(range(i, count, -1, -1)) = u(range(i, 0, count + 1));
    CHECK(error_of(
              u, [&](int i) { return entry(line, count - i); }, count + 1) == 0);
    u = line;
    u(i) = u(i) / sqrt(u(j) * u(j));
    const double length = std::sqrt(total(count + 1, [&](int j) { return std::pow(entry(line, j), 2); }));
    CHECK(error_of(
              u, [&](int i) { return entry(line, i) / length; }, count + 1) < 1e-13);
}

TEST_CASE("only = on a whole tensor resizes, and a failure leaves the target as it was") {
    const std::size_t size = GENERATE(2, 60);
    const Matrix start({size + 1, size + 1}, 7);
    const Matrix B({size, size}, 1);
    const Vector u({size}, 1);
    Matrix A = start;
    CHECK_THROWS_WITH(A(i, j) += B(i, j), says("index i"));
    CHECK_THROWS_WITH(A(i, j) -= B(i, j), says("index i"));
    CHECK_THROWS_WITH(A(i, i) = u(i), says("index i"));
    CHECK_THROWS_WITH(A(at(0), j) = u(j), says("index j"));
    CHECK_THROWS_WITH(view(A.array())(i, j) = B(i, j), says("index i"));
    CHECK_THROWS_WITH(A(i, j) = B(i, k) * start(k, j), says("index k"));
    CHECK(distance(A, start) == 0);
    A(i, j) = B(i, j);
    CHECK(distance(A, B) == 0);
    const double* storage = A.data();
    A(i, j) = B(i, j);
    CHECK(A.data() == storage);
    const Matrix taken = std::move(A);
    A(i, j) = B(i, j); // NOLINT(*-use-after-move)
    CHECK(distance(A, taken) == 0);
}
