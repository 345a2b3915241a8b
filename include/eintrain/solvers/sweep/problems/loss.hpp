// How far predictions are from values.
#pragma once

#include <eintrain/formats/borrowed.hpp>

#include <functional>

namespace eintrain {

/// √(Σ weights · values²), without overflow or underflow.
double weighted_length(const VectorView& values, const VectorView& weights);

/// How many samples of equal weight these weights are worth: (Σ w)² / Σ w².
double effective_size(const VectorView& weights);

/// √(Σ w (values − predicted)² / Σ w values²), or the numerator's root if the values are all 0.
double relative_error(const VectorView& predicted, const VectorView& values, const VectorView& weights = {});

/// What a regression is scored by. Lower is better. The weights sum to 1.
using Loss =
    std::function<double(const VectorView& predicted, const VectorView& values, const VectorView& weights)>;

/// An update that says which loss it lowers, by a member or through `with_loss`.
template <class U>
concept HasLoss = requires(const U& update, const VectorView& numbers) {
    { update.loss(numbers, numbers, numbers) } -> std::convertible_to<double>;
};

/// See `with_loss`.
template <class U>
struct WithLoss : U {
    Loss loss;
};

/// An update, such as a lambda, with the loss that it lowers. `run` then stops and chooses by that loss.
template <class U>
WithLoss<U> with_loss(U update, Loss loss) {
    return {std::move(update), std::move(loss)};
}

} // namespace eintrain
