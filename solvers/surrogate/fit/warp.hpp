// A rising change of one variable, under which a function may be closer to a polynomial.
#pragma once

#include <algorithm>
#include <cmath>

namespace eintrain::automatic {

/// A Box-Cox power of the distance from a pole outside [low, high]. The distances of the two ends have the
/// ratio exp(2 · bend). At power 0 it is a logarithm onto [−1, 1]; at bend 0 it is linear.
struct Warp {
    double low = -1;
    double high = 1;
    double bend = 0;
    double power = 0;

    /// The bend that puts the pole at 0, for a range of one sign.
    double bend_of_logarithm() const { return std::log(high / low) / 2; }

    double operator()(double x) const {
        const double u = logarithm(x);
        return power * bend == 0 ? u : std::expm1(power * bend * u) / (power * bend);
    }

    double log_slope(double x) const {
        const double at_unit_distance = bend == 0 ? 1 : std::sinh(bend) / bend;
        return std::log(2 * at_unit_distance / (high - low)) + (power - 1) * bend * logarithm(x);
    }

    /// Takes any number. Beyond the warp's own range, the result is the pole or infinite.
    double inverse(double t) const {
        const double rate = power * bend;
        return exponential(rate == 0 ? t : std::log1p(std::max(rate * t, -1.0)) / rate);
    }

private:
    double logarithm(double x) const {
        const double above = (x - low) / (high - low);
        const double below = (high - x) / (high - low);
        if (std::abs(bend) < 0.5) {
            return bend == 0 ? above - below
                             : std::log1p(std::expm1(-bend) * below + std::expm1(bend) * above) / bend;
        }
        return std::log(std::exp(-bend) * below + std::exp(bend) * above) / bend;
    }

    double exponential(double u) const {
        return low +
               (high - low) * (bend == 0 ? (u + 1) / 2 : std::expm1(bend * (u + 1)) / std::expm1(2 * bend));
    }
};

} // namespace eintrain::automatic
