#include "output.hpp"

#include <boost/algorithm/string/replace.hpp>
#include <fmt/compile.h>
#include <fmt/ranges.h>

#include <unistd.h>

namespace eintrain::cli {

using namespace std::chrono_literals;

void write_output(std::string_view text) {
    if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() || std::fflush(stdout) != 0) {
        detail::fail("cannot write to standard output: {}", std::generic_category().message(errno));
    }
}

void write_header(const std::vector<std::string>& names) {
    std::vector<std::string> fields = names;
    for (std::string& field : fields) {
        if (field.find_first_of("=+-@\t\r") == 0) {
            field.insert(0, "'");
        }
        if (field.find_first_of(",;\"\t\r\n") != std::string::npos || field.starts_with('#')) {
            field = '"' + boost::replace_all_copy(field, "\"", "\"\"") + '"';
        }
    }
    write_output(fmt::format("{}\n", fmt::join(fields, ",")));
}

void write_rows(const Tensor<double, 2>& rows) {
    constexpr std::size_t longest_number = 26;
    constexpr std::size_t numbers_at_once = 4096;
    std::string text(numbers_at_once * longest_number, '\0');
    for (std::size_t place = 0; place < rows.size();) {
        char* next = text.data();
        for (const std::size_t end = std::min(rows.size(), place + numbers_at_once); place < end;) {
            next = fmt::format_to(next, FMT_COMPILE("{}"), rows.data()[place++]);
            *next++ = place % rows.extent(1) == 0 ? '\n' : ',';
        }
        write_output({text.data(), next});
    }
}

void write_note(std::string text) {
    std::ranges::replace_if(
        text, [](unsigned char c) { return c < ' '; }, ' ');
    std::fputs(("eintrain: " + text + "\n").c_str(), stderr);
}

void check_destination(const std::filesystem::path& result, const std::filesystem::path& source) {
    std::error_code error;
    if (std::filesystem::equivalent(result, source, error)) {
        detail::fail("the result would overwrite {}, which it is made from", source.string());
    }
    if (std::filesystem::is_directory(result, error) ||
        !std::filesystem::is_directory(std::filesystem::absolute(result).parent_path(), error)) {
        detail::fail("cannot write {}: it is a folder, or its folder does not exist", result.string());
    }
}

ProgressLine::ProgressLine() : due_(isatty(STDERR_FILENO) != 0 ? start_ + 1s : Clock::time_point::max()) {}

ProgressLine::~ProgressLine() {
    std::fputs(shown_ ? "\r\x1b[K" : "", stderr);
}

void ProgressLine::show(std::string_view text) {
    if (const auto now = Clock::now(); now >= due_) {
        std::fputs(
            fmt::format("\r\x1b[K{:.0f} s: {}", std::chrono::duration<double>(now - start_).count(), text)
                .c_str(),
            stderr);
        shown_ = true;
        due_ = now + 100ms;
    }
}

} // namespace eintrain::cli
