#include "cli/exercises.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <filesystem>

#include "cli/console.hpp"
#include "cli/sarif_file.hpp"
#include "cli/target.hpp"
#include "scenarios/course/progress.hpp"
#include "scenarios/grading/class/class_marks.hpp"
#include "scenarios/grading/class/roster.hpp"
#include "scenarios/grading/exercise/exercise_list.hpp"
#include "scenarios/grading/results/marks_text.hpp"
#include "scenarios/scenario/load/folders.hpp"
#include "scenarios/targets/named_target.hpp"
#include "sim/base/error.hpp"
#include "sim/base/nearest.hpp"
#include "sim/base/paths.hpp"
#include "sim/model/exit_status.hpp"

namespace warpchalk::cli {
namespace {

grading::Roster own_solution(const grading::Exercise& exercise, const Request& request) {
    if (request.target.size() == 1) return {.submissions = {grading::own_submission(exercise)}};
    if (request.target.size() > 2) throw InputError("`check` marks one solution. For several, use `warpchalk grade`.");
    grading::Roster roster =
        grading::find_submissions(exercise, std::span(request.target).subspan(1), {.each_is_one = true});
    if (roster.submissions.empty()) throw InputError(fmt::format("{} is not a .cu file", request.target.back()));
    roster.submissions.front().student = request.target.back();
    return roster;
}

// --json, --sarif and --record describe the run of the example, as they would for any scenario.
void save_example_run(const Request& request) {
    if (request.json.empty() && request.sarif.empty() && request.record.empty()) return;
    if (request.target.size() > 1 && !request.sarif.empty())
        throw InputError("--sarif describes a run, and a file of your own is only marked. Put it in the exercise.");
    if (request.target.size() > 1)
        throw InputError("with a file of your own, use `warpchalk grade` for --json and for recordings");
    Target target(request, {});
    const Report report = target.run();
    save_json_report(request, report);
    save_sarif_report(request, report);
    target.save_recording();
}

void note_pass(const grading::Exercise& exercise) {
    try {
        record_exercise_passed(exercise.scenario.name);
    } catch (const std::runtime_error& error) {
        print_message(fmt::format("warpchalk: your progress was not saved: {}\n", error.what()));
    }
}

std::string next_steps(const grading::Exercise& exercise, const Request& request) {
    const std::string& word = request.target.front();
    std::string text = '\n' + wrapped("The task: ", exercise.task);
    for (const std::string& hint : request.hints ? exercise.hints : std::vector<std::string>())
        text += wrapped("Hint: ", hint);
    if (!request.hints && !exercise.hints.empty()) text += "For hints, add --hints.\n";
    if (request.target.size() > 1) return text;
    const std::string& starter = exercise.scenario.source.path;
    const std::string file = working_copy_path(starter);
    text += fmt::format("`warpchalk {}` opens it in the window{}.\n", printable(word),
                        exercise.program ? ", with the first input" : ", where a click goes to the step that fails");
    if (file == starter && !own_copy_path(starter).empty())
        return text + fmt::format("To use your own editor, start with `warpchalk new my-{0} --from {0} --handout`.\n",
                                  exercise.scenario.name);
    return text + fmt::format("Your solution is {}\n", printable(file));
}

}  // namespace

std::string exercise_named(const std::string& word) {
    if (const std::optional<std::string> folder = exercise_meant_by(word)) {
        std::error_code missing;
        if (is_exercise_folder(word) && !std::filesystem::equivalent(word, *folder, missing))
            print_message(fmt::format(
                "warpchalk: this is the listed exercise '{0}'; for the one in this folder, write ./{0}\n", word));
        return *folder;
    }
    if (path_exists(word))
        throw InputError(fmt::format("{} is not an exercise, which is a folder with an {}. The exercise comes first.",
                                     word, exercise_file_name));
    throw InputError(fmt::format("there is no exercise '{}'. {}", word, suggestion(word, grading::exercise_names())));
}

bool asks_for_marks(const Request& request) {
    const bool changes_run =
        !request.assignments.empty() || request.page || request.compile != CompileOptions{} || request.settings.any();
    const bool asks_more = !request.kernels.empty() || request.witness || !request.watched.empty() ||
                           !request.program_arguments.empty() || request.no_device || request.real_clock ||
                           !request.beside.empty() || request.compares();
    return !changes_run && !asks_more && !request.target.empty() && exercise_meant_by(request.target.front());
}

int check_exercise(const Request& request) {
    const grading::Exercise exercise = grading::load_exercise(exercise_named(request.target.front()));
    const grading::Roster own = own_solution(exercise, request);
    grading::MarkingOptions options;
    if (request.timeout_seconds)
        options.limits.processor_seconds = static_cast<u32>(std::min(std::ceil(*request.timeout_seconds), 1e9));
    const grading::StudentMarks result = grading::mark_class(exercise, own.submissions, options).front();
    const grading::Marks::Status status = result.marks.status;
    print_message(grading::feedback_text(exercise, result, {.palette = Palette::for_descriptor(STDERR_FILENO)}));
    if (status == grading::Marks::Status::refused) return exit_not_started;
    if (status == grading::Marks::Status::stopped) return exit_unsupported;
    if (status != grading::Marks::Status::passed) print_message(next_steps(exercise, request));
    if (status == grading::Marks::Status::passed) note_pass(exercise);
    save_example_run(request);
    return status == grading::Marks::Status::passed ? exit_clean : exit_failed;
}

}  // namespace warpchalk::cli
