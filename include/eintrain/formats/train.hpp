// A tensor train in any format (paper B, Def. 2.9), and the moves of its centre.
#pragma once

#include <eintrain/dsl/factorise.hpp>
#include <eintrain/dsl/letters.hpp>
#include <eintrain/formats/exponent.hpp>

#include <optional>
#include <vector>

namespace eintrain {

/// Where a sweep is heading.
enum class Direction : unsigned char { right, left };

/// A core as a sweep sees it: mode 0 is behind, and mode 2 ahead. Facing left twice gives it back.
template <class Core>
std::remove_cvref_t<Core> facing(Core&& core, Direction direction) {
    using namespace indices;
    if (direction == Direction::right) {
        return std::forward<Core>(core);
    }
    std::remove_cvref_t<Core> mirrored;
    mirrored(r, e, l) = core(l, e, r);
    return mirrored;
}

/// Sites that an update replaces together. Several sites share one mode, the first site slowest.
struct Window {
    std::size_t first = 0;
    std::size_t count = 1;
    Direction direction = Direction::right;
};

/// How a train stores its cores, what it knows of its bonds, and how it makes a core orthogonal.
template <class F>
concept TrainFormat =
    requires(const F& format, const typename F::Core& core, const typename F::Bond& bond, std::size_t site,
             Direction direction, Window window, std::array<std::size_t, 3> shape) {
        /// Whether any orthonormal basis is canonical, and whether truncating one lowers the rank.
        { F::takes_any_basis } -> std::convertible_to<bool>;
        { F::can_round } -> std::convertible_to<bool>;
        /// The data of the outer bond that a sweep in this direction starts from.
        { format.start(direction) } -> std::same_as<typename F::Bond>;
        /// Throws if a core does not fit the format, or the data of its two bonds.
        format.check(site, site, core, bond, bond);
        /// Splits a facing core, given the bond behind, into a canonical core q and a matrix c.
        { format.orthogonalise(core, bond, site).q } -> std::convertible_to<typename F::Core>;
        /// The data of the bond ahead of a canonical facing core.
        { format.bond_after(core, bond, site, direction) } -> std::same_as<typename F::Bond>;
        /// Zeros in all the entries that a window between two bonds may have.
        { format.blank(window, shape, bond, bond) } -> std::same_as<typename F::Unknowns>;
    };

/// A tensor as a product of cores, with what its format knows of the bonds between them.
template <TrainFormat F>
class Train {
public:
    using Format = F;
    using Core = typename F::Core;
    using Bond = typename F::Bond;
    using Unknowns = typename F::Unknowns;

    /// Cores have the modes (left bond, function, right bond). `bonds` has order + 1 entries, or none
    /// if the format can do without them until the train has a centre. With `centre`, the caller vouches
    /// that the other cores are canonical towards it.
    explicit Train(std::vector<Core> cores, F format = {}, std::vector<Bond> bonds = {},
                   std::optional<std::size_t> centre = {});

    /// The number of modes, and their extents.
    std::size_t order() const { return cores_.size(); }
    std::size_t dimension(std::size_t site) const { return core(site).extent(1); }
    std::vector<std::size_t> dimensions() const;

    /// The size of the bond on the left of a site. Bonds 0 and `order()` have size 1.
    std::size_t rank(std::size_t bond) const { return bond == order() ? 1 : core(bond).extent(0); }

    /// The sizes of the order − 1 inner bonds.
    std::vector<std::size_t> ranks() const;

    /// How many entries the cores store.
    std::size_t parameters() const;

    /// The parts. A position outside the train throws. A temporary gives copies, which outlive it.
    const Core& core(std::size_t site) const& { return cores_[checked(site, order())]; }
    Core core(std::size_t site) const&& { return core(site); }
    const std::vector<Core>& cores() const& { return cores_; }
    std::vector<Core> cores() const&& { return cores(); }
    const Bond& bond(std::size_t bond) const& { return bonds_[checked(bond, order() + 1)]; }
    Bond bond(std::size_t bond) const&& { return this->bond(bond); }
    const std::vector<Bond>& bonds() const& { return bonds_; }
    std::vector<Bond> bonds() const&& { return bonds(); }
    const F& format() const& { return format_; }
    F format() const&& { return format(); }

    /// The site that all other cores are canonical towards, once there is one.
    std::optional<std::size_t> centre() const { return centre_; }

    /// Brings the train into mixed canonical form. Site 0 gives the right-orthogonal form, and the last
    /// site the left-orthogonal one. From another centre it takes one decomposition a site.
    /// Throws if the tensor's norm is too large for a double, since the centre would have to hold it.
    void move_centre(std::size_t site);

    /// The same for any norm. It divides the tensor by a power of two, and returns the exponent.
    [[nodiscard]] int move_centre_scaled(std::size_t site);

