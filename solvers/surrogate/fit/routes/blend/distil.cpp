#include "distil.hpp"

#include <eintrain/formats/algebra.hpp>
#include <eintrain/formats/pivots.hpp>

namespace eintrain::automatic::blend {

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
    for (std::size_t tried = thresholds.first_size;; tried *= 2) {
        const Projection projection(law, tried);
        Matrix coefficients;
        coefficients(e, r) =
            projection.functions(e, n) * projection.roots(n) *
            function(Grid{Matrix({none.size(), 1}), projection.nodes, through, input, none})(at(0), n, r) /
            std::sqrt(real(through.extent(1)));
        const double negligible = std::max(tolerance, rounding * real(tried) * norm(coefficients));
        std::size_t size = tried;
        while (size > 1 && norm(coefficients(range(e, size - 1, tried), r)) <= negligible) {
            --size;
        }
        if (size + thresholds.spare_size <= tried || tried >= max_size) {
            return std::min(size, max_size);
        }
    }
}

/// The leading left singular vectors, down to an absolute tolerance.
Tensor<double, 3> leading_basis(const Tensor<double, 3>& samples, double tolerance, std::size_t max_rank) {

    return svd(samples(l, e, r), (l * e) | r,
               {.tolerance = std::clamp(tolerance / (norm(samples) + tiny), 4 * rounding, 1.0),
                .max_rank = max_rank})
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
        const std::vector<std::size_t> chosen =
            pivot_rows(wider, 2 * wider.extent(1) + thresholds.spare_pivots);
        Pivots ahead{Matrix({points.extent(0), chosen.size()}), Matrix({chosen.size(), core.extent(2)}),
                     Vector({chosen.size()})};
        for (std::size_t place = 0; place < chosen.size(); ++place) {
            const std::size_t old = chosen[place] / projection.nodes.size();
            const std::size_t node = chosen[place] % projection.nodes.size();
            ahead.points(i, at(place)) = points(i, at(old));
            ahead.points[{input, place}] = projection.nodes[node];
            const double length = norm(wider(at(chosen[place]), r)) + thresholds.shortest_pivot;
            ahead.basis(at(place), r) = wider(at(chosen[place]), r) / length;
            ahead.gains[place] = gains[old] * projection.roots[node] / length;
        }
        return ahead;
    }
};

struct Mode {
    std::size_t input;
    std::size_t size;
};

/// The left part of the train is known as an orthonormal basis, at its pivots. At each site, the function is
/// projected on that basis times the dictionary, for some tails, and an SVD gives the next basis. Random
/// tails miss rare regions, so those of `pivots` are taken too if a sweep came the other way. It leaves its
/// own pivots there.
TensorTrain sweep(const Blend& function, Probes& probes, const std::vector<Mode>& modes, double tolerance,
                  std::size_t max_rank, std::vector<Pivots>& pivots) {
    std::vector<bool> before(probes.inputs(), true);
    std::ranges::for_each(modes, [&](const Mode& mode) { before[mode.input] = false; });
    const std::vector<Pivots> earlier =
        std::exchange(pivots, {{probes.draw(1), Matrix({1, 1}, 1.0), Vector({1}, 1.0)}});
    std::vector<Tensor<double, 3>> cores;
    for (const Mode& mode : modes) {
        const Projection projection(probes.laws()[mode.input], mode.size);
        const Pivots& heads = pivots.back();
        const Matrix project = lstsq(heads.basis(h, l), h | l, diag(heads.gains)(h, g));
        Tensor<double, 3> samples({project.extent(0), mode.size, 0});
        const auto add_tails = [&](const Matrix& tails, const Vector& weights, double scale = 1) {
            const std::size_t known = samples.extent(2);
            const Tensor<double, 3> values =
                function(Grid{heads.points, projection.nodes, tails, mode.input, before});
            Tensor<double, 3> more({samples.extent(0), mode.size, known + weights.size()});
            more(l, e, range(r, 0, known)) = samples(l, e, r);
            more(l, e, range(r, known, more.extent(2))) = scale * project(l, h) * projection.functions(e, n) *
                                                          projection.roots(n) * values(h, n, r) * weights(r);
            samples = std::move(more);
        };
        if (cores.size() + 1 == modes.size()) {
            add_tails(probes.draw(1), Vector({1}, 1.0));
            cores.push_back(std::move(samples));
            break;
        }
        if (!earlier.empty()) {
            const Pivots& ahead = earlier[modes.size() - 1 - cores.size()];
            add_tails(ahead.points, ahead.gains, std::sqrt(real(ahead.basis.extent(1))));
        }
        // More are drawn until they are well above the rank.
        const auto for_rank = static_cast<std::size_t>(thresholds.tails_per_rank * real(project.extent(0)));
        Tensor<double, 3>& core = cores.emplace_back();
        for (std::size_t tails = thresholds.spare_tails + std::max(for_rank, samples.extent(2));
             samples.extent(2) < tails;) {
            add_tails(probes.draw(tails - samples.extent(2)), Vector({tails - samples.extent(2)}, 1.0));
            core = leading_basis(samples, tolerance * std::sqrt(real(tails)), max_rank);
            tails = tails >= 2 * core.extent(2) + thresholds.spare_tails / 2
                        ? tails
                        : 3 * core.extent(2) + thresholds.spare_tails;
        }
        pivots.push_back(heads.next(mode.input, projection, core));
        before[mode.input] = true;
    }
    return TensorTrain(std::move(cores));
}

