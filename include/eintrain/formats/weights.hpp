// Weight sequences, weighted norms and best n-term approximation (paper W §1.1 and §2).
#pragma once

#include <eintrain/formats/dictionary.hpp>

#include <optional>

namespace eintrain {

/// A product sequence: the weight of a multi-index is the product of one weight for each mode.
class Weights {
public:
    /// Throws, naming the mode, if a weight is not positive and finite.
    explicit Weights(std::vector<Tensor<double, 1>> modes = {});

    /// A user's own sequence `weight(mode, position)`.
    Weights(const std::vector<std::size_t>& dimensions,
            const std::function<double(std::size_t, std::size_t)>& weight);

    /// (1 + j)^power at position j.
    static Weights polynomial(const std::vector<std::size_t>& dimensions, double power);

    /// base^j at position j.
    static Weights exponential(const std::vector<std::size_t>& dimensions, double base);

    /// The largest value of √w |b| for each function b, over the support of its law (§6.2).
    /// `sample_weight(mode, x)` is w, by default 1. An unbounded law needs one that decays.
    static Weights sup_norm(const std::vector<Dictionary>& dictionaries,
                            const std::function<double(std::size_t, double)>& sample_weight = {});

    /// The number of modes, and the weights of one.
    std::size_t order() const { return modes_.size(); }
    const Tensor<double, 1>& operator[](std::size_t mode) const { return modes_.at(mode); }

    /// The weight of a multi-index.
    double operator()(std::span<const std::size_t> position) const;

private:
    std::vector<Tensor<double, 1>> modes_;
};

/// ‖ω v‖ in ℓᵖ, for 0 < p ≤ ∞. For p = 0 it is the sum of ω² over the entries that are not zero.
double weighted_norm(std::span<const double> values, std::span<const double> weights, double p);

/// The norms of Lemma 2.1: the error is in ℓᵖ with weights α, and the sequence in ℓ^q with weights ω.
struct StechkinNorms {
    double p = 2;
    double q = 1;
    std::span<const double> alpha; ///< empty for 1
};

/// What `best_terms` finds.
struct BestTerms {
    std::vector<std::size_t> kept; ///< positions, the most important first
    double error;
    double bound; ///< of Lemma 2.1; the error is never larger
};

/// The best weighted n-term truncation: the `count` largest entries of σ|v|, where αᵖ = σ^(p−q) ω^q.
BestTerms best_terms(std::span<const double> values, std::span<const double> weights, std::size_t count,
                     const StechkinNorms& norms = {});

/// Which products of functions span a space.
struct DegreeRange {
    std::size_t least = 0;
    std::optional<std::size_t> most; ///< of the total degree; empty for the whole product space
};

/// The variation constant K of paper B, Eq. 17, for orthonormal dictionaries with these sup norms. It is
/// exact if the functions of a mode all peak at one point, as Legendre's do, and an upper bound otherwise.
double variation_constant(const Weights& sup_norms, const DegreeRange& degrees = {});

} // namespace eintrain
