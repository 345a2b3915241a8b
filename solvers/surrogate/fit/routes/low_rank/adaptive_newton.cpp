#include "adaptive_newton.hpp"

namespace eintrain::automatic::low_rank {
namespace {

using namespace indices;
using Core = Tensor<double, 3>;

Features features_of(const StandardTrain& fit, const std::vector<Law>& laws, const Matrix& points) {
    Features features;
    for (const Dictionary& dictionary : fit.dictionaries(laws)) {
        features.push_back(dictionary(column(transposed(points), fit.inputs[features.size()])));
    }
    return features;
}

/// Each entry's variance lies between its own square and that of its fibre times that of its degree.
/// `resolution` is the variance that the rows leave an entry.
Core prior_penalties(const Core& centre, double resolution) {
    const auto [lefts, size, rights] = centre.shape();
    Vector degrees;
    degrees(e) = centre(l, e, r) * centre(l, e, r) + tiny;
    Vector hoped = degrees;
    for (std::size_t degree = 1; degree < size; ++degree) {
        const double below = std::max(degrees[degree - 1], degrees[std::max<std::size_t>(degree, 2) - 2]);
        hoped[degree] += std::min(thresholds.hoped_decay * below,
                                  thresholds.hoped_noise * resolution * real(lefts * rights));
    }
    Matrix shares;
    shares(l, r) = centre(l, e, r) * centre(l, e, r) / degrees(e) / real(size) +
                   thresholds.fibre_floor / real(lefts * rights);
    const auto penalty = [resolution](double variance) {
        return variance > thresholds.held * resolution ? resolution / variance
                                                       : std::numeric_limits<double>::infinity();
    };
    Core penalties;
    penalties(l, e, r) = map(penalty, (centre(l, e, r) * centre(l, e, r) + shares(l, r) * hoped(e)) / 2);
    return penalties;
}

/// High degrees match a residual by chance, so each counts half as much as the one below.
Vector halving(std::size_t size) {
    Vector shares({size});
    std::ranges::generate(shares.values(), [share = 1.0]() mutable { return share /= 2; });
    return shares;
}

/// A term of rank 1 on two sites, and by how much it lowers the squared error.
struct Widening {
    Core here;
    Core next;
    double gain;
};

/// The leading direction of the gradient on a site and the next, outside the tangent space.
Widening widening(const TangentSpace<Dense>& space, const SampledTangentSpace& samples, std::size_t site,
                  const Vector& weights, const Vector& residuals) {
    const auto& [phi, lefts, rights] = samples;
    const Core& basis = space.lefts().core(site);
    const Core& cobasis = space.rights().core(site + 1);
    const auto design = lefts[site](l, n) * phi[site](e, n) * phi[site + 1](f, n) * rights[site + 2](r, n);
    Tensor<double, 4> gradient;
    gradient(l, e, f, r) = design * weights(n) * residuals(n);
    gradient(l, e, f, r) = halving(basis.extent(1))(e) * gradient(l, e, f, r) * halving(cobasis.extent(1))(f);
    gradient(l, e, f, r) -= basis(l, e, k) * basis(a, b, k) * gradient(a, b, f, r);
    gradient(l, e, f, r) -= gradient(l, e, a, b) * cobasis(k, a, b) * cobasis(k, f, r);
    auto [here, value, next] = svd(gradient(l, e, f, r), (l * e) | (f * r), {.max_rank = 1});
    Vector effect;
    effect(n) = design * here(l, e, k) * next(k, f, r);
    const double slope = weights(n) * effect(n) * residuals(n);
    const double length = slope / (double(weights(n) * effect(n) * effect(n)) + tiny);
    next(k, f, r) = length * next(k, f, r);
    const bool is_rounding = value[0] < automatic::thresholds.exact * weighted_length(residuals, weights);
    return {here, next, is_rounding ? 0 : length * slope};
}

} // namespace

StandardTrain AdaptiveNewton::padded() const {
    std::vector<std::size_t> sizes = fit_.train.dimensions();
    std::ranges::transform(sizes, fit_.inputs, sizes.begin(), [&](std::size_t size, std::size_t input) {
        return std::max(size, rows_.levels(input, std::min(size + 2, max_size_)));
    });
    return {fit_.inputs, resized(fit_.train, sizes)};
}

CentrePenalties AdaptiveNewton::prior() const {
    return [resolution = noise_ / real(rows_.size())](const Core& centre) {
        return prior_penalties(centre, resolution);
    };
}

Vector AdaptiveNewton::residuals() const {
    Vector rest;
    rest(n) = rows_.values(n) - fit_(rows_.laws, rows_.points)(n);
    return rest;
}

bool AdaptiveNewton::step() {
    const double rows = real(rows_.size());
    const double standard_error = std::sqrt(noise_ / rows);
    const StandardTrain wide = padded();
    const double negligible = thresholds.negligible_rank * standard_error *
                              std::sqrt(real(wide.inputs.size())) / (norm(wide.train) + tiny);
    GaussNewton newton(
        wide.train,
        Regression(Samples(features_of(wide, rows_.laws, rows_.points), rows_.values, rows_.tempered)),
        {prior(), std::min(negligible, thresholds.most_rounding), noise_ / rows, damping_});
    newton.step();
    damping_ = newton.options.damping;
    if (newton.determined()) {
        fit_.train = trimmed(newton.train(), thresholds.negligible_degree * standard_error);
        const double spare = std::max(1 - *newton.determined() / rows, thresholds.least_spare);
        const double loss = newton.score().loss + std::numeric_limits<double>::epsilon();
        noise_ = std::max(std::pow(loss * rows_.rms(rows_.values), 2) / spare,
                          (spare < thresholds.few_spare ? 2 : thresholds.fastest_fall) * noise_);
        score_ = {loss, loss / spare};
    }
    return true;
}

TrainFit AdaptiveNewton::conclude() const {
    const StandardTrain wide = padded();
    const auto tangent = std::make_shared<const TangentRegression>(wide.train, prior());
    Vector rest = residuals();
    Matrix gram =
        tangent->normal_equations(features_of(wide, rows_.laws, rows_.points), rows_.tempered, rest).matrix;
    gram(s, t) = real(rows_.size()) * gram(s, t);
    Cholesky factor(std::move(gram));
    if (!factor.definite()) {
        return {fit_, std::numeric_limits<double>::infinity(), std::numeric_limits<double>::infinity()};
    }
    const auto design = [tangent, wide, laws = rows_.laws](const Matrix& points, const Vector& roots,
                                                           const DesignVisitor& visit) {
        tangent->design(features_of(wide, laws, points), roots, visit);
    };
    LeaveOneOut left_out =
        leave_one_out(design, std::move(factor), rows_.points, rows_.roots(), std::sqrt(noise_));
    rest(n) = rest(n) / left_out.spare(n);
    return {fit_, rows_.rms(rest), rows_.robust_error(rest), "low rank", std::move(left_out.uncertainty)};
}

TensorTrain AdaptiveNewton::widened(std::size_t max_rank) const {
    const StandardTrain wide = padded();
    const TangentSpace<Dense> space(wide.train);
    const SampledTangentSpace samples = space.at(features_of(wide, rows_.laws, rows_.points));
    const Vector rest = residuals();
    TensorTrain sum = space.rights();
    std::vector<std::size_t> ranks = sum.ranks();
    std::vector<Widening> terms;
    double best = 0;
    for (std::size_t bond = 0; bond < ranks.size(); ++bond) {
        terms.push_back(ranks[bond] < max_rank ? widening(space, samples, bond, rows_.tempered, rest)
                                               : Widening{});
        best = std::max(best, terms.back().gain);
    }
    for (std::size_t bond = 0; bond < ranks.size(); ++bond) {
        if (terms[bond].gain > thresholds.widening_share * best) {
            std::vector<Core> cores = space.rights().cores();
            std::copy_n(space.lefts().cores().begin(), bond, cores.begin());
            cores[bond] = terms[bond].here;
            cores[bond + 1] = terms[bond].next;
            ++ranks[bond];
            sum = round_to_ranks(sum + TensorTrain(std::move(cores)), ranks);
        }
    }
    return sum;
}

} // namespace eintrain::automatic::low_rank
