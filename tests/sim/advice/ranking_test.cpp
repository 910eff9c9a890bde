// Which notes are given, by estimates that are made by hand.
#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include "sim/advice/speed_notes.hpp"
#include "sim/model/estimate.hpp"

using namespace warpchalk;
using Catch::Matchers::ContainsSubstring;

namespace {

const SourceLine strided_line{"k.cu", 3};
const SourceLine conflicted_line{"k.cu", 7};

LaunchReport launch_taking(const char* kernel, double seconds, double waves, double by_coalescing = 0,
                           double by_padding = 0) {
    KernelEstimate estimate{.seconds = seconds, .residency = {.waves = waves}};
    estimate.savings = {{Cure::coalesce, strided_line, by_coalescing}, {Cure::unconflict, conflicted_line, by_padding}};
    return {.kernel = kernel, .finished = true, .estimate = {std::make_shared<const KernelEstimate>(estimate)}};
}

// Of a run whose counts show both faults in the kernel `k`.
std::vector<Finding> notes_given(const std::vector<LaunchReport>& launches) {
    Report report{.launches = launches};
    report.findings = {
        {.kind = FindingKind::uncoalesced, .severity = Severity::note, .where = strided_line, .kernel = "k"},
        {.kind = FindingKind::bank_conflict, .severity = Severity::note, .where = conflicted_line, .kernel = "k"}};
    REQUIRE(borrow_estimates({.launches = launches}, report));
    return report.findings;
}

}  // namespace

TEST_CASE("notes come in the order of what they save over all launches, and say how much") {
    const std::vector<Finding> notes = notes_given(std::vector(4, launch_taking("k", 100e-6, 8, 20e-6, 50e-6)));
    REQUIRE(notes.size() == 2);
    CHECK(notes[0].kind == FindingKind::bank_conflict);
    CHECK(notes[0].seconds_saved == 4 * 50e-6);
    CHECK(notes[0].details.at(0) ==
          "Mending it would save an estimated 200 µs of the 400 µs that its 4 launches take: 50%.");
}

TEST_CASE("a note that would save little is not given") {
    const std::vector<Finding> notes = notes_given({launch_taking("k", 100e-6, 8, 2e-6, 50e-6)});
    REQUIRE(notes.size() == 1);
    CHECK(notes[0].kind == FindingKind::bank_conflict);
    CHECK(notes_given({launch_taking("k", 2e-6, 0.01, 1e-6, 1e-6), launch_taking("main", 5e-3, 8)}).empty());
    CHECK(notes_given({launch_taking("k", 500e-6, 0.01, 1e-6, 1e-6)}).empty());
}

TEST_CASE("a run of tiny grids, or with no estimate, keeps its notes") {
    const std::vector<Finding> tiny = notes_given({launch_taking("k", 1e-6, 0.01, 20e-9)});
    REQUIRE(tiny.size() == 2);
    CHECK_THAT(tiny[0].details.at(0), ContainsSubstring("only an estimated 20.0 ns"));
    CHECK_THAT(tiny[1].details.at(0), ContainsSubstring("next to nothing"));

    const std::vector<Finding> untimed = notes_given({{.kernel = "k", .finished = true}});
    REQUIRE(untimed.size() == 2);
    CHECK(untimed[0].details.empty());
}

TEST_CASE("a run does not borrow the estimates of other launches") {
    Report report{.launches = {{.kernel = "k"}}};
    CHECK_FALSE(borrow_estimates({.launches = {launch_taking("other", 1e-6, 1)}}, report));
    CHECK_FALSE(report.launches[0].estimate);
}
