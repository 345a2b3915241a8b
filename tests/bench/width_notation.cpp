// Each operation of the notation, on shapes, layouts and number types that the other benchmarks do not use.
#include "width.hpp"

using namespace eintrain;
using namespace eintrain::indices;
using bench::random_tensor;
using bench::Work;

namespace {

using Matrix = Tensor<double, 2>;
using Vector = Tensor<double, 1>;

template <class T>
Tensor<T, 2> random_as(std::size_t rows, std::size_t columns) {
    Tensor<T, 2> matrix;
    matrix(i, j) = random_tensor(rows, columns)(i, j);
    return matrix;
}

/// A square matrix with five entries a row.
CooTensor<double, 2> scattered(std::size_t rows) {
    std::mt19937_64 engine(rows);
    std::vector<Entry<double, 2>> entries(5 * rows);
    std::ranges::generate(entries, [&, place = std::size_t{0}]() mutable {
        return Entry<double, 2>{{place++ / 5, engine() % rows}, 0.5};
    });
    return CooTensor<double, 2>({rows, rows}, entries);
}

/// Blocks of 13 × 11 along the diagonal.
BlockTensor<double, 2> block_diagonal(std::size_t count) {
    std::vector<Block<2>> blocks;
    for (std::size_t block = 0; block < count; ++block) {
        blocks.push_back({{13 * block, 11 * block}, {13, 11}});
    }
    BlockTensor<double, 2> matrix({13 * count, 11 * count}, blocks);
    bench::fill_random(matrix.values());
    return matrix;
}

Selection<2> every_third(std::size_t rows) {
    std::vector<std::array<std::size_t, 1>> chosen(rows / 3);
    std::ranges::generate(chosen,
                          [&, row = std::size_t{0}]() mutable { return std::array{(row += 7919) % rows}; });
    return {{rows}, chosen};
}

/// `formula(result, A, B)` on two matrices of `size` × 37, which it needs `flops` and `bytes` a row for.
template <class Result, class T = double>
void on_rows(bench::Width& width, const std::string& name, bench::Need row, const auto& formula) {
    width.time(name, 3, 2003, [&](std::size_t size) {
        const auto rows = static_cast<double>(size);
        return Work{[=, A = random_as<T>(size, 37), B = random_as<T>(size, 37), result = Result{}]() mutable {
                        formula(result, A, B);
                    },
                    {row.flops * rows, row.bytes * rows}};
    });
}

void time_dense(bench::Width& width) {
    constexpr double row = 37 * 8;
    on_rows<Matrix>(width, "A * B / (1 + B * B)", {0, 3 * row},
                    [](auto& C, auto& A, auto& B) { C(i, j) = A(i, j) * B(i, j) / (1 + B(i, j) * B(i, j)); });
    on_rows<Matrix>(width, "exp", {0, 2 * row}, [](auto& C, auto& A, auto&) { C(i, j) = exp(A(i, j)); });
    on_rows<Matrix>(width, "sqrt(abs)", {0, 2 * row},
                    [](auto& C, auto& A, auto&) { C(i, j) = sqrt(abs(A(i, j))); });
    on_rows<Matrix>(width, "transpose", {0, 2 * row}, [](auto& C, auto& A, auto&) { C(j, i) = A(i, j); });
    on_rows<Matrix, float>(width, "float to double, transposed", {0, 1.5 * row},
                           [](auto& C, auto& A, auto&) { C(j, i) = A(i, j); });
    on_rows<Matrix>(width, "reversed rows", {0, 2 * row},
                    [](auto& C, auto& A, auto&) { C(i, j) = A(i, range(j, 36, -1, -1)); });
    on_rows<Matrix>(width, "scaled in place", {0, 2 * row},
                    [](auto&, auto& A, auto&) { A(i, j) = -1 * A(i, j); });
    on_rows<Vector>(width, "column sums", {0, row}, [](auto& C, auto& A, auto&) { C(j) = sum(i, A(i, j)); });
    on_rows<Vector>(width, "row sums", {0, row}, [](auto& C, auto& A, auto&) { C(i) = sum(j, A(i, j)); });
    on_rows<double>(width, "norm of a difference", {0, 2 * row},
                    [](auto& C, auto& A, auto& B) { C = norm(A(i, j) - B(i, j)); });
    on_rows<double>(width, "norm of an operand", {0, row},
                    [](auto& C, auto& A, auto&) { C = norm(A(i, j)); });
    const auto cross = [](auto& C, auto& A, auto& B) { C(j, k) = conj(A(i, j)) * B(i, k); };
    constexpr double flops = 2 * 37 * 37;
    on_rows<Matrix>(width, "Aᵀ B", {flops}, cross);
    on_rows<Tensor<float, 2>, float>(width, "Aᵀ B in float", {flops / 2}, cross);
    on_rows<Tensor<std::complex<double>, 2>, std::complex<double>>(width, "Aᴴ B, complex", {4 * flops},
                                                                   cross);
    on_rows<Matrix>(width, "Aᵀ A", {flops / 2}, [](auto& C, auto& A, auto&) { C(j, k) = A(i, j) * A(i, k); });
    on_rows<xt::xarray<double>>(width, "einsum", {flops},
                                [](auto& C, auto& A, auto& B) { C = einsum("ij,ik->kj", A, B); });
    const auto core = random_tensor(37, 7, 5);
    on_rows<Matrix>(width, "stack update, samples first", {2 * 37 * 7 * 5}, [&](auto& C, auto& A, auto& B) {
        C(n, r) = A(n, l) * B(n, range(e, 0, 7)) * core(l, e, r);
    });
    width.time("stack update, complex", 3, 2003, [&](std::size_t size) {
        using Complexes = Tensor<std::complex<double>, 2>;
        return Work{[left = Complexes({9, size}, 1), phi = Complexes({7, size}, 1), next = Complexes{},
                     cores = Tensor<std::complex<double>, 3>({9, 7, 5}, 1)]() mutable {
                        next(r, n) = left(l, n) * phi(e, n) * cores(l, e, r);
                    },
                    {8.0 * 9 * 7 * 5 * static_cast<double>(size)}};
    });
    width.time("batch of 5 × 7 × 6 products", 2, 1009, [&](std::size_t size) {
        return Work{[A = random_tensor(size, 5, 7), B = random_tensor(size, 7, 6),
                     C = Tensor<double, 3>{}]() mutable { C(n, i, k) = A(n, i, j) * B(n, j, k); },
                    {420.0 * static_cast<double>(size), 856.0 * static_cast<double>(size)}};
    });
    width.time("column-major matrix × vector", 3, 2003, [&](std::size_t size) {
        using Columns = xt::xtensor<double, 2, xt::layout_type::column_major>;
        return Work{[A = Columns(random_tensor(size, 37).array()), X = random_tensor(37),
                     Y = Vector{}]() mutable { Y(i) = view(A)(i, j) * X(j); },
                    {0, row * static_cast<double>(size)}};
    });
}

void time_factorisations(bench::Width& width) {
    constexpr double square = 37 * 37;
    on_rows<int>(width, "qr", {4 * square}, [](int, auto& A, auto&) { qr(A(i, j), i | j); });
    on_rows<int>(width, "qr, wide", {0, 37 * 16}, [](int, auto& A, auto&) { qr(A(i, j), j | i); });
    on_rows<int, float>(width, "qr in float", {2 * square}, [](int, auto& A, auto&) { qr(A(i, j), i | j); });
    on_rows<int>(width, "triangular_factor", {2 * square},
                 [](int, auto& A, auto&) { triangular_factor(A(i, j), i | j); });
    on_rows<int>(width, "svd", {6 * square}, [](int, auto& A, auto&) { svd(A(i, j), i | j); });
    on_rows<int>(width, "svd, wide", {6 * square}, [](int, auto& A, auto&) { svd(A(i, j), j | i); });
    on_rows<int>(width, "leading_basis", {2 * square},
                 [](int, auto& A, auto&) { leading_basis(A(i, j), i | j, {.max_rank = 18}); });
    on_rows<int>(width, "lstsq", {2 * square},
                 [](int, auto& A, auto& B) { lstsq(A(i, j), i | j, B(i, at(0))); });
    const auto on_square = [&](const std::string& name, double flops, const auto& call) {
        width.time(name, 1, 1000, [&](std::size_t work) {
            const double order = std::round(9 * std::cbrt(static_cast<double>(work)));
            const Matrix A = random_tensor(static_cast<int>(order), 2 * static_cast<int>(order));
            Matrix G;
            G(i, j) = A(i, k) * A(j, k);
            return Work{[=] { call(G); }, {flops * std::pow(order, 3)}};
        });
    };
    on_square("eigh", 10.0 / 3, [](const Matrix& G) { eigh(G(i, j), i | j); });
    on_square("solve", 2.0 / 3, [](const Matrix& G) { solve(G(i, j), i | j, G(i, at(0))); });
    on_square("Cholesky", 1.0 / 3,
              [](const Matrix& G) { bench::touch(Cholesky(G).definite() ? &G : nullptr); });
}

/// `formula(result, sparse, vector, matrix)`, where the dense operands have the sparse one's columns as rows.
template <class Result>
void on_sparse(bench::Width& width, const std::string& name, const auto& make, std::size_t usual,
               double bytes, const auto& formula) {
    width.time(name, 3, usual, [&](std::size_t size) {
        const auto sparse = make(size);
        const std::size_t columns = sparse.extent(sparse.storage == Storage::selection ? 0 : 1);
        return Work{[=, X = random_tensor(columns), D = random_tensor(columns, 19),
                     result = Result{}]() mutable { formula(result, sparse, X, D); },
                    {0, bytes * static_cast<double>(size)}};
    });
}

void time_sparse(bench::Width& width) {
    const auto times_vector = [](auto& Y, auto& S, auto& X, auto&) { Y(i) = S(i, j) * X(j); };
    const auto times_matrix = [](auto& Y, auto& S, auto&, auto& D) { Y(i, k) = S(i, j) * D(j, k); };
    const auto times_itself = [](auto& Y, auto& S, auto&, auto&) {
        Y = {};
        Y(i, k) = S(i, j) * S(k, j);
    };
    const auto factorise = [](int, auto& S, auto&, auto&) { svd(S(i, j), i | j); };
    using Points = CooTensor<double, 2>;
    on_sparse<Vector>(width, "points × vector", scattered, 3001, 136, times_vector);
    on_sparse<Matrix>(width, "points × matrix", scattered, 3001, 424, times_matrix);
    on_sparse<Points>(width, "points × points", scattered, 3001, 800, times_itself);
    on_sparse<Points>(width, "points + points", scattered, 3001, 480,
                      [](auto& Y, auto& S, auto&, auto&) { Y(i, j) = S(i, j) + S(j, i); });
    on_sparse<Points>(width, "dense to points", scattered, 3001, 608,
                      [](auto& Y, auto&, auto&, auto& D) { Y(i, j) = D(i, j); });
    on_sparse<int>(width, "sparse_qc", scattered, 3001, 240,
                   [](int, auto& S, auto&, auto&) { sparse_qc(S(i, j), i | j); });
    on_sparse<Vector>(width, "blocks × vector", block_diagonal, 101, 1336, times_vector);
    on_sparse<Matrix>(width, "blocks × matrix", block_diagonal, 101, 4792, times_matrix);
    on_sparse<BlockTensor<double, 2>>(width, "blocks × blocks", block_diagonal, 101, 2496, times_itself);
    on_sparse<int>(width, "svd of blocks", block_diagonal, 101, 0, factorise);
    on_sparse<int>(width, "weighted_qc of blocks", block_diagonal, 101, 0,
                   [](int, auto& S, auto& X, auto&) { weighted_qc(S(i, j), j | i, 2 + X(j)); });
    on_sparse<Vector>(width, "selection of entries", every_third, 3001, 11,
                      [](auto& Y, auto& S, auto& X, auto&) { Y(i) = S(j, i) * X(j); });
    on_sparse<Matrix>(width, "selection of rows", every_third, 3001, 107,
                      [](auto& Y, auto& S, auto&, auto& D) { Y(i, k) = S(j, i) * D(j, k); });
    on_sparse<Matrix>(width, "selection of rows, transposed", every_third, 3001, 107,
                      [](auto& Y, auto& S, auto&, auto& D) { Y(k, i) = S(j, i) * D(j, k); });
}

} // namespace

int main(int count, char** arguments) {
    bench::Width width("Each operation of the notation", count > 1 ? arguments[1] : "");
    time_dense(width);
    time_factorisations(width);
    time_sparse(width);
    width.print();
}
