// The experiments of Götte, Schneider and Trunschke (2021), §5.
#include "../darcy.hpp"
#include "study.hpp"

#include <numeric>

using namespace eintrain;
using namespace eintrain::indices;

namespace {

/// The matrix P of the value function of §5.1, by Kleinman's iteration on the Riccati equation.
Tensor<double, 2> riccati_matrix() {
    constexpr std::size_t points = 8;
    constexpr double step = 2.0 / (points - 1);
    constexpr double price = 0.1;
    Tensor<double, 1> trapezoid({points}, step);
    trapezoid(range(i, 0, points, points - 1)) = step / 2;
    Tensor<double, 2> heat({points, points});
    heat(i, i) = -2 / (step * step);
    heat(range(i, 0, points - 1), range(i, 1, points)) = 1 / step / trapezoid(range(i, 0, points - 1));
    heat(range(i, 1, points), range(i, 0, points - 1)) = 1 / step / trapezoid(range(i, 1, points));
    Tensor<double, 1> control({points});
    control(range(i, 3, 5)) = 1; // the grid points within [−0.4, 0.4]

    Tensor<double, 1> gain = control;
    Tensor<double, 2> value;
    for (int round = 0; round < 30; ++round) {
        Tensor<double, 2> closed;
        closed(i, j) = heat(i, j) - control(i) * gain(j);
        value = solve(closed(k, i) * delta(j, l, points) + delta(i, k, points) * closed(l, j),
                      (i * j) | (k * l), -diag(trapezoid)(i, j) - price * gain(i) * gain(j));
        gain(j) = control(i) * value(i, j) / price;
    }
    return value;
}

Contender full_space(std::string name, DegreeRange degrees) {
    return {std::move(name), [degrees](const Data& data, const Points& points, std::uint64_t /*seed*/) {
                return evaluate(full_least_squares(data, degrees), data.dictionaries, points);
            }};
}

Contender dense(std::size_t rank) {
    return {fmt::format("dense, rank {}", rank), fitter([rank](const Data& data, std::uint64_t seed) {
                return als(data, {.rank = rank, .fit = {seed}});
            }),
            fitter([rank](const Data& data, std::uint64_t seed) {
                return paper::als(data, {.rank = rank, .loop = {.seed = seed}});
            })};
}

Contender block(std::size_t group) {
    return {fmt::format("block, ρ = {}", group), fitter([group](const Data& data, std::uint64_t seed) {
                return block_als(data, {.max_group = group, .fit = {seed}});
            }),
            fitter([group](const Data& data, std::uint64_t seed) {
                return paper::block_als(data, {.max_group = group, .loop = {.seed = seed}});
            })};
}

Contender block_sum(std::size_t group) {
    return {fmt::format("block-sum, ρ = {}", group), fitter([group](const Data& data, std::uint64_t seed) {
                return block_sum_als(data, {.max_group = group, .fit = {seed}});
            }),
            fitter([group](const Data& data, std::uint64_t seed) {
                return paper::block_sum_als(data, {.max_group = group, .loop = {.seed = seed}});
            })};
}

Contender block_augmented(std::size_t group) {
    const auto plain = [](const Result<BlockTrain>& result) {
        return Result<TensorTrain>{without_shadow(result.train)};
    };
    return {fmt::format("block-aug, ρ = {}", group), fitter([=](const Data& data, std::uint64_t seed) {
                return plain(block_augmented_als(data, {.max_group = group, .fit = {seed}}));
            }),
            fitter([=](const Data& data, std::uint64_t seed) {
                return plain(paper::block_augmented_als(data, {.max_group = group, .loop = {.seed = seed}}));
            })};
}

Study study_of(std::string name, std::string title, const auto& function,
               std::vector<Dictionary> dictionaries, const Effort& effort) {
    const std::size_t inputs = dictionaries.size();
    return {std::move(name),
            std::move(title),
            std::move(dictionaries),
            {sample(function, effort.max_samples, inputs, 1)},
            sample(function, std::min<std::size_t>(1000, effort.max_samples), inputs, 2),
            {10, 30, 100, 300, 1000, 3000, 10000}};
}

Study figure_1(const Effort& effort) {
    const auto value = [matrix = riccati_matrix()](std::span<const double> state) -> double {
        const VectorView x(state.data(), {state.size()});
        return x(i) * matrix(i, j) * x(j);
    };
    Study study =
        study_of("riccati", "B, Figure 1 (Riccati)", value, std::vector(8, Dictionary::monomial(3)), effort);
    study.methods = {full_space("full W", {2, 2}), block(4), dense(6)};
    return study;
}

Study figure_2(const Effort& effort) {
    const auto density = [](auto x) {
        return std::exp(-std::inner_product(x.begin(), x.end(), x.begin(), 0.0));
    };
    Study study = study_of("gaussian", "B, Figure 2 (Gaussian density)", density,
                           std::vector(6, Dictionary::legendre(8)), effort);
    study.methods = {full_space("full S", {0, 7}), block_sum(1), dense(1), dense(8)};
    return study;
}

Study figure_3(const Effort& effort) {
    const auto amount = [](std::span<const double> parameters) {
        const auto u = darcy::solve_on_square(
            parameters, 2, [](double field) { return 1 + 6 * field / std::pow(std::numbers::pi, 2); });
        return darcy::spacing * darcy::spacing * std::reduce(u.begin(), u.end());
    };
    Study study = study_of("darcy-uniform", "B, Figure 3 (Darcy)", amount,
                           std::vector(10, Dictionary::legendre(6)), effort);
    study.methods = {full_space("full S", {0, 5}), block_sum(3), block_augmented(3), dense(14)};
    return study;
}

} // namespace

std::vector<std::function<Study(const Effort&)>> block_sparse_studies() {
    return {figure_1, figure_2, figure_3};
}
