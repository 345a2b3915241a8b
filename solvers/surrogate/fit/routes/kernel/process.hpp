// A Gaussian process, which is the fit of least ‖·‖_ω, with ω and its frame learned by Newton's method on the
// evidence.
#pragma once

#include "../route.hpp"
#include "evidence.hpp"

namespace eintrain::automatic::kernel {

class Process {
public:
    /// Starts with one length scale for each input, and with the logarithm of the values if so asked.
    Process(const Rows& rows, bool logarithm);

    /// Each of these gives the model more freedom.
    void free_degrees();
    void free_link();
    void free_warps(); ///< of the inputs, and the link
    void add_ridge(const Rows& rows);

    /// Takes at most so many steps. The rows may be more than last time.
    void learn(const Rows& rows, std::size_t steps, Progress& progress);

    /// −log of the posterior density after `learn`.
    double cost() const { return cost_; }

    /// The fit that `learn` ended with.
    const Candidate& candidate() const { return *candidate_; }

    /// The fit to more rows than can be learned from, with the same hyperparameters.
    Candidate extended(const Rows& rows) const;

private:
    void cover(const Rows& rows);
    std::optional<Evidence> evaluate(const Rows& rows, const Hyperparameters& parameters) const {
        return evidence_of(rows, frame_, parameters, sizes_, resolution_);
    }

    /// Tries damped steps until one lowers the cost, and returns by how much.
    double take_step(const Rows& rows, const Newton& newton, Evidence& state, double& trust);
    Candidate conclude(const Rows& rows, const Evidence& state, const Vector& precision) const;

    Frame frame_;
    Hyperparameters parameters_;
    std::vector<std::size_t> sizes_; ///< of each coordinate's dictionary
    double resolution_ = 0;          ///< functions of less variance are left out
    double cost_ = 0;

    Matrix gradients_; ///< (input, row) of the fitted function
    std::optional<Candidate> candidate_;
};

} // namespace eintrain::automatic::kernel
