// The formulas of a regression, against chunked Khatri-Rao products with BLAS.
#include "blas.hpp"

using namespace eintrain::indices;
using bench::seconds;
using eintrain::Tensor;

namespace {

struct Case {
    int rank;
    int dimension;
    int samples;
    Tensor<double, 2> left = bench::random_tensor(rank, samples);
    Tensor<double, 2> phi = bench::random_tensor(dimension, samples);
    Tensor<double, 2> right = bench::random_tensor(rank, samples);
    Tensor<double, 3> core = bench::random_tensor(rank, dimension, rank);
    Tensor<double, 1> values = bench::random_tensor(samples);

    double flops() const { return 2.0 * rank * dimension * rank * samples; }

    /// The time of `body(first, count)` over all samples, at its best chunk size.
    double best_chunked(std::initializer_list<int> chunks, const auto& body) const {
        double best = 1e9;
        for (const int chunk : chunks) {
            best = std::min(best, seconds([&] {
                                for (int first = 0; first < samples; first += chunk) {
                                    body(first, std::min(chunk, samples - first));
                                }
                            }));
            if (chunk >= samples) {
                break;
            }
        }
        return best;
    }

    double stack_by_blas(Tensor<double, 2>& next) const {
        const int rows = rank * dimension;
        std::vector<double> product(static_cast<std::size_t>(rows) * 4096);
        return best_chunked({32, 64, 128, 256, 512, 1024, 4096}, [&](int first, int count) {
            bench::khatri_rao(product.data(), left.data() + first, rank, samples, phi.data() + first,
                              dimension, samples, count);
            cxxblas::gemm<int>(cxxblas::RowMajor, cxxblas::Trans, cxxblas::NoTrans, rank, count, rows, 1.0,
                               core.data(), rank, product.data(), count, 0.0, next.data() + first, samples);
        });
    }

    /// One triangle only, which is all that a Cholesky factorisation needs.
    double gram_by_blas(Tensor<double, 6>& gram, const Tensor<double, 1>* root_weights) const {
        const int rows = rank * dimension * rank;
        std::vector<double> weighted(static_cast<std::size_t>(rank) * 1024);
        std::vector<double> half(weighted.size() * dimension);
        std::vector<double> design(half.size() * rank);
        return best_chunked({128, 256, 1024}, [&](int first, int count) {
            if (root_weights != nullptr) {
                bench::khatri_rao(weighted.data(), left.data() + first, rank, samples,
                                  root_weights->data() + first, 1, 0, count);
            }
            bench::khatri_rao(half.data(), root_weights != nullptr ? weighted.data() : left.data() + first,
                              rank, root_weights != nullptr ? count : samples, phi.data() + first, dimension,
                              samples, count);
            bench::khatri_rao(design.data(), half.data(), rank * dimension, count, right.data() + first, rank,
                              samples, count);
            cxxblas::syrk<int>(cxxblas::RowMajor, cxxblas::Upper, cxxblas::NoTrans, rows, count, 1.0,
                               design.data(), count, first == 0 ? 0.0 : 1.0, gram.data(), rows);
        });
    }
};

/// The other formulas, by their flop rate over the stack update's. Each has its operands in another order.
void compare_relatives(const Case& data, double stack_rate, bench::Report& report) {
    const auto& [rank, dimension, samples, left, phi, right, core, values] = data;
    const auto add = [&](const char* name, double work, const auto& formula) {
        const double share = report.add(fmt::format("{}, over the stack update's rate", name),
                                        work / seconds(formula) / stack_rate);
        fmt::print(" {:5.2f}", share);
    };
    Tensor<double, 1> predicted;
    Tensor<double, 2> next;
    Tensor<double, 3> sums;
    add("right stack", data.flops(),
        [&] { next(l, n) = data.core(l, e, r) * data.right(r, n) * data.phi(e, n); });
    add("right-hand side", data.flops(),
        [&] { sums(l, e, r) = data.left(l, n) * data.values(n) * data.phi(e, n) * data.right(r, n); });
    add("prediction", data.flops(),
        [&] { predicted(n) = data.right(r, n) * data.left(l, n) * data.core(l, e, r) * data.phi(e, n); });
    add("gradient", data.flops(), [&] {
        sums(l, e, r) = (predicted(n) - data.values(n)) * data.phi(e, n) * data.right(r, n) * data.left(l, n);
    });
    const auto psi = bench::random_tensor(dimension, samples);
    const auto window = bench::random_tensor(rank, dimension, dimension, rank);
    add("two-site", data.flops() * dimension, [&] {
        predicted(n) = data.left(l, n) * data.phi(e, n) * window(l, e, f, r) * psi(f, n) * data.right(r, n);
    });
}

void compare_stack(const Case& data, double peak, bench::Report& report) {
    Tensor<double, 2> next;
    const double ours = seconds([&] { next(r, n) = data.left(l, n) * data.phi(e, n) * data.core(l, e, r); });
    Tensor<double, 2> theirs(next.shape());
    const double ratio =
        report.add("stack update, against Khatri-Rao + dgemm", data.stack_by_blas(theirs) / ours);
    bench::require_equal(next.values(), theirs.values());
    const double rate = data.flops() / ours;
    constexpr double cache_bytes = 0x1p19;
    if (data.rank >= 8 && 8.0 * data.samples * (2 * data.rank + data.dimension) <= cache_bytes) {
        report.add("stack update at rank ≥ 8 within 512 KiB, share of peak", rate / peak);
    }
    fmt::print(" {:5.1f} {:5.2f} |", rate * 1e-9, ratio);
    compare_relatives(data, rate, report);
}

void compare_gram(const Case& data, bench::Report& report) {
    const auto product = data.left(l, n) * data.phi(e, n) * data.right(r, n) * data.left(a, n) *
                         data.phi(b, n) * data.right(c, n);
    Tensor<double, 1> weights;
    weights(n) = data.values(n) * data.values(n);
    Tensor<double, 6> gram;
    const double plain = seconds([&] { gram(l, e, r, a, b, c) = product; });
    const double weighted = seconds([&] { gram(l, e, r, a, b, c) = weights(n) * product; });
    Tensor<double, 6> theirs(gram.shape());
    fmt::print(" | {:5.2f}", report.add("Gram matrix, against Khatri-Rao + dsyrk",
                                        data.gram_by_blas(theirs, nullptr) / plain));
    fmt::print(" {:5.2f}", report.add("Gram matrix with weights, the same",
                                      data.gram_by_blas(theirs, &data.values) / weighted));
    const std::size_t first_row = data.core.size();
    bench::require_equal(gram.values().first(first_row), theirs.values().first(first_row));
}

} // namespace

int main(int count, char** /*arguments*/) {
    const bool with_gram = count == 1;
    bench::Report report("Formulas over samples");
    const double peak = bench::measure_peak();
    fmt::print("FMA peak {:.1f} GFLOP/s\nrank dim samples GF/s ×blas | right   rhs  pred  grad 2site | ×gram "
               " with w\n",
               peak * 1e-9);
    for (const int rank : {2, 3, 5, 8, 11, 16}) {
        for (const int dimension : {3, 6, 11, 20}) {
            for (const int samples : {500, 1237, 10001, 100000}) {
                const Case data{rank, dimension, samples};
                fmt::print("{:4} {:3} {:6}", rank, dimension, samples);
                compare_stack(data, peak, report);
                // Larger baselines take minutes.
                if (with_gram && data.flops() * static_cast<double>(data.core.size()) < 6e10) {
                    compare_gram(data, report);
                }
                fmt::print("\n");
            }
        }
    }
    report.print();
}
