// The numbers that the kernel route learns, and the prior that keeps few rows from overfitting them.
#pragma once

#include "../../rows.hpp"
#include "thresholds.hpp"

namespace eintrain::automatic::kernel {

/// What a hyperparameter changes.
enum class Role : unsigned char {
    // log ω⁻² of degree j is the sum of these parameters, each times the profile beside it.
    level,       ///< 1
    decay,       ///< j − 1
    factorial,   ///< −log j!
    algebraic,   ///< −log j
    scale,       ///< j: a length scale
    parity,      ///< ±½
    single,      ///< 1 at one degree
    interaction, ///< 1, in the product alone
    main_effect, ///< 1, outside the product alone

    constant,  ///< the variance of the mean
    noise,     ///< the logarithm of its variance
    weighting, ///< the power of a row's weight that its noise falls with
    link_bend,
    link_power,
    bend,
    direction
};

inline constexpr std::size_t all_inputs = unlimited;

struct Hyperparameter {
    Role role;
    std::size_t coordinate = all_inputs;
    std::size_t index = 0; ///< the degree of `single`, or the input of `direction`
    double value = 0;
    double mean = 0;
    double variance = 1;

    /// The members of a family share a heavy-tailed prior, whose width is learned from them all.
    std::optional<std::size_t> family;

    /// Its factor in the logarithm of a variance of that degree, inside the product or outside.
    double profile(std::size_t degree, bool joint) const;

    /// The longest step that a quadratic model of the cost is trusted for.
    double stride() const;
};

class Hyperparameters {
public:
    std::vector<Hyperparameter> all;

    /// One with a normal prior, at its mean.
    void add(Role role, Prior prior, std::size_t coordinate = all_inputs, std::size_t index = 0);

    /// Starts a family whose width is expected to be about `deviation`. `join` adds to the latest one.
    void start_family(double deviation);
    void join(Role role, std::size_t coordinate, std::size_t index = 0, double value = 0);

    /// The first one of a role, if there is any.
    Hyperparameter* find(Role role);

    /// −log of the prior density, without its constant.
    double cost() const;

    /// Learns the families' widths, given the posterior variances of some of their members.
    void update_priors(const std::vector<std::size_t>& members, const Vector& uncertainty);

private:
    struct Family {
        double expected;
        double variance;
    };
    std::vector<Family> families_;
};

} // namespace eintrain::automatic::kernel
