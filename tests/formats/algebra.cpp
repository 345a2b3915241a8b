// Each operation in each format, against the full tensor.
#include "support.hpp"

using namespace eintrain;
using namespace eintrain::indices;
using namespace testing;

namespace {

constexpr double tolerance = 1e-11;

template <class F>
bool equals(const Train<F>& train, const auto& expected) {
    Tensor<double, 1> entries;
    entries(i) = expected;
    return distance(plain_entries(train), entries) < tolerance;
}

/// The operator as a matrix, from its terms, by plain loops.
Tensor<double, 2> plain_matrix(const Dimensions& dimensions, const std::vector<LocalTerm>& terms) {
    const std::size_t size =
        std::reduce(dimensions.begin(), dimensions.end(), std::size_t{1}, std::multiplies{});
    Tensor<double, 2> matrix({size, size});
    for_each_position(dimensions, [&](std::size_t row, const Dimensions& to) {
        for_each_position(dimensions, [&](std::size_t column, const Dimensions& from) {
            for (const LocalTerm& term : terms) {
                double product = term.coefficient;
                for (std::size_t site = 0; site < dimensions.size(); ++site) {
                    const auto factor = std::ranges::find(term.factors, site, &LocalFactor::site);
                    product *= factor == term.factors.end() ? double(to[site] == from[site])
                                                            : factor->matrix.array()(to[site], from[site]);
                }
                matrix.array()(row, column) += product;
            }
        });
    });
    return matrix;
}

} // namespace

TEMPLATE_TEST_CASE("the algebra of trains agrees with the full tensor", "", Dense, BlockSparse, SparseQc,
                   OmegaOrthogonal) {
    for (std::uint64_t seed = 0; seed < 60; ++seed) {
        CAPTURE(seed);
        std::mt19937_64 engine(seed);
        const Dimensions dimensions = random_dimensions(engine);
        const auto first = any_train<TestType>(dimensions, engine);
        const auto second = any_train<TestType>(dimensions, engine);
        const auto one = plain_entries(first);
        const auto other = plain_entries(second);

        CHECK(equals(first - 2.5 * second, one(i) - 2.5 * other(i)));
        CHECK(equals(hadamard(first, second), one(i) * other(i)));
        CHECK(equals(tt_svd(full(first)), one(i)));
        CHECK(std::abs(inner(first, second) - double(one(i) * other(i))) < tolerance);
        CHECK(std::abs(inner(to_dense(first), second) - double(one(i) * other(i))) < tolerance);
        CHECK(std::abs(norm(first) - norm(one)) < tolerance);
        Dimensions last = dimensions;
        std::ranges::for_each(last, [](std::size_t& position) { --position; });
        CHECK(std::abs(entry(first, last) - one.values().back()) < tolerance);

        auto moved = first + first; // of deficient rank
        for (int move = 0; move < 3; ++move) {
            const std::size_t centre = engine() % dimensions.size();
            moved.move_centre(centre);
            CHECK(equals(moved, 2 * one(i)));
            const auto left = left_interface(moved, centre);
            const auto right = right_interface(moved, centre + 1);
            CHECK(norm(left(i, a) * left(i, b) - delta(a, b)) +
                      norm(right(a, j) * right(b, j) - delta(a, b)) <
                  tolerance);
        }
        if constexpr (TestType::can_round) {
            const auto rounded = round(first + first, {.tolerance = 1e-12});
            CHECK(equals(rounded, 2 * one(i)));
            CHECK((norm(one) == 0 || rounded.ranks() == tt_svd(full(first), {.tolerance = 1e-12}).ranks()));
            CHECK(norm(plain_entries(round(first, {.tolerance = 0.3}))(i) - one(i)) <=
                  0.3 * norm(one) + tolerance);
            CHECK(std::ranges::all_of(round(first, {.max_rank = 2}).ranks(),
                                      [](std::size_t rank) { return rank <= 2; }));
        }
    }
}

