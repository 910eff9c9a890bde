// Each mistake in a scenario is reported with its file, its line and what was expected.
#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include "scenarios/course/predictions.hpp"
#include "scenarios/scenario/launch/record.hpp"
#include "scenarios/scenario/load/read_scenario.hpp"
#include "sim/device/simulation.hpp"
#include "tests/support/support.hpp"

using namespace warpchalk;
using Catch::Matchers::ContainsSubstring;
using Catch::Matchers::StartsWith;

namespace {

constexpr const char* copy_kernel = R"(struct Pair { float a; int b; };
__constant__ Pair pairs[2];
__global__ void copy(const float* x, float* y, int n) {
    if (threadIdx.x < n) y[threadIdx.x] = x[threadIdx.x];
})";

constexpr const char* copy_scenario = R"toml(title = "Copy"
[[knob]]
name = "n"
default = 4
[[buffer]]
name = "x"
size = "n"
fill = "i"
[[buffer]]
name = "y"
size = 4
[[variable]]
name = "pairs"
fill = { a = 1 }
[[launch]]
kernel = "copy"
grid = 1
block = 8
args = ["x", "y", "n"]
[[page]]
title = "Page"
text = "Text"
[page.predict]
question = "?"
number = "load(x).sectors"
)toml";

std::string copy_scenario_with(std::string_view from, std::string_view to) {
    std::string text = copy_scenario;
    return text.replace(text.find(from), from.size(), to);
}

void run_all_of(const std::string& toml) {
    const Scenario scenario = parse_scenario(toml, copy_kernel);
    record(scenario, {}, {});
    work_out(scenario, scenario.pages.at(0).prediction.value(), record);
}

}  // namespace

TEST_CASE("a mistake in a scenario names its line and what was expected") {
    struct Row {
        std::string_view from, to;
        int line;
        std::string words;
    };
    const Row row = GENERATE(values<Row>({
        {"title", "titel", 1, "unknown key 'titel'. Did you mean 'title'?"},
        {"\"Copy\"", "3", 1, "'title' must be text in quotes, not 3"},
        {"\"Copy\"", "“Copy”", 1, "curly quote"},
        {"title = \"Copy\"", "machine = \"h200\"", 1, "h100"},
        {"title = \"Copy\"", "view = \"memroy\"", 1, "Did you mean 'memory'?"},
        {"[[launch]]", "[[lanch]]", 15, "Did you mean 'launch'?"},
        {"default = 4", "default = '18'", 4, "write default = 18 without quotes"},
        {"default = 4", "default = 'true'", 4, "write default = true without quotes"},
        {"default = 4", "default = 'm * 2'", 4, "It cannot be an expression"},
        {"name = \"n\"", "", 2, "this [[knob]] has no name. Add a line"},
        {"name = \"n\"", "name =", 3, "The value after '=' is missing."},
        {"name = \"n\"", "name", 3, "A line gives a key and its value"},
        {"[[knob]]", "", 3, "'name' belongs under a heading"},
        {"[[buffer]]", "", 6, "put its heading"},
        {"default = 4", "", 2, "needs the key 'default'"},
        {"default = 4", "default = 4\nrange = [5, 9]", 4, "within the range, 5 to 9"},
        {"default = 4", "default = 4\nrange = [9, 1]", 5, "the lesser first"},
        {"default = 4", "default = true\nrange = [0, 1]", 5, "has no 'range'"},
        {"default = 4", "default = 4\nchoices = [8, 16]", 4, "'4' is no choice"},
        {"default = 4", "default = 4\nedit = {when = 4, replace = 'x[i]', with = ''}", 5, "is not there"},
        {"default = 4", "default = 4\nedit = {when = 4, replace = 'threadIdx', with = ''}", 5, "more often"},
        {"default = 4", "default = 4\nedit = {when = 4, replace = 'if', with = \"\\nif\"}", 5, "more lines"},
        {"name = \"y\"", "name = \"n\"", 10, "already"},
        {"name = \"y\"", "name = \"y y\"", 10, "a name as C has them"},
        {"size = \"n\"", "size = n", 7, "go in quotes"},
        {"size = \"n\"", "size = \"N + 1\"", 7, "unknown name 'N'. Did you mean 'n'?"},
        {"size = \"n\"", "size = \"n +\"", 7, "expected a name, a number or '(' at the end"},
        {"size = \"n\"", "size = \"n // 2\"", 7, "expected a name, a number or '(' before '/ 2'"},
        {"size = \"n\"", "size = \"8 / (n - 4)\"", 7, "division by zero"},
        {"size = \"n\"", "size = \"n - 5\"", 7, "0 or more, not -1"},
        {"size = \"n\"", "size = \"n / 8.0\"", 7, "expected a whole number, not 0.5"},
        {"size = \"n\"", "size = \"n << 62\"", 7, "does not fit"},
        {"size = \"n\"", "", 5, "needs the key 'size'"},
        {"size = \"n\"", "size = 4\ntype = \"flaot\"", 8, "Did you mean 'float'?"},
        {"size = \"n\"", "size = 4\ntype = \"int\"", 20, "but x is a buffer of int"},
        {"fill = \"i\"", "fill = \"sqr(i)\"", 8, "Did you mean 'sqrt'?"},
        {"fill = \"i\"", "fill = \"pow(i)\"", 8, "pow takes 2 arguments, not 1"},
        {"fill = \"i\"", "fill = [[1, 2]]", 8, "expected one value, not a list"},
        {"fill = \"i\"", "fill = []", 8, "one or more"},
        {"size = 4", "size = 2\nfill = [1, 2, 3]", 12, "has room for 2"},
        {"name = \"pairs\"", "name = \"pair\"", 12, "Did you mean 'pairs'?"},
        {"a = 1", "c = 1", 14, "Pair has no field 'c'. Expected 'a' or 'b'."},
        {"a = 1", "b = 0.5", 14, "b has type int: expected a whole number"},
        {"kernel = \"copy\"", "kernel = \"cpoy\"", 16, "Did you mean 'copy'?"},
        {"kernel = \"copy\"", "kernel = \"copy<{m}>\"", 16, "unknown name 'm'"},
        {"grid = 1", "grid = 0", 17, "a GPU would refuse"},
        {"block = 8", "block = [64, 32]", 18, "2,048 threads"},
        {"block = 8", "block = [1, 1, 1, 1]", 18, "a list of 1 to 3"},
        {"block = 8", "block = 8\nshared = 300000", 19, "shared memory"},
        {", \"n\"]", "]", 19, "copy(const float* x, float* y, int n) takes 3 arguments, but 'args' has 2"},
        {"\"n\"]", "\"y\"]", 19, "has type int: expected a whole number, not the buffer y"},
        {"\"n\"]", "3000000000]", 19, "to 2147483647, not 3000000000"},
        {"\"x\", \"y\"", "\"y\", \"y\"", 5, "x needs the key 'type'"},
        {"\"x\", \"y\", \"n\"", "\"x\", \"z\", 1", 19, "unknown name 'z'"},
        {"text = \"Text\"", "text = \"\"\nset = { m = 1 }", 23, "there is no knob 'm'"},
        {"text = \"Text\"", "text = \"\"\nset = { n = true }", 23, "takes a whole number"},
        {"\"load(x).sectors\"", "32", 25, "must come from the run"},
        {".sectors", ".sector", 25, "Did you mean 'sectors'?"},
        {".sectors", "", 25, "needs a field"},
        {".sectors", ".passes", 25, "only shared memory"},
        {"load(x)", "loads(xx)", 25, "there is no array 'xx'"},
        {"load(x)", "load(y)", 25, "no such access"},
        {"load(x)", "load(x, blok=1)", 25, "Did you mean 'block'?"},
        {"load(x).sectors", "y[4]", 25, "outside a list of 4"},
        {"number = \"load(x).sectors\"", "choices = ['a', 'b']\nanswer = 'c'", 26, "Expected 'a' or 'b'."},
    }));
    CAPTURE(row.to);
    CHECK_THROWS_WITH(
        run_all_of(copy_scenario_with(row.from, row.to)),
        StartsWith("scenario.toml:" + std::to_string(row.line) + ": error: ") && ContainsSubstring(row.words));
}

