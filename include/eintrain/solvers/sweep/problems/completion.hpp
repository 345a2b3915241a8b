// Completion of a tensor from some of its entries, as a regression that every method takes.
#pragma once

#include <eintrain/formats/direct_sum.hpp>
#include <eintrain/solvers/sweep/problems/samples.hpp>

namespace eintrain {

/// The positions of a mode become points, with the polynomials that are orthonormal on them as its
/// dictionary. That changes no rank, and lets the methods start from the constant.
class Completion {
public:
    /// `positions` has a row for each known entry, and counts from 0. It copies the numbers.
    /// Throws, naming the row, if a position is not one of the tensor.
    Completion(const std::vector<std::size_t>& dimensions, const Points& positions, const VectorView& values);

    /// What to fit. It borrows from this object.
    Data data() const& { return {positions_, values_, dictionaries_}; }
    Data data() const&& = delete;

    /// The tensor that a fit to `data()` stands for.
    template <class Model>
        requires requires(const Model& fitted) { to_dense(fitted); }
    TensorTrain tensor(const Model& fitted) const {
        return at_positions(to_dense(fitted));
    }

private:
    TensorTrain at_positions(const TensorTrain& fitted) const;

    Tensor<double, 2> positions_;
    Vector values_;
    std::vector<Dictionary> dictionaries_;
};

} // namespace eintrain
