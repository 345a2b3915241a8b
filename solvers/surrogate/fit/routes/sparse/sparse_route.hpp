// The sparse route: a polynomial of few terms, by stepwise regression among products of any inputs.
#pragma once

#include "../../candidate.hpp"
#include "../../progress.hpp"
#include "terms.hpp"

namespace eintrain::automatic {

class SparseRoute {
public:
    explicit SparseRoute(Frame frame) : frame_(std::move(frame)) {}

    /// Goes on from the terms that it has, to at most `most`. The rows may be more than last time.
    void search(const Rows& rows, std::size_t most, Progress& progress);

    /// Whether it has matched the rows to rounding, with rows to spare.
    bool exact() const { return exact_; }

    /// Whether the last search ended before its limit.
    bool finished() const { return finished_; }

    const Candidate& candidate() const { return *candidate_; }

private:
    struct Fit;
    class Search;

    Frame frame_;
    std::vector<Term> terms_{{}};
    bool exact_ = false;
    bool finished_ = false;
    std::optional<Candidate> candidate_;
};

} // namespace eintrain::automatic
