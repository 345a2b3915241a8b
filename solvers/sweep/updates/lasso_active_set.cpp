#include "lasso_active_set.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <numeric>

namespace eintrain::detail {
namespace {

/// to −= factor · from
void subtract(std::span<double> to, double factor, const double* __restrict from) {
    for (std::size_t k = 0; k < to.size(); ++k) {
        to[k] -= factor * from[k];
    }
}

/// Several partial sums, so that the compiler may vectorise.
double dot(const double* first, const double* second, std::size_t count) {
    std::array<double, 8> sums{};
    std::size_t k = 0;
    for (; k + sums.size() <= count; k += sums.size()) {
        for (std::size_t lane = 0; lane < sums.size(); ++lane) {
            sums[lane] += first[k + lane] * second[k + lane];
        }
    }
    return std::inner_product(first + k, first + count, second + k, std::reduce(sums.begin(), sums.end()));
}

} // namespace

void ActiveSet::add_candidate(double correlation, std::span<const double> gram_row) {
    for (std::size_t other = 0; other < gram_.size(); ++other) {
        gram_[other].push_back(gram_row[other]);
    }
    gram_.emplace_back(gram_row.begin(), gram_row.end());
    correlations_.push_back(correlation);
}

void ActiveSet::extend(std::span<const std::size_t> candidates, std::span<std::vector<double>> lines) const {
    for (std::size_t row = lines.front().size(); row < factor_.size(); ++row) {
        const double* known = factor_[row].data();
        for (std::size_t place = 0; place < lines.size(); ++place) {
            const double entry = gram_[candidates[place]][support_[row]];
            lines[place].push_back((entry - dot(known, lines[place].data(), row)) / known[row]);
        }
    }
}

void ActiveSet::backward(std::vector<double>& vector) const {
    for (std::size_t row = factor_.size(); row-- > 0;) {
        vector[row] /= factor_[row][row];
        subtract(std::span(vector).first(row), vector[row], factor_[row].data());
    }
}

std::vector<double> ActiveSet::solution_on_support(double lambda) const {
    std::vector<double> solution = whitened_correlations_;
    subtract(solution, lambda, whitened_signs_.data());
    backward(solution);
    return solution;
}

double ActiveSet::move(const std::vector<double>& direction, double limit) {
    std::size_t blocking = support_.size();
    for (std::size_t place = 0; place < support_.size(); ++place) {
        if (direction[place] * signs_[place] < 0 && -values_[place] / direction[place] <= limit) {
            limit = -values_[place] / direction[place];
            blocking = place;
        }
    }
    if (std::isfinite(limit)) {
        subtract(values_, -limit, direction.data());
    }
    if (blocking < support_.size()) {
        drop(blocking);
    }
    return limit;
}

void ActiveSet::drop(std::size_t place) {
    const auto erase = [place](auto& list) { list.erase(list.begin() + static_cast<std::ptrdiff_t>(place)); };
    erase(support_);
    erase(values_);
    erase(signs_);
    erase(factor_);
    // Givens rotations remove the entries that now stand above the diagonal.
    std::vector<std::pair<double, double>> rotations;
    const auto turn = [&](std::vector<double>& line) {
        double carried = line[place];
        for (std::size_t column = place; const auto& [cosine, sine] : rotations) {
            const double next = line[column + 1];
            line[column++] = cosine * carried + sine * next;
            carried = cosine * next - sine * carried;
        }
        line[place + rotations.size()] = carried;
    };
    for (std::size_t row = place; row < factor_.size(); ++row) {
        std::vector<double>& line = factor_[row];
        turn(line);
        const double length = std::sqrt(line[row] * line[row] + line[row + 1] * line[row + 1]);
        rotations.emplace_back(line[row] / length, line[row + 1] / length);
        line[row] = length;
        line.pop_back();
    }
    for (std::vector<double>* whitened : {&whitened_correlations_, &whitened_signs_}) {
        turn(*whitened);
        whitened->pop_back();
    }
}

bool ActiveSet::append(std::size_t candidate, std::vector<double>& line, double sign, double value) {
    const double diagonal = gram_[candidate][candidate];
    const double pivot = diagonal - dot(line.data(), line.data(), line.size());
    if (!(pivot > 1e-11 * diagonal)) {
        return false;
    }
    const auto whiten = [&](std::vector<double>& whitened, double entry) {
        whitened.push_back((entry - dot(line.data(), whitened.data(), line.size())) / std::sqrt(pivot));
    };
    whiten(whitened_correlations_, correlations_[candidate]);
    whiten(whitened_signs_, sign);
    line.push_back(std::sqrt(pivot));
    factor_.push_back(std::move(line));
    support_.push_back(candidate);
    values_.push_back(sign * value);
    signs_.push_back(sign);
    return true;
}

bool ActiveSet::enter(std::size_t candidate, double sign) {
    for (double value = 0;;) {
        std::vector<double> line;
        line.reserve(support_.size() + 1);
        extend({&candidate, 1}, {&line, 1});
        if (append(candidate, line, sign, value)) {
            return true;
        }
        // Trading the support's columns for this one keeps the fit and lowers the penalty, until one is gone.
        backward(line);
        std::ranges::for_each(line, [sign](double& entry) { entry *= -sign; });
        const double moved = move(line, std::numeric_limits<double>::infinity());
        if (!std::isfinite(moved)) {
            return false;
        }
        value += moved;
    }
}

void ActiveSet::enter_all(std::span<const std::size_t> candidates, const std::vector<double>& slopes) {
    // A few lines share one pass over the factor, and stay in the cache.
    std::array<std::vector<double>, 6> lines;
    while (!candidates.empty()) {
        const std::span some = std::span(lines).first(std::min(lines.size(), candidates.size()));
        for (std::vector<double>& line : some) {
            line.clear();
            line.reserve(support_.size() + some.size());
        }
        extend(candidates, some);
        for (std::vector<double>& line : some) {
            extend(candidates, {&line, 1});
            append(candidates.front(), line, slopes[candidates.front()] > 0 ? 1 : -1, 0);
            candidates = candidates.subspan(1);
        }
    }
}

void ActiveSet::solve(double lambda) {
    // A candidate that rounding keeps from entering, or sends straight out again, is not tried for ever.
    constexpr int max_tries = 20;
    std::vector<int> tries(gram_.size());
    std::vector<double> slopes;
    while (true) {
        for (std::size_t size = support_.size() + 1; size > support_.size();) {
            size = support_.size();
            std::vector<double> direction = solution_on_support(lambda);
            subtract(direction, 1, values_.data());
            move(direction, 1);
        }
        slopes = correlations_;
        for (std::size_t place = 0; place < support_.size(); ++place) {
            subtract(slopes, values_[place], gram_[support_[place]].data());
        }
        for (const std::size_t candidate : support_) {
            slopes[candidate] = 0;
        }
        std::vector<std::size_t> violators;
        for (std::size_t candidate = 0; candidate < slopes.size(); ++candidate) {
            if (std::abs(slopes[candidate]) > lambda * (1 + 1e-10) && tries[candidate] < max_tries) {
                violators.push_back(candidate);
            }
        }
        if (violators.empty()) {
            return;
        }
        // Several enter at once, which saves solves. Those that came too soon are dropped without a move.
        std::ranges::sort(violators, std::greater{},
                          [&](std::size_t candidate) { return std::abs(slopes[candidate]); });
        violators.resize(std::min(violators.size(), 1 + support_.size() / 8));
        const std::size_t first = violators.front();
        tries[first] += enter(first, slopes[first] > 0 ? 1 : -1) ? 1 : max_tries;
        enter_all(std::span(violators).subspan(1), slopes);
    }
}

} // namespace eintrain::detail
