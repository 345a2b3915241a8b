// The control, which must compile: it shows that the others fail by their own fault.
#include "prelude.hpp"

void formula(Vector& y, const Matrix& A, const xt::xtensor<double, 1>& array) {
    y(i) = A(i, j) * view(xt::eval(array + array))(j) + A(at(0), i);
}
