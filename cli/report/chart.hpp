// Small plots as inline SVG. Their colours come from the page's style, by class.
#pragma once

#include <array>
#include <string>
#include <vector>

namespace eintrain::cli {

/// Text that stays text in HTML and SVG.
std::string escaped(std::string_view text);

struct Axis {
    std::string label;
    double low = 0;
    double high = 1;
    bool logarithmic = false;
    bool whole = false; ///< has ticks only at whole numbers
};

using Point = std::array<double, 2>;

class Chart {
public:
    Chart(Axis horizontal, Axis vertical);

    void line(const std::vector<Point>& points, std::string_view style = "first");
    void dots(const std::vector<Point>& points);
    void bars(const std::vector<Point>& points);

    std::string svg() const;

private:
    Point placed(const Point& point) const;

    std::array<Axis, 2> axes_;
    std::string marks_;
};

/// An axis that covers one coordinate of some points.
Axis axis_for(std::string label, const std::vector<Point>& points, std::size_t coordinate,
              bool logarithmic = false);

} // namespace eintrain::cli
