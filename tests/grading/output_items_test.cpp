#include "scenarios/grading/program/output_items.hpp"

#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>

using namespace warpchalk;
using namespace warpchalk::grading;

TEST_CASE("a program's output is compared by its numbers and words", "[homework]") {
    struct Row {
        const char* right;
        const char* given;
        const char* complaint;
    };
    const Row row = GENERATE(values<Row>({
        {"1 2\n3\n", "  1\t2 3 \r\n\n", ""},
        {"y[0] = 2.500000", "y[0]=2.5", ""},
        {"sum: 1.000000e+03.", "sum: 1000.001.", ""},
        {"0.123456", "0.123457", ""},
        {"-0.000000 nan inf", "0 -nan inf", ""},
        {"Kernel TIME: 3 ms\n7", "7\ntime 0.4 s", ""},
        {"2.5", "2.6", R"(Line 1 of the output has "2.6", where it should have "2.5".)"},
        {"a\n1000000", "a\n1000001", R"(Line 2 of the output has "1000001", where it should have "1000000".)"},
        {"18446744073709551615", "18446744073709551614",
         R"(Line 1 of the output has "18446744073709551614", where it should have "18446744073709551615".)"},
        {"1e-9 2e-9", "0 0", R"(Line 1 of the output has "0", where it should have "1e-9". It is wrong in 2 places.)"},
        {"1.5", "nan", R"(Line 1 of the output has "nan", where it should have "1.5".)"},
        {"-4", "4", R"(Line 1 of the output has "4", where it should have "-4".)"},
        {"12", "1 2", R"(Line 1 of the output has "1", where it should have "12".)"},
        {"1 2", "1", R"(The output ends after "1", where "2" should come.)"},
        {"1", "", R"(The output is empty, where "1" should come.)"},
        {"1", "1\nPassed.", R"(Line 2 of the output has "Passed", where it should have ended.)"},
    }));
    CAPTURE(row.right, row.given);
    const ProgramRules rules{.ignored = {"time"}};
    const ProgramOutput output{standard_output_name};
    CHECK(OutputItems(rules, output, row.right).complaint({rules, output, row.given}, 1e-5) == row.complaint);
}

TEST_CASE("a binary file is compared by its type", "[homework]") {
    const auto complaint = [](const ProgramRules& rules, ProgramOutput::Type type, std::string_view right,
                              std::string_view given) {
        const ProgramOutput output{"out.bin", type};
        return OutputItems(rules, output, right).complaint({rules, output, given}, 1e-5);
    };
    using enum ProgramOutput::Type;
    CHECK(complaint({}, floats, "\x01\x01\x80\x3f", "\x02\x01\x80\x3f").empty());
    CHECK(complaint({}, bytes, "ab", "ac") == "Element 1 of out.bin has 99, where it should have 98.");
    CHECK(complaint({.absolute_tolerance = 1}, bytes, "ab", "ac").empty());
}
