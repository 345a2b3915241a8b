// One table, as people and programs save it.
#include "../support.hpp"
#include "any_bytes.hpp"

using namespace eintrain;
using namespace testing;

namespace {

const Tensor<double, 2> clean = xt::xtensor<double, 2>{{1.5, -2, 300}, {0.25, 5, 6.125}};

std::string npy(const std::string& type, const std::string& rest, const std::string& bytes) {
    return fmt::format("\x93NUMPY\x01{0}v{0}{1:117}\n{2}", '\0',
                       fmt::format("{{'descr': '{}', 'fortran_order': {}, }}", type, rest), bytes);
}

} // namespace

TEST_CASE("every form of text gives the same numbers and names") {
    for (const char* text :
         {"a,b,c\n1.5,-2,300\n0.25,5,6.125", "a;b;c\r\n1,5;-2;300\r\n0,25;5;6,125\r\n;;\r\n",
          "a\tb\tc\r1.5\t-2\t300\r0.25\t5\t6.125\r",
          "\xEF\xBB\xBF\"a\",\"b\",\"c\"\n\"1,5\",\"-2\",\"300\"\n\"0,25\",\"5\",\"6,125\"\n",
          "   a    b   c\n  1.5D+00 -2.0d0 +3.0E+02\n  .25 \t5. 6.125\n", "a b c\n1,5 -2 300\n0,25 5 6,125\n",
          "Run 3, of May\n\n# note\n a , b , c \nm,K,s\n1.5, -2, 300\n\n# note\n0.25, 5, 6.125\n",
          "sep=;\na;b;c\n1.5;-2;300\n0.25;5;6.125\n", "# a b c\n1.5 -2 300\n0.25 5 6.125\n",
          "\"a\n\",b,c\n1.5,-2,300\n0.25,5,6.125\n"}) {
        CAPTURE(text);
        const auto table = table_of(text);
        CHECK(table->names == std::vector<std::string>{"a", "b", "c"});
        CHECK(distance(numbers_of(*table), clean) == 0);
    }
}

TEST_CASE("row names, numbered columns and missing headers") {
    const auto from_r = table_of("\"a\" \"b\" \"c\"\n\"one\" 1.5 -2 300\n\"two\" 0.25 5 6.125\n");
    CHECK(distance(from_r->read_all(from_r->columns_of("A..c")), clean) == 0);
    CHECK(table_of(",0,1\n0,1.5,2\n1,2.5,3\n")->names.size() == 3);
    CHECK(table_of("x,0.1,0.2\n1,2,3\n4,5,6\n")->names.back() == "0.2");
    const auto titled = table_of("Results\n1.5,-2,300\n0.25,5,6.125\n");
    CHECK(distance(numbers_of(*titled), clean) == 0);
    CHECK(titled->notes.size() == 1);
    CHECK(table_of("a,b\nNA,NA\n1,2\n")->notes.size() == 1); // passed over, but not in silence
}

TEST_CASE("an ambiguous or bad cell is named") {
    const std::pair<const char*, const char*> cases[] = {
        {"a,b\n1,2\n3,x\n", "line 3, column 2 (\"b\"): \"x\""},
        {"a,b\nfailed,2\n3,4\n", "line 2, column 1"},
        {"NA,2\n3,4\n", "line 1, column 1"},
        {"a,b\n1,2\n3,\n", "the cell is empty"},
        {"a,b\n1,2\n3,4,5\n6,7\n", "line 3: there are 3 fields"},
        {"a\tb\n1,250\t2\n3,500\t4\n", "group thousands"},
        {"a;b\n1,250;2.5\n", "line 2: a comma in a number"},
        {"a,b\n1,1e999\n", "not a finite number"},
        {"a,b\n1,\"2\n", "never closed"},
        {"\xB5,b\n1,2\n", "not UTF-8"},
        {"\n# nothing\n", "is empty"}};
    for (const auto& [text, message] : cases) {
        CHECK_THROWS_WITH(numbers_of(*table_of(text)), says(message));
    }
    CHECK_THROWS_WITH(table_of(std::string(5'000'000, '1')), says("past the limit"));
}

TEST_CASE("a long table comes in blocks") {
    std::string text = "x;y\n";
    for (int row = 0; row < 2500; ++row) {
        text += fmt::format("{},5;text\n", row);
    }
    const auto table = table_of(text);
    CHECK(table->read({0}, 1200).extent(0) == 1200);
    CHECK(table->read({0}, 2000).data()[1299] == 2499.5);
    CHECK(table->read({0}, 10).extent(0) == 0);
}

TEST_CASE("a long .npy file that is stored by columns comes in blocks") {
    std::string bytes(5000, '\0');
    std::ranges::generate(bytes, [place = 0]() mutable { return static_cast<char>(place++ % 101); });
    const auto table = table_of(npy("|i1", "True, 'shape': (2500, 2)", bytes));
    const Tensor<double, 2> numbers = numbers_of(*table);
    REQUIRE(numbers.extent(0) == 2500);
    CHECK(numbers.array()(1700, 0) == 1700 % 101);
    CHECK(numbers.array()(2499, 1) == 4999 % 101);
}

TEST_CASE(".npy files of either order, either endianness and any usual type") {
    using namespace std::string_literals;
    const Tensor<double, 2> expected = xt::xtensor<double, 2>{{1, 2, 3}, {4, 5, -6}};
    for (const std::string& bytes : {npy("|i1", "False, 'shape': (2, 3)", "\1\2\3\4\5\xFA"),
                                     npy("|i1", "True, 'shape': (2, 3)", "\1\4\2\5\3\xFA"),
                                     npy(">i2", "False, 'shape': (2, 3)", "\0\1\0\2\0\3\0\4\0\5\xFF\xFA"s)}) {
        CHECK(distance(numbers_of(*table_of(bytes)), expected) == 0);
    }
    CHECK(numbers_of(*table_of(npy(">f4", "False, 'shape': (1,)", "\x3F\xC0\0\0"s))).data()[0] == 1.5);
    CHECK_THROWS_WITH(table_of(npy("<c16", "False, 'shape': (1, 1)", "")), says("<c16"));
    CHECK_THROWS_WITH(table_of(npy("<f8", "False, 'shape': (99999999999, 9)", "")), says("cut short"));
    CHECK_THROWS_WITH(table_of(npy("<f8", "False, 'shape': (1, 9999999999)", "")), says("columns"));
}
