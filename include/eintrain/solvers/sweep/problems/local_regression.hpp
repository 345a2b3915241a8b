// The least-squares problem of one window (paper B, Eq. 16):
// Φ(n; l, e, r) = left(l, n) phi(e, n) right(r, n).
#pragma once

#include <eintrain/formats/train.hpp>
#include <eintrain/solvers/sweep/problems/loss.hpp>

namespace eintrain {

/// What every local problem has: its window, and the way between a flat vector and a tensor.
template <class Unknowns>
class LocalUnknowns {
public:
    LocalUnknowns(Window window, Unknowns contents) : window_(window), contents_(std::move(contents)) {}

    Window window() const { return window_; }
    std::size_t size() const { return contents_.size(); }

    /// The window's tensor before the update, and its unknowns.
    const Unknowns& contents() const { return contents_; }
    Vector start() const { return flattened(contents_); }

    /// The window's tensor with these unknowns.
    Unknowns tensor(const Vector& unknowns) const {
        Unknowns filled = contents_;
        std::ranges::copy(checked(unknowns).values(), filled.data());
        return filled;
    }

    /// Where an unknown stands in the window's tensor.
    std::vector<std::array<std::size_t, 3>> positions(const std::vector<std::size_t>& unknowns) const {
        std::vector<std::array<std::size_t, 3>> places(unknowns.size());
        if constexpr (Unknowns::storage == Storage::dense) {
            std::ranges::transform(unknowns, places.begin(), [shape = contents_.shape()](std::size_t k) {
                return std::array{k / (shape[1] * shape[2]), k / shape[2] % shape[1], k % shape[2]};
            });
        } else {
            std::ranges::transform(unknowns, places.begin(), [entries = contents_.entries()](std::size_t k) {
                return entries.at(k).position;
            });
        }
        return places;
    }

    /// The unknowns of a tensor that is stored like the window's.
    static Vector flattened(const Unknowns& tensor) {
        Vector unknowns({tensor.size()});
        std::ranges::copy(tensor.values(), unknowns.data());
        return unknowns;
    }

protected:
    const Vector& checked(const Vector& unknowns) const {
        if (unknowns.size() != size()) {
            detail::fail("this local problem has {} unknowns, not {}", size(), unknowns.size());
        }
        return unknowns;
    }

private:
    Window window_;
    Unknowns contents_;
};

/// The numbers of each sample of a window, with samples as the last mode. Mostly views of the stacks.
struct WindowSamples {
    MatrixView left;
    MatrixView phi;
    MatrixView right;
    VectorView values;
    VectorView weights;

    /// A run of the samples, any of them, or all with other weights.
    WindowSamples slice(std::size_t first, std::size_t count) const;
    WindowSamples pick(const std::vector<std::size_t>& samples) const;
    WindowSamples reweighted(Vector new_weights) const;
};

/// A Gram matrix with its errors, which add up.
struct ApproximateGram {
    Tensor<double, 2> matrix;
    double precision = 1e-14; ///< of its entries, relative to its diagonal
    double distortion = 0;    ///< of xᵀ G x, relative to itself
};

/// Minimise Σ weights · (Φ x − values)². It reads the problem's stacks, so it lasts for one step.
template <class Unknowns>
class LocalRegression : public LocalUnknowns<Unknowns> {
public:
    LocalRegression(LocalUnknowns<Unknowns> unknowns, WindowSamples samples)
        : LocalUnknowns<Unknowns>(std::move(unknowns)), samples_(std::move(samples)) {}

    /// How many samples there are, their values and their weights.
    std::size_t samples() const { return samples_.values.extent(0); }
    const VectorView& values() const { return samples_.values; }
    const VectorView& weights() const { return samples_.weights; }

    /// Φ x
    Vector apply(const Vector& unknowns) const;

    /// Φᵀ diag(weights) v
    Vector adjoint(const VectorView& per_sample) const;

    /// values − Φ x
    Vector residual(const Vector& unknowns) const;

    /// Φᵀ diag(weights) Φ, and Φᵀ diag(weights) values
    Tensor<double, 2> gram() const;
    Vector right_side() const { return adjoint(values()); }

    /// The Gram matrix to about six digits, which is two to four times cheaper on many samples.
    ApproximateGram approximate_gram() const;

    /// Φ(unknown, sample) times the roots of the weights. Its size grows with both.
    Tensor<double, 2> design() const;

    /// The same problem on `count` samples from `first` on, on any samples, or with other weights.
    LocalRegression subset(std::size_t first, std::size_t count) const {
        return {*this, samples_.slice(first, count)};
    }
    LocalRegression subset(const std::vector<std::size_t>& chosen) const {
        return {*this, samples_.pick(chosen)};
    }
    LocalRegression reweighted(Vector weights) const {
        return {*this, samples_.reweighted(std::move(weights))};
    }

    /// The problem in which all but these unknowns are 0. They keep the order given.
    LocalRegression<BlockTensor<double, 3>> restricted(const std::vector<std::size_t>& unknowns) const;

private:
    WindowSamples samples_;
};

extern template class LocalRegression<Tensor<double, 3>>;
extern template class LocalRegression<BlockTensor<double, 3>>;

} // namespace eintrain
