// The cross-validated LASSO. It leaves each problem in a folder, where `peers.py` gives it to scikit-learn.
#include "harness.hpp"

#include <eintrain/solvers.hpp>

#include EINTRAIN_XNPY

using namespace eintrain;
using namespace eintrain::indices;

int main(int count, char** arguments) {
    const std::string folder = count > 1 ? arguments[1] : ".";
    const bench::Report report("LASSO, 10 folds, 100 values of λ down to 1e-3: problem, size, our seconds, "
                               "error of the coefficients");
    for (const auto& [rows, columns] :
         {std::array{100, 50}, {100, 2000}, {500, 200}, {500, 2000}, {1500, 700}, {5000, 50}, {5000, 2000}}) {
        // Neighbouring columns correlate, one coefficient in twenty is used, and there is 5% of noise.
        auto design = bench::random_tensor(rows, columns);
        design(n, range(s, 1, columns)) += 0.6 * design(n, range(s, 0, columns - 1));
        const int used = std::max(5, std::min(rows, columns) / 20);
        Vector truth({static_cast<std::size_t>(columns)});
        truth(range(s, 0, used * (columns / used), columns / used)) = bench::random_tensor(used)(s);
        Vector values;
        values(n) = design(n, s) * truth(s);
        values(n) += 0.05 * norm(values) * std::sqrt(3.0 / rows) * bench::random_tensor(rows)(n);

        LassoFit fit;
        const double time =
            bench::seconds([&] { fit = lasso(design, values, {}, {.least_ratio = 1e-3}); }, 0.2);
        const std::string stem = fmt::format("{}/lasso-{}x{}", folder, rows, columns);
        xt::dump_npy(stem + "-design.npy", design.array());
        xt::dump_npy(stem + "-values.npy", values.array());
        xt::dump_npy(stem + "-truth.npy", truth.array());
        fmt::print("lasso {} {}x{} {:.4g} {:.4g}\n", stem, rows, columns, time,
                   norm(fit.coefficients(s) - truth(s)) / norm(truth));
    }
}
