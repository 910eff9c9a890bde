#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <nlohmann/json.hpp>

#include "sim/model/exit_status.hpp"
#include "sim/report/json_report.hpp"
#include "sim/report/progress_line.hpp"
#include "sim/report/text_report.hpp"
#include "sim/source/excerpt.hpp"

using namespace warpchalk;
using Catch::Matchers::ContainsSubstring;

namespace {

const Sources copy_sources{{"copy.cu", "/x/copy.cu",
                            "__global__ void copy(float* out, float* in) {\n"
                            "\tif (i < n) out[i] = in[2 * i];  // strided\n"
                            "    out[i] += s[i];\n"
                            "cudaMalloc(&out, n);\n"
                            "run();\n"}};

Finding overrun_finding() {
    return {.where = {"copy.cu", 2, 13},
            .message = "Thread 3 wrote out[9].",
            .details = {"So did 2 others."},
            .advice = "Check i.",
            .related = {{{"copy.cu", 4}, "out was allocated here."}},
            .callers = {{"copy.cu", 5}},
            .kernel = "copy",
            .step = StepName{.launch = 1},
            .thread = ThreadId{2, 3},
            .thread_count = 3,
            .threads = {{19, 21}}};
}

Report copy_report(std::size_t launches = 1) {
    LaunchReport launch{.kernel = "copy", .grid = {4, 2}, .block = {64}, .finished = true};
    launch.lines = {{{"copy.cu", 2},
                     {.global_load = {16, 128, 64, 32, 16, 2048},
                      .global_store = {16, 64, 64},
                      .branches = 16,
                      .divergent_branches = 1}},
                    {{"copy.cu", 3}, {.global_load = {16, 64, 64}, .shared_load = {16, 16, 16}}}};
    for (const LineCounts& line : launch.lines) launch.counts += line.counts;
    return {.sources = copy_sources, .launches = std::vector(launches, launch)};
}

}  // namespace

TEST_CASE("a finding reads like a compiler's error") {
    CHECK(finding_text(overrun_finding(), copy_sources) ==
          "copy.cu:2: error: out-of-bounds, in kernel copy\n"
          "     2 | if (i < n) out[i] = in[2 * i];\n"
          "       |            ^~~~~~~~~~~~~~~~~~~\n"
          "  Thread 3 wrote out[9].\n"
          "  So did 2 others.\n"
          "  Called from copy.cu:5\n"
          "     5 | run();\n"
          "  copy.cu:4: out was allocated here.\n"
          "     4 | cudaMalloc(&out, n);\n"
          "  help: Check i.\n");
}

TEST_CASE("a finding with no source, or a place outside it, is still shown") {
    const SourceLine where =
        GENERATE(SourceLine{}, SourceLine{"other.cu", 2}, SourceLine{"copy.cu", 99}, SourceLine{"copy.cu", 2, 9999});
    CHECK_THAT(finding_text({.where = where, .message = "Oops."}, copy_sources),
               ContainsSubstring("error: out-of-bounds") && ContainsSubstring("Oops."));
}

TEST_CASE("the table has the lines that waste, and totals") {
    CHECK_THAT(kernel_tables(copy_report()),
               Catch::Matchers::StartsWith(
                   "Kernel copy: 1 launch of 4 x 2 blocks of 64 threads\n"
                   "  line  counted               requests  actual  ideal  excess\n"
                   "     2  global load sectors         16     128     64      64  if (i < n) out[i] = in[2 * i];\n"
                   "     2  divergent branches          16       1      0       1\n"
                   "   all  global load sectors         32     192    128      64\n"
                   "   all  global store sectors        16      64     64       0\n"
                   "   all  shared load passes          16      16     16       0\n\n"));
    CHECK_THAT(kernel_tables(copy_report(), {.every_line = true}), ContainsSubstring("out[i] += s[i];"));
}

TEST_CASE("the table uses the machine's nouns") {
    Report report = copy_report();
    report.settings.machine = "chalkboard";
    CHECK_THAT(kernel_tables(report), ContainsSubstring("global load transactions") && ContainsSubstring("16 bytes") &&
                                          !ContainsSubstring("sector"));
}

