#include "stepwise.hpp"

#include <eintrain/dsl/cholesky.hpp>

#include <numeric>

namespace eintrain::automatic::sparse {

using namespace indices;

namespace {

/// Gaussian elimination on a symmetric matrix, a pivot at a time, that forms only the rows it needs.
class Elimination {
public:
    Elimination(Matrix matrix, Vector right_side, std::size_t most)
        : right_side(std::move(right_side)), matrix_(std::move(matrix)), done_({most, matrix_.extent(0)}) {
        diagonal(s) = matrix_(s, s);
    }

    /// How much eliminating this position changes the squares.
    double change(std::size_t position) const {
        return right_side[position] * right_side[position] / diagonal[position];
    }

    void eliminate(std::size_t pivot) {
        const double root = std::sqrt(diagonal[pivot]);
        // Rounding the count up lets the steps share their plans.
        const auto earlier = range(k, 0, std::min((count_ + 15) / 16 * 16, done_.extent(0)));
        row_(s) = (matrix_(at(pivot), s) - done_(earlier, at(pivot)) * done_(earlier, s)) / root;
        done_(at(count_++), s) = row_(s);
        right_side(s) -= right_side[pivot] / root * row_(s);
        diagonal(s) -= row_(s) * row_(s);
        diagonal[pivot] = 0;
    }

    Vector diagonal;
    Vector right_side;

private:
    Matrix matrix_;
    Matrix done_;
    Vector row_;
    std::size_t count_ = 0;
};

/// The log-likelihood that a column adds, if it brings the squares from `without` to `with` beside `count`
/// others.
double gain(const StepwiseProblem& problem, double with, double without, std::size_t count) {
    return (real(problem.rows) - real(count)) / 2 *
           std::log(std::max(without, problem.floor) / std::max(with, problem.floor));
}

/// Appends the offered columns that pay, the best first, and returns the squares that they leave.
double select_forward(const StepwiseProblem& problem, std::size_t most, std::vector<std::size_t>& chosen) {
    const std::size_t all = problem.gram.extent(0);
    const std::size_t active = problem.active;
    const auto offered = range(s, active, all);
    Matrix rest;
    rest(s, k) = problem.gram(offered, range(k, 0, active));
    const Matrix shared = Cholesky(principal(problem.gram, chosen)).whiten_rows(std::move(rest));
    rest = {};
    rest(s, t) = problem.gram(offered, range(t, active, all)) - shared(s, k) * shared(t, k);
    Elimination forward(std::move(rest), problem.correlations, most);
    double squares = problem.squares;
    const auto left_by = [&](std::size_t column) {
        return std::max(squares - forward.change(column - active),
                        thresholds.steepest_fall * problem.squares);
    };
    while (chosen.size() < active + most) {
        std::pair<double, std::size_t> best{0, all};
        for (std::size_t column = active; column < all; ++column) {
            if (forward.diagonal[column - active] > thresholds.independent * problem.gram[{column, column}]) {
                best = std::min(
                    best, {problem.penalties[column] - gain(problem, left_by(column), squares, chosen.size()),
                           column});
            }
        }
        if (best.second == all) {
            break;
        }
        squares = left_by(best.second);
        forward.eliminate(best.second - active);
        chosen.push_back(best.second);
    }
    return squares;
}

} // namespace

Matrix principal(const Matrix& matrix, const std::vector<std::size_t>& kept) {
    Matrix part({kept.size(), kept.size()});
    for (double* next = part.data(); const std::size_t row : kept) {
        next = std::ranges::transform(kept, next, [&](std::size_t column) {
                   return matrix[{row, column}];
               }).out;
    }
    return part;
}

std::vector<std::size_t> stepwise(const StepwiseProblem& problem, std::size_t most) {
    std::vector<std::size_t> chosen(problem.active);
    std::iota(chosen.begin(), chosen.end(), 0);
    double squares = select_forward(problem, most, chosen);

    // Backward is the same elimination, on the inverse and the coefficients.
    const Cholesky factor(principal(problem.gram, chosen));
    if (!(factor.least_pivot() > thresholds.independent / 10)) {
        chosen.resize(problem.active);
        return chosen;
    }
    Vector coefficients({chosen.size()});
    for (std::size_t place = problem.active; place < chosen.size(); ++place) {
        coefficients[place] = problem.correlations[chosen[place] - problem.active];
    }
    coefficients = factor.solve(std::move(coefficients));
    coefficients(range(s, 0, problem.active)) += problem.coefficients(s);
    Elimination backward(factor.inverse(), std::move(coefficients), chosen.size());
    for (std::size_t count = chosen.size(); count > 1; --count) {
        std::pair<double, std::size_t> worst{0, unlimited};
        for (std::size_t place = 1; place < chosen.size(); ++place) { // the first is the constant
            if (chosen[place] != unlimited && backward.diagonal[place] > 0) {
                const double value = gain(problem, squares, squares + backward.change(place), count - 1);
                worst = std::min(worst,
                                 {value - thresholds.hysteresis * problem.penalties[chosen[place]], place});
            }
        }
        if (worst.second == unlimited) {
            break;
        }
        squares += backward.change(worst.second);
        backward.eliminate(worst.second);
        chosen[worst.second] = unlimited;
    }
    std::erase(chosen, unlimited);
    return chosen;
}

} // namespace eintrain::automatic::sparse
