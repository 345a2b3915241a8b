// Operators on spins ½, and their full matrices by plain loops.
#pragma once

#include <eintrain/solvers.hpp>

#include <random>
#include <ranges>

namespace spins {

using Matrix = eintrain::Tensor<double, 2>;
using Terms = std::vector<eintrain::LocalTerm>;

inline const Matrix raise = xt::xtensor<double, 2>{{0, 0}, {1, 0}};
inline const Matrix lower = xt::xtensor<double, 2>{{0, 1}, {0, 0}};
inline const Matrix pauli_x = xt::xtensor<double, 2>{{0, 1}, {1, 0}};
inline const Matrix pauli_z = xt::xtensor<double, 2>{{-1, 0}, {0, 1}};

/// across · (SˣSˣ + SʸSʸ) + along · SᶻSᶻ
inline void couple(Terms& terms, std::size_t first, std::size_t second, double across = 1, double along = 1) {
    terms.push_back({across / 2, {{first, raise}, {second, lower}}});
    terms.push_back({across / 2, {{first, lower}, {second, raise}}});
    terms.push_back({along / 4, {{first, pauli_z}, {second, pauli_z}}});
}

inline Terms chain(std::size_t count, double along = 1) {
    Terms terms;
    for (std::size_t site = 0; site + 1 < count; ++site) {
        couple(terms, site, site + 1, 1, along);
    }
    return terms;
}

inline eintrain::OperatorTrain operator_of(std::size_t count, const Terms& terms) {
    return {std::vector<std::size_t>(count, 2), terms};
}

/// Spin k is up where bit k of the pattern is set, counted from the last site.
inline eintrain::TensorTrain basis_state(std::size_t count, std::size_t pattern) {
    std::vector cores(count, eintrain::Tensor<double, 3>({1, 2, 1}));
    for (std::size_t site = 0; site < count; ++site) {
        cores[site].data()[(pattern >> (count - 1 - site)) & 1U] = 1;
    }
    return eintrain::TensorTrain(std::move(cores));
}

/// On all patterns, or on those with so many spins up. Each column of a local matrix has one entry at most.
inline Matrix full_matrix(std::size_t count, const Terms& terms, int spins_up = -1) {
    std::vector<std::size_t> patterns;
    for (std::size_t pattern = 0; pattern < std::size_t{1} << count; ++pattern) {
        patterns.insert(patterns.end(), spins_up < 0 || std::popcount(pattern) == spins_up ? 1 : 0, pattern);
    }
    Matrix matrix({patterns.size(), patterns.size()});
    for (std::size_t column = 0; column < patterns.size(); ++column) {
        for (const auto& [coefficient, factors] : terms) {
            std::size_t image = patterns[column];
            double value = coefficient;
            for (const eintrain::LocalFactor& factor : factors | std::views::reverse) {
                const std::size_t bit = count - 1 - factor.site;
                const std::size_t from = (image >> bit) & 1U;
                const std::size_t to = factor.matrix[{0, from}] != 0 ? 0 : 1;
                value *= factor.matrix[{to, from}];
                image ^= (from ^ to) << bit;
            }
            if (value != 0) {
                matrix[{std::ranges::lower_bound(patterns, image) - patterns.begin(), column}] += value;
            }
        }
    }
    return matrix;
}

/// A chain, a graph, distant pairs or fields alone, by the seed. A third have equal couplings, and so
/// degenerate levels.
inline Terms random_terms(std::size_t count, std::uint64_t seed, bool keeps_charge) {
    std::mt19937_64 engine(seed);
    const auto strength = [&] {
        return seed % 3 == 0 ? 1 : std::uniform_real_distribution(-1.0, 1.0)(engine);
    };
    Terms terms;
    for (std::size_t site = 0; site < count; ++site) {
        const std::size_t partners[] = {site + 1, (site + 1 + engine() % (count - 1)) % count,
                                        site + count / 2, count};
        if (const std::size_t other = partners[seed % 4]; other < count) {
            const double across = strength();
            couple(terms, site, other, across, strength());
        }
        if (seed % 4 == 3 || seed % 5 == 0) {
            terms.push_back({strength(), {{site, pauli_z}}});
        }
        if (!keeps_charge && seed % 7 < 3) {
            terms.push_back({strength(), {{site, pauli_x}}});
        }
    }
    return terms;
}

/// The largest error of the five lowest levels of a random operator, from a basis state or a start of rank 1.
inline double level_error(std::size_t count, std::uint64_t seed, const auto& lowest_levels) {
    using namespace eintrain;
    const bool in_blocks = seed / 4 % 2 == 1;
    const Terms terms = random_terms(count, seed, in_blocks);
    const std::vector<std::size_t> dimensions(count, 2);
    const std::size_t neel = ((std::size_t{1} << count) - 1) / 3;
    const TensorTrain start = in_blocks || seed / 8 % 2 == 0
                                  ? basis_state(count, neel)
                                  : random_train(dimensions, std::vector<std::size_t>(count - 1, 1), seed);
    const Vector exact = lowest_levels(full_matrix(count, terms, in_blocks ? std::popcount(neel) : -1));
    const auto error_from = [&](const auto& train) {
        double error = 0;
        for (std::size_t level = 0;
             const auto& pair : lowest_eigenpairs(operator_of(count, terms), train, 5)) {
            error = std::max(
                error, pair.reason == StopReason::converged ? std::abs(pair.score.loss - exact[level++]) : 1);
        }
        return error;
    };
    return in_blocks
               ? error_from(to_block_sparse(start, BlockSparse::of_degree(dimensions, std::popcount(neel))))
               : error_from(start);
}

/// The relative residual, by the full matrix, of a random definite system. Every other one is not symmetric.
inline double system_residual(std::size_t count, std::uint64_t seed) {
    using namespace eintrain;
    using namespace eintrain::indices;
    Terms terms = random_terms(count, seed, false);
    if (seed / 4 % 2 == 1) {
        terms.push_back({1, {{0, raise}, {count - 2, lower}}});
    }
    double bound = 0.01;
    for (const LocalTerm& term : terms) {
        bound += std::abs(term.coefficient);
    }
    terms.push_back({bound, {}});
    const std::vector<std::size_t> dimensions(count, 2);
    const TensorTrain load = seed / 8 % 2 == 0 ? basis_state(count, seed)
                                               : random_train(dimensions, full_ranks(dimensions, 2), seed);
    const auto result = solve(operator_of(count, terms), load, basis_state(count, 0));
    const auto entries = [](const TensorTrain& train) { return left_interface(train, train.order()); };
    return result.reason != StopReason::converged
               ? 1
               : norm(full_matrix(count, terms)(i, j) * entries(result.train)(j, at(0)) -
                      entries(load)(i, at(0))) /
                     norm(load);
}

} // namespace spins
