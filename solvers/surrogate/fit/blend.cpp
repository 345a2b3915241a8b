#include "blend.hpp"
#include "distil.hpp"
#include "input_order.hpp"
#include "routes/sparse/subset.hpp"

#include <fmt/ranges.h>

namespace eintrain::automatic {

using namespace indices;

namespace {

/// The train is as uncertain as the blend, and differs from it too. `differences` are at the first rows.
Uncertainty train_uncertainty(const Surrogate& train, const std::vector<Law>& laws, const Blend& blend,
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

} // namespace

std::vector<double> blend_shares(const std::vector<Candidate>& candidates, const Rows& rows) {
    constexpr double least_share = 0.12; // below this, a part is not worth its time
    std::vector<double> errors(candidates.size());
    std::ranges::transform(candidates, errors.begin(),
                           [&](const Candidate& own) { return rows.merit(own.misses); });
    const double least = std::ranges::min(errors) + 1e-300;
    Matrix misses({candidates.size(), rows.size()});
    std::vector<std::size_t> kept;
    for (std::size_t place = 0; place < candidates.size(); ++place) {
        if (errors[place] <= 2 * least && std::isfinite(least)) {
            kept.push_back(place);
            misses(at(place), n) = sqrt(rows.judging(n)) * candidates[place].misses(n) *
                                   (errors[place] / least / (rows.rms(candidates[place].misses) + 1e-300));
        }
    }
    Matrix gram;
    gram(a, b) = misses(a, n) * misses(b, n);
    // The misses are only a sample, so the shares are drawn towards equal ones.
    gram(a, a) = (1 + 10 / real(rows.size())) * gram(a, a) + 1e-9;
    std::vector<double> shares(candidates.size());
    while (kept.size() > 1) {
        Vector found = Cholesky(principal(gram, kept)).solve(Vector({kept.size()}, 1.0));
        found(a) = found(a) / double(sum(a, found(a)));
        const auto smallest = std::ranges::min_element(found.values());
        if (*smallest >= least_share) {
            for (std::size_t place = 0; place < kept.size(); ++place) {
                shares[kept[place]] = found.data()[place];
            }
            return shares;
        }
        kept.erase(kept.begin() + (smallest - found.values().begin()));
    }
    shares[kept.empty() ? 0 : kept.front()] = 1;
    return shares;
}

Blended blended(const Rows& rows, const std::vector<Candidate>& candidates, const SearchOptions& options,
                std::mt19937_64& engine) {
    const std::vector<double> shares = blend_shares(candidates, rows);
    Blend blend;
    std::vector<Uncertainty> uncertainties;
    Vector misses({rows.size()});
    std::vector<std::string> routes;
    double finest = 1;
    for (std::size_t place = 0; place < candidates.size(); ++place) {
        if (const Candidate& part = candidates[place]; shares[place] > 0) {
            blend.parts.emplace_back(shares[place], part.function);
            uncertainties.push_back(part.uncertainty);
            misses(n) += shares[place] * part.misses(n);
            if (std::ranges::count(routes, part.route) == 0) {
                routes.push_back(part.route);
            }
            finest = std::min(finest, part.resolved);
        }
    }
    const double error = std::min(rows.rms(misses), 2 * rows.spread());
    const double merit = rows.merit(misses);
    // A fifth of the function's own error adds 2% to it.
    const double tolerance =
        std::max(0.2 * std::max(finest * std::min(error, 3 * merit), options.good_enough),
                 2e-15 * rows.rms(rows.values));
    Probes probes(rows, engine);
    const std::vector<std::size_t> order =
        options.order.empty() ? input_order(blend, probes, tolerance) : options.order;
    Surrogate train = distil(blend, probes, {tolerance, order, options.bounds});

    const Rows some = rows.first(1000);
    Vector differences;
    differences(n) = train(rows.laws, some.points)(n) - blend(some.points)(n);
    const double growth =
        std::hypot(1, norm(n, sqrt(some.judging(n)) * differences(n)) / (error + tolerance));
    // Where the rows leave a region empty, ridges may be too wild there for a train of modest rank.
    if (growth > 1.2) {
        const auto coordinates = [](const Candidate& own) { return own.function->frame.coordinates.size(); };
        const std::size_t most = coordinates(candidates[std::ranges::max_element(shares) - shares.begin()]);
        std::vector<Candidate> simpler;
        std::ranges::copy_if(candidates, std::back_inserter(simpler),
                             [&](const Candidate& own) { return coordinates(own) < most; });
        if (std::ranges::any_of(
                simpler, [&](const Candidate& own) { return rows.merit(own.misses) < growth * merit; })) {
            if (Blended other = blended(rows, simpler, options, engine); other.fit.merit < growth * merit) {
                return other;
            }
        }
    }
    Uncertainty uncertainty = train_uncertainty(train, rows.laws, blend, uncertainties, differences);
    return {{std::move(train), growth * error, growth * merit, fmt::format("{}", fmt::join(routes, " + ")),
             std::move(uncertainty)},
            order};
}

} // namespace eintrain::automatic
