// Networks of ALS and DMRG, and two threads against one. `peers.py` reads this output, and adds opt_einsum.
#include "harness.hpp"

using namespace eintrain::indices;
using bench::random_tensor;
using eintrain::Tensor;

namespace {

/// Prints a case as einsum's subscripts, which it takes from the plan of the formula that it times.
void time_network(int rank, const auto& target, const auto& expression) {
    const double time = bench::seconds([&] { target = expression; }, 0.1);
    const eintrain::Explanation plan = explain(target, expression);
    std::vector<std::string> terms;
    for (std::size_t open = 0; (open = plan.formula.find('(', open + 1)) != std::string::npos;) {
        std::erase(terms.emplace_back(plan.formula.substr(open + 1, plan.formula.find(')', open) - open - 1)),
                   ',');
    }
    std::string operands;
    for (const std::string& term : std::span(terms).subspan(1)) {
        operands += (operands.empty() ? "" : ",") + term;
    }
    std::string extents = plan.extents;
    std::erase(extents, ' ');
    fmt::print("network {}->{} {} {:.4g} {}  {:.1f} GFLOP/s\n", operands, terms[0], extents, time, rank,
               plan.flops / time * 1e-9);
}

/// A train of this rank and dimension 4, and an operator of rank 5.
void time_networks(int rank) {
    const int modes = 4;
    const int links = 5;
    const int samples = 1000;
    const auto core = random_tensor(rank, modes, rank);
    const auto other = random_tensor(rank, modes, rank);
    const auto window = random_tensor(rank, modes, modes, rank);
    const auto site = random_tensor(links, modes, modes, links);
    const auto left = random_tensor(rank, links, rank);
    const auto right = random_tensor(rank, links, rank);
    const auto overlap = random_tensor(rank, rank);
    const auto before = random_tensor(rank, samples);
    const auto after = random_tensor(rank, samples);
    const auto phi = random_tensor(modes, samples);
    Tensor<double, 0> number;
    Tensor<double, 2> matrix;
    Tensor<double, 3> block;
    Tensor<double, 4> pair;
    time_network(rank, matrix(r, s), overlap(l, a) * core(l, e, r) * other(a, e, s));
    time_network(rank, matrix(r, n), before(l, n) * phi(e, n) * core(l, e, r));
    time_network(rank, block(s, v, r), left(a, u, l) * core(l, e, r) * site(u, f, e, v) * other(a, f, s));
    time_network(rank, block(a, f, s), left(a, u, l) * core(l, e, r) * site(u, f, e, v) * right(s, v, r));
    time_network(rank, pair(a, g, h, s),
                 left(a, u, l) * window(l, e, f, r) * site(u, g, e, v) * site(v, h, f, w) * right(s, w, r));
    time_network(rank, pair(a, g, h, s),
                 left(a, u, l) * core(l, e, m) * other(m, f, r) * site(u, g, e, v) * site(v, h, f, w) *
                     right(s, w, r));
    time_network(rank, block(a, f, s),
                 before(l, n) * phi(e, n) * after(r, n) * core(l, e, r) * before(a, n) * phi(f, n) *
                     after(s, n));
    time_network(rank, number(),
                 left(a, u, l) * core(l, e, m) * other(m, f, r) * site(u, g, e, v) * site(v, h, f, w) *
                     core(a, g, b) * other(b, h, s) * right(s, w, r));
}

void compare_threads(bench::Report& report, const char* name, const auto& work) {
    const double one = bench::seconds(work, 0.5);
    eintrain::set_threads(2);
    const double two = bench::seconds(work, 0.5);
    eintrain::set_threads(1);
    fmt::print("{:24} {:.2f}×\n", name, report.add("two threads against one", one / two));
}

void compare_threads(bench::Report& report) {
    const auto square = random_tensor(1000, 1000);
    const auto block = random_tensor(36, 36, 36, 36);
    const auto stack = random_tensor(12, 50000);
    const auto phi = random_tensor(8, 50000);
    const auto core = random_tensor(12, 8, 12);
    const auto state = random_tensor(256, 4, 256);
    const auto border = random_tensor(256, 5, 256);
    const auto site = random_tensor(5, 4, 4, 5);
    Tensor<double, 2> matrix;
    Tensor<double, 3> image;
    Tensor<double, 4> pair;
    Tensor<double, 6> gram;
    compare_threads(report, "matrix product", [&] { matrix(i, k) = square(i, j) * square(j, k); });
    compare_threads(report, "scattered pair",
                    [&] { pair(a, b, c, d) = block(a, e, b, f) * block(d, f, c, e); });
    compare_threads(report, "stack update", [&] { matrix(r, n) = stack(l, n) * phi(e, n) * core(l, e, r); });
    compare_threads(report, "Gram matrix", [&] {
        gram(l, e, r, a, b, c) =
            stack(l, n) * phi(e, n) * stack(r, n) * stack(a, n) * phi(b, n) * stack(c, n);
    });
    compare_threads(report, "DMRG step", [&] {
        image(a, f, s) = border(a, u, l) * state(l, e, r) * site(u, f, e, v) * border(s, v, r);
    });
}

} // namespace

int main() {
    bench::Report report("Networks: subscripts, extents, our seconds, rank");
    for (const int rank : {4, 8, 16, 32, 64, 128, 256}) {
        time_networks(rank);
    }
    compare_threads(report);
    report.print();
}
