// Twenty different contractions. `./dev bench` times the compilation of this file against that of one
// that only includes xtensor.
#include <eintrain/dsl.hpp>

using namespace eintrain::indices;
using eintrain::Tensor;

struct Tensors {
    Tensor<double, 1> u, v, w;
    Tensor<double, 2> a, b, c, left, phi, right;
    Tensor<double, 3> core, other, block;
    Tensor<double, 4> site, pair, window;
    Tensor<double, 6> gram;
    eintrain::FixedTensor<double, 3, 3> small, rotation, turned;
};

double contract_all(Tensors& t) {
    t.c(i, k) = t.a(i, j) * t.b(j, k);
    t.u(i) = t.a(i, j) * t.v(j);
    t.c(i, j) += 2.0 * t.b(j, i) - t.u(i) * t.v(j);
    t.u(i) = t.a(i, i);
    t.c(i, l) = t.a(i, j) * t.b(j, k) * t.c(k, l);
    t.c(r, n) = t.left(l, n) * t.phi(e, n) * t.core(l, e, r);
    t.c(l, n) = t.core(l, e, r) * t.phi(e, n) * t.right(r, n);
    t.c(n, l * e * r) = t.left(l, n) * t.phi(e, n) * t.right(r, n);
    t.c(l, r) = t.core(l, at(2), r);
    t.u(n) = t.left(l, n) * t.phi(e, n) * t.right(r, n) * t.core(l, e, r);
    t.block(l, e, r) = t.left(l, n) * t.phi(e, n) * t.right(r, n) * t.w(n) * (t.u(n) - t.v(n));
    t.gram(l, e, r, a, b, c) =
        t.left(l, n) * t.phi(e, n) * t.right(r, n) * t.left(a, n) * t.phi(b, n) * t.right(c, n);
    t.c(r, s) = t.a(l, a) * t.core(l, e, r) * t.other(a, e, s);
    t.block(s, v, r) = t.block(a, u, l) * t.core(l, e, r) * t.site(u, f, e, v) * t.other(a, f, s);
    t.window(l, e, f, r) = t.core(l, e, m) * t.other(m, f, r);
    t.pair(a, g, h, s) =
        t.block(a, u, l) * t.window(l, e, f, r) * t.site(u, g, e, v) * t.site(v, h, f, w) * t.block(s, w, r);
    t.pair(a, b, c, d) = t.site(a, e, b, f) * t.window(d, f, c, e);
    t.w(i) = exp(-t.u(i)) / sum(j, t.a(i, j));
    t.turned(a, b) = t.rotation(a, i) * t.small(i, j) * t.rotation(b, j);
    return t.u(i) * t.a(i, j) * t.v(j);
}
