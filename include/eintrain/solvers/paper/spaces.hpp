// The spaces that the methods search, with their limits and starts, and the papers' baseline on a whole
// space.
#pragma once

#include <eintrain/formats/direct_sum.hpp>
#include <eintrain/formats/polynomial_spaces.hpp>
#include <eintrain/formats/weighted.hpp>
#include <eintrain/solvers/sweep/problems/samples.hpp>

namespace eintrain {

/// sup √w |b| for each function b (paper W §6.2). For an unbounded law, w is its density over a normal
/// one fitted to the points, within their range.
Weights default_weights(const Data& data);

/// The papers' baseline: least squares on all products of functions whose degrees are in a range.
/// `{g, g}` is the space W, and `{0, g}` the space S. The solution has least norm.
SparseTrain full_least_squares(const Data& data, const DegreeRange& degrees);

namespace detail {

/// As many as a least-squares step can take in a few seconds.
inline constexpr std::size_t max_unknowns = 6000;

/// Throws past that.
void check_unknowns(std::size_t count);

/// Throws unless a rank or a group size can be used.
void check_rank(std::size_t rank, std::string_view option);

/// The ranks of a dense train, up to `rank`. Throws if a core would have too many unknowns.
std::vector<std::size_t> checked_ranks(const std::vector<std::size_t>& dimensions, std::size_t rank);

/// What the options of the block methods say of their space.
struct BlockSpace {
    std::size_t max_group;
    std::optional<std::size_t> degree;
    std::optional<std::size_t> locality;
    std::uint64_t seed;
};

/// Throws if the dictionaries cannot span the space.
PolynomialSpace checked_space(const Data& data, const BlockSpace& space);

/// The same samples with a last mode whose functions are all 1 (paper B, Eq. 28).
Samples with_shadow_mode(const Samples& samples);

/// A random start, scaled to a thousandth of the values.
BlockTrain small_start(BlockTrain train, const Samples& samples);

/// The same for each degree of a space, up to `degree`.
DirectSum small_start(const PolynomialSpace& space, std::size_t degree, const Samples& samples);

/// The user's start, or else the constant fit with their weights or the default ones (paper W §5.2).
template <std::derived_from<WeightedFormat> F>
Train<F> sparse_start(const std::optional<Train<F>>& start, const std::optional<Weights>& omega,
                      const Data& data, const Samples& samples) {
    if (start && omega) {
        fail("a start brings its own weights, so omega cannot be given with it");
    }
    return start ? *start : with_weights<F>(constant_fit(samples), omega ? *omega : default_weights(data));
}

} // namespace detail
} // namespace eintrain
