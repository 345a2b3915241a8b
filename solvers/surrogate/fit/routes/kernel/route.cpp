// The kernel route: which freedoms the process gets, and in which order.
#include "process.hpp"

namespace eintrain::automatic {
namespace kernel {
namespace {

using namespace indices;

/// The likeliest start on a few rows: in the values, in their logarithms, or with a ridge.
Process best_start(const Rows& rows, Progress& progress) {
    const Rows few =
        rows.first(std::max(thresholds.rows_to_start, thresholds.start_rows_per_input * rows.inputs()));
    const auto started = [&](bool logarithm) {
        Process process(rows, logarithm);
        process.learn(few, thresholds.first_steps, progress);
        return process;
    };
    Process ridge = started(false);
    Process best = rows.has_one_sign() ? std::ranges::min(ridge, started(true), {}, &Process::cost) : ridge;
    if (rows.inputs() == 1) {
        return best;
    }
    // A function of one sum would lead the warps astray, so it is looked for first.
    ridge.add_ridge(few);
    ridge.learn(few, thresholds.steps, progress);
    const auto ridge_wins = [&] {
        return ridge.cost() < best.cost() - thresholds.ridge_lead * real(few.size());
    };
    if (ridge_wins()) { // unless a link is all it takes, which extrapolates better
        best.free_link();
        best.learn(few, thresholds.link_steps, progress);
    }
    return ridge_wins() ? ridge : best;
}

/// Each process goes on from the one before it, with more freedom.
std::vector<Process> explore(const Rows& rows, const Findings& found) {
    std::vector<Process> stages{best_start(rows, found.progress)};
    stages[0].free_degrees();
    stages[0].learn(rows, thresholds.first_steps, found.progress);
    for (std::size_t ridges = 0; ridges <= std::min(rows.inputs() - 1, thresholds.most_ridges) &&
                                 !found.suffices(rows, stages.back().candidate());
         ++ridges) {
        Process& next = stages.emplace_back(Process(stages.back()));
        const double before = rows.robust_error(next.candidate().residuals);
        ridges == 0 ? next.free_warps() : next.add_ridge(rows);
        next.learn(rows, thresholds.steps, found.progress);
        if (ridges > 0 && !(rows.robust_error(next.candidate().residuals) < thresholds.ridge_gain * before)) {
            break;
        }
    }
    return stages;
}

/// Adds the true residuals on the rows that a candidate has not seen.
Candidate tested_on(const Rows& rows, Candidate candidate) {
    const auto rest = range(n, candidate.residuals.size(), rows.size());
    Matrix points;
    points(i, n) = rows.points(i, rest);
    Vector residuals({rows.size()});
    residuals(range(n, 0, candidate.residuals.size())) = candidate.residuals(n);
    residuals(rest) = rows.values(rest) - (*candidate.function)(points)(n);
    candidate.residuals = std::move(residuals);
    return candidate;
}

class Kernels {
public:
    void operator()(const Rows& rows, Findings& found) {
        if (found.settled(rows)) {
            return;
        }
        const Rows some = rows.first(thresholds.rows_to_learn);
        if (processes_.empty()) {
            processes_ = explore(some, found);
        }
        std::vector<Candidate> own;
        for (Process& process : processes_) {
            if (const std::size_t learned = process.candidate().residuals.size(); some.size() > learned) {
                process.learn(some, thresholds.later_steps * (2 * some.size() > 3 * learned ? 2 : 1),
                              found.progress);
            }
            own.push_back(process.candidate());
        }
        const std::vector<double> shares = blend_shares(own, some);
        if (const std::size_t best = std::ranges::max_element(shares) - shares.begin();
            rows.size() > some.size()) {
            own = {tested_on(rows, found.progress.interruption() ? own[best]
                                                                 : processes_[best].extended(rows.first(
                                                                       automatic::thresholds.many_rows)))};
        }
        found.candidates.insert(found.candidates.end(), own.begin(), own.end());
        // Only those with a share go on to more rows.
        for (std::size_t place = shares.size(); place-- > 0;) {
            if (shares[place] == 0) {
                processes_.erase(processes_.begin() + static_cast<std::ptrdiff_t>(place));
            }
        }
    }

private:
    std::vector<Process> processes_;
};

} // namespace
} // namespace kernel

Route kernel_route() {
    return kernel::Kernels{};
}

} // namespace eintrain::automatic
