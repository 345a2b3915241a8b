// error: eintrain: an index occurs once and is not kept
// shows: tags::e
#include "prelude.hpp"

void formula(const Tensor<double, 3>& core) {
    auto [Q, R] = qr(core(l, e, r), l | r);
}
