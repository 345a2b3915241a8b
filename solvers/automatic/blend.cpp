// Stacking: least squares on the candidates' misses, with shares that are not negative.
#include "knob.hpp"
#include "search.hpp"
#include "subset.hpp"

namespace eintrain::automatic {

using namespace indices;

std::vector<double> blend_shares(const std::vector<Candidate>& candidates, const Vector& weights) {
    constexpr double least_share = 0.12; // below this, a part is not worth its time
    std::vector<double> errors(candidates.size());
    std::ranges::transform(candidates, errors.begin(), [&](const Candidate& own) { return merit_of(weights, own.misses); });
    const double least = std::ranges::min(errors) + 1e-300;
    Matrix misses({candidates.size(), weights.size()});
    std::vector<std::size_t> kept;
    for (std::size_t place = 0; place < candidates.size(); ++place) {
        if (errors[place] <= 2 * least && std::isfinite(least)) {
            kept.push_back(place);
            misses(at(place), n) = sqrt(weights(n)) * candidates[place].misses(n) * (errors[place] / least / (weighted_norm(weights, candidates[place].misses) + 1e-300));
        }
    }
    Matrix gram;
    gram(a, b) = misses(a, n) * misses(b, n);
    // The misses are only a sample, so the shares are drawn towards equal ones.
    gram(a, a) = (1 + KNOB("BD", 10) / real(weights.size())) * gram(a, a) + 1e-9;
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

} // namespace eintrain::automatic
