// Tables as text. The separator and the header are chosen once, from the first lines.
#include "fields.hpp"
#include "table.hpp"

#include <boost/algorithm/string.hpp>
#include <boost/locale/encoding_utf.hpp>

#include <cmath>
#include <deque>

namespace eintrain::cli {
namespace {

using detail::fail;

std::optional<std::string_view> after_hash(const Line& line) {
    const std::size_t first = line.text.find_first_not_of(" \t");
    return line.text[first] == '#' ? std::optional(std::string_view(line.text).substr(first + 1))
                                   : std::nullopt;
}

/// The first separator that parts a row, unless only blanks part it into numbers.
char separator_of(std::string_view line) {
    Fields fields;
    const auto all_numbers = [&](char separator) {
        split(line, separator, fields);
        return std::ranges::all_of(fields,
                                   [](std::string_view field) { return number_in(field).has_value(); });
    };
    const std::size_t by_blanks = all_numbers(' ') ? fields.size() : 0;
    for (const char separator : {'\t', ';', ','}) {
        if (const bool numbers = all_numbers(separator); fields.size() > 1) {
            const auto filled = fields.size() - std::ranges::count(fields, "");
            return !numbers && by_blanks > 1 && (separator != '\t' || by_blanks > filled) ? ' ' : separator;
        }
    }
    return ' ';
}

bool has_number(const Fields& fields) {
    return std::ranges::any_of(fields, [](std::string_view field) { return number_in(field).has_value(); });
}

/// Whether the fields from `first` on are 0, 1, 2, …, which are pandas' names for unnamed columns.
bool counts_up(const Fields& fields, std::size_t first) {
    bool counts = fields.size() > 1;
    for (std::size_t column = first; column < fields.size(); ++column) {
        counts = counts && fields[column] == std::to_string(column - first);
    }
    return counts;
}

class Delimited : public Table {
public:
    Delimited(std::unique_ptr<std::istream> stream, std::string name)
        : Table(std::move(name)), lines_(std::move(stream), source) {
        constexpr std::size_t first_lines = 1000;
        constexpr std::size_t first_bytes = std::size_t{1} << 23U;
        std::vector<Line> head;
        std::vector<Line> plain;
        Line line;
        for (std::size_t size = 0; plain.size() < first_lines && size < first_bytes && lines_.next(line);
             size += line.text.size() + 64) {
            head.push_back(line);
            if (!after_hash(line) || !after_hash(line)->starts_with(' ')) {
                plain.push_back(line);
            }
        }
        if (plain.empty()) {
            fail("{} is empty", source);
        }
        const auto typical = std::ranges::find_if_not(
            plain.rbegin(), plain.rend(), [](const Line& own) { return after_hash(own).has_value(); });
        typical_ = typical == plain.rend() ? plain.back() : *typical;
        separator_ = separator_of(typical_.text);
        std::vector<Line> above;
        std::optional<Line> comment;
        for (const Line& own : head) {
            if (!is_comment(own)) {
                const bool heading = rows_.empty() && is_heading(own);
                has_whole_heading_ = has_whole_heading_ || (heading && separator_ != ' ' &&
                                                            names_all(own, fields_of(typical_).size()));
                heading ? above.push_back(own) : rows_.push_back(own);
            } else if (rows_.empty()) {
                comment = {own.number, std::string(*after_hash(own))};
            }
        }
        if (rows_.empty() && above.empty()) {
            fail("{} is empty", source);
        }
        choose_header(above, comment);
    }

    std::vector<std::optional<double>> preview(std::size_t column) override {
        for (std::size_t row = previewed_.size(); row < rows_.size(); ++row) {
            std::ranges::transform(fields_of(rows_[row]), std::back_inserter(previewed_.emplace_back()),
                                   [](std::string_view field) {
                                       return field.empty()
                                                  ? std::nullopt
                                                  : std::optional(number_in(field).value_or(std::nan("")));
                                   });
        }
        std::vector<std::optional<double>> cells(previewed_.size());
        std::ranges::transform(previewed_, cells.begin(), [column](const auto& row) {
            return column < row.size() ? row[column] : std::nullopt;
        });
        return cells;
    }

    Tensor<double, 2> read(const std::vector<std::size_t>& chosen, std::size_t rows) override {
        numbers_.clear();
        Line line;
        std::size_t count = 0;
        for (; count < rows && next_row(line); ++count) {
            if (fields_of(line).size() != columns) {
                fail("{}, line {}: there are {} fields, but line {} has {}", source, line.number,
                     fields_.size(), reference_line_, columns);
            }
            const bool has_comma = line.text.find(separator_ == ',' ? '"' : ',') != std::string::npos;
            for (const std::size_t column : chosen) {
                numbers_.push_back(read_cell(line, column, has_comma));
            }
        }
        if (comma_line_ != 0 && (has_point_ || !commas_are_decimal_)) {
            fail("{}, line {}: a comma in a number may be a decimal comma or may group thousands; write "
                 "numbers with decimal points only",
                 source, comma_line_);
        }
        Tensor<double, 2> block({count, chosen.size()});
        std::ranges::copy(numbers_, block.data());
        return block;
    }

private:
    const Fields& fields_of(const Line& line) {
        split(line.text, separator_, fields_);
        return fields_;
    }

