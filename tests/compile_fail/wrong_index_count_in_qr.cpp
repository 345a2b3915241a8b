// error: eintrain: the number of indices differs from the tensor's order
#include "prelude.hpp"

void formula(const Tensor<double, 3>& core) {
    auto [Q, R] = qr(core(l, r), l | r);
}
