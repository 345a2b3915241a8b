// The ω that SALS and SSALS start from (paper W §6.2).
#include <eintrain/dsl/functions.hpp>
#include <eintrain/solvers/paper/spaces.hpp>

namespace eintrain {

using namespace indices;

Weights default_weights(const Data& data) {
    if (data.points.extent(0) == 0 || data.points.extent(1) != data.dictionaries.size()) {
        detail::fail("there are {} points of {} inputs and {} dictionaries; each input needs one",
                     data.points.extent(0), data.points.extent(1), data.dictionaries.size());
    }
    struct Spread {
        Law sampling;
        double low;
        double high;
    };
    std::vector<Spread> spreads;
    for (std::size_t mode = 0; mode < data.dictionaries.size(); ++mode) {
        Vector points;
        points(n) = column(data.points, mode)(n);
        check_finite(points, fmt::format("input {}", mode + 1));
        const auto count = static_cast<double>(points.size());
        const double mean = sum(n, points(n)) / count;
        const Law& law = data.dictionaries[mode].law();
        const double width = law.logarithmic() ? mean / 10 : law.width();
        const auto [low, high] = std::ranges::minmax(points.values());
        spreads.push_back({Law::normal(mean, std::max(norm(points(n) - mean) / std::sqrt(count), width)),
                           low - width, high + width});
    }
    return Weights::sup_norm(data.dictionaries, [&](std::size_t mode, double x) {
        const Law& law = data.dictionaries[mode].law();
        const auto& [sampling, low, high] = spreads[mode];
        if (std::isfinite(law.high())) {
            return 1.0;
        }
        // Points that are spread wider than the law make √w |b| decay. For others, their range bounds it.
        if (data.weights.extent(0) > 0 && law.kind() == Law::Kind::normal &&
            sampling.width() > 1.1 * law.width()) {
            const auto square = [x](const Law& normal) {
                return std::pow((x - normal.centre()) / normal.width(), 2);
            };
            return sampling.width() / law.width() * std::exp((square(sampling) - square(law)) / 2);
        }
        return x < low || x > high ? 0.0 : 1.0;
    });
}

} // namespace eintrain
