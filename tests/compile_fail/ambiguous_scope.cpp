// error: eintrain: an index that is summed outside a bracket is missing from one of the bracket's terms
// shows: write sum(
#include "prelude.hpp"

void formula(Vector& y, const Matrix& A, const Vector& x) {
    y(i) = (A(i, j) + x(i)) * x(j);
}
