#include "tangent_space.hpp"

#include <eintrain/formats/algebra.hpp>

namespace eintrain::automatic {

using namespace indices;
using Core = Tensor<double, 3>;

namespace {

/// Each entry's variance lies between its own square and that of its fibre times that of its degree.
/// A degree that is still 0 gets enough to show itself, if the degrees below it suggest so.
Core prior_variances(const Core& centre, double resolution) {
    const auto [lefts, size, rights] = centre.shape();
    Vector degrees;
    degrees(e) = centre(l, e, r) * centre(l, e, r) + 1e-300;
    Vector hoped = degrees;
    for (std::size_t degree = 1; degree < size; ++degree) {
        const double below =
            std::max(degrees.data()[degree - 1], degrees.data()[std::max<std::size_t>(degree, 2) - 2]);
        hoped.data()[degree] += std::min(0.02 * below, 30 * resolution * real(lefts * rights));
    }
    // A fibre's share is learned from the degrees that are resolved, apart from the constant.
    Vector trust;
    trust(e) = degrees(e) / (degrees(e) + 10 * resolution * real(lefts * rights)) + 1e-12;
    trust.data()[0] *= 0.1;
    Matrix shares;
    shares(l, r) = centre(l, e, r) * centre(l, e, r) * trust(e) / degrees(e) / double(sum(e, trust(e)));
    Core variances;
    variances(l, e, r) = 0.5 * centre(l, e, r) * centre(l, e, r) +
                         0.5 * (shares(l, r) + 0.01 / real(lefts * rights)) * hoped(e);
    return variances;
}

/// The rows (l, e) in which a left-orthogonal core is best conditioned. Fixing them fixes the gauge.
std::vector<bool> gauge_rows(Core left) {
    std::vector<bool> fixed(left.extent(0) * left.extent(1));
    Vector sizes;
    Vector pivot;
    for (std::size_t step = 0; step < left.extent(2); ++step) {
        sizes(l * e) = left(l, e, r) * left(l, e, r);
        const auto row =
            static_cast<std::size_t>(std::ranges::max_element(sizes.values()) - sizes.values().begin());
        fixed[row] = true;
        pivot(r) = left(at(row / left.extent(1)), at(row % left.extent(1)), r) /
                   std::sqrt(sizes.data()[row] + 1e-300);
        left(l, e, r) -= left(l, e, k) * pivot(k) * pivot(r);
    }
    return fixed;
}

} // namespace

TangentSpace::TangentSpace(const Rows& rows, const Surrogate& fit, double noise, std::size_t max_size)
    : inputs(fit.inputs), resolution(noise / real(rows.size())) {
    std::vector<std::size_t> sizes = fit.train.dimensions();
    std::ranges::transform(sizes, fit.inputs, sizes.begin(), [&](std::size_t size, std::size_t input) {
        return std::max(size, rows.levels(input, std::min(size + 2, max_size)));
    });
    Surrogate wide{fit.inputs, resized(fit.train, sizes)};
    wide.train.move_centre(sizes.size() - 1);
    wide.train = round(std::move(wide.train), {.tolerance = 1e-15}); // ends at site 0
    dictionaries = wide.dictionaries(rows.laws);
    std::vector<double> free_entries;
    std::vector<double> free_precisions;
    Vector singular({1}, 1.0);
    for (std::size_t place = 0; place < sizes.size(); ++place) {
        Site& site = sites.emplace_back(Site{.right = wide.train.core(place)});
        site.centre(l, e, r) = singular(l) * site.right(l, e, r);
        singular(r) = sqrt(site.centre(l, e, r) * site.centre(l, e, r)) + 1e-150;
        site.left(l, e, r) = site.centre(l, e, r) / singular(r);
        site.variances = prior_variances(site.centre, resolution);
        const std::vector<bool> fixed =
            place + 1 < sizes.size() ? gauge_rows(site.left) : std::vector<bool>(site.left.size());
        for (std::size_t entry = 0; entry < site.centre.size(); ++entry) {
            if (!fixed[entry / singular.size()] && site.variances.data()[entry] > 0.02 * resolution) {
                site.free.push_back(entry);
                free_entries.push_back(site.centre.data()[entry]);
                free_precisions.push_back(noise / site.variances.data()[entry]);
            }
        }
    }
    entries(s) = VectorView(free_entries)(s);
    precisions(s) = VectorView(free_precisions)(s);
}

auto TangentSpace::stacks_at(const Matrix& points, std::size_t first, std::size_t count) const -> Stacks {
    std::vector<Matrix> functions(sites.size());
    std::vector<Matrix> rights(sites.size());
    rights.back() = Matrix({1, count}, 1.0);
    for (std::size_t site = sites.size(); site-- > 0;) {
        functions[site] = dictionaries[site](column(transposed(points), inputs[site], first, count));
        if (site > 0) {
            rights[site - 1](l, n) = sites[site].right(l, e, r) * functions[site](e, n) * rights[site](r, n);
        }
    }
    return {std::move(functions), std::move(rights)};
}

void TangentSpace::in_runs(const Matrix& points, const Vector& roots, const RunWork& work) const {
    constexpr std::size_t length = 768;
    Matrix jacobian;
    Matrix block;
    for (std::size_t first = 0; first < roots.size(); first += length) {
        const std::size_t count = std::min(length, roots.size() - first);
        const auto [functions, rights] = stacks_at(points, first, count);
        if (jacobian.extent(1) != count) {
            jacobian = Matrix({entries.size(), count});
        }
        Matrix left({1, count});
        left(at(0), n) = roots(range(n, first, first + count));
        for (std::size_t site = 0, row = 0; site < sites.size(); ++site) {
            block(l * e * r, n) = left(l, n) * functions[site](e, n) * rights[site](r, n);
            for (const std::size_t entry : sites[site].free) {
                jacobian(at(row++), n) = block(at(entry), n);
            }
            left(r, n) = left(l, n) * functions[site](e, n) * sites[site].left(l, e, r);
        }
        work(jacobian, first);
    }
}

/// The point of the tangent space is a train of twice the ranks, which is rounded back.
TensorTrain TangentSpace::moved(const Vector& step, double length) const {
    const std::size_t order = sites.size();
    std::vector<Core> cores;
    std::vector<std::size_t> ranks;
    std::vector<std::size_t> sizes;
    for (std::size_t place = 0, row = 0; place < order; ++place) {
        const Site& site = sites[place];
        const auto [lefts, size, rights] = site.centre.shape();
        const bool last = place + 1 == order;
        Core change = last ? site.centre : Core(site.centre.shape());
        sizes.push_back(1);
        for (const std::size_t entry : site.free) {
            change.data()[entry] += length * step.data()[row++];
        }
        for (std::size_t entry = 0; entry < change.size(); ++entry) {
            const bool matters =
                std::pow(std::abs(site.centre.data()[entry]) + std::abs(change.data()[entry]), 2) >
                0.01 * resolution;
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
    const double negligible = 0.3 * std::sqrt(resolution * real(order));
    return round_to_ranks(sum, ranks, std::min(negligible / (norm(sites[0].centre) + 1e-150), 1e-2));
}

TensorTrain TangentSpace::widened(const Rows& rows, const Vector& roots, const Vector& residual,
                                  std::size_t max_rank) const {
    const std::size_t order = sites.size();
    const auto [functions, rights] = stacks_at(rows.points, 0, rows.size());
    // The residual's gradient on two sites, outside the tangent space, with high degrees held back.
    struct Direction {
        Matrix before;
        Matrix after;
        double gain;
    };
    std::vector<Direction> directions;
    const auto held_back = [&](std::size_t site) {
        Vector shares({dictionaries[site].size()});
        std::ranges::generate(shares.values(), [share = 1.0]() mutable { return share *= 0.5; });
        return shares;
    };
    Matrix left({1, rows.size()});
    left(at(0), n) = roots(n);
    for (std::size_t site = 0; site + 1 < order; ++site) {
        const Core& basis = sites[site].left;
        const Core& cobasis = sites[site + 1].right;
        Tensor<double, 4> gradient;
        gradient(l, e, f, r) = left(l, n) * functions[site](e, n) * residual(n) * functions[site + 1](f, n) *
                               rights[site + 1](r, n);
        gradient(l, e, f, r) = held_back(site)(e) * gradient(l, e, f, r) * held_back(site + 1)(f);
        gradient(l, e, f, r) -= basis(l, e, k) * basis(a, b, k) * gradient(a, b, f, r);
        gradient(l, e, f, r) -= gradient(l, e, a, b) * cobasis(k, a, b) * cobasis(k, f, r);
        const auto [before, value, after] = svd(gradient(l, e, f, r), (l * e) | (f * r), {.max_rank = 1});
        Direction& own = directions.emplace_back();
        own.before(l, e) = before(l, e, at(0));
        own.after(f, r) = after(at(0), f, r);
        Vector effect;
        effect(n) = left(l, n) * functions[site](e, n) * own.before(l, e) * own.after(f, r) *
                    functions[site + 1](f, n) * rights[site + 1](r, n);
        const double length = double(effect(n) * residual(n)) / (double(effect(n) * effect(n)) + 1e-300);
        own.gain = basis.extent(2) < max_rank && value.data()[0] > 1e-10 * norm(residual)
                       ? length * double(effect(n) * residual(n))
                       : 0;
        own.after(f, r) = length * own.after(f, r);
        left(r, n) = left(l, n) * functions[site](e, n) * basis(l, e, r);
    }
    std::vector<Core> centred(order);
    std::ranges::transform(sites, centred.begin(), &Site::right);
    TensorTrain sum(std::move(centred));
    std::vector<std::size_t> ranks = sum.ranks();
    const double best = directions.empty() ? 0 : std::ranges::max(directions, {}, &Direction::gain).gain;
    for (std::size_t bond = 0; bond < directions.size(); ++bond) {
        if (const Direction& own = directions[bond]; own.gain > 0.3 * best) {
            std::vector<Core> cores(order);
            for (std::size_t site = 0; site < order; ++site) {
                cores[site] = site < bond ? sites[site].left : sites[site].right;
            }
            cores[bond] = reshaped(own.before,
                                   std::array<std::size_t, 3>{own.before.extent(0), own.before.extent(1), 1});
            cores[bond + 1] =
                reshaped(own.after, std::array<std::size_t, 3>{1, own.after.extent(0), own.after.extent(1)});
            ++ranks[bond];
            sum = round_to_ranks(sum + TensorTrain(std::move(cores)), ranks);
        }
    }
    return sum;
}

} // namespace eintrain::automatic
