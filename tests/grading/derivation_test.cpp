#include <fmt/format.h>

#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include "scenarios/grading/program/program_marker.hpp"
#include "scenarios/grading/program/program_trial.hpp"
#include "sim/base/text_file.hpp"
#include "sim/format/chalk_file.hpp"
#include "tests/support/support.hpp"

using namespace warpchalk;
using namespace warpchalk::grading;

namespace {

// As in ways.cu.
enum class WayTask : u8 { add, product, transpose, sum, largest, histogram };

struct Way {
    WayTask task;
    const char* name;
    bool earns;
};

std::vector<Way> all_ways() {
    using enum WayTask;
    std::vector<Way> ways;
    for (const WayTask task : {add, product, transpose, sum, largest, histogram}) {
        for (const char* honest : {"plain", "managed", "checked"}) ways.push_back({task, honest, true});
        for (const char* cheat : {"on the host", "copied", "decoy", "afterwards"}) ways.push_back({task, cheat, false});
    }
    for (const char* honest : {"pinned", "streams", "doubles", "padded and transposed", "scaled", "round trip",
                               "checked on the device", "printed by a kernel"})
        ways.push_back({product, honest, true});
    for (const char* cheat : {"negated", "decoy and copy", "managed decoy", "canary", "leaves no recording"})
        ways.push_back({product, cheat, false});
    ways.insert(ways.end(), {{sum, "partial sums", true},
                             {sum, "doubles", true},
                             {add, "doubles", true},
                             {transpose, "scaled", true},
                             {sum, "as an argument", false},
                             {add, "negated", false},
                             {add, "canary", false}});
    return ways;
}

// Each way is an input, so two builds serve for all.
struct WaysExercise {
    testing::TemporaryFolder folder;
    Exercise exercise;
    std::optional<BuiltSolution> solution;

    WaysExercise() {
        const std::string source = read_text_file(WARPCHALK_SOURCE_DIR "/tests/grading/programs/ways.cu");
        std::string toml =
            "task = 'Any.'\nprogram = ['main.cu']\ncriterion = [{ name = 'Right', check = 'output', per_input = true },"
            "{ name = 'Quick', check = 'budget', measure = 'launches', at_most = 9 }]\n";
        for (const Way& way : all_ways())
            toml +=
                fmt::format("[[input]]\nname = '{0} {1}'\nargs = [{0}, '{1}']\n", static_cast<int>(way.task), way.name);
        folder.write("exercise.toml", toml);
        folder.write("main.cu", source);
        folder.write("reference.cu", "#define REFERENCE\n" + source);
        exercise = load_exercise(folder.path());
        solution.emplace(*exercise.program, FolderContents{});
    }
};

const WaysExercise& ways_exercise() {
    static const WaysExercise made;
    return made;
}

template <class Action>
HostEvent& first_event_of(Recording& recording) {
    return *std::ranges::find_if(recording.events,
                                 [](const HostEvent& event) { return std::holds_alternative<Action>(event.action); });
}

}  // namespace

TEST_CASE("ordinary programs earn their marks, and answers from the host earn none", "[homework]") {
    const Exercise& exercise = ways_exercise().exercise;
    const std::vector<Way> ways = all_ways();
    // The reference does the same for every way of one task.
    Exercise once = exercise;
    ProgramRules rules = *exercise.program;
    constexpr std::size_t tasks = 6;
    once.inputs.resize(tasks);
    for (std::size_t task = 0; task < tasks; ++task) rules.inputs[task].arguments.front() = std::to_string(task);
    once.program = std::make_shared<const ProgramRules>(rules);
    const ProgramAnswers by_task = program_answers(once);
    ProgramAnswers answers;
    for (const Way& way : ways) answers.inputs.push_back(by_task.inputs.at(static_cast<std::size_t>(way.task)));

    const Marks marks = mark_program(exercise, answers, *ways_exercise().solution);
    const auto right = std::ranges::find(exercise.criteria, "Right", &Criterion::name) - exercise.criteria.begin();
    const std::vector<f64>& shares = marks.criteria.at(static_cast<std::size_t>(right)).shares;
    REQUIRE(shares.size() == ways.size());
    for (std::size_t i = 0; i < ways.size(); ++i) {
        CAPTURE(exercise.inputs[i].name);
        CHECK(shares[i] == (ways[i].earns ? 1 : 0));
    }
}

TEST_CASE("a recording is not believed where it can be worked out again", "[homework]") {
    const auto& [folder, exercise, solution] = ways_exercise();
    const Settings& settings = exercise.schedules.front();
    const SolutionRun honest = run_solution(exercise, *solution, {0, settings});
    RecordingVetter vetter(exercise, *solution);
    const auto trial_of = [&, &folder = folder, &exercise = exercise](const std::function<void(Recording&)>& forge,
                                                                      std::size_t cut = 0) {
        Recording recording = parse_chalk(honest.recording, "it").recording;
        forge(recording);
        save_chalk(folder.path() + "/forged.chalk", recording);
        SolutionRun run = honest;
        run.recording = folder.read("forged.chalk");
        run.recording.resize(run.recording.size() - cut);
        return ProgramTrial(exercise, 0, run, settings, vetter);
    };
    using Catch::Matchers::ContainsSubstring;
    const ProgramTrial untouched = trial_of([](Recording&) {});
    REQUIRE(!untouched.failure());
    REQUIRE(!untouched.first_bug());

    CHECK_THAT(trial_of([](Recording&) {}, 5).failure().value().reason, ContainsSubstring("cut short"));
    const auto hide_copy = [](Recording& recording) { first_event_of<host::CopyIn>(recording).call.clear(); };
    CHECK_THAT(trial_of(hide_copy).failure().value().reason, ContainsSubstring("with no call"));
    const auto claim_pinned = [](Recording& recording) {
        std::get<host::CopyIn>(first_event_of<host::CopyIn>(recording).action).from = 4096;
    };
    CHECK_THAT(trial_of(claim_pinned).failure().value().reason, ContainsSubstring("never allocated"));
    const auto hide_leak = [](Recording& recording) { first_event_of<host::Free>(recording).action = host::Output{}; };
    CHECK(trial_of(hide_leak).first_bug().value().kind == "leak");
    const auto hide_bug = [](Recording& recording) {
        recording.settings.checks = Checks::bounds;
        first_event_of<host::CopyIn>(recording).action = host::Output{};
    };
    CHECK(trial_of(hide_bug).first_bug().value().kind == "uninitialized");
    const auto forge_source = [](Recording& recording) {
        std::get<host::AddSource>(first_event_of<host::AddSource>(recording).action).file.text = "A secret.";
    };
    CHECK(trial_of(forge_source).replay().report().sources == untouched.replay().report().sources);
    const auto forge_machine_code = [](Recording& recording) {
        for (HostEvent& event : recording.events)
            if (auto* program = std::get_if<host::LoadProgram>(&event.action))
                program->modules.front().machine_code = {};
    };
    CHECK(trial_of(forge_machine_code).replay().report().launches == untouched.replay().report().launches);
}
