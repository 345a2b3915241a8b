// The experiments of Trunschke, Eigel and Nouy (2025), §6 and Appendix D.
#include "../darcy.hpp"
#include "study.hpp"

#include <numeric>

using namespace eintrain;
using namespace eintrain::indices;

namespace {

constexpr std::size_t functions = 20;

Study compare(std::string name, std::string title, std::vector<Dictionary> dictionaries, Pool training,
              Table test) {
    const Contender sparse{
        "SALS", fitter([](const Data& data, std::uint64_t seed) { return sals(data, {.fit = {seed}}); }),
        fitter([](const Data& data, std::uint64_t seed) {
            return paper::sals(data, {.loop = {.seed = seed}});
        })};
    const Contender semisparse{
        "SSALS", fitter([](const Data& data, std::uint64_t seed) { return ssals(data, {.fit = {seed}}); }),
        fitter([](const Data& data, std::uint64_t seed) {
            return paper::ssals(data, {.loop = {.seed = seed}});
        })};
    return {std::move(name),     std::move(title), std::move(dictionaries),
            std::move(training), std::move(test),  {10, 50, 100, 500, 1000, 10000},
            {sparse, semisparse}};
}

Study uniform_study(std::string name, std::string title, const auto& function, std::size_t inputs,
                    const Effort& effort) {
    return compare(std::move(name), std::move(title), std::vector(inputs, Dictionary::legendre(functions)),
                   {sample(function, effort.max_samples, inputs, 1)}, sample(function, 1000, inputs, 2));
}

/// The coefficient of the leading POD mode, from samples of N(0, variance) with their weights.
Study log_normal(const char* table, int decay, int variance, const Effort& effort) {
    constexpr std::size_t inputs = 20;
    const auto solution = [decay](std::span<const double> parameters) {
        return darcy::solve_on_square(
            parameters, decay, [decay](double field) { return std::exp((decay == 1 ? 2.4 : 1.9) * field); });
    };
    const std::size_t tests = std::min<std::size_t>(1000, effort.max_samples);
    const Table draws =
        sample([](auto /*x*/) { return 0.0; }, tests / 2, inputs, 3, std::normal_distribution());
    Tensor<double, 2> snapshots({tests / 2, darcy::inner * darcy::inner});
    for (std::size_t row = 0; row < tests / 2; ++row) {
        snapshots(at(row), x) = VectorView(solution({draws.points.data() + row * inputs, inputs}))(x);
    }
    const auto mode = svd(snapshots(n, x), n | x, {.max_rank = 1}).right;
    const auto quantity = [&](std::span<const double> parameters) -> double {
        return mode(at(0), x) * VectorView(solution(parameters))(x);
    };

    Pool pool{sample(quantity, effort.trials * tests, inputs, 1,
                     std::normal_distribution(0.0, std::sqrt(variance)))};
    pool.weights(n) = exp((0.5 / variance - 0.5) * pool.table.points(n, i) * pool.table.points(n, i));
    return compare(fmt::format("log-normal-k{}-v{}", decay, variance),
                   fmt::format("W, Table {} (k = {}, variance {})", table, decay, variance),
                   std::vector(inputs, Dictionary::hermite(functions)), std::move(pool),
                   sample(quantity, tests, inputs, 2, std::normal_distribution()));
}

} // namespace

std::vector<std::function<Study(const Effort&)>> weighted_sparsity_studies() {
    const auto exponential = [](auto x) { return std::exp(std::reduce(x.begin(), x.end())); };
    return {[](const Effort& effort) {
                return uniform_study("darcy-affine", "W, Table 6.1 (affine Darcy)", darcy::affine_integral,
                                     20, effort);
            },
            [](const Effort& effort) { return log_normal("6.2", 1, 2, effort); },
            [](const Effort& effort) { return log_normal("6.3", 2, 2, effort); },
            [](const Effort& effort) { return log_normal("6.4", 2, 4, effort); },
            [=](const Effort& effort) {
                return uniform_study("exp-sum", "W, Appendix D (exponential of a sum)", exponential, 10,
                                     effort);
            }};
}
