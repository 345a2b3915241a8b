// Reads numpy's subscripts. Letters become their character codes, and the modes under "..." become
// -1, -2, … from the right.
#include <eintrain/dsl/einsum.hpp>

#include <algorithm>
#include <map>

namespace eintrain::detail {
namespace {

constexpr int ellipsis = 0;
constexpr std::size_t max_length = 4096;

/// The letters of one term, with `ellipsis` for "...".
std::vector<int> read_term(std::string_view subscripts, std::size_t begin, std::size_t end) {
    std::vector<int> labels;
    for (std::size_t at = begin; at < end; ++at) {
        const char c = subscripts[at];
        if ((c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z')) {
            labels.push_back(c);
        } else if (subscripts.substr(at, 3) == "..." && std::ranges::count(labels, ellipsis) == 0) {
            labels.push_back(ellipsis);
            at += 2;
        } else if (c > ' ' && c <= '~') {
            fail("einsum: unexpected '{}' at position {} of the subscripts", c, at + 1);
        } else if (c != ' ') {
            fail("einsum: position {} of the subscripts is not a letter from a to z or A to Z", at + 1);
        }
    }
    return labels;
}

/// Puts `count` labels in the place of the ellipsis. Returns false if there is none.
bool expand(std::vector<int>& labels, int count) {
    auto place = std::ranges::find(labels, ellipsis);
    if (place == labels.end()) {
        return false;
    }
    place = labels.erase(place);
    for (int label = -1; label >= -count; --label) {
        place = labels.insert(place, label);
    }
    return true;
}

/// Without "->", the result has the letters that occur once, in the order of their codes.
std::vector<int> implicit_result(const std::vector<Labelled>& operands) {
    std::map<int, int> counts;
    for (const Labelled& operand : operands) {
        for (const int label : operand.labels) {
            ++counts[label];
        }
    }
    std::vector<int> result{ellipsis};
    for (const auto& [label, count] : counts) {
        if (label > 0 && count == 1) {
            result.push_back(label);
        }
    }
    return result;
}

} // namespace

LabelledNetwork parse_einsum(std::string_view subscripts, std::vector<AnyTensor> tensors) {
    if (subscripts.size() > max_length) {
        fail("einsum: the subscripts have {} characters, and the limit is {}", subscripts.size(), max_length);
    }
    const std::size_t arrow = std::min(subscripts.find("->"), subscripts.size());
    const auto terms = static_cast<std::size_t>(std::ranges::count(subscripts.substr(0, arrow), ',')) + 1;
    if (terms != tensors.size()) {
        fail("einsum: the subscripts name {} operands, but {} were given", terms, tensors.size());
    }
    LabelledNetwork network{.letters = true};
    int hidden = 0;
    std::size_t begin = 0;
    for (AnyTensor& tensor : tensors) {
        const std::size_t end = std::min(subscripts.find(',', begin), arrow);
        std::vector<int> labels = read_term(subscripts, begin, end);
        const int count =
            std::max(0, static_cast<int>(tensor.layouts.size() + 1) - static_cast<int>(labels.size()));
        hidden = expand(labels, count) ? std::max(hidden, count) : hidden;
        network.operands.push_back({std::move(tensor), std::move(labels)});
        begin = end + 1;
    }
    network.result = arrow < subscripts.size() ? read_term(subscripts, arrow + 2, subscripts.size())
                                               : implicit_result(network.operands);
    if (!expand(network.result, hidden) && hidden > 0) {
        fail("einsum: the operands have modes under \"...\", but the result has no \"...\"");
    }
    return network;
}

} // namespace eintrain::detail
