#include "blend.hpp"
#include "subset.hpp"

#include <fmt/ranges.h>

namespace eintrain::automatic {

using namespace indices;

std::vector<double> blend_shares(const std::vector<Candidate>& candidates, const Vector& weights) {
    constexpr double least_share = 0.12; // below this, a part is not worth its time
    std::vector<double> errors(candidates.size());
    std::ranges::transform(candidates, errors.begin(),
                           [&](const Candidate& own) { return merit_of(weights, own.misses); });
    const double least = std::ranges::min(errors) + 1e-300;
    Matrix misses({candidates.size(), weights.size()});
    std::vector<std::size_t> kept;
    for (std::size_t place = 0; place < candidates.size(); ++place) {
        if (errors[place] <= 2 * least && std::isfinite(least)) {
            kept.push_back(place);
            misses(at(place), n) =
                sqrt(weights(n)) * candidates[place].misses(n) *
                (errors[place] / least / (weighted_norm(weights, candidates[place].misses) + 1e-300));
        }
    }
    Matrix gram;
    gram(a, b) = misses(a, n) * misses(b, n);
    // The misses are only a sample, so the shares are drawn towards equal ones.
    gram(a, a) = (1 + 10 / real(weights.size())) * gram(a, a) + 1e-9;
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

double error_of(const Candidate& candidate, const Rows& rows) {
    return merit_of(judging_weights(rows.weights), candidate.misses);
}

Blended blended(const Rows& rows, const std::vector<Candidate>& candidates, const SearchOptions& options,
                std::mt19937_64& engine) {
    const Vector weights = judging_weights(rows.weights);
    const std::vector<double> shares = blend_shares(candidates, weights);
    Blend blend;
    Vector misses({rows.size()});
    std::vector<std::string> routes;
    double finest = 1;
    for (std::size_t place = 0; place < candidates.size(); ++place) {
        if (const Candidate& part = candidates[place]; shares[place] > 0) {
            blend.parts.emplace_back(shares[place], &part.function);
            misses(n) += shares[place] * part.misses(n);
            if (std::ranges::count(routes, part.route) == 0) {
                routes.push_back(part.route);
            }
            finest = std::min(finest, part.resolved);
        }
    }
    const double error = std::min(weighted_norm(weights, misses), 2 * spread_of(rows));
    // A fifth of the function's own error adds 2% to it.
    const double tolerance =
        std::max(0.2 * std::max(finest * std::min(error, 3 * merit_of(weights, misses)), options.good_enough),
                 2e-15 * weighted_norm(weights, rows.values));
    const std::vector<std::size_t> order =
        options.order.empty() ? input_order(blend, rows, tolerance, engine) : options.order;
    Judged result{
        distil(blend, rows, {tolerance, order, options.bounds.max_size, options.bounds.max_rank}, engine),
        error, merit_of(weights, misses), fmt::format("{}", fmt::join(routes, " + "))};

    const Rows some = rows.first(1000);
    const double lost = norm(n, sqrt(judging_weights(some.weights)(n)) *
                                    (result.surrogate(rows.laws, some.points)(n) - blend(some.points)(n)));
    const double growth = std::hypot(1, lost / (error + tolerance));
    result.error *= growth;
    result.merit *= growth;
    // Where the rows leave a region empty, ridges may be too wild there for a train of modest rank.
    std::vector<Candidate> simpler = candidates;
    const auto coordinates = [](const Candidate& own) { return own.function.frame.coordinates.size(); };
    const std::size_t most = coordinates(candidates[std::ranges::max_element(shares) - shares.begin()]);
    std::erase_if(simpler, [&](const Candidate& own) { return coordinates(own) >= most; });
    if (growth > 1.2 && std::ranges::any_of(simpler, [&](const Candidate& own) {
            return error_of(own, rows) < result.merit;
        })) {
        if (Blended other = blended(rows, simpler, options, engine); other.fit.merit < result.merit) {
            return other;
        }
    }

    // The train is as uncertain as the blend, and differs from it too.
    const auto with_difference = [parts = std::make_shared<const std::vector<Candidate>>(candidates), shares,
                                  train = result.surrogate,
                                  laws = rows.laws](const Matrix& points, const auto& deviations_of) {
        Vector difference = train(laws, points);
        Vector deviations(difference.shape());
        for (std::size_t place = 0; place < shares.size(); ++place) {
            if (shares[place] > 0) {
                difference(n) -= shares[place] * (*parts)[place].function(points)(n);
                deviations(n) += shares[place] *
                                 deviations_of((*parts)[place].uncertainty)(range(n, 0, deviations.size()));
            }
        }
        deviations(n) = sqrt(deviations(n) * deviations(n) + difference(n) * difference(n));
        return deviations;
    };
    result.uncertainty = {[with_difference](const Matrix& points) {
                              return with_difference(points,
                                                     [&](const Uncertainty& own) { return own.at(points); });
                          },
                          with_difference(some.points, [](const Uncertainty& own) { return own.at_rows; })};
    return {std::move(result), order};
}

} // namespace eintrain::automatic
