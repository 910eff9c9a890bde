#include "tests/sim/analysis/verdicts.hpp"

#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include "sim/report/text_report.hpp"
#include "tests/support/support.hpp"

namespace warpchalk::testing {

Recording record_suspect(const Suspect& suspect, const Settings& settings) {
    return record_inline(
        "#include <cassert>\n#include <cstdio>\n" + suspect.helpers +
            "\n__global__ void k(const int* in, int* out, int* raw, int n) {\n"
            "int t = threadIdx.x, i = blockIdx.x * blockDim.x + t;\n" +
            suspect.body + "\n}\n",
        R"(buffer = [{name = "in", size = 48, fill = "i"}, {name = "out", size = 48, fill = 0}, {name = "raw", size = 48}])"
        "\nlaunch = [{kernel = \"k\", " +
            suspect.launch + R"(, args = ["in", "out", "raw", )" + std::to_string(suspect.n) + "]}]\n",
        settings);
}

std::string words_of(const Finding& finding) {
    std::string words = finding.message;
    for (const std::string& detail : finding.details) words += " " + detail;
    for (const RelatedLine& related : finding.related) words += " " + related.message;
    return words + " " + finding.advice;
}

void check_verdict(const Suspect& suspect, const Report& report) {
    std::string kinds;
    std::string shown;
    const Finding* found = nullptr;
    for (const Finding& finding : report.findings) {
        shown += finding_text(finding, report.sources, {});
        if (finding.severity == Severity::note && name_of(finding.kind) != suspect.kind) continue;
        kinds += name_of(finding.kind);
        found = &finding;
    }
    CAPTURE(suspect.name, name_of(report.settings.build));
    INFO(shown);
    CHECK(report.unsupported.empty());
    CHECK(kinds == suspect.kind);
    if (found == nullptr || kinds != suspect.kind) return;
    if ((suspect.helpers + suspect.body).find("//!") != std::string::npos)
        CHECK(report.sources.front().line(found->where.line).ends_with("//!"));
    for (const std::string& part : suspect.says) CHECK_THAT(words_of(*found), Catch::Matchers::ContainsSubstring(part));
}

void check_in_both_builds(const std::vector<Suspect>& suspects, const RunControl& control) {
    for (const Suspect& suspect : suspects)
        for (const Build build : {Build::as_written, Build::optimised})
            check_verdict(suspect, simulate(record_suspect(suspect, {.build = build}), control));
}

}  // namespace warpchalk::testing
