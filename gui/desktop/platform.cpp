#include "gui/desktop/platform.hpp"

#include <fmt/format.h>

#include <cstdlib>
#include <filesystem>

#include "cuda/process/scratch_folder.hpp"
#include "cuda/toolchain/file_kind.hpp"
#include "cuda/toolchain/nvcc/arguments.hpp"
#include "cuda/toolchain/nvcc/build_program.hpp"
#include "gui/desktop/offscreen.hpp"
#include "gui/model/views/gpu_model.hpp"
#include "scenarios/course/glossary.hpp"
#include "scenarios/course/progress.hpp"
#include "scenarios/grading/class/own_work.hpp"
#include "scenarios/grading/class/roster.hpp"
#include "scenarios/grading/exercise/exercise_list.hpp"
#include "scenarios/grading/exercise/failure_place.hpp"
#include "scenarios/grading/submission/mark_submission.hpp"
#include "scenarios/scenario/gpu/stored_results.hpp"
#include "scenarios/scenario/gpu/sweep.hpp"
#include "scenarios/scenario/launch/program.hpp"
#include "scenarios/scenario/launch/record.hpp"
#include "scenarios/scenario/load/folders.hpp"
#include "scenarios/scenario/load/read_scenario.hpp"
#include "scenarios/standalone/standalone.hpp"
#include "scenarios/targets/named_target.hpp"
#include "sim/base/digest.hpp"
#include "sim/base/error.hpp"
#include "sim/base/files.hpp"
#include "sim/base/paths.hpp"
#include "sim/base/text_file.hpp"
#include "sim/base/user_folders.hpp"
#include "sim/compare/gpu_results.hpp"
#include "sim/format/chalk_file.hpp"

namespace warpchalk::gui {
namespace {

namespace fs = std::filesystem;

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

void compile_only(const Target& target, const KnobValues& knobs, Build build) {
    target.announce("Compiling");
    if (const Scenario* scenario = target.scenario.get()) {
        build_scenario_program(*scenario, completed(scenario->knobs, knobs), build, target.compile, target.control);
        return;
    }
    build_whole_program(*target.program, build, stoppable_options(target));
}

grading::Marks mark_source(const grading::Exercise& exercise, const std::string& source) {
    grading::Submission submission = grading::own_submission(exercise);
    submission.files.front().unsaved = source;
    return grading::mark_submission(exercise, grading::right_answers(exercise), submission, ScratchFolder().path());
}

std::vector<compare::GpuResults> results_on_record(const Target& target) {
    if (target.scenario) return stored_results(*target.scenario, target.compile);
    if (target.gpu_results.empty()) return {};
    return compare::decode_results(target.gpu_results, target.recording->title);
}

std::vector<Sweep> sweeps_of(const Target& target) {
    return target.scenario ? read_sweeps(*target.scenario) : std::vector<Sweep>{};
}

GpuModel recorded_gpu_model(const Session& session) {
    const Target& target = session.target;
    const Recording& recording = session.run->replay.recording();
    GpuModel model{.can_run = gpu::driver_is_installed()};
    try {
        const std::vector<compare::GpuResults> all = results_on_record(target);
        if (const compare::GpuResults* found = compare::find_results(all, compare::results_key(recording))) {
            model.comparison = compare::judge(recording, *found, target.control);
        } else if (target.scenario && !all.empty()) {
            model.absence = "Results are recorded for the source and the settings that the pages use.";
        } else {
            model.absence =
                "To record them, run this on a computer with a GPU:\nwarpchalk compare TARGET --record FILE.chalk";
        }
        for (const Sweep& sweep : sweeps_of(target)) model.sweeps.push_back(sweep_result(sweep, all, target.control));
    } catch (const std::runtime_error& error) {
        model.comparison.reset();
        model.absence = error.what();
    }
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

FileHome home_of(const std::string& path) {
    std::error_code ignored;
    const fs::path whole = fs::weakly_canonical(fs::absolute(path, ignored), ignored);
    const u64 digest = Digest().add(std::as_bytes(std::span(whole.native()))).value();
    return {path, own_copy_path(path), fmt::format("{}/unsaved/{:016x}.draft", user_data_folder(), digest)};
}

std::vector<std::string> names_in(const std::string& folder, std::error_code& failed) {
    std::vector<std::string> names;
    for (fs::directory_iterator each(folder, failed), end; !failed && each != end; each.increment(failed))
        names.push_back(each->path().filename());
    return names;
}

Files own_files() {
    using Path = Files::Path;
    return {
        .exists = path_exists,
        .is_file = is_file,
        .is_folder = [](Path path) { return path_exists(path + "/."); },
        .exists_in_any_case = exists_in_any_case,
        .absolute = [](Path path) { return fs::absolute(path).lexically_normal().string(); },
        .list = names_in,
        .stamp =
            [](Path path) {
                std::error_code missing;
                return fmt::format("{} {} ", fs::last_write_time(path, missing).time_since_epoch().count(),
                                   fs::file_size(path, missing));
            },
        .read = [](Path path, u64 most_bytes) { return read_file(path, most_bytes); },
        .read_text = read_text_file,
        .save = save_file,
        .save_with_folders = save_with_folders,
        .remove =
            [](Path path) {
                std::error_code refused;
                fs::remove(path, refused);
                if (refused) throw InputError(fmt::format("cannot remove {}: {}", path, refused.message()));
            },
        .move_aside =
            [](Path path, Path aside) {
                std::error_code refused;
                fs::rename(path, aside, refused);
                if (refused) throw InputError(fmt::format("cannot move {} aside: {}", path, refused.message()));
            },
        .home_folder = [] { return std::string(std::getenv("HOME") != nullptr ? std::getenv("HOME") : ""); },
        .home_of = home_of,
    };
}

}  // namespace

const Platform& desktop_platform() {
    static const Platform platform{
        .files = own_files(),
        .library = {.load = load_target,
                    .lessons = [] { return lessons(); },
                    .exercises = grading::exercises,
                    .lessons_folder = lessons_folder,
                    .find_lesson = find_lesson,
                    .find_exercise = grading::find_exercise,
                    .is_exercise = is_exercise_folder,
                    .exercise = [](const std::string& folder) { return grading::load_exercise(folder); },
                    .glossary = load_glossary,
                    .progress = [] { return load_progress(); },
                    .update_progress = [](const auto& change) { update_progress(change); }},
        .toolchain = {.record = recording_for,
                      .compile_only = compile_only,
                      .work_out = [](auto& scenario, auto& prediction,
                                     auto& control) { return work_out(scenario, prediction, record, control); },
                      .mark = mark_source,
                      .is_source = is_program_source,
                      .is_header = [](const std::string& path) { return kind_of_file(path) == FileKind::header; }},
        .gpu = {.recorded = recorded_gpu_model, .measured = measured_gpu_model},
        .save_export = export_session,
    };
    return platform;
}

void export_session(const Session& session, const ExportOrder& order) {
    require_writable(order.path);
    if (order.format == ExportFormat::program) return save_file(order.path, program_of(session, order.path));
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
