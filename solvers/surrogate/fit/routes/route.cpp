#include "route.hpp"

namespace eintrain::automatic {

using namespace indices;

namespace {

/// The standard deviations of a function's values, from those of its polynomial.
Vector through_link(const Products& function, const Vector& polynomial, const Vector& deviations) {
    Vector above;
    Vector below;
    above(n) = polynomial(n) + deviations(n);
    below(n) = polynomial(n) - deviations(n);
    above(n) =
        (function.frame.values(above, function.error)(n) - function.frame.values(below, function.error)(n)) /
        2;
    return above;
}

} // namespace

bool Progress::step(double error, std::vector<std::size_t> ranks) {
    history.push_back(std::fmin(error, history.empty() ? 1.0 : history.back()));
    if (options_.observer) {
        options_.observer({++steps_, {error, history.back()}, std::move(ranks), clock_.seconds()});
    }
    return !interruption();
}

bool Findings::suffices(const Rows& rows, const Candidate& candidate) const {
    return progress.interruption() ||
           rows.rms(candidate.residuals) <= std::max(options.good_enough, thresholds.exact * rows.spread());
}

bool Findings::settled(const Rows& rows) const {
    return exact ||
           std::ranges::any_of(candidates, [&](const Candidate& own) { return suffices(rows, own); });
}

Candidate::Candidate(std::string route, Products products, const Rows& rows, const Vector& unseen,
                     Uncertainty of_polynomial, double resolved)
    : route(std::move(route)), function(std::make_shared<const Products>(std::move(products))),
      resolved(resolved) {
    residuals(n) = rows.values(n) - function->frame.values(unseen, function->error)(n);
    uncertainty.at_rows = through_link(*function, unseen, of_polynomial.at_rows);
    uncertainty.at = [own = function, inner = std::move(of_polynomial.at)](const Matrix& points) {
        return through_link(*own, own->polynomial(points), inner(points));
    };
}

} // namespace eintrain::automatic
