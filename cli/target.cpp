#include "cli/target.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "cli/console.hpp"
#include "cli/exercises.hpp"
#include "cuda/process/process.hpp"
#include "cuda/process/scratch_folder.hpp"
#include "cuda/runner/run_program.hpp"
#include "cuda/toolchain/nvcc/build_program.hpp"
#include "scenarios/bare/lone_source.hpp"
#include "scenarios/course/catalogue.hpp"
#include "scenarios/grading/class/own_work.hpp"
#include "scenarios/grading/exercise/exercise_list.hpp"
#include "scenarios/grading/exercise/failure_place.hpp"
#include "scenarios/scenario/estimate_measures.hpp"
#include "scenarios/scenario/guess.hpp"
#include "scenarios/scenario/launch/record.hpp"
#include "scenarios/scenario/load/folders.hpp"
#include "scenarios/scenario/load/read_scenario.hpp"
#include "scenarios/scenario/recorder/program_input.hpp"
#include "sim/advice/speed_notes.hpp"
#include "sim/base/error.hpp"
#include "sim/base/files.hpp"
#include "sim/base/nearest.hpp"
#include "sim/base/overwrites.hpp"
#include "sim/base/paths.hpp"
#include "sim/base/shell_words.hpp"
#include "sim/base/text.hpp"
#include "sim/base/text_file.hpp"
#include "sim/compare/gpu_results.hpp"
#include "sim/device/simulation.hpp"
#include "sim/format/twin_chunk.hpp"
#include "sim/model/exit_status.hpp"
#include "sim/report/json_report.hpp"

