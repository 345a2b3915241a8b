#include "lasso_folds.hpp"

#include <numeric>

namespace eintrain::detail {

using namespace indices;

LassoFolds::LassoFolds(const MatrixView& design, Vector values, Vector beta, FoldCount folds)
    : design_(design), values_(std::move(values)), scales_(std::move(beta)), parts_(folds.parts),
      folds_(folds.used), problems_(folds_ + 1), correlations_({folds_ + 1, design.extent(0)}),
      is_candidate_(design.extent(0)) {
    scales_(s) = 1 / scales_(s);
    Tensor<double, 2> masked({folds_ + 1, values_.size()});
    masked(f, n) += values_(n);
    for (std::size_t fold = 0; fold < folds_; ++fold) {
        masked(at(fold), range(n, fold_begin(fold), fold_begin(fold + 1))) = 0;
    }
    correlations_(f, s) = masked(f, n) * design_(s, n);
    correlations_(f, s) = correlations_(f, s) * scales_(s);
    slopes_ = correlations_;
}

double LassoFolds::largest_lambda() const {
    double largest = 0;
    for (const double correlation : correlations_.values().last(scales_.size())) {
        largest = std::max(largest, std::abs(correlation));
    }
    return largest;
}

double LassoFolds::share(std::size_t problem) const {
    return problem == folds_ ? 1
                             : 1 - static_cast<double>(fold_begin(problem + 1) - fold_begin(problem)) /
                                       static_cast<double>(values_.size());
}

void LassoFolds::add_candidates(const std::vector<std::size_t>& unknowns) {
    Tensor<double, 2> columns({unknowns.size(), values_.size()});
    for (std::size_t place = 0; place < unknowns.size(); ++place) {
        columns(at(place), n) = scales_.data()[unknowns[place]] * design_(at(unknowns[place]), n);
        columns_.emplace_back()(n) = columns(at(place), range(n, 0, fold_begin(folds_)));
    }
    Tensor<double, 3>& block =
        gram_blocks_.emplace_back(Tensor<double, 3>({folds_ + 1, unknowns.size(), scales_.size()}));
    for (std::size_t fold = 0; fold <= folds_ && fold < parts_; ++fold) {
        const auto rows = range(n, fold_begin(fold), fold < folds_ ? fold_begin(fold + 1) : values_.size());
        block(at(fold), c, s) = columns(c, rows) * design_(s, rows);
    }
    for (std::size_t fold = 0; fold < folds_; ++fold) {
        block(at(folds_), c, s) += block(at(fold), c, s);
    }
    for (std::size_t place = 0; place < unknowns.size(); ++place) {
        candidates_.push_back(unknowns[place]);
        is_candidate_[unknowns[place]] = true;
        gram_rows_.emplace_back(&block.array()(0, place, 0), std::array{folds_ + 1, scales_.size()},
                                std::array<std::ptrdiff_t, 2>{block.stride(0), 1});
        std::vector<double> row(candidates_.size());
        for (std::size_t problem = 0; problem <= folds_; ++problem) {
            const double* total = &block.array()(folds_, place, 0);
            const double* left_out = &block.array()(problem, place, 0);
            std::ranges::transform(candidates_, row.begin(), [&](std::size_t other) {
                return (total[other] - (problem < folds_ ? left_out[other] : 0)) * scales_.data()[other];
            });
            problems_[problem].add_candidate(correlations_.array()(problem, unknowns[place]), row);
        }
    }
}

bool LassoFolds::admit(double threshold) {
    std::vector<double> steepest(scales_.size());
    for (std::size_t problem = 0; problem <= folds_; ++problem) {
        const double* slopes = &slopes_.array()(problem, 0);
        const double gain = 1 / share(problem);
        for (std::size_t unknown = 0, count = steepest.size(); unknown < count; ++unknown) {
            steepest[unknown] = std::max(steepest[unknown], gain * std::abs(slopes[unknown]));
        }
    }
    std::vector<std::size_t> waiting;
    std::size_t passing = 0;
    for (std::size_t unknown = 0; unknown < steepest.size(); ++unknown) {
        if (!is_candidate_[unknown]) {
            waiting.push_back(unknown);
            passing += steepest[unknown] > threshold ? 1 : 0;
        }
    }
    if (passing == 0) {
        return false;
    }
    // A pass over the design costs the same for one row as for several, so the next best come along.
    const std::size_t count =
        std::min(std::clamp<std::size_t>(passing, 16 + candidates_.size() / 4, 64 + candidates_.size() / 2),
                 waiting.size());
    std::ranges::partial_sort(waiting, waiting.begin() + static_cast<std::ptrdiff_t>(count), std::greater{},
                              [&](std::size_t unknown) { return steepest[unknown]; });
    waiting.resize(count);
    add_candidates(waiting);
    return true;
}

void LassoFolds::update_slopes() {
    Tensor<double, 2> fitted(slopes_.shape());
    for (std::size_t problem = 0; problem <= folds_; ++problem) {
        double* __restrict sums = &fitted.array()(problem, 0);
        const ActiveSet& solver = problems_[problem];
        for (std::size_t place = 0; place < solver.support().size(); ++place) {
            const MatrixView& rows = gram_rows_[solver.support()[place]];
            const double* total = rows.data() + static_cast<std::ptrdiff_t>(folds_) * rows.stride(0);
            const double* left_out = rows.data() + static_cast<std::ptrdiff_t>(problem) * rows.stride(0);
            const double value = solver.values()[place];
            const double loss = problem < folds_ ? value : 0;
            for (std::size_t unknown = 0, count = scales_.size(); unknown < count; ++unknown) {
                sums[unknown] += value * total[unknown] - loss * left_out[unknown];
            }
        }
    }
    slopes_(f, s) = correlations_(f, s) - fitted(f, s) * scales_(s);
}

void LassoFolds::solve(double lambda) {
    // Screening by the slopes at the last λ; the KKT check then lets in whatever it missed.
    admit(lambda);

    do {
        for (std::size_t problem = 0; problem <= folds_; ++problem) {
            problems_[problem].solve(lambda * share(problem));
        }
        if (candidates_.size() == scales_.size()) {
            return;
        }
        update_slopes();
    } while (admit(lambda * (1 + 1e-10)));
}

std::array<double, 2> LassoFolds::validation_errors(bool robust) const {
    std::array<Vector, 2> residuals{values_, values_};
    double* __restrict with_penalty = residuals[0].data();
    double* __restrict without = residuals[1].data();
    for (std::size_t fold = 0; fold < folds_; ++fold) {
        const ActiveSet& solver = problems_[fold];
        const std::vector<double> refitted = solver.solution_on_support(0);
        const std::size_t begin = fold_begin(fold);
        const std::size_t end = fold_begin(fold + 1);
        for (std::size_t place = 0; place < refitted.size(); ++place) {
            const double* column = columns_[solver.support()[place]].data();
            const std::array values{solver.values()[place], refitted[place]};
            for (std::size_t row = begin; row < end; ++row) {
                with_penalty[row] -= values[0] * column[row];
                without[row] -= values[1] * column[row];
            }
        }
    }
    const auto error = [&](const Vector& residual) {
        if (!robust) {
            return norm(residual(range(n, 0, fold_begin(folds_)))) *
                   std::sqrt(static_cast<double>(parts_) / static_cast<double>(folds_));
        }
        double logs = 0;
        for (std::size_t fold = 0; fold < folds_; ++fold) {
            logs +=
                std::log(std::max(1e-17, norm(residual(range(n, fold_begin(fold), fold_begin(fold + 1))))));
        }
        return std::exp(logs / static_cast<double>(folds_)) * std::sqrt(static_cast<double>(parts_));
    };
    return {error(residuals[0]), error(residuals[1])};
}

Vector LassoFolds::solution(bool refit) const {
    const ActiveSet& solver = problems_.back();
    const std::vector<double> values = refit ? solver.solution_on_support(0) : solver.values();
    Vector unknowns(scales_.shape());
    for (std::size_t place = 0; place < values.size(); ++place) {
        const std::size_t unknown = candidates_[solver.support()[place]];
        unknowns.data()[unknown] = values[place] * scales_.data()[unknown];
    }
    return unknowns;
}

Tensor<double, 2> LassoFolds::duals(double lambda) const {
    Tensor<double, 2> unknowns(slopes_.shape());
    Vector lambdas({folds_ + 1});
    for (std::size_t problem = 0; problem <= folds_; ++problem) {
        const ActiveSet& solver = problems_[problem];
        for (std::size_t place = 0; place < solver.support().size(); ++place) {
            unknowns[{problem, candidates_[solver.support()[place]]}] = solver.values()[place];
        }
        lambdas[problem] = lambda * share(problem);
    }
    Tensor<double, 2> residuals;
    residuals(f, n) = (values_(n) - unknowns(f, s) * scales_(s) * design_(s, n)) / lambdas(f);
    for (std::size_t fold = 0; fold < folds_; ++fold) {
        residuals(at(fold), range(n, fold_begin(fold), fold_begin(fold + 1))) = 0;
    }
    return residuals;
}

} // namespace eintrain::detail
