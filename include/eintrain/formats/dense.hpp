// The plain tensor train.
#pragma once

#include <eintrain/formats/train.hpp>

#include <cstdint>

namespace eintrain {

/// Dense cores, made orthogonal by QR. Its bonds carry no data.
struct Dense {
    using Core = Tensor<double, 3>;
    using Unknowns = Core;
    struct Bond {};

    static constexpr bool takes_any_basis = true;
    static constexpr bool can_round = true;

    /// The members of a `TrainFormat`.
    static Bond start(Direction /*direction*/) { return {}; }
    static void check(std::size_t /*site*/, std::size_t /*order*/, const Core& /*core*/, Bond /*left*/,
                      Bond /*right*/) {}
    static Qc<Core, Tensor<double, 2>> orthogonalise(const Core& core, Bond behind, std::size_t site);
    static Bond bond_after(const Core& /*core*/, Bond /*behind*/, std::size_t /*site*/,
                           Direction /*direction*/) {
        return {};
    }
    static Core blank(Window /*window*/, const Core::Shape& shape, Bond /*left*/, Bond /*right*/) {
        return Core(shape);
    }
};

/// A dense train.
using TensorTrain = Train<Dense>;
extern template class Train<Dense>;

/// A tensor of any order.
using FullTensor = AnyOrder<double>;

/// The largest ranks, none above `limit`, that a tensor of these dimensions can have.
std::vector<std::size_t> full_ranks(const std::vector<std::size_t>& dimensions, std::size_t limit);

/// Normal entries, scaled so that the tensor's norm is near 1. There is one rank fewer than dimensions.
TensorTrain random_train(const std::vector<std::size_t>& dimensions, const std::vector<std::size_t>& ranks,
                         std::uint64_t seed);

/// The train of rank 1 whose only entry that is not zero is the first: a constant function.
TensorTrain constant_train(const std::vector<std::size_t>& dimensions, double value);

/// The same tensor with other dimensions: each mode is cut, or padded with zeros.
TensorTrain resized(const TensorTrain& train, const std::vector<std::size_t>& dimensions);

/// Each mode cut after its last slice that is needed, where the slices cut from a mode have a norm within
/// `tolerance`.
TensorTrain trimmed(TensorTrain train, double tolerance);

/// The same tensor with its modes in the opposite order.
TensorTrain reversed(const TensorTrain& train);

/// The TT-SVD. The tolerance bounds the relative error of the whole tensor.
TensorTrain tt_svd(const FullTensor& tensor, const Truncation& truncation = {});

namespace detail {

/// The rounding of the TT-SVD, with one relative tolerance for each step. It orthogonalises no core
/// beforehand.
TensorTrain round_by_projection(const TensorTrain& train, const std::vector<std::size_t>& max_ranks,
                                double tolerance);

} // namespace detail

/// The same tensor with dense cores.
template <class F>
TensorTrain to_dense(const Train<F>& train) {
    using namespace indices;
    std::vector<Tensor<double, 3>> cores(train.order());
    for (std::size_t site = 0; site < train.order(); ++site) {
        cores[site](l, e, r) = train.core(site)(l, e, r);
    }
    return TensorTrain(std::move(cores));
}

} // namespace eintrain
