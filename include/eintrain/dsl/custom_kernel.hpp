// A kernel of your own, for the matrix products that plans come down to.
#pragma once

#include <eintrain/dsl/view.hpp>

#include <functional>
#include <memory>

namespace eintrain {

/// `out(i, k) = alpha * left(i, j) * right(j, k)`, or `+=`. The result overlaps neither input.
struct MatrixProduct {
    Strided<double, 2> out;
    Strided<const double, 2> left;
    Strided<const double, 2> right;
    double alpha;
    bool accumulate;
};

/// While it lives, the plans of its thread offer it their products of `double` matrices. Of several, the
/// newest is asked. Formulas so small that they run in a nest of their own have no plan.
class CustomKernel {
public:
    /// Asked when a formula is planned. The product has its extents and strides, and no addresses yet.
    using Rule = std::function<bool(const MatrixProduct&)>;
    /// May be called from several threads at once.
    using Body = std::function<void(const MatrixProduct&)>;

    /// `run` gets the products that `suits` accepts. Destroy it on the thread that made it.
    CustomKernel(Rule suits, Body run);
    CustomKernel(const CustomKernel&) = delete;
    CustomKernel& operator=(const CustomKernel&) = delete;
    ~CustomKernel();

private:
    std::size_t number_;
};

} // namespace eintrain
