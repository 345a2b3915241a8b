// The optimal density of a space is the mean of its squared orthonormal functions, times the laws.
// So a point is drawn by choosing a function, and then one input after the other.
#include <eintrain/dsl/functions.hpp>
#include <eintrain/formats/tangent.hpp>
#include <eintrain/solvers/surrogate/design/design.hpp>

#include <numbers>

namespace eintrain {
namespace {

using namespace indices;
using Matrix = Tensor<double, 2>;
using Engine = std::mt19937_64;

double uniform(Engine& engine) {
    return std::uniform_real_distribution()(engine);
}

std::size_t pick(std::size_t count, Engine& engine) {
    return std::uniform_int_distribution<std::size_t>(0, count - 1)(engine);
}

/// Draws one input from densities ‖A ψ(x)‖² times its law, where ψ spans a dictionary and is orthonormal.
class LineSampler {
public:
    LineSampler(const Law& law, const Dictionary& dictionary)
        : law_(law), dictionary_(dictionary.held_beyond(std::numeric_limits<double>::infinity())) {
        if (dictionary.law() == law && Dictionary::orthonormal(1, law).family() == dictionary.family()) {
            to_orthonormal_(k, e) = delta(k, e, dictionary.size());
            from_orthonormal = to_orthonormal_;
        } else {
            const Quadrature rule = dictionary.quadrature(law);
            const auto [left, values, right] =
                svd(dictionary_(rule.points)(e, n) * sqrt(rule.weights(n)), e | n, {.tolerance = 1e-12});
            to_orthonormal_(k, e) = left(e, k) / values(k);
            from_orthonormal(k, e) = left(e, k) * values(k);
        }
        // Cells that are even in an angle are finest at the ends, where polynomials and densities peak.
        const Law standard = law.standard();
        const auto size = static_cast<double>(dictionary.size());
        const double shape = standard.parameters()[0];
        high_ = law.bounded()
                    ? 1
                    : (standard.low() < 0 ? 2 * std::sqrt(size) + 6
                                          : 4 * size + shape + 8 * std::sqrt(size * (shape + 1)) + 20);
        low_ = std::max(standard.low(), -high_);
        Vector middles({cells});
        Vector masses({cells});
        for (std::size_t cell = 0; cell < cells; ++cell) {
            const auto begin = static_cast<double>(cell);
            masses.data()[cell] =
                standard.density(position(begin + 0.5)) * (position(begin + 1) - position(begin));
            middles.data()[cell] = law.from_standard(position(begin + 0.5));
        }
        table_(n, k) = (*this)(middles)(k, n);
        masses(n) = masses(n) * table_(n, k) * table_(n, k);
        proposal_ = {masses.values().begin(), masses.values().end()};
    }

    /// ψ(function, point)
    Matrix operator()(const VectorView& points) const {
        Matrix values;
        values(k, n) = to_orthonormal_(k, e) * dictionary_(points)(e, n);
        return values;
    }

    /// Returns x, and leaves A ψ(x) in `image`. It rejects draws from the mean of all the squares.
    double draw(const Matrix& matrix, Vector& image, Engine& engine) {
        const double bound = matrix(l, k) * matrix(l, k);
        while (true) {
            const std::size_t cell = proposal_(engine);
            image(l) = matrix(l, k) * table_(at(cell), k);
            if (!(uniform(engine) * bound * double(table_(at(cell), k) * table_(at(cell), k)) >
                  double(image(l) * image(l)))) {
                return law_.from_standard(position(static_cast<double>(cell) + uniform(engine)));
            }
        }
    }

    /// The same for the square of one function.
    double draw(std::size_t function, Engine& engine) {
        Matrix matrix({1, table_.extent(1)});
        matrix.data()[function] = 1;
        Vector image;
        return draw(matrix, image, engine);
    }

    Matrix from_orthonormal; ///< function e = Σ from_orthonormal(k, e) ψ(k)

private:
    static constexpr std::size_t cells = 4096;

    double position(double cell) const {
        return std::lerp(low_, high_, (1 - std::cos(std::numbers::pi * cell / cells)) / 2);
    }

    Law law_;
    Dictionary dictionary_;
    Matrix to_orthonormal_;
    double low_ = 0;
    double high_ = 0;
    Matrix table_; ///< (cell, function)
    std::discrete_distribution<std::size_t> proposal_;
};

/// The spaces in which ALS would improve each core of a train, on orthonormal functions.
struct CoreSpaces {
    TangentSpace<Dense> tangent;

    CoreSpaces(const Cores& stored, const std::vector<LineSampler>& lines)
        : tangent(orthonormal(stored, lines)) {}

    static TensorTrain orthonormal(const Cores& stored, const std::vector<LineSampler>& lines) {
        std::vector<Tensor<double, 3>> cores = detail::dense_cores(stored);
        for (std::size_t mode = 0; mode < cores.size(); ++mode) {
            cores[mode](l, k, r) = cores[mode](l, e, r) * lines[mode].from_orthonormal(k, e);
        }
        return TensorTrain(std::move(cores));
    }

