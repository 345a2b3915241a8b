// The gauge that lets operator problems reach couplings at any distance.
#pragma once

#include <eintrain/solvers/sweep/problems/operators.hpp>

#include <random>

namespace eintrain {
namespace detail {

/// `count_ways` from both ends, kept from one step to the next.
class ChargeCounts {
public:
    /// In how many ways the sites ahead of a bond complete each of its charges.
    const std::map<int, std::size_t>& ahead_of(const BlockSparse& format, std::size_t bond,
                                               Direction direction);

private:
    BlockSparse format_;
    std::vector<std::map<int, std::size_t>> from_left_;
    std::vector<std::map<int, std::size_t>> from_right_;
};

} // namespace detail

/// Truncates the bond ahead, and then widens it by the directions in which the operator and the fixed trains
/// leave its basis (Dolgov and Savostyanov's AMEn, 2014; Hubig et al.'s subspace expansion, 2015). Where
/// those run out, it takes random ones. The tensor does not change. For one site or two.
struct Expand {
    struct Defaults : ExactTruncation {
        static constexpr double tolerance = 1e-12;
    };
    TruncationWith<Defaults> truncation;
    std::size_t extra = 4;      ///< new directions, and one more for every four that are kept
    std::size_t least_rank = 0; ///< more still, to fill a bond up to this size
    std::mt19937_64 engine{0};  // NOLINT(cert-msc*): results are reproducible
    detail::ChargeCounts counts{};

    template <class F>
        requires F::takes_any_basis
    void operator()(Train<F>& train, Window window, typename F::Unknowns tensor,
                    const OperatorProblem& problem);
};

} // namespace eintrain
