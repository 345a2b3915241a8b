// Finds the pieces of several operands that meet. The first operand drives, and restricts the others.
#include "pieces.hpp"

#include "rows.hpp"

namespace eintrain::detail {
namespace {

/// An operand's pieces, sorted by where they begin along the indices that earlier operands restrict.
class Finder {
public:
    Finder(const Pieces& pieces, IndexSet restricted) : pieces_(pieces) {
        for (const int index : Members{pieces.indices & restricted}) {
            Key& key = keys_.emplace_back(Key{index});
            for (std::size_t piece = 0; piece < pieces.count(); ++piece) {
                key.longest = std::max(key.longest, pieces.side(piece, index).extent);
            }
        }
        std::ranges::stable_sort(keys_, {}, &Key::longest);
        std::vector<Size> begins;
        begins.reserve(pieces.count() * keys_.size());
        for (std::size_t piece = 0; piece < pieces.count(); ++piece) {
            for (const Key& key : keys_) {
                begins.push_back(pieces.side(piece, key.index).begin);
            }
        }
        sorted_ = sorted_rows<Size>(begins, keys_.size(), pieces.count());
        for (std::size_t k = 0; k < keys_.size(); ++k) {
            for (const std::size_t piece : sorted_) {
                keys_[k].begins.push_back(begins[piece * keys_.size() + k]);
            }
        }
        // A table spares the first key its searches, unless it would be much longer than the list.
        if (!keys_.empty() && pieces.count() > 16 && keys_[0].begins.back() < 4 * std::ssize(sorted_)) {
            firsts_.resize(keys_[0].begins.back() + 2);
            for (const Size begin : keys_[0].begins) {
                ++firsts_[begin + 1];
            }
            std::partial_sum(firsts_.begin(), firsts_.end(), firsts_.begin());
        }
    }

    /// The pieces that may meet a region. A key narrows the search while those before it were one position.
    std::span<const std::size_t> candidates(const Region& region) const {
        Size first = 0;
        auto last = static_cast<Size>(sorted_.size());
        for (const Key& key : keys_) {
            const Side& side = region[key.index];
            const auto begins = key.begins.begin();
            if (&key == keys_.data() && !firsts_.empty()) {
                const auto first_from = [this](Size begin) {
                    return firsts_[std::clamp<Size>(begin, 0, std::ssize(firsts_) - 1)];
                };
                first = first_from(side.begin - key.longest + 1);
                last = first_from(side.end());
            } else {
                first = std::upper_bound(begins + first, begins + last, side.begin - key.longest) - begins;
                last = std::lower_bound(begins + first, begins + last, side.end()) - begins;
            }
            if (first == last || begins[first] != begins[last - 1]) {
                break;
            }
        }
        return std::span(sorted_).subspan(first, last - first);
    }

    const Pieces& pieces() const { return pieces_; }

private:
    struct Key {
        int index;
        Size longest = 0;
        std::vector<Size> begins;
    };

    const Pieces& pieces_;
    std::vector<Key> keys_;
    std::vector<std::size_t> sorted_;
    std::vector<Size> firsts_; ///< how many pieces begin before each position of the first key
};

class Meetings {
public:
    Meetings(std::span<const Pieces* const> operands, const Size* extents) : chosen_(operands.size()) {
        IndexSet restricted = 0;
        for (std::size_t k = 0; k < operands.size(); ++k) {
            for (const int index : Members{operands[k]->indices}) {
                region_[index] = {0, extents[index]};
                empty_ = empty_ || extents[index] == 0;
            }
            if (!operands[k]->dense) {
                finders_.emplace_back(k, Finder(*operands[k], restricted));
                restricted |= operands[k]->indices;
                saved_.emplace_back(operands[k]->rank());
            }
        }
    }

    void walk(const auto& visit, std::size_t depth = 0) {
        if (depth == finders_.size() || empty_) {
            return empty_ ? void() : visit(region_, chosen_);
        }
        const auto& [operand, finder] = finders_[depth];
        const IndexSet indices = finder.pieces().indices;
        std::vector<Side>& saved = saved_[depth];
        std::size_t k = 0;
        for (const int index : Members{indices}) {
            saved[k++] = region_[index];
        }
        for (const std::size_t piece : finder.candidates(region_)) {
            const std::span<const Side> sides = finder.pieces().sides_of(piece);
            bool meets = true;
            k = 0;
            for (const int index : Members{indices}) {
                const Size begin = std::max(saved[k].begin, sides[k].begin);
                region_[index] = {begin, std::min(saved[k].end(), sides[k].end()) - begin};
                meets = meets && region_[index].extent > 0;
                ++k;
            }
            chosen_[operand] = piece;
            if (meets) {
                walk(visit, depth + 1);
            }
        }
        k = 0;
        for (const int index : Members{indices}) {
            region_[index] = saved[k++];
        }
    }

private:
    std::vector<std::pair<std::size_t, Finder>> finders_;
    std::vector<std::vector<Side>> saved_;
    std::vector<std::size_t> chosen_;
    Region region_;
    bool empty_ = false;
};

} // namespace

void for_each_meeting(std::span<const Pieces* const> operands, const Size* extents,
                      const std::function<void(const Region&, std::span<const std::size_t>)>& visit) {
    Meetings(operands, extents).walk(visit);
}

} // namespace eintrain::detail
