// What a regression learns from.
#pragma once

#include <eintrain/formats/dense.hpp>
#include <eintrain/formats/evaluate.hpp>
#include <eintrain/formats/weights.hpp>

#include <memory>

namespace eintrain {

/// A user's table. It borrows the numbers, unless they are temporaries.
struct Data {
    Points points;
    VectorView values;
    std::vector<Dictionary> dictionaries; ///< one for each input
    VectorView weights;                   ///< of the least-squares problem; empty for 1
};

namespace detail {

/// Throws, naming the row, unless there are `count` weights that are finite and 0 or more.
void check_weights(const VectorView& weights, std::size_t count);

/// The rows of weight above 0. With a seed, a hash of each point shuffles them, so that equal points stay
/// together, and the order in which the rows came does not matter.
std::vector<std::size_t> rows_to_use(const Points& points, const VectorView& weights,
                                     std::optional<std::uint64_t> seed);

} // namespace detail

/// The dictionaries' values at the points, with samples as the last mode. Copies share their numbers.
class Samples {
public:
    /// Rows of weight 0 are left out. With a seed, the others are shuffled, and equal points stay together.
    /// Throws, naming the row, if a number is not finite or a weight is negative.
    explicit Samples(const Data& data, std::optional<std::uint64_t> shuffle_seed = {});

    /// From Ξ(e, n) for each mode (paper B, Eq. 15).
    Samples(Features features, Tensor<double, 1> values, Tensor<double, 1> weights);

    /// The numbers of samples, of modes, and of each mode's functions.
    std::size_t size() const { return values_->size(); }
    std::size_t order() const { return features_->size(); }
    std::vector<std::size_t> dimensions() const;

    /// Ξ(function, sample) of a mode, and the value at each sample. Temporary samples give copies.
    const Tensor<double, 2>& features(std::size_t mode) const& { return features_->at(mode); }
    Tensor<double, 2> features(std::size_t mode) const&& { return features(mode); }
    const Features& features() const& { return *features_; }
    Features features() const&& { return features(); }
    const Vector& values() const& { return *values_; }
    Vector values() const&& { return values(); }

    /// Scaled to a sum of 1.
    const Vector& weights() const& { return *weights_; }
    Vector weights() const&& { return weights(); }

    /// The same points with other values, or other weights.
    Samples with_values(Tensor<double, 1> values) const;
    Samples with_weights(Tensor<double, 1> weights) const;

    /// The first `count` samples.
    Samples first(std::size_t count) const;

    /// Each function divided by its weight. The plain norm of a train on these samples is ‖·‖_ω.
    Samples divided_by(const Weights& omega) &&;

    /// How many samples are left to train on if about this share is held out at the end.
    /// Equal points stay on one side. With fewer than five different points, none is held out.
    std::size_t training_size(double held_out_share) const;

private:
    std::shared_ptr<Features> features_;
    std::shared_ptr<const Tensor<double, 1>> values_;
    std::shared_ptr<const Tensor<double, 1>> weights_;
};

/// The train of rank 1 whose function is the samples' mean value, as nearly as the dictionaries allow.
/// A dictionary that is far from having a constant gives its first function.
TensorTrain constant_fit(const Samples& samples);

} // namespace eintrain
