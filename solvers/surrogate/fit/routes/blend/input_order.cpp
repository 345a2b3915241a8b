// The ranks of a train grow with the interactions that cross its bonds, so the order is a seriation.
#include "distil.hpp"

namespace eintrain::automatic::blend {

using namespace indices;

namespace {

/// The mean square of the mixed difference in each pair of some inputs.
Matrix interactions(const Blend& function, Probes& probes, const std::vector<std::size_t>& inputs) {
    const int repeats = thresholds.order_probes;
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
                    points[{input, place(first, second)}] = ends[{input, 1}];
                }
            }
        }
        const Vector found = function(points);
        const std::span<const double> values = found.values();
        for (std::size_t first = 0; first < count; ++first) {
            for (std::size_t second = 0; second < first; ++second) {
                const double mixed = values[place(first, second)] - values[place(first, first)] -
                                     values[place(second, second)] + values.back();
                squares[{second, first}] = squares[{first, second}] += mixed * mixed / repeats;
            }
        }
    }
    return squares;
}

} // namespace

std::vector<std::size_t> input_order(const Blend& function, Probes& probes, double tolerance) {

    std::vector<std::size_t> used;
    std::vector<std::size_t> others;
    for (std::size_t input = 0; input < probes.inputs(); ++input) {
        const bool has_effect = std::ranges::any_of(function.parts, [&](const auto& part) {
            return part.second->factors[input].size() > 0 || part.second->factors.size() > probes.inputs();
        });
        (has_effect && used.size() < thresholds.most_to_order ? used : others).push_back(input);
    }
    if (used.size() > 2) {
        // They are sorted by Fiedler's vector of the graph of their ties.
        Matrix laplacian;
        laplacian(i, j) =
            -pow(log(1 + interactions(function, probes, used)(i, j) / (tolerance * tolerance + tiny)), 2) -
            thresholds.least_tie;
        laplacian(i, i) -= sum(j, laplacian(i, j));
        const Matrix vectors = eigh(laplacian(i, j), i | j).vectors;
        std::ranges::stable_sort(used, {}, [&, old = used](std::size_t input) {
            return vectors[{std::ranges::lower_bound(old, input) - old.begin(), 1}];
        });
    }
    used.insert(used.end(), others.begin(), others.end());
    return used;
}

} // namespace eintrain::automatic::blend
