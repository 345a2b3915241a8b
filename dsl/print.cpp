#include <eintrain/dsl/print.hpp>

#include <fmt/ranges.h>

namespace eintrain::detail {
namespace {

/// Beyond a screenful of entries, only the first and last few of each mode show, as in numpy.
constexpr double most_entries_shown = 1000;
constexpr std::size_t shown_at_each_end = 3;

/// Joins `item(k)` for k below `count`.
std::string listed(std::size_t count, bool shortened, const std::string& separator, const auto& item) {
    std::string text;
    for (std::size_t place = 0; place < count; ++place) {
        if (shortened && place == shown_at_each_end && count > 2 * shown_at_each_end) {
            text += separator + "...";
            place = count - shown_at_each_end;
        }
        text += (place > 0 ? separator : "") + item(place);
    }
    return text;
}

std::string nested(const PrintedEntries& entries, const std::string& format, bool shortened, std::size_t mode,
                   std::ptrdiff_t offset) {
    if (mode == entries.shape.size()) {
        return entries.spell(entries.data, offset, format);
    }
    const std::string separator =
        mode + 1 == entries.shape.size() ? ", " : ",\n" + std::string(mode + 1, ' ');
    return fmt::format("[{}]", listed(entries.shape[mode], shortened, separator, [&](std::size_t place) {
                           return nested(entries, format, shortened, mode + 1,
                                         offset + static_cast<std::ptrdiff_t>(place) * entries.strides[mode]);
                       }));
}

} // namespace

template <class T>
std::string spell_entry(const void* data, std::ptrdiff_t offset, const std::string& format) {
    const T entry = static_cast<const T*>(data)[offset];
    if constexpr (Complex<T>) {
        return fmt::format("({}, {})", fmt::format(fmt::runtime(format), entry.real()),
                           fmt::format(fmt::runtime(format), entry.imag()));
    } else {
        return fmt::format(fmt::runtime(format), entry);
    }
}

template std::string spell_entry<float>(const void*, std::ptrdiff_t, const std::string&);
template std::string spell_entry<double>(const void*, std::ptrdiff_t, const std::string&);
template std::string spell_entry<std::complex<float>>(const void*, std::ptrdiff_t, const std::string&);
template std::string spell_entry<std::complex<double>>(const void*, std::ptrdiff_t, const std::string&);

std::string printed(const PrintedEntries& entries, std::string_view entry_format) {
    const std::string format = fmt::format("{{:{}}}", entry_format);
    const std::size_t order = entries.shape.size();
    if (entries.pattern == nullptr) {
        double count = 1;
        std::ranges::for_each(entries.shape, [&](std::size_t extent) {
            count *= static_cast<double>(std::max<std::size_t>(extent, 1));
        });
        return nested(entries, format, count > most_entries_shown, 0, 0);
    }
    const std::vector<std::size_t> positions = entries.pattern->positions();
    const std::size_t count = entries.pattern->entries();
    const auto stored = [&](std::size_t place) {
        return fmt::format("({}): {}", fmt::join(std::span(positions).subspan(place * order, order), ", "),
                           entries.spell(entries.data, static_cast<std::ptrdiff_t>(place), format));
    };
    return fmt::format("{} {{{}}}", fmt::join(entries.shape, " × "),
                       listed(count, static_cast<double>(count) > most_entries_shown, ", ", stored));
}

} // namespace eintrain::detail
