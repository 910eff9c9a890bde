// What a scenario can say, checked by what its kernels then see.
#include <algorithm>
#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include "scenarios/course/catalogue.hpp"
#include "scenarios/course/predictions.hpp"
#include "scenarios/markdown/document.hpp"
#include "scenarios/scenario/launch/record.hpp"
#include "scenarios/scenario/load/read_scenario.hpp"
#include "scenarios/scenario/preview.hpp"
#include "sim/device/simulation.hpp"
#include "tests/support/support.hpp"

using namespace warpchalk;
using Catch::Matchers::ContainsSubstring;
using testing::final_values;
using testing::record_inline;

namespace {

template <typename T>
std::vector<T> contents_of(const std::string& buffer_keys, const std::vector<std::string>& assignments = {}) {
    const std::string toml = R"(
        knob = [{name = "n", default = 3}, {name = "picks", default = [7, 2]}, {name = "half", default = 0.5}]
        launch = {kernel = "k", grid = 1, block = 1}
        [[buffer]]
        name = "x"
    )" + buffer_keys;
    return final_values<T>(record_inline("__global__ void k() {}", toml, {}, assignments), "x");
}

constexpr const char* all_knob_kinds = R"(
    launch = {kernel = "k", grid = 1, block = 1}
    knob = [{name = "stride", default = 2, range = [0, 32], limits = [0, 99]}, {name = "gain", default = 0.5},
            {name = "check", default = true}, {name = "version", default = "plain", choices = ["plain", "tiled"]},
            {name = "picks", default = [1, 2], limits = [0, 31]}])";

}  // namespace

TEST_CASE("expressions follow C") {
    const auto [expression, value] = GENERATE(table<std::string, double>({
        {"1 + 2 * 3 - 4", 3},
        {"10 - 3 - 2", 5},
        {"-7 / 2", -3},
        {"-7 % 3", -1},
        {"7 / 2.0f", 3.5},
        {"1e2 + .5", 100.5},
        {"010--n + (half) * 0", 13},
        {"n < 4 > (0)", 1},
        {std::string(200, '(') + "1" + std::string(200, ')'), 1},
        {"1 << n | 0x10", 24},
        {"~0 & 6 ^ 3", 5},
        {"n > 2 == !0", 1},
        {"n != 3 && 1 / 0", 0},
        {"true || 1 / 0", 1},
        {"n < 3 ? 1 : n <= 3 ? 2 : 3", 2},
        {"ceil_div(10, 4) + ceil_div(8, 4)", 5},
        {"min(n, 2) + max(1, half, -4)", 3},
        {"abs(-n) * floor(2.7) + sqrt(16)", 10},
        {"picks[1] + len(picks) + sum(picks) + max(picks)", 20},
    }));
    CAPTURE(expression);
    CHECK(contents_of<double>("type = 'double'\nsize = 1\nfill = '" + expression + "'") == std::vector{value});
}

TEST_CASE("buffers are filled as the file says") {
    const auto [keys, values] = GENERATE(table<std::string, std::vector<int>>({
        {"size = 'n'\nfill = 0", {0, 0, 0}},
        {"size = 'n'\nfill = -4", {-4, -4, -4}},
        {"fill = [5, 'n']", {5, 3}},
        {"size = 5\nfill = [1, 2]", {1, 2, 1, 2, 1}},
        {"size = 'n'\nfill = [1, 2, 3, 4]", {1, 2, 3}},
        {"fill = 'picks'", {7, 2}},
        {"size = [2, 'n']\nfill = 'row * 100 + col * 10 + i'", {0, 11, 22, 103, 114, 125}},
        {"size = [2, 3]\nfill = [[1, 2], [3, 4]]", {1, 2, 1, 3, 4, 3}},
        {"size = [2, 1, 2]\nfill = 'layer'", {0, 0, 1, 1}},
    }));
    CAPTURE(keys);
    CHECK(contents_of<int>("type = 'int'\n" + keys) == values);
}

TEST_CASE("elements may be vectors or narrow") {
    CHECK(contents_of<float>("type = 'float2'\nfill = [[1, 2], {y = 'half'}, 3]") ==
          std::vector<float>{1, 2, 0, 0.5, 3, 3});
    CHECK(contents_of<u16>("type = 'half'\nfill = [1, -2.5]") == std::vector<u16>{0x3c00, 0xc100});
    CHECK(contents_of<u16>("type = '__nv_bfloat16'\nfill = [1]") == std::vector<u16>{0x3f80});
    CHECK(contents_of<u8>("type = 'uint8_t'\nfill = 'picks'", {"picks=255, 0 9"}) == std::vector<u8>{255, 0, 9});
}

