#include "single_gram.hpp"

#include <eintrain/dsl/functions.hpp>

namespace eintrain::detail {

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

/// The three factors of Φ, balanced, and weights of mean 1.
struct BalancedSamples {
    Balanced left;
    Balanced phi;
    Balanced right;
    double mean_weight;
    Tensor<float, 1> weight;

    explicit BalancedSamples(const WindowSamples& samples)
        : left(samples.left), phi(samples.phi), right(samples.right),
          mean_weight(sum(n, samples.weights(n)) / static_cast<double>(samples.weights.extent(0)) + 1e-300) {
        weight(n) = (1 / mean_weight) * samples.weights(n);
    }
};

Tensor<float, 2> balanced_gram(const BalancedSamples& samples, const MatrixView& exact_phi,
                               const Tensor<double, 3>& /*window*/) {
    const auto& [left, phi, right, mean_weight, weight] = samples;
    const auto sides = left.rows(l, n) * left.rows(a, n) * right.rows(r, n) * right.rows(c, n);
    const auto functions = static_cast<double>(phi.sizes.size());
    const auto bonds = static_cast<double>(left.sizes.size() * right.sizes.size());
    Tensor<float, 2> gram;
    if (static_cast<double>(weight.size()) * bonds * bonds < 2000 * std::pow(functions, 4)) {
        gram(l * e * r, a * b * c) = weight(n) * phi.rows(e, n) * phi.rows(b, n) * sides;
        return gram;
    }
    const Tensor<float, 3> basis = basis_of_products(phi, exact_phi);
    Tensor<float, 2> psi;
    Tensor<float, 5> moments;
    psi(k, n) = basis(e, b, k) * phi.rows(e, n) * phi.rows(b, n) * weight(n);
    moments(k, l, r, a, c) = psi(k, n) * sides;
    gram(l * e * r, a * b * c) = moments(k, l, r, a, c) * basis(e, b, k);
    return gram;
}

Tensor<float, 2> balanced_gram(const BalancedSamples& samples, const MatrixView& /*exact_phi*/,
                               const BlockTensor<double, 3>& window) {
    constexpr std::size_t chunk = 1056; // whole vectors, and a block or two of the kernel
    const auto& [left, phi, right, mean_weight, weight] = samples;
    Tensor<float, 2> weighted;
    weighted(e, n) = phi.rows(e, n) * sqrt(weight(n));
    Tensor<float, 2> gram({window.size(), window.size()});
    BlockTensor<float, 4> rows;
    for (std::size_t first = 0; first < weight.size(); first += chunk) {
        const std::size_t count = std::min(chunk, weight.size() - first);
        if (count != rows.extent(3)) {
            rows = {window.pattern().with_mode(count), Tensor<float, 1>({window.size() * count})};
        }
        const auto part = range(n, first, first + count);
        projected(rows)(l, e, r, n) = left.rows(l, part) * weighted(e, part) * right.rows(r, part);
        const Strided<const float, 2> design(rows.data(), {window.size(), count});
        gram(s, t) += design(s, n) * design(t, n);
    }
    return gram;
}

} // namespace

template <class Unknowns>
Tensor<double, 2> single_precision_gram(const WindowSamples& samples, const Unknowns& window) {
    // Samples whose copies stay in cache. A dense window needs more, to repay its basis of products.
    constexpr std::size_t most = Unknowns::storage == Storage::dense ? 40000 : 4000;
    const std::size_t count = samples.weights.extent(0);
    const std::size_t slices = (count + most - 1) / most;
    Tensor<double, 2> matrix({window.size(), window.size()});
    Unknowns scales = window;
    for (std::size_t slice = 0; slice < slices; ++slice) {
        const std::size_t first = slice * count / slices;
        const WindowSamples part = samples.slice(first, (slice + 1) * count / slices - first);
        const BalancedSamples balanced(part);
        projected(scales)(l, e, r) = std::sqrt(balanced.mean_weight) * balanced.left.sizes(l) *
                                     balanced.phi.sizes(e) * balanced.right.sizes(r);
        matrix(s, t) += balanced_gram(balanced, part.phi, window)(s, t) * flat(scales)(s) * flat(scales)(t);
    }
    return matrix;
}

template Tensor<double, 2> single_precision_gram(const WindowSamples&, const Tensor<double, 3>&);
template Tensor<double, 2> single_precision_gram(const WindowSamples&, const BlockTensor<double, 3>&);

} // namespace eintrain::detail
