// Whole programs against what an H100 printed and counted. `test_programs -c NAME.cu` runs one.
#include <algorithm>

#include "sim/base/files.hpp"
#include "tests/cli/user.hpp"

using namespace warpchalk::testing;
using nlohmann::json;

namespace {

std::string read_case_file(const std::string& path) {
    return warpchalk::read_file(WARPCHALK_SOURCE_DIR "/tests/programs/" + path, 1 << 24);
}

struct CaseRun {
    ShellResult shell;
    json report;

    std::vector<json> alarms() const {
        std::vector<json> found;
        std::ranges::copy_if(report.at("findings"), std::back_inserter(found),
                             [](const json& finding) { return finding.at("severity") != "note"; });
        return found;
    }
};

// One case, in a folder of its own.
class Case {
public:
    explicit Case(const std::string& path) {
        constexpr std::string_view marker = "// nvcc: ";
        const std::string text = read_case_file(path);
        user_.write("main.cu", text);
        if (const std::size_t at = text.find(marker); at != std::string::npos) {
            const std::size_t begin = at + marker.size();
            flags_ = shell_quoted("--nvcc=" + text.substr(begin, text.find('\n', begin) - begin));
        }
    }

    CaseRun check(const std::string& name, const std::string& options) const {
        return run("main.cu " + flags_ + ' ' + options + " --record " + name + ".chalk", name);
    }

    void expect_same_from_recording(const CaseRun& live, const std::string& name) const {
        const CaseRun replayed = run(name + ".chalk", name + "-replayed");
        CHECK(replayed.shell.status == live.shell.status);
        CHECK(replayed.report == live.report);
    }

private:
    CaseRun run(const std::string& arguments, const std::string& name) const {
        const ShellResult shell = user_.run("warpchalk check " + arguments + " --json " + name + ".json");
        INFO(shell.err);
        REQUIRE(shell.status <= 1);
        return {shell, user_.read_json(name + ".json")};
    }

    User user_;
    std::string flags_;
};

void expect_clean_run(const CaseRun& run, const json& output) {
    INFO(run.shell.err);
    CHECK(run.shell.status == 0);
    CHECK(run.alarms().empty());
    CHECK(run.shell.out == output.get<std::string>());
}

void expect_hardware_counts(const json& ours, const json& real) {
    REQUIRE(ours.size() == real.size());
    for (std::size_t launch = 0; launch < real.size(); ++launch) {
        CAPTURE(launch);
        CHECK(ours[launch].at("grid") == real[launch].at("grid"));
        CHECK(ours[launch].at("block") == real[launch].at("block"));
        for (const auto& counter : real[launch].at("counts").items()) {
            CAPTURE(counter.key());
            CHECK(ours[launch].at("counts").at(counter.key()) == counter.value());
        }
        const json assembled = real[launch].value("assembler_dependent", json::object());
        for (const auto& counter : assembled.items()) {
            CAPTURE(counter.key());
            CHECK(ours[launch].at("counts").at(counter.key()) == counter.value().at("default"));
        }
    }
}

void expect_bug_found(const CaseRun& run, const json& expected) {
    INFO(run.shell.err);
    const std::vector<json> alarms = run.alarms();
    CHECK(std::ranges::any_of(alarms, [&](const json& finding) {
        return finding.at("kind") == expected.at("kind") && finding.at("file") == "main.cu" &&
               std::ranges::count(expected.at("lines"), finding.at("line")) > 0;
    }));
    CHECK(alarms.size() <= 4);
    if (std::ranges::any_of(alarms, [](const json& finding) { return finding.at("severity") == "error"; })) {
        CHECK(run.shell.status == 1);
    }
}

}  // namespace

TEST_CASE("correct programs print and count as on an H100") {
    static const json cases = json::parse(read_case_file("programs/expected.json"));
    for (const auto& entry : cases.items()) {
        DYNAMIC_SECTION(entry.key()) {
            const json& expected = entry.value();
            const Case program("programs/" + entry.key());
            const CaseRun optimised = program.check("optimised", "");
            expect_clean_run(optimised, expected.at("stdout"));
            if (expected.contains("launches"))
                expect_hardware_counts(optimised.report.at("launches"), expected.at("launches"));
            program.expect_same_from_recording(optimised, "optimised");
            expect_clean_run(program.check("as-written", "--build as-written"), expected.at("stdout"));
        }
    }
}

TEST_CASE("each learner's bug is found on its line, and is gone once it is fixed", "[bugs]") {
    static const json cases = json::parse(read_case_file("bugs/expected.json"));
    for (const auto& entry : cases.items()) {
        DYNAMIC_SECTION(entry.key()) {
            const Case bug("bugs/" + entry.key());
            const CaseRun optimised = bug.check("optimised", "");
            expect_bug_found(optimised, entry.value());
            bug.expect_same_from_recording(optimised, "optimised");
            expect_bug_found(bug.check("as-written", "--build as-written"), entry.value());
            expect_clean_run(bug.check("fixed", "-DFIXED"), entry.value().at("fixed_stdout"));
        }
    }
}
