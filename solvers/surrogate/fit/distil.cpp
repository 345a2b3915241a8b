#include "distil.hpp"

#include <eintrain/formats/algebra.hpp>

namespace eintrain::automatic {

using namespace indices;

namespace {

/// Gauss's nodes, and the matrix (function, node) that takes values there to coefficients.
struct Projection {
    Vector nodes;
    Vector roots; ///< of the weights
    Matrix functions;

    Projection(const Law& law, std::size_t size) {
        Quadrature rule = law.quadrature(size);
        nodes = std::move(rule.points);
        roots(n) = sqrt(rule.weights(n));
        functions(e, n) = Dictionary::orthonormal(size, law)(nodes)(e, n) * roots(n);
    }
};

/// The fewest functions of an input that leave out no more than the tolerance, on lines through some points.
std::size_t needed_size(const Blend& function, const Law& law, std::size_t input, const Matrix& through,
                        double tolerance, std::size_t max_size) {
    const std::vector<bool> none(through.extent(0));
    for (std::size_t tried = 12;; tried *= 2) {
        const Projection projection(law, tried);
        Matrix coefficients;
        coefficients(e, r) =
            projection.functions(e, n) * projection.roots(n) *
            function(Grid{Matrix({none.size(), 1}), projection.nodes, through, input, none})(at(0), n, r) /
            std::sqrt(real(through.extent(1)));
        const double negligible = std::max(tolerance, 1e-15 * real(tried) * norm(coefficients));
        std::size_t size = tried;
        while (size > 1 && norm(coefficients(range(e, size - 1, tried), r)) <= negligible) {
            --size;
        }
        if (size + 3 <= tried || tried >= max_size) {
            return std::min(size, max_size);
        }
    }
}

/// About twice as many rows as columns, on which a basis is well conditioned: two rounds of pivoting.
std::vector<std::size_t> telling_rows(const Matrix& basis) {
    const auto [count, rank] = basis.shape();
    std::vector<std::size_t> chosen;
    Matrix rest;
    Vector sizes;
    Vector pivot;
    Vector along;
    for (std::size_t step = 0; chosen.size() < std::min<std::size_t>(count, 2 * rank + 4); ++step) {
        if (step % rank == 0) {
            rest(k, s) = basis(s, k);
            sizes(s) = rest(k, s) * rest(k, s);
            std::ranges::for_each(chosen, [&](std::size_t row) { sizes.data()[row] = -1e300; });
        }
        const auto row =
            static_cast<std::size_t>(std::ranges::max_element(sizes.values()) - sizes.values().begin());
        chosen.push_back(row);
        pivot(k) = rest(k, at(row)) / (norm(rest(k, at(row))) + 1e-150);
        along(s) = pivot(k) * rest(k, s);
        rest(k, s) -= pivot(k) * along(s);
        sizes(s) -= along(s) * along(s);
        sizes.data()[row] = -1e300;
    }
    return chosen;
}

/// The leading left singular vectors, down to an absolute tolerance.
Tensor<double, 3> leading_basis(const Tensor<double, 3>& samples, double tolerance, std::size_t max_rank) {
    const double size = norm(samples);
    return svd(samples(l, e, r), (l * e) | r,
               {.tolerance = size > 0 ? std::clamp(tolerance / size, 4e-15, 1.0) : 1, .max_rank = max_rank})
        .left;
}

/// Points (input, point) for the inputs on one side of a bond, at which its basis is well conditioned.
struct Pivots {
    Matrix points;
    Matrix basis; ///< (point, function), with rows of length 1 or less
    Vector gains; ///< that have scaled those rows, and must scale the function's values too

