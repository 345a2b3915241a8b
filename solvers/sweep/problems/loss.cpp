#include <eintrain/dsl/factorise.hpp>
#include <eintrain/dsl/functions.hpp>
#include <eintrain/dsl/letters.hpp>
#include <eintrain/solvers/sweep/problems/loss.hpp>

namespace eintrain {

using namespace indices;

double weighted_length(const VectorView& values, const VectorView& weights) {
    const double squares = weights(n) * values(n) * values(n);
    return squares > 1e-200 && squares < 1e200 ? std::sqrt(squares) : norm(n, sqrt(weights(n)) * values(n));
}

double effective_size(const VectorView& weights) {
    return std::pow(double(sum(n, weights(n))) / norm(weights(n)), 2);
}

double relative_error(const VectorView& predicted, const VectorView& values, const VectorView& weights) {
    const auto length = [&](const VectorView& vector) {
        return weights.extent(0) > 0 ? weighted_length(vector, weights) : norm(vector(n));
    };
    Vector difference;
    difference(n) = values(n) - predicted(n);
    const double miss = length(difference);
    const double size = length(values);
    return size > 0 ? miss / size : miss;
}

} // namespace eintrain
