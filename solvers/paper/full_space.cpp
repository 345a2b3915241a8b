// The papers' baseline: least squares on a whole polynomial space.
#include <eintrain/solvers/paper/spaces.hpp>
#include <eintrain/solvers/sweep/updates/least_squares.hpp>

namespace eintrain {
namespace {

using namespace indices;

constexpr double max_terms = 20000;

/// Appends every way to complete `position` within the range of degrees.
void add_terms(std::vector<Coefficient>& terms, std::vector<std::size_t>& position, std::size_t degree,
               const std::vector<std::size_t>& dimensions, const DegreeRange& degrees) {
    std::size_t reachable = degree;
    for (const std::size_t dimension : std::span(dimensions).subspan(position.size())) {
        reachable += dimension - 1;
    }
    if (reachable < degrees.least) {
        return;
    }
    if (position.size() == dimensions.size()) {
        return terms.push_back({position, 0});
    }
    for (std::size_t next = 0;
         next < dimensions[position.size()] && degree + next <= degrees.most.value_or(unlimited); ++next) {
        position.push_back(next);
        add_terms(terms, position, degree + next, dimensions, degrees);
        position.pop_back();
    }
}

/// A least-squares problem whose matrix is stored: a row for each term.
struct StoredProblem {
    MatrixView matrix;
    VectorView sample_values;
    VectorView sample_weights;

    std::size_t samples() const { return matrix.extent(1); }
    const VectorView& values() const { return sample_values; }
    const VectorView& weights() const { return sample_weights; }
    Vector start() const { return Vector({matrix.extent(0)}); }

    Vector residual(const Vector& unknowns) const {
        Vector rest;
        rest(n) = sample_values(n) - matrix(s, n) * unknowns(s);
        return rest;
    }
    Vector adjoint(const VectorView& per_sample) const {
        Vector sums;
        sums(s) = matrix(s, n) * sample_weights(n) * per_sample(n);
        return sums;
    }
    Tensor<double, 2> design() const {
        Tensor<double, 2> rows;
        rows(s, n) = matrix(s, n) * sqrt(sample_weights(n));
        return rows;
    }
    Tensor<double, 2> gram() const {
        const Tensor<double, 2> rows = design();
        Tensor<double, 2> products;
        products(s, t) = rows(s, n) * rows(t, n);
        return products;
    }
    StoredProblem subset(std::size_t first, std::size_t count) const {
        return {{matrix.data() + first, {matrix.extent(0), count}, {matrix.stride(0), 1}},
                {sample_values.data() + first, {count}},
                {sample_weights.data() + first, {count}}};
    }
};

} // namespace

SparseTrain full_least_squares(const Data& data, const DegreeRange& degrees) {
    const Samples samples(data);
    const Weights ones = Weights::polynomial(samples.dimensions(), 0);
    if (const double count = variation_constant(ones, degrees); count < 1 || count > max_terms) {
        detail::fail("this space has {:.6g} terms, and least squares takes from 1 to {}", count, max_terms);
    }
    std::vector<Coefficient> terms;
    std::vector<std::size_t> position;
    add_terms(terms, position, 0, samples.dimensions(), degrees);
    Tensor<double, 2> matrix({terms.size(), samples.size()}, 1.0);
    for (std::size_t term = 0; term < terms.size(); ++term) {
        for (std::size_t mode = 0; mode < samples.order(); ++mode) {
            matrix(at(term), n) =
                matrix(at(term), n) * samples.features(mode)(at(terms[term].position[mode]), n);
        }
    }
    const Vector solution = LeastSquares{}(StoredProblem{matrix, samples.values(), samples.weights()});
    for (std::size_t term = 0; term < terms.size(); ++term) {
        terms[term].value = solution.data()[term];
    }
    return sparse_train(terms, ones);
}

} // namespace eintrain
