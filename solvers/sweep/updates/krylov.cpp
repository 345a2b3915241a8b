// The local solvers of the operator problems, which need only the matrix's action.
#include <eintrain/solvers/sweep/updates/krylov.hpp>

namespace eintrain::detail {
namespace {

using namespace indices;

constexpr std::size_t max_basis = 40;
constexpr int max_restarts = 8;

/// Orthonormal rows, which grow one at a time.
class Basis {
public:
    Basis(std::size_t capacity, std::size_t length) : rows_({std::min(capacity, length), length}) {}

    std::size_t size() const { return size_; }
    auto rows(std::size_t first = 0) const {
        return MatrixView(rows_.data() + first * rows_.extent(1), {size_ - first, rows_.extent(1)});
    }

    Vector last() const {
        Vector row;
        row(s) = rows_(at(size_ - 1), s);
        return row;
    }

    /// Adds what is new in a vector. Returns false if nothing is, beyond `negligible`, or the basis is full.
    bool extend(Vector vector, double negligible) {
        for (int pass = 0; pass < 2; ++pass) {
            Vector overlaps;
            overlaps(k) = rows()(k, s) * vector(s);
            vector(s) -= overlaps(k) * rows()(k, s);
        }
        const double length = norm(vector);
        if (!(length > negligible) || size_ == rows_.extent(0)) {
            return false;
        }
        rows_(at(size_++), s) = vector(s) / length;
        return true;
    }

private:
    Tensor<double, 2> rows_;
    std::size_t size_ = 0;
};

/// Extends the basis, whose last row is the start, by its Krylov space. Returns the new rows' images.
Tensor<double, 2> krylov_images(const Action& apply, Basis& basis) {
    Tensor<double, 2> images({max_basis, basis.rows().extent(1)});
    std::size_t count = 0;
    for (bool more = true; more;) {
        const Vector image = apply(basis.last());
        images(at(count++), s) = image(s);
        more = count < max_basis && basis.extend(image, 1e-13 * norm(image));
    }
    images(k, s) = images(range(k, 0, count), s);
    return images;
}

} // namespace

Vector gmres(const Action& apply, const Vector& right_side, Vector start) {
    double first = 0;
    for (int restart = 0; restart < max_restarts; ++restart) {
        Vector residual;
        residual(s) = right_side(s) - apply(start)(s);
        first = restart == 0 ? norm(residual) : first;
        // The bases change at the next step, so a local solve need only gain a few digits.
        Basis basis(max_basis, start.size());
        if (!basis.extend(residual, std::max(1e-15 * norm(right_side), 1e-5 * first))) {
            break;
        }
        const Tensor<double, 2> images = krylov_images(apply, basis);
        start(s) += lstsq(images(k, t), t | k, residual(t))(k) * basis.rows()(k, s);
    }
    return start;
}

Vector lowest_eigenvector(const Action& apply, const std::vector<Vector>& avoided, Vector start) {
    for (int restart = 0; restart < max_restarts; ++restart) {
        Basis basis(max_basis + avoided.size(), start.size());
        for (const Vector& other : avoided) {
            basis.extend(other, 1e-10);
        }
        const std::size_t first = basis.size();
        // A start within the avoided vectors, or one that is an eigenvector, would find nothing lower.
        Vector probe(start.shape());
        for (std::size_t place = 0; place < probe.size(); ++place) {
            probe.data()[place] = std::sin(static_cast<double>(place * place + 1));
        }
        probe(s) = start(s) +
                   (restart > 0 ? 0 : (norm(start) > 0 ? 1e-5 * norm(start) : 1) / norm(probe)) * probe(s);
        if (!basis.extend(probe, 1e-12 * norm(probe))) {
            break;
        }
        const Tensor<double, 2> images = krylov_images(apply, basis);
        const MatrixView rows = basis.rows(first);
        const auto [values, vectors] =
            eigh(0.5 * (rows(i, s) * images(j, s) + images(i, s) * rows(j, s)), i | j);
        start(s) = vectors(k, at(0)) * rows(k, s);
        Vector residual;
        residual(s) = vectors(k, at(0)) * images(k, s) - values.data()[0] * start(s);
        residual(s) -= basis.rows()(k, t) * residual(t) * basis.rows()(k, s);
        if (norm(residual) <= 1e-10 * norm(values) / std::sqrt(static_cast<double>(values.size()))) {
            break;
        }
    }
    return start;
}

} // namespace eintrain::detail
