// Tables as text. The separator is chosen once, from the first lines.
#include "table.hpp"

#include <boost/algorithm/string.hpp>
#include <boost/locale/encoding_utf.hpp>
#include <boost/spirit/home/x3.hpp>

#include <charconv>
#include <cmath>

namespace eintrain::cli {
namespace {

using detail::fail;
using Fields = std::vector<std::string>;

struct Line {
    std::size_t number;
    std::string_view text;
};

/// The lines that hold more than separators.
std::vector<Line> lines_of(std::string_view text) {
    std::vector<Line> lines;
    for (std::size_t number = 1; !text.empty(); ++number) {
        const auto end = static_cast<std::size_t>(
            std::ranges::find_if(text, [](char c) { return c == '\n' || c == '\r'; }) - text.begin());
        const std::string_view line = text.substr(0, end);
        if (line.find_first_not_of(" \t,;\"") != std::string_view::npos) {
            lines.push_back({number, line});
        }
        text.remove_prefix(std::min(text.size(), end + (text.substr(end).starts_with("\r\n") ? 2 : 1)));
    }
    return lines;
}

/// A blank stands for any run of blanks.
char separator_of(std::string_view line) {
    for (const char separator : {'\t', ';', ','}) {
        if (line.find(separator) != std::string_view::npos) {
            return separator;
        }
    }
    return ' ';
}

/// Quotes are those of RFC 4180, within one line.
void split(std::string_view line, char separator, Fields& fields) {
    namespace x3 = boost::spirit::x3;
    const auto quoted = x3::omit[*x3::lit(' ')] >> '"' >> *(~x3::char_('"') | ('"' >> x3::char_('"'))) >>
                        '"' >> x3::omit[*(x3::lit(' ') - separator)] >> &(x3::lit(separator) | x3::eoi);
    fields.clear();
    for (const auto* next = line.begin();; ++next) {
        std::string& field = fields.emplace_back();
        if (!x3::parse(next, line.end(), quoted, field)) {
            const auto* end = std::find(next, line.end(), separator);
            field.assign(next, end);
            next = end;
        }
        boost::trim_if(field, [](char c) { return c == ' ' || c == '\t'; });
        if (separator == ' ' && field.empty()) {
            fields.pop_back();
        }
        if (next == line.end()) {
            return;
        }
    }
}

/// Takes a leading plus, a decimal comma and Fortran's exponent too.
std::optional<double> number_in(std::string field, bool decimal_comma) {
    for (char& c : field) {
        c = c == 'D' || c == 'd' ? 'e' : (c == ',' && decimal_comma ? '.' : c);
    }
    double value = 0;
    const char* end = field.data() + field.size();
    const auto [stop, error] = std::from_chars(
        field.data() + (field.starts_with('+') && !field.starts_with("+-") ? 1 : 0), end, value);
    return error == std::errc{} && stop == end ? std::optional(value) : std::nullopt;
}

bool has_number(const Fields& fields) {
    return std::ranges::any_of(fields,
                               [](const std::string& field) { return number_in(field, true).has_value(); });
}

/// Whether the fields from `first` on are 0, 1, 2, …, which are pandas' names for unnamed columns.
bool counts_up(const Fields& fields, std::size_t first) {
    bool counts = fields.size() > 1;
    for (std::size_t column = first; column < fields.size(); ++column) {
        counts = counts && fields[column] == std::to_string(column - first);
    }
    return counts;
}

class Parser {
public:
    Parser(std::string_view text, Table& table) : table_(table), lines_(lines_of(text)) {
        std::vector<Line> plain;
        std::ranges::copy_if(std::span(lines_).first(std::min<std::size_t>(lines_.size(), 1000)),
                             std::back_inserter(plain), [](const Line& line) { return !after_hash(line); });
        separator_ =
            plain.empty() ? ',' : separator_of(plain[std::min<std::size_t>(plain.size(), 10) - 1].text);
        std::vector<Line> above;
        std::optional<Line> comment;
        std::vector<Line> rows;
        for (const Line& line : lines_) {
            if (is_comment(line)) {
                comment = rows.empty() ? Line{line.number, *after_hash(line)} : comment;
            } else {
                (rows.empty() && is_heading(line) ? above : rows).push_back(line);
            }
        }
        if (rows.empty() && above.empty()) {
            fail("{} is empty", table.source);
        }
        lines_ = std::move(rows);
        choose_header(above, comment);
    }