TEMPLATE_TEST_CASE("evaluation at points is the sum over all entries", "", Dense, BlockSparse, SparseQc) {
    for (std::uint64_t seed = 0; seed < 20; ++seed) {
        std::mt19937_64 engine(seed);
        const Dimensions dimensions = random_dimensions(engine);
        const auto train = any_train<TestType>(dimensions, engine);
        const auto points =
            random_tensor(engine, seed == 0 ? 0 : (seed % 5 == 0 ? 2500 : 7), dimensions.size());
        std::vector<Dictionary> monomials;
        std::ranges::transform(dimensions, std::back_inserter(monomials),
                               [](std::size_t size) { return Dictionary::monomial(size); });
        const auto entries = plain_entries(train);
        Tensor<double, 1> expected({points.extent(0)});
        for_each_position(dimensions, [&](std::size_t flat, const Dimensions& powers) {
            for (std::size_t row = 0; row < expected.size(); ++row) {
                double term = entries.data()[flat];
                for (std::size_t mode = 0; mode < powers.size(); ++mode) {
                    term *= std::pow(points.array()(row, mode), powers[mode]);
                }
                expected.data()[row] += term;
            }
        });
        CHECK(distance(evaluate(train, monomials, points), expected) < tolerance);
    }
}

TEMPLATE_TEST_CASE("an operator train acts like the sum of its terms", "", Dense, SparseQc, OmegaOrthogonal) {
    for (std::uint64_t seed = 0; seed < 15; ++seed) {
        std::mt19937_64 engine(seed);
        const Dimensions dimensions = random_dimensions(engine);
        std::vector<LocalTerm> terms(engine() % 5, {-0.7});
        for (LocalTerm& term : terms) {
            for (std::size_t site = 0; site < dimensions.size(); ++site) {
                std::mt19937_64 few(engine() % 2); // so that terms share factors
                if (engine() % 2 == 0) {
                    term.factors.push_back({site, random_tensor(few, dimensions[site], dimensions[site])});
                }
            }
        }
        const auto train = any_train<TestType>(dimensions, engine);
        CHECK(equals(OperatorTrain(dimensions, terms) * train,
                     plain_matrix(dimensions, terms)(i, j) * plain_entries(train)(j)));
    }
}

TEMPLATE_TEST_CASE("the tangent projection is orthogonal, and retraction is of second order", "", Dense,
                   BlockSparse) {
    for (std::uint64_t seed = 0; seed < 25; ++seed) {
        CAPTURE(seed);
        std::mt19937_64 engine(seed);
        const Dimensions dimensions = random_dimensions(engine);
        const auto point = round(any_train<TestType>(dimensions, engine), {.tolerance = 1e-12});
        const auto direction = random_train(dimensions, Dimensions(dimensions.size() - 1, 3), seed);
        if (norm(point) == 0) {
            continue;
        }
        const auto tangent = project_on_tangent(point, direction);
        CHECK(equals(project_on_tangent(point, tangent), plain_entries(tangent)(i)));
        // Changing one core moves within the tangent space, and the rest of the direction is normal to that.
        for (std::size_t site = 0; site < dimensions.size(); ++site) {
            auto cores = point.cores();
            fill_random(cores[site].values(), engine);
            const Train<TestType> varied(cores, point.format(), point.bonds());
            CHECK(std::abs(inner(varied, direction) - inner(varied, tangent)) < tolerance);
        }
        const auto step = 1e-7 * norm(point) * tangent;
        CHECK(retract(point, step).ranks() == point.ranks());
        CHECK(norm(retract(point, step) - point - step) < 1e-10 * norm(point));
    }
}

TEMPLATE_TEST_CASE("a sampled gradient is projected as the sum of its terms of rank 1 is", "", Dense,
                   BlockSparse) {
    for (std::uint64_t seed = 0; seed < 10; ++seed) {
        CAPTURE(seed);
        std::mt19937_64 engine(seed);
        const Dimensions dimensions = random_dimensions(engine);
        const auto point = any_train<TestType>(dimensions, engine);
        const Vector slopes = random_tensor(engine, 7);
        Features features;
        std::ranges::transform(dimensions, std::back_inserter(features),
                               [&](std::size_t size) { return random_tensor(engine, size, 7); });
        FullTensor gradient = xt::zeros<double>(dimensions);
        for_each_position(dimensions, [&](std::size_t flat, const Dimensions& position) {
            Vector terms = slopes;
            for (std::size_t mode = 0; mode < position.size(); ++mode) {
                terms(n) = terms(n) * features[mode](at(position[mode]), n);
            }
            gradient.data()[flat] = sum(n, terms(n));
        });
        CHECK(equals(project_on_tangent(point, features, slopes),
                     plain_entries(project_on_tangent(point, tt_svd(gradient)))(i)));
    }
}

