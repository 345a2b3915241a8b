// error: eintrain: the number of indices differs from the tensor's order
#include "prelude.hpp"

void formula(Vector& y, const Matrix& A) {
    y(i, j) = A(i, j);
}
