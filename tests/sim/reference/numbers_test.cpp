// Files of numbers, as people save them.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include "sim/reference/numbers/numbers_file.hpp"

using namespace warpchalk;
using namespace warpchalk::reference;
using namespace std::string_literals;

namespace {

// "1 2 3", in the first reading that has so many.
std::string read_as(const std::string& bytes, std::size_t count) {
    for (const Numbers& reading : read_numbers_file(bytes, "file")) {
        std::vector<std::string> texts;
        texts.reserve(reading.size());
        for (std::size_t at = 0; at < reading.size(); ++at) texts.push_back(reading.text(at));
        if (texts.size() == count) return fmt::to_string(fmt::join(texts, " "));
    }
    return "no such reading";
}

std::string npy(std::string_view type, std::string_view shape, const std::string& data, bool fortran = false) {
    const std::string header =
        fmt::format("{{'descr': {}, 'fortran_order': {}, 'shape': {}, }}  \n", type, fortran ? "True" : "False", shape);
    return std::string(npy_signature) + "\1\0"s + static_cast<char>(header.size()) + '\0' + header + data;
}

}  // namespace

TEST_CASE("text gives the same numbers however it was saved", "[reference]") {
    const std::string text = GENERATE(
        as<std::string>{}, "1.5 -2 3 40", "1.5\n-2\n3\n40\n\n", "1.5,-2,\r\n3,40,\r\n",
        "\xef\xbb\xbf\"1.5\"\t-2\r3\t+40",
        "\xff\xfe"
        "1\0.\0005\0 \0-\0002\0 \0003\0 \0004\0000\0"s,
        "# saved by NumPy\n1.500e+00 -2.000e+00\n3.000e+00 4.000E+01\n", "[[ 1.5 -2. ]\n [ 3.  40. ]]",
        "array([[1.5, -2. ],\n [3. , 40. ]], dtype=float32)",
        "tensor([1.5000, -2.0000, 3.0000, 40.0000], device='cuda:0')", "{1.5f, -2.f, 3.0f, 40.0f};",
        "x,y\n1.5,-2\n3,40\n", ",0,1\n0,1.5,-2\n1,3,40\n", "1,5;−2\n3;40\n", "1,5\n-2,0\n3,0\n40,0\n",
        "2 2\n1.5 -2\n3 40\n", "4\n1.5\n-2\n3\n40", "Matrix C (2 x 2):\nC[0] = 1.5\nC[1] = -2\nC[2] = 3\nC[3] = 40\n");
    CAPTURE(text);
    CHECK(read_as(text, 4) == "1.5 -2 3 40");
}

TEST_CASE("text keeps large integers, odd numbers, its rows and its rounding", "[reference]") {
    CHECK(read_as("18446744073709551615 9007199254740993", 2) == "18446744073709551615 9007199254740993");
    CHECK(read_as("-9007199254740993 1", 2) == "-9007199254740993 1");
    CHECK(read_as("NaN -inf Infinity -nan(ind) True", 5) == "nan -inf inf nan 1");
    CHECK(read_as("3\n1\n2\n3", 4) == "3 1 2 3");
    const Numbers table = read_numbers_file("0.25 1.00 2.50\n3.00 4.00 5.00", "file").front();
    CHECK(table.row == 3);
    CHECK(table.rounding == 0.005);
    CHECK(read_numbers_file("0.25 1.0 2.5", "file").front().rounding == 0);
}

TEST_CASE("a .npy file is read in any type, order and byte order", "[reference]") {
    CHECK(read_as(npy("'<f4'", "(2,)", "\0\0\xc0\x3f\0\0\0\xc0"s), 2) == "1.5 -2");
    CHECK(read_as(npy("'>f4'", "(2,)", "\x3f\xc0\0\0\xc0\0\0\0"s), 2) == "1.5 -2");
    CHECK(read_as(npy("'<c8'", "()", "\0\0\xc0\x3f\0\0\0\xc0"s), 2) == "1.5 -2");
    CHECK(read_as(npy("'<f2'", "(1, 1)", "\0\x3e"s), 1) == "1.5");
    CHECK(read_as(npy("'|i1'", "(2, 3)", "\1\4\2\5\3\xfa", true), 6) == "1 2 3 4 5 -6");
    CHECK(read_numbers_file(npy("'|b1'", "(2L, 3L)", "\1\0\1\0\1\0"s), "file").front().row == 3);
}

TEST_CASE("what is no file of numbers is refused with its reason", "[reference]") {
    const auto [bytes, reason] = GENERATE(table<std::string, std::string>({
        {"", "it has none"},
        {"1 2\n3 four\n", "line 2 has \"four\""},
        {"[1 2 ... 9]", "numbers that were left out"},
        {"PK\3\4rest", "it is an archive"},
        {"\0\0\x80\x3f\0\0\0\x40"s, "neither a .npy file nor text"},
        {npy("'<f4'", "(3,)", "12345678"), "it is cut short"},
        {npy("'<f4'", "(4294967296, 4294967296)", ""), "it is cut short"},
        {npy("'|O'", "(1,)", "12345678"), "not plain numbers"},
        {npy("[('x', '<f4')]", "(1,)", "1234"), "not plain numbers"},
        {npy("'<f4'", "(0,)", ""), "it is empty"},
        {std::string(npy_signature), "it is cut short"},
    }));
    CHECK_THROWS_WITH(read_numbers_file(bytes, "file"), Catch::Matchers::ContainsSubstring(reason));
}

TEST_CASE("a name may say that it is a reference", "[reference]") {
    for (const char* name : {"ref", "h_ref", "href", "refC", "C_gold2", "expectedSum", "m.reference"})
        CHECK(hint_in_name(name) == NameHint::reference);
    for (const char* name : {"c_cpu", "hostCPUResult", "serialSum"}) CHECK(hint_in_name(name) == NameHint::host);
    for (const char* name : {"prefix", "h_out", "checksum", ""}) CHECK(hint_in_name(name) == NameHint::none);
}
