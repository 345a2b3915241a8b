#include <eintrain/solvers/sweep/problems/local_regression.hpp>

namespace eintrain {

using namespace indices;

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
        return whole.part(whole.extent(0) == 0
                              ? nullptr
                              : whole.data() + static_cast<std::ptrdiff_t>(first) * strides.back(),
                          shape, strides);
    };
    return {cut(left), cut(phi), cut(right), cut(values), cut(weights)};
}

WindowSamples WindowSamples::pick(const std::vector<std::size_t>& samples) const {
    std::vector<std::array<std::size_t, 1>> rows(samples.size());
    std::ranges::transform(samples, rows.begin(), [](std::size_t sample) { return std::array{sample}; });
    const Selection<2> chosen({values.extent(0)}, rows);
    WindowSamples part;
    for (const auto member : {&WindowSamples::left, &WindowSamples::phi, &WindowSamples::right}) {
        Tensor<double, 2> matrix;
        matrix(e, k) = (this->*member)(e, n) * chosen(n, k);
        part.*member = std::move(matrix);
    }
    for (const auto member : {&WindowSamples::values, &WindowSamples::weights}) {
        Vector vector;
        vector(k) = (this->*member)(n)*chosen(n, k);
        part.*member = std::move(vector);
    }
    return part;
}

WindowSamples WindowSamples::reweighted(Vector new_weights) const {
    const auto valid = [](double weight) { return weight >= 0 && std::isfinite(weight); };
    if (new_weights.size() != values.extent(0) || !std::ranges::all_of(new_weights.values(), valid)) {
        detail::fail("each of the {} samples needs a weight that is finite and 0 or more", values.extent(0));
    }
    WindowSamples other = *this;
    other.weights = std::move(new_weights);
    return other;
}

} // namespace eintrain
