// error: eintrain: the target of an assignment is const
#include "prelude.hpp"

void formula(const xt::xtensor<double, 1>& array, const Vector& x) {
    view(array)(i) += x(i);
}