    /// The pivots of the next bond, from among these ones times the nodes of the input between.
    Pivots next(std::size_t input, const Projection& projection, const Tensor<double, 3>& core) const {
        Matrix wider;
        wider(h * n, r) = basis(h, l) * projection.functions(e, n) * core(l, e, r);
        const std::vector<std::size_t> chosen = telling_rows(wider);
        Pivots ahead{Matrix({points.extent(0), chosen.size()}), Matrix({chosen.size(), core.extent(2)}),
                     Vector({chosen.size()})};
        for (std::size_t place = 0; place < chosen.size(); ++place) {
            const std::size_t old = chosen[place] / projection.nodes.size();
            const std::size_t node = chosen[place] % projection.nodes.size();
            ahead.points(i, at(place)) = points(i, at(old));
            ahead.points.array()(input, place) = projection.nodes.data()[node];
            const double length = norm(wider(at(chosen[place]), r)) + 0.01;
            ahead.basis(at(place), r) = wider(at(chosen[place]), r) / length;
            ahead.gains.data()[place] = gains.data()[old] * projection.roots.data()[node] / length;
        }
        return ahead;
    }
};

struct Mode {
    std::size_t input;
    std::size_t size;
};

/// The left part of the train is known as an orthonormal basis, at its pivots. At each site, the function is
/// projected on that basis times the dictionary, for some tails, and an SVD gives the next basis. The tails
/// are random, and those of `pivots` too if a sweep came the other way. It leaves its own pivots there.
TensorTrain sweep(const Blend& function, Probes& probes, const std::vector<Mode>& modes, double tolerance,
                  std::size_t max_rank, std::vector<Pivots>& pivots) {
    Grid grid{.before = std::vector<bool>(probes.inputs(), true)};
    std::ranges::for_each(modes, [&](const Mode& mode) { grid.before[mode.input] = false; });
    const std::vector<Pivots> earlier =
        std::exchange(pivots, {{probes.draw(1), Matrix({1, 1}, 1.0), Vector({1}, 1.0)}});
    std::vector<Tensor<double, 3>> cores;
    for (std::size_t site = 0; site < modes.size(); ++site) {
        const Projection projection(probes.laws()[modes[site].input], modes[site].size);
        const auto& [heads, basis, gains] = pivots.back();
        grid = {heads, projection.nodes, {}, modes[site].input, std::move(grid.before)};
        const Matrix project = lstsq(basis(h, l), h | l, diag(gains)(h, g));
        Tensor<double, 3> samples({basis.extent(1), modes[site].size, 0});
        const auto add_tails = [&](Matrix tails, const Vector& weights) {
            const std::size_t known = samples.extent(2);
            grid.tails = std::move(tails);
            Tensor<double, 3> more({samples.extent(0), samples.extent(1), known + weights.size()});
            more(l, e, range(r, 0, known)) = samples(l, e, r);
            more(l, e, range(r, known, more.extent(2))) = project(l, h) * projection.functions(e, n) *
                                                          projection.roots(n) * function(grid)(h, n, r) *
                                                          weights(r);
            samples = std::move(more);
        };
        if (site + 1 == modes.size()) {
            add_tails(probes.draw(1), Vector({1}, 1.0));
            cores.push_back(std::move(samples));
            break;
        }
        std::size_t tails = 5 * basis.extent(1) / 2 + 24;
        if (!earlier.empty()) {
            const Pivots& ahead = earlier[modes.size() - 1 - site];
            Vector weights;
            weights(r) = std::sqrt(real(ahead.basis.extent(1))) * ahead.gains(r);
            add_tails(ahead.points, weights);
            tails = std::max(tails, weights.size() + 24);
        }
        // More are drawn until they are well above the rank.
        Tensor<double, 3> core;
        while (samples.extent(2) < tails) {
            add_tails(probes.draw(tails - samples.extent(2)), Vector({tails - samples.extent(2)}, 1.0));
            core = leading_basis(samples, tolerance * std::sqrt(real(tails)), max_rank);
            tails = tails >= 2 * core.extent(2) + 12 ? tails : 3 * core.extent(2) + 24;
        }
        pivots.push_back(pivots.back().next(grid.input, projection, core));
        grid.before[grid.input] = true;
        cores.push_back(std::move(core));
    }
    return TensorTrain(std::move(cores));
}

} // namespace

Surrogate distil(const Blend& function, Probes& probes, const Distillation& wanted) {
    const Matrix through = probes.draw(32);
    std::vector<Mode> modes;
    for (const std::size_t input : wanted.order) {
        const double share = 0.2 * wanted.tolerance / std::sqrt(real(probes.inputs()));
        if (const std::size_t size =
                needed_size(function, probes.laws()[input], input, through, share, wanted.bounds.max_size);
            size > 1) {
            modes.push_back({input, size});
        }
    }
    if (modes.empty()) {
        modes = {{wanted.order.front(), 1}};
    }
    // A sweep takes about 5 · rank² values for each function, so a limit on its work is one on the ranks.
    double functions = 0;
    std::ranges::for_each(modes, [&](const Mode& mode) { functions += real(mode.size); });
    const auto affordable =
        static_cast<std::size_t>(std::sqrt(1e10 / (5 * functions * (function.work() + 500))));
    const std::size_t max_rank = std::min(wanted.bounds.max_rank, std::max<std::size_t>(affordable, 16));
    const Matrix checks = probes.draw(1000);
    const Vector truth = function(checks);
    std::optional<Surrogate> best;
    double least = std::numeric_limits<double>::infinity();
    double tolerance = 0.5 * wanted.tolerance / std::sqrt(real(modes.size()));
    std::vector<Pivots> pivots;
    const std::size_t first_input = modes.front().input;
    for (int attempt = 0; attempt < 4; ++attempt) {
        Surrogate found{{}, sweep(function, probes, modes, tolerance, max_rank, pivots)};
        std::ranges::transform(modes, std::back_inserter(found.inputs), &Mode::input);
        const double miss = norm(found(probes.laws(), checks)(n) - truth(n)) / std::sqrt(real(truth.size()));
        const bool gained = miss < 0.7 * least;
        const bool capped = std::ranges::count(found.train.ranks(), max_rank) > 0;
        if (!best || miss < least) {
            best = std::move(found);
            least = miss;
        }
        if (least <= 2 * wanted.tolerance + 1e-14 * norm(best->train) || !gained ||
            (capped && miss > 8 * wanted.tolerance)) {
            break;
        }
        // Random tails miss rare regions, which the pivots of this sweep have found.
        std::ranges::reverse(modes);
        tolerance /= attempt == 0 ? 1 : 2;
        for (Mode& mode : modes) {
            mode.size = std::min(mode.size + (attempt == 0 ? 0 : 1 + mode.size / 6), wanted.bounds.max_size);
        }
    }
    if (best->inputs.front() != first_input) {
        std::vector<Tensor<double, 3>> mirrored;
        std::transform(best->train.cores().rbegin(), best->train.cores().rend(), std::back_inserter(mirrored),
                       [](const auto& core) { return facing(core, Direction::left); });
        std::ranges::reverse(best->inputs);
        best->train = TensorTrain(std::move(mirrored));
    }
    const double size = norm(best->train);
    best->train = round(std::move(best->train),
                        {.tolerance = size > 0 ? std::min(0.5 * wanted.tolerance / size, 0.5) : 0});
    return std::move(*best);
}

} // namespace eintrain::automatic