    bool next_row(Line& line) {
        if (!rows_.empty()) {
            line = std::move(rows_.front());
            rows_.pop_front();
            return true;
        }
        while (lines_.next(line)) {
            if (!is_comment(line)) {
                return true;
            }
        }
        return false;
    }

    /// A row may start with "#N/A" or "#1" too.
    bool is_comment(const Line& line) {
        const auto rest = after_hash(line);
        return rest && (rest->empty() || rest->find_first_of(" \t#") == 0 ||
                        (!has_number(fields_of(line)) && !rest->starts_with("N/A")));
    }

    bool is_heading(const Line& line) {
        const bool rows_start_with_number = number_in(fields_of(typical_).front()).has_value();
        const Fields& fields = fields_of(line);
        if (!has_number(fields) || (fields.front().empty() && counts_up(fields, 1))) {
            return true;
        }
        // A title may hold a number, and a header may name columns by numbers.
        constexpr std::string_view missing[] = {"NA", "N/A", "null", "NULL", "None"};
        if (const std::string_view first = fields.front();
            rows_start_with_number && !first.empty() && !number_in(first)) {
            return std::isalpha(static_cast<unsigned char>(first[0])) != 0 &&
                   std::ranges::count(missing, first) == 0 && !has_whole_heading_;
        }
        // Among rows with fractions, 0, 1, 2, … is no row.
        return fields.size() > 2 && counts_up(fields, 0) &&
               typical_.text.find('.') != std::string_view::npos && !has_whole_heading_;
    }

    /// The first name may be missing, and the last one after a closing separator.
    bool names_all(const Line& line, std::size_t count) {
        return fields_of(line).size() == count && std::count(fields_.begin() + 1, fields_.end(), "") ==
                                                      (count > 2 && fields_.back().empty() ? 1 : 0);
    }

    /// Titles come before the header and units after it. numpy writes its header as a comment, and R leaves
    /// out the name of the first column.
    void choose_header(const std::vector<Line>& above, const std::optional<Line>& comment) {
        columns = fields_of(rows_.empty() ? above.back() : rows_.front()).size();
        const auto first_whole =
            separator_ == ' '
                ? above.end()
                : std::ranges::find_if(above, [this](const Line& line) { return names_all(line, columns); });
        std::optional<Line> header =
            above.empty() ? std::nullopt
                          : std::optional(first_whole != above.end() ? *first_whole : above.back());
        if (header && fields_of(*header).size() == 1 && columns > 2) { // only a title
            header.reset();
        }
        if (!header && comment && names_all(*comment, columns) && !has_number(fields_)) {
            header = comment;
        }
        for (const Line& line : above) {
            if ((!header || line.number != header->number) && notes.size() < 5) {
                notes.push_back(
                    fmt::format("{}, line {} was passed over, as a title or as units", source, line.number));
            }
        }
        reference_line_ = header ? header->number : rows_.front().number;
        if (header) {
            if (boost::locale::conv::utf_to_utf<char>(header->text) != header->text) {
                fail("{}, line {} is not UTF-8 text; save the table as CSV in UTF-8", source, header->number);
            }
            const bool row_names =
                fields_of(*header).size() + 1 == columns && rows_.front().text.starts_with('"');
            names.resize(row_names ? 1 : 0);
            std::ranges::transform(fields_of(*header), std::back_inserter(names), [](std::string_view field) {
                return boost::replace_all_copy(std::string(field), "\"\"", "\"");
            });
            columns = names.size();
        }
        if (columns > most_columns) {
            fail("{} has {} columns, and the limit is {}", source, columns, most_columns);
        }
    }

    double read_cell(const Line& line, std::size_t column, bool has_comma) {
        const std::string_view field = fields_[column];
        const std::optional<double> value = number_in(field);
        if (!value || !std::isfinite(*value)) {
            fail("{}, line {}, {}: {}", source, line.number, label(column),
                 field.empty()
                     ? "the cell is empty"
                     : fmt::format("\"{}\" is not a finite number",
                                   boost::locale::conv::utf_to_utf<char>(std::string(field.substr(0, 40)))));
        }
        if (const std::size_t comma = has_comma ? field.find(',') : field.size(); comma < field.size()) {
            comma_line_ = comma_line_ == 0 ? line.number : comma_line_;
            commas_are_decimal_ =
                commas_are_decimal_ || separator_ == ';' || field.size() - comma != 4 || std::abs(*value) < 1;
        }
        has_point_ = has_point_ || field.find('.') != std::string_view::npos;
        return *value;
    }

    Lines lines_;
    Line typical_;
    std::deque<Line> rows_; ///< the first ones, which have been read ahead
    std::vector<std::vector<std::optional<double>>> previewed_;
    Fields fields_;
    std::vector<double> numbers_;
    char separator_ = ',';
    std::size_t reference_line_ = 0; ///< the header, or else the first row
    bool has_whole_heading_ = false;
    std::size_t comma_line_ = 0;
    bool has_point_ = false;
    bool commas_are_decimal_ = false;
};

} // namespace

std::unique_ptr<Table> open_delimited(std::unique_ptr<std::istream> stream, std::string source) {
    return std::make_unique<Delimited>(std::move(stream), std::move(source));
}

} // namespace eintrain::cli
