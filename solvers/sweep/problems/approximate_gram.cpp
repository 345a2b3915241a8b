// Single precision loses what is small beside something large. That happens in two ways, and each has its
// cure: a few samples outweigh the rest, or the rows of a factor of Φ are nearly dependent.
#include "approximate_gram.hpp"

#include "single_gram.hpp"

#include <eintrain/dsl/cholesky.hpp>
#include <eintrain/dsl/functions.hpp>

#include <numeric>

namespace eintrain::detail {

using namespace indices;

namespace {

constexpr double single_precision = 1e-5;
constexpr std::array factors{&WindowSamples::left, &WindowSamples::phi, &WindowSamples::right};

/// Enough samples to tell whether a cure is needed.
WindowSamples first_few(const WindowSamples& samples) {
    return samples.slice(0, std::min<std::size_t>(samples.weights.extent(0), 512));
}

Vector squared_lengths(const MatrixView& rows) {
    Vector squares;
    squares(n) = rows(e, n) * rows(e, n);
    return squares;
}

/// The squared length of each row of √W Φ.
Vector row_sizes(const WindowSamples& samples) {
    Vector sizes;
    sizes(n) = samples.weights(n) * squared_lengths(samples.left)(n) * squared_lengths(samples.phi)(n) *
               squared_lengths(samples.right)(n);
    return sizes;
}

bool has_heavy_tail(const WindowSamples& samples) {
    Vector sizes = row_sizes(samples);
    const auto middle = sizes.values().begin() + std::ssize(sizes) / 2;
    std::ranges::nth_element(sizes.values(), middle);
    return sizes.size() > 0 && sum(n, sizes(n)) > 1000 * static_cast<double>(sizes.size()) * *middle;
}

/// The samples with the longest rows of Φ are summed in doubles, if they outweigh the rest.
template <class Unknowns>
ApproximateGram gram_by_size(const LocalUnknowns<Unknowns>& window, const WindowSamples& samples) {
    if (!has_heavy_tail(first_few(samples))) {
        return {single_precision_gram(samples, window.contents()), single_precision};
    }
    Vector sizes = row_sizes(samples);
    std::vector<std::size_t> heavy(sizes.size());
    std::iota(heavy.begin(), heavy.end(), 0);
    const auto end =
        heavy.begin() + static_cast<std::ptrdiff_t>(std::min(4 * window.size(), heavy.size() / 4));
    std::ranges::nth_element(heavy, end, std::greater{},
                             [&](std::size_t sample) { return sizes.data()[sample]; });
    heavy.erase(end, heavy.end());
    for (const std::size_t sample : heavy) {
        sizes.data()[sample] = 0;
    }
    // The sizes go into the weights, so that the factors keep within the range of a float.
    WindowSamples light = samples;
    for (const auto factor : factors) {
        Tensor<double, 2> unit;
        unit(e, n) = (samples.*factor)(e, n) / sqrt(squared_lengths(samples.*factor)(n) + 1e-300);
        light.*factor = std::move(unit);
    }
    light.weights = std::move(sizes);

    const Tensor<double, 2> rough = single_precision_gram(light, window.contents());
    ApproximateGram both{LocalRegression<Unknowns>(window, samples.pick(heavy)).gram()};
    both.matrix(s, t) += rough(s, t);
    Vector shares;
    shares(s) = rough(s, s) / (both.matrix(s, s) + 1e-300);
    both.precision += single_precision * std::ranges::max(shares.values());
    return both;
}

bool has_dependent_rows(const MatrixView& rows) {
    Tensor<double, 2> gram;
    gram(e, f) = rows(e, n) * rows(f, n);
    return Cholesky(std::move(gram)).least_pivot() < 0.03;
}

/// Replaces a factor by rows that are orthonormal on the first samples. Returns the matrix (old, new) that
/// gives the old ones back.
Tensor<double, 2> whiten(WindowSamples& samples, MatrixView WindowSamples::*factor, const MatrixView& few) {
    Vector lengths;
    lengths(e) = sqrt(few(e, n) * few(e, n)) + 1e-150;
    const auto [values, basis] = eigh(few(e, n) * few(f, n) / lengths(e) / lengths(f), e | f);
    Vector roots;
    roots(k) = map([](double value) { return std::sqrt(std::max(value, 1e-16)); }, values(k));
    Tensor<double, 2> forth;
    Tensor<double, 2> back;
    Tensor<double, 2> rows;
    forth(k, e) = basis(e, k) / roots(k) / lengths(e);
    back(e, k) = basis(e, k) * roots(k) * lengths(e);
    rows(k, n) = forth(k, e) * (samples.*factor)(e, n);
    samples.*factor = std::move(rows);
    return back;
}

} // namespace

template <class Unknowns>
ApproximateGram approximate_gram(const LocalUnknowns<Unknowns>& window, const WindowSamples& samples) {
    const WindowSamples few = first_few(samples);
    // A change of basis would fill the blocks of a sparse window.
    if (Unknowns::storage != Storage::dense ||
        std::ranges::none_of(factors, [&](auto factor) { return has_dependent_rows(few.*factor); })) {
        return gram_by_size(window, samples);
    }
    WindowSamples white = samples;
    const Tensor<double, 2> left = whiten(white, &WindowSamples::left, few.left);
    const Tensor<double, 2> phi = whiten(white, &WindowSamples::phi, few.phi);
    const Tensor<double, 2> right = whiten(white, &WindowSamples::right, few.right);
    const ApproximateGram inner = gram_by_size(window, white);
    ApproximateGram gram{.distortion = inner.precision / Cholesky(inner.matrix).least_pivot()};
    gram.matrix(l * e * r, a * b * c) = left(l, i) * phi(e, j) * right(r, k) *
                                        inner.matrix(i * j * k, u * v * w) * left(a, u) * phi(b, v) *
                                        right(c, w);
    return gram;
}

template ApproximateGram approximate_gram(const LocalUnknowns<Tensor<double, 3>>&, const WindowSamples&);
template ApproximateGram approximate_gram(const LocalUnknowns<BlockTensor<double, 3>>&, const WindowSamples&);

} // namespace eintrain::detail
