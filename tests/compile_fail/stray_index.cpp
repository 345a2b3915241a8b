// error: eintrain: an index occurs once and is not kept
// shows: tags::q
#include "prelude.hpp"

void formula(Vector& y, const Matrix& A) {
    y(i) = A(i, q);
}
