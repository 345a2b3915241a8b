#include <eintrain/dsl/functions.hpp>
#include <eintrain/solvers/local_regression.hpp>

namespace eintrain {

using namespace indices;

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
