#include <eintrain/dsl/letters.hpp>
#include <eintrain/formats/weights.hpp>

#include <cmath>
#include <numbers>
#include <numeric>

namespace eintrain {
namespace {

std::vector<Tensor<double, 1>> tabulated(const std::vector<std::size_t>& dimensions, const auto& weight) {
    std::vector<Tensor<double, 1>> modes;
    for (std::size_t mode = 0; mode < dimensions.size(); ++mode) {
        modes.push_back(Tensor<double, 1>({dimensions[mode]}));
        for (std::size_t position = 0; position < dimensions[mode]; ++position) {
            modes.back().data()[position] = weight(mode, position);
        }
    }
    return modes;
}

/// Points that are densest at the ends, where polynomials peak. An unbounded law's reach far into its tails.
Tensor<double, 1> search_grid(const Dictionary& dictionary) {
    const Law& law = dictionary.law();
    const auto size = static_cast<double>(dictionary.size());
    const bool normal = law.standard().kind() == Law::Kind::normal;
    const double high =
        law.bounded() ? 1 : (normal ? 6 * std::sqrt(size) + 6 : 16 * (size + law.parameters()[0]) + 16);
    const double low = std::max(law.standard().low(), -high);
    Tensor<double, 1> grid({std::min<std::size_t>(128 * dictionary.size(), 8192) + 2049});
    for (std::size_t k = 0; k < grid.size(); ++k) {
        const double angle = std::numbers::pi * static_cast<double>(k) / static_cast<double>(grid.size() - 1);
        grid.data()[k] = law.from_standard(std::lerp(low, high, (1 - std::cos(angle)) / 2));
    }
    return grid;
}

void check_sequences(std::span<const double> values, std::span<const double> weights) {
    if (values.size() != weights.size()) {
        detail::fail("there are {} values but {} weights", values.size(), weights.size());
    }
    if (const auto bad = std::ranges::find_if(weights, [](double w) { return !(w > 0 && std::isfinite(w)); });
        bad != weights.end()) {
        detail::fail("weight {} is {}, but must be positive and finite", bad - weights.begin(), *bad);
    }
    if (const auto bad = std::ranges::find_if(values, [](double v) { return !std::isfinite(v); });
        bad != values.end()) {
        detail::fail("value {} is {}", bad - values.begin(), *bad);
    }
}

} // namespace

Weights::Weights(std::vector<Tensor<double, 1>> modes) : modes_(std::move(modes)) {
    for (std::size_t mode = 0; mode < modes_.size(); ++mode) {
        for (const double& weight : modes_[mode].values()) {
            if (!(weight > 0 && std::isfinite(weight))) {
                detail::fail("weight {} of mode {} is {}, but must be positive and finite",
                             &weight - modes_[mode].data(), mode, weight);
            }
        }
    }
}

Weights::Weights(const std::vector<std::size_t>& dimensions,
                 const std::function<double(std::size_t, std::size_t)>& weight)
    : Weights(tabulated(dimensions, weight)) {}

Weights Weights::polynomial(const std::vector<std::size_t>& dimensions, double power) {
    return {dimensions,
            [power](std::size_t /*mode*/, std::size_t position) { return std::pow(position + 1, power); }};
}

Weights Weights::exponential(const std::vector<std::size_t>& dimensions, double base) {
    return {dimensions,
            [base](std::size_t /*mode*/, std::size_t position) { return std::pow(base, position); }};
}

Weights Weights::sup_norm(const std::vector<Dictionary>& dictionaries,
                          const std::function<double(std::size_t, double)>& sample_weight) {
    std::vector<Tensor<double, 1>> modes;
    for (const Dictionary& dictionary : dictionaries) {
        const std::size_t mode = modes.size();
        if (!sample_weight && std::isinf(dictionary.law().high()) && dictionary.size() > 1) {
            detail::fail("the functions of mode {} are unbounded, so their sup norms need a sample weight",
                         mode);
        }
        const Tensor<double, 1> grid = search_grid(dictionary);
        const Tensor<double, 2> values = dictionary(grid);
        Tensor<double, 1>& peaks = modes.emplace_back(Tensor<double, 1>({dictionary.size()}));
        for (std::size_t point = 0; point < grid.size(); ++point) {
            const double root = sample_weight ? std::sqrt(sample_weight(mode, grid.data()[point])) : 1;
            for (std::size_t function = 0; function < peaks.size() && root > 0; ++function) {
                peaks.data()[function] =
                    std::max(peaks.data()[function], root * std::abs(values.array()(function, point)));
            }
        }
    }
    return Weights(std::move(modes));
}

double Weights::operator()(std::span<const std::size_t> position) const {
    if (position.size() != order()) {
        detail::fail("a position in weights of order {} has {} numbers", order(), position.size());
    }
    double product = 1;
    for (std::size_t mode = 0; mode < order(); ++mode) {
        if (position[mode] >= modes_[mode].size()) {
            detail::fail("position {} is outside mode {}, which has dimension {}", position[mode], mode,
                         modes_[mode].size());
        }
        product *= modes_[mode].data()[position[mode]];
    }
    return product;
}

double weighted_norm(std::span<const double> values, std::span<const double> weights, double p) {
    check_sequences(values, weights);
    if (!(p >= 0)) {
        detail::fail("a norm needs p ≥ 0, not {}", p);
    }
    double largest = 0;
    for (std::size_t k = 0; k < values.size(); ++k) {
        largest = std::max(largest, std::abs(weights[k] * values[k]));
    }
    if (std::isinf(p) || largest == 0) {
        return largest;
    }
    double total = 0;
    for (std::size_t k = 0; k < values.size(); ++k) {
        total += values[k] == 0 ? 0
                                : (p == 0 ? weights[k] * weights[k]
                                          : std::pow(std::abs(weights[k] * values[k]) / largest, p));
    }
    return p == 0 ? total : largest * std::pow(total, 1 / p);
}

BestTerms best_terms(std::span<const double> values, std::span<const double> weights, std::size_t count,
                     const StechkinNorms& norms) {
    const auto [p, q, given_alpha] = norms;
    const std::vector<double> ones(values.size(), 1.0);
    const std::span<const double> alpha = given_alpha.empty() ? ones : given_alpha;
    check_sequences(values, weights);
    check_sequences(values, alpha);
    if (!(0 < q && q < p)) {
        detail::fail("best_terms needs 0 < q < p, not q = {} and p = {}", q, p);
    }
    std::vector<double> sigma(values.size());
    for (std::size_t k = 0; k < values.size(); ++k) {
        sigma[k] = alpha[k] * std::pow(alpha[k] / weights[k], q / (p - q));
    }
    std::vector<std::size_t> order(values.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, std::greater{},
                             [&](std::size_t k) { return sigma[k] * std::abs(values[k]); });

    std::vector<double> dropped(values.begin(), values.end());
    double mass = 0;
    for (std::size_t place = 0; place < order.size() && place <= count; ++place) {
        mass += std::pow(weights[order[place]] / sigma[order[place]], q);
        dropped[order[place]] *= place < count ? 0 : 1;
    }
    const double bound =
        count >= order.size() ? 0 : std::pow(mass, 1 / p - 1 / q) * weighted_norm(values, weights, q);
    order.resize(std::min(count, order.size()));
    return {std::move(order), weighted_norm(dropped, alpha, p), bound};
}

double variation_constant(const Weights& sup_norms, const DegreeRange& degrees) {
    using namespace indices;
    // The sum of the squared sup norms, for each total degree so far.
    Tensor<double, 1> sums({1}, 1.0);
    for (std::size_t mode = 0; mode < sup_norms.order(); ++mode) {
        const std::span<const double> peaks = sup_norms[mode].values();
        Tensor<double, 1> next({sums.size() + peaks.size()});
        for (std::size_t degree = 0; degree < peaks.size(); ++degree) {
            next(range(g, degree, degree + sums.size())) += peaks[degree] * peaks[degree] * sums(g);
        }
        sums = std::move(next);
    }
    const std::size_t end = std::min(degrees.most.value_or(sums.size()), sums.size() - 1) + 1;
    return sum(g, sums(range(g, std::min(degrees.least, end), end)));
}

} // namespace eintrain
