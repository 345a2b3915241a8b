// From any function that is cheap on grids to a tensor train, in one sweep of sampled SVDs.
#pragma once

#include "../../products.hpp"
#include "thresholds.hpp"

namespace eintrain::automatic::blend {

/// Random points at which a function is examined.
class Probes {
public:
    Probes(const Rows& rows, std::mt19937_64& engine)
        : rows_(rows.first(thresholds.probe_rows)),
          row_(rows_.tempered.values().begin(), rows_.tempered.values().end()), engine_(engine) {}

    const std::vector<Law>& laws() const { return rows_.laws; }
    std::size_t inputs() const { return rows_.inputs(); }

    /// Points (input, point): half of them follow the laws, and half are rows, drawn by their weights.
    Matrix draw(std::size_t count);

private:
    Rows rows_;
    std::discrete_distribution<std::size_t> row_;
    std::mt19937_64& engine_;
};

/// The order of the inputs along a train. It keeps those together that interact by more than the tolerance.
std::vector<std::size_t> input_order(const Blend& function, Probes& probes, double tolerance);

struct Distillation {
    double tolerance;               ///< for the root of the mean squared difference
    std::vector<std::size_t> order; ///< of all the inputs; idle ones get no mode
    std::size_t max_size;           ///< of a dictionary
    std::size_t max_rank;
};

StandardTrain distil(const Blend& function, Probes& probes, const Distillation& wanted);

} // namespace eintrain::automatic::blend
