#include <eintrain/dsl/functions.hpp>
#include <eintrain/formats/pivots.hpp>
#include <eintrain/solvers/sweep/gauss_newton.hpp>

namespace eintrain {

using namespace indices;

namespace {

/// A rounding from the right end leaves each bond in the basis of its singular vectors.
TensorTrain in_singular_bases(TensorTrain train) {
    train.move_centre(train.order() - 1);
    return round(std::move(train), {.tolerance = 1e-15});
}

/// Calls `visit(features, first)` on runs of samples whose stacks and design stay in cache.
void in_runs(const Features& features, const auto& visit) {
    constexpr std::size_t length = 768;
    const std::size_t count = features.at(0).extent(1);
    for (std::size_t first = 0; first < count; first += length) {
        Features some(features.size());
        for (std::size_t mode = 0; mode < features.size(); ++mode) {
            some[mode](e, n) = features[mode](e, range(n, first, std::min(first + length, count)));
        }
        visit(std::move(some), first);
    }
}

} // namespace

TangentRegression::TangentRegression(TensorTrain point, const CentrePenalties& penalties)
    : space_(in_singular_bases(std::move(point))), free_(space_.order()) {
    std::vector<double> entries;
    std::vector<double> finite;
    for (std::size_t site = 0; site < space_.order(); ++site) {
        const Dense::Core& centre = space_.centre(site);
        const auto [lefts, functions, rights] = centre.shape();
        Dense::Core own = penalties ? penalties(centre) : Dense::Core(centre.shape());
        if (own.shape() != centre.shape()) {
            detail::fail("the penalties of mode {} have another shape than its centre", site);
        }
        // Holding the rows on which the left-orthogonal core is best conditioned fixes the gauge.
        const MatrixView basis(space_.lefts().core(site).data(), {lefts * functions, rights});
        for (const std::size_t row : pivot_rows(basis, site + 1 < space_.order() ? rights : 0)) {
            std::ranges::fill(own.values().subspan(row * rights, rights),
                              std::numeric_limits<double>::infinity());
        }
        for (std::size_t entry = 0; entry < centre.size(); ++entry) {
            if (std::isfinite(own.values()[entry])) {
                free_[site].push_back(entry);
                entries.push_back(centre.values()[entry]);
                finite.push_back(own.values()[entry]);
            }
        }
    }
    start_(s) = VectorView(entries)(s);
    penalties_(s) = VectorView(finite)(s);
}

void TangentRegression::design(const Features& features, const VectorView& scales,
                               const DesignVisitor& visit) const {
    Tensor<double, 2> jacobian;
    Tensor<double, 2> block;
    in_runs(features, [&](Features some, std::size_t first) {
        const std::size_t count = some[0].extent(1);
        auto [phi, lefts, rights] = space_.at(std::move(some));
        if (jacobian.extent(1) != count) {
            jacobian = Tensor<double, 2>({start_.size(), count});
        }
        for (std::size_t site = 0, row = 0; site < space_.order(); ++site) {
            lefts[site](l, n) = lefts[site](l, n) * scales(range(n, first, first + count));
            block(l * e * r, n) = lefts[site](l, n) * phi[site](e, n) * rights[site + 1](r, n);
            for (const std::size_t entry : free_[site]) {
                jacobian(at(row++), n) = block(at(entry), n);
            }
        }
        visit(jacobian, first);
    });
}

auto TangentRegression::normal_equations(const Features& features, const VectorView& weights,
                                         const VectorView& residual) const -> NormalEquations {
    constexpr double rounding = 1e-13; // of the Gram matrix, which must not make it indefinite
    NormalEquations normal{Tensor<double, 2>({start_.size(), start_.size()})};
    normal.descent(s) = -penalties_(s) * start_(s);
    Vector roots;
    roots(n) = sqrt(weights(n));
    Vector weighted;
    weighted(n) = roots(n) * residual(n);
    design(features, roots, [&](const Tensor<double, 2>& jacobian, std::size_t first) {
        normal.matrix(s, t) += jacobian(s, n) * jacobian(t, n);
        normal.descent(s) += jacobian(s, n) * weighted(range(n, first, first + jacobian.extent(1)));
    });
    normal.matrix(s, s) = (1 + rounding) * normal.matrix(s, s) + penalties_(s);
    return normal;
}

TensorTrain TangentRegression::moved(const Vector& step, double tolerance) const {
    // The point itself is the variation of the last site by its centre.
    TangentSpace<Dense>::Variations variations = space_.zeros();
    variations.back() = space_.centre(space_.order() - 1);
    for (std::size_t site = 0, row = 0; site < space_.order(); ++site) {
        for (const std::size_t entry : free_[site]) {
            variations[site].values()[entry] += step[row++];
        }
    }
    return round_to_ranks(space_.train(variations), space_.rights().ranks(), tolerance);
}

GaussNewton::GaussNewton(TensorTrain start, Regression problem, GaussNewtonOptions options)
    : problem(std::move(problem)), options(std::move(options)), train_(std::move(start)),
      weights_(this->problem.samples().weights()) {
    constexpr std::size_t most_unknowns = 12000; // whose Gram matrix takes about 1 GB
    this->problem.check(train_.dimensions());
    if (!this->options.penalties && degrees_of_freedom(train_) > most_unknowns) {
        detail::fail("this train has {} unknowns, and Gauss-Newton steps take {}", degrees_of_freedom(train_),
                     most_unknowns);
    }
    weights_(range(n, this->problem.training(), weights_.size())) = 0;
    predictions_ = values_of(train_);
}

Vector GaussNewton::values_of(const TensorTrain& train) const {
    Vector values(weights_.shape());
    in_runs(problem.samples().features(), [&](const Features& some, std::size_t first) {
        values(range(n, first, first + some[0].extent(1))) =
            all_stacks(train.cores(), some, Direction::right).back()(at(0), n);
    });
    return values;
}

bool GaussNewton::step() {
    constexpr double shortest_step = 0.1;
    const Vector& values = problem.samples().values();
    const TangentRegression tangent(train_, options.penalties);
    Vector residual;
    residual(n) = values(n) - predictions_(n);
    auto [matrix, descent] = tangent.normal_equations(problem.samples().features(), weights_, residual);
    const double unit =
        sum(s, matrix(s, s) - tangent.penalties()(s)) / std::max(1.0, static_cast<double>(descent.size()));
    const Cholesky factor(std::move(matrix), Vector(descent.shape(), options.damping * unit));
    determined_.reset();
    if (!factor.definite() || !std::isfinite(norm(descent))) {
        options.damping = 10 * options.damping + 1e-6;
        return true;
    }
    Vector step = factor.solve(descent);
    determined_ = static_cast<double>(step.size()) -
                  (options.penalties ? double(tangent.penalties()(s) * factor.inverse_diagonal()(s)) : 0);
    // Its root, since squares of the values may be out of range.
    const auto objective = [&](const Vector& predictions, double share) {
        return std::hypot(norm(n, sqrt(weights_(n)) * (values(n) - predictions(n))),
                          norm(s, sqrt(tangent.penalties()(s)) * (tangent.start()(s) + share * step(s))));
    };
    const double allowed = std::hypot(objective(predictions_, 0), std::sqrt(options.slack));
    double length = 1;
    for (; length > shortest_step; length /= 2, step(s) = step(s) / 2) {
        TensorTrain trial = tangent.moved(step, options.tolerance);
        if (Vector predictions = values_of(trial); objective(predictions, 1) < allowed) {
            train_ = std::move(trial);
            predictions_ = std::move(predictions);
            break;
        }
    }
    options.damping =
        length == 1 ? options.damping / 10 : (length < 0.5 ? 4 * options.damping + 1e-3 : options.damping);
    return true;
}

} // namespace eintrain
