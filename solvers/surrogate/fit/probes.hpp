// Random points at which a function is examined.
#pragma once

#include "rows.hpp"

namespace eintrain::automatic {

class Probes {
public:
    Probes(const Rows& rows, std::mt19937_64& engine);

    const std::vector<Law>& laws() const { return rows_.laws; }
    std::size_t inputs() const { return rows_.inputs(); }

    /// Points (input, point): half of them follow the laws, and half are rows, drawn by their weights.
    Matrix draw(std::size_t count);

private:
    Rows rows_;
    std::discrete_distribution<std::size_t> row_;
    std::mt19937_64& engine_;
};

} // namespace eintrain::automatic
