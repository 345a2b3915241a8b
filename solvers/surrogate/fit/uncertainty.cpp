#include "uncertainty.hpp"

namespace eintrain::automatic {

using namespace indices;

LeaveOneOut leave_one_out(DesignAt design_at, Cholesky gram, const Matrix& points, const Vector& roots,
                          double noise) {
    const auto leverages = [design_at = std::move(design_at),
                            gram = std::make_shared<const Cholesky>(std::move(gram))](const Matrix& where,
                                                                                      const Vector& scales) {
        Vector all(scales.shape());
        design_at(where, scales, [&](const Matrix& design, std::size_t first) {
            Matrix whitened;
            whitened(n, t) = design(t, n);
            whitened = gram->whiten_rows(std::move(whitened));
            all(range(n, first, first + design.extent(1))) = whitened(n, t) * whitened(n, t);
        });
        return all;
    };
    constexpr double least_spare = 1e-3; // a row with less would make the leave-one-out error alone
    constexpr double least_resolved = 1e-8;
    LeaveOneOut found;
    const Vector own = leverages(points, roots);
    const auto spare = [](double least) {
        return [least](double leverage) { return std::max(1 - leverage, least); };
    };
    found.spare(n) = map(spare(least_spare), own(n));
    // With about as many unknowns as rows, many leverages are far closer to 1, and those rows make the error.
    found.uncertainty.at_rows(n) = noise / (roots(n) * sqrt(map(spare(least_resolved), own(n))));
    const double typical_weight = sum(n, pow(roots(n), 4)) / real(roots.size());
    found.uncertainty.at = [=](const Matrix& where) {
        Vector deviations;
        deviations(n) =
            noise * sqrt(1 / typical_weight + leverages(where, Vector({where.extent(1)}, 1.0))(n));
        return deviations;
    };
    return found;
}

} // namespace eintrain::automatic
