#include <eintrain/solvers/surrogate/analysis/analysis.hpp>

namespace eintrain {

using namespace indices;

Tensor<double, 2> draw(const std::vector<Law>& laws, const Draws& draws) {
    constexpr double most_numbers = 1e9;
    if (static_cast<double>(draws.count) * static_cast<double>(laws.size()) > most_numbers) {
        detail::fail("{} points of {} inputs are past the limit of {:.0e} numbers", draws.count, laws.size(),
                     most_numbers);
    }
    std::mt19937_64 engine(draws.seed);
    Tensor<double, 2> points({draws.count, laws.size()});
    for (double* next = points.data(); next != points.data() + points.size();) {
        next = std::ranges::transform(laws, next, [&](const Law& law) { return law.draw(engine); }).out;
    }
    return points;
}

Distribution::Distribution(const Model& model, const Draws& draws) : outputs_(model.outputs) {
    constexpr std::size_t chunk = 8192;
    constexpr std::size_t most_points = 100'000'000;
    model.check();
    if (draws.count < 1 || draws.count > most_points) {
        detail::fail("a distribution needs from 1 to {} points, not {}", most_points, draws.count);
    }
    const std::vector<Law> laws = model.laws();
    std::ranges::transform(model.bases, std::back_inserter(trains_), [&](const Basis& basis) {
        return Tensor<double, 2>({basis.trains.size(), draws.count});
    });
    std::mt19937_64 seeds(draws.seed);
    for (std::size_t first = 0; first < draws.count; first += chunk) {
        const Tensor<double, 2> points = draw(laws, {std::min(chunk, draws.count - first), seeds()});
        for (std::size_t basis = 0; basis < trains_.size(); ++basis) {
            trains_[basis](t, range(n, first, first + points.extent(0))) = model.bases[basis](points)(t, n);
        }
    }
}

Tensor<double, 1> Distribution::values(std::size_t output) const {
    const Output& chosen = detail::output_at(outputs_, output);
    Tensor<double, 1> all;
    all(n) = VectorView(chosen.coefficients)(t) * trains_[chosen.basis](t, n);
    return all;
}

double Distribution::quantile(double probability, std::size_t output) const {
    if (!(probability >= 0 && probability <= 1)) {
        detail::fail("a probability is from 0 to 1, not {}", probability);
    }
    Tensor<double, 1> all = values(output);
    const auto place = all.values().begin() + std::llround(probability * static_cast<double>(all.size() - 1));
    std::ranges::nth_element(all.values(), place);
    return *place;
}

double Distribution::exceedance(double level, std::size_t output) const {
    if (std::isnan(level)) {
        detail::fail("the level to exceed is not a number");
    }
    const Tensor<double, 1> all = values(output);
    return static_cast<double>(
               std::ranges::count_if(all.values(), [level](double value) { return value > level; })) /
           static_cast<double>(all.size());
}

} // namespace eintrain
