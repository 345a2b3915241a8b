// error: eintrain: a complex value cannot be assigned to a real target
#include "prelude.hpp"

void formula(Vector& y, const Tensor<std::complex<double>, 1>& Z) {
    y(i) = Z(i);
}
