// Compiles the factorisations for each number type, with the rank of a truncation and the norm they share.
#include "qr.hpp"
#include "solve.hpp"
#include "svd.hpp"

#include <eintrain/dsl/view.hpp>

namespace eintrain::detail {

std::vector<std::size_t> kept_ranks(const std::vector<std::vector<double>>& groups,
                                    const Truncation& truncation) {
    if (!(truncation.tolerance >= 0) || truncation.max_rank == 0 || truncation.max_group == 0) {
        fail("a truncation needs a tolerance of 0 or more, not {}, and ranks of 1 or more",
             truncation.tolerance);
    }
    std::vector<std::pair<double, std::size_t>> sorted;
    double length = 0;
    for (std::size_t group = 0; group < groups.size(); ++group) {
        length = std::hypot(length, Lapack<double>::norm(groups[group]));
        for (const double value : groups[group]) {
            sorted.emplace_back(value, group);
        }
    }
    std::ranges::stable_sort(sorted, std::greater{}, &std::pair<double, std::size_t>::first);
    std::size_t needed = sorted.size();
    for (double dropped = 0; needed > 1; --needed) {
        dropped = std::hypot(dropped, sorted[needed - 1].first);
        if (dropped > truncation.tolerance * length) {
            break;
        }
    }
    std::vector<std::size_t> ranks(groups.size());
    std::vector<std::size_t> spares(groups.size());
    for (std::size_t place = 0, total = 0; place < sorted.size() && total < truncation.max_rank; ++place) {
        const std::size_t group = sorted[place].second;
        if (ranks[group] < truncation.max_group && (place < needed || spares[group]++ < truncation.spare)) {
            ++ranks[group];
            ++total;
        }
    }
    return ranks;
}

template <class T>
RealOf<T> Lapack<T>::norm(std::span<const T> entries) {
    using namespace indices;
    using Real = RealOf<T>;
    const std::span<const Real> parts = real_parts(entries);
    const Strided<const Real, 1> x(parts.data(), {parts.size()});
    constexpr Real least = std::numeric_limits<Real>::min() / (epsilon<T> * epsilon<T>);
    if (const Real squares = x(i) * x(i); squares > least && std::isfinite(squares)) {
        return std::sqrt(squares);
    }
    Real length = 0;
    for (const Real part : parts) {
        length = part == 0 ? length : std::hypot(length, part);
    }
    return length;
}

template struct Lapack<float>;
template struct Lapack<double>;
template struct Lapack<std::complex<float>>;
template struct Lapack<std::complex<double>>;

} // namespace eintrain::detail
