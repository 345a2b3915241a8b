#include "fields.hpp"

#include <eintrain/dsl/error.hpp>

#include <boost/spirit/home/x3.hpp>

#include <algorithm>
#include <charconv>

namespace eintrain::cli {
namespace {

namespace x3 = boost::spirit::x3;
using detail::fail;

constexpr std::size_t longest_line = std::size_t{1} << 22U;

bool ends_inside_quotes(std::string_view text) {
    const auto inside = *(~x3::char_('"') | x3::lit("\"\""));
    const auto before = x3::omit[*x3::char_(",;\t ")];
    const auto whole = before >> ('"' >> inside >> '"' | (~x3::char_("\",;\t ") >> *~x3::char_(",;\t ")));
    const auto* first = text.begin();
    return text.find('"') != std::string_view::npos && !text.starts_with('#') &&
           x3::parse(first, text.end(), x3::omit[*whole >> before >> '"' >> inside] >> x3::eoi);
}

std::string_view trimmed(std::string_view text) {
    const auto blank = [](char c) { return c == ' ' || c == '\t'; };
    while (!text.empty() && blank(text.front())) {
        text.remove_prefix(1);
    }
    while (!text.empty() && blank(text.back())) {
        text.remove_suffix(1);
    }
    return text;
}

std::optional<double> plain_number(std::string_view field) {
    double value = 0;
    const auto [stop, error] = std::from_chars(field.begin(), field.end(), value);
    return error == std::errc{} && stop == field.end() ? std::optional(value) : std::nullopt;
}

} // namespace

Lines::Lines(std::unique_ptr<std::istream> stream, std::string source)
    : stream_(std::move(stream)), source_(std::move(source)), buffer_(std::size_t{1} << 18U, '\0') {
    refill();
    if (rest_.find('\0') != std::string_view::npos) {
        fail("{} is neither UTF-8 text nor a .npy file; save it as CSV in UTF-8", source_);
    }
    rest_.remove_prefix(rest_.starts_with("\xEF\xBB\xBF") ? 3 : 0);
    newline_ = std::ranges::count(rest_, '\r') > 2 * std::ranges::count(rest_, '\n') + 1 ? '\r' : '\n';
}

bool Lines::refill() {
    stream_->read(buffer_.data(), static_cast<std::streamsize>(buffer_.size()));
    if (stream_->bad()) {
        fail("cannot read {}", source_);
    }
    rest_ = {buffer_.data(), static_cast<std::size_t>(stream_->gcount())};
    return !rest_.empty();
}

bool Lines::append_line(std::string& text) {
    bool any = false;
    for (bool ended = false; !ended && (!rest_.empty() || refill()); any = true) {
        const std::size_t end = std::min(rest_.find(newline_), rest_.size());
        text += rest_.substr(0, end);
        ended = end < rest_.size();
        rest_.remove_prefix(end + (ended ? 1 : 0));
        if (text.size() > longest_line) {
            fail("{}, line {}: it is past the limit of {} MiB", source_, count_ + 1, longest_line >> 20U);
        }
    }
    text.erase(text.find_last_not_of("\r\n") + 1);
    count_ += any ? 1 : 0;
    return any;
}

bool Lines::next(Line& line) {
    constexpr std::size_t most_lines_in_quotes = 50;
    do {
        line.text.clear();
        line.number = count_ + 1;
        if (!append_line(line.text)) {
            return false;
        }
        while (ends_inside_quotes(line.text)) {
            line.text += ' ';
            if (count_ > line.number + most_lines_in_quotes || !append_line(line.text)) {
                fail("{}, line {}: a quote is opened and never closed", source_, line.number);
            }
        }
    } while (line.text.find_first_not_of(" \t,;\"") == std::string::npos);
    return true;
}

void split(std::string_view line, char separator, Fields& fields) {
    const auto ends_field = x3::lit(separator) | x3::lit(separator == ' ' ? '\t' : separator);
    const auto keep = [&fields](auto& context) {
        fields.emplace_back(x3::_attr(context).begin(), x3::_attr(context).end());
    };
    // Quotes are those of RFC 4180.
    const auto blanks = *(x3::lit(' ') - ends_field);
    const auto inside = x3::raw[*(~x3::char_('"') | x3::lit("\"\""))];
    const auto quoted = blanks >> '"' >> &(inside >> '"' >> blanks >> (ends_field | x3::eoi)) >>
                        inside[keep] >> '"' >> blanks;
    fields.clear();
    const auto* first = line.begin();
    if (separator != ' ' && line.find('"') == std::string_view::npos) { // the same, but quicker
        x3::parse(first, line.end(), x3::raw[*~x3::char_(separator)][keep] % separator);
    } else {
        x3::parse(first, line.end(), (quoted | x3::raw[*(x3::char_ - ends_field)][keep]) % ends_field);
    }
    if (separator == ' ') {
        std::erase_if(fields, [&](std::string_view field) {
            return field.empty() && (field.begin() == line.begin() || field.begin()[-1] != '"');
        });
    }
    std::ranges::transform(fields, fields.begin(), trimmed);
}

std::optional<double> number_in(std::string_view field) {
    if (const std::optional<double> value = plain_number(field)) {
        return value;
    }
    std::string usual(field.substr(field.starts_with('+') && !field.starts_with("+-") ? 1 : 0));
    std::ranges::transform(usual, usual.begin(),
                           [](char c) { return c == 'D' || c == 'd' ? 'e' : (c == ',' ? '.' : c); });
    return plain_number(usual);
}

} // namespace eintrain::cli
