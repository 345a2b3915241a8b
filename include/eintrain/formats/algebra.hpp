// The algebra of trains, written once for every format.
#pragma once

#include <eintrain/dsl/settings.hpp>
#include <eintrain/formats/block_sparse.hpp>
#include <eintrain/formats/stacking.hpp>

#include <cmath>

namespace eintrain {

/// One entry of the tensor.
template <class F>
double entry(const Train<F>& train, std::span<const std::size_t> position) {
    using namespace indices;
    if (position.size() != train.order()) {
        detail::fail("a position in a train of order {} has {} numbers", train.order(), position.size());
    }
    Tensor<double, 1> row({1}, 1.0);
    int exponent = 0;
    for (std::size_t site = 0; site < train.order(); ++site) {
        if (position[site] >= train.dimension(site)) {
            detail::fail("position {} is outside mode {}, which has dimension {}", position[site], site,
                         train.dimension(site));
        }
        exponent += detail::take_exponent(row.values());
        row(r) = row(l) * train.core(site)(l, at(position[site]), r);
    }
    return std::ldexp(row[0], exponent);
}

/// The same with the position in braces: `entry(X, {0, 1})`.
template <class F>
double entry(const Train<F>& train, std::initializer_list<std::size_t> position) {
    return entry(train, std::span(position));
}

namespace detail {

/// A matrix times 2^exponent.
struct ScaledMatrix {
    Tensor<double, 2> matrix{{1, 1}, 1.0};
    int exponent = 0;

