// The tangent space of the trains of fixed ranks, dense or block-sparse.
#pragma once

#include <eintrain/formats/algebra.hpp>
#include <eintrain/formats/stacks.hpp>

namespace eintrain {

/// A tangent space at samples. A variation V of site k has the values
/// lefts[k](l, n) · features[k](e, n) · V(l, e, r) · rights[k + 1](r, n).
struct SampledTangentSpace {
    Features features;
    std::vector<Tensor<double, 2>> lefts;
    std::vector<Tensor<double, 2>> rights;
};

/// A tangent vector is the sum over the sites of left-orthogonal cores, a variation, and right-orthogonal
/// ones.
template <class F>
    requires F::takes_any_basis
class TangentSpace {
public:
    using Core = typename F::Core;

    /// One for each site, stored like its centre.
    using Variations = std::vector<Core>;

    explicit TangentSpace(Train<F> point) : rights_(right_orthogonal(std::move(point))), lefts_(rights_) {
        for (std::size_t site = 0; site < order(); ++site) {
            lefts_.move_centre(site);
            centres_.push_back(lefts_.contents({site}));
        }
    }

    std::size_t order() const { return rights_.order(); }

    /// The point, with its centre at the last site and at the first.
    const Train<F>& lefts() const& { return lefts_; }
    Train<F> lefts() const&& { return lefts(); }
    const Train<F>& rights() const& { return rights_; }
    Train<F> rights() const&& { return rights(); }

    /// The point's core at a site, between the left-orthogonal and the right-orthogonal ones.
    const Core& centre(std::size_t site) const& { return centres_.at(site); }
    Core centre(std::size_t site) const&& { return centre(site); }

    /// The tangent vector 0.
    Variations zeros() const {
        Variations variations = centres_;
        std::ranges::for_each(variations, [](Core& core) { std::ranges::fill(core.values(), 0.0); });
        return variations;
    }

    /// The space at samples with these features.
    SampledTangentSpace at(Features features) const {
        auto lefts = all_stacks(lefts_.cores(), features, Direction::right);
        auto rights = all_stacks(rights_.cores(), features, Direction::left);
        return {std::move(features), std::move(lefts), std::move(rights)};
    }

    /// The orthogonal projection of a train.
    template <class G>
    Variations project(const Train<G>& direction) const {
        using namespace indices;
        detail::check_dimensions(rights_.dimensions(), direction.dimensions());
        std::vector<Tensor<double, 2>> after(order(), Tensor<double, 2>({1, 1}, 1.0));
        std::vector<int> exponents(order()); // of `after`
        for (std::size_t site = order() - 1; site > 0; --site) {
            after[site - 1](a, l) =
                direction.core(site)(a, e, b) * rights_.core(site)(l, e, r) * after[site](b, r);
            exponents[site - 1] = exponents[site] + detail::take_exponent(after[site - 1].values());
        }
        int exponent = 0;
        Variations variations = zeros();
        Tensor<double, 2> before({1, 1}, 1.0);
        for (std::size_t site = 0; site < order(); ++site) {
            projected(variations[site])(l, e, r) +=
                before(l, a) * direction.core(site)(a, e, b) * after[site](b, r);
            detail::scale_by_power(variations[site].values(), exponent + exponents[site]);
            before(r, b) = before(l, a) * lefts_.core(site)(l, e, r) * direction.core(site)(a, e, b);
            exponent += detail::take_exponent(before.values());
        }
        return gauged(std::move(variations));
    }

    /// The orthogonal projection of Σ slopes(n) Ξ₁(·, n) ⊗ … ⊗ Ξ_d(·, n). That is the gradient of a loss with
    /// these derivatives in the train's values at the samples.
    Variations project(const SampledTangentSpace& samples, const VectorView& slopes) const {
        using namespace indices;
        Variations variations = zeros();
        for (std::size_t site = 0; site < order(); ++site) {
            projected(variations[site])(l, e, r) += samples.lefts.at(site)(l, n) *
                                                    samples.features.at(site)(e, n) *
                                                    samples.rights.at(site + 1)(r, n) * slopes(n);
        }
        return gauged(std::move(variations));
    }

    /// A tangent vector as a train, whose ranks are twice the point's.
    Train<F> train(const Variations& variations) const {
        detail::Stacking<F> sum(lefts_, rights_);
        for (std::size_t site = 0; site < order(); ++site) {
            sum.add(site, 0, 1, variations.at(site));
            if (site + 1 < order()) {
                sum.add(site, 0, 0, lefts_.core(site));
            }
            if (site > 0) {
                sum.add(site, 1, 1, rights_.core(site));
            }
        }
        return std::move(sum).train();
    }

private:
    /// The way there and back drops the ranks that the dimensions do not allow.
    static Train<F> right_orthogonal(Train<F> point) {
        point.move_centre(point.order() - 1);
        point.move_centre(0);
        return point;
    }

    /// What a variation has along its left-orthogonal core belongs to the next site.
    Variations gauged(Variations variations) const {
        using namespace indices;
        for (std::size_t site = 0; site + 1 < order(); ++site) {
            const Core& basis = lefts_.core(site);
            projected(variations[site])(l, e, r) -=
                basis(l, e, k) * basis(a, f, k) * variations[site](a, f, r);
        }
        return variations;
    }

    Train<F> rights_;
    Train<F> lefts_;
    Variations centres_;
};

extern template class TangentSpace<Dense>;

/// The orthogonal projection of `direction` on the tangent space at `point`. Its ranks are twice the point's.
template <class F, class G>
    requires F::takes_any_basis
Train<F> project_on_tangent(Train<F> point, const Train<G>& direction) {
    const TangentSpace<F> space(std::move(point));
    return space.train(space.project(direction));
}

/// The same for the gradient of a loss that has these derivatives in the train's values at some samples.
template <class F>
    requires F::takes_any_basis
Train<F> project_on_tangent(Train<F> point, const Features& features, const VectorView& slopes) {
    const TangentSpace<F> space(std::move(point));
    return space.train(space.project(space.at(features), slopes));
}

/// The dimension of the trains of these ranks: the entries, less what a change of the bonds' bases undoes.
/// For the two weighted formats it is a lower bound.
template <class F>
std::size_t degrees_of_freedom(const Train<F>& train) {
    std::size_t count = train.parameters();
    for (std::size_t bond = 1; bond < train.order(); ++bond) {
        if constexpr (std::is_same_v<F, BlockSparse>) { // only positions of equal charge mix
            for (const int charge : train.bond(bond)) {
                count -= std::min<std::size_t>(count, std::ranges::count(train.bond(bond), charge));
            }
        } else {
            count -= std::min(count, train.rank(bond) * train.rank(bond));
        }
    }
    return std::max(count, std::ranges::max_element(train.cores(), {}, &F::Core::size)->size());
}

/// `point + step`, rounded to the point's ranks.
template <class F>
    requires F::can_round
Train<F> retract(const Train<F>& point, const Train<F>& step) {
    return round_to_ranks(point + step, point.ranks());
}

} // namespace eintrain
