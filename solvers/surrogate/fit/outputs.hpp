// The default fit of the outputs of one basis: a single one, or a field of many by its principal components.
#pragma once

#include "search.hpp"
#include "standard_table.hpp"

#include <deque>

namespace eintrain::automatic {

/// output = Σ mixing(output, train) · train
struct OutputsFit {
    Basis basis;
    Matrix mixing;
    std::string route;
    double error;            ///< by its own account, to compare two fits with
    Uncertainty uncertainty; ///< of a single output, up to a factor; a field has none
};

class OutputSearch {
public:
    OutputSearch(const StandardTable& table, const MatrixView& values, SearchOptions options,
                 Progress& progress)
        : table_(table), values_(values), options_(std::move(options)), progress_(progress) {}

    /// Fits at some of the table's points. A later call, whose points begin with these, goes on from there.
    /// `earlier` may have a start for a single output, which is its output `position`.
    OutputsFit fit(const std::vector<std::size_t>& points, const Model* earlier = nullptr,
                   std::size_t position = 0);

private:
    OutputsFit fit_field(Rows rows, const Matrix& values);
    void find_components(const Rows& rows, const Matrix& values);

    /// For the first `count` components, and a constant.
    Matrix mixing_of(const Matrix& values, std::size_t count);

    const StandardTable& table_;
    MatrixView values_;
    SearchOptions options_;
    Progress& progress_;
    std::deque<Search> searches_; ///< one for each train
    Vector units_;
    Vector means_;
    Vector spreads_;
    Matrix components_; ///< (component, output)
};

} // namespace eintrain::automatic
