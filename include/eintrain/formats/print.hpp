// A train as one line of text, with fmt and with <<. Its cores print as any tensor does.
#pragma once

#include <eintrain/dsl/print.hpp>
#include <eintrain/formats/train.hpp>

namespace eintrain {
namespace detail {

std::string train_summary(const std::vector<std::size_t>& dimensions, const std::vector<std::size_t>& ranks,
                          std::size_t parameters);

} // namespace detail

/// "train of dimensions [4, 4, 4] and ranks [2, 3], with 44 parameters"
template <class Traits, class F>
std::basic_ostream<char, Traits>& operator<<(std::basic_ostream<char, Traits>& stream,
                                             const Train<F>& train) {
    return stream << fmt::format("{}", train);
}

} // namespace eintrain

/// Lets fmt print a train.
template <class F>
struct fmt::formatter<eintrain::Train<F>> {
    static constexpr auto parse(format_parse_context& context) { return context.begin(); }
    static auto format(const eintrain::Train<F>& train, format_context& context) {
        const std::string text =
            eintrain::detail::train_summary(train.dimensions(), train.ranks(), train.parameters());
        return std::copy(text.begin(), text.end(), context.out());
    }
};
