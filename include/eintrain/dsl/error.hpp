#pragma once

#include <fmt/core.h>
#if FMT_VERSION >= 100000 // from 11 on, `format` is not in that header
#include <fmt/format.h>
#endif

#include <stdexcept>
#include <string>

namespace eintrain {

/// Every run-time failure of the library. The message names the cause.
class Error : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

namespace detail {

[[noreturn]] void throw_error(fmt::string_view format, fmt::format_args arguments);

/// Throws an `Error` with a formatted message.
template <class... Args>
[[noreturn, gnu::cold, gnu::noinline]] void fail(fmt::format_string<const Args&...> format,
                                                 const Args&... arguments) {
#if FMT_VERSION >= 100000
    throw_error(format.get(), fmt::make_format_args(arguments...));
#else
    throw_error(format, fmt::make_format_args(arguments...));
#endif
}

} // namespace detail
} // namespace eintrain
