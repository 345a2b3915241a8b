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
    LeaveOneOut found;
    found.spare(n) =
        map([](double leverage) { return std::max(1 - leverage, 1e-3); }, leverages(points, roots)(n));
    found.uncertainty.at_rows(n) = noise / (roots(n) * sqrt(found.spare(n)));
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
