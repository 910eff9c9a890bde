#include "cuda/runner/run_program.hpp"
#include "sim/device/simulation.hpp"
#include "sim/format/chalk_file.hpp"
#include "sim/model/estimate.hpp"
#include "tests/cli/user.hpp"

using namespace warpchalk::testing;

namespace {

const std::string& clocks_program() {
    static const TemporaryFolder folder;
    static const std::string path = [] {
        const std::string made = folder.path() + "/clocks";
        User{}.run("warpchalk nvcc " + shell_quoted(WARPCHALK_SOURCE_DIR "/tests/cuda/runtime/clocks.cu") +
                       " -lpthread -o " + shell_quoted(made),
                   0);
        return made;
    }();
    return path;
}

}  // namespace

TEST_CASE("a program's timers show the model's time, and its waits and threads behave", "[clock]") {
    CHECK_THAT(User{}.run(shell_quoted(clocks_program()), 0).err, ContainsSubstring("estimates for an H100"));
}

TEST_CASE("with --clock real, a program's timers show this computer's time", "[clock]") {
    const ShellResult result =
        User{}.run("warpchalk check " + shell_quoted(clocks_program()) + " --clock real -- real", 0);
    CHECK_THAT(result.err, ContainsSubstring("simulator's own") && !ContainsSubstring("timers showed"));
    CHECK_THAT(User{}.run("warpchalk check threads --clock real", 2).err, ContainsSubstring("--clock real cannot"));
    CHECK_THAT(User{}.run("warpchalk check threads --clock a100", 2).err, ContainsSubstring("h100 and real"));
}

TEST_CASE("a program that times nothing is told nothing of its timers", "[clock]") {
    CHECK_THAT(User{}.run(shell_quoted(clocks_program()) + " seed", 0).err, !ContainsSubstring("timers"));
}

TEST_CASE("managed pages move to and fro alike in a run, with fewer checks, and in its recording", "[clock]") {
    using namespace warpchalk;
    ProgramRequest request{.executable = clocks_program(), .arguments = {"managed"}, .record = true, .quiet = true};
    const ProgramRun run = run_program(request);
    REQUIRE(run.report.exit_code == 0);
    std::vector<std::pair<StreamId, u64>> moves;
    for (const TimedWork& work : run.report.timeline->work)
        if (work.kind == WorkKind::migration) moves.emplace_back(work.stream, work.bytes >> 20);
    CHECK(moves == decltype(moves){{legacy_stream_id, 4}, {no_stream, 4}, {legacy_stream_id, 4}, {no_stream, 4}});
    CHECK(simulate(*run.recording).timeline == run.report.timeline);
    request.record = false;
    request.settings.checks = Checks::bounds;
    CHECK(run_program(request).report.timeline == run.report.timeline);
}
