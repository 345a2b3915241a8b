// Large pairs with scattered indices: the shapes of the TCCG benchmark (Springer and Bientinesi, 2018),
// against a dgemm of the same flops and against Eigen. `peers.py` reads this output, and adds numpy.
#include "blas.hpp"

#include <unsupported/Eigen/CXX11/Tensor>

using bench::seconds;

namespace {

/// Subscripts are "result-left-right" with the fastest index first, as TCCG writes them.
struct Shape {
    std::string result;
    std::string left;
    std::string right;
    std::map<char, long> extents;

    explicit Shape(std::string_view text) {
        const std::size_t first = text.find('-');
        const std::size_t second = text.rfind('-');
        result = text.substr(0, first);
        left = text.substr(first + 1, second - first - 1);
        right = text.substr(second + 1);
        // TCCG's rule: equal extents that give the largest tensor a set size, in multiples of 24 for an
        // index that is fastest somewhere and of 4 for the others.
        constexpr double entries = 4e6;
        const double side = std::pow(
            entries, 1.0 / static_cast<double>(std::max({result.size(), left.size(), right.size()})));
        for (const char index : left + right) {
            const bool fastest = index == result[0] || index == left[0] || index == right[0];
            extents[index] = fastest ? 24 * std::lround(std::ceil(side / 24)) : 4 * std::lround(side / 4);
        }
        for (std::string* indices : {&result, &left, &right}) {
            std::ranges::reverse(*indices);
        }
    }

    /// The product of the extents that both strings have.
    int common(const std::string& first, const std::string& second) const {
        long product = 1;
        for (const char index : first) {
            product *= second.find(index) == std::string::npos ? 1 : extents.at(index);
        }
        return static_cast<int>(product);
    }

    template <std::size_t N>
    eintrain::Tensor<double, N> random(const std::string& indices) const {
        std::array<std::size_t, N> shape{};
        std::ranges::transform(indices, shape.begin(), [&](char index) { return extents.at(index); });
        eintrain::Tensor<double, N> tensor(shape);
        bench::fill_random(tensor.values());
        return tensor;
    }
};

template <std::size_t N>
auto eigen_map(eintrain::Tensor<double, N>& tensor) {
    Eigen::DSizes<long, N> shape;
    std::copy_n(tensor.shape().begin(), N, shape.begin());
    return Eigen::TensorMap<Eigen::Tensor<double, N, Eigen::RowMajor>>(tensor.data(), shape);
}

template <std::size_t A, std::size_t B, std::size_t C>
double time_eigen(const Shape& shape, eintrain::Tensor<double, A>& left, eintrain::Tensor<double, B>& right,
                  eintrain::Tensor<double, C>& result) {
    Eigen::array<Eigen::IndexPair<int>, (A + B - C) / 2> summed;
    Eigen::array<int, C> order{};
    std::size_t count = 0;
    for (std::size_t mode = 0; mode < A; ++mode) {
        if (const std::size_t other = shape.right.find(shape.left[mode]); other != std::string::npos) {
            summed[count++] = {static_cast<int>(mode), static_cast<int>(other)};
        }
    }
    std::string natural = shape.left + shape.right;
    std::erase_if(natural, [&](char index) { return shape.result.find(index) == std::string::npos; });
    std::ranges::transform(shape.result, order.begin(),
                           [&](char index) { return static_cast<int>(natural.find(index)); });
    return seconds(
        [&] { eigen_map(result) = eigen_map(left).contract(eigen_map(right), summed).shuffle(order); }, 0.3);
}

/// Character k of a shape's text, as an index of the notation.
template <char Letter>
struct Named;

template <std::size_t N>
struct Text {
    char letters[N]{};
    constexpr Text(const char (&text)[N]) { std::copy_n(text, N, letters); }
    constexpr std::string_view view() const { return {letters, N - 1}; }
};

template <Text T, std::size_t End, std::size_t N>
auto subscripted(eintrain::Tensor<double, N>& tensor) {
    return [&]<std::size_t... K>(std::index_sequence<K...>) {
        return tensor(eintrain::Index<Named<T.letters[End - 1 - K]>>{}...);
    }(std::make_index_sequence<N>{});
}

template <Text T>
void compare(bench::Report& report, bool with_eigen) {
    constexpr std::size_t first = T.view().find('-');
    constexpr std::size_t second = T.view().rfind('-');
    const Shape shape(T.view());
    auto result = shape.random<first>(shape.result);
    auto left = shape.random<second - first - 1>(shape.left);
    auto right = shape.random<T.view().size() - second - 1>(shape.right);
    auto theirs = result;
    const double ours = seconds(
        [&] {
            subscripted<T, first>(result) =
                subscripted<T, second>(left) * subscripted<T, T.view().size()>(right);
        },
        0.3);

    const int rows = shape.common(shape.result, shape.left);
    const int columns = shape.common(shape.result, shape.right);
    const int inner = shape.common(shape.left, shape.right);
    const double gemm = seconds(
        [&] {
            cxxblas::gemm<int>(cxxblas::ColMajor, cxxblas::NoTrans, cxxblas::NoTrans, rows, columns, inner,
                               1.0, left.data(), rows, right.data(), inner, 0.0, theirs.data(), rows);
        },
        0.3);
    report.add("against dgemm of the same flops", gemm / ours);
    double eigen = 0;
    if (with_eigen) {
        eigen = time_eigen(shape, left, right, theirs);
        bench::require_equal(result.values(), theirs.values());
        report.add("against Eigen", eigen / ours);
    }
    std::string extents;
    for (const auto& [index, extent] : shape.extents) {
        extents += fmt::format("{}{}={}", extents.empty() ? "" : ",", index, extent);
    }
    fmt::print("pair {},{}->{} {} {:.4g} {:.4g}  {:.1f} GFLOP/s, {:.2f} of dgemm\n", shape.left, shape.right,
               shape.result, extents, ours, eigen, 2e-9 * rows * columns * inner / ours, gemm / ours);
}

template <Text... Shapes>
void compare_all(bench::Report& report, bool with_eigen) {
    (compare<Shapes>(report, with_eigen), ...);
}

} // namespace

int main(int count, char** /*arguments*/) {
    bench::Report report("Large pairs: subscripts, extents, our seconds, Eigen's");
    compare_all<"abc-bda-dc", "abc-dca-bd", "abcd-dbea-ec", "abcd-deca-be", "abcd-ebad-ce", "abcde-efbad-cf",
                "abcde-ecbfa-fd", "abcde-efcad-bf", "abcd-ea-ebcd", "abcd-eb-aecd", "abcd-ec-abed",
                "ab-ac-cb", "ab-acd-dbc", "ab-cad-dcb", "abc-acd-db", "abc-ad-bdc", "abc-adc-bd",
                "abc-adc-db", "abc-adec-ebd", "abcd-aebf-dfce", "abcd-aebf-fdec", "abcd-aecf-bfde",
                "abcdef-dega-gfbc", "abcdef-degb-gfac", "abcdef-degc-gfab", "abcdef-dfga-gebc">(report,
                                                                                                count == 1);
    report.print();
}
