// error: eintrain: this xtensor expression has no strides
// shows: xt::eval
#include "prelude.hpp"

void formula(Vector& y, const xt::xtensor<double, 1>& array) {
    y(i) = view(array + array)(i);
}
