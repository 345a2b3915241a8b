// Small and oddly shaped contractions, against a user's plain loops and xtensor-blas call.
#include "harness.hpp"

#include <eintrain/dsl.hpp>

#include <xtensor-blas/xlinalg.hpp>

using namespace eintrain;
using namespace eintrain::indices;

namespace {

using Sizes = std::array<std::size_t, 3>;

struct Tally {
    std::size_t cases = 0;
    std::size_t within = 0;
    double worst = 0;
};

/// The goal is 1.2 times the faster baseline, plus 30 ns.
void compare(Tally& tally, const std::string& label, const auto& ours, const auto&... baselines) {
    const double own = bench::seconds(ours, 0.004);
    const double theirs = std::min({bench::seconds(baselines, 0.004)...});
    const double share = own / (1.2 * theirs + 30e-9);
    ++tally.cases;
    tally.within += share <= 1 ? 1 : 0;
    tally.worst = std::max(tally.worst, share);
    if (share > 1) {
        fmt::print("{}: {:.0f} ns against {:.0f} ns\n", label, 1e9 * own, 1e9 * theirs);
    }
}

template <class T>
[[gnu::noinline]] void product_loops(const T* A, const T* B, T* C, Sizes sizes, std::size_t row_step,
                                     std::size_t column_step) {
    const auto [rows, inner, columns] = sizes;
    for (std::size_t row = 0; row < rows; ++row) {
        for (std::size_t column = 0; column < columns; ++column) {
            T total{};
            for (std::size_t place = 0; place < inner; ++place) {
                total += A[row * row_step + place * column_step] * B[place * columns + column];
            }
            C[row * columns + column] = total;
        }
    }
}

template <class T>
void compare_products(Tally& tally, std::string_view type, Sizes sizes) {
    const auto [rows, inner, columns] = sizes;
    const std::size_t depth = inner;
    const Tensor<T, 2> A({rows, inner}, T{0.5F});
    const Tensor<T, 2> turned({inner, rows}, T{0.5F});
    const Tensor<T, 2> wide({rows, 2 * inner}, T{0.5F});
    const Tensor<T, 2> B({inner, columns}, T{2});
    Tensor<T, 2> C({rows, columns});
    const auto label = [&](std::string_view kind) {
        return fmt::format("{} {} {}×{}×{}", type, kind, sizes[0], sizes[1], sizes[2]);
    };
    const auto loops = [&](const Tensor<T, 2>& first, std::size_t row_step, std::size_t column_step) {
        return [&, row_step, column_step] {
            product_loops(first.data(), B.data(), C.data(), sizes, row_step, column_step);
        };
    };
    compare(
        tally, label("product"), [&] { C(i, k) = A(i, j) * B(j, k); }, loops(A, inner, 1),
        [&] { C.array() = xt::linalg::dot(A.array(), B.array()); });
    compare(
        tally, label("transposed"), [&] { C(i, k) = turned(j, i) * B(j, k); }, loops(turned, 1, rows));
    compare(
        tally, label("strided"), [&] { C(i, k) = wide(i, range(j, 0, 2 * depth, 2)) * B(j, k); },
        loops(wide, 2 * inner, 2));
}

template <class T>
void compare_others(Tally& tally, std::string_view type, Sizes sizes) {
    const std::size_t first = sizes[0];
    const std::size_t second = sizes[1];
    const std::size_t third = sizes[2];
    const Tensor<T, 2> A({first, second}, T{0.5F});
    const Tensor<T, 2> B({first, second}, T{2});
    const Tensor<T, 3> core({first, second, third}, T{2});
    const Tensor<T, 1> U({first}, T{1});
    const Tensor<T, 1> V({second}, T{1});
    Tensor<T, 2> C({first, second});
    Tensor<T, 2> D({second, first});
    Tensor<T, 1> W({third});
    Tensor<T, 1> X({first});
    const auto label = [&](std::string_view kind) {
        return fmt::format("{} {} {}×{}×{}", type, kind, first, second, third);
    };
    const auto each = [&](const auto& body) {
        for (std::size_t row = 0; row < first; ++row) {
            for (std::size_t column = 0; column < second; ++column) {
                body(row, column, row * second + column);
            }
        }
    };
    compare(
        tally, label("sum"), [&] { C(i, j) = A(i, j) - 2 * B(i, j); },
        [&] {
            each([&](auto, auto, std::size_t at) {
                C.data()[at] = A.data()[at] - RealOf<T>{2} * B.data()[at];
            });
        });
    compare(
        tally, label("transpose"), [&] { D(j, i) = A(i, j); },
        [&] {
            each([&](std::size_t row, std::size_t column, std::size_t at) {
                D.data()[column * first + row] = A.data()[at];
            });
        });
    compare(
        tally, label("outer"), [&] { C(i, j) = U(i) * V(j); },
        [&] {
            each([&](std::size_t row, std::size_t column, std::size_t at) {
                C.data()[at] = U.data()[row] * V.data()[column];
            });
        });
    compare(
        tally, label("row dots"), [&] { X(i) = A(i, j) * B(i, j); },
        [&] {
            std::ranges::fill(X.values(), T{});
            each(
                [&](std::size_t row, auto, std::size_t at) { X.data()[row] += A.data()[at] * B.data()[at]; });
        });
    compare(
        tally, label("one point"), [&] { W(r) = U(l) * V(e) * core(l, e, r); },
        [&] {
            std::ranges::fill(W.values(), T{});
            each([&](std::size_t row, std::size_t column, std::size_t at) {
                const T factor = U.data()[row] * V.data()[column];
                std::transform(W.data(), W.data() + third, core.data() + at * third, W.data(),
                               [factor](T total, T entry) { return total + factor * entry; });
            });
        });
}

} // namespace

int main() {
    fmt::print("\n== Odd shapes: the cases that miss 1.2× the faster baseline plus 30 ns\n");
    const std::vector<Sizes> chosen{{1, 1, 1},    {2, 3, 2},    {3, 5, 7},    {7, 7, 7},    {1, 97, 1},
                                    {1, 13, 29},  {31, 1, 17},  {45, 19, 1},  {11, 13, 17}, {3, 1001, 2},
                                    {1001, 3, 3}, {1, 5003, 1}, {67, 61, 59}, {301, 299, 1}};
    // Extents from 1 to 400, even on a log scale. The kernels' rules were not set on these.
    std::mt19937_64 engine(4);
    std::vector<Sizes> drawn(30);
    for (Sizes& sizes : drawn) {
        std::ranges::generate(sizes, [&] {
            return static_cast<std::size_t>(std::pow(400, std::uniform_real_distribution()(engine)));
        });
    }
    const auto run = [&]<class T>(T /*tag*/, std::string_view type) {
        for (const auto& [name, shapes] : {std::pair{"chosen", chosen}, {"drawn", drawn}}) {
            Tally tally;
            for (const Sizes sizes : shapes) {
                compare_products<T>(tally, type, sizes);
                compare_others<T>(tally, type, sizes);
            }
            fmt::print("-> {}, {} shapes: {} of {} cases are within it; the worst takes {:.1f}× of it\n",
                       type, name, tally.within, tally.cases, tally.worst);
        }
    };
    run(double{}, "double");
    run(float{}, "float");
    run(std::complex<double>{}, "complex");
}
