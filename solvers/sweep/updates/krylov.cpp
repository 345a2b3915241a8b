// The local solvers of the operator problems, which need only the matrix's action.
#include <eintrain/dsl/random.hpp>
#include <eintrain/solvers/sweep/updates/krylov.hpp>

#include <bit>

namespace eintrain {
namespace {

using namespace indices;

/// A longer basis costs more to keep orthogonal than it saves.
constexpr std::size_t max_basis = 32;

/// What is left of a residual that has converged, relative to its terms.
constexpr double residual_floor = 1e-15;

/// Orthonormal rows, and beside each the same combination of other vectors.
class Basis {
public:
    Basis(std::size_t capacity, std::size_t length)
        : capacity_(std::min({capacity, max_basis, length})), length_(length) {
        rows_.reserve(capacity_ * length);
        partners_.reserve(capacity_ * length);
    }

    bool is_full() const { return size() == capacity_; }
    MatrixView rows() const { return {rows_.data(), {size(), length_}}; }
    MatrixView partners() const { return {partners_.data(), {size(), length_}}; }

    /// Keeps of a vector what is new, with norm 1, and treats its partner alike. Returns false if nothing is
    /// new.
    bool orthonormalise(Vector& vector, Vector* partner = nullptr) const {
        const double before = norm(vector);
        double length = before;
        for (double last = 4 * before; length < last / 2 && length > 0;) { // again only after cancellation
            Vector overlaps;
            overlaps(k) = rows()(k, s) * vector(s);
            vector(s) -= overlaps(k) * rows()(k, s);
            if (partner != nullptr) {
                (*partner)(s) -= overlaps(k) * partners()(k, s);
            }
            last = std::exchange(length, norm(vector));
        }
        if (!(length > 10 * residual_floor * before)) {
            return false;
        }
        for (Vector* each : {&vector, partner}) {
            if (each != nullptr) {
                (*each)(s) = (*each)(s) / length;
            }
        }
        return true;
    }

    void add(const Vector& row, const Vector& partner) {
        rows_.insert(rows_.end(), row.data(), row.data() + length_);
        partners_.insert(partners_.end(), partner.data(), partner.data() + length_);
    }

    void clear() {
        rows_.clear();
        partners_.clear();
    }

private:
    std::size_t size() const { return length_ == 0 ? 0 : rows_.size() / length_; }

    std::size_t capacity_;
    std::size_t length_;
    std::vector<double> rows_;
    std::vector<double> partners_;
};

} // namespace

Vector SolveLinear::solve(const Action& apply, const Action& preconditioner, const Vector& right_side,
                          Vector unknowns) const {
    Vector residual;
    residual(s) = right_side(s) - apply(unknowns)(s);
    const double enough = std::max(tolerance, residual_floor * norm(right_side));
    Basis images(max_steps, unknowns.size());
    for (std::size_t step = 0; step < max_steps && norm(residual) > (step == 0 ? 0 : enough); ++step) {
        if (images.is_full()) {
            images.clear();
        }
        Vector direction = preconditioner ? preconditioner(residual) : residual;
        Vector image = apply(direction);
        if (!images.orthonormalise(image, &direction)) {
            break;
        }
        const double share = image(s) * residual(s);
        unknowns(s) += share * direction(s);
        residual(s) -= share * image(s);
        images.add(image, direction);
    }
    return unknowns;
}

Vector LowestEigenvector::solve(const Action& apply, Vector state) const {
    if (const double size = norm(state); noise > 0 || size == 0) {
        const Vector probe = random_tensor({state.size()}, std::bit_cast<std::uint64_t>(size) + state.size());
        state(s) += (size > 0 ? noise * size : 1) / norm(probe) * probe(s);
    }
    Basis basis(max_steps + 1, state.size());
    Tensor<double, 2> projection({max_basis, max_basis});
    const auto add = [&](const Vector& row, const Vector& image) {
        basis.add(row, image);
        const std::size_t last = basis.rows().extent(0) - 1;
        projection(at(last), range(k, 0, last + 1)) = basis.rows()(k, s) * image(s);
        projection(range(k, 0, last), at(last)) = projection(at(last), range(k, 0, last));
    };
    Vector direction = state;
    for (std::size_t step = 0; step < max_steps && basis.orthonormalise(direction); ++step) {
        add(direction, apply(direction));
        const std::size_t size = basis.rows().extent(0);
        const auto [values, vectors] = eigh(projection(range(i, 0, size), range(j, 0, size)), i | j);
        state(s) = vectors(k, at(0)) * basis.rows()(k, s);
        direction(s) = vectors(k, at(0)) * basis.partners()(k, s) - values[0] * state(s);
        if (size == state.size() ||
            (step > 0 && norm(direction) <= std::max(tolerance, residual_floor * norm(values)))) {
            break;
        }
        if (basis.is_full()) { // the lowest quarter stays, so that close levels are not lost
            Tensor<double, 2> rows;
            Tensor<double, 2> images;
            const auto lowest = vectors(k, range(j, 0, (size + 3) / 4));
            rows(j, s) = lowest * basis.rows()(k, s);
            images(j, s) = lowest * basis.partners()(k, s);
            basis.clear();
            for (std::size_t kept = 0; kept < rows.extent(0); ++kept) {
                Vector row;
                Vector image;
                row(s) = rows(at(kept), s);
                image(s) = images(at(kept), s);
                add(row, image);
            }
        }
    }
    return state;
}

} // namespace eintrain
