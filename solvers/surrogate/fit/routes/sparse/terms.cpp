#include "terms.hpp"

namespace eintrain::automatic::sparse {

using namespace indices;

namespace {

/// Rows whose design stays in cache.
std::size_t run_length(std::size_t terms) {
    return 48 * std::clamp<std::size_t>(20000 / terms, 1, 32);
}

} // namespace

std::vector<std::size_t> sizes_for(const std::vector<Term>& terms, std::size_t coordinates) {
    std::vector<std::size_t> sizes(coordinates, 1);
    for (const Term& term : terms) {
        for (const auto [coordinate, degree] : term) {
            sizes[coordinate] = std::max<std::size_t>(sizes[coordinate], degree + 1);
        }
    }
    return sizes;
}

std::vector<Term> total_degree(const Frame& frame, std::size_t degree, std::size_t limit) {
    std::vector<Term> terms{{}};
    std::vector<std::size_t> degrees{0};
    for (std::uint32_t coordinate = 0; coordinate < frame.inputs(); ++coordinate) {
        for (std::size_t stem = 0, stems = terms.size(); stem < stems; ++stem) {
            for (std::uint32_t more = 1;
                 degrees[stem] + more <= degree && more < frame.coordinates[coordinate].most; ++more) {
                terms.push_back(terms[stem]);
                terms.back().push_back({coordinate, more});
                degrees.push_back(degrees[stem] + more);
            }
            if (terms.size() > limit) {
                return {};
            }
        }
    }
    return terms;
}

Penalties::Penalties(const std::vector<Term>& active, std::size_t coordinates)
    : active_(active.begin(), active.end()) {
    for (const std::size_t size : sizes_for(active, coordinates)) {
        counts_.emplace_back(size, 0.0).front() = real(active.size()) + thresholds.imagined_terms;
    }
    for (const Term& term : active) {
        for (const auto [coordinate, degree] : term) {
            counts_[coordinate][degree] += 1;
            counts_[coordinate][0] -= 1;
        }
    }
    const double all = real(active.size()) + thresholds.imagined_terms;
    of_constant_ = -std::log(all);
    for (const auto& counts : counts_) {
        of_constant_ -= std::log(counts[0] / all);
    }
}

double Penalties::of(Factor factor, double own_count) const {
    const std::vector<double>& counts = counts_[factor.coordinate];
    const auto count = [&](std::size_t degree) {
        return degree > 0 && degree < counts.size() ? counts[degree] : 0;
    };
    const double prior =
        thresholds.imagined_terms * thresholds.factors_per_term / real(counts_.size()) /
            std::pow(factor.degree, thresholds.degree_decay) +
        thresholds.neighbour_share * (count(factor.degree - 1) + count(std::max(factor.degree, 2U) - 2));
    return std::log((counts[0] + own_count) / (count(factor.degree) - own_count + prior));
}

double Penalties::operator()(const Term& term) const {
    const double own_count = real(active_.count(term));
    double penalty = of_constant_;
    std::ranges::for_each(term, [&](Factor factor) { penalty += of(factor, own_count); });
    return 1 + std::log1p(std::exp(penalty));
}

Columns::Columns(const Frame& frame, const Matrix& points, Vector roots)
    : coordinates_(frame.coordinates), positions_({coordinates_.size(), roots.size()}),
      roots_(std::move(roots)) {
    for (std::size_t own = 0; own < coordinates_.size(); ++own) {
        positions_(at(own), n) = frame.coordinate(own, points)(n);
    }
}

template <class T>
void Columns::fill(const std::vector<Term>& terms, std::size_t first, std::size_t count,
                   Tensor<T, 2>& design) const {
    std::vector<Tensor<T, 2>> functions(coordinates_.size());
    const std::vector<std::size_t> sizes = sizes_for(terms, coordinates_.size());
    for (std::size_t own = 0; own < sizes.size(); ++own) {
        functions[own](e, n) =
            coordinates_[own].dictionary(sizes[own])(column(transposed(positions_), own, first, count))(e, n);
    }
    if (design.shape() != std::array{terms.size(), count}) {
        design = Tensor<T, 2>({terms.size(), count});
    }
    design(range(t, 0, terms.size()), n) = roots_(range(n, first, first + count));
    for (std::size_t place = 0; place < terms.size(); ++place) {
        for (const auto [coordinate, degree] : terms[place]) {
            design(at(place), n) = design(at(place), n) * functions[coordinate](at(degree), n);
        }
    }
}

void Columns::in_runs(const std::vector<Term>& terms, const DesignVisitor& work) const {
    Matrix design;
    for (std::size_t first = 0, length = run_length(terms.size()); first < roots_.size(); first += length) {
        fill(terms, first, std::min(length, roots_.size() - first), design);
        work(design, first);
    }
}

Tensor<float, 2> Columns::log_likelihood_gains(const std::vector<Term>& stems,
                                               const std::vector<Term>& factors,
                                               const Vector& residual) const {
    // Single precision is enough to shortlist, and the first rows are enough for the norms.
    const std::size_t rows = roots_.size();
    const double unit = norm(residual) + tiny;
    Tensor<float, 2> matches({stems.size(), factors.size()});
    Tensor<float, 2> norms;
    Tensor<float, 2> left;
    Tensor<float, 2> right;
    Tensor<float, 1> rest;
    for (std::size_t first = 0, length = std::max<std::size_t>(run_length(stems.size()), 192); first < rows;
         first += length) {
        length = std::min(length, rows - first);
        const auto part = range(n, first, first + length);
        fill(stems, first, length, left);
        fill(factors, first, length, right);
        right(f, n) = right(f, n) / roots_(part);
        rest(n) = residual(part) / unit;
        matches(s, f) += left(s, n) * (right(f, n) * rest(n));
        if (first == 0) {
            left(s, n) = left(s, n) * left(s, n);
            right(f, n) = (real(rows) / real(length)) * right(f, n) * right(f, n);
            norms(s, f) = left(s, n) * right(f, n);
        }
    }
    matches(s, f) = real(rows) / 2 * matches(s, f) * matches(s, f) / norms(s, f);
    return matches;
}

std::vector<Term> Columns::promising(const std::vector<Term>& stems, const std::vector<Term>& active,
                                     std::size_t least_degree, const Vector& residual,
                                     std::size_t count) const {
    std::vector<Term> factors;
    const std::vector<std::size_t> sizes = sizes_for(active, coordinates_.size());
    for (std::uint32_t own = 0; own < sizes.size(); ++own) {
        for (std::uint32_t degree = 1;
             degree < std::min(std::max(sizes[own] + 2, least_degree + 1), coordinates_[own].most);
             ++degree) {
            factors.push_back({{own, degree}});
        }
    }
    const Tensor<float, 2> gains = log_likelihood_gains(stems, factors, residual);
    const Penalties penalties(active, coordinates_.size());
    std::vector<double> factor_penalties(factors.size());
    std::ranges::transform(factors, factor_penalties.begin(),
                           [&](const Term& term) { return penalties.of(term[0]); });
    // A heap of the best so far. The same term can come from several stems, so it holds more than are wanted.
    std::vector<std::tuple<double, std::size_t, std::size_t>> best(
        4 * count, {-std::numeric_limits<double>::infinity(), unlimited, 0});
    for (std::size_t stem = 0; stem < stems.size(); ++stem) {
        double penalty = penalties.of_constant();
        std::ranges::for_each(stems[stem], [&](Factor factor) { penalty += penalties.of(factor); });
        for (std::size_t factor = 0; factor < factors.size(); ++factor) {
            const double net = gains[{stem, factor}] -
                               thresholds.shortlist_share * std::max(penalty + factor_penalties[factor], 0.0);
            if (net > std::get<0>(best.front()) &&
                std::ranges::count(stems[stem], factors[factor][0].coordinate, &Factor::coordinate) == 0) {
                std::ranges::pop_heap(best, std::greater{});
                best.back() = {net, stem, factor};
                std::ranges::push_heap(best, std::greater{});
            }
        }
    }
    std::ranges::sort(best, std::greater{});
    std::set<Term> seen(active.begin(), active.end());
    std::vector<Term> terms;
    for (const auto& [net, stem, factor] : best) {
        if (stem != unlimited && terms.size() < count) {
            Term term = stems[stem];
            term.insert(std::ranges::upper_bound(term, factors[factor][0]), factors[factor][0]);
            if (seen.insert(term).second) {
                terms.push_back(std::move(term));
            }
        }
    }
    return terms;
}

} // namespace eintrain::automatic::sparse
