#include "products.hpp"

namespace eintrain::automatic {

using namespace indices;

namespace {

/// direction · (x − centre) on a grid, as a flat vector.
Vector projections(const Grid& grid, const Vector& direction, const Vector& centre) {
    Vector before = direction;
    Vector after = direction;
    for (std::size_t input = 0; input < direction.size(); ++input) {
        (grid.before[input] ? after : before)[input] = 0;
    }
    const double own = std::exchange(after[grid.input], 0);
    Vector sums;
    sums(l * e * r) = before(i) * grid.heads(i, l) + own * grid.nodes(e) + after(i) * grid.tails(i, r) -
                      double(direction(i) * centre(i));
    return sums;
}

} // namespace

Matrix Products::functions(std::size_t coordinate, const VectorView& values) const {
    return frame.coordinates[coordinate].dictionary(factors[coordinate].extent(0))(values);
}

/// The product (point, term) over some coordinates.
Matrix Products::side(const Matrix& points, const std::vector<bool>& coordinates) const {
    Matrix product({points.extent(1), coefficients.size()}, 1.0);
    Matrix factor;
    for (std::size_t own = 0; own < coordinates.size(); ++own) {
        if (coordinates[own] && factors[own].size() > 0) {
            factor(n, t) = functions(own, frame.coordinate(own, points))(e, n) * factors[own](e, t);
            product(n, t) = product(n, t) * factor(n, t);
        }
    }
    return product;
}

Vector Products::operator()(const Matrix& points) const {
    return frame.values(polynomial(points), error);
}

Vector Products::polynomial(const Matrix& points) const {
    const std::size_t chunk = std::clamp<std::size_t>(24000 / coefficients.size(), 32, 1024);
    const std::vector<bool> all(factors.size(), true);
    Vector sums({points.extent(1)});
    Matrix some;
    for (std::size_t first = 0; first < sums.size(); first += chunk) {
        const auto part = range(n, first, std::min(first + chunk, sums.size()));
        some(i, n) = points(i, part);
        sums(part) = side(some, all)(n, t) * coefficients(t);
    }
    return sums;
}

Tensor<double, 3> Products::operator()(const Grid& grid) const {
    std::vector<bool> after = grid.before;
    after.flip();
    after[grid.input] = false;
    const Matrix heads = side(grid.heads, grid.before);
    const Matrix tails = side(grid.tails, after);
    Matrix middle({grid.nodes.size(), coefficients.size()}, 1.0);
    if (factors[grid.input].size() > 0) {
        middle(n, t) = functions(grid.input, frame.coordinates[grid.input](grid.nodes))(e, n) *
                       factors[grid.input](e, t);
    }
    Matrix lines;
    lines(l * e, t) = heads(l, t) * middle(e, t) * coefficients(t);
    Matrix polynomial({lines.extent(0), tails.extent(0)});

    // A ridge depends on all the inputs, so its factor differs at each point of the grid.
    std::vector<std::pair<std::size_t, Matrix>> ridges;
    for (std::size_t own = frame.inputs(); own < factors.size(); ++own) {
        if (const Coordinate& ridge = frame.coordinates[own]; factors[own].size() > 0) {
            ridges.emplace_back(own, functions(own, ridge(projections(grid, ridge.direction, frame.centre))));
        }
    }
    if (ridges.empty()) {
        polynomial(l, r) = lines(l, t) * tails(r, t);
    }
    Matrix product;
    Matrix factor;
    Matrix other;
    Matrix moments;
    for (std::size_t line = 0; line < lines.extent(0) && !ridges.empty(); ++line) {
        const auto points = range(r, line * tails.extent(0), (line + 1) * tails.extent(0));
        for (const auto& [own, values] : std::span(ridges).subspan(1)) {
            other(r, t) = values(e, points) * factors[own](e, t);
            product(r, t) = (own == ridges[1].first ? tails : product)(r, t) * other(r, t);
        }
        const auto& [own, values] = ridges.front();
        factor(e, t) = factors[own](e, t) * lines(at(line), t);
        moments(e, r) = factor(e, t) * (ridges.size() > 1 ? product : tails)(r, t);
        polynomial(at(line), r) = values(e, points) * moments(e, r);
    }
    const std::array all{polynomial.size()};
    return reshaped(frame.values(reshaped(std::move(polynomial), all), error),
                    std::array{heads.extent(0), grid.nodes.size(), tails.extent(0)});
}

double Blend::work() const {
    std::size_t count = 0;
    for (const auto& [share, function] : parts) {
        count += function->coefficients.size();
        for (const Matrix& ridge : std::span(function->factors).subspan(function->frame.inputs())) {
            count += ridge.size();
        }
    }
    return real(count);
}

Vector Blend::operator()(const Matrix& points) const {
    Vector mean({points.extent(1)});
    for (const auto& [share, function] : parts) {
        mean(n) += share * (*function)(points)(n);
    }
    return mean;
}

Tensor<double, 3> Blend::operator()(const Grid& grid) const {
    Tensor<double, 3> mean({grid.heads.extent(1), grid.nodes.size(), grid.tails.extent(1)});
    for (const auto& [share, function] : parts) {
        mean(l, e, r) += share * (*function)(grid)(l, e, r);
    }
    return mean;
}

} // namespace eintrain::automatic
