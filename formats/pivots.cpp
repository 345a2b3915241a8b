#include <eintrain/dsl/factorise.hpp>
#include <eintrain/dsl/letters.hpp>
#include <eintrain/formats/pivots.hpp>

namespace eintrain {

std::vector<std::size_t> pivot_rows(const MatrixView& basis, std::size_t count) {
    using namespace indices;
    constexpr double taken = -std::numeric_limits<double>::infinity();
    std::vector<std::size_t> chosen;
    Tensor<double, 2> rest;
    Vector squares;
    Vector pivot;
    Vector along;
    while (chosen.size() < std::min(count, basis.extent(0))) {
        if (chosen.size() % std::max<std::size_t>(basis.extent(1), 1) == 0) {
            rest(k, s) = basis(s, k);
            squares(s) = rest(k, s) * rest(k, s);
            std::ranges::for_each(chosen, [&](std::size_t row) { squares[row] = taken; });
        }
        const std::size_t row =
            chosen.emplace_back(std::ranges::max_element(squares.values()) - squares.values().begin());
        pivot(k) = rest(k, at(row)) / std::max(norm(rest(k, at(row))), std::numeric_limits<double>::min());
        along(s) = pivot(k) * rest(k, s);
        rest(k, s) -= pivot(k) * along(s);
        squares(s) -= along(s) * along(s);
        squares[row] = taken;
    }
    return chosen;
}

} // namespace eintrain
