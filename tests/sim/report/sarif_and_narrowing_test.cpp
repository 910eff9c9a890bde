#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <nlohmann/json.hpp>

#include "sim/model/exit_status.hpp"
#include "sim/report/narrowing.hpp"
#include "sim/report/sarif_report.hpp"

namespace warpchalk {
namespace {

Report run_of_two_kernels() {
    return {.sources = {{.name = "a b.cu", .text = "one\n  two\n"}},
            .launches = {{.kernel = "ns::sum<256>"}, {.kernel = "scale"}},
            .findings = {{.where = {"a b.cu", 2},
                          .message = "It reads f[i](x) of {1}.",
                          .related = {{{"a b.cu", 1}, "allocated here."}},
                          .kernel = "scale",
                          .step = StepName{.launch = 1}}}};
}

Report narrowed_to(Report report, const std::string& name) {
    narrow_to_kernels(report, {&name, 1});
    return report;
}

nlohmann::json sarif_results(const Report& report) {
    return nlohmann::json::parse(sarif_report(report, {.root = "/top", .paths = {{"a b.cu", "src/a b.cu"}}}))
        .at("runs")
        .at(0)
        .at("results");
}

TEST_CASE("a narrowed report has one kernel's launches and findings") {
    const Report clean = narrowed_to(run_of_two_kernels(), GENERATE("sum", "ns::sum", "sum< 256 >"));
    REQUIRE(clean.launches.size() == 1);
    CHECK(exit_status(clean) == exit_clean);
    CHECK(clean.remarks.back().ends_with("It leaves out 1 error of other kernels."));

    const Report faulty = narrowed_to(run_of_two_kernels(), "scale");
    CHECK(faulty.launches.at(faulty.findings.at(0).step.value().launch).kernel == "scale");
}

TEST_CASE("a name that no kernel has gives no all-clear") {
    const Report report = narrowed_to(run_of_two_kernels(), GENERATE("scal", "sum<128>", "um", ""));
    CHECK(exit_status(report) == exit_unsupported);
    CHECK(report.findings.size() == 1);
}

TEST_CASE("a SARIF result has its place, its links and its words as they are") {
    const nlohmann::json result = sarif_results(run_of_two_kernels()).at(0);
    CHECK(result["ruleId"] == "out-of-bounds");
    CHECK(result["message"]["text"] == "In kernel scale: It reads f[i\\](x) of {{1}}.\n[Line 1](1): allocated here.");
    CHECK(result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"] == "src/a%20b.cu");
    CHECK(result["locations"][0]["physicalLocation"]["region"]["startLine"] == 2);
    CHECK(result["relatedLocations"][0]["id"] == 1);
}

TEST_CASE("a run that broke off has a SARIF result with a place") {
    const auto [report, rule] = GENERATE(table<Report, std::string>({
        {Report{.unsupported = "Clusters."}, "not-checked"},
        {Report{.interrupted = true}, "not-checked"},
        {Report{.unchecked = {{"the rest", "Time ran out."}}}, "not-checked"},
        {Report{.exit_code = 139}, "program-failed"},
    }));
    const nlohmann::json results = sarif_results(report);
    REQUIRE(results.size() == 1);
    CHECK(results[0]["ruleId"] == rule);
    CHECK(results[0]["locations"][0]["physicalLocation"]["region"]["startLine"] == 1);
}

}  // namespace
}  // namespace warpchalk
