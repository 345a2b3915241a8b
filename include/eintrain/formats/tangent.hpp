// The tangent space of the trains of fixed ranks, dense or block-sparse.
#pragma once

#include <eintrain/formats/algebra.hpp>

namespace eintrain {

/// The orthogonal projection of `direction` on the tangent space at `point`. Its ranks are twice the point's.
template <class F, class G>
    requires F::takes_any_basis
Train<F> project_on_tangent(Train<F> point, const Train<G>& direction) {
    using namespace indices;
    detail::check_dimensions(point.dimensions(), direction.dimensions());
    const std::size_t order = point.order();
    point.move_centre(0);
    point.move_centre(order - 1);
    const Train<F> lefts = point;
    point.move_centre(0);
    const Train<F>& rights = point;

    std::vector<Tensor<double, 2>> after(order, Tensor<double, 2>({1, 1}, 1.0));
    for (std::size_t site = order - 1; site > 0; --site) {
        after[site - 1](a, l) =
            direction.core(site)(a, e, b) * rights.core(site)(l, e, r) * after[site](b, r);
    }
    // The sum over sites of lefts … variation … rights, as one train.
    detail::Stacking<F> tangent(lefts, rights);
    Tensor<double, 2> before({1, 1}, 1.0);
    for (std::size_t site = 0; site < order; ++site) {
        const auto& basis = lefts.core(site);
        auto variation =
            point.format().blank({site}, {lefts.rank(site), point.dimension(site), rights.rank(site + 1)},
                                 lefts.bond(site), rights.bond(site + 1));
        variation(l, e, r) += before(l, a) * direction.core(site)(a, e, b) * after[site](b, r);
        if (site + 1 < order) {
            before(r, b) = before(l, a) * basis(l, e, r) * direction.core(site)(a, e, b);
            variation(l, e, r) -= basis(l, e, k) * before(k, b) * after[site](b, r);
            tangent.add(site, 0, 0, basis);
        }
        tangent.add(site, 0, 1, variation);
        if (site > 0) {
            tangent.add(site, 1, 1, rights.core(site));
        }
    }
    return std::move(tangent).train();
}

/// `point + step`, rounded to the point's ranks.
template <class F>
    requires F::can_round
Train<F> retract(const Train<F>& point, const Train<F>& step) {
    return round_to_ranks(point + step, point.ranks());
}

} // namespace eintrain
