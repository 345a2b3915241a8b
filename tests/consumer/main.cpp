#include <eintrain/dsl.hpp>

int main() {
    using namespace eintrain::indices;
    const eintrain::Tensor<double, 2> left({4, 1001}, 0.5);
    const eintrain::Tensor<double, 3> core({4, 4, 3}, 2.0);
    eintrain::Tensor<double, 2> next;
    next(r, n) = left(l, n) * left(e, n) * core(l, e, r);
    return next.extent(1) == 1001 && norm(next(r, n) - 8) == 0 ? 0 : 1;
}
