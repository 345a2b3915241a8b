// error: eintrain: a bare integer is not an index
#include "prelude.hpp"

void formula(Vector& y, const Matrix& A, int row) {
    y(j) = A(row, j);
}
