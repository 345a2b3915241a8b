// Which entries of a sparse tensor are stored.
#pragma once

#include <eintrain/dsl/scalar.hpp>

#include <memory>
#include <span>
#include <vector>

namespace eintrain {

/// A list of disjoint boxes, the pieces. Each is stored row-major, one after the other.
/// It never changes, so tensors share it.
class Pattern {
public:
    /// `begins` and `extents` have one number for each mode of each piece. Without extents, the pieces
    /// are points. The caller vouches that they are disjoint and within the shape; see `check`.
    Pattern(std::vector<std::size_t> shape, std::vector<std::size_t> begins,
            std::vector<std::size_t> extents);

    /// Throws if a piece is empty, leaves the shape or overlaps another.
    void check() const;

    std::size_t order() const { return shape_.size(); }
    const std::vector<std::size_t>& shape() const& { return shape_; }
    std::vector<std::size_t> shape() const&& { return shape(); }
    std::size_t pieces() const { return begins_.size() / order(); }
    std::size_t begin(std::size_t piece, std::size_t mode) const { return begins_[piece * order() + mode]; }
    std::size_t extent(std::size_t piece, std::size_t mode) const {
        return extents_.empty() ? 1 : extents_[piece * order() + mode];
    }

    /// Whether each piece is one entry.
    bool has_points() const { return extents_.empty(); }

    /// `order()` numbers for each piece.
    const std::vector<std::size_t>& begins() const& { return begins_; }
    std::vector<std::size_t> begins() const&& { return begins(); }

    /// How many stored entries come before a piece.
    std::size_t start(std::size_t piece) const { return starts_.empty() ? piece : starts_[piece]; }
    std::size_t entries() const { return start(pieces()); }

    /// The position of every stored entry, `order()` numbers each.
    std::vector<std::size_t> positions() const;

    /// The same pieces, each running over all of a new last mode.
    std::shared_ptr<const Pattern> with_mode(std::size_t extent) const;

private:
    std::vector<std::size_t> shape_;
    std::vector<std::size_t> begins_;
    std::vector<std::size_t> extents_;
    std::vector<std::size_t> starts_;
};

namespace detail {

/// Throws unless the pattern has this order and this many entries.
void check_fit(const Pattern& pattern, std::size_t order, std::size_t entries);

/// Sorts points, `shape.size()` numbers each, and joins equal ones. Returns their pattern, and leaves in
/// `places` where each given point went. Throws if one lies outside the shape.
std::shared_ptr<const Pattern> sorted_points(std::vector<std::size_t> shape,
                                             std::span<const std::size_t> positions,
                                             std::vector<std::size_t>& places);

} // namespace detail
} // namespace eintrain
