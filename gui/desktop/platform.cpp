#include "gui/desktop/platform.hpp"

#include <fmt/format.h>

#include <filesystem>

#include "cuda/process/scratch_folder.hpp"
#include "cuda/toolchain/nvcc/arguments.hpp"
#include "cuda/toolchain/nvcc/build_program.hpp"
#include "gui/desktop/offscreen.hpp"
#include "gui/model/views/gpu_model.hpp"
#include "gui/shell/platform_parts.hpp"
#include "scenarios/bare/lone_source.hpp"
#include "scenarios/course/written_words.hpp"
#include "scenarios/grading/class/own_work.hpp"
#include "scenarios/grading/class/roster.hpp"
#include "scenarios/grading/submission/mark_submission.hpp"
#include "scenarios/scenario/gpu/stored_results.hpp"
#include "scenarios/scenario/gpu/sweep.hpp"
#include "scenarios/scenario/launch/program.hpp"
#include "scenarios/scenario/launch/record.hpp"
#include "scenarios/scenario/launch/timed_cache.hpp"
#include "scenarios/scenario/load/read_scenario.hpp"
#include "scenarios/scenario/recorder/device_code.hpp"
#include "scenarios/standalone/standalone.hpp"
#include "scenarios/targets/named_target.hpp"
#include "sim/base/error.hpp"
#include "sim/base/files.hpp"
#include "sim/compare/gpu_results.hpp"
#include "sim/compiled/file_kind.hpp"

namespace warpchalk::gui {
namespace {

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
        const Scenario scenario = grading::compiled_as_solution(*target.scenario);
        auto recording = std::make_shared<const Recording>(
            grading::record_own_work(*target.scenario, knobs, settings, options, target.control));
        // A lesson's knobs must answer at once, so its opening and its edits wait for the compiler instead.
        if (settings.build == Build::as_written && !scenario.pages.empty() && !scenario.compiler)
            compile_for_larger_blocks(scenario, knobs, options, LocalCompiler());
        return recording;
    }
    const bool from_source = target.program && target.program->executable.empty();
    if (!target.recording || (from_source && target.recording->settings.build != settings.build))
        target.recording = recording_of_program(target, settings);
    return recording_under(target.recording, std::move(settings));
}

void compile_only(const Target& target, const KnobValues& knobs, Build build) {
    target.announce("Compiling");
    if (const Scenario* scenario = target.scenario.get()) {
        if (grading::needs_exercises_build(*scenario)) return;  // Its mistakes show when it is run.
        build_scenario_program(*scenario, completed(scenario->knobs, knobs), build, target.compile, target.control);
        return;
    }
    build_whole_program(*target.program, build, stoppable_options(target));
}

grading::Marks mark_source(const grading::Exercise& exercise, const std::string& source) {
    grading::Submission submission = grading::own_submission(exercise);
    submission.files.front().unsaved = source;
    const std::vector<grading::Outputs> answers = grading::right_answers(exercise, LocalCompiler(exercise.scenario));
    return grading::mark_submission(exercise, answers, submission, ScratchFolder().path());
}

std::vector<Sweep> sweeps_of(const Target& target) {
    return target.scenario ? read_sweeps(*target.scenario) : std::vector<Sweep>{};
}

// No knob changes them, and they take a run for each of their values.
std::vector<compare::SweepResult> sweep_results(const Target& target, const std::vector<compare::GpuResults>& all) {
    thread_local std::weak_ptr<const Scenario> swept;
    thread_local std::vector<compare::SweepResult> latest;
    if (target.scenario && swept.lock() == target.scenario) return latest;
    std::vector<compare::SweepResult> results;
    for (const Sweep& sweep : sweeps_of(target)) results.push_back(sweep_result(sweep, all, target.control));
    target.check_cancelled();
    swept = target.scenario;
    return latest = std::move(results);
}

GpuModel gpu_model_with_sweeps(const Session& session) {
    GpuModel model = recorded_gpu_model(
        session, [&](const std::vector<compare::GpuResults>& all) { return sweep_results(session.target, all); });
    model.can_run = gpu::driver_is_installed();
    return model;
}

GpuModel measured_gpu_model(const Session& session) {
    const Recording& recording = session.run->replay.recording();
    const gpu::MeasureOptions options{.control = session.target.control};
    GpuModel model = *gpu_model(session);
    model.comparison = compare::judge(recording, gpu::measure(recording, options), options.control);
    model.comparison->recorded = false;
    const std::vector<Sweep> sweeps = sweeps_of(session.target);
    for (std::size_t i = 0; i < model.sweeps.size(); ++i)
        if (!model.sweeps[i].origin)
            model.sweeps[i] = sweep_result(sweeps[i], measure_sweep(sweeps[i], options), options.control);
    return model;
}

std::string program_of(const Session& session, const std::string& path) {
    if (!session.target.scenario) throw InputError("Only a lesson or a scenario can be made into a program.");
    require_replaceable_program(path);
    return standalone_program({*session.target.scenario, session.knobs, session.settings, session.target.compile,
                               std::filesystem::path(path).filename()});
}

// The window shows such a mistake in its place, but a class should not be handed one.
void check_exported_words(const Session& session, SlideKind kind) {
    if (const auto& scenario = session.target.scenario; kind == SlideKind::pages && scenario)
        check_written_words(scenario->file, scenario->folder);
    if (const auto& lecture = session.window.lecture.lecture; kind == SlideKind::bookmarks && lecture) {
        const std::filesystem::path path = lecture->path;
        check_written_words({path.filename(), path, lecture->text}, path.parent_path());
    }
}

}  // namespace

const Platform& desktop_platform() {
    static const Platform platform{
        .files = own_files(),
        .library = own_library(load_target),
        .toolchain = {
            .record = recording_for,
            .compile_only = compile_only,
            .work_out = [](auto& scenario, auto& prediction,
                           auto& control) { return work_out(scenario, prediction, record, control, cached_timed_run); },
            .timed_ahead = cached_timed_run,
            .mark = mark_source,
            .is_source = is_program_source,
            .is_header = [](const std::string& path) { return kind_of_file(path) == FileKind::header; }},
        .gpu = {.recorded = gpu_model_with_sweeps, .measured = measured_gpu_model},
        .save_export = export_session,
    };
    return platform;
}

void export_session(const Session& session, const ExportOrder& order) {
    require_writable(order.path);
    if (order.format == ExportFormat::program) return save_file(order.path, program_of(session, order.path));
    if (order.range) check_exported_words(session, order.range->kind);
    Painter painter(size_of(order));
    save_file(order.path, exported_bytes(session, order, painter));
}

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
            if (auto guessed =
                    words.size() == 1 ? guessed_scenario({named.path, compile}, LocalCompiler()) : std::nullopt)
                target.scenario = std::make_shared<const Scenario>(std::move(*guessed));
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

}  // namespace warpchalk::gui