TEST_CASE("pivoting passes over a long row that repeats another") {
    const Tensor<double, 2> basis = xt::xtensor<double, 2>{{0, 0}, {4.9, 0}, {5, 0}, {0.5, 1}};
    CHECK(pivot_rows(basis, 2) == Dimensions{2, 3});
    CHECK(pivot_rows(basis, 9) == Dimensions{2, 3, 1, 0});
}

TEST_CASE("modes are padded, cut and reversed") {
    const TensorTrain train = random_train({2, 3, 4}, {2, 2}, 0);
    const TensorTrain padded = resized(train, {5, 3, 6});
    CHECK(entry(padded, {1, 2, 3}) == entry(train, {1, 2, 3}));
    CHECK(entry(padded, {2, 2, 3}) == 0);
    CHECK(norm(trimmed(padded + 1e-9 * random_train({5, 3, 6}, {1, 1}, 1), 1e-7) - train) < 1e-8);
    CHECK(std::abs(entry(reversed(train), {3, 2, 1}) - entry(train, {1, 2, 3})) < 1e-15);
}

TEST_CASE("a train gives one entry, and prints its shape") {
    const TensorTrain train = random_train({2, 3}, {2}, 0);
    CHECK(std::abs(entry(train, {1, 2}) - plain_entries(train)[5]) < 1e-15);
    CHECK(fmt::format("{}", train) == "train of dimensions [2, 3] and ranks [2], with 10 parameters");
    CHECK(degrees_of_freedom(train) == 6);
    CHECK(degrees_of_freedom(homogeneous_train({.order = 6, .degree = 2})) == 21); // all quadratic forms
}

TEST_CASE("rounding a train with no centre is as good as the TT-SVD of its entries") {
    for (const double small : {0.3, 1e-3, 1e-7, 1e-11}) {
        const Dimensions dimensions(5, 4);
        const TensorTrain train =
            random_train(dimensions, {3, 4, 4, 3}, 1) + small * random_train(dimensions, {4, 9, 9, 4}, 2);
        for (const Truncation& truncation : {Truncation{.max_rank = 4}, {.tolerance = small / 2}}) {
            const TensorTrain ours = round(train, truncation);
            const TensorTrain plain = tt_svd(full(train), truncation);
            CHECK(ours.ranks() == plain.ranks());
            CHECK(norm(ours - train) < 1.001 * norm(plain - train));
            CHECK(std::abs(norm(ours) - norm(plain_entries(ours))) < 1e-13); // the first trusts the centre
        }
    }
}

TEST_CASE("the norm of 200 cores of 0.1 is 1e-200") {
    const TensorTrain train(std::vector(200, Tensor<double, 3>({1, 1, 1}, 0.1)));
    CHECK(std::abs(norm(train) / 1e-200 - 1) < 1e-12);
}

TEST_CASE("trains that do not fit are refused, by mode") {
    const TensorTrain train = random_train({2, 3, 2}, {2, 2}, 0);
    CHECK_THROWS_WITH(train + random_train({2, 4, 2}, {2, 2}, 0), says("mode 1"));
    CHECK_THROWS_WITH(inner(train, random_train({2, 3}, {2}, 0)), says("order"));
    CHECK_THROWS_WITH(TensorTrain({train.core(0), train.core(0)}), says("mode 0"));
    CHECK_THROWS_WITH(evaluate(train, std::vector(3, Dictionary::legendre(2)), Tensor<double, 2>({1, 3})),
                      says("mode 1"));
    CHECK_THROWS_WITH(full(constant_train(Dimensions(50, 20), 1)), says("memory limit"));
}

TEST_CASE("each bond can have a limit of its own") {
    const TensorTrain train = random_train({4, 4, 4, 4}, {4, 4, 4}, 1);
    CHECK(round_to_ranks(train, {3, 1, 2}).ranks() == Dimensions{3, 1, 2});
    CHECK_THROWS_WITH(round_to_ranks(train, {3, 1}), says("3 ranks"));
    const auto bonds = full_groups(BlockSparse::of_degree({3, 3, 3, 3}, 2),
                                   [](std::size_t bond, int /*charge*/) { return bond == 2 ? 5 : 1; });
    CHECK(bonds == std::vector<Charges>{{0}, {0, 1, 2}, {0, 1, 1, 2}, {0, 1, 2}, {2}});
    CHECK(reshaped(train.core(1), std::array<std::size_t, 2>{16, 4}).array()(6, 3) ==
          train.core(1).array()(1, 2, 3));
    CHECK_THROWS_WITH(reshaped(train.core(1), std::array<std::size_t, 1>{3}), says("64 entries"));
}