TEST_CASE("the scenario that those mistakes were made in has none") {
    CHECK_NOTHROW(run_all_of(copy_scenario));
}

TEST_CASE("limits and newer formats are refused as unsupported") {
    const auto [from, to] = GENERATE(table<std::string, std::string>({
        {"title = \"Copy\"", "format = 2\nfuture = 1"},
        {"size = 4", "size = 600000000"},
        {"size = 4", "size = [2000000000, 2000000000, 2000000000]"},
    }));
    CHECK_THROWS_AS(run_all_of(copy_scenario_with(from, to)), Unsupported);
}

TEST_CASE("a launch that a knob spoils is a finding") {
    const std::string setting = GENERATE("threads=1025", "threads=0", "threads=-1", "blocks=0");
    const Report report = simulate(testing::record_lesson("threads", {setting}));
    CHECK(report.launches.empty());
    REQUIRE(report.findings.size() == 1);
    const Finding& finding = report.findings.front();
    CHECK(finding.kind == FindingKind::invalid_launch);
    CHECK(find_source(report.sources, finding.where.file)->line(finding.where.line) == "[[launch]]");
}

TEST_CASE("an edit keeps the line of a compile error") {
    const Scenario scenario = parse_scenario(R"(
        knob = { name = "on", default = true, edit = { when = true, replace = "one;\ntwo;", with = ";" } }
        launch = { kernel = "k", grid = 1, block = 1 })",
                                             "__global__ void k() {\none;\ntwo;\nthree;\n}");
    CHECK_THROWS_WITH(record(scenario, {}, {}), StartsWith("kernel.cu(4): error"));
}

TEST_CASE("missing files are named") {
    const testing::TemporaryFolder folder;
    CHECK_THROWS_WITH(load_scenario(folder.path()), ContainsSubstring("scenario.toml: No such file"));
    folder.write("scenario.toml", copy_scenario);
    CHECK_THROWS_WITH(load_scenario(folder.path()), ContainsSubstring("kernel.cu: No such file"));
}
