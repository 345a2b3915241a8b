#include "subset.hpp"

#include <eintrain/dsl/cholesky.hpp>

#include <numeric>

namespace eintrain::automatic {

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
        return right_side.data()[position] * right_side.data()[position] / diagonal.data()[position];
    }

    void eliminate(std::size_t pivot) {
        const double root = std::sqrt(diagonal.data()[pivot]);
        // Rounding the count up lets the steps share their plans.
        const auto earlier = range(k, 0, std::min((count_ + 15) / 16 * 16, done_.extent(0)));
        row_(s) = (matrix_(at(pivot), s) - done_(earlier, at(pivot)) * done_(earlier, s)) / root;
        done_(at(count_++), s) = row_(s);
        right_side(s) -= right_side.data()[pivot] / root * row_(s);
        diagonal(s) -= row_(s) * row_(s);
        diagonal.data()[pivot] = 0;
    }

    Vector diagonal;
    Vector right_side;

private:
    Matrix matrix_;
    Matrix done_;
    Vector row_;
    std::size_t count_ = 0;
};

} // namespace

Matrix principal(const Matrix& matrix, const std::vector<std::size_t>& kept) {
    Matrix part({kept.size(), kept.size()});
    for (double* next = part.data(); const std::size_t row : kept) {
        next = std::ranges::transform(kept, next, [&](std::size_t column) {
                   return matrix.array()(row, column);
               }).out;
    }
    return part;
}

std::vector<std::size_t> stepwise(const Offer& offer, std::size_t most) {
    constexpr double independent = 1e-9;
    const std::size_t all = offer.gram.extent(0);
    std::vector<std::size_t> chosen(offer.active);
    std::iota(chosen.begin(), chosen.end(), 0);
    double squares = offer.squares;
    const auto worth = [&](double with, double without, std::size_t count) {
        return (real(offer.rows) - real(count)) / 2 *
               std::log(std::max(without, offer.floor) / std::max(with, offer.floor));
    };

    // Forward, on what is left of the offered columns beside the active ones.
    const auto offered = range(s, offer.active, all);
    Matrix rest;
    rest(s, k) = offer.gram(offered, range(k, 0, offer.active));
    const Matrix shared = Cholesky(principal(offer.gram, chosen)).whiten_rows(std::move(rest));
    rest = {};
    rest(s, t) = offer.gram(offered, range(t, offer.active, all)) - shared(s, k) * shared(t, k);
    Elimination forward(std::move(rest), offer.correlations, most);
    while (chosen.size() < offer.active + most) {
        std::pair<double, std::size_t> best{0, all};
        for (std::size_t column = offer.active; column < all; ++column) {
            if (forward.diagonal.data()[column - offer.active] >
                independent * offer.gram.array()(column, column)) {
                const double left =
                    std::max(squares - forward.change(column - offer.active), 1e-12 * offer.squares);
                best = std::max(best, {worth(left, squares, chosen.size()) - offer.prices[column], column},
                                [](const auto& x, const auto& y) { return x.first < y.first; });
            }
        }
        if (best.second == all) {
            break;
        }
        squares = std::max(squares - forward.change(best.second - offer.active), 1e-12 * offer.squares);
        forward.eliminate(best.second - offer.active);
        chosen.push_back(best.second);
    }

    // Backward is the same elimination, on the inverse and the coefficients.
    const Cholesky factor(principal(offer.gram, chosen));
    if (!(factor.least_pivot() > independent / 10)) {
        chosen.resize(offer.active);
        return chosen;
    }
    Vector coefficients({chosen.size()});
    for (std::size_t place = offer.active; place < chosen.size(); ++place) {
        coefficients.data()[place] = offer.correlations.data()[chosen[place] - offer.active];
    }
    coefficients = factor.solve(std::move(coefficients));
    coefficients(range(s, 0, offer.active)) += offer.coefficients(s);
    Elimination backward(factor.inverse(), std::move(coefficients), chosen.size());
    for (std::size_t count = chosen.size(); count > 1; --count) {
        std::pair<double, std::size_t> worst{0, all};
        for (std::size_t place = 1; place < chosen.size(); ++place) { // the first is the constant
            if (chosen[place] != all && backward.diagonal.data()[place] > 0) {
                const double value = worth(squares, squares + backward.change(place), count - 1);
                worst = std::min(worst, {value - 0.9 * offer.prices[chosen[place]], place});
            }
        }
        if (worst.second == all) {
            break;
        }
        squares += backward.change(worst.second);
        backward.eliminate(worst.second);
        chosen[worst.second] = all;
    }
    std::erase(chosen, all);
    return chosen;
}

} // namespace eintrain::automatic
