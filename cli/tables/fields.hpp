// Text as lines, fields and numbers.
#pragma once

#include <istream>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace eintrain::cli {

struct Line {
    std::size_t number = 0;
    std::string text;
};

/// The lines of a stream that hold more than separators. A quoted field may go on over several.
class Lines {
public:
    Lines(std::unique_ptr<std::istream> stream, std::string source);

    /// False at the end.
    bool next(Line& line);

private:
    bool append_line(std::string& text);
    bool refill();

    std::unique_ptr<std::istream> stream_;
    std::string source_;
    std::string buffer_;
    std::string_view rest_;
    std::size_t count_ = 0;
    char newline_ = '\n';
};

using Fields = std::vector<std::string_view>;

/// Fields without their quotes and outer blanks. The separator ' ' stands for any run of blanks and tabs.
void split(std::string_view line, char separator, Fields& fields);

/// Takes a leading plus, a decimal comma and Fortran's exponent too.
std::optional<double> number_in(std::string_view field);

} // namespace eintrain::cli
