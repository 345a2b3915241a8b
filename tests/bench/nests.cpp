// The formulas of a regression at static ranks, against unrolled SIMD loops and against our own kernels.
#include "harness.hpp"
#include "unrolled.hpp"

using namespace eintrain;
using namespace eintrain::indices;

namespace {

/// What the notation may spend on a call: checking the extents, and that nothing overlaps.
constexpr double allowance = 10e-9;

template <int R, int D>
void compare(int samples, bench::Report& report) {
    const FixedTensor<double, R, dynamic> left = bench::random_tensor(R, samples).array();
    const FixedTensor<double, D, dynamic> phi = bench::random_tensor(D, samples).array();
    const FixedTensor<double, D, dynamic> psi = bench::random_tensor(D, samples).array();
    const FixedTensor<double, R, dynamic> right = bench::random_tensor(R, samples).array();
    const FixedTensor<double, R, D, R> core = bench::random_tensor(R, D, R).array();
    const FixedTensor<double, R, D, D, R> window = bench::random_tensor(R, D, D, R).array();
    const Tensor<double, 1> values = bench::random_tensor(samples);
    const Tensor<double, 1> fitted = bench::random_tensor(samples);
    const bench::Unrolled<R, D> loops{samples, left.data(), phi.data(), right.data()};
    FixedTensor<double, R, dynamic> next;
    FixedTensor<double, R, D, R> sums;
    Tensor<double, 1> predicted;

    fmt::print("{:4} {:3} {:6}", R, D, samples);
    const auto add = [&](const char* name, auto& result, const auto& ours, const auto& theirs) {
        const double our_time = bench::seconds([&] { ours(), bench::touch(result.data()); }, 0.01);
        const auto expected = result;
        const double their_time = bench::seconds([&] { theirs(), bench::touch(result.data()); }, 0.01);
        bench::require_equal(expected.values(), result.values());
        report.add("all six, our time over the loop's", our_time / (their_time + allowance));
        fmt::print(" {:9.0f} {:4.2f}", our_time * 1e9, report.add(name, our_time / (their_time + allowance)));
    };
    add(
        "stack update", next, [&] { next(r, n) = left(l, n) * phi(e, n) * core(l, e, r); },
        [&] { loops.template stack<true>(next.data(), core.data()); });
    add(
        "right stack", next, [&] { next(l, n) = core(l, e, r) * right(r, n) * phi(e, n); },
        [&] { loops.template stack<false>(next.data(), core.data()); });
    add(
        "prediction", predicted, [&] { predicted(n) = right(r, n) * left(l, n) * core(l, e, r) * phi(e, n); },
        [&] { loops.template predict<false>(predicted.data(), core.data(), nullptr); });
    add(
        "two-site", predicted,
        [&] { predicted(n) = left(l, n) * phi(e, n) * window(l, e, f, r) * psi(f, n) * right(r, n); },
        [&] { loops.template predict<true>(predicted.data(), window.data(), psi.data()); });
    add(
        "right-hand side", sums, [&] { sums(l, e, r) = left(l, n) * values(n) * phi(e, n) * right(r, n); },
        [&] { loops.template project<false>(sums.data(), values.data(), nullptr); });
    add(
        "gradient", sums,
        [&] { sums(l, e, r) = (fitted(n) - values(n)) * phi(e, n) * right(r, n) * left(l, n); },
        [&] { loops.template project<true>(sums.data(), fitted.data(), values.data()); });
    fmt::print("\n");
}

template <int R, int D>
void compare(bench::Report& report) {
    for (const int samples : {16, 45, 100, 500, 4099, 100000}) {
        compare<R, D>(samples, report);
    }
}

} // namespace

int main() {
    bench::Report report("Static ranks");
    fmt::print("rank dim samples; ns and time over the loop's: stack, right stack, prediction, two-site, "
               "right-hand side, gradient\n");
    compare<1, 6>(report);
    compare<2, 3>(report);
    compare<3, 5>(report);
    compare<4, 3>(report);
    compare<5, 4>(report);
    compare<8, 6>(report);
    report.print();
}
