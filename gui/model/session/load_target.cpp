#include "gui/model/session/load_target.hpp"

#include "gui/model/session/marked_run.hpp"
#include "scenarios/grading/failure_place.hpp"
#include "scenarios/grading/submission/own_work.hpp"
#include "scenarios/named_target.hpp"
#include "scenarios/record.hpp"
#include "sim/base/error.hpp"
#include "sim/compare/gpu_results.hpp"
#include "sim/replay/chalk_file.hpp"

namespace warpchalk::gui {
namespace {

Target recorded_target(const std::string& path) {
    ChalkFile file = load_chalk(path);
    const std::optional<grading::FailurePlace> failure = grading::failure_place(file.optional_chunks);
    return {.recording = std::make_shared<const Recording>(std::move(file.recording)),
            .gpu_results = payload_of(file.optional_chunks, compare::results_chunk),
            .failure = failure ? std::make_shared<const grading::FailurePlace>(*failure) : nullptr};
}

CompileOptions stoppable_options(const Target& target) {
    CompileOptions options = target.compile;
    options.interrupt = target.control.interrupt;
    return options;
}

std::shared_ptr<const Recording> recording_of_program(const Target& target, const Settings& settings) {
    const WholeProgram& program = *target.program;
    if (program.executable.empty()) target.announce("Compiling " + program.title());
    const std::string executable = build_whole_program(program, settings.build, stoppable_options(target));
    target.announce("Running " + program.title());
    Recording recording = record_whole_program(program, executable, settings, target.compile, target.control);
    target.check_cancelled();
    return std::make_shared<const Recording>(std::move(recording));
}

std::shared_ptr<const Recording> recording_for(Target& target, const KnobValues& knobs, Settings settings) {
    if (target.scenario) {
        target.announce("Compiling " + target.scenario->name);
        const CompileOptions options = target.scenario->program ? stoppable_options(target) : target.compile;
        return std::make_shared<const Recording>(
            record(grading::compiled_as_solution(*target.scenario), knobs, settings, options, target.control));
    }
    const bool from_source = target.program && target.program->executable.empty();
    if (!target.recording || (from_source && target.recording->settings.build != settings.build))
        target.recording = recording_of_program(target, settings);
    settings.build = target.recording->settings.build;
    if (settings == target.recording->settings) return target.recording;
    auto changed = std::make_shared<Recording>(*target.recording);
    changed->settings = settings;
    return changed;
}

}  // namespace

Target load_target(const std::vector<std::string>& words, const std::vector<std::string>& arguments,
                   const CompileOptions& compile) {
    if (words.empty()) throw InputError("Nothing was named to open.");
    const NamedTarget named = target_meant_by(words.front());
    Target target;
    switch (named.kind) {
        case NamedTarget::Kind::scenario:
            target.scenario = std::make_shared<const Scenario>(load_scenario(named.path));
            break;
        case NamedTarget::Kind::recording:
            target = recorded_target(named.path);
            break;
        case NamedTarget::Kind::sources:
            target.program = WholeProgram{.files = words, .arguments = arguments, .folder = compile.lecture_folder};
            break;
        case NamedTarget::Kind::executable:
            target.program =
                WholeProgram{.executable = named.path, .arguments = arguments, .folder = compile.lecture_folder};
            break;
    }
    target.compile = compile;
    target.words = words;
    return target;
}

std::shared_ptr<Run> run_target(Target& target, const KnobValues& knobs, Settings settings) {
    std::shared_ptr<const Recording> recording;
    try {
        recording = recording_for(target, knobs, std::move(settings));
    } catch (const InputError&) {
        target.check_cancelled();  // A compiler that is stopped fails.
        throw;
    }
    target.announce("Simulating");
    const RunControl control = control_as_marked(target, recording->settings);
    auto run = std::make_shared<Run>(std::move(recording), control);
    target.check_cancelled();
    return run;
}

}  // namespace warpchalk::gui