namespace warpchalk::cli {
namespace {

void warn_of_hidden_file(const std::string& word) {
    if (is_bare_name(word) && (exists_in_any_case(word + "/scenario.toml") || is_executable(word)) &&
        find_lesson(word)) {
        print_message(
            fmt::format("warpchalk: this is the lesson '{0}'; for the one in this folder, write ./{0}\n", word));
    }
}

const Setup& setup_of(const Scenario& scenario, std::optional<u32> page) {
    if (!page) return scenario.setup;
    if (*page > scenario.pages.size()) {
        throw InputError(fmt::format("there is no page {}: {} has {}", *page, scenario.name,
                                     counted(scenario.pages.size(), "page")));
    }
    return scenario.pages[*page - 1].setup;
}

}  // namespace

void require_known_word(const std::string& word, std::string_view what, std::vector<std::string> others) {
    if (path_exists(word)) return;
    if (!is_bare_name(word)) throw InputError(fmt::format("there is no file or folder {}", word));
    if (find_lesson(word) || grading::find_exercise(word)) return;
    if (path_exists(word + ".cu")) others.push_back(word + ".cu");
    for (const Lesson& lesson : lessons()) others.push_back(lesson.name);
    for (const std::string& exercise : grading::exercise_names()) others.push_back(exercise);
    throw InputError(fmt::format("there is no {} '{}'. {}", what, word, suggestion(word, others)));
}

void save_json_report(const Request& request, const Report& report) {
    if (!request.json.empty()) save_file(request.json, json_report(report));
}

Target::Target(const Request& request, const Settings& defaults) : request_(request), defaults_(defaults) {
    if (request.target.empty()) {
        throw InputError("name a lesson, a scenario, a recording or a program. `warpchalk list` shows the lessons.");
    }
    identify();
    refuse_misplaced_options();
}

void Target::identify() {
    const std::string& first = request_.target.front();
    require_known_word(first, "lesson or file");
    warn_of_hidden_file(first);
    const NamedTarget named = target_meant_by(first);
    kind_ = named.kind;
    if (kind_ == Kind::scenario)
        scenario_ = std::make_shared<const Scenario>(
            load_scenario(exercise_meant_by(first) ? exercise_named(first) : named.path));
    if (kind_ == Kind::recording) file_ = load_chalk(named.path);
    if (kind_ != Kind::sources || (request_.target.size() > 1 && path_exists(request_.target[1]))) return;
    if (auto guessed = guessed_scenario({first, scenario_compile_options(), request_.assignments}, LocalCompiler())) {
        kind_ = Kind::scenario;
        scenario_ = std::make_shared<const Scenario>(std::move(*guessed));
    }
}

void Target::refuse_misplaced_options() const {
    const std::string& first = request_.target.front();
    const bool is_program = kind_ == Kind::sources || kind_ == Kind::executable;
    for (const std::string& word : std::span(request_.target).subspan(1)) {
        if (kind_ == Kind::sources && path_exists(word)) continue;
        const char* hint = is_program ? " A program's own arguments go after --." : "";
        if (scenario_ && word.find('=') != std::string::npos) hint = " Set a knob with --set KNOB=VALUE.";
        throw InputError(kind_ == Kind::sources ? fmt::format("there is no file {}.{}", word, hint)
                                                : fmt::format("unexpected '{}' after {}.{}", word, first, hint));
    }
    const auto refuse = [&](bool misplaced, std::string_view option, std::string_view reason) {
        if (misplaced) throw InputError(fmt::format("{} cannot be used with {}, which {}", option, first, reason));
    };
    refuse(!scenario_ && !request_.assignments.empty(), "--set", "has no knobs: only lessons and scenarios do");
    refuse(!scenario_ && request_.page, "--page", "has no pages: only lessons and scenarios do");
    const bool has_main = scenario_ && scenario_->program;
    refuse(!is_program && !request_.program_arguments.empty(), "arguments after --",
           has_main ? "takes its arguments from its knobs" : "runs no host code");
    refuse(!is_program && !has_main && request_.no_device, "--no-device", "runs no host code");
    refuse(!is_program && request_.real_clock, "--clock real", "is not a program of your own to run");
    if (kind_ == Kind::recording || kind_ == Kind::executable) {
        const bool same_build = kind_ == Kind::recording && request_.settings.build == file_.recording.settings.build;
        refuse(request_.settings.build && !same_build, "--build", "is already compiled");
        refuse(request_.compile != CompileOptions{}, "-D, -I and --nvcc", "is already compiled");
    }
}

std::string Target::gpu_results() const {
    return payload_of(file_.optional_chunks, compare::results_chunk);
}

KnobValues Target::chosen_knobs() const {
    KnobValues values = knob_values(scenario_->knobs, request_.assignments);
    std::erase_if(values, [&](const auto& knob) {
        return std::ranges::none_of(request_.assignments, [&](const std::string& assignment) {
            const std::size_t start = assignment.find_first_not_of(' ');
            return assignment.substr(start, assignment.find_first_of(" =", start) - start) == knob.first;
        });
    });
    return values;
}

CompileOptions Target::scenario_compile_options() const {
    CompileOptions options = request_.compile;
    options.flags.clear();
    for (const std::string& flags : request_.compile.flags) {
        for (std::string& flag : split_words(flags)) options.flags.push_back(std::move(flag));
    }
    return options;
}

Setup Target::scenario_setup() const {
    Setup setup = setup_of(*scenario_, request_.page);
    for (const auto& [name, value] : chosen_knobs()) setup.knobs[name] = value;
    if (!scenario_->names_schedule && !request_.page) setup.settings.schedule = defaults_.schedule;
    setup.settings = request_.settings.over(setup.settings);
    return setup;
}

Scenario Target::scenario_to_run() const {
    Scenario scenario = *scenario_;
    if (is_exercise_folder(scenario.folder))
        scenario.source.text = read_text_file(working_copy_path(scenario.source.path));
    return scenario;
}

Recording Target::record_scenario(const Setup& setup) const {
    if (!scenario_->program)
        return record(grading::compiled_as_solution(scenario_to_run()), setup.knobs, setup.settings,
                      scenario_compile_options());
    Scenario program = scenario_to_run();
    if (request_.no_device) program.program->no_device = parse_expression("1", {});
    const WatchedRun watched(request_, WatchedRun::KernelOutput::dropped);
    return grading::record_own_work(program, setup.knobs, setup.settings, request_.compile, watched.control());
}

Report Target::run_natively(bool record) {
    const std::string& first = request_.target.front();
    ProgramRequest program{.executable = first,
                           .arguments = request_.program_arguments,
                           .title = first,
                           .settings = request_.settings.over(defaults_),
                           .record = record};
    program.no_device = request_.no_device;
    program.real_clock = request_.real_clock;
    if (scenario_) program.arguments = program_arguments(*scenario_, scenario_setup().knobs);
    if (kind_ != Kind::executable) {
        const BuiltProgram built = build_program({request_.target, request_.compile, program.settings.build});
        for (const std::string& header : built.headers)
            refuse_overwrites({{"--json", request_.json}, {"--sarif", request_.sarif}, {"--record", request_.record}},
                              {{"the header", header}});
        print_message(built.warnings);
        program.executable = built.executable;
    }
    const WatchedRun watched(request_, WatchedRun::KernelOutput::dropped);
    program.control = watched.control();
    ProgramRun run = run_program(program);
    if (run.recording) {
        keep(std::move(*run.recording));
    } else if (record) {
        run.report.remarks.emplace_back("The program was killed before it could be recorded.");
    }
    qualify(run.report);
    return std::move(run.report);
}

void Target::keep(Recording recording) {
    recording_ = std::make_shared<const Recording>(std::move(recording));
}

void Target::save_recording() const {
    if (recording_ && !request_.record.empty()) save_chalk(request_.record, *recording_, file_.optional_chunks);
}

Report Target::run() {
    // The user named its file, so it runs as their own program does.
    const bool is_launcher = scenario_ && scenario_->guess && scenario_->program;
    if (kind_ == Kind::sources || kind_ == Kind::executable || is_launcher)
        return run_natively(!request_.record.empty() || request_.witness || !request_.watched.empty() ||
                            request_.compares());
    make_recording();
    WatchedRun watched(request_, WatchedRun::KernelOutput::printed);
    Report report = simulate(*recording_, grading::as_it_was_marked(watched.control(), file_.optional_chunks));
    watched.end();
    const bool is_whole = exit_status(report) != exit_unsupported && !report.launches.empty() &&
                          std::ranges::all_of(report.launches, &LaunchReport::finished);
    if (is_whole && report.settings.build == Build::as_written) add_estimates(report);
    qualify(report);
    return report;
}

std::optional<Recording> Target::optimised_twin() {
    if (!scenario_) {
        const std::string bytes = payload_of(file_.optional_chunks, twin_chunk);
        if (bytes.empty()) return std::nullopt;
        Recording twin = parse_chalk(bytes, request_.target.front()).recording;
        twin.settings = for_estimates(recording_->settings);
        return twin;
    }
    Setup setup = scenario_setup();
    setup.settings = for_estimates(setup.settings);
    Recording twin = record_scenario(setup);
    if (!request_.record.empty()) {
        const ScratchFolder scratch;
        const std::string path = scratch.path() + "/twin.chalk";
        save_chalk(path, twin);
        file_.optional_chunks.push_back({twin_chunk, read_file(path, chalk_memory_limit)});
    }
    return twin;
}

// Whatever goes wrong with the optimised build, the run as written stands.
void Target::add_estimates(Report& report) {
    const auto give_up = [&](std::string_view why) {
        report.remarks.push_back(fmt::format("No time is estimated, since the optimised build {}", why));
    };
    try {
        const std::optional<Recording> twin = optimised_twin();
        if (!twin) return;
        const WatchedRun watched(request_, WatchedRun::KernelOutput::dropped);
        const Report optimised = simulate(*twin, watched.control());
        report.interrupted = optimised.interrupted;
        if (!borrow_estimates(optimised, report)) give_up("does not make the same launches.");
    } catch (const std::runtime_error& error) {
        give_up(fmt::format("fails: {}", split_lines(error.what()).front()));
    }
}

void Target::qualify(Report& report) {
    if (!scenario_ || !scenario_->guess) return;
    std::vector<Caveat> caveats = scenario_->guess->qualify(*scenario_, scenario_setup().knobs, report);
    if (caveats.empty() || !recording_) return;
    Recording qualified = *recording_;
    qualified.caveats = std::move(caveats);
    keep(std::move(qualified));
}

void Target::make_recording() {
    if (kind_ == Kind::scenario) return keep(record_scenario(scenario_setup()));
    if (kind_ == Kind::recording) {
        file_.recording.settings = request_.settings.over(file_.recording.settings);
        return keep(std::move(file_.recording));
    }
    run_natively(true);
    if (!recording_)
        throw InputError(fmt::format("{} was killed before it could be recorded", request_.target.front()));
}

std::shared_ptr<const Recording> Target::recording() {
    if (!recording_) {
        make_recording();
        save_recording();
    }
    return recording_;
}

}  // namespace warpchalk::cli
