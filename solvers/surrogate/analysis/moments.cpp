// Moments and Sobol indices. Each core is split into its mean under the input's law and the rest, on
// orthonormal functions. Variances are then sums of squares, and no mean is ever subtracted from them.
#include <eintrain/dsl/functions.hpp>
#include <eintrain/solvers/surrogate/analysis/analysis.hpp>

namespace eintrain {
namespace {

using namespace indices;
using Matrix = Tensor<double, 2>;

struct SplitTrain {
    std::vector<Matrix> means;
    std::vector<Tensor<double, 3>> rests;
    std::vector<Vector> before; ///< the product of the means before each bond
    std::vector<Vector> after;
    double unit = 1; ///< taken out of the cores, so that squares stay in range
};

std::vector<SplitTrain> split_trains(const Model& model, const Basis& basis) {
    std::vector<Vector> means(basis.inputs.size());
    std::vector<Matrix> rests(basis.inputs.size());
    for (std::size_t mode = 0; mode < means.size(); ++mode) {
        const Quadrature rule = basis.dictionaries[mode].quadrature(model.inputs[basis.inputs[mode]].law);
        const Matrix values = basis.dictionaries[mode](rule.points);
        means[mode](e) = values(e, n) * rule.weights(n) / double(sum(n, rule.weights(n)));
        Matrix centred;
        centred(n, e) = sqrt(rule.weights(n)) * (values(e, n) - means[mode](e));
        if (basis.dictionaries[mode].family() != Dictionary::Family::custom) {
            centred(n, at(0)) = 0 * centred(n, at(0));
        }
        rests[mode] = qr(centred(n, e), n | e).r;
    }
    std::vector<SplitTrain> trains;
    for (const Cores& stored : basis.trains) {
        SplitTrain& train = trains.emplace_back(SplitTrain{.before = {Vector({1}, 1.0)}});
        for (std::size_t mode = 0; Tensor<double, 3> & core : detail::dense_cores(stored)) {
            if (const double size = norm(core); size > 1e20 || (size > 0 && size < 1e-20)) {
                core(l, e, r) = core(l, e, r) / size;
                train.unit *= size;
            }
            train.means.emplace_back()(l, r) = core(l, e, r) * means[mode](e);
            train.rests.emplace_back()(l, k, r) = core(l, e, r) * rests[mode](k, e);
            train.before.emplace_back();
            train.before[mode + 1](r) = train.before[mode](l) * train.means[mode](l, r);
            ++mode;
        }
        train.after = train.before;
        train.after.back() = Vector({1}, 1.0);
        for (std::size_t mode = means.size(); mode-- > 0;) {
            train.after[mode](l) = train.means[mode](l, r) * train.after[mode + 1](r);
        }
    }
    return trains;
}

/// For two trains: the covariance of their parts that depend on each mode, and last their whole covariance.
Vector covariances(const SplitTrain& first, const SplitTrain& second) {
    const std::size_t order = first.means.size();
    std::vector<Matrix> varying(order);
    Matrix right({1, 1}, 1.0);
    Vector sums({order + 1});
    for (std::size_t mode = order; mode-- > 0;) {
        varying[mode](l, a) = first.rests[mode](l, k, r) * right(r, b) * second.rests[mode](a, k, b);
        right(l, a) = first.means[mode](l, r) * right(r, b) * second.means[mode](a, b) + varying[mode](l, a);
        sums(at(order)) += first.before[mode](l) * varying[mode](l, a) * second.before[mode](a);
    }
    Matrix left({1, 1}, 1.0);
    for (std::size_t mode = 0; mode < order; ++mode) {
        sums(at(mode)) = left(l, a) * varying[mode](l, a);
        left(r, b) = left(l, a) * first.means[mode](l, r) * second.means[mode](a, b) +
                     left(l, a) * first.rests[mode](l, k, r) * second.rests[mode](a, k, b);
    }
    return sums;
}

/// An output's coefficients for the split trains, with the largest taken out as a unit.
std::pair<Vector, double> shares_of(const Output& output, const std::vector<SplitTrain>& trains) {
    Vector shares({trains.size()});
    std::ranges::transform(
        output.coefficients, trains, shares.data(),
        [](double coefficient, const SplitTrain& train) { return coefficient * train.unit; });
    const double unit = norm(shares) > 0 ? norm(shares) : 1;
    shares(t) = shares(t) / unit;
    return {std::move(shares), unit};
}

/// What the moments of all the outputs of a basis are made of.
class BasisMoments {
public:
    BasisMoments(const Model& model, const Basis& basis)
        : trains(split_trains(model, basis)), inputs_(basis.inputs), means_({trains.size()}),
          covariances_({trains.size(), trains.size(), inputs_.size() + 1}) {
        for (const auto& rest : trains[0].rests) {
            effects_.emplace_back(Matrix({trains.size(), rest.extent(1)}));
        }
        for (std::size_t first = 0; first < trains.size(); ++first) {
            const SplitTrain& train = trains[first];
            means_(at(first)) = train.after[0](at(0));
            for (std::size_t mode = 0; mode < inputs_.size(); ++mode) {
                effects_[mode](at(first), k) =
                    train.before[mode](l) * train.rests[mode](l, k, r) * train.after[mode + 1](r);
            }
            for (std::size_t second = 0; second <= first; ++second) {
                covariances_(at(first), at(second), m) =
                    (first == second ? 1 : 2) * covariances(train, trains[second])(m);
            }
        }
    }

