#include <eintrain/dsl/functions.hpp>
#include <eintrain/formats/stacking.hpp>
#include <eintrain/solvers/sweep/problems/regression.hpp>

namespace eintrain {

using namespace indices;

Regression::Regression(Samples samples, std::size_t training)
    : samples_(std::move(samples)), training_(std::min(training, samples_.size())),
      stacks_(samples_.order() + 1) {
    stacks_.front() = stacks_.back() = Tensor<double, 2>({1, samples_.size()}, 1.0);
}

void Regression::check(const std::vector<std::size_t>& dimensions) const {
    detail::check_dimensions(dimensions, samples_.dimensions());
}

WindowSamples Regression::window_samples(Window window) const {
    WindowSamples part{stacks_.at(window.first), samples_.features(window.first),
                       stacks_.at(window.first + window.count), samples_.values(), samples_.weights()};
    if (window.count == 2) {
        Tensor<double, 2> both;
        both(e * f, n) = samples_.features(window.first)(e, n) * samples_.features(window.first + 1)(f, n);
        part.phi = std::move(both);
    }
    return part;
}

Score Regression::score(const Vector& predictions, const Loss& loss) const {
    const auto error_on = [&](std::size_t first, std::size_t count) {
        const auto part = [&](const Vector& all) { return VectorView(all.data() + first, {count}); };
        Vector weights;
        weights(n) = part(samples_.weights())(n) / std::max<double>(sum(m, part(samples_.weights())(m)),
                                                                    std::numeric_limits<double>::min());
        return loss(part(predictions), part(samples_.values()), weights);
    };
    if (predictions.size() != samples_.size()) {
        detail::fail("there are {} samples but {} predictions", samples_.size(), predictions.size());
    }
    const std::size_t held_out = samples_.size() - training_;
    return {error_on(0, training_),
            held_out > 0 ? std::optional(error_on(training_, held_out)) : std::nullopt};
}

} // namespace eintrain
