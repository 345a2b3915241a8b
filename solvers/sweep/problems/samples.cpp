#include <eintrain/dsl/functions.hpp>
#include <eintrain/solvers/sweep/problems/samples.hpp>

#include <numeric>

namespace eintrain {
namespace {

using namespace indices;

constexpr std::size_t min_points_to_hold_out = 5;

Tensor<double, 1> picked(const VectorView& vector, const std::vector<std::size_t>& rows) {
    Tensor<double, 1> result({rows.size()});
    std::ranges::transform(rows, result.data(), [&](std::size_t row) { return vector[row]; });
    return result;
}

std::shared_ptr<const Tensor<double, 1>> checked_values(Tensor<double, 1> values, std::size_t count) {
    if (values.size() != count) {
        detail::fail("there are {} samples but {} values", count, values.size());
    }
    check_finite(values, "the value");
    return std::make_shared<const Tensor<double, 1>>(std::move(values));
}

std::shared_ptr<const Tensor<double, 1>> normalised_weights(Tensor<double, 1> weights, std::size_t count) {
    detail::check_weights(weights, count);
    const double largest = count == 0 ? 0 : std::ranges::max(weights.values());
    if (largest == 0) {
        detail::fail("there is no sample with a weight above 0");
    }
    weights(n) = weights(n) / largest;
    weights(n) = weights(n) / double(sum(n, weights(n)));
    return std::make_shared<const Tensor<double, 1>>(std::move(weights));
}

} // namespace

void detail::check_weights(const VectorView& weights, std::size_t count) {
    if (weights.extent(0) != count) {
        detail::fail("there are {} samples but {} weights", count, weights.extent(0));
    }
    check_finite(weights, "the weight");
    for (std::size_t row = 0; row < count; ++row) {
        if (weights[row] < 0) {
            detail::fail("the weight is negative in row {}: {}", row + 1, weights[row]);
        }
    }
}

std::vector<std::size_t> detail::rows_to_use(const Points& points, const VectorView& weights,
                                             std::optional<std::uint64_t> seed) {
    std::vector<std::size_t> rows;
    for (std::size_t row = 0; row < points.extent(0); ++row) {
        if (weights.extent(0) == 0 || weights[row] > 0) {
            rows.push_back(row);
        }
    }
    if (seed) {
        std::vector<std::uint64_t> keys(points.extent(0), detail::mix(1, *seed));
        for (std::size_t input = 0; input < points.extent(1); ++input) {
            const VectorView values = column(points, input);
            for (std::size_t row = 0; row < keys.size(); ++row) {
                keys[row] = detail::mix(
                    detail::mix(keys[row], std::bit_cast<std::uint64_t>(values[row] + 0.0)), input);
            }
        }
        std::ranges::stable_sort(rows, {}, [&](std::size_t row) { return keys[row]; });
    }
    return rows;
}

Samples::Samples(const Data& data, std::optional<std::uint64_t> shuffle_seed)
    : features_(std::make_shared<Features>()) {
    const auto [count, inputs] = data.points.shape();
    if (inputs == 0 || inputs != data.dictionaries.size()) {
        detail::fail("the points have {} inputs and there are {} dictionaries; each input needs one", inputs,
                     data.dictionaries.size());
    }
    if (data.values.extent(0) != count) {
        detail::fail("there are {} points but {} values", count, data.values.extent(0));
    }
    check_finite(data.values, "the value");
    const bool weighted = data.weights.extent(0) > 0;
    if (weighted) {
        detail::check_weights(data.weights, count);
    }
    const std::vector<std::size_t> rows = detail::rows_to_use(data.points, data.weights, shuffle_seed);
    weights_ = normalised_weights(weighted ? picked(data.weights, rows) : Tensor<double, 1>({count}, 1.0),
                                  rows.size());
    values_ = checked_values(picked(data.values, rows), rows.size());
    for (std::size_t input = 0; input < inputs; ++input) {
        check_finite(column(data.points, input), fmt::format("input {}", input + 1));
        features_->push_back(data.dictionaries[input](picked(column(data.points, input), rows)));
        if (!(norm(features_->back()) < 1e100)) {
            detail::fail("the dictionary of input {} overflows at these points; do they follow its law?",
                         input + 1);
        }
    }
}

Samples::Samples(Features features, Tensor<double, 1> values, Tensor<double, 1> weights)
    : features_(std::make_shared<Features>(std::move(features))) {
    if (features_->empty()) {
        detail::fail("samples need the features of a mode");
    }
    const std::size_t count = features_->front().extent(1);
    values_ = checked_values(std::move(values), count);
    weights_ = normalised_weights(std::move(weights), count);
    for (std::size_t mode = 0; mode < order(); ++mode) {
        if (this->features(mode).extent(1) != count || !std::isfinite(norm(this->features(mode)))) {
            detail::fail("the features of mode {} must be finite, with a column for each of {} samples", mode,
                         count);
        }
    }
}

std::vector<std::size_t> Samples::dimensions() const {
    std::vector<std::size_t> sizes(order());
    std::ranges::transform(*features_, sizes.begin(),
                           [](const auto& features) { return features.extent(0); });
    return sizes;
}

Samples Samples::with_values(Tensor<double, 1> values) const {
    Samples other = *this;
    other.values_ = checked_values(std::move(values), size());
    return other;
}

Samples Samples::with_weights(Tensor<double, 1> weights) const {
    Samples other = *this;
    other.weights_ = normalised_weights(std::move(weights), size());
    return other;
}

Samples Samples::first(std::size_t count) const {
    if (count >= size()) {
        return *this;
    }
    const auto kept = range(n, 0, count);
    Features features(order());
    for (std::size_t mode = 0; mode < order(); ++mode) {
        features[mode](e, n) = this->features(mode)(e, kept);
    }
    Tensor<double, 1> values;
    Tensor<double, 1> weights;
    values(n) = (*values_)(kept);
    weights(n) = (*weights_)(kept);
    return {std::move(features), std::move(values), std::move(weights)};
}

Samples Samples::divided_by(const Weights& omega) && {
    if (features_.use_count() > 1) {
        features_ = std::make_shared<Features>(*features_);
    }
    for (std::size_t mode = 0; mode < order(); ++mode) {
        (*features_)[mode](e, n) = features(mode)(e, n) / omega[mode](e);
    }
    return std::move(*this);
}

std::size_t Samples::training_size(double held_out_share) const {
    if (!(held_out_share >= 0 && held_out_share <= 0.5)) {
        detail::fail("the share of held-out samples must be from 0 to 0.5, not {}", held_out_share);
    }
    // One function for each mode cannot tell points apart, nor learn one by heart.
    const bool constant = std::ranges::max(dimensions()) == 1;
    std::vector<std::size_t> starts{0};
    for (std::size_t sample = 1; sample < size(); ++sample) {
        const auto differs = [sample](const auto& features) {
            for (std::size_t function = 0; function < features.extent(0); ++function) {
                if (features.array()(function, sample) != features.array()(function, sample - 1)) {
                    return true;
                }
            }
            return false;
        };
        if (constant || std::ranges::any_of(*features_, differs)) {
            starts.push_back(sample);
        }
    }
    const auto held_out =
        static_cast<std::size_t>(std::ceil(held_out_share * static_cast<double>(starts.size())));
    return held_out == 0 || starts.size() < min_points_to_hold_out ? size()
                                                                   : starts[starts.size() - held_out];
}

TensorTrain constant_fit(const Samples& samples) {
    const Vector ones({samples.size()}, 1.0);
    std::vector<Dense::Core> cores = constant_train(samples.dimensions(), 1).cores();
    for (std::size_t mode = 0; mode < samples.order(); ++mode) {
        if (const auto& phi = samples.features(mode); norm(phi(at(0), n) - ones(n)) > 0) {
            // A dictionary that misses most of the constant would give only noise.
            if (const Vector fit = lstsq(phi(e, n), n | e, ones(n));
                2 * norm(fit(e) * phi(e, n) - ones(n)) < norm(ones)) {
                cores[mode](at(0), e, at(0)) = fit(e);
            }
        }
    }
    return double(samples.weights()(n) * samples.values()(n)) * TensorTrain(std::move(cores));
}

} // namespace eintrain
