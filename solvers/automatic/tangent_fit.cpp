#include "tangent_fit.hpp"
#include "knob.hpp"

#include <eintrain/dsl/cholesky.hpp>
#include <eintrain/formats/algebra.hpp>

namespace eintrain::automatic {

using namespace indices;
using Core = Tensor<double, 3>;

/// A site in the gauge of the singular vectors.
struct TangentFit::Site {
    Core left;      ///< the left-orthogonal core
    Core centre;
    Core right;     ///< the right-orthogonal core
    Core variances; ///< of the centre's entries, by the prior
    std::vector<std::size_t> free; ///< the entries that are unknowns
};

struct TangentFit::Tangent {
    std::vector<Site> sites;
    std::vector<Dictionary> dictionaries;
    Vector entries; ///< of the unknowns
    Vector precisions;
    std::vector<std::size_t> inputs;

    /// Calls `work(jacobian(unknown, point), first)` on runs of points, each scaled by its root.
    void in_runs(const Matrix& points, const Vector& roots, const std::function<void(const Matrix&, std::size_t)>& work) const;
};

struct TangentFit::Normal {
    Matrix gram;
    Vector descent;
};

namespace {

/// Each entry's variance lies between its own square and that of its fibre times that of its degree.
/// A degree that is still 0 gets enough to show itself, if the degrees below it suggest so.
Core prior_variances(const Core& centre, double resolution) {
    const auto [lefts, size, rights] = centre.shape();
    Vector degrees;
    degrees(e) = centre(l, e, r) * centre(l, e, r) + 1e-300;
    Vector hoped = degrees;
    for (std::size_t degree = 1; degree < size; ++degree) {
        const double below = std::max(degrees.data()[degree - 1], degrees.data()[std::max<std::size_t>(degree, 2) - 2]);
        hoped.data()[degree] += std::min(KNOB("HO", 0.02) * below, KNOB("HR", 1) * resolution * real(lefts * rights));
    }
    // A fibre's share is learned from the degrees that are resolved, apart from the constant.
    Vector trust;
    trust(e) = degrees(e) / (degrees(e) + 10 * resolution * real(lefts * rights)) + 1e-12;
    trust.data()[0] *= 0.1;
    Matrix shares;
    shares(l, r) = centre(l, e, r) * centre(l, e, r) * trust(e) / degrees(e) / double(sum(e, trust(e)));
    Core variances;
    variances(l, e, r) = KNOB("OWN", 0.5) * centre(l, e, r) * centre(l, e, r) + (1 - KNOB("OWN", 0.5)) * (shares(l, r) + KNOB("FL", 0.01) / real(lefts * rights)) * hoped(e);
    return variances;
}

/// The rows (l, e) in which a left-orthogonal core is best conditioned. Fixing them fixes the gauge.
std::vector<bool> gauge_rows(Core left) {
    std::vector<bool> fixed(left.extent(0) * left.extent(1));
    Vector sizes;
    Vector pivot;
    for (std::size_t step = 0; step < left.extent(2); ++step) {
        sizes(l * e) = left(l, e, r) * left(l, e, r);
        const auto row = static_cast<std::size_t>(std::ranges::max_element(sizes.values()) - sizes.values().begin());
        fixed[row] = true;
        pivot(r) = left(at(row / left.extent(1)), at(row % left.extent(1)), r) / std::sqrt(sizes.data()[row] + 1e-300);
        left(l, e, r) -= left(l, e, k) * pivot(k) * pivot(r);
    }
    return fixed;
}

} // namespace

std::size_t degrees_of_freedom(const TensorTrain& train) {
    std::size_t count = train.parameters();
    for (const std::size_t rank : train.ranks()) {
        count -= std::min(count, rank * rank);
    }
    return count;
}

TensorTrain resized(const TensorTrain& train, const std::vector<std::size_t>& sizes) {
    std::vector<Core> cores;
    for (std::size_t site = 0; site < train.order(); ++site) {
        const auto shared = range(e, 0, std::min(sizes[site], train.dimension(site)));
        cores.emplace_back(Core({train.rank(site), sizes[site], train.rank(site + 1)}))(l, shared, r) = train.core(site)(l, shared, r);
    }
    return TensorTrain(std::move(cores));
}

TangentFit::TangentFit(const Rows& rows, Surrogate start, double error, std::size_t max_size)
    : rows_(rows), fit_(std::move(start)), max_size_(max_size), noise_(error * error) {
    roots_(n) = sqrt(real(rows.size()) * judging_weights(rows.weights)(n));
    residual_ = residual_of(fit_.train);
}

Vector TangentFit::residual_of(const TensorTrain& train) const {
    Vector residual;
    residual(n) = roots_(n) * (rows_.values(n) - Surrogate{fit_.inputs, train}(rows_.laws, rows_.points)(n));
    return residual;
}

auto TangentFit::tangent() const -> Tangent {
    const double resolution = noise_ / real(rows_.size());
    std::vector<std::size_t> sizes = fit_.train.dimensions();
    std::ranges::transform(sizes, fit_.inputs, sizes.begin(), [&](std::size_t size, std::size_t input) {
        return std::max(size, rows_.levels(input, std::min(size + 2, max_size_)));
    });
    Surrogate wide{fit_.inputs, resized(fit_.train, sizes)};
    wide.train.move_centre(sizes.size() - 1);
    wide.train = round(std::move(wide.train), {.tolerance = 1e-15}); // ends at site 0
    Tangent space{.dictionaries = wide.dictionaries(rows_.laws), .inputs = fit_.inputs};
    std::vector<double> entries;
    std::vector<double> precisions;
    Vector singular({1}, 1.0);
    for (std::size_t place = 0; place < sizes.size(); ++place) {
        Site& site = space.sites.emplace_back(Site{.right = wide.train.core(place)});
        site.centre(l, e, r) = singular(l) * site.right(l, e, r);
        singular(r) = sqrt(site.centre(l, e, r) * site.centre(l, e, r)) + 1e-150;
        site.left(l, e, r) = site.centre(l, e, r) / singular(r);
        site.variances = prior_variances(site.centre, resolution);
        const std::vector<bool> fixed = place + 1 < sizes.size() ? gauge_rows(site.left) : std::vector<bool>(site.left.size());
        for (std::size_t entry = 0; entry < site.centre.size(); ++entry) {
            if (!fixed[entry / singular.size()] && site.variances.data()[entry] > KNOB("TR", 0.02) * resolution) {
                site.free.push_back(entry);
                entries.push_back(site.centre.data()[entry]);
                precisions.push_back(noise_ / site.variances.data()[entry]);
            }
        }
    }
    space.entries(s) = VectorView(entries)(s);
    space.precisions(s) = VectorView(precisions)(s);
    return space;
}

void TangentFit::Tangent::in_runs(const Matrix& points, const Vector& roots, const std::function<void(const Matrix&, std::size_t)>& work) const {
    constexpr std::size_t length = 768;
    const std::size_t order = sites.size();
    std::vector<Matrix> functions(order);
    std::vector<Matrix> rights(order);
    Matrix jacobian;
    Matrix block;
    for (std::size_t first = 0; first < roots.size(); first += length) {
        const std::size_t count = std::min(length, roots.size() - first);
        rights.back() = Matrix({1, count}, 1.0);
        for (std::size_t site = order; site-- > 0;) {
            functions[site] = dictionaries[site](column(transposed(points), inputs[site], first, count));
            if (site > 0) {
                rights[site - 1](l, n) = sites[site].right(l, e, r) * functions[site](e, n) * rights[site](r, n);
            }
        }
        if (jacobian.extent(1) != count) { jacobian = Matrix({entries.size(), count}); }
        Matrix left({1, count});
        left(at(0), n) = roots(range(n, first, first + count));
        for (std::size_t site = 0, row = 0; site < order; ++site) {
            block(l * e * r, n) = left(l, n) * functions[site](e, n) * rights[site](r, n);
            for (const std::size_t entry : sites[site].free) {
                jacobian(at(row++), n) = block(at(entry), n);
            }
            left(r, n) = left(l, n) * functions[site](e, n) * sites[site].left(l, e, r);
        }
        work(jacobian, first);
    }
}

auto TangentFit::normal_equations(const Tangent& space) const -> Normal {
    Normal normal{Matrix({space.entries.size(), space.entries.size()})};
    normal.descent(s) = -space.precisions(s) * space.entries(s);
    space.in_runs(rows_.points, roots_, [&](const Matrix& jacobian, std::size_t first) { normal.gram(s, t) += jacobian(s, n) * jacobian(t, n);
        normal.descent(s) += jacobian(s, n) * residual_(range(n, first, first + jacobian.extent(1)));
    });
    normal.gram(s, s) = (1 + 1e-13) * normal.gram(s, s) + space.precisions(s);
    return normal;
}

/// The point of the tangent space is a train of twice the ranks, which is rounded back.
TensorTrain TangentFit::moved(const Tangent& space, const Vector& step, double length) const {
    const std::size_t order = space.sites.size();
    std::vector<Core> cores;
    std::vector<std::size_t> ranks;
    std::vector<std::size_t> sizes;
    for (std::size_t place = 0, row = 0; place < order; ++place) {
        const Site& site = space.sites[place];
        const auto [lefts, size, rights] = site.centre.shape();
        const bool last = place + 1 == order;
        Core change = last ? site.centre : Core(site.centre.shape());
        sizes.push_back(1);
        for (const std::size_t entry : site.free) {
            change.data()[entry] += length * step.data()[row++];
        }
        for (std::size_t entry = 0; entry < change.size(); ++entry) {
            const bool matters = std::pow(std::abs(site.centre.data()[entry]) + std::abs(change.data()[entry]), 2) * real(rows_.size()) > KNOB("CUT", 0.01) * noise_;
            sizes.back() = std::max(sizes.back(), matters ? entry / rights % size + 1 : 0);
        }
        Core& core = cores.emplace_back(Core({place == 0 ? 1 : 2 * lefts, size, last ? 1 : 2 * rights}));
        const auto after = range(r, core.extent(2) - rights, core.extent(2));
        core(range(l, 0, lefts), e, after) = change(l, e, r);
        if (!last) {
            core(range(l, 0, lefts), e, range(r, 0, rights)) = site.left(l, e, r);
            ranks.push_back(rights);
        }
        if (place > 0) {
            core(range(l, lefts, 2 * lefts), e, after) = site.right(l, e, r);
        }
    }
    const TensorTrain sum = resized(TensorTrain(std::move(cores)), sizes);
    const double negligible = KNOB("NG", 0.3) * std::sqrt(noise_ * real(order) / real(rows_.size()));
    return round_to_ranks(sum, ranks, std::min(negligible / (norm(space.sites[0].centre) + 1e-150), 1e-2));
}

bool TangentFit::step() {
    const Tangent space = tangent();
    Normal normal = normal_equations(space);
    const double rows = real(rows_.size());
    const Cholesky factor(std::move(normal.gram), Vector(space.entries.shape(), damping_ * rows));
    if (!factor.definite() || !std::isfinite(norm(normal.descent))) {
        damping_ = 10 * damping_ + 1e-6;
        return true;
    }
    const Vector step = factor.solve(normal.descent);
    const double taken = real(step.size()) - double(space.precisions(s) * factor.inverse_diagonal()(s));
    const auto objective = [&](const Vector& residual, double length) {
        return double(residual(n) * residual(n)) + double(space.precisions(s) * pow(space.entries(s) + length * step(s), 2));
    };
    const double before = objective(residual_, 0);
    double length = 1;
    for (; length > 0.1; length /= 2) {
        TensorTrain trial = moved(space, step, length);
        if (Vector residual = residual_of(trial); objective(residual, length) < before + noise_) {
            fit_.train = std::move(trial);
            residual_ = std::move(residual);
            break;
        }
    }
    damping_ = length == 1 ? damping_ / 10 : (length < 0.4 ? 4 * damping_ + KNOB("DA", 1e-3) : damping_);
    const double spare = std::max(rows - taken, 0.02 * rows);
    const double size = norm(n, roots_(n) * rows_.values(n));
    const double squares = std::pow(norm(residual_) + 2e-16 * size, 2);
    // Without rows to spare, the residual says nothing of the noise.
    noise_ = std::max(squares / spare, spare < KNOB("SPARE", 0.08) * rows ? 2 * noise_ : KNOB("FALL", 0.01) * noise_);
    score_ = {std::sqrt(squares) / size, std::sqrt(squares) / size * rows / spare};
    TRACE(2, "   tangent unknowns {} taken {:.0f} length {} loss {:.2e} gcv {:.2e} dof {}", step.size(), taken, length, score_.loss, score_.merit(), degrees_of_freedom(fit_.train));
    return true;
}

Judged TangentFit::judged() const {
    const auto space = std::make_shared<const Tangent>(tangent());
    const auto factor = std::make_shared<const Cholesky>(normal_equations(*space).gram);
    if (!factor->definite()) {
        return {fit_, std::numeric_limits<double>::infinity(), std::numeric_limits<double>::infinity()};
    }
    const auto leverages = [space, factor](const Matrix& points, const Vector& roots) {
        Vector all(roots.shape());
        space->in_runs(points, roots, [&](const Matrix& jacobian, std::size_t first) { all(range(n, first, first + jacobian.extent(1))) = leverages_of(jacobian, *factor)(n); });
        return all;
    };
    Vector spare;
    spare(n) = map([](double leverage) { return std::max(1 - leverage, 1e-3); }, leverages(rows_.points, roots_)(n));
    Vector misses;
    misses(n) = residual_(n) / (roots_(n) * spare(n));
    const Vector weights = judging_weights(rows_.weights);
    Judged result{fit_, weighted_norm(weights, misses), merit_of(weights, misses), "low rank"};
    result.uncertainty.at_rows(n) = sqrt(noise_ / spare(n)) / roots_(n);
    result.uncertainty.at = [leverages, noise = noise_, typical_weight = double(sum(n, pow(roots_(n), 4))) / real(rows_.size())](const Matrix& points) {
        Vector deviations;
        deviations(n) = sqrt(noise * (1 / typical_weight + leverages(points, Vector({points.extent(1)}, 1.0))(n)));
        return deviations;
    };
    return result;
}

TensorTrain TangentFit::widened(std::size_t max_rank) const {
    const Tangent space = tangent();
    const std::size_t order = space.sites.size();
    std::vector<Matrix> functions(order);
    std::vector<Matrix> rights(order);
    rights.back() = Matrix({1, rows_.size()}, 1.0);
    for (std::size_t site = order; site-- > 0;) {
        functions[site] = space.dictionaries[site](rows_.input(fit_.inputs[site]));
        if (site > 0) {
            rights[site - 1](l, n) = space.sites[site].right(l, e, r) * functions[site](e, n) * rights[site](r, n);
        }
    }
    // The residual's gradient on two sites, outside the tangent space, with high degrees held back.
    struct Direction {
        Matrix before;
        Matrix after;
        double gain;
    };
    std::vector<Direction> directions;
    const auto held_back = [&](std::size_t site) {
        Vector shares({functions[site].extent(0)});
        std::ranges::generate(shares.values(), [share = 1.0]() mutable { return share *= 0.5; });
        return shares;
    };
    Matrix left({1, rows_.size()});
    left(at(0), n) = roots_(n);
    for (std::size_t site = 0; site + 1 < order; ++site) {
        const Core& basis = space.sites[site].left;
        const Core& cobasis = space.sites[site + 1].right;
        Tensor<double, 4> gradient;
        gradient(l, e, f, r) = left(l, n) * functions[site](e, n) * residual_(n) * functions[site + 1](f, n) * rights[site + 1](r, n);
        gradient(l, e, f, r) = held_back(site)(e) * gradient(l, e, f, r) * held_back(site + 1)(f);
        gradient(l, e, f, r) -= basis(l, e, k) * basis(a, b, k) * gradient(a, b, f, r);
        gradient(l, e, f, r) -= gradient(l, e, a, b) * cobasis(k, a, b) * cobasis(k, f, r);
        const auto [before, value, after] = svd(gradient(l, e, f, r), (l * e) | (f * r), {.max_rank = 1});
        Direction& own = directions.emplace_back();
        own.before(l, e) = before(l, e, at(0));
        own.after(f, r) = after(at(0), f, r);
        Vector effect;
        effect(n) = left(l, n) * functions[site](e, n) * own.before(l, e) * own.after(f, r) * functions[site + 1](f, n) * rights[site + 1](r, n);
        const double length = double(effect(n) * residual_(n)) / (double(effect(n) * effect(n)) + 1e-300);
        own.gain = basis.extent(2) < max_rank && value.data()[0] > 1e-10 * norm(residual_) ? length * double(effect(n) * residual_(n)) : 0;
        own.after(f, r) = length * own.after(f, r);
        left(r, n) = left(l, n) * functions[site](e, n) * basis(l, e, r);
    }
    std::vector<Core> centred(order);
    std::ranges::transform(space.sites, centred.begin(), &Site::right);
    TensorTrain sum(std::move(centred));
    std::vector<std::size_t> ranks = sum.ranks();
    const double best = directions.empty() ? 0 : std::ranges::max(directions, {}, &Direction::gain).gain;
    for (std::size_t bond = 0; bond < directions.size(); ++bond) {
        if (const Direction& own = directions[bond]; own.gain > KNOB("WG", 0.3) * best) {
            std::vector<Core> cores(order);
            for (std::size_t site = 0; site < order; ++site) {
                cores[site] = site < bond ? space.sites[site].left : space.sites[site].right;
            }
            cores[bond] = reshaped(own.before, std::array<std::size_t, 3>{own.before.extent(0), own.before.extent(1), 1});
            cores[bond + 1] = reshaped(own.after, std::array<std::size_t, 3>{1, own.after.extent(0), own.after.extent(1)});
            ++ranks[bond];
            sum = round_to_ranks(sum + TensorTrain(std::move(cores)), ranks);
        }
    }
    return sum;
}

} // namespace eintrain::automatic