TEST_CASE("random fills are seeded") {
    const std::string dice = "type = 'int'\nsize = 200\nfill = 'random(1, 6)'\n";
    const std::vector<int> thrown = contents_of<int>(dice);
    CHECK(thrown == contents_of<int>(dice));
    CHECK(thrown != contents_of<int>(dice + "seed = 5"));
    CHECK(std::ranges::min(thrown) == 1);
    CHECK(std::ranges::max(thrown) == 6);

    const std::vector<int> shuffled = contents_of<int>("type = 'int'\nsize = 32\nfill = 'permutation()'");
    CHECK_FALSE(std::ranges::is_sorted(shuffled));
    CHECK(std::ranges::is_permutation(shuffled, contents_of<int>("type = 'int'\nsize = 32\nfill = 'i'")));
}

TEST_CASE("structs, variables and pointers reach the kernel in both builds") {
    const Recording recording = record_inline(R"(
        struct Particle { char tag; double mass; float v[2]; };
        struct View { int width; const float* cells; };
        __constant__ float weights[2][2];
        __device__ int2 corner;
        __global__ void k(const Particle* p, bool flag, View view, float, float* out, int* none) {
            out[0] = p[1].tag + p[1].mass + p[1].v[1];
            out[1] = view.cells[view.width] + flag;
            out[2] = weights[1][0] + corner.y + (none == nullptr);
        })",
                                              R"(
        buffer = [{name = "p", size = 2, fill = {tag = "i", mass = "i * 0.5", v = [10, 20]}},
                  {name = "spare", type = "Particle", size = 1},
                  {name = "cells", type = "float", size = 8, fill = "i * i"}, {name = "out", size = 4, fill = 0}]
        variable = [{name = "weights", fill = [[1, 2], [3, 4]]}, {name = "corner", fill = [50, 60]}]
        launch = {kernel = "k", grid = 1, block = 1, args = ["p", true, [2, "cells + 1"], 0, "out + 1", 0]})",
                                              {.build = GENERATE(Build::as_written, Build::optimised)});
    CHECK(final_values<float>(recording, "out") == std::vector<float>{0, 21.5, 10, 64});
    CHECK(testing::final_bytes(recording, "spare").size() == 24);
}

TEST_CASE("knobs choose macros, templates, kernels and launches") {
    const Scenario scenario = parse_scenario(R"(
        knob = [{name = "tile", default = 4, choices = [4, 8], macro = "T"}, {name = "twice", default = false},
                {name = "op", default = "add", choices = ["add", "multiply"]}]
        buffer = {name = "x", fill = [3]}
        launch = [{kernel = "{op}<{tile + 1}>", grid = [1, 1], block = [1, 1, 1], shared = "tile * 4", args = ["x"]},
                  {kernel = "add<0>", grid = 1, block = 1, shared = 32, args = ["x"], when = "twice && op == 'add'"}])",
                                             R"(
        extern __shared__ int s[];
        template <int N> __global__ void add(int* x) { s[T - 1] = N + T; *x += s[T - 1]; }
        template <int N> __global__ void multiply(int* x) { *x *= N; })");
    const auto [assignments, result] = GENERATE(table<std::vector<std::string>, int>(
        {{{"tile=4"}, 12}, {{"tile=8"}, 20}, {{"twice=on"}, 16}, {{"op=multiply", "twice=on"}, 15}}));
    CHECK(final_values<int>(record(scenario, knob_values(scenario.knobs, assignments), {}), "x") ==
          std::vector{result});
    CHECK(launch_lines(scenario, {}) == std::vector<std::string>{"add<5><<<dim3(1, 1), dim3(1, 1, 1), 16>>>(x);"});
}

TEST_CASE("knobs are set from the command line") {
    const Scenario scenario = parse_scenario(all_knob_kinds, "");
    const std::vector<std::string> assignments{"stride=64", "gain=-2", "check=no", "version=tiled", "picks=7,2 11"};
    CHECK(knob_values(scenario.knobs, assignments) == KnobValues{{"stride", s64{64}},
                                                                 {"gain", -2.0},
                                                                 {"check", false},
                                                                 {"version", std::string("tiled")},
                                                                 {"picks", std::vector<s64>{7, 2, 11}}});
    for (const Knob& knob : scenario.knobs) CHECK(parse_knob_value(knob, knob_text(knob.initial)) == knob.initial);
}

