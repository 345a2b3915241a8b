// error: 'double'
// The message is the compiler's own: a conversion to double would make those to std::complex ambiguous.
#include "prelude.hpp"

void formula(double& value, const Tensor<std::complex<double>, 1>& Z) {
    value = Z(i) * conj(Z(i));
}
