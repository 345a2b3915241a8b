// The formats: sparse stack updates, scaling, evaluation and rounding. `peers.py` adds numpy's evaluation.
#include "harness.hpp"

#include <eintrain/formats.hpp>

#include <xtensor-blas/xlinalg.hpp>

#include <sys/wait.h>
#include <unistd.h>

using namespace eintrain;
using bench::seconds;

namespace {

void compare_block_stacks(bench::Report& report) {
    using namespace indices;
    for (const std::size_t degree : {5, 6, 7, 8}) {
        for (const std::size_t group : {1, 2, 3, 4}) {
            const auto blocks =
                homogeneous_train({.order = 12, .degree = degree, .max_group = group}).core(6);
            Tensor<double, 3> dense;
            dense(l, e, r) = blocks(l, e, r);
            fmt::print("degree {}, ρ = {}:", degree, group);
            for (const int samples : {500, 3001, 20000}) {
                const auto left = bench::random_tensor(dense.extent(0), samples);
                const auto phi = bench::random_tensor(dense.extent(1), samples);
                Tensor<double, 2> ours;
                Tensor<double, 2> theirs;
                const double time = seconds([&] { ours(r, n) = left(l, n) * phi(e, n) * blocks(l, e, r); });
                const double baseline =
                    seconds([&] { theirs(r, n) = left(l, n) * phi(e, n) * dense(l, e, r); });
                bench::require_equal(ours.values(), theirs.values());
                fmt::print(" {:5.1f}× at {} samples",
                           report.add("block-sparse stack update, against the dense one", baseline / time),
                           samples);
            }
            fmt::print("\n");
        }
    }
}

/// Seconds to canonicalise, seconds to evaluate at 1,000 points, and bytes, in a process of their own.
std::array<double, 3> sparse_costs(std::size_t count) {
    std::array<double, 3> costs{};
    std::array<int, 2> channel{};
    if (pipe(channel.data()) == 0 && fork() == 0) {
        const double before = bench::peak_bytes();
        std::mt19937_64 engine(0);
        std::vector<Coefficient> entries(count, {std::vector<std::size_t>(50), 1});
        for (Coefficient& entry : entries) {
            std::ranges::generate(entry.position, [&] { return engine() % 20; });
        }
        const Weights omega = Weights::polynomial(std::vector<std::size_t>(50, 20), 1);
        costs[0] = seconds([&] { sparse_train(entries, omega); }, 1);
        const SparseTrain train = sparse_train(entries, omega);
        const auto points = bench::random_tensor(1000, 50);
        costs[1] = seconds([&] { evaluate(train, std::vector(50, Dictionary::legendre(20)), points); }, 1);
        costs[2] = bench::peak_bytes() - before;
        _exit(write(channel[1], costs.data(), sizeof costs) > 0 ? 0 : 1);
    }
    close(channel[1]);
    if (read(channel[0], costs.data(), sizeof costs) != sizeof costs || wait(nullptr) < 0) {
        throw std::runtime_error("the measuring process failed");
    }
    return costs;
}

void compare_sparse_sizes(bench::Report& report) {
    const auto small = sparse_costs(1000);
    const auto large = sparse_costs(10000);
    fmt::print(
        "20^50 entries, 10,000 non-zeros: {:.2f} s to canonicalise, {:.2f} s for 1,000 points, {:.0f} MB\n",
        large[0], large[1], 1e-6 * large[2]);
    report.add("sparse-QC at 10× the non-zeros: canonicalisation time", large[0] / small[0]);
    report.add("sparse-QC at 10× the non-zeros: evaluation time", large[1] / small[1]);
    report.add("sparse-QC at 10× the non-zeros: memory", large[2] / small[2]);
}

void time_evaluation() {
    for (const auto& [order, dimension, rank] : {std::array{10, 6, 8}, {20, 4, 3}, {6, 12, 5}, {12, 5, 16}}) {
        const TensorTrain train = random_train(std::vector<std::size_t>(order, dimension),
                                               std::vector<std::size_t>(order - 1, rank), 0);
        const auto points = bench::random_tensor(100000, order);
        const std::vector dictionaries(order, Dictionary::legendre(dimension));
        fmt::print("evaluation {},{},{} 100000 {:.4g} 0\n", order, dimension, rank,
                   seconds([&] { evaluate(train, dictionaries, points); }, 0.3));
    }
}

/// The textbook rounding: QR from the right, then truncated SVDs from the left.
std::vector<xt::xarray<double>> round_by_xlinalg(std::vector<xt::xarray<double>> cores, std::size_t limit) {
    const auto as = [](xt::xarray<double> array, std::vector<std::ptrdiff_t> shape) {
        // One extent is -1, which stands for the rest.
        std::ranges::replace(
            shape, -1, std::ssize(array) / -std::reduce(shape.begin(), shape.end(), 1L, std::multiplies{}));
        array.reshape(std::vector<std::size_t>(shape.begin(), shape.end()));
        return array;
    };
    const auto side = [](const xt::xarray<double>& array, std::size_t mode) {
        return static_cast<std::ptrdiff_t>(array.shape()[mode]);
    };
    for (std::size_t site = cores.size() - 1; site > 0; --site) {
        const xt::xarray<double> unfolded = as(cores[site], {side(cores[site], 0), -1});
        const auto [q, r] = xt::linalg::qr(xt::transpose(unfolded));
        cores[site] = as(xt::transpose(q), {-1, side(cores[site], 1), side(cores[site], 2)});
        auto& before = cores[site - 1];
        before = as(xt::linalg::dot(as(before, {-1, side(before, 2)}), xt::xarray<double>(xt::transpose(r))),
                    {side(before, 0), side(before, 1), -1});
    }
    for (std::size_t site = 0; site + 1 < cores.size(); ++site) {
        const auto [u, s, vt] = xt::linalg::svd(as(cores[site], {-1, side(cores[site], 2)}), false);
        const auto kept = [rank = std::min(limit, s.size())] { return xt::range(0, rank); };
        cores[site] = as(xt::view(u, xt::all(), kept()), {side(cores[site], 0), side(cores[site], 1), -1});
        const xt::xarray<double> carry = xt::view(s, kept(), xt::newaxis()) * xt::view(vt, kept(), xt::all());
        auto& next = cores[site + 1];
        next = as(xt::linalg::dot(carry, as(next, {side(next, 0), -1})), {-1, side(next, 1), side(next, 2)});
    }
    return cores;
}

void compare_rounding(bench::Report& report) {
    for (const std::size_t dimension : {4, 10}) {
        for (const std::size_t rank : {8, 16, 32, 64, 128}) {
            const std::vector<std::size_t> dimensions(20, dimension);
            const TensorTrain train = random_train(dimensions, full_ranks(dimensions, rank), rank);
            std::vector<xt::xarray<double>> cores;
            std::ranges::transform(train.cores(), std::back_inserter(cores),
                                   [](const auto& core) { return core.array(); });
            const double ours = seconds([&] { round(train, {.max_rank = rank / 2}); }, 0.2);
            const double theirs = seconds([&] { round_by_xlinalg(cores, rank / 2); }, 0.2);
            const std::array lengths{norm(round(train, {.max_rank = rank / 2})),
                                     xt::linalg::norm(xt::flatten(round_by_xlinalg(cores, rank / 2).back()))};
            bench::require_equal({&lengths[0], 1}, {&lengths[1], 1}, 1e-6);
            fmt::print("rounding, dimension {}, rank {} to {}: {:.3g} ms, {:.2f}×\n", dimension, rank,
                       rank / 2, 1e3 * ours, report.add("rounding, against xt::linalg", theirs / ours));
        }
    }
}

} // namespace

int main() {
    bench::Report report("Formats");
    compare_sparse_sizes(report);
    compare_block_stacks(report);
    time_evaluation();
    compare_rounding(report);
    report.print();
}