    /// Multiplies the tensor by 2^exponent. If the centre cannot hold that, all cores share it, and the train
    /// has no centre any more.
    void scale_by_power(int exponent);

    /// Replaces the core at the centre by one of the same shape.
    void set_centre(Core core);

    /// Multiplies the tensor by a number.
    void scale(double factor);

    /// Moves the centre one site.
    void advance(Direction direction);

    /// The same with a truncated SVD.
    void advance(Direction direction, const Truncation& truncation)
        requires F::can_round;

    /// The same after replacing the centre and the next core, both given as they face that direction.
    /// The bond between them may have any size.
    void advance(Direction direction, const Core& here, const Core& next);

    /// The site that `advance` would move to.
    std::size_t next_site(Direction direction) const;

    /// Zeros in all the entries that a window may have.
    Unknowns blank(Window window) const;

    /// The product of the cores of one or two sites, in all the entries that it may have.
    Unknowns contents(Window window) const;

private:
    static std::size_t checked(std::size_t position, std::size_t count) {
        if (position >= count) {
            detail::fail("position {} is outside a train that has {}", position, count);
        }
        return position;
    }

    const Bond& bond_behind(Direction direction) const {
        return bonds_[centre_site() + (direction == Direction::right ? 0 : 1)];
    }
    std::size_t centre_site() const;
    void commit(Direction direction, Core canonical, Core next);

