#include "functions.hpp"

#include "../kernels/job.hpp"

#include <algorithm>
#include <limits>

namespace eintrain::detail {
namespace {

/// A reciprocal may meet any factor of its product first. Within half the range of exponents it overflows
/// only with a factor whose own square would.
template <class T>
void reciprocals(const T* in, T* out, Size count) {
    using Real = RealOf<T>;
    constexpr Real most = sizeof(Real) == 4 ? Real{0x1p63} : static_cast<Real>(0x1p511);
    Real extreme = 0;
    for (Size k = 0; k < count; ++k) {
        const Real size = std::max(std::abs(std::real(in[k])), std::abs(std::imag(in[k])));
        extreme =
            ((size > 0) & (size < 1 / most)) | ((size > most) & (size <= std::numeric_limits<Real>::max()))
                ? 1
                : extreme;
        out[k] = T{1} / in[k];
    }
    if (extreme != 0) {
        throw ExtremeDivisor{};
    }
}

} // namespace

void apply_in_vectors(Elementary function, const float* in, float* out, Size count) {
    kernels().single.function(function, in, out, count);
}

void apply_in_vectors(Elementary function, const double* in, double* out, Size count) {
    kernels().full.function(function, in, out, count);
}

void apply_node(const Call& call, const Node& node, const void* in, void* out, Size count) {
    if (node.kind == NodeKind::function) {
        const BoundFunction& function = call.functions[node.argument];
        return function.apply(function.object, in, out, count);
    }
    with_type({call.formula->summary.precision, node.scalar.complex}, [&]<class T>(T /*kind*/) {
        reciprocals(static_cast<const T*>(in), static_cast<T*>(out), count);
    });
}

} // namespace eintrain::detail