    void read_rows() {
        const std::size_t columns = fields_of(reference_).size();
        std::vector<double> numbers;
        for (const Line& line : lines_) {
            split(line.text, separator_, fields_);
            if (fields_.size() != columns) {
                fail("{}, line {}: there are {} fields, but line {} has {}", table_.source, line.number,
                     fields_.size(), reference_.number, columns);
            }
            for (std::size_t column = 0; column < columns; ++column) {
                numbers.push_back(read_cell(line, column));
            }
        }
        if (comma_line_ != 0 && (point_line_ != 0 || !commas_are_decimal_)) {
            fail("{}, line {}: a comma in a number may be a decimal comma or may group thousands; write "
                 "numbers with decimal points only",
                 table_.source, comma_line_);
        }
        table_.numbers = Tensor<double, 2>({lines_.size(), columns});
        std::ranges::copy(numbers, table_.numbers.data());
    }

private:
    static std::optional<std::string_view> after_hash(const Line& line) {
        const std::size_t first = line.text.find_first_not_of(" \t");
        return line.text[first] == '#' ? std::optional(line.text.substr(first + 1)) : std::nullopt;
    }

    const Fields& fields_of(const Line& line) {
        split(line.text, separator_, fields_);
        return fields_;
    }

    /// A row may start with "#N/A" or "#1" too.
    bool is_comment(const Line& line) {
        const auto rest = after_hash(line);
        return rest && (rest->empty() || rest->find_first_of(" \t#") == 0 ||
                        (!has_number(fields_of(line)) && !rest->starts_with("N/A")));
    }

    bool is_heading(const Line& line) {
        const Fields& fields = fields_of(line);
        if (!has_number(fields) || (fields.front().empty() && counts_up(fields, 1))) {
            return true;
        }
        // Among rows with fractions, 0, 1, 2, … is no row.
        return fields.size() > 2 && counts_up(fields, 0) &&
               lines_.back().text.find('.') != std::string_view::npos;
    }

    /// Titles come before the header and units after it. numpy writes its header as a comment.
    void choose_header(const std::vector<Line>& above, const std::optional<Line>& comment) {
        const std::size_t columns = fields_of(lines_.empty() ? above.back() : lines_.front()).size();
        const auto names_all = [&](const Line& line) {
            return fields_of(line).size() == columns &&
                   std::count(fields_.begin() + 1, fields_.end(), "") == 0;
        };
        const auto first_whole = separator_ == ' ' ? above.end() : std::ranges::find_if(above, names_all);
        std::optional<Line> header =
            above.empty() ? std::nullopt
                          : std::optional(first_whole != above.end() ? *first_whole : above.back());
        if (!header && comment && names_all(*comment) && !has_number(fields_)) {
            header = comment;
        }
        reference_ = header ? *header : lines_.front();
        table_.names = header ? fields_of(*header) : Fields{};
    }

    double read_cell(const Line& line, std::size_t column) {
        const std::string& field = fields_[column];
        const std::optional<double> value = number_in(field, true);
        if (value && std::isfinite(*value)) {
            if (const std::size_t comma = field.find(','); comma != std::string::npos) {
                comma_line_ = comma_line_ == 0 ? line.number : comma_line_;
                commas_are_decimal_ = commas_are_decimal_ || separator_ == ';' || field.size() - comma != 4 ||
                                      std::abs(*value) < 1;
            }
            point_line_ = field.find('.') != std::string::npos ? line.number : point_line_;
            return *value;
        }
        if (!table_.faults.contains(column)) {
            table_.faults[column] =
                fmt::format("{}, line {}, {}: {}", table_.source, line.number, table_.label(column),
                            field.empty() ? "the cell is empty"
                                          : fmt::format("\"{:.40}\" is not a finite number", field));
        }
        return std::nan("");
    }

    Table& table_;
    std::vector<Line> lines_;
    Fields fields_;
    char separator_ = ',';
    Line reference_{}; ///< the header, or else the first row
    std::size_t comma_line_ = 0;
    std::size_t point_line_ = 0;
    bool commas_are_decimal_ = false;
};

} // namespace

void parse_delimited(std::string_view text, Table& table) {
    if (boost::locale::conv::utf_to_utf<char>(text.data(), text.data() + text.size()).size() != text.size() ||
        text.find('\0') != std::string_view::npos) {
        fail("{} is neither UTF-8 text nor a .npy file; save it as CSV in UTF-8", table.source);
    }
    Parser(text.substr(text.starts_with("\xEF\xBB\xBF") ? 3 : 0), table).read_rows();
}

} // namespace eintrain::cli
