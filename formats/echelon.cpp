#include "echelon.hpp"

#include <eintrain/dsl/functions.hpp>
#include <eintrain/dsl/letters.hpp>
#include <eintrain/dsl/settings.hpp>

#include <cmath>
#include <vector>

namespace eintrain::detail {

Echelon echelon_of(const Tensor<double, 2>& matrix) {
    using namespace indices;
    // An entry has cancelled if it is this small beside the terms that made it.
    constexpr double cancelled = 1e-12;
    const auto [rows, columns] = matrix.shape();
    const std::size_t most = std::max<std::size_t>(std::min(rows, columns), 1);
    Echelon found{Tensor<double, 2>({rows, most}), Tensor<double, 2>({most, columns})};
    std::vector<std::size_t> pivots;
    Tensor<double, 1> rest;
    Tensor<double, 1> sizes;
    for (std::size_t row = 0; row < rows && columns > 0; ++row) {
        rest(j) = matrix(at(row), j);
        sizes(j) = abs(rest(j));
        for (std::size_t known = 0; known < pivots.size(); ++known) {
            if (const double share = rest[pivots[known]];
                std::abs(share) > cancelled * sizes[pivots[known]]) {
                found.mixing[{row, known}] = share;
                rest(j) -= share * found.basis(at(known), j);
                sizes(j) += abs(share * found.basis(at(known), j));
            }
            rest[pivots[known]] = 0;
        }
        std::ranges::transform(rest.values(), sizes.values(), rest.data(), [](double entry, double size) {
            return std::abs(entry) > cancelled * size ? entry : 0;
        });
        const auto pivot =
            std::ranges::max_element(rest.values(), {}, [](double entry) { return std::abs(entry); });
        if (const double lead = *pivot; lead != 0) {
            found.mixing[{row, pivots.size()}] = lead;
            found.basis(at(pivots.size()), j) = rest(j) / lead;
            pivots.push_back(pivot - rest.values().begin());
        }
    }
    const auto used = range(k, 0, std::max<std::size_t>(pivots.size(), 1));
    found.mixing(i, k) = found.mixing(i, used);
    found.basis(k, j) = found.basis(used, j);
    return found;
}

void check_operator_size(double entries) {
    if (entries * sizeof(double) > static_cast<double>(memory_limit())) {
        fail("this operator needs {:.3g} entries, which is past the memory limit; see set_memory_limit",
             entries);
    }
}

} // namespace eintrain::detail
