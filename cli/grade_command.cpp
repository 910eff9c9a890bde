#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <utility>

#include "cli/commands.hpp"
#include "cli/console.hpp"
#include "cli/exercises.hpp"
#include "cli/grade_pages.hpp"
#include "cli/option_values.hpp"
#include "scenarios/grading/class/class_marks.hpp"
#include "scenarios/grading/class/file_names.hpp"
#include "scenarios/grading/class/roster.hpp"
#include "scenarios/grading/results/marks_files.hpp"
#include "scenarios/grading/results/marks_text.hpp"
#include "sim/base/error.hpp"
#include "sim/base/files.hpp"
#include "sim/base/overwrites.hpp"
#include "sim/model/exit_status.hpp"

namespace warpchalk::cli {
namespace {

constexpr u32 most_grading_seconds = 86'400;
constexpr u64 most_grading_mebibytes = 1 << 20;

struct GradeOptions {
    std::string csv;
    std::string junit;
    std::string json;
    std::string gradescope;
    std::string html;
    std::string feedback;
    bool no_feedback = false;
    bool show_private = false;
    bool each_is_one = false;
    Share shard;
    grading::WorkerLimits limits;
};

std::string feedback_folder(const grading::Exercise& exercise, const GradeOptions& options) {
    return options.feedback.empty() ? exercise.scenario.name + "-feedback" : options.feedback;
}

grading::Roster chosen_submissions(const grading::Exercise& exercise, const Request& request,
                                   const GradeOptions& options) {
    constexpr std::size_t most_named = 10;
    grading::Roster roster = grading::find_submissions(exercise, std::span(request.target).subspan(1),
                                                       {options.each_is_one, feedback_folder(exercise, options)});
    if (roster.submissions.empty())
        throw InputError("there is no submission to mark: expected .cu files, or folders or archives of them");
    if (!roster.ignored.empty()) {
        print_message(fmt::format("warpchalk: passed over what is not .cu and is in no student's folder: {}\n",
                                  printable(grading::some_of(roster.ignored, most_named))));
    }
    std::vector<grading::Submission> all = std::exchange(roster.submissions, {});
    for (std::size_t i = options.shard.part - 1; i < all.size(); i += options.shard.parts)
        roster.submissions.push_back(std::move(all[i]));
    if (!options.gradescope.empty() && roster.submissions.size() != 1) {
        throw InputError(fmt::format(
            "--gradescope writes one student's results, and there are {}. If a folder is one student's, add --one.",
            roster.submissions.size()));
    }
    return roster;
}

std::vector<NamedFile> result_files(const GradeOptions& options) {
    return {{"--csv", options.csv},
            {"--junit", options.junit},
            {"--json", options.json},
            {"--html", options.html},
            {"--gradescope", options.gradescope}};
}

void protect_what_was_handed_in(const grading::Roster& roster, const GradeOptions& options) {
    std::vector<NamedFile> inputs;
    inputs.reserve(roster.handed_in.size());
    for (const std::string& path : roster.handed_in) inputs.push_back({"the students' work in", path});
    refuse_overwrites(result_files(options), inputs);
}

grading::MarkingOptions marking_options(const grading::Exercise& exercise, const Request& request,
                                        const GradeOptions& options, std::size_t count) {
    grading::MarkingOptions marking{.limits = options.limits};
    marking.limits.jobs = run_limits(request).jobs;
    if (!options.no_feedback) marking.feedback_folder = feedback_folder(exercise, options);
    if (count > 1 && is_capable_terminal(STDERR_FILENO)) {
        marking.on_progress = [count](std::size_t done) {
            print_message(done == count ? "\r\x1b[K" : fmt::format("\rMarked {} of {}", done, count));
        };
    }
    return marking;
}

int grade(const Request& request, const GradeOptions& options) {
    if (request.target.size() < 2)
        throw InputError(
            "name an exercise, and then the files or folders to mark: warpchalk grade add-ten submissions");
    const grading::Exercise exercise = grading::load_exercise(exercise_named(request.target.front()));
    const grading::Roster roster = chosen_submissions(exercise, request, options);
    protect_what_was_handed_in(roster, options);
    const grading::MarkingOptions marking = marking_options(exercise, request, options, roster.submissions.size());
    const std::vector<grading::StudentMarks> results = grading::mark_class(exercise, roster.submissions, marking);

    const grading::Audience audience = options.show_private ? grading::Audience::teacher : grading::Audience::student;
    if (!options.csv.empty()) save_file(options.csv, grading::marks_csv(exercise, results, audience));
    if (!options.junit.empty()) save_file(options.junit, grading::marks_junit(exercise, results, audience));
    if (!options.json.empty()) save_file(options.json, grading::marks_json(exercise, results, audience));
    if (!options.gradescope.empty())
        save_file(options.gradescope, grading::marks_gradescope(exercise, results.front()));
    if (!options.no_feedback) draw_failing_steps(exercise, results, marking);
    if (!options.html.empty())
        save_class_page({options.html, audience, options.shard}, exercise, roster.submissions, results, marking);
    if (std::ranges::count(result_files(options), standard_output_path, &NamedFile::path) == 0) {
        const grading::MarksTextOptions text{audience, Palette::for_descriptor(STDOUT_FILENO)};
        print_output(results.size() == 1 ? grading::feedback_text(exercise, results.front(), text)
                                         : grading::class_table(exercise, results, text));
        if (results.size() > 1 && !options.no_feedback)
            print_output(
                fmt::format("Feedback and recordings to hand back are in {}/students\n", marking.feedback_folder));
    }
    const auto passed = [](const grading::StudentMarks& result) {
        return result.marks.status == grading::Marks::Status::passed;
    };
    return std::ranges::all_of(results, passed) ? exit_clean : exit_failed;
}

void add_result_options(Command& command, GradeOptions& options) {
    command.group = "RESULTS";
    command.add_output("--csv", "A row for each student; - is standard output", options.csv);
    command.add_output("--html", "One web page: the marks, the commonest faults, and estimated times", options.html);
    command.add_output("--junit", "JUnit XML, with a suite for each student", options.junit);
    command.add_output("--gradescope", "Gradescope's results.json, for one student", options.gradescope);
    command.add_output("--json", "Everything, as JSON", options.json);
    command.add("--feedback", "FOLDER", "For each student's feedback and recordings (default EXERCISE-feedback)",
                [&options](const std::string& text) { options.feedback = text; });
    command.add_flag("--no-feedback", "Save no such folder", options.no_feedback);
    command.add_flag("--show-private", "Describe failures on private inputs in full: for your eyes only",
                     options.show_private);
}

void add_limit_options(Command& command, grading::WorkerLimits& limits) {
    command.group = "THIS COMPUTER";
    command.add_jobs();
    command.add("--timeout", "SECONDS", "Processor time for one submission (default 20); 0 for no limit",
                [&limits](const std::string& text) {
                    limits.processor_seconds = small_number_value(text, 0, most_grading_seconds);
                });
    command.add("--memory", "MIB", "Memory for one submission (default 2048)", [&limits](const std::string& text) {
        limits.memory_bytes = whole_number_value(text, 1, most_grading_mebibytes) << 20U;
    });
}

}  // namespace

void declare_grade(Command& command) {
    auto& options = command.own<GradeOptions>();
    command.summary = "Mark solutions to an exercise; host code runs only in a sandbox";
    command.usage = "EXERCISE FILES... [OPTIONS]";
    command.examples =
        "  warpchalk grade add-ten solution.cu\n"
        "  warpchalk grade ./homework-2 submissions.zip --csv marks.csv --html class.html\n"
        "  warpchalk grade ./homework-2 submissions --shard 3/8 --csv part-3.csv\n"
        "  warpchalk grade ./homework-2 --one /autograder/submission --gradescope results.json";
    command.add_words("FILES",
                      "An exercise's name or folder; then .cu files, students' folders, or a class's folder or .zip",
                      command.request.target);
    command.add_flag("--one", "Each folder or archive is one student's, whatever it holds", options.each_is_one);
    command.add("--shard", "I/N", "Mark only the Ith of N equal parts, from 1, as in a Slurm array",
                [&options](const std::string& text) { options.shard = share_value(text); });
    add_result_options(command, options);
    add_limit_options(command, options.limits);
    command.run = [&options](const Request& request) { return grade(request, options); };
}

}  // namespace warpchalk::cli