    std::vector<Core> cores_;
    std::vector<Bond> bonds_;
    F format_;
    std::optional<std::size_t> centre_;
};

template <TrainFormat F>
Train<F>::Train(std::vector<Core> cores, F format, std::vector<Bond> bonds, std::optional<std::size_t> centre)
    : cores_(std::move(cores)), bonds_(std::move(bonds)), format_(std::move(format)), centre_(centre) {
    if (cores_.empty() || (!bonds_.empty() && bonds_.size() != order() + 1)) {
        detail::fail("a train needs a core, and one bond more than cores; it got {} and {}", order(),
                     bonds_.size());
    }
    checked(centre.value_or(0), order());
    bonds_.resize(order() + 1);
    bonds_.front() = format_.start(Direction::right);
    bonds_.back() = format_.start(Direction::left);
    for (std::size_t site = 0; site < order(); ++site) {
        const std::size_t left = site == 0 ? 1 : cores_[site - 1].extent(2);
        if (cores_[site].extent(0) != left || cores_[site].extent(2) != rank(site + 1)) {
            detail::fail("the core of mode {} has bonds of size {} and {}, but its neighbours need {} and {}",
                         site, cores_[site].extent(0), cores_[site].extent(2), left, rank(site + 1));
        }
        format_.check(site, order(), cores_[site], bonds_[site], bonds_[site + 1]);
    }
}

template <TrainFormat F>
std::vector<std::size_t> Train<F>::dimensions() const {
    std::vector<std::size_t> sizes(order());
    std::ranges::transform(cores_, sizes.begin(), [](const Core& core) { return core.extent(1); });
    return sizes;
}

template <TrainFormat F>
std::vector<std::size_t> Train<F>::ranks() const {
    std::vector<std::size_t> sizes(order() - 1);
    std::transform(cores_.begin() + 1, cores_.end(), sizes.begin(),
                   [](const Core& core) { return core.extent(0); });
    return sizes;
}

template <TrainFormat F>
std::size_t Train<F>::parameters() const {
    std::size_t count = 0;
    for (const Core& core : cores_) {
        count += core.size();
    }
    return count;
}

template <TrainFormat F>
std::size_t Train<F>::centre_site() const {
    if (!centre_) {
        detail::fail("the train has no centre yet; call move_centre first");
    }
    return *centre_;
}

template <TrainFormat F>
std::size_t Train<F>::next_site(Direction direction) const {
    if (centre_site() == (direction == Direction::right ? order() - 1 : 0)) {
        detail::fail("the centre is at the end of the train");
    }
    return direction == Direction::right ? centre_site() + 1 : centre_site() - 1;
}

template <TrainFormat F>
void Train<F>::move_centre(std::size_t site) {
    const int exponent = move_centre_scaled(site);
    if (exponent > 0 && std::isinf(std::ldexp(norm(cores_[site]), exponent))) {
        scale_by_power(exponent);
        detail::fail(
            "the train's norm is past the largest double, so no core can be its centre; scale it down");
    }
    detail::scale_by_power(cores_[site].values(), exponent);
}

template <TrainFormat F>
int Train<F>::move_centre_scaled(std::size_t site) {
    checked(site, order());
    const bool had_centre = centre_.has_value();
    int exponent = 0;
    const auto walk = [&] {
        while (centre_site() != site) {
            exponent += had_centre ? 0 : detail::take_exponent(cores_[centre_site()].values());
            advance(centre_site() < site ? Direction::right : Direction::left);
        }
    };
    if (had_centre) {
        walk();
        return 0;
    }
    // From both ends (paper W, Algorithm 1).
    try {
        for (const std::size_t end : {std::size_t{0}, order() - 1}) {
            centre_ = end;
            walk();
            exponent += detail::take_exponent(cores_[site].values());
        }
    } catch (...) {
        centre_.reset();
        scale_by_power(exponent);
        throw;
    }
    return exponent;
}

template <TrainFormat F>
void Train<F>::scale_by_power(int exponent) {
    if (const double size = centre_ && exponent != 0 ? norm(cores_[*centre_]) : 0;
        centre_ &&
        (size == 0 || std::isnormal(std::ldexp(size, exponent) * std::numeric_limits<double>::epsilon()))) {
        return detail::scale_by_power(cores_[*centre_].values(), exponent);
    }
    centre_.reset();
    for (int left = static_cast<int>(order()); Core & core : cores_) {
        const int share = exponent / left--;
        detail::scale_by_power(core.values(), share);
        exponent -= share;
    }
}

template <TrainFormat F>
void Train<F>::set_centre(Core core) {
    const std::size_t site = centre_site();
    if (core.shape() != cores_[site].shape()) {
        detail::fail("the new core of mode {} has another shape than the old one", site);
    }
    format_.check(site, order(), core, bonds_[site], bonds_[site + 1]);
    cores_[site] = std::move(core);
}

template <TrainFormat F>
void Train<F>::scale(double factor) {
    using namespace indices;
    const auto entries = flat(cores_[centre_.value_or(0)]);
    entries(s) = factor * entries(s);
}

template <TrainFormat F>
void Train<F>::advance(Direction direction) {
    const Core& here = cores_[centre_site()];
    const Core& next = cores_[next_site(direction)];
    direction == Direction::right ? advance(direction, here, next)
                                  : advance(direction, facing(here, direction), facing(next, direction));
}

template <TrainFormat F>
void Train<F>::advance(Direction direction, const Core& here, const Core& next) {
    using namespace indices;
    auto [canonical, carry] = format_.orthogonalise(here, bond_behind(direction), centre_site());
    Core absorbed;
    absorbed(k, e, r) = carry(k, l) * next(l, e, r);
    commit(direction, std::move(canonical), std::move(absorbed));
}

template <TrainFormat F>
void Train<F>::advance(Direction direction, const Truncation& truncation)
    requires F::can_round
{
    using namespace indices;
    const Core next = facing(cores_[next_site(direction)], direction);
    auto [basis, values, rest] =
        svd(facing(cores_[centre_site()], direction)(l, e, r), (l * e) | r, truncation);
    Core absorbed;
    absorbed(k, e, r) = values(k) * rest(k, l) * next(l, e, r);
    F::takes_any_basis ? commit(direction, std::move(basis), std::move(absorbed))
                       : advance(direction, basis, absorbed);
}

template <TrainFormat F>
void Train<F>::commit(Direction direction, Core canonical, Core next) {
    const std::size_t site = centre_site();
    const std::size_t ahead = next_site(direction);
    const std::size_t outer = direction == Direction::right ? 0 : 2;
    if (canonical.extent(0) != cores_[site].extent(outer) || canonical.extent(1) != dimension(site) ||
        next.extent(1) != dimension(ahead) || next.extent(2) != cores_[ahead].extent(2 - outer)) {
        detail::fail("the new cores of modes {} and {} may change only the bond between them", site, ahead);
    }
    bonds_[std::max(site, ahead)] = format_.bond_after(canonical, bond_behind(direction), site, direction);
    cores_[site] = facing(std::move(canonical), direction);
    cores_[ahead] = facing(std::move(next), direction);
    centre_ = ahead;
}

template <TrainFormat F>
auto Train<F>::blank(Window window) const -> Unknowns {
    const std::size_t last = window.first + window.count - 1;
    if (window.count != 1 && window.count != 2) {
        detail::fail("a window has one or two sites, not {}", window.count);
    }
    const std::size_t modes = dimension(window.first) * (window.count == 2 ? dimension(last) : 1);
    return format_.blank(window, {rank(window.first), modes, rank(last + 1)}, bonds_[window.first],
                         bonds_[last + 1]);
}

template <TrainFormat F>
auto Train<F>::contents(Window window) const -> Unknowns {
    using namespace indices;
    if constexpr (std::is_same_v<Unknowns, Core> && Core::storage == Storage::dense) {
        if (window.count == 1) {
            return core(window.first);
        }
    }
    Unknowns tensor = blank(window);
    if (window.count == 1) {
        projected(tensor)(l, e, r) += cores_[window.first](l, e, r);
    } else {
        projected(tensor)(l, e * f, r) += cores_[window.first](l, e, m) * cores_[window.first + 1](m, f, r);
    }
    return tensor;
}

} // namespace eintrain
