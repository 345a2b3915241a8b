// A schedule poses the next local problem, on a window that holds the train's centre.
#pragma once

#include <eintrain/formats/train.hpp>

namespace eintrain {

/// The centre and the site ahead of it, or the centre alone in a train of order 1.
template <class F>
Window pair_ahead(const Train<F>& train, Direction direction) {
    const std::size_t centre = train.centre().value();
    return train.order() == 1 ? Window{} : Window{std::min(centre, train.next_site(direction)), 2, direction};
}

/// The centre alone, as in ALS.
struct OneSite {
    template <class F>
    static auto pose(const auto& problem, const Train<F>& train, Direction direction) {
        return problem.local(train, {train.centre().value(), 1, direction});
    }
};

/// The same in the order of both papers: a sweep updates each site from the first to the last, and then the
/// train is right-orthogonalised. With `OneSite`, the next sweep updates on the way back.
struct LeftToRight : OneSite {};

/// Two sites at once, as in DMRG. Its gauge is `Truncate`, which lets the ranks adapt.
struct TwoSite {
    template <class F>
    static auto pose(const auto& problem, const Train<F>& train, Direction direction) {
        return problem.local(train, pair_ahead(train, direction));
    }
};

} // namespace eintrain
