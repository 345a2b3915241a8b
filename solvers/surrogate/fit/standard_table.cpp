#include "standard_table.hpp"

#include <eintrain/formats/algebra.hpp>
#include <eintrain/solvers/surrogate/analysis/analysis.hpp>

#include <numbers>

namespace eintrain::automatic {

using namespace indices;

namespace {

/// New points will fall a little outside the range of the rows: about as far as the outermost are apart.
Law with_margins(const Law& law, const VectorView& values, const std::vector<std::size_t>& rows) {

    std::vector<double> sorted(rows.size());
    std::ranges::transform(rows, sorted.begin(),
                           [&](std::size_t row) { return law.to_standard(values[row]); });
    std::ranges::sort(sorted);
    const std::size_t inner = std::min(thresholds.outermost, sorted.size() - 1);
    const double first = -1 - std::min(sorted[inner] + 1, thresholds.widest_margin);
    const double last = 1 + std::min(1 - sorted[sorted.size() - 1 - inner], thresholds.widest_margin);
    const double low = law.centre() + first * law.width();
    const double high = law.centre() + last * law.width();
    if (!std::isfinite(law.logarithmic() ? std::exp(high) + std::exp(-low) : high - low)) {
        return law;
    }
    if (law.logarithmic()) {
        return Law::log_uniform(std::exp(low), std::exp(high));
    }
    // Functions of a quantity of one sign often end at 0.
    return Law::uniform(law.low() >= 0 ? std::max(low, law.low() / 2) : low,
                        law.high() <= 0 ? std::min(high, law.high() / 2) : high);
}

/// The quantiles of an input, from its values in the rows.
class Quantiles {
public:
    Quantiles(std::vector<double> values, const Law& law) : knots_(std::move(values)) {
        std::ranges::sort(knots_);
        std::vector<double> levels;
        std::ranges::unique_copy(knots_, std::back_inserter(levels));
        discrete_ = 2 * levels.size() <= knots_.size();
        if (!discrete_) { // a new point is as likely beyond an end as in any gap
            const std::size_t gaps = std::min(thresholds.outermost, knots_.size() - 1);
            const double below = (knots_[gaps] - knots_.front()) / real(gaps);
            const double above = (knots_.back() - knots_[knots_.size() - 1 - gaps]) / real(gaps);
            knots_.insert(knots_.begin(), std::max(knots_.front() - below, law.low()));
            knots_.push_back(std::min(knots_.back() + above, law.high()));
        }
    }

