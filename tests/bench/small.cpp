// Small networks with static extents, against Eigen's fixed-size tensors contracted in the best order.
#include "harness.hpp"

#include <unsupported/Eigen/CXX11/Tensor>

using namespace eintrain::indices;

namespace {

/// The same entries, once for each library.
template <std::ptrdiff_t... Sizes>
struct Both {
    eintrain::FixedTensor<double, Sizes...> ours;
    Eigen::TensorFixedSize<double, Eigen::Sizes<Sizes...>, Eigen::RowMajor> eigen;

    Both() {
        bench::fill_random(ours.values());
        std::ranges::copy(ours.values(), eigen.data());
        bench::touch(this);
    }
};

using Pair = Eigen::IndexPair<int>;

template <class... Pairs>
auto on(Pairs... pairs) {
    return Eigen::array<Pair, sizeof...(Pairs)>{pairs...};
}

void compare(bench::Report& report, const std::string& name, auto& result, const auto& ours,
             const auto& eigen) {
    const auto time = [&](const auto& work) {
        return bench::seconds([&] { work(), bench::touch(&result); });
    };
    const double our_time = time(ours);
    const double ratio = report.add("against Eigen", time(eigen) / our_time);
    bench::require_equal(result.ours.values(), {result.eigen.data(), result.ours.size()});
    fmt::print("{:32} {:8.0f} ns {:6.2f}×\n", name, our_time * 1e9, ratio);
}

/// The modes of a train have extent D, and all others N.
template <std::ptrdiff_t N, std::ptrdiff_t D>
void compare_all(bench::Report& report) {
    const auto name = [](const char* network) { return fmt::format("{}, {} and {}", network, N, D); };
    Both<N, N> first;
    Both<N, N> second;
    Both<N, N> third;
    Both<N, N> matrix;
    Both<N> vector;
    Both<N> image;
    Both<D> weights;
    Both<D, D> local;
    Both<N, D, N> core;
    Both<N, D, N> other;
    compare(
        report, name("matrix product"), matrix,
        [&] { matrix.ours(i, k) = first.ours(i, j) * second.ours(j, k); },
        [&] { matrix.eigen = first.eigen.contract(second.eigen, on(Pair(1, 0))); });
    compare(
        report, name("two cores"), matrix,
        [&] { matrix.ours(r, s) = core.ours(l, e, r) * other.ours(l, e, s); },
        [&] { matrix.eigen = core.eigen.contract(other.eigen, on(Pair(0, 0), Pair(1, 1))); });
    compare(
        report, name("one sample"), image,
        [&] { image.ours(r) = vector.ours(l) * weights.ours(e) * core.ours(l, e, r); },
        [&] {
            image.eigen =
                weights.eigen.contract(vector.eigen.contract(core.eigen, on(Pair(0, 0))), on(Pair(0, 0)));
        });
    compare(
        report, name("overlap"), matrix,
        [&] { matrix.ours(r, s) = first.ours(l, a) * core.ours(l, e, r) * other.ours(a, e, s); },
        [&] {
            matrix.eigen = first.eigen.contract(core.eigen, on(Pair(0, 0)))
                               .contract(other.eigen, on(Pair(0, 0), Pair(1, 1)));
        });
    compare(
        report, name("change of bases"), other,
        [&] {
            other.ours(a, b, c) =
                core.ours(l, e, r) * first.ours(l, a) * local.ours(e, b) * second.ours(r, c);
        },
        [&] {
            other.eigen = core.eigen.contract(first.eigen, on(Pair(0, 0)))
                              .contract(local.eigen, on(Pair(0, 0)))
                              .contract(second.eigen, on(Pair(0, 0)));
        });
    compare(
        report, name("chain of five"), image,
        [&] {
            image.ours(i) =
                first.ours(i, j) * second.ours(j, k) * third.ours(k, l) * matrix.ours(l, m) * vector.ours(m);
        },
        [&] {
            const auto next = on(Pair(1, 0));
            image.eigen = first.eigen.contract(
                second.eigen.contract(third.eigen.contract(matrix.eigen.contract(vector.eigen, next), next),
                                      next),
                next);
        });
}

} // namespace

int main() {
    bench::Report report("Small static networks");
    compare_all<2, 2>(report);
    compare_all<3, 3>(report);
    compare_all<4, 2>(report);
    compare_all<7, 5>(report);
    compare_all<8, 4>(report);
    compare_all<12, 3>(report);
    compare_all<16, 16>(report);
    report.print();
}
