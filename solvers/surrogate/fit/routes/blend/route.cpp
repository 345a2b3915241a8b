// From the candidates to one train.
#include "../route.hpp"
#include "distil.hpp"

#include <fmt/ranges.h>

namespace eintrain::automatic {
namespace blend {
namespace {

using namespace indices;

/// The train is as uncertain as the blend, and differs from it too. `differences` are at the first rows.
Uncertainty train_uncertainty(const StandardTrain& train, const std::vector<Law>& laws, const Blend& blend,
                              const std::vector<Uncertainty>& parts, const Vector& differences) {
    const auto combined = [blend, parts](const Vector& difference, const auto& deviations_of) {
        Vector deviations(difference.shape());
        for (std::size_t place = 0; place < parts.size(); ++place) {
            deviations(n) +=
                blend.parts[place].first * deviations_of(parts[place])(range(n, 0, deviations.size()));
        }
        deviations(n) = sqrt(deviations(n) * deviations(n) + difference(n) * difference(n));
        return deviations;
    };
    return {[=](const Matrix& points) {
                Vector difference;
                difference(n) = train(laws, points)(n) - blend(points)(n);
                return combined(difference, [&](const Uncertainty& own) { return own.at(points); });
            },
            combined(differences, [](const Uncertainty& own) { return own.at_rows; })};
}

void fit(const Rows& rows, Findings& found, std::mt19937_64& engine) {
    const std::vector<double> shares = blend_shares(found.candidates, rows);
    Blend blend;
    std::vector<Uncertainty> uncertainties;
    Vector residuals({rows.size()});
    std::vector<std::string> routes;
    double finest = 1;
    for (std::size_t place = 0; place < shares.size(); ++place) {
        if (const Candidate& part = found.candidates[place]; shares[place] > 0) {
            blend.parts.emplace_back(shares[place], part.function);
            uncertainties.push_back(part.uncertainty);
            residuals(n) += shares[place] * part.residuals(n);
            if (std::ranges::count(routes, part.route) == 0) {
                routes.push_back(part.route);
            }
            finest = std::min(finest, part.resolved);
        }
    }
    const SearchOptions& options = found.options;
    const double error = std::min(rows.rms(residuals), 2 * rows.spread());
    const double robust_error = rows.robust_error(residuals);
    const double own_error =
        std::max(finest * std::min(error, thresholds.heaviest_tail * robust_error), options.good_enough);
    const double tolerance = std::max(thresholds.accuracy * own_error, 2 * rounding * rows.rms(rows.values));
    const std::size_t max_rank =
        std::min(options.max_rank, found.progress.interruption() ? thresholds.hurried_rank : unlimited);
    Probes probes(rows, engine);
    found.order = options.order.empty() ? input_order(blend, probes, tolerance) : options.order;
    const StandardTrain train = distil(blend, probes, {tolerance, found.order, options.max_size, max_rank});

    const Rows some = rows.first(thresholds.check_points);
    Vector differences;
    differences(n) = train(rows.laws, some.points)(n) - blend(some.points)(n);
    const double growth = std::hypot(1, some.rms(differences) / (error + tolerance + tiny));
    found.train = {train, growth * error, growth * robust_error, fmt::format("{}", fmt::join(routes, " + ")),
                   train_uncertainty(train, rows.laws, blend, uncertainties, differences)};
}

} // namespace
} // namespace blend

std::vector<double> blend_shares(const std::vector<Candidate>& candidates, const Rows& rows) {
    using namespace indices;
    std::vector<double> errors(candidates.size());
    std::ranges::transform(candidates, errors.begin(),
                           [&](const Candidate& own) { return rows.robust_error(own.residuals); });
    const double least = std::ranges::min(errors) + tiny;
    std::vector<std::size_t> kept;
    for (std::size_t place = 0; place < candidates.size(); ++place) {
        if (errors[place] <= 2 * least && std::isfinite(least)) {
            kept.push_back(place);
        }
    }
    std::vector<double> shares(candidates.size());
    while (kept.size() > 1) {
        Matrix residuals({kept.size(), rows.size()});
        for (std::size_t row = 0; const std::size_t place : kept) {
            const Vector& own = candidates[place].residuals;
            residuals(at(row++), n) = errors[place] / least / (rows.rms(own) + tiny) * own(n);
        }
        Matrix gram;
        gram(a, b) = residuals(a, n) * rows.tempered(n) * residuals(b, n);
        gram(a, a) =
            (1 + blend::thresholds.prior_rows / real(rows.size())) * gram(a, a) + blend::thresholds.ridge;
        Vector found = Cholesky(gram).solve(Vector({kept.size()}, 1.0));
        found(a) = found(a) / double(sum(a, found(a)));
        const auto smallest = std::ranges::min_element(found.values());
        if (*smallest >= blend::thresholds.least_share) {
            for (std::size_t row = 0; const std::size_t place : kept) {
                shares[place] = found[row++];
            }
            return shares;
        }
        kept.erase(kept.begin() + (smallest - found.values().begin()));
    }
    shares[kept.empty() ? 0 : kept.front()] = 1;
    return shares;
}

Route blend_route(std::uint64_t seed) {
    return [engine = std::mt19937_64(seed)](const Rows& rows, Findings& found) mutable {
        if (found.wants_train) {
            blend::fit(rows, found, engine);
        }
    };
}

} // namespace eintrain::automatic
