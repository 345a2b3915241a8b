#include "hyperparameters.hpp"

namespace eintrain::automatic::kernel {

double Hyperparameter::profile(std::size_t degree, bool joint) const {
    switch (role) {
    case Role::level:
        return 1;
    case Role::decay:
        return real(degree) - 1;
    case Role::factorial:
        return -std::log(std::tgamma(real(degree) + 1));
    case Role::algebraic:
        return -std::log(real(degree));
    case Role::scale:
        return real(degree);
    case Role::parity:
        return (degree % 2 == 0 ? 1.0 : -1.0) / 2;
    case Role::single:
        return degree == index ? 1 : 0;
    case Role::interaction:
        return joint ? 1 : 0;
    case Role::main_effect:
        return joint ? 0 : 1;
    default:
        return 0;
    }
}

double Hyperparameter::stride() const {
    if (role == Role::decay || role == Role::factorial || role == Role::scale) {
        return thresholds.variance_stride / 2; // these act through the degree
    }
    return role <= Role::noise ? thresholds.variance_stride : 1;
}

void Hyperparameters::add(Role role, Prior prior, std::size_t coordinate, std::size_t index) {
    all.push_back({role, coordinate, index, prior.mean, prior.mean, prior.deviation * prior.deviation});
}

void Hyperparameters::start_family(double deviation) {
    families_.push_back({deviation * deviation, deviation * deviation});
}

void Hyperparameters::join(Role role, std::size_t coordinate, std::size_t index, double value) {
    all.push_back({role, coordinate, index, value, 0, families_.back().variance + value * value / 4,
                   families_.size() - 1});
}

Hyperparameter* Hyperparameters::find(Role role) {
    const auto found = std::ranges::find(all, role, &Hyperparameter::role);
    return found == all.end() ? nullptr : &*found;
}

double Hyperparameters::cost() const {
    double total = 0;
    for (const Hyperparameter& own : all) {
        total += (own.value - own.mean) * (own.value - own.mean) / (2 * own.variance);
    }
    return total;
}

void Hyperparameters::update_priors(const std::vector<std::size_t>& members, const Vector& uncertainty) {
    // MacKay's update for the width of a Student prior, with the expected width as one more observation.
    const double freedom = thresholds.student_freedom;
    std::vector<double> squares(families_.size());
    std::vector<double> determined(families_.size());
    for (std::size_t place = 0; place < members.size(); ++place) {
        if (const Hyperparameter& own = all[members[place]]; own.family) {
            squares[*own.family] += own.value * own.value * families_[*own.family].variance / own.variance;
            determined[*own.family] += std::max(0.0, 1 - uncertainty[place] / own.variance);
        }
    }
    for (std::size_t family = 0; family < families_.size(); ++family) {
        families_[family].variance =
            (squares[family] + families_[family].expected / 2) / (determined[family] + 0.5);
    }
    for (std::size_t place = 0; place < members.size(); ++place) {
        if (Hyperparameter& own = all[members[place]]; own.family) {
            own.variance =
                (freedom * families_[*own.family].variance + own.value * own.value + uncertainty[place]) /
                (freedom + 1);
        }
    }
}

} // namespace eintrain::automatic::kernel