    /// In the unit of the shares.
    Moments of(const Vector& shares, std::size_t input_count) const {
        Vector variances;
        variances(m) = shares(s) * covariances_(s, t, m) * shares(t);
        Moments found{shares(t) * means_(t), variances.values().back()};
        if (!(std::sqrt(found.variance) > 1e-13 * std::abs(found.mean))) { // only rounding is left
            return {found.mean, 0};
        }
        found.sobol_first = found.sobol_total = std::vector<double>(input_count);
        for (std::size_t mode = 0; mode < inputs_.size(); ++mode) {
            found.sobol_first[inputs_[mode]] =
                std::pow(norm(k, shares(t) * effects_[mode](t, k)), 2) / found.variance;
            found.sobol_total[inputs_[mode]] = std::max(variances.data()[mode], 0.0) / found.variance;
        }
        return found;
    }

    std::vector<SplitTrain> trains;

private:
    std::vector<std::size_t> inputs_;
    Vector means_;
    std::vector<Matrix> effects_; ///< (train, function) of each mode alone
    Tensor<double, 3> covariances_;
};

/// For outputs of one basis. Each pair's effect on the trains is found once for them all.
std::vector<Matrix> pairs_of(const Model& model, std::span<const Output> outputs) {
    const Basis& basis = model.bases[outputs[0].basis];
    const BasisMoments parts(model, basis);
    const std::vector<SplitTrain>& trains = parts.trains;
    const std::size_t inputs = model.inputs.size();
    Matrix shares({outputs.size(), trains.size()});
    std::vector<double> variances;
    for (const Output& output : outputs) {
        const Vector own = shares_of(output, trains).first;
        shares(at(variances.size()), t) = own(t);
        variances.push_back(parts.of(own, inputs).variance);
    }
    Tensor<double, 3> squares({inputs, inputs, outputs.size()});
    std::vector<Matrix> carried(trains.size()); // (function of the first mode, bond)
    Tensor<double, 3> mixed;
    for (std::size_t first = 0; first < basis.inputs.size(); ++first) {
        for (std::size_t place = 0; place < trains.size(); ++place) {
            carried[place](e, r) = trains[place].before[first](l) * trains[place].rests[first](l, e, r);
        }
        for (std::size_t second = first + 1; second < basis.inputs.size(); ++second) {
            Tensor<double, 3> effects(
                {trains.size(), carried[0].extent(0), trains[0].rests[second].extent(1)});
            for (std::size_t place = 0; place < trains.size(); ++place) {
                const SplitTrain& train = trains[place];
                effects(at(place), e, f) =
                    carried[place](e, l) * train.rests[second](l, f, r) * train.after[second + 1](r);
                carried[place](e, r) = carried[place](e, l) * train.means[second](l, r);
            }
            mixed(o, e, f) = shares(o, t) * effects(t, e, f);
            squares(at(basis.inputs[first]), at(basis.inputs[second]), o) = mixed(o, e, f) * mixed(o, e, f);
        }
    }
    std::vector<Matrix> pairs(outputs.size());
    for (std::size_t place = 0; place < pairs.size(); ++place) {
        if (variances[place] > 0) {
            pairs[place](i, j) = (squares(i, j, at(place)) + squares(j, i, at(place))) / variances[place];
        }
    }
    return pairs;
}

} // namespace

std::vector<Moments> moments(const Model& model) {
    model.check();
    std::vector<BasisMoments> bases;
    std::ranges::transform(model.bases, std::back_inserter(bases),
                           [&](const Basis& basis) { return BasisMoments(model, basis); });
    std::vector<Moments> all;
    for (const Output& output : model.outputs) {
        const auto [shares, unit] = shares_of(output, bases[output.basis].trains);
        Moments& found = all.emplace_back(bases[output.basis].of(shares, model.inputs.size()));
        found.mean *= unit;
        found.deviation = std::sqrt(found.variance) * unit;
        found.variance = found.variance * unit * unit;
    }
    return all;
}

Tensor<double, 2> sobol_pairs(const Model& model, std::size_t output) {
    model.check();
    return pairs_of(model, {&detail::output_at(model.outputs, output), 1})[0];
}

std::vector<Tensor<double, 2>> all_sobol_pairs(const Model& model) {
    model.check();
    std::vector<Matrix> all;
    for (const detail::OutputGroup& group : detail::output_groups(model)) {
        std::ranges::move(
            pairs_of(model, std::span(model.outputs).subspan(group.first, group.end - group.first)),
            std::back_inserter(all));
    }
    return all;
}

} // namespace eintrain
