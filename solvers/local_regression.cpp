#include <eintrain/dsl/functions.hpp>
#include <eintrain/solvers/local_regression.hpp>

namespace eintrain {

using namespace indices;

namespace {

/// A matrix in single precision, with rows scaled to entries of about 1, so that products stay in range.
struct Balanced {
    Vector sizes;
    Tensor<float, 2> rows;

    explicit Balanced(const MatrixView& matrix) {
        sizes(e) = sqrt(matrix(e, n) * matrix(e, n) / static_cast<double>(matrix.extent(1))) + 1e-150;
        Vector gains;
        gains(e) = 1 / sizes(e);
        rows(e, n) = gains(e) * matrix(e, n);
    }
};

/// The products of two functions span few dimensions: 2d − 1 of d(d + 1)/2 for polynomials. This is an
/// orthonormal basis (e, b, k) of them, as the first samples show it.
Tensor<float, 3> basis_of_products(const Balanced& phi, const MatrixView& exact) {
    const std::size_t functions = exact.extent(0);
    Tensor<double, 2> few;
    few(e, n) = exact(e, range(n, 0, std::min(exact.extent(1), 8 * functions + functions * functions / 2))) /
                phi.sizes(e);
    Tensor<float, 3> basis;
    basis(e, b, k) = svd(few(e, n) * few(b, n), (e * b) | n, {.tolerance = 1e-10}).left(e, b, k);
    return basis;
}

} // namespace

template <class Unknowns>
Vector LocalRegression<Unknowns>::apply(const Vector& unknowns) const {
    const auto& [left, phi, right, values, weights, owned] = samples_;
    const Unknowns core = this->tensor(unknowns);
    Vector predicted;
    predicted(n) = left(l, n) * phi(e, n) * right(r, n) * core(l, e, r);
    return predicted;
}

template <class Unknowns>
Vector LocalRegression<Unknowns>::adjoint(const VectorView& per_sample) const {
    const auto& [left, phi, right, values, weights, owned] = samples_;
    Vector weighted;
    weighted(n) = weights(n) * per_sample(n);
    Unknowns sums = this->contents();
    sums(l, e, r) = left(l, n) * phi(e, n) * right(r, n) * weighted(n);
    return this->flattened(sums);
}

template <class Unknowns>
Vector LocalRegression<Unknowns>::residual(const Vector& unknowns) const {
    Vector rest;
    rest(n) = values()(n) - apply(unknowns)(n);
    return rest;
}

template <class Unknowns>
Tensor<double, 2> LocalRegression<Unknowns>::design() const {
    const auto& [left, phi, right, values, weights, owned] = samples_;
    auto rows = with_mode(this->contents(), samples());
    rows(l, e, r, n) = left(l, n) * phi(e, n) * right(r, n) * sqrt(weights(n));
    return as_matrix(std::move(rows));
}

template <class Unknowns>
Tensor<double, 2> LocalRegression<Unknowns>::gram() const {
    const auto& [left, phi, right, values, weights, owned] = samples_;
    Tensor<double, 2> matrix;
    if constexpr (Unknowns::storage == Storage::dense) {
        matrix(l * e * r, a * b * c) =
            weights(n) * left(l, n) * phi(e, n) * right(r, n) * left(a, n) * phi(b, n) * right(c, n);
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
Tensor<double, 2> LocalRegression<Unknowns>::approximate_gram() const {
    const Balanced left(samples_.left);
    const Balanced phi(samples_.phi);
    const Balanced right(samples_.right);
    const double mean = sum(n, weights()(n)) / static_cast<double>(samples()) + 1e-300;
    Tensor<float, 1> weight;
    weight(n) = (1 / mean) * weights()(n);
    Tensor<float, 2> rough;
    if constexpr (Unknowns::storage == Storage::dense) {
        const auto sides = left.rows(l, n) * left.rows(a, n) * right.rows(r, n) * right.rows(c, n);
        const auto functions = static_cast<double>(phi.sizes.size());
        const auto bonds = static_cast<double>(left.sizes.size() * right.sizes.size());
        if (static_cast<double>(samples()) * bonds * bonds < 2000 * std::pow(functions, 4)) {
            rough(l * e * r, a * b * c) = weight(n) * phi.rows(e, n) * phi.rows(b, n) * sides;
        } else {
            const Tensor<float, 3> basis = basis_of_products(phi, samples_.phi);
            Tensor<float, 2> psi;
            Tensor<float, 5> moments;
            psi(k, n) = basis(e, b, k) * phi.rows(e, n) * phi.rows(b, n) * weight(n);
            moments(k, l, r, a, c) = psi(k, n) * sides;
            rough(l * e * r, a * b * c) = moments(k, l, r, a, c) * basis(e, b, k);
        }
    } else {
        constexpr std::size_t chunk = 1000;
        Tensor<float, 2> weighted;
        weighted(e, n) = phi.rows(e, n) * sqrt(weight(n));
        rough = Tensor<float, 2>({this->size(), this->size()});
        BlockTensor<float, 4> rows;
        for (std::size_t first = 0; first < samples(); first += chunk) {
            const std::size_t count = std::min(chunk, samples() - first);
            if (count != rows.extent(3)) {
                rows = {this->contents().pattern().with_mode(count),
                        Tensor<float, 1>({this->size() * count})};
            }
            const auto part = range(n, first, first + count);
            rows(l, e, r, n) = left.rows(l, part) * weighted(e, part) * right.rows(r, part);
            const Strided<const float, 2> design(rows.data(), {this->size(), count});
            rough(s, t) += design(s, n) * design(t, n);
        }
    }
    Unknowns scales = this->contents();
    scales(l, e, r) = std::sqrt(mean) * left.sizes(l) * phi.sizes(e) * right.sizes(r);
    Tensor<double, 2> matrix;
    matrix(s, t) = rough(s, t) * flat(scales)(s) * flat(scales)(t);
    return matrix;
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

WindowSamples WindowSamples::slice(std::size_t first, std::size_t count) const {
    if (first > values.extent(0) || count > values.extent(0) - first) {
        detail::fail("{} samples from {} on are not among the {} that there are", count, first,
                     values.extent(0));
    }
    const auto cut = [&]<std::size_t N>(const Borrowed<N>& whole) {
        auto shape = whole.shape();
        shape.back() = count;
        std::array<std::ptrdiff_t, N> strides{whole.stride(0)};
        strides.back() = whole.stride(N - 1);
        return Borrowed<N>(whole.extent(0) == 0
                               ? nullptr
                               : whole.data() + static_cast<std::ptrdiff_t>(first) * strides.back(),
                           shape, strides);
    };
    return {cut(left), cut(phi), cut(right), cut(values), cut(weights), owned};
}

WindowSamples WindowSamples::pick(const std::vector<std::size_t>& samples) const {
    std::vector<std::array<std::size_t, 1>> rows(samples.size());
    std::ranges::transform(samples, rows.begin(), [](std::size_t sample) { return std::array{sample}; });
    const Selection<2> chosen({values.extent(0)}, rows);
    WindowSamples part;
    for (const auto member : {&WindowSamples::left, &WindowSamples::phi, &WindowSamples::right}) {
        Tensor<double, 2> matrix;
        matrix(e, k) = (this->*member)(e, n) * chosen(n, k);
        part.*member = part.own(std::move(matrix));
    }
    for (const auto member : {&WindowSamples::values, &WindowSamples::weights}) {
        Vector vector;
        vector(k) = (this->*member)(n)*chosen(n, k);
        part.*member = part.own(std::move(vector));
    }
    return part;
}

WindowSamples WindowSamples::reweighted(Vector new_weights) const {
    const auto valid = [](double weight) { return weight >= 0 && std::isfinite(weight); };
    if (new_weights.size() != values.extent(0) || !std::ranges::all_of(new_weights.values(), valid)) {
        detail::fail("each of the {} samples needs a weight that is finite and 0 or more", values.extent(0));
    }
    WindowSamples other = *this;
    other.weights = other.own(std::move(new_weights));
    return other;
}

} // namespace eintrain