TEST_CASE("the text stays short however long the run") {
    Report report = copy_report(10'000);
    for (u32 line = 10; line < 500; ++line)
        report.launches[0].lines.push_back({{"copy.cu", line}, {.global_load = {1, line, 1}}});
    report.findings.assign(1000, {.severity = Severity::note, .message = "Slow."});
    report.findings.push_back(overrun_finding());
    const std::string text = text_report(report);
    CHECK(std::ranges::count(text, '\n') < 120);
    CHECK(text.starts_with("copy.cu:2: error"));
    CHECK_THAT(text, ContainsSubstring("10,000 launches") && ContainsSubstring("1,280,000") &&
                         ContainsSubstring("   499  global") && !ContainsSubstring("    10  global") &&
                         ContainsSubstring("Not shown: 481 lines") &&
                         ContainsSubstring("Not shown: 981 more findings"));
}

TEST_CASE("the verdict and the exit status say how the run ended") {
    const auto [report, words, status] = GENERATE(table<Report, std::string, int>({
        {Report{}, "No kernel ran.\nFound no errors.\n", 0},
        {Report{.findings = {{.severity = Severity::warning}}}, "Found no errors and 1 warning.", 0},
        {Report{.findings = {overrun_finding()}}, "Found 1 error. Start with out-of-bounds at copy.cu:2.", 1},
        {Report{.exit_code = 5}, "exit code 5", 1},
        {Report{.interrupted = true}, "no errors up to that point", 1},
        {Report{.findings = {overrun_finding()}, .unsupported = "wgmma at a.cu:3"}, "wgmma at a.cu:3", 3},
        {Report{.settings = {.checks = Checks::bounds}}, "were not looked for", 0},
        {Report{.remarks = {"Timings are not a GPU's."}}, "Timings are not a GPU's.", 0},
    }));
    CHECK_THAT(verdict_text(report), ContainsSubstring(words));
    CHECK(exit_status(report) == status);
}

TEST_CASE("a run whose findings were lost is not said to be free of errors, or of kernels") {
    const Report report{.exit_code = 137, .lost = true, .remarks = {"It was killed."}};
    CHECK(verdict_text(report) == "It was killed.\nThe program ended with exit code 137.\n");
}

TEST_CASE("only the palette puts escape codes in the text") {
    Report report = copy_report();
    report.sources[0].text = "\n\x1b[2Jx = 1;\n";
    report.launches[0].kernel = "\x1b]0;title\a";
    report.findings = {overrun_finding()};
    report.findings[0].message = report.unsupported = "\x1b[31m";
    CHECK_THAT(text_report(report), !ContainsSubstring("\x1b"));
    CHECK_THAT(text_report(report, {Palette{true}}),
               ContainsSubstring("\x1b[1;31merror:") && !ContainsSubstring("\x1b[2J"));
}

TEST_CASE("text is made fit for a terminal") {
    CHECK(printable("a\tb \xc3\xa9 \xe9 \xc2\x9b \xc0\xaf") == "a b é \uFFFD \uFFFD \uFFFD\uFFFD");
    CHECK(shortened("你好你好你好", 8) == "你好...");
    CHECK(shortened("short", 5) == "short");
    CHECK(wrapped("> ", "one two three", 10) == "> one two\n  three\n");
    CHECK(inspect::code_of(R"(  printf("a\"//b");  // c)") == R"(printf("a\"//b");)");
}

TEST_CASE("the JSON report has the promised fields") {
    Report report = copy_report(2);
    report.exit_code = 4;
    report.findings = {overrun_finding()};
    const auto json = nlohmann::json::parse(json_report(report)).flatten();
    const auto expected = nlohmann::json::parse(R"({
        "/format": 1, "/exit_code": 4, "/machine": "h100", "/unsupported": null,
        "/launches/1/kernel": "copy", "/launches/1/grid/1": 2, "/launches/1/block/2": 1,
        "/launches/1/counts/global_load_requests": 32, "/launches/1/counts/global_load_sectors": 192,
        "/launches/1/counts/global_store_requests": 16, "/launches/1/counts/global_store_sectors": 64,
        "/launches/1/counts/shared_load_wavefronts": 16, "/launches/1/counts/shared_store_wavefronts": 0,
        "/launches/1/counts/global_atomic_requests": 0, "/launches/1/counts/divergent_branches": 1,
        "/launches/1/lines/0/file": "copy.cu", "/launches/1/lines/0/line": 2,
        "/launches/1/lines/0/counts/global_load_ideal_sectors": 64, "/launches/1/lines/0/counts/global_load_cache_lines": 32,
        "/findings/0/kind": "out-of-bounds", "/findings/0/severity": "error", "/findings/0/file": "copy.cu",
        "/findings/0/line": 2, "/findings/0/message": "Thread 3 wrote out[9].", "/findings/0/advice": "Check i.",
        "/findings/0/details/0": "So did 2 others.", "/findings/0/related/0/line": 4, "/findings/0/callers/0/line": 5,
        "/findings/0/launch": 1, "/findings/0/block": 2, "/findings/0/thread": 3, "/findings/0/threads/0/1": 21})");
    for (const auto& [path, value] : expected.items()) {
        CAPTURE(path);
        CHECK(json.at(path).dump() == value.dump());
    }
}

TEST_CASE("bytes that are not UTF-8 do not break the JSON report") {
    const Report report{.findings = {{.where = {"caf\xe9.cu", 1}, .message = "\"\\\n\xff"}}};
    const auto json = nlohmann::json::parse(json_report(report));
    CHECK(json["findings"][0]["file"].get<std::string>() == "caf\uFFFD.cu");
    CHECK(json["findings"][0]["message"].get<std::string>() == "\"\\\n\uFFFD");
    CHECK(json["launches"].dump() == "[]");
}

TEST_CASE("progress gives the time left once there is a rate") {
    CHECK(progress_text({"matmul", 0, 1000, 4000}, 10) == "matmul: 1,000 of 4,000 blocks, about 30 s left");
    CHECK(progress_text({"matmul", 2, 1, 61}, 10) == "matmul (launch 3): 1 of 61 blocks, about 10 min left");
    CHECK(progress_text({"spin", 0, 0, 1}, 10) == "spin: 0 of 1 block");
}
