// error: eintrain: the target of an assignment is const
#include "prelude.hpp"

void formula(const Vector& y, const Vector& x) {
    y(i) = 2 * x(i);
}
