// Operands as text, with fmt and with <<. A format such as {:.2f} applies to each entry.
#pragma once

#include <eintrain/dsl/sparse.hpp>

#include <iosfwd>

namespace eintrain {
namespace detail {

/// Entries of any scalar type, at strides or in a pattern.
struct PrintedEntries {
    const void* data;
    std::string (*spell)(const void* data, std::ptrdiff_t offset, const std::string& format);
    std::vector<std::size_t> shape;
    std::vector<std::ptrdiff_t> strides;
    const Pattern* pattern = nullptr;
};

/// Dense entries stand in nested brackets, and sparse ones beside their positions. Of many, only the ends
/// show.
std::string printed(const PrintedEntries& entries, std::string_view entry_format);

/// Compiled for the four scalar types.
template <class T>
std::string spell_entry(const void* data, std::ptrdiff_t offset, const std::string& format);

template <class X>
concept PrintableOperand = Operand<X> && requires(const X& operand) { operand.data(); };

template <PrintableOperand X>
std::string printed(const X& operand, std::string_view entry_format = {}) {
    PrintedEntries entries{operand.data(), spell_entry<typename X::value_type>, {}, {}};
    for (std::size_t mode = 0; mode < operand.order(); ++mode) {
        entries.shape.push_back(operand.extent(mode));
        if constexpr (X::storage == Storage::dense) {
            entries.strides.push_back(operand.stride(mode));
        } else {
            entries.pattern = &operand.pattern();
        }
    }
    return printed(entries, entry_format);
}

/// Every operand has a base in this namespace, so that argument-dependent lookup finds this.
template <class Traits, PrintableOperand X>
std::basic_ostream<char, Traits>& operator<<(std::basic_ostream<char, Traits>& stream, const X& operand) {
    return stream << printed(operand);
}

} // namespace detail
} // namespace eintrain

/// Lets fmt print a tensor, a view or a sparse tensor.
template <eintrain::detail::PrintableOperand X>
struct fmt::formatter<X, char> {
    constexpr auto parse(format_parse_context& context) {
        const auto* end = std::find(context.begin(), context.end(), '}');
        entry_format = {context.begin(), end};
        return end;
    }
    auto format(const X& operand, format_context& context) const {
        const std::string text = eintrain::detail::printed(operand, entry_format);
        return std::copy(text.begin(), text.end(), context.out());
    }

    std::string_view entry_format;
};
