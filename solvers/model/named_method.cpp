#include "named_method.hpp"

#include <eintrain/dsl/functions.hpp>

namespace eintrain::detail {
namespace {

using namespace indices;

struct Outcome {
    std::vector<Cores> trains;
    StopReason reason;
    Score score;
};

template <class F>
Cores cores_of(const Train<F>& train) {
    if constexpr (F::Core::storage != Storage::points) {
        return train.cores();
    } else {
        std::vector<BlockTensor<double, 3>> cores(train.order());
        for (std::size_t site = 0; site < train.order(); ++site) {
            cores[site](l, e, r) = train.core(site)(l, e, r);
        }
        return cores;
    }
}

template <class F>
Outcome outcome_of(const Result<Train<F>>& result) {
    return {{cores_of(result.train)}, result.reason, result.score};
}

Outcome run_method(const Data& data, const ModelOptions& options, const std::optional<TensorTrain>& start) {
    const FitOptions& fit = options.fit;
    const std::size_t fixed = options.rank.value_or(3);
    const std::size_t largest = options.rank.value_or(AdaptiveOptions<TensorTrain>{}.max_rank);
    switch (options.method) {
    case Method::salsa:
        return outcome_of(salsa(data, {.max_rank = largest, .start = start, .fit = fit}));
    case Method::block:
        return outcome_of(block_als(data, {.max_group = fixed, .fit = fit}));
    case Method::block_augmented: {
        const auto result = block_augmented_als(data, {.max_group = fixed, .fit = fit});
        return {{cores_without_shadow(result.train)}, result.reason, result.score};
    }
    case Method::block_sum: {
        const auto result = block_sum_als(data, {.max_group = fixed, .fit = fit});
        Outcome outcome{{}, result.reason, result.score};
        std::ranges::transform(result.train.parts, std::back_inserter(outcome.trains), cores_of<BlockSparse>);
        return outcome;
    }
    case Method::sals:
        return outcome_of(sals(data, {.fit = fit}));
    case Method::ssals:
        return outcome_of(ssals(data, {.max_rank = largest, .fit = fit}));
    default:
        return outcome_of(als(data, {.rank = fixed, .start = start, .fit = fit}));
    }
}

std::optional<TensorTrain> start_for(const Basis& basis, std::size_t output, const ModelOptions& options) {
    if (options.start == nullptr) {
        return std::nullopt;
    }
    const Output& earlier = options.start->outputs[output];
    const Basis& old = options.start->bases[earlier.basis];
    const auto alike = [](const Dictionary& first, const Dictionary& second) {
        return first.family() == second.family() && first.size() == second.size() &&
               first.law() == second.law();
    };
    if ((options.method != Method::als && options.method != Method::salsa) || old.trains.size() != 1 ||
        old.inputs != basis.inputs || !std::ranges::equal(old.dictionaries, basis.dictionaries, alike)) {
        fail("the method auto goes on from any model; als and salsa only from one train with the same laws, "
             "dictionary and degree");
    }
    TensorTrain train(dense_cores(old.trains[0]));
    train.scale(earlier.coefficients[0]);
    return train;
}

} // namespace

void fit_by_named_method(Model& model, const Points& points, const std::vector<std::size_t>& varying,
                         const MatrixView& values, const FitRecord& blank, ModelOptions options) {
    const bool sparse = options.method == Method::sals || options.method == Method::ssals;
    const std::size_t size = varying.empty() ? 1 : options.degree.value_or(sparse ? 19 : 4) + 1;
    Basis basis{varying.empty() ? std::vector<std::size_t>{0} : varying}; // with one point, a constant
    options.method = varying.empty() ? Method::als : options.method;
    Tensor<double, 2> active({basis.inputs.size(), points.extent(0)});
    for (std::size_t mode = 0; mode < basis.inputs.size(); ++mode) {
        const Law& law = model.inputs[basis.inputs[mode]].law;
        basis.dictionaries.push_back(options.dictionary ? Dictionary::of(*options.dictionary, size, law)
                                                        : Dictionary::orthonormal(size, law));
        active(at(mode), n) = points(n, at(basis.inputs[mode]));
    }
    const FitOptions whole = options.fit;
    const Monitor clock(whole.stop);
    for (std::size_t position = 0; position < values.extent(1); ++position) {
        FitRecord record = blank;
        options.fit.stop.seconds = std::max(0.0, whole.stop.seconds - clock.seconds()) /
                                   static_cast<double>(values.extent(1) - position);
        options.fit.observer = [&](const SweepDone& done) {
            record.history.push_back(
                std::min(record.history.empty() ? 1 : record.history.back(), done.score.merit()));
            if (whole.observer) {
                whole.observer(done);
            }
        };
        Outcome outcome =
            run_method({transposed(active), column(values, position), basis.dictionaries, options.weights},
                       options, start_for(basis, position, options));
        if (outcome.reason == StopReason::diverged) {
            fail("the fit diverged; check the laws and the degree");
        }
        record.stopped = name(outcome.reason);
        record.estimated_error = outcome.score.validation;
        model.outputs.push_back(
            {"", model.bases.size(), std::vector(outcome.trains.size(), 1.0), std::move(record)});
        model.bases.emplace_back(basis).trains = std::move(outcome.trains);
    }
}

} // namespace eintrain::detail
