#include "named_method.hpp"

#include <eintrain/solvers/paper/methods.hpp>

#include <numeric>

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

Outcome outcome_of(const Result<DirectSum>& result) {
    Outcome outcome{{}, result.reason, result.score};
    std::ranges::transform(result.train.parts, std::back_inserter(outcome.trains), cores_of<BlockSparse>);
    return outcome;
}

Outcome outcome_without_shadow(const Result<BlockTrain>& result) {
    return {{cores_without_shadow(result.train)}, result.reason, result.score};
}

Outcome run_tuned(const Data& data, const ModelOptions& options, const FitOptions& fit,
                  const std::optional<TensorTrain>& start) {
    const std::size_t fixed = options.rank.value_or(AlsOptions{}.rank);
    const std::size_t largest = options.rank.value_or(AdaptiveOptions<TensorTrain>{}.max_rank);
    switch (options.method) {
    case Method::salsa:
        return outcome_of(salsa(data, {.max_rank = largest, .start = start, .fit = fit}));
    case Method::block:
        return outcome_of(block_als(data, {.max_group = fixed, .fit = fit}));
    case Method::block_augmented:
        return outcome_without_shadow(block_augmented_als(data, {.max_group = fixed, .fit = fit}));
    case Method::block_sum:
        return outcome_of(block_sum_als(data, {.max_group = fixed, .fit = fit}));
    case Method::sals:
        return outcome_of(sals(data, {.fit = fit}));
    case Method::ssals:
        return outcome_of(ssals(data, {.max_rank = largest, .fit = fit}));
    default:
        return outcome_of(als(data, {.rank = fixed, .start = start, .fit = fit}));
    }
}

Outcome run_published(const Data& data, const ModelOptions& options, const FitOptions& fit,
                      const std::optional<TensorTrain>& start) {
    const std::size_t fixed = options.rank.value_or(paper::AlsOptions{}.rank);
    const paper::Loop loop{
        .sweeps = options.sweeps, .seed = fit.seed, .stop = fit.stop, .observer = fit.observer};
    const paper::SparseLoop sparse_loop{
        .sweeps = options.sweeps,
        .seed = fit.seed,
        .stop = {.seconds = fit.stop.seconds, .cancelled = fit.stop.cancelled},
        .observer = fit.observer};
    switch (options.method) {
    case Method::salsa:
        if (start) {
            fail("salsa as published is block-sparse, and cannot go on from a model");
        }
        return outcome_without_shadow(paper::block_augmented_als(
            data, {.max_group = fixed, .variant = paper::Variant::salsa, .loop = loop}));
    case Method::block:
        return outcome_of(paper::block_als(data, {.max_group = fixed, .loop = loop}));
    case Method::block_augmented:
        return outcome_without_shadow(paper::block_augmented_als(data, {.max_group = fixed, .loop = loop}));
    case Method::block_sum:
        return outcome_of(paper::block_sum_als(data, {.max_group = fixed, .loop = loop}));
    case Method::sals:
        return outcome_of(paper::sals(data, {.loop = sparse_loop}));
    case Method::ssals:
        return outcome_of(paper::ssals(
            data, {.max_rank = options.rank.value_or(paper::SsalsOptions{}.max_rank), .loop = sparse_loop}));
    default:
        return outcome_of(paper::als(data, {.rank = fixed, .start = start, .loop = loop}));
    }
}

/// The published algorithms estimate no error. So one runs once more without some rows, which then measure
/// it.
std::optional<double> held_out_error(Data data, Basis basis, const ModelOptions& options,
                                     const FitOptions& fit, const std::optional<TensorTrain>& start) {
    const std::vector<std::size_t> rows = rows_to_use(data.points, data.weights, fit.seed);
    const std::size_t training = Samples(data, fit.seed).training_size(fit.validation);
    if (training == rows.size()) {
        return std::nullopt;
    }
    Vector kept({data.values.extent(0)});
    Vector held_out = kept;
    for (std::size_t place = 0; const std::size_t row : rows) {
        (place++ < training ? kept : held_out)[row] = data.weights.extent(0) > 0 ? data.weights[row] : 1;
    }
    data.weights = kept;
    Outcome outcome = run_published(data, options, fit, start);
    if (outcome.reason == StopReason::cancelled) { // it is not the same fit
        return std::nullopt;
    }
    basis.trains = std::move(outcome.trains);
    std::iota(basis.inputs.begin(), basis.inputs.end(), 0);
    Vector predicted;
    predicted(n) = sum(t, basis(data.points)(t, n));
    for (std::size_t row = 0; row < predicted.size();
         ++row) { // a row of weight 0 may lie where the model overflows
        predicted[row] = held_out[row] > 0 ? predicted[row] : 0;
    }
    const double error = relative_error(predicted, data.values, held_out);
    return std::isfinite(error) ? std::optional(error) : std::nullopt;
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

NamedMethod::NamedMethod(const CheckedTable& table, const ModelOptions& options)
    : values_(table.values), options_(options), basis_{table.varying} {
    if (table.varying.empty()) { // with one point, a constant
        basis_.inputs = {0};
        options_.method = Method::als;
        options_.degree = 0;
    }
    const bool sparse = options.method == Method::sals || options.method == Method::ssals;
    const std::size_t size = options_.degree.value_or(sparse ? 19 : 4) + 1;
    points_ = Tensor<double, 2>({basis_.inputs.size(), table.points.extent(0)});
    for (std::size_t mode = 0; mode < basis_.inputs.size(); ++mode) {
        const Law& law = table.inputs[basis_.inputs[mode]].law;
        basis_.dictionaries.push_back(options.dictionary ? Dictionary::of(*options.dictionary, size, law)
                                                         : Dictionary::orthonormal(size, law));
        points_(at(mode), n) = table.points(n, at(basis_.inputs[mode]));
    }
}

void NamedMethod::add_output(Model& model, const FitOptions& limits) const {
    const std::size_t position = model.outputs.size();
    FitRecord record;
    FitOptions recording = limits;
    recording.observer = [&](const SweepDone& done) {
        record.history.push_back(
            std::min(record.history.empty() ? 1 : record.history.back(), done.score.merit()));
        if (limits.observer) {
            limits.observer(done);
        }
    };
    const Data data{transposed(points_), column(values_, position), basis_.dictionaries, options_.weights};
    const std::optional<TensorTrain> start = start_for(basis_, position, options_);
    recording.stop.seconds /= options_.as_published ? 2 : 1;
    Outcome outcome = (options_.as_published ? run_published : run_tuned)(data, options_, recording, start);
    if (options_.as_published) {
        recording.observer = limits.observer;
        outcome.score.validation = held_out_error(data, basis_, options_, recording, start);
        record.route = fmt::format("{} as published", name(options_.method));
    }
    if (outcome.reason == StopReason::diverged) {
        fail("the fit diverged; check the laws and the degree");
    }
    record.stopped = name(outcome.reason);
    record.estimated_error = outcome.score.validation;
    model.outputs.push_back(
        {"", model.bases.size(), std::vector(outcome.trains.size(), 1.0), std::move(record)});
    model.bases.emplace_back(basis_).trains = std::move(outcome.trains);
}

} // namespace eintrain::detail
