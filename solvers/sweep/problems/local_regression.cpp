#include "approximate_gram.hpp"

#include <eintrain/dsl/functions.hpp>
#include <eintrain/formats/stacks.hpp>
#include <eintrain/solvers/sweep/problems/local_regression.hpp>

namespace eintrain {

using namespace indices;

template <class Unknowns>
Vector LocalRegression<Unknowns>::apply(const Vector& unknowns) const {
    const auto& [left, phi, right, values, weights] = samples_;
    const auto core = [&] {
        if constexpr (Unknowns::storage == Storage::dense) {
            return Strided<const double, 3>(this->checked(unknowns).data(), this->contents().shape());
        } else {
            return this->tensor(unknowns);
        }
    }();
    Vector predicted;
    predicted(n) = at_small_ranks(left(l, n) * phi(e, n) * right(r, n) * core(l, e, r));
    return predicted;
}

template <class Unknowns>
Vector LocalRegression<Unknowns>::adjoint(const VectorView& per_sample) const {
    const auto& [left, phi, right, values, weights] = samples_;
    if constexpr (Unknowns::storage == Storage::dense) {
        Vector sums;
        sums(l * e * r) = at_small_ranks(left(l, n) * phi(e, n) * right(r, n) * weights(n) * per_sample(n));
        return sums;
    } else {
        Unknowns sums = this->contents();
        Tensor<double, 2> weighted; // once, and not for each block
        weighted(e, n) = phi(e, n) * weights(n) * per_sample(n);
        projected(sums)(l, e, r) = left(l, n) * weighted(e, n) * right(r, n);
        return std::move(sums).release();
    }
}

template <class Unknowns>
Vector LocalRegression<Unknowns>::residual(const Vector& unknowns) const {
    Vector rest = apply(unknowns);
    rest(n) = values()(n) - rest(n);
    return rest;
}

template <class Unknowns>
Tensor<double, 2> LocalRegression<Unknowns>::design() const {
    const auto& [left, phi, right, values, weights] = samples_;
    auto rows = with_mode(this->contents(), samples());
    projected(rows)(l, e, r, n) = left(l, n) * phi(e, n) * right(r, n) * sqrt(weights(n));
    return as_matrix(std::move(rows));
}

template <class Unknowns>
Tensor<double, 2> LocalRegression<Unknowns>::gram() const {
    const auto& [left, phi, right, values, weights] = samples_;
    Tensor<double, 2> matrix;
    if constexpr (Unknowns::storage == Storage::dense) {
        matrix(l * e * r, a * b * c) = at_small_ranks(weights(n) * left(l, n) * phi(e, n) * right(r, n) *
                                                      left(a, n) * phi(b, n) * right(c, n));
    } else {
        // Only the stored entries have rows in Φ, which is formed for a few samples at a time.
        constexpr std::size_t chunk = 1000;
        matrix = Tensor<double, 2>({this->size(), this->size()});
        for (std::size_t first = 0; first < samples(); first += chunk) {
            const Tensor<double, 2> rows = subset(first, std::min(chunk, samples() - first)).design();
            matrix(s, t) += rows(s, n) * rows(t, n);
        }
    }
    return matrix;
}

template <class Unknowns>
ApproximateGram LocalRegression<Unknowns>::approximate_gram() const {
    return detail::approximate_gram<Unknowns>(*this, samples_);
}

template <class Unknowns>
LocalRegression<BlockTensor<double, 3>>
LocalRegression<Unknowns>::restricted(const std::vector<std::size_t>& unknowns) const {
    std::vector<Block<3>> blocks;
    for (const auto& position : this->positions(unknowns)) {
        blocks.push_back({position, {1, 1, 1}});
    }
    BlockTensor<double, 3> kept(this->contents().shape(), blocks);
    std::ranges::transform(unknowns, kept.data(),
                           [this](std::size_t unknown) { return this->contents().data()[unknown]; });
    return {{this->window(), std::move(kept)}, samples_};
}

template class LocalRegression<Tensor<double, 3>>;
template class LocalRegression<BlockTensor<double, 3>>;

} // namespace eintrain
