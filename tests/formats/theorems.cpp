// What the two papers prove of their formats, and the numbers that they give.
#include "support.hpp"

using namespace eintrain;
using namespace eintrain::indices;
using namespace testing;

TEST_CASE("every block operation keeps L c = g c", "[long]") {
    for (std::uint64_t seed = 0; seed < 25; ++seed) {
        std::mt19937_64 engine(seed);
        // Any additive charge: unsorted, repeated and negative ones too.
        BlockSparse format;
        Dimensions dimensions = random_dimensions(engine);
        for (const std::size_t dimension : dimensions) {
            Charges& charges = format.modes.emplace_back(dimension);
            std::ranges::generate(charges, [&] { return static_cast<int>(engine() % 4) - 1; });
            format.total += charges[engine() % dimension];
        }
        const BlockTrain first = random_train(format, 2, seed);
        const BlockTrain second = random_train(format, 3, seed + 1);
        BlockTrain moved = first + second;
        moved.move_centre(dimensions.size() / 2);
        const OperatorTrain degree = degree_operator(format);
        for (const BlockTrain& train :
             {first, moved, round(moved, {.max_rank = 2}), hadamard(first, second), degree * first,
              project(random_train(dimensions, full_ranks(dimensions, 2), seed), format),
              project_on_tangent(first, second), to_block_sparse(to_dense(first), format)}) {
            const auto entries = plain_entries(train);
            CHECK(norm(plain_entries(degree * to_dense(train))(i) - format.total * entries(i)) < 1e-11);
            for_each_position(dimensions, [&](std::size_t flat, const Dimensions& position) {
                int charge = 0;
                for (std::size_t mode = 0; mode < position.size(); ++mode) {
                    charge += format.modes[mode][position[mode]];
                }
                REQUIRE((charge == format.total || entries.data()[flat] == 0));
            });
        }
        CHECK(distance(plain_entries(to_block_sparse(to_dense(first), format)), plain_entries(first)) <
              1e-12);
    }
}

TEST_CASE("the parameter counts of paper B follow from the structure") {
    const auto count = [](const std::vector<BlockTrain>& parts) {
        return std::transform_reduce(parts.begin(), parts.end(), std::size_t{0}, std::plus{},
                                     [](const BlockTrain& part) { return part.parameters(); });
    };
    const BlockTrain riccati = homogeneous_train({.order = 8, .degree = 2, .max_group = 4});
    const PolynomialSpace darcy{.order = 10, .degree = 5, .max_group = 3};
    CHECK(riccati.parameters() == 94);
    CHECK(to_dense(riccati).parameters() == 390);
    CHECK(count(direct_sum_trains({.order = 6, .degree = 7, .max_group = 1})) == 552);
    CHECK(random_train(Dimensions(6, 8), full_ranks(Dimensions(6, 8), 8), 0).parameters() == 2176);
    CHECK(count(direct_sum_trains(darcy)) == 1726);
    CHECK(to_dense(homogeneous_train(darcy)).parameters() == 7896);
    CHECK(augmented_train(darcy, AugmentedGroups::as_in_paper).parameters() == 803);
}

TEST_CASE("symmetric tensors convert both ways, and banded ones keep the locality bound") {
    std::mt19937_64 engine(3);
    constexpr std::size_t order = 8;
    constexpr std::size_t degree = 4;
    for (const std::size_t locality : {0, 1, 2}) {
        FullTensor tensor = FullTensor::from_shape(Dimensions(degree, order));
        for_each_position(Dimensions(degree, order), [&](std::size_t flat, const Dimensions& position) {
            const auto [low, high] = std::ranges::minmax(position);
            tensor.data()[flat] = high - low <= locality ? std::normal_distribution()(engine) : 0;
        });
        const BlockTrain train = from_symmetric(tensor);
        const auto point = random_tensor(engine, 1, order);
        const auto value_of = [&](const FullTensor& form) -> double {
            return view(form)(a, b, c, d) * point(at(0), a) * point(at(0), b) * point(at(0), c) *
                   point(at(0), d);
        };
        const FullTensor symmetric = to_symmetric(train);
        CHECK(
            std::abs(evaluate(train, std::vector(order, Dictionary::monomial(degree + 1)), point).data()[0] -
                     value_of(tensor)) < 1e-12);
        CHECK(std::abs(value_of(symmetric) - value_of(tensor)) < 1e-12);
        CHECK(norm(view(symmetric)(a, b, c, d) - view(symmetric)(b, c, d, a)) == 0);
        // In the middle, the bound of Eq. 22 is reached.
        for (int charge = 0; charge <= int{degree}; ++charge) {
            CHECK(static_cast<std::size_t>(std::ranges::count(train.bond(order / 2), charge)) ==
                  locality_bound(locality, degree, charge));
        }
        CHECK(homogeneous_train({.order = order, .degree = degree, .locality = locality}).bond(order / 2) ==
              train.bond(order / 2));
    }
    CHECK(locality_bound(2, 4, 2, true) == 1 + std::min(2, 2) + std::min(1, 3));
}

