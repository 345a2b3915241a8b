#include <eintrain/formats/file.hpp>

#include <fmt/format.h>

#include <cstdio>
#include <unistd.h>

namespace eintrain {

void detail::replace_file(const std::filesystem::path& path, std::string_view text) {
    namespace fs = std::filesystem;
    std::error_code error;
    const fs::file_status old = fs::status(path, error);
    const bool direct = fs::exists(old) && !fs::is_regular_file(old);
    const fs::path target = fs::is_regular_file(old) ? fs::canonical(path, error) : path;
    const fs::path draft = direct ? target : fs::path(fmt::format("{}.{}.part", target.string(), getpid()));
    std::FILE* file = std::fopen(draft.c_str(), "wb");
    if (file != nullptr && fs::is_regular_file(old)) {
        fs::permissions(draft, old.permissions(), error);
    }
    bool written = file != nullptr && std::fwrite(text.data(), 1, text.size(), file) == text.size() &&
                   std::fflush(file) == 0 && (direct || fsync(fileno(file)) == 0);
    written = file != nullptr && std::fclose(file) == 0 && written;
    if (!written || (!direct && std::rename(draft.c_str(), target.c_str()) != 0)) {
        const std::string cause = std::generic_category().message(errno);
        if (!direct) {
            fs::remove(draft, error);
        }
        fail("cannot write {}: {}", path.string(), cause);
    }
}

} // namespace eintrain