    /// Writes the modes' inputs into a point.
    void draw(std::vector<LineSampler>& lines, const std::vector<std::size_t>& inputs, double* point,
              Engine& engine) const {
        const auto& lefts = tangent.lefts().cores();
        const auto& rights = tangent.rights().cores();
        const std::size_t centre = pick(lefts.size(), engine);
        point[inputs[centre]] = lines[centre].draw(pick(lefts[centre].extent(1), engine), engine);
        Matrix matrix;
        Vector carried({lefts[centre].extent(0)});
        carried.data()[pick(carried.size(), engine)] = 1;
        for (std::size_t mode = centre; mode-- > 0;) {
            matrix(l, k) = lefts[mode](l, k, r) * carried(r) / norm(carried);
            point[inputs[mode]] = lines[mode].draw(matrix, carried, engine);
        }
        carried = Vector({rights[centre].extent(2)});
        carried.data()[pick(carried.size(), engine)] = 1;
        for (std::size_t mode = centre + 1; mode < rights.size(); ++mode) {
            matrix(r, k) = carried(l) * rights[mode](l, k, r) / norm(carried);
            point[inputs[mode]] = lines[mode].draw(matrix, carried, engine);
        }
    }

    /// The density of those draws over that of the laws.
    Vector density(Features functions) const {
        const auto mean_square = [](const Matrix& values) {
            Vector mean;
            mean(n) = values(k, n) * values(k, n) / static_cast<double>(values.extent(0));
            return mean;
        };
        const auto [features, lefts, rights] = tangent.at(std::move(functions));
        Vector mean({features[0].extent(1)});
        for (std::size_t mode = 0; mode < tangent.order(); ++mode) {
            mean(n) += mean_square(lefts[mode])(n) * mean_square(features[mode])(n) *
                       mean_square(rights[mode + 1])(n) / static_cast<double>(tangent.order());
        }
        return mean;
    }
};

} // namespace

Design optimal_design(const std::vector<Law>& laws, std::size_t degree, const Draws& draws) {
    constexpr std::size_t most_degree = 100;
    if (laws.empty() || degree > most_degree) {
        detail::fail("a design needs an input and a degree of at most {}; it got {} and {}", most_degree,
                     laws.size(), degree);
    }
    Design design{draw(laws, draws)};
    Engine engine(draws.seed + 1);
    // The degree that each point has left. Stars and bars make all terms equally likely.
    std::vector<std::size_t> left(draws.count, degree);
    // The squared terms of each total degree, summed and divided by their count so far.
    Matrix sums({degree + 1, draws.count});
    sums(at(0), n) += 1;
    for (std::size_t input = 0; input < laws.size(); ++input) {
        LineSampler line(laws[input], Dictionary::orthonormal(degree + 1, laws[input]));
        const std::size_t bars = laws.size() - input;
        for (std::size_t point = 0; point < draws.count; ++point) {
            std::size_t own = 0;
            for (; pick(bars + left[point], engine) >= bars; --left[point]) {
                ++own;
            }
            if (own > 0) {
                design.points.array()(point, input) = line.draw(own, engine);
            }
        }
        const Matrix functions = line(column(design.points, input));
        const double growth = static_cast<double>(input + 1 + degree) / static_cast<double>(input + 1);
        for (std::size_t total = degree + 1; total-- > 0;) {
            const auto own = range(e, 0, total + 1);
            sums(at(total), n) = functions(own, n) * functions(own, n) *
                                 sums(range(e, static_cast<std::ptrdiff_t>(total), -1, -1), n) / growth;
        }
    }
    design.weights(n) = 1 / sum(e, sums(e, n));
    check_finite(design.weights, "these laws are too wide for doubles: the weight");
    return design;
}

Design optimal_design(const Model& model, const Draws& draws) {
    constexpr double plain_share = 0.2;
    model.check();
    const std::vector<Law> laws = model.laws();
    std::vector<std::vector<LineSampler>> lines(model.bases.size());
    std::vector<std::pair<std::size_t, CoreSpaces>> trains;
    for (std::size_t place = 0; const Basis& basis : model.bases) {
        for (std::size_t mode = 0; mode < basis.inputs.size(); ++mode) {
            lines[place].emplace_back(laws[basis.inputs[mode]], basis.dictionaries[mode]);
        }
        std::ranges::for_each(basis.trains, [&](const Cores& train) {
            trains.emplace_back(place, CoreSpaces(train, lines[place]));
        });
        ++place;
    }
    Design design{draw(laws, draws), Vector({draws.count}, plain_share)};
    Engine engine(draws.seed + 1);
    for (std::size_t point = 0; point < draws.count; ++point) {
        if (const auto& [basis, spaces] = trains[pick(trains.size(), engine)];
            uniform(engine) >= plain_share) {
            spaces.draw(lines[basis], model.bases[basis].inputs, &design.points.array()(point, 0), engine);
        }
    }
    for (const auto& [basis, spaces] : trains) {
        Features functions;
        for (std::size_t mode = 0; mode < lines[basis].size(); ++mode) {
            functions.push_back(lines[basis][mode](column(design.points, model.bases[basis].inputs[mode])));
        }
        design.weights(n) +=
            (1 - plain_share) / static_cast<double>(trains.size()) * spaces.density(std::move(functions))(n);
    }
    design.weights(n) = 1 / design.weights(n);
    return design;
}

} // namespace eintrain
