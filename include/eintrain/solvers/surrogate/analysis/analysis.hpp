// What a surrogate says under the laws of its inputs. All but `Distribution` is exact, from the cores.
#pragma once

#include <eintrain/solvers/surrogate/model/model.hpp>

namespace eintrain {

/// Of one output. The indices have an entry for each input, and none if the output is constant.
struct Moments {
    double mean = 0;                 ///< under the laws
    double variance = 0;             ///< 0 if only rounding is left of it
    std::vector<double> sobol_first; ///< the share of the variance that an input has alone
    std::vector<double> sobol_total; ///< and with all its interactions
    double deviation = 0;            ///< the root of the variance, even where that overflows
};

/// One for each output.
std::vector<Moments> moments(const Model& model);

/// The share (input, input) of an output's variance that each pair has together, and neither has alone.
/// The diagonal is 0. Empty if the output is constant.
Tensor<double, 2> sobol_pairs(const Model& model, std::size_t output = 0);

/// The same for each output. For a field, this is much quicker than a call for each.
std::vector<Tensor<double, 2>> all_sobol_pairs(const Model& model);

/// The derivatives (point, output, input).
Tensor<double, 3> gradients(const Model& model, const Points& points);

/// The mean over all but these inputs, as a model of them in the order given.
Model marginal(const Model& model, const std::vector<std::size_t>& kept);

/// An input with a value.
struct Condition {
    std::size_t input; ///< from 0
    double value;      ///< may lie outside the law
};

/// The model of the other inputs, with these held at their values.
Model conditioned(const Model& model, const std::vector<Condition>& conditions);

/// Which random points to take.
struct Draws {
    std::size_t count = 200000; ///< of points
    std::uint64_t seed = 0;     ///< the same one gives the same points
};

/// Points (point, input) that follow the laws.
Tensor<double, 2> draw(const std::vector<Law>& laws, const Draws& draws);

/// The outputs at random points. A probability p has the standard error √(p (1 − p) / count).
class Distribution {
public:
    /// Evaluates the model once, and needs it no longer.
    explicit Distribution(const Model& model, const Draws& draws = {});

    /// The level that the output stays below with that probability.
    double quantile(double probability, std::size_t output = 0) const;

    /// The probability that the output is above the level.
    double exceedance(double level, std::size_t output = 0) const;

private:
    Tensor<double, 1> values(std::size_t output) const;

    std::vector<Output> outputs_;
    std::vector<Tensor<double, 2>> trains_; ///< (train, point) of each basis
};

} // namespace eintrain