/// The inputs that have an effect, or else the first.
std::vector<Mode> needed_modes(const Blend& function, Probes& probes, const Distillation& wanted) {
    const Matrix through = probes.draw(thresholds.lines);
    const double share = thresholds.degree_share * wanted.tolerance / std::sqrt(real(probes.inputs()));
    std::vector<Mode> modes;
    modes.reserve(wanted.order.size());
    for (const std::size_t input : wanted.order) {
        modes.push_back(
            {input, needed_size(function, probes.laws()[input], input, through, share, wanted.max_size)});
    }
    std::erase_if(modes, [](const Mode& mode) { return mode.size == 1; });
    return modes.empty() ? std::vector<Mode>{{wanted.order.front(), 1}} : modes;
}

} // namespace

Matrix Probes::draw(std::size_t count) {
    Matrix points({inputs(), count});
    for (std::size_t point = 0; point < count; point += 2) {
        points(i, at(point)) = rows_.points(i, at(row_(engine_)));
        for (std::size_t input = 0; input < inputs() && point + 1 < count; ++input) {
            points[{input, point + 1}] = laws()[input].draw(engine_);
        }
    }
    return points;
}

StandardTrain distil(const Blend& function, Probes& probes, const Distillation& wanted) {
    std::vector<Mode> modes = needed_modes(function, probes, wanted);
    std::vector<std::size_t> inputs(modes.size());
    std::ranges::transform(modes, inputs.begin(), &Mode::input);
    double work = 0;
    std::ranges::for_each(
        modes, [&](const Mode& mode) { work += real(mode.size) * (function.work() + thresholds.overhead); });
    const auto affordable = static_cast<std::size_t>(std::sqrt(thresholds.most_work / work));
    const std::size_t max_rank = std::min(wanted.max_rank, std::max(affordable, thresholds.affordable_rank));
    const Matrix checks = probes.draw(thresholds.check_points);
    const Vector truth = function(checks);
    const double tolerance = thresholds.rank_share * wanted.tolerance;
    std::optional<StandardTrain> best;
    double least = std::numeric_limits<double>::infinity();
    std::vector<Pivots> pivots;
    for (int attempt = 0; attempt < thresholds.attempts; ++attempt) {
        const double share = std::ldexp(tolerance, -std::max(attempt - 1, 0)) / std::sqrt(real(modes.size()));
        const TensorTrain train = sweep(function, probes, modes, share, max_rank, pivots);
        StandardTrain found{inputs, attempt % 2 == 0 ? train : reversed(train)};
        const double distance =
            norm(found(probes.laws(), checks)(n) - truth(n)) / std::sqrt(real(truth.size()));
        const bool gained = distance < thresholds.least_gain * least;
        const bool hopeless = std::ranges::count(found.train.ranks(), max_rank) > 0 &&
                              distance > thresholds.hopeless * wanted.tolerance;
        if (!best || distance < least) {
            best = std::move(found);
            least = distance;
        }
        if (least <= 2 * wanted.tolerance + 10 * rounding * norm(best->train) || !gained || hopeless) {
            break;
        }
        std::ranges::reverse(modes);
        for (Mode& mode : modes) {
            mode.size = std::min(mode.size + (attempt == 0 ? 0 : 1 + mode.size / thresholds.size_growth),
                                 wanted.max_size);
        }
    }
    best->train = round(best->train, {.tolerance = std::min(tolerance / (norm(best->train) + tiny), 0.5)});
    return std::move(*best);
}

} // namespace eintrain::automatic::blend
