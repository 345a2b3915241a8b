// error: eintrain: an index occurs once and is not kept
// shows: tags::q
#include "prelude.hpp"

void formula(double& value, const Vector& x) {
    value = x(i) * x(i) * x(q);
}
