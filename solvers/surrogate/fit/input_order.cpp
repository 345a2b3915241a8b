// The ranks of a train grow with the interactions that cross its bonds, so the order is a seriation.
#include "input_order.hpp"

#include <numeric>

namespace eintrain::automatic {

using namespace indices;

namespace {

/// The mean square of the mixed difference in each pair of some inputs.
Matrix interactions(const Blend& function, Probes& probes, const std::vector<std::size_t>& inputs) {
    constexpr int repeats = 4;
    const std::size_t count = inputs.size();
    Matrix squares({count, count});
    for (int repeat = 0; repeat < repeats; ++repeat) {
        const Matrix ends = probes.draw(2);
        // Point (i, j) has moved in both inputs, and the last point in none.
        Matrix points({probes.inputs(), count * (count + 1) / 2 + 1});
        points(i, n) += ends(i, at(0));
        const auto place = [](std::size_t first, std::size_t second) {
            return first * (first + 1) / 2 + second;
        };
        for (std::size_t first = 0; first < count; ++first) {
            for (std::size_t second = 0; second <= first; ++second) {
                for (const std::size_t input : {inputs[first], inputs[second]}) {
                    points.array()(input, place(first, second)) = ends.array()(input, 1);
                }
            }
        }
        const Vector found = function(points);
        const std::span<const double> values = found.values();
        for (std::size_t first = 0; first < count; ++first) {
            for (std::size_t second = 0; second < first; ++second) {
                const double mixed = values[place(first, second)] - values[place(first, first)] -
                                     values[place(second, second)] + values.back();
                squares.array()(second, first) = squares.array()(first, second) += mixed * mixed / repeats;
            }
        }
    }
    return squares;
}

/// Σ over pairs of tie · distance
double stretch(const Matrix& ties, const std::vector<std::size_t>& order) {
    double total = 0;
    for (std::size_t first = 0; first < order.size(); ++first) {
        for (std::size_t second = 0; second < first; ++second) {
            total += ties.array()(order[first], order[second]) * real(first - second);
        }
    }
    return total;
}

/// Fiedler's vector, and then moves of one input to any other place while they help.
std::vector<std::size_t> seriation(const Matrix& ties) {
    const std::size_t count = ties.extent(0);
    Matrix laplacian;
    laplacian(i, j) = -ties(i, j) - 1e-6;
    laplacian(i, i) -= sum(j, laplacian(i, j));
    const Matrix vectors = eigh(laplacian(i, j), i | j).vectors;
    std::vector<std::size_t> order(count);
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, {}, [&](std::size_t input) { return vectors.array()(input, 1); });
    double least = stretch(ties, order);
    for (std::size_t pass = 0, moves = 1; moves > 0 && pass * count < 60; ++pass) {
        moves = 0;
        for (std::size_t pair = 0; pair < count * count; ++pair) {
            std::vector<std::size_t> moved = order;
            moved.erase(moved.begin() + static_cast<std::ptrdiff_t>(pair / count));
            moved.insert(moved.begin() + static_cast<std::ptrdiff_t>(pair % count), order[pair / count]);
            if (const double total = stretch(ties, moved); total < (1 - 1e-6) * least) {
                least = total;
                order = std::move(moved);
                ++moves;
            }
        }
    }
    return order;
}

} // namespace

std::vector<std::size_t> input_order(const Blend& function, Probes& probes, double tolerance) {
    constexpr std::size_t most_to_order = 60;
    std::vector<std::size_t> used;
    std::vector<std::size_t> others;
    for (std::size_t input = 0; input < probes.inputs(); ++input) {
        const bool has_effect = std::ranges::any_of(function.parts, [&](const auto& part) {
            return part.second->factors[input].size() > 0 || part.second->factors.size() > probes.inputs();
        });
        (has_effect && used.size() < most_to_order ? used : others).push_back(input);
    }
    if (used.size() > 2) {
        Matrix ties;
        ties(i, j) = map(
            [&](double squares) {
                return std::pow(std::log1p(squares / (tolerance * tolerance + 1e-200)), 2);
            },
            interactions(function, probes, used)(i, j));
        std::vector<std::size_t> order = seriation(ties);
        std::ranges::transform(order, order.begin(), [&](std::size_t place) { return used[place]; });
        used = std::move(order);
    }
    used.insert(used.end(), others.begin(), others.end());
    return used;
}

} // namespace eintrain::automatic
