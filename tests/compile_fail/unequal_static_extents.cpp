// error: eintrain: an index has unequal static extents
// shows: tags::k
#include "prelude.hpp"

void formula(Matrix& C, const FixedTensor<double, 2, 3>& A) {
    C(i, j) = A(i, k) * A(k, j);
}
