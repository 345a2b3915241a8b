#include "terms.hpp"

namespace eintrain::automatic {

using namespace indices;

namespace {

constexpr double imagined_terms = 4; // the weight of the prior in `Prices`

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

Prices::Prices(const std::vector<Term>& active, std::size_t coordinates)
    : active_(active.begin(), active.end()) {
    for (const std::size_t size : sizes_for(active, coordinates)) {
        counts_.emplace_back(size, 0.0).front() = real(active.size()) + imagined_terms;
    }
    for (const Term& term : active) {
        for (const auto [coordinate, degree] : term) {
            counts_[coordinate][degree] += 1;
            counts_[coordinate][0] -= 1;
        }
    }
    const double all = real(active.size()) + imagined_terms;
    of_constant_ = -std::log(all);
    for (const auto& counts : counts_) {
        of_constant_ -= std::log(counts[0] / all);
    }
}

double Prices::of(Factor factor, double own_count) const {
    const std::vector<double>& counts = counts_[factor.coordinate];
    const auto count = [&](std::size_t degree) {
        return degree > 0 && degree < counts.size() ? counts[degree] : 0;
    };
    const double prior = imagined_terms * 1.2 / real(counts_.size()) / std::pow(factor.degree, 2.5) +
                         0.1 * (count(factor.degree - 1) + count(std::max(factor.degree, 2U) - 2));
    return std::log((counts[0] + own_count) / (count(factor.degree) - own_count + prior));
}

double Prices::operator()(const Term& term) const {
    const double own_count = real(active_.count(term));
    double price = of_constant_;
    bool closed = true;
    for (std::size_t place = 0; place < term.size(); ++place) {
        price += of(term[place], own_count);
        Term lower = term;
        if (--lower[place].degree == 0) {
            lower.erase(lower.begin() + static_cast<std::ptrdiff_t>(place));
        }
        closed = closed && active_.contains(lower);
    }
    return 1 + std::log1p(std::exp(closed ? std::min(price, 2.5) : price));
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

void Columns::in_runs(const std::vector<Term>& terms, const RunWork& work) const {
    Matrix design;
    for (std::size_t first = 0, length = run_length(terms.size()); first < roots_.size(); first += length) {
        fill(terms, first, std::min(length, roots_.size() - first), design);
        work(design, first);
    }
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
    // Single precision is enough to shortlist, and the first rows are enough for the norms.
    const std::size_t rows = roots_.size();
    const double unit = norm(residual) + 1e-300;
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
    const Prices prices(active, coordinates_.size());
    std::vector<double> factor_prices(factors.size());
    std::ranges::transform(factors, factor_prices.begin(),
                           [&](const Term& term) { return prices.of(term[0]); });
    std::vector<std::pair<float, std::size_t>> ranking;
    const auto keep_best = [&] {
        const auto end = ranking.begin() + static_cast<std::ptrdiff_t>(std::min(ranking.size(), 4 * count));
        std::ranges::nth_element(ranking, end, std::greater{});
        ranking.erase(end, ranking.end());
        return ranking.size() < 4 * count ? -1e30F : std::ranges::min(ranking).first;
    };
    float bar = -1e30F;
    for (std::size_t stem = 0; stem < stems.size(); ++stem) {
        double price = prices.of_constant();
        std::ranges::for_each(stems[stem], [&](Factor factor) { price += prices.of(factor); });
        for (std::size_t place = stem * factors.size(), factor = 0; factor < factors.size();
             ++factor, ++place) {
            const double share = matches.data()[place] * matches.data()[place] / norms.data()[place];
            const auto merit = static_cast<float>(real(rows) / 2 * share -
                                                  0.4 * std::max(price + factor_prices[factor], 0.0));
            if (merit > bar &&
                std::ranges::count(stems[stem], factors[factor][0].coordinate, &Factor::coordinate) == 0) {
                ranking.emplace_back(merit, place);
            }
        }
        bar = ranking.size() > 16 * count ? keep_best() : bar;
    }
    keep_best();
    std::ranges::sort(ranking, std::greater{});
    std::set<Term> seen(active.begin(), active.end());
    std::vector<Term> best;
    for (std::size_t rank = 0; rank < ranking.size() && best.size() < count; ++rank) {
        Term term = stems[ranking[rank].second / factors.size()];
        const Factor factor = factors[ranking[rank].second % factors.size()][0];
        term.insert(std::ranges::upper_bound(term, factor), factor);
        if (seen.insert(term).second) {
            best.push_back(std::move(term));
        }
    }
    return best;
}

} // namespace eintrain::automatic
