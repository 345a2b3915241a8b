// error: eintrain: a tensor in a formula needs its indices
#include "prelude.hpp"

void formula(Vector& y, const Vector& x, const xt::xtensor<double, 1>& array) {
    y(i) = x(i) * array;
}
