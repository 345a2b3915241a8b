// Trains in files. tests/numpy checks that numpy reads and writes them.
#include "support.hpp"

#include <fstream>

using namespace eintrain;
using namespace testing;

TEMPLATE_TEST_CASE("a saved train comes back to the bit", "", Dense, BlockSparse, SparseQc, OmegaOrthogonal) {
    const std::filesystem::path path = "saved_train.npz";
    for (std::uint64_t seed = 0; seed < 20; ++seed) {
        CAPTURE(seed);
        std::mt19937_64 engine(seed);
        auto train = any_train<TestType>(random_dimensions(engine), engine);
        if (seed % 2 == 0) {
            train.move_centre(train.order() / 2);
        }
        save_train(train, path);
        const auto loaded = load_train<Train<TestType>>(path);
        CHECK(loaded.ranks() == train.ranks());
        CHECK(distance(plain_entries(loaded), plain_entries(train)) == 0);
        CHECK(distance(plain_entries(load_train(path)), plain_entries(train)) == 0);
        if constexpr (std::is_same_v<TestType, BlockSparse>) {
            CHECK((loaded.format() == train.format() && loaded.bonds() == train.bonds()));
        } else if constexpr (!std::is_same_v<TestType, Dense>) {
            CHECK(distance(loaded.format().omega[0], train.format().omega[0]) == 0);
        }
    }
    std::filesystem::remove(path);
}

TEST_CASE("a train's file that is damaged, or lacks the format's arrays, is refused with the cause") {
    const std::filesystem::path path = "damaged_train.npz";
    save_train(random_train({3, 3}, {2}, 1), path);
    CHECK_THROWS_WITH(load_train<SparseTrain>(path), says("no array omega_0"));
    std::fstream(path, std::ios::in | std::ios::out | std::ios::binary).seekp(150) << "other";
    CHECK_THROWS_WITH(load_train(path), says("damaged"));
    std::filesystem::resize_file(path, 200);
    CHECK_THROWS_WITH(load_train(path), says("cut short"));
    std::filesystem::remove(path);
    CHECK_THROWS_WITH(load_train(path), says("cannot open"));
}
