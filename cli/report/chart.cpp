#include "chart.hpp"

#include <boost/property_tree/detail/xml_parser_utils.hpp>
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace eintrain::cli {
namespace {

constexpr Point size{400, 280};
constexpr Point origin{76, 232};
constexpr Point far_corner{372, 12};

double position(const Axis& axis, double value) {
    return axis.logarithmic ? std::log10(value) : value;
}

/// About four round values.
std::vector<double> ticks(const Axis& axis) {
    const double low = position(axis, axis.low);
    const double high = position(axis, axis.high);
    const double rough = std::max((high - low) / 5, axis.logarithmic || axis.whole ? 1.0 : 0.0);
    const double decade = std::pow(10, std::floor(std::log10(rough)));
    const double step =
        decade * (rough <= decade ? 1 : (rough <= 2 * decade ? 2 : (rough <= 5 * decade ? 5 : 10)));
    std::vector<double> values;
    for (double count = std::ceil(low / step); count * step <= high && values.size() < 8; count += 1) {
        values.push_back(axis.logarithmic ? std::pow(10, count * step) : count * step + 0.0);
    }
    return values.size() < 2 ? std::vector{axis.low, axis.high} : values;
}

std::string tick_text(const Axis& axis, double value) {
    const double digits = axis.logarithmic ? 0 : std::log10(std::abs(value) / (axis.high - axis.low) + 1);
    return fmt::format("{:.{}g}", value,
                       std::clamp(static_cast<int>(digits) + (axis.logarithmic ? 3 : 4), 3, 9));
}

} // namespace

std::string escaped(std::string_view text) {
    return boost::property_tree::xml_parser::encode_char_entities(std::string(text));
}

Axis axis_for(std::string label, const std::vector<Point>& points, std::size_t coordinate, bool logarithmic) {
    const auto [lowest, highest] =
        std::ranges::minmax(points, {}, [coordinate](const Point& point) { return point[coordinate]; });
    return {std::move(label), lowest[coordinate], highest[coordinate], logarithmic};
}

Chart::Chart(Axis horizontal, Axis vertical) : axes_{std::move(horizontal), std::move(vertical)} {
    for (Axis& axis : axes_) {
        axis.label += axis.logarithmic ? " (log scale)" : "";
        if (!(axis.high - axis.low > 1e-12 * std::abs(axis.high))) {
            const double margin = axis.high == 0 ? 1 : std::abs(axis.high) / 2;
            axis.low -= margin;
            axis.high += margin;
        }
    }
}

Point Chart::placed(const Point& point) const {
    Point place{};
    for (std::size_t which = 0; which < 2; ++which) {
        const Axis& axis = axes_[which];
        const double share = (position(axis, point[which]) - position(axis, axis.low)) /
                             (position(axis, axis.high) - position(axis, axis.low));
        place[which] = std::lerp(origin[which], far_corner[which], 0.02 + 0.96 * share);
    }
    return place;
}

void Chart::line(const std::vector<Point>& points, std::string_view style) {
    marks_ += fmt::format(R"(<polyline class="{}" points=")", style);
    for (const Point& point : points) {
        marks_ += fmt::format("{:.1f},{:.1f} ", placed(point)[0], placed(point)[1]);
    }
    marks_ += "\"/>";
}

void Chart::dots(const std::vector<Point>& points) {
    for (const Point& point : points) {
        marks_ +=
            fmt::format(R"(<circle cx="{:.1f}" cy="{:.1f}" r="2.5"/>)", placed(point)[0], placed(point)[1]);
    }
}

void Chart::bars(const std::vector<Point>& points) {
    const double width = 0.7 * (placed({1, 0})[0] - placed({0, 0})[0]);
    for (const Point& point : points) {
        const auto [x, y] = placed(point);
        marks_ += fmt::format(R"(<rect x="{:.1f}" y="{:.1f}" width="{:.1f}" height="{:.1f}"/>)",
                              x - width / 2, y, width, placed({0, 0})[1] - y);
    }
}

std::string Chart::svg() const {
    std::string text = fmt::format(R"(<svg viewBox="0 0 {} {}" role="img" aria-label="{} against {}">)",
                                   size[0], size[1], escaped(axes_[1].label), escaped(axes_[0].label));
    for (const double tick : ticks(axes_[0])) {
        text += fmt::format(
            R"(<path d="M{0:.1f} {1}V{2}"/><text x="{0:.1f}" y="{3}" text-anchor="middle">{4}</text>)",
            placed({tick, axes_[1].low})[0], origin[1], far_corner[1], origin[1] + 16,
            tick_text(axes_[0], tick));
    }
    for (const double tick : ticks(axes_[1])) {
        text += fmt::format(
            R"(<path d="M{1} {0:.1f}H{2}"/><text x="{3}" y="{0:.1f}" dy="4" text-anchor="end">{4}</text>)",
            placed({axes_[0].low, tick})[1], origin[0], far_corner[0], origin[0] - 5,
            tick_text(axes_[1], tick));
    }
    text += fmt::format(R"(<text x="{}" y="{}" text-anchor="middle">{}</text>)",
                        (origin[0] + far_corner[0]) / 2, size[1] - 10, escaped(axes_[0].label));
    text +=
        fmt::format(R"svg(<text transform="translate(12 {}) rotate(-90)" text-anchor="middle">{}</text>)svg",
                    (origin[1] + far_corner[1]) / 2, escaped(axes_[1].label));
    return text + marks_ + "</svg>";
}

} // namespace eintrain::cli
