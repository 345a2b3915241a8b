#include <eintrain/dsl/functions.hpp>
#include <eintrain/solvers/tuned/spectral_start.hpp>

#include <eintrain/dsl/random.hpp>
#include <eintrain/solvers/paper/steppers.hpp>

#include <map>

namespace eintrain {
namespace {

using namespace indices;

/// For each sample, a number that it shares with those that agree with it in the later modes.
struct Groups {
    std::vector<std::size_t> of;
    std::size_t count = 1;

    /// Those that agree in one more mode.
    Groups split_by(const Tensor<double, 2>& features) const {
        // Different points differ in almost any combination of their functions.
        const Vector mixture = random_tensor({features.extent(0)}, 0);
        Vector keys({of.size()});
        for (std::size_t function = 0; function < mixture.size();
             ++function) { // the same sums for each sample
            keys(n) += mixture[function] * features(at(function), n);
        }
        std::map<std::pair<std::size_t, double>, std::size_t> numbers;
        Groups finer{of};
        for (std::size_t sample = 0; sample < of.size(); ++sample) {
            finer.of[sample] = numbers.try_emplace({of[sample], keys[sample]}, numbers.size()).first->second;
        }
        finer.count = numbers.size();
        return finer;
    }

    double pairs() const {
        std::vector<double> sizes(count);
        double total = 0;
        std::ranges::for_each(of, [&](std::size_t group) { total += sizes[group]++; });
        return total;
    }

    /// (sample, group)
    CooTensor<double, 2> members() const {
        std::vector<Entry<double, 2>> ones(of.size());
        for (std::size_t sample = 0; sample < of.size(); ++sample) {
            ones[sample] = {{sample, of[sample]}, 1};
        }
        return CooTensor<double, 2>({of.size(), count}, ones);
    }
};

bool determines(std::size_t samples, const std::vector<std::size_t>& dimensions, std::size_t rank) {
    constexpr std::size_t samples_per_unknown = 6; // with fewer, the methods' own penalties matter
    return samples >= samples_per_unknown *
                          degrees_of_freedom(random_train(dimensions, full_ranks(dimensions, rank), 0));
}

} // namespace

std::optional<TensorTrain> spectral_start(const Samples& samples, std::size_t rank) {
    const std::size_t order = samples.order();
    const double size = weighted_length(samples.values(), samples.weights());
    if (order == 1 || size == 0 || rank == 0) {
        return std::nullopt;
    }
    std::vector<Groups> after(order, {std::vector<std::size_t>(samples.size())});
    for (std::size_t site = order - 1; site > 0; --site) {
        after[site - 1] = after[site].split_by(samples.features(site));
        // With fewer pairs than the first Gram matrix has entries, it would be noise.
        if (after[site - 1].pairs() < std::pow(samples.features(0).extent(0), 2)) {
            return std::nullopt;
        }
    }
    // On fewer levels than functions, the samples say nothing of the values between them.
    if (std::ranges::any_of(samples.features(), [&](const auto& phi) {
            return after.back().split_by(phi).count < phi.extent(0);
        })) {
        return std::nullopt;
    }
    Tensor<double, 2> stack({1, samples.size()});
    stack(at(0), n) =
        tanh(samples.values()(n) / size); // a few large values would dominate the products of two
    std::vector<Dense::Core> cores;
    for (std::size_t site = 0; site + 1 < order; ++site) {
        const Tensor<double, 2>& phi = samples.features(site);
        Tensor<double, 3> terms;
        terms(l, e, n) = stack(l, n) * phi(e, n);
        Tensor<double, 3> sums;
        sums(l, e, g) = terms(l, e, n) * after[site].members()(n, g);
        const auto [values, vectors] =
            eigh(sums(l, e, g) * sums(a, b, g) - terms(l, e, n) * terms(a, b, n), (l * e) | (a * b));
        const auto last = std::ssize(values) - 1;
        cores.emplace_back()(l, e, r) = vectors(
            l, e, range(r, last, last - static_cast<std::ptrdiff_t>(std::min(rank, values.size())), -1));
        extend_stack(stack, stack, phi, cores.back(), Direction::right);
    }
    cores.emplace_back()(l, e, r) =
        size * stack(l, n) * samples.features(order - 1)(e, n) * samples.weights()(n) * Vector({1}, 1.0)(r);
    return TensorTrain(std::move(cores));
}

std::optional<TensorTrain> detail::proven_spectral_start(const Samples& samples, std::size_t rank,
                                                         FitOptions& options) {
    const std::size_t training = samples.training_size(options.validation);
    const Monitor clock(options.stop);
    if (clock.interruption() || !determines(training, samples.dimensions(), rank)) {
        return std::nullopt;
    }
    const std::optional<TensorTrain> start = spectral_start(samples, rank);
    if (!start) {
        return std::nullopt;
    }
    const Regression problem(samples, training);
    const auto found =
        run(paper::als_sweep(*start, problem),
            {.max_sweeps = 12, .seconds = options.stop.seconds / 4, .cancelled = options.stop.cancelled});
    options.stop.seconds = clock.remaining_seconds();
    return 2 * found.score.merit() < paper::als_sweep(constant_fit(samples), problem).score().merit()
               ? std::optional(found.train)
               : std::nullopt;
}

std::optional<TensorTrain> detail::adaptive_spectral_start(const Samples& samples, std::size_t max_rank,
                                                           FitOptions& options) {
    constexpr std::size_t enough = 4; // to leave the plateau, and cheap to shrink from
    std::size_t rank = std::min(enough, max_rank);
    while (rank > 1 && !determines(samples.training_size(options.validation), samples.dimensions(), rank)) {
        --rank;
    }
    return proven_spectral_start(samples, rank, options);
}

} // namespace eintrain