    double operator()(double share) const {
        const std::size_t cells = knots_.size() - (discrete_ ? 0 : 1);
        const std::size_t cell = std::min(static_cast<std::size_t>(share * real(cells)), cells - 1);
        return discrete_ ? knots_[cell]
                         : std::lerp(knots_[cell], knots_[cell + 1], share * real(cells) - real(cell));
    }

private:
    std::vector<double> knots_;
    bool discrete_;
};

/// Beyond this, the highest degree would have grown from the size of the error to that of the function.
/// The rows reach as far as `extent` in the standard variable.
double trusted_reach(const Dictionary& dictionary, double accuracy, double extent) {
    const double size = real(dictionary.size());
    const double growth =
        std::pow(std::max(1 / (size * std::max(accuracy, std::numeric_limits<double>::epsilon() / 2)),
                          size > 2 ? 1.0 : 2.0),
                 1 / std::max(size - 2, 1e-3));
    const Law law = dictionary.law().standard();
    const double bulk = law.kind() == Law::Kind::normal ? thresholds.normal_bulk : 1 + law.parameters()[0];
    const double reach = law.bounded() ? (growth + 1 / growth) / 2 : std::max(extent * growth, bulk);
    const double far = thresholds.far * std::max(extent, 1.0);
    return reach < far ? std::max(reach, 1.0)
                       : (dictionary.law().logarithmic() ? far : std::numeric_limits<double>::infinity());
}

} // namespace

StandardTable::StandardTable(const detail::CheckedTable& table, const ModelOptions& options)
    : table_(table), options_(options) {
    const Points& points = table.points;
    const std::vector<Input>& inputs = table.inputs;
    const std::vector<std::size_t>& rows = table.rows;
    heaviest_ = weight(std::ranges::max(rows, {}, [this](std::size_t row) { return weight(row); }));
    for (const std::size_t row : rows) {
        const auto same = [&](std::size_t input) {
            return column(points, input)[row] == column(points, input)[groups_.back()[0]];
        };
        (!groups_.empty() && std::ranges::all_of(table.varying, same) ? groups_.back()
                                                                      : groups_.emplace_back())
            .push_back(row);
    }
    for (const std::size_t input : table.varying) {
        // A copy of a column, in any unit, has nothing to add.
        const auto standard = [&](std::size_t own, std::size_t row) {
            return inputs[own].law.to_standard(column(points, own)[row]);
        };
        const auto is_copy = [&](std::size_t other) {
            const auto with_sign = [&](double sign) {
                return std::ranges::all_of(rows, [&](std::size_t row) {
                    return std::abs(standard(input, row) - sign * standard(other, row)) < thresholds.copy;
                });
            };
            return with_sign(1) || with_sign(-1);
        };
        if (std::ranges::none_of(used_, is_copy)) {
            const bool given = !options.laws.empty() && options.laws[input];
            used_.push_back(input);
            laws_.push_back(given ? inputs[input].law
                                  : with_margins(inputs[input].law, column(points, input), rows));
        }
    }
    if (used_.empty()) { // one point
        used_ = {0};
        laws_ = {inputs[0].law};
    }
}

std::optional<TypicalPoints> StandardTable::typical_points(std::size_t count) const {
    if (used_.size() != table_.inputs.size() || options_.laws.empty()) {
        return std::nullopt;
    }
    for (std::size_t input = 0; input < laws_.size(); ++input) {
        Vector scores; // of mean 0 and variance 1 under the law
        scores(n) = Dictionary::orthonormal(2, laws_[input])(
            column(table_.points, input, 0, thresholds.law_rows))(at(1), n);
        const double mean = sum(n, scores(n)) / real(scores.size());
        const double deviation = norm(scores(n) - mean) / std::sqrt(real(scores.size()));
        if (!options_.laws[input] || deviation < 1 - thresholds.law_tolerance ||
            std::abs(mean) > deviation / 2 ||
            (deviation > 1 + thresholds.law_tolerance && options_.weights.extent(0) == 0)) {
            return std::nullopt;
        }
    }
    TypicalPoints points{Matrix({laws_.size(), count}), draw(laws_, {count, options_.fit.seed}),
                         Vector({count}, 1.0)};
    for (std::size_t input = 0; input < laws_.size(); ++input) {
        points.standard(at(input), n) =
            map([&](double x) { return laws_[input].to_standard(x); }, points.in_table(n, at(input)));
    }
    return points;
}

std::optional<TypicalPoints> StandardTable::edge_points(std::size_t count) const {
    if (size() < 2 || std::ranges::any_of(table_.rows, [this](std::size_t row) { return weight(row) < 1; })) {
        return std::nullopt;
    }
    TypicalPoints points{Matrix({laws_.size(), count}), points_at(std::vector<std::size_t>(count)),
                         Vector({count})};
    Vector log_density({count}); // of the arcsine law on each input's quantiles
    std::mt19937_64 engine(options_.fit.seed);
    for (std::size_t input = 0; input < laws_.size(); ++input) {
        const Law& law = laws_[input];
        std::vector<double> values(size());
        std::ranges::transform(groups_, values.begin(),
                               [&, own = column(table_.points, used_[input])](const auto& group) {
                                   return law.to_standard(own[group[0]]);
                               });
        const Quantiles quantile(std::move(values), law.standard());
        for (std::size_t point = 0; point < count; ++point) {
            const double even = std::uniform_real_distribution(thresholds.least_quantile,
                                                               1 - thresholds.least_quantile)(engine);
            const double share = point < count / 2 ? even : (1 - std::cos(std::numbers::pi * even)) / 2;
            log_density[point] -= std::log(std::numbers::pi * std::sqrt(share * (1 - share)));
            points.standard[{input, point}] = quantile(share);
            points.in_table[{point, used_[input]}] = law.from_standard(quantile(share));
        }
    }
    points.weights(n) = 2 / (1 + exp(log_density(n)));
    return points;
}

Matrix StandardTable::points_at(const std::vector<std::size_t>& points) const {
    Matrix some({points.size(), table_.points.extent(1)});
    for (std::size_t place = 0; place < points.size(); ++place) {
        some(at(place), i) = table_.points(at(groups_[points[place]][0]), i);
    }
    return some;
}

Vector StandardTable::merged(const VectorView& values, const std::vector<std::size_t>& points) const {
    Vector means({points.size()});
    std::ranges::transform(points, means.data(), [&](std::size_t point) {
        double mean = 0;
        double total = 0;
        for (const std::size_t row : groups_[point]) {
            total += weight(row);
            mean += (values[row] - mean) * (total > 0 ? weight(row) / total : 1);
        }
        return mean;
    });
    return means;
}

Rows StandardTable::rows(const std::vector<std::size_t>& points) const {

    Rows rows{{}, Matrix({used_.size(), points.size()}), Vector({points.size()}), Vector({points.size()})};
    for (std::size_t place = 0; place < used_.size(); ++place) {
        rows.laws.push_back(laws_[place].standard());
        std::ranges::transform(points, &rows.points[{place, 0}],
                               [&, values = column(table_.points, used_[place])](std::size_t point) {
                                   return laws_[place].to_standard(values[groups_[point][0]]);
                               });
    }
    for (std::size_t place = 0; place < points.size(); ++place) {
        std::ranges::for_each(groups_[points[place]], [&](std::size_t row) {
            rows.weights[place] += std::max(weight(row), thresholds.least_weight);
        });
    }
    rows.tempered = tempered_weights(rows.weights);
    return rows;
}

Basis StandardTable::basis(const std::vector<StandardTrain>& trains, const std::vector<std::size_t>& order,
                           double accuracy) const {
    Basis basis;
    std::vector<std::vector<Tensor<double, 3>>> cores(trains.size());
    for (const std::size_t input : order) {
        std::size_t size = 0;
        for (const StandardTrain& own : trains) {
            const auto mode = std::ranges::find(own.inputs, input);
            size =
                std::max(size, mode == own.inputs.end() ? 0 : own.train.dimension(mode - own.inputs.begin()));
        }
        if (size == 0) {
            continue;
        }
        const Law& law = laws_[input];
        const Dictionary natural = Dictionary::orthonormal(size, law);
        Dictionary wanted = natural;
        Matrix change;
        change(f, e) = delta(f, e, size);
        if (options_.dictionary && *options_.dictionary != natural.family()) {
            const bool waves = *options_.dictionary == Dictionary::Family::fourier;
            wanted = Dictionary::of(*options_.dictionary,
                                    waves ? options_.degree.value_or(size - size % 2) + 1 : size, law);
            change = change_of_basis(natural, wanted, law);
        } else {
            const auto distance = [&, values = column(table_.points, used_[input])](const auto& group) {
                return std::abs(law.to_standard(values[group[0]]));
            };
            wanted = natural.held_beyond(
                trusted_reach(natural, accuracy, distance(std::ranges::max(groups_, {}, distance))));
        }
        basis.inputs.push_back(used_[input]);
        basis.dictionaries.push_back(wanted);
        for (std::size_t place = 0; place < trains.size(); ++place) {
            const StandardTrain& own = trains[place];
            const std::size_t bond = cores[place].empty() ? 1 : cores[place].back().extent(2);
            Tensor<double, 3>& core = cores[place].emplace_back();
            if (const auto mode = std::ranges::find(own.inputs, input); mode == own.inputs.end()) {
                core(l, f, r) = delta(l, r, bond) * change(f, at(0));
            } else {
                const Tensor<double, 3>& old = own.train.core(mode - own.inputs.begin());
                core(l, f, r) = old(l, e, r) * change(f, range(e, 0, old.extent(1)));
            }
        }
    }
    basis.trains.assign(cores.begin(), cores.end());
    return basis;
}

std::optional<StandardTrain> StandardTable::train_of(const Model& model, std::size_t output,
                                                     double unit) const {
    const Basis& basis = model.bases[model.outputs[output].basis];
    std::vector<std::size_t> inputs;
    std::vector<Matrix> changes;
    for (std::size_t mode = 0; mode < basis.inputs.size(); ++mode) {
        inputs.push_back(std::ranges::find(used_, basis.inputs[mode]) - used_.begin());
        if (inputs.back() == used_.size()) {
            return std::nullopt;
        }
        const Dictionary& old = basis.dictionaries[mode];
        changes.push_back(change_of_basis(old, Dictionary::orthonormal(old.size(), laws_[inputs.back()]),
                                          laws_[inputs.back()]));
    }
    std::optional<TensorTrain> total;
    for (std::size_t place = 0; place < basis.trains.size(); ++place) {
        std::vector<Tensor<double, 3>> cores = detail::dense_cores(basis.trains[place]);
        for (std::size_t mode = 0; mode < cores.size(); ++mode) {
            cores[mode](l, f, r) = cores[mode](l, e, r) * changes[mode](f, e);
        }
        const TensorTrain part =
            model.outputs[output].coefficients[place] / unit * TensorTrain(std::move(cores));
        total = total ? *total + part : part;
    }
    return StandardTrain{inputs, *total};
}

} // namespace eintrain::automatic
