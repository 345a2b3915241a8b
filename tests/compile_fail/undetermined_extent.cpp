// error: eintrain: nothing determines the extent of an index
// shows: tags::j
#include "prelude.hpp"

void formula(Matrix& A, const Vector& x) {
    A(i, j) = x(i);
}
