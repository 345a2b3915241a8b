#include "named_method.hpp"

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

Outcome run_method(const Data& data, const ModelOptions& options, const FitOptions& fit,
                   const std::optional<TensorTrain>& start) {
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
    Outcome outcome =
        run_method({transposed(points_), column(values_, position), basis_.dictionaries, options_.weights},
                   options_, recording, start_for(basis_, position, options_));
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
