#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include "sim/analysis/common/findings.hpp"
#include "sim/base/text.hpp"
#include "tests/sim/analysis/verdicts.hpp"
#include "tests/support/support.hpp"

using namespace warpchalk;
using namespace warpchalk::testing;

TEST_CASE("notes on speed name the waste and its cure") {
    const std::string grid = "grid = 8, block = 128";
    const std::string big = "struct P { float x, y, z, w; };\n__device__ int big[65536];\n__device__ P points[1024];";
    check_in_both_builds({
        {"stride", "big[4 * i] = i; //!", "uncoalesced", {"512 sectors where 128", "stride of 4"}, grid, 48, big},
        {"column", "big[64 * i] = i; //!", "uncoalesced", {"column"}, grid, 48, big},
        {"field", "points[i].x = i; //!", "uncoalesced", {"field"}, grid, 48, big},
        {"banks",
         "__shared__ int s[128][32];\ns[t][n - 48] = t; //!\n__syncthreads();\nif (t == 0) big[i] = s[n][0];",
         "bank-conflict",
         {"one element longer"},
         grid,
         48,
         big},
        {"odd and even",
         "if (t % 2 == 0) //!\nfor (int j = 0; j < n - 46; ++j) big[i] += j;",
         "divergence",
         {"32 times out of 32"},
         grid,
         48,
         big},
    });
    for (const char* thrifty : {"big[i + 1] = i;", "if (t % 32 == 0) big[i / 32] = i;", "if (i < 1000) big[i] = i;",
                                "if (i < 4) big[64 * i] = i;"})
        CHECK(simulate(record_suspect({.body = thrifty, .launch = grid, .helpers = big})).findings.empty());
}

TEST_CASE("a comment silences one kind on its own line") {
    const auto run = [](const std::string& comment, bool heed = true) {
        return simulate(record_suspect({.body = "out[i] = 1; " + comment}), {.honour_ignore_comments = heed});
    };
    CHECK(run("// warpchalk: ignore out-of-bounds").findings.empty());
    CHECK(run("/* warpchalk: ignore race, out-of-bounds (meant) */").findings.empty());
    CHECK(run("// warpchalk: ignore out-of-bounds", false).has_errors());
    CHECK(run("// warpchalk: ignore race").has_errors());
    CHECK(run("\n// warpchalk: ignore out-of-bounds").has_errors());
    CHECK(run("const char* text = \"// warpchalk: ignore out-of-bounds\";").has_errors());

    const Report mistyped = run("// warpchalk: ignore out-of-bound");
    CHECK(mistyped.has_errors());
    REQUIRE(mistyped.remarks.size() == 1);
    CHECK(mistyped.remarks[0].ends_with("Did you mean 'out-of-bounds'?"));
}

TEST_CASE("findings are merged, ordered and limited") {
    Findings findings;
    findings.add({.kind = FindingKind::leak, .severity = Severity::warning, .where = {"a.cu", 1}});
    for (u32 line = 1; line <= Findings::most_reported + 5; ++line)
        findings.add({.kind = FindingKind::bad_copy, .where = {"a.cu", line}});
    findings.add({.kind = FindingKind::bad_copy, .where = {"a.cu", 1}});
    Report report;
    findings.fill(report);
    CHECK(report.findings.size() == Findings::most_reported);
    CHECK(report.findings.back().severity == Severity::error);
    CHECK(report.findings.front().details == std::vector<std::string>{"It happens again in 1 later call."});
    CHECK(report.remarks ==
          std::vector<std::string>{"A report holds at most 100 findings, so 6 findings are left out."});
}

TEST_CASE("a program that an assertion cut short has no leaks") {
    Findings findings;
    findings.add({.kind = FindingKind::assertion, .where = {"a.cu", 1}});
    findings.add({.kind = FindingKind::leak, .severity = Severity::warning, .where = {"a.cu", 2}});
    CHECK(findings.all().size() == 1);
}

TEST_CASE("a finding that repeats is worded once") {
    Findings findings;
    const Finding bare{.where = {"main.cu", 3}, .kernel = "k", .step = StepName{}};
    Finding worded = bare;
    worded.message = "The first.";
    findings.begin_launch();
    CHECK(findings.needs_words(bare));
    findings.add(worded);
    findings.begin_launch();
    CHECK_FALSE(findings.needs_words(bare));
    findings.add(bare);
    CHECK(findings.launch_has(bare.kind));
    CHECK(words_of(findings.all().at(0)) == "The first. It happens again in 1 later launch. ");
}

TEST_CASE("without line information a race is not placed on a line") {
    using Catch::Matchers::ContainsSubstring;
    Recording recording =
        record_suspect({.body = "int next = out[t + 1];\nout[t] = next + 1;", .launch = "grid = 1, block = 40"},
                       {.build = Build::optimised});
    for (HostEvent& event : recording.events) {
        auto* load = std::get_if<host::LoadProgram>(&event.action);
        if (load == nullptr) continue;
        std::string without_lines;
        for (std::string_view ptx = load->modules.at(0).ptx; !ptx.empty();)
            if (const std::string_view line = take_line(ptx); !line.starts_with("\t.loc\t"))
                without_lines.append(line) += '\n';
        load->modules = {{without_lines}};
    }
    CHECK_THAT(words_of(simulate(recording).findings.at(0)),
               ContainsSubstring("by another instruction") && ContainsSubstring("-lineinfo"));
}
