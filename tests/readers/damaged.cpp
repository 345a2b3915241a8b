// The corpus, which holds what fuzzing has found, and seeded damage to it.
#include "../support.hpp"
#include "any_bytes.hpp"

#include <fstream>

TEST_CASE("damaged tables, models and subscripts are read or refused") {
    std::vector<std::filesystem::path> paths;
    std::ranges::copy(std::filesystem::directory_iterator(EINTRAIN_TESTS "/readers/corpus"),
                      std::back_inserter(paths));
    std::ranges::sort(paths);
    std::mt19937_64 engine(0);
    std::size_t taken = 0;
    std::size_t refused = 0;
    for (const std::filesystem::path& path : paths) {
        std::ostringstream whole;
        whole << std::ifstream(path, std::ios::binary).rdbuf();
        for (int round = 0; round < 40; ++round) {
            std::string bytes = whole.str();
            for (int edit = 0; edit < round % 4 && !bytes.empty(); ++edit) {
                constexpr std::string_view telling = "0199-.,;\"\n\t #e[]{}>";
                bytes.replace(engine() % bytes.size(), engine() % 3, engine() % 3,
                              telling[engine() % telling.size()]);
            }
            CAPTURE(path, round);
            int readers = 0;
            CHECK_NOTHROW(readers = testing::read_as_anything(bytes));
            ++(readers > 0 ? taken : refused);
        }
    }
    CHECK(taken > 50);
    CHECK(refused > 50);
}
