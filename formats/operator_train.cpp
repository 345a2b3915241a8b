#include "echelon.hpp"

#include <eintrain/dsl/functions.hpp>
#include <eintrain/formats/operator_train.hpp>

namespace eintrain {

using namespace indices;

namespace {

using OperatorCores = std::vector<Tensor<double, 4>>;

/// The entries as a train, scaled so that the identity has norm 1 however long it is.
TensorTrain entries_of(const OperatorTrain& map) {
    std::vector<Tensor<double, 3>> cores(map.order());
    for (std::size_t site = 0; site < map.order(); ++site) {
        cores[site](u, f * e, v) = map.core(site)(u, f, e, v) / std::sqrt(map.core(site).extent(2));
    }
    return TensorTrain(std::move(cores));
}

/// The other way, with the modes of `like`.
OperatorCores cores_from(const TensorTrain& entries, const OperatorTrain& like) {
    OperatorCores cores;
    for (std::size_t site = 0; site < like.order(); ++site) {
        const auto [left, outputs, inputs, right] = like.core(site).shape();
        cores.push_back(Tensor<double, 4>({entries.rank(site), outputs, inputs, entries.rank(site + 1)}));
        cores.back()(u, f, e, v) += std::sqrt(inputs) * entries.core(site)(u, f * e, v);
    }
    return cores;
}

OperatorTrain with_least_bonds(OperatorCores cores) {
    return OperatorTrain(detail::without_dependence(
        detail::without_dependence(std::move(cores), Direction::right), Direction::left));
}

OperatorTrain unreduced_product(const OperatorTrain& outer, const OperatorTrain& inner) {
    detail::check_dimensions(outer.dimensions(), transposed(inner).dimensions());
    OperatorCores cores(outer.order());
    for (std::size_t site = 0; site < outer.order(); ++site) {
        cores[site](u * a, f, e, v * b) = outer.core(site)(u, f, g, v) * inner.core(site)(a, g, e, b);
    }
    return OperatorTrain(std::move(cores));
}

bool nearly_equal(const OperatorTrain& first, const OperatorTrain& second) {
    return norm(entries_of(first) - entries_of(second)) <= 1e-8 * norm(entries_of(first));
}

} // namespace

OperatorCores detail::without_dependence(OperatorCores cores, Direction direction) {
    for (std::size_t step = 1; step < cores.size(); ++step) {
        Tensor<double, 2> rows;
        if (direction == Direction::right) {
            Tensor<double, 4>& core = cores[step - 1];
            rows(v, u * f * e) = core(u, f, e, v);
            const auto [mixing, basis] = echelon_of(rows);
            core = Tensor<double, 4>({core.extent(0), core.extent(1), core.extent(2), basis.extent(0)});
            core(u, f, e, k) += basis(k, u * f * e);
            cores[step](k, f, e, v) = mixing(u, k) * cores[step](u, f, e, v);
        } else {
            const std::size_t site = cores.size() - step;
            rows(u, f * e * v) = cores[site](u, f, e, v);
            auto [mixing, basis] = echelon_of(rows);
            auto shape = cores[site].shape();
            shape[0] = basis.extent(0);
            cores[site] = reshaped(std::move(basis), shape);
            cores[site - 1](u, f, e, k) = cores[site - 1](u, f, e, v) * mixing(v, k);
        }
    }
    return cores;
}

OperatorTrain::OperatorTrain(std::vector<Tensor<double, 4>> cores) : cores_(std::move(cores)) {
    if (cores_.empty()) {
        detail::fail("an operator train needs a core");
    }
    for (std::size_t site = 0; site < order(); ++site) {
        if (cores_[site].extent(0) != (site == 0 ? 1 : cores_[site - 1].extent(3)) ||
            (site + 1 == order() && cores_[site].extent(3) != 1)) {
            detail::fail("the bonds of the operator's core of mode {} do not fit its neighbours", site);
        }
    }
}

std::vector<std::size_t> OperatorTrain::dimensions() const {
    std::vector<std::size_t> sizes(order());
    std::ranges::transform(cores_, sizes.begin(), [](const auto& core) { return core.extent(2); });
    return sizes;
}

std::vector<std::size_t> OperatorTrain::ranks() const {
    std::vector<std::size_t> sizes(order() - 1);
    std::transform(cores_.begin() + 1, cores_.end(), sizes.begin(),
                   [](const auto& core) { return core.extent(0); });
    return sizes;
}

OperatorTrain operator+(const OperatorTrain& first, const OperatorTrain& second) {
    detail::check_dimensions(first.dimensions(), second.dimensions());
    return with_least_bonds(cores_from(entries_of(first) + entries_of(second), first));
}

OperatorTrain operator-(const OperatorTrain& first, const OperatorTrain& second) {
    return first + -1.0 * second;
}

OperatorTrain operator*(double factor, const OperatorTrain& map) {
    OperatorCores cores(map.order());
    for (std::size_t site = 0; site < map.order(); ++site) {
        cores[site](u, f, e, v) = (site == 0 ? factor : 1) * map.core(site)(u, f, e, v);
    }
    return OperatorTrain(std::move(cores));
}

OperatorTrain operator*(const OperatorTrain& outer, const OperatorTrain& inner) {
    const OperatorTrain product = unreduced_product(outer, inner);
    return with_least_bonds(cores_from(entries_of(product), product));
}

OperatorTrain transposed(const OperatorTrain& map) {
    OperatorCores cores(map.order());
    for (std::size_t site = 0; site < map.order(); ++site) {
        cores[site](u, e, f, v) = map.core(site)(u, f, e, v);
    }
    return OperatorTrain(std::move(cores));
}

OperatorTrain round(const OperatorTrain& map, const Truncation& truncation) {
    return OperatorTrain(cores_from(round(entries_of(map), truncation), map));
}

double expectation(const OperatorTrain& map, const TensorTrain& train) {
    detail::check_dimensions(map.dimensions(), train.dimensions());
    TensorTrain state = train;
    static_cast<void>(state.move_centre_scaled(0)); // the quotient does not depend on the scale
    const double length = norm(state);
    if (length == 0) {
        detail::fail("the train 0 has no expectation value");
    }
    Tensor<double, 3> right({1, 1, 1}, 1.0);
    for (std::size_t site = state.order(); site-- > 0;) {
        right(a, u, l) = state.core(site)(a, f, b) * map.core(site)(u, f, e, v) * state.core(site)(l, e, r) *
                         right(b, v, r);
    }
    return right.data()[0] / length / length;
}

double residual_norm(const OperatorTrain& map, const TensorTrain& train, const TensorTrain& right_side) {
    detail::check_dimensions(map.dimensions(), train.dimensions());
    detail::check_dimensions(transposed(map).dimensions(), right_side.dimensions());
    // The triangular factor of the sites so far. Its columns are the bond of A u, and then that of f.
    Tensor<double, 2> factor({1, 2}, 1.0);
    int exponent = 0;
    for (std::size_t site = 0; site < map.order(); ++site) {
        const std::size_t before = map.core(site).extent(0) * train.rank(site);
        const std::size_t after = map.core(site).extent(3) * train.rank(site + 1);
        Tensor<double, 3> core(
            {factor.extent(0), map.core(site).extent(1), after + right_side.rank(site + 1)});
        const Strided<const double, 3> image(
            factor.data(), {factor.extent(0), map.core(site).extent(0), train.rank(site)},
            {factor.stride(0), static_cast<std::ptrdiff_t>(train.rank(site)), 1});
        const Strided<double, 4> next(
            core.data(), {core.extent(0), core.extent(1), map.core(site).extent(3), train.rank(site + 1)},
            {core.stride(0), core.stride(1), static_cast<std::ptrdiff_t>(train.rank(site + 1)), 1});
        next(k, f, v, r) = image(k, u, l) * map.core(site)(u, f, e, v) * train.core(site)(l, e, r);
        core(k, f, range(b, after, core.extent(2))) =
            factor(k, range(a, before, factor.extent(1))) * right_side.core(site)(a, f, b);
        factor = triangular_factor(core(k, f, r), (k * f) | r);
        exponent += detail::take_exponent(factor.values());
    }
    return std::ldexp(norm(k, factor(k, at(0)) - factor(k, at(1))), exponent);
}

Spectrum spectrum_of(const OperatorTrain& map) {
    const TensorTrain entries = entries_of(map);
    const TensorTrain identity = entries_of(OperatorTrain(map.dimensions(), {LocalTerm{}}));
    const double mean = inner(entries, identity);
    return {mean, norm(entries - mean * identity)};
}

bool is_symmetric(const OperatorTrain& map) {
    const OperatorTrain other = transposed(map);
    return map.dimensions() == other.dimensions() && nearly_equal(map, other);
}

bool keeps_charge(const OperatorTrain& map, const BlockSparse& format) {
    const OperatorTrain charge = degree_operator(format);
    return nearly_equal(unreduced_product(map, charge), unreduced_product(charge, map));
}

OperatorTrain degree_operator(const BlockSparse& format) {
    std::vector<std::size_t> dimensions;
    std::vector<LocalTerm> terms;
    for (const Charges& charges : format.modes) {
        Tensor<double, 1> diagonal({charges.size()});
        std::ranges::copy(charges, diagonal.data());
        Tensor<double, 2> matrix;
        matrix(f, e) = diag(diagonal)(f, e);
        terms.push_back({1, {{dimensions.size(), std::move(matrix)}}});
        dimensions.push_back(charges.size());
    }
    return {dimensions, terms};
}

BlockTrain detail::apply_in_blocks(const OperatorTrain& map, const BlockTrain& train) {
    const TensorTrain image = map * to_dense(train);
    BlockTrain projected = project(image, train.format());
    // The image may cancel to rounding errors, so what is lost is also measured against an image in which
    // nothing cancels.
    std::vector<Tensor<double, 3>> sizes(map.order());
    for (std::size_t site = 0; site < map.order(); ++site) {
        sizes[site](u, f, v) = sum(e, abs(map.core(site)(u, f, e, v))) / std::sqrt(train.dimension(site));
    }
    const double typical = 1e-4 * norm(TensorTrain(std::move(sizes))) * norm(train);
    if (norm(image - to_dense(projected)) > 1e-9 * std::max(norm(image), typical)) {
        fail("the operator does not keep the total charge; apply it to to_dense(train)");
    }
    return projected;
}

} // namespace eintrain
