// Trains whose partial products leave the range of a double, and temporaries that must outlive their
// statement.
#include "support.hpp"

using namespace eintrain;
using namespace eintrain::indices;
using namespace testing;

namespace {

/// Cores of rank 1 and dimension 1, with these entries so many times each.
TensorTrain product_of(std::initializer_list<std::pair<double, std::size_t>> runs) {
    std::vector<Tensor<double, 3>> cores;
    for (const auto& [value, count] : runs) {
        cores.insert(cores.end(), count, Tensor<double, 3>({1, 1, 1}, value));
    }
    return TensorTrain(std::move(cores));
}

} // namespace

TEST_CASE("a train of value 1 keeps it, however its cores share it") {
    TensorTrain train = GENERATE(product_of({{0.1, 400}, {10, 400}}), product_of({{10, 400}, {0.1, 400}}),
                                 product_of({{1e200, 3}, {1e-200, 3}}));
    const auto is_one = [](double value) { return std::abs(value - 1) < 1e-11; };
    const Dimensions first(train.order());
    CHECK(is_one(entry(train, first)));
    CHECK(is_one(norm(train)));
    CHECK(is_one(inner(train, train)));
    CHECK(is_one(full(train).data()[0]));
    CHECK(is_one(left_interface(train, train.order())[{0, 0}]));
    CHECK(is_one(entry(round(train + train, {.tolerance = 1e-12}), first) / 2));
    CHECK(is_one(
        evaluate(train, {train.order(), Dictionary::legendre(1)}, Tensor<double, 2>({3, train.order()}))[2]));
    const TensorTrain even = round(train, {});
    CHECK(is_one(inner(train + even, train + even) / 4));
    CHECK(norm(even - train) < 1e-11);
    CHECK(is_one(norm(project_on_tangent(even, train))));
    train.move_centre(2);
    CHECK(is_one(norm(train.core(2))));
}

TEST_CASE("a train whose norm is past the largest double can be rounded") {
    TensorTrain ones(std::vector(620, Tensor<double, 3>({1, 10, 1}, 1.0)));
    const Dimensions position(620, 7);
    const TensorTrain rounded = round(ones + ones, {.tolerance = 1e-10});
    CHECK(std::ranges::max(rounded.ranks()) == 1);
    CHECK(std::abs(entry(rounded, position) - 2) < 1e-10);
    CHECK_THROWS_WITH(ones.move_centre(0), says("largest double"));
    CHECK(std::abs(entry(ones, position) - 1) < 1e-10);
}

// The sanitizers see what these would get wrong.
TEST_CASE("views of temporaries keep them alive") {
    const auto matrix = [] { return Tensor<double, 2>({40, 2}, 3.0); };
    const MatrixView kept = matrix();
    VectorView list;
    list = std::vector(40, 2.0);
    const VectorView part = column(transposed(xt::xtensor<double, 2>(xt::ones<double>({2, 40}))), 1);
    const auto formula = VectorView(Vector({40}, 5.0))(n);
    const Labelled labelled{matrix(), {0, 1}};
    const Tensor<double, 2> overwrites({40, 2}, -1.0);
    CHECK(double(kept(n, at(0)) * list(n) * part(n) * formula) == 40 * 30);
    CHECK(einsum({labelled}, {})() == 240);

    double total = 0;
    for (const double value : matrix().values()) {
        total += value;
    }
    for (const auto& core : constant_train({4, 4}, 1).cores()) {
        total += core.data()[0];
    }
    for (const double value : constant_train({4, 4}, 8).core(0).array()) {
        total += value;
    }
    for (const double value : CooTensor<double, 1>({9}, {{{2}, 50.0}}).values()) {
        total += value;
    }
    CHECK(total == 300);
}
