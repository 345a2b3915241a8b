#include "frame.hpp"

namespace eintrain::automatic {

using namespace indices;

Vector Coordinate::operator()(const VectorView& arguments) const {
    Vector values;
    if (direction.size() > 0) {
        values(n) =
            map([](double z) { return 1 - 2 / (std::exp(2 * z) + 1); }, arguments(n)); // a quicker tanh
    } else if (bend != 0) {
        values(n) = map(Warp{.bend = bend}, arguments(n));
    } else {
        values(n) = arguments(n);
    }
    return values;
}

Frame::Frame(const Rows& rows, bool logarithm) {
    centre(i) = sum(n, rows.points(i, n)) / real(rows.size());
    spread(i) = sqrt(sum(n, pow(rows.points(i, n) - centre(i), 2)) / real(rows.size()) + thresholds.copy);
    for (std::size_t input = 0; input < rows.inputs(); ++input) {
        const bool normal = rows.laws[input].kind() == Law::Kind::normal; // importance sampling widens that
        coordinates.push_back({normal ? Law::normal(0, std::max(1.0, spread[input])) : rows.laws[input],
                               rows.levels(input, thresholds.most_levels)});
    }
    const auto [low, high] = std::ranges::minmax(rows.values.values());
    link = low < high ? Warp{low, high} : Warp{low - 1, high + 1};
    link.bend = logarithm ? link.bend_of_logarithm() : 0;
}

void Frame::cover(const Rows& rows) {
    for (std::size_t input = 0; input < inputs(); ++input) {
        Coordinate& own = coordinates[input];
        own.most = std::max(own.most, rows.levels(input, thresholds.most_levels));
    }
    const auto [least, most] = std::ranges::minmax(rows.values.values());
    const double low = std::min(least, link.low);
    const double high = std::max(most, link.high);
    if (std::abs(link.bend) > thresholds.straight) {
        const double pole = link.low - (link.high - link.low) / std::expm1(2 * link.bend);
        link.bend = pole < low || pole > high ? std::log((high - pole) / (low - pole)) / 2 : link.bend;
    }
    link.low = low;
    link.high = high;
}

Vector Frame::coordinate(std::size_t position, const Matrix& points) const {
    const Coordinate& own = coordinates[position];
    if (position < inputs()) {
        return own(column(transposed(points), position));
    }
    Vector sums;
    sums(n) = own.direction(i) * points(i, n) - double(own.direction(i) * centre(i));
    return own(sums);
}

Vector Frame::targets(const Rows& rows) const {
    Vector wanted;
    wanted(n) = map(link, rows.values(n));
    return wanted;
}

Vector Frame::log_slopes(const Rows& rows) const {
    Vector slopes;
    slopes(n) = map([this](double value) { return link.log_slope(value); }, rows.values(n));
    return slopes;
}

Vector Frame::values(const Vector& polynomial, double error) const {
    // A smooth bound, since a kink would cost the train its low ranks.
    const double digits = std::min(std::log10((link(link.high) - link(link.low)) / error), 20.0);
    const double room =
        (link.high - link.low) *
        std::pow(10, thresholds.reach_per_digit * std::max(digits - thresholds.untrusted_digits, 0.0)) *
        thresholds.reach;
    const auto bounded = [&, low = link.low - room / 4, high = link.high + room / 4](double t) {
        const double value = link.inverse(t);
        const double edge = std::clamp(value, low, high);
        return value == edge ? value : edge + room * std::tanh((value - edge) / room);
    };
    Vector result;
    result(n) = map(bounded, polynomial(n));
    return result;
}

} // namespace eintrain::automatic