TEST_CASE("a weighted norm of the tensor is that of the centre, wherever it is") {
    for (std::uint64_t seed = 0; seed < 40; ++seed) {
        CAPTURE(seed);
        std::mt19937_64 engine(seed);
        const Dimensions dimensions = random_dimensions(engine);
        const Weights omega(dimensions, [&](std::size_t /*mode*/, std::size_t /*position*/) {
            return std::exp(std::normal_distribution()(engine));
        });
        const std::size_t count = 1 + engine() % 15;
        const auto entries = random_coefficients(dimensions, count, engine);
        SparseTrain sparse = sparse_train(entries, omega);
        OmegaTrain semisparse = with_weights<OmegaOrthogonal>(sparse, omega);
        Tensor<double, 1> expected(plain_entries(sparse).shape());
        std::vector<double> weights;
        for_each_position(dimensions, [&](std::size_t flat, const Dimensions& position) {
            weights.push_back(omega(position));
            std::ranges::for_each(entries, [&](const Coefficient& entry) {
                expected.data()[flat] += entry.position == position ? entry.value : 0;
            });
        });
        CHECK(distance(plain_entries(sparse_train(coefficients(sparse), omega)), expected) < 1e-14);
        for (std::size_t step = 0; step < 2 * dimensions.size(); ++step) {
            const std::size_t site = step < dimensions.size() ? step : 2 * dimensions.size() - 1 - step;
            sparse.move_centre(site);
            const std::size_t left_behind = semisparse.centre().value_or(site);
            const std::size_t stored = semisparse.core(left_behind).size();
            semisparse.move_centre(site);
            // Lemma 5.3: a factor of an R-sparse matrix of rank r is R·r-sparse.
            CHECK((left_behind == site || semisparse.core(left_behind).size() <=
                                              stored * semisparse.rank(std::max(site, left_behind))));
            for (const double p : {0.0, 0.5, 1.0, 2.0, std::numeric_limits<double>::infinity()}) {
                CHECK(std::abs(weighted_norm(sparse, p) / weighted_norm(expected.values(), weights, p) - 1) <
                      1e-12);
            }
            const double whole = weighted_norm(expected.values(), weights, 2);
            CHECK(std::abs(weighted_norm(semisparse) / whole - 1) < 1e-11);
            CHECK(std::abs(norm(l * e * r,
                                local_weights(semisparse, {site})(l, e, r) * semisparse.core(site)(l, e, r)) /
                               whole -
                           1) < 1e-11);
            for (std::size_t other = 0; other < dimensions.size(); ++other) {
                CHECK(std::max({sparse.rank(other), semisparse.rank(other), sparse.core(other).size()}) <=
                      count);
            }
        }
    }
}

TEST_CASE("a tensor of 20^50 entries with 2,000 non-zeros keeps them all", "[long]") {
    std::mt19937_64 engine(0);
    const Dimensions dimensions(50, 20);
    const auto entries = random_coefficients(dimensions, 2000, engine);
    SparseTrain train = sparse_train(entries, Weights::polynomial(dimensions, 1));
    train.move_centre(25);
    CHECK(train.parameters() <= 50 * entries.size());
    CHECK(entry(train, entries[7].position) == entries[7].value);
    CHECK(coefficients(train).size() == entries.size());
}

TEST_CASE("best n-term errors stay within the weighted Stechkin bound") {
    for (std::uint64_t seed = 0; seed < 200; ++seed) {
        std::mt19937_64 engine(seed);
        auto values = random_tensor(engine, 30);
        auto weights = random_tensor(engine, 30);
        auto alpha = random_tensor(engine, 30);
        weights(i) = exp(3 * weights(i));
        values(i) = values(i) / pow(weights(i), seed % 3);
        alpha(i) = exp(alpha(i));
        const StechkinNorms norms{seed % 4 == 0 ? std::numeric_limits<double>::infinity() : 2,
                                  seed % 3 == 0 ? 0.5 : 1, alpha.values().first(seed % 2 * 30)};
        const BestTerms best = best_terms(values.values(), weights.values(), seed % 32, norms);
        CHECK(best.kept.size() == std::min<std::size_t>(seed % 32, 30));
        CHECK(best.error <= best.bound * (1 + 1e-12));
    }
    const std::vector<double> values{3, -4, 1};
    const BestTerms best = best_terms(values, std::vector<double>{1, 2, 1}, 1);
    CHECK(best.kept == Dimensions{0});
    CHECK(std::abs(best.error - std::sqrt(17.0)) + std::abs(best.bound - 12 / std::sqrt(5.0)) < 1e-14);
}

TEST_CASE("variation constants of Legendre spaces") {
    const Weights peaks = Weights::sup_norm(std::vector(3, Dictionary::legendre(4)));
    CHECK(std::abs(variation_constant(peaks) - std::pow(4, 6)) < 1e-8);
    CHECK(std::abs(variation_constant(peaks, {2, 2}) - (3 * 5 + 3 * 9)) < 1e-10);
    CHECK(std::abs(variation_constant(peaks, {0, 1}) - (1 + 3 * 3)) < 1e-10);
}

TEST_CASE("wrong charges and weights are refused, by mode") {
    const BlockTrain train = homogeneous_train({.order = 3, .degree = 2});
    auto cores = train.cores();
    cores[1] = BlockTensor<double, 3>(cores[1].shape(), {{{0, 1, 0}, {1, 1, 1}}});
    CHECK_THROWS_WITH(BlockTrain(cores, train.format(), train.bonds()), says("mode 1"));
    CHECK_THROWS_WITH(to_block_sparse(random_train({3, 3, 3}, {2, 2}, 0), train.format()),
                      says("another charge"));
    CHECK_THROWS_WITH(OperatorTrain({3, 3, 3}, {{1, {{0, Tensor<double, 2>({3, 3}, 1.0)}}}}) * train,
                      says("total charge"));
    for (const double bad : {0.0, -1.0, std::nan(""), std::numeric_limits<double>::infinity()}) {
        CHECK_THROWS_WITH(Weights({2, 2}, [bad](std::size_t mode,
                                                std::size_t /*position*/) { return mode == 1 ? bad : 1; }),
                          says("mode 1"));
    }
    CHECK_THROWS_WITH(with_weights<SparseQc>(train, Weights::polynomial({3, 2, 3}, 1)), says("mode 1"));
    CHECK_THROWS_WITH(Weights::sup_norm({Dictionary::hermite(3)}), says("mode 0"));
}