TEST_CASE("a wrong setting says what the knob takes") {
    const auto [assignment, words] = GENERATE(table<std::string, std::string>({
        {"strdie=1", "Did you mean 'stride'?"},
        {"stride", "KNOB=VALUE"},
        {"stride=", "a whole number from 0 to 99"},
        {"stride=100", "a whole number from 0 to 99"},
        {"stride=1.5", "a whole number"},
        {"gain=nan", "a number"},
        {"check=maybe", "true or false"},
        {"version=tild", "Did you mean 'tiled'?"},
        {"picks=1 32", "each from 0 to 31"},
    }));
    CHECK_THROWS_WITH(knob_values(parse_scenario(all_knob_kinds, "").knobs, std::vector{assignment}),
                      ContainsSubstring(words));
}

TEST_CASE("a page starts from the defaults, and its prediction from the page") {
    const Scenario scenario = parse_scenario(std::string(all_knob_kinds) + R"(
        [[page]]
        title = "First"
        text = "one\n  two\n\nthree\n"
        set = {stride = 8, gain = 1}
        view = "memory"
        step = -2
        predict = {question = "?", choices = ["a", "b"], answer = "b", set = {check = false}, machine = "wave64"}
        [[page]]
        title = "Second"
        text = "")",
                                             "");
    const Page& first = scenario.pages.at(0);
    CHECK(markdown::plain_text(markdown::read_markdown(first.text, markdown::Form::page, {})) == "one two\nthree");
    CHECK(first.setup.step_number(10) == 9);
    CHECK(first.setup.settings == Settings{.schedule = Schedule::round_robin});
    const Prediction& prediction = first.prediction.value();
    CHECK(prediction.setup.knobs ==
          knob_values(scenario.knobs, std::vector<std::string>{"stride=8", "gain=1", "check=0"}));
    CHECK(prediction.setup.settings.machine == "wave64");
    CHECK(mark(prediction, work_out(scenario, prediction, record), "b") == Verdict::right);
    CHECK(mark(prediction, work_out(scenario, prediction, record), "a") == Verdict::wrong);
    CHECK(scenario.pages.at(1).setup.knobs == scenario.setup.knobs);
}

TEST_CASE("guesses are read as people type them") {
    using Kind = Prediction::Kind;
    const auto [kind, values, guess, verdict] = GENERATE(table<Kind, std::vector<f64>, std::string, Verdict>({
        {Kind::number, {1024}, " 1,024 ", Verdict::right},
        {Kind::number, {12.5}, "12.5%", Verdict::right},
        {Kind::number, {1000000}, "1000001", Verdict::wrong},
        {Kind::number, {4}, "four", Verdict::unreadable},
        {Kind::number, {4}, "", Verdict::unreadable},
        {Kind::array, {5, 11.4F}, "[[5], [11.4]]", Verdict::right},
        {Kind::array, {1, 2}, "1", Verdict::wrong},
        {Kind::array, {1, 2}, "2 1", Verdict::wrong},
    }));
    CAPTURE(guess);
    CHECK(mark({.kind = kind}, {values}, guess) == verdict);
}

TEST_CASE("a teacher's own folder runs, however its files were saved") {
    const testing::TemporaryFolder folder;
    folder.write("it's ü/step.h", "// caf\xe9\r\nstruct Step { int by; };\r\n");
    folder.write("it's ü/kernel.cu",
                 "\xef\xbb\xbf#include \"step.h\"\r\n__global__ void k(Step* s) {\r\n"
                 "  s[threadIdx.y].by *= BY;\r\n}");
    folder.write("it's ü/scenario.toml", R"(
        order = 2
        buffer = {name = "steps", size = [3, 1], fill = "i"}
        launch = {kernel = "k", grid = 1, block = [1, 4], args = ["steps"]}
        page = {title = "", text = "", predict = {question = "", array = "steps"}})");
    folder.write("z/scenario.toml",
                 "order = 1\nsource = \"../it's ü/kernel.cu\"\nlaunch = {kernel = 'k', grid = 1, block = 1}");

    const std::vector<Lesson> course = lessons(folder.path());
    REQUIRE(course.size() == 2);
    CHECK(course[1].name == "it's ü");
    Scenario scenario = load_scenario(course[1].folder + "/");
    CHECK(buffer_shape(scenario, {}, "steps") == std::vector<u64>{3, 1});
    const Report report = simulate(record(scenario, {}, {}, {.defines = {"BY=5"}}));
    REQUIRE(report.has_errors());
    CHECK(report.findings.front().where.file == "kernel.cu");
    CHECK(report.findings.front().where.line == 3);

    scenario.source.text.insert(0, "#define BY 7\n");
    CHECK(work_out(scenario, scenario.pages.at(0).prediction.value(), record).text == "0 7 14");
}