    Tensor<double, 2> unscaled() && {
        scale_by_power(matrix.values(), exponent);
        return std::move(matrix);
    }
};

template <class F>
ScaledMatrix interface(const Train<F>& train, std::size_t bond, Direction direction) {
    using namespace indices;
    ScaledMatrix product;
    auto& [matrix, exponent] = product;
    for (std::size_t site = 0; direction == Direction::right && site < bond; ++site) {
        matrix(i * e, r) = matrix(i, l) * train.core(site)(l, e, r);
        exponent += take_exponent(matrix.values());
    }
    for (std::size_t site = train.order(); direction == Direction::left && site-- > bond;) {
        matrix(l, e * j) = train.core(site)(l, e, r) * matrix(r, j);
        exponent += take_exponent(matrix.values());
    }
    return product;
}

} // namespace detail

/// The product of the cores before a bond, as a matrix (their modes, bond). If the centre is not before
/// the bond, its columns are the left interface vectors of paper B, Def. 2.13.
template <class F>
Tensor<double, 2> left_interface(const Train<F>& train, std::size_t bond) {
    return detail::interface(train, bond, Direction::right).unscaled();
}

/// The product of the cores after a bond, as a matrix (bond, their modes).
template <class F>
Tensor<double, 2> right_interface(const Train<F>& train, std::size_t bond) {
    return detail::interface(train, bond, Direction::left).unscaled();
}

/// All entries. Throws at once if they would pass the memory limit.
template <class F>
FullTensor full(const Train<F>& train) {
    using namespace indices;
    double entries = 1;
    for (const std::size_t dimension : train.dimensions()) {
        entries *= static_cast<double>(dimension);
    }
    if (entries * sizeof(double) > static_cast<double>(memory_limit())) {
        detail::fail(
            "the full tensor has {:.3g} entries, which is past the memory limit; see set_memory_limit",
            entries);
    }
    const auto left = detail::interface(train, train.order() / 2, Direction::right);
    const auto right = detail::interface(train, train.order() / 2, Direction::left);
    FullTensor tensor = FullTensor::from_shape(train.dimensions());
    Strided<double, 1>(tensor.data(), {tensor.size()})(i * j) = left.matrix(i, m) * right.matrix(m, j);
    detail::scale_by_power({tensor.data(), tensor.size()}, left.exponent + right.exponent);
    return tensor;
}

/// The Frobenius inner product. The trains may differ in format.
template <class F, class G>
double inner(const Train<F>& first, const Train<G>& second) {
    using namespace indices;
    detail::check_dimensions(first.dimensions(), second.dimensions());
    using Overlap = StoredAs<double, 2, std::min(F::Core::storage, G::Core::storage)>;
    int exponent = 0;
    // Two cores meet in each step, so their own sizes are set aside too.
    typename F::Core first_spare;
    typename G::Core second_spare;
    const auto in_range = [&exponent](const auto& core, auto& spare) -> const auto& {
        if (detail::excess_exponent(core.values()) == 0) {
            return core;
        }
        exponent += detail::take_exponent((spare = core).values());
        return std::as_const(spare);
    };
    Overlap overlap;
    overlap(r, s) =
        in_range(first.core(0), first_spare)(l, e, r) * in_range(second.core(0), second_spare)(l, e, s);
    for (std::size_t site = 1; site < first.order(); ++site) {
        exponent += detail::take_exponent(overlap.values());
        Overlap next;
        next(r, s) = overlap(l, a) * in_range(first.core(site), first_spare)(l, e, r) *
                     in_range(second.core(site), second_spare)(a, e, s);
        overlap = std::move(next);
    }
    return std::ldexp(double(overlap(r, r)), exponent);
}

/// The Frobenius norm, by orthogonalisation, which neither squares nor cancels.
template <class F>
double norm(const Train<F>& train) {
    using namespace indices;
    if (F::takes_any_basis && train.centre()) {
        return norm(train.core(*train.centre()));
    }
    typename F::Core core = train.core(0);
    int exponent = 0;
    for (std::size_t site = 1; site < train.order(); ++site) {
        exponent += detail::take_exponent(core.values());
        typename F::Core next;
        if constexpr (F::Core::storage == Storage::dense) {
            next(k, e, r) = triangular_factor(core(l, e, r), (l * e) | r)(k, l) * train.core(site)(l, e, r);
        } else {
            next(k, e, r) = qr(core(l, e, r), (l * e) | r).r(k, l) * train.core(site)(l, e, r);
        }
        core = std::move(next);
    }
    return std::ldexp(norm(core), exponent);
}

/// A multiple, which scales one core.
template <class F>
Train<F> operator*(double factor, Train<F> train) {
    train.scale(factor);
    return train;
}

namespace detail {

/// Whether the partial products of two trains differ so in size that one would vanish beside the other.
template <class F>
bool drift_apart(const Train<F>& first, const Train<F>& second) {
    constexpr double most_bits = 300;        // their squares must still fit beside `take_exponent`'s range
    const auto bits = [](const auto& core) { // about 0 for an orthogonal core
        return std::log2(norm(core) /
                         std::sqrt(static_cast<double>(std::max(core.extent(0), core.extent(2)))));
    };
    double apart = 0;
    for (std::size_t site = 0;
         site + 1 < std::min(first.order(), second.order()) && std::abs(apart) <= most_bits; ++site) {
        apart += bits(first.core(site)) - bits(second.core(site));
    }
    return std::abs(apart) > most_bits && std::isfinite(apart);
}

template <class F>
Train<F> stacked(const Train<F>& first, const Train<F>& second) {
    Stacking<F> sum(first, second);
    for (std::size_t site = 0; site < first.order(); ++site) {
        sum.add(site, 0, 0, first.core(site));
        sum.add(site, 1, 1, second.core(site));
    }
    return std::move(sum).train();
}

} // namespace detail

/// The sum, whose ranks are the sums of the ranks (paper W, Lemma 4.5).
template <class F>
Train<F> operator+(const Train<F>& first, const Train<F>& second) {
    const auto orthogonal = [](Train<F> train) {
        train.scale_by_power(train.move_centre_scaled(train.order() - 1));
        return train;
    };
    return detail::drift_apart(first, second) ? detail::stacked(orthogonal(first), orthogonal(second))
                                              : detail::stacked(first, second);
}

/// The difference, with the ranks of a sum.
template <class F>
Train<F> operator-(const Train<F>& first, const Train<F>& second) {
    return first + -1.0 * second;
}

/// The entrywise product, whose ranks are the products of the ranks.
template <class F>
Train<F> hadamard(const Train<F>& first, const Train<F>& second) {
    using namespace indices;
    detail::check_dimensions(first.dimensions(), second.dimensions());
    if constexpr (std::is_same_v<F, BlockSparse>) {
        // Only pairs of equal charge can meet, and the projection drops the others.
        return project(hadamard(to_dense(first), to_dense(second)), first.format());
    } else {
        std::vector<typename F::Core> cores(first.order());
        for (std::size_t site = 0; site < first.order(); ++site) {
            cores[site](l * a, e, r * b) = first.core(site)(l, e, r) * second.core(site)(a, e, b);
        }
        return Train<F>(std::move(cores), first.format());
    }
}

/// Rounds with one limit for each inner bond. The tolerance bounds the relative error of the whole tensor.
template <class F>
    requires F::can_round
Train<F> round_to_ranks(Train<F> train, const std::vector<std::size_t>& max_ranks, double tolerance = 0) {
    if (max_ranks.size() + 1 != train.order()) {
        detail::fail("a train of order {} has {} ranks, not {}", train.order(), train.order() - 1,
                     max_ranks.size());
    }
    const double share =
        tolerance / std::sqrt(static_cast<double>(std::max<std::size_t>(max_ranks.size(), 1)));
    if constexpr (std::is_same_v<F, Dense>) {
        if (!train.centre()) {
            return detail::round_by_projection(train, max_ranks, share);
        }
    }
    const Direction direction = train.centre() == max_ranks.size() ? Direction::left : Direction::right;
    const int exponent = train.move_centre_scaled(direction == Direction::right ? 0 : max_ranks.size());
    for (std::size_t step = 0; step < max_ranks.size(); ++step) {
        const std::size_t bond = direction == Direction::right ? step : max_ranks.size() - 1 - step;
        train.advance(direction, Truncation{.tolerance = share, .max_rank = max_ranks[bond]});
    }
    train.scale_by_power(exponent);
    return train;
}

/// `round(train, {.tolerance = 1e-8})` or `round(train, {.max_rank = 10})`.
template <class F>
    requires F::can_round
Train<F> round(Train<F> train, const Truncation& truncation) {
    const std::vector<std::size_t> max_ranks(train.order() - 1, truncation.max_rank);
    return round_to_ranks(std::move(train), max_ranks, truncation.tolerance);
}

} // namespace eintrain
