#include "probes.hpp"

namespace eintrain::automatic {

using namespace indices;

Probes::Probes(const Rows& rows, std::mt19937_64& engine)
    : rows_(rows.first(2000)), row_(rows_.judging.values().begin(), rows_.judging.values().end()),
      engine_(engine) {}

Matrix Probes::draw(std::size_t count) {
    Matrix points({inputs(), count});
    for (std::size_t point = 0; point < count; ++point) {
        if (point % 2 == 0) {
            points(i, at(point)) = rows_.points(i, at(row_(engine_)));
            continue;
        }
        for (std::size_t input = 0; input < inputs(); ++input) {
            points.array()(input, point) = laws()[input].draw(engine_);
        }
    }
    return points;
}

} // namespace eintrain::automatic
