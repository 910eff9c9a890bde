#include "scenarios/site/pack/packer.hpp"

#include <fmt/format.h>

#include <filesystem>
#include <nlohmann/json.hpp>

#include "scenarios/course/outline.hpp"
#include "scenarios/course/written_words.hpp"
#include "scenarios/grading/class/own_work.hpp"
#include "scenarios/grading/exercise/exercise_list.hpp"
#include "scenarios/grading/exercise/failure_place.hpp"
#include "scenarios/scenario/estimate_measures.hpp"
#include "scenarios/scenario/gpu/sweep.hpp"
#include "scenarios/scenario/launch/program.hpp"
#include "scenarios/scenario/load/folders.hpp"
#include "scenarios/scenario/load/read_scenario.hpp"
#include "scenarios/scenario/recorder/results_file.hpp"
#include "sim/base/paths.hpp"
#include "sim/base/text.hpp"
#include "sim/base/text_file.hpp"
#include "sim/format/twin_chunk.hpp"

namespace warpchalk::site {
namespace {

namespace fs = std::filesystem;

// Only what is needed: its folder may hold anything else, even an exercise's reference.
grading::FolderContents lesson_files(const Scenario& scenario) {
    const fs::path source = fs::path(scenario.source.path).lexically_relative(scenario.folder).lexically_normal();
    if (source.empty() || *source.begin() == "..")
        throw InputError(fmt::format("for a site, the source of {} must lie within its folder", scenario.name));
    grading::FolderContents files{{"scenario.toml", scenario.file.text}, {source, scenario.source.text}};
    if (const std::string results = stored_results_path(scenario); is_file(results))
        files["scenario.gpu.json"] = read_text_file(results);
    return files;
}

void add_sweeps(const Scenario& scenario, CompiledFiles& compiled) {
    std::vector<compare::SweepResult> sweeps;
    for (const Sweep& sweep : read_sweeps(scenario))
        sweeps.push_back(
            sweep_result(sweep, stored_results(scenario, {}), {.timeout_seconds = default_timeout_seconds}));
    if (!sweeps.empty()) compiled.files[sweeps_path(scenario)] = encode_sweeps(sweeps);
}

ChalkFile publishable_recording(const std::string& path) {
    ChalkFile file = load_chalk(path);
    if (grading::failure_place(file.optional_chunks))
        throw InputError(fmt::format("{} was saved by `grade`, so it may hold a private input", path));
    return file;
}

WholeProgram program_named(const NamedTarget& target, const std::vector<std::string>& files) {
    if (target.kind == NamedTarget::Kind::executable) return {.executable = target.path, .quiet = true};
    return {.files = files, .quiet = true};
}

std::string real_path(const std::string& path) {
    std::error_code unreadable;
    return fs::weakly_canonical(fs::absolute(path, unreadable), unreadable);
}

// The page cannot tell a misspelt need from a lesson that was left out of the site.
void check_needs(const std::vector<Scenario>& scenarios) {
    std::vector<Lesson> course;
    std::vector<Lesson> exercises;
    for (const Scenario& scenario : scenarios)
        (is_exercise_folder(scenario.folder) ? exercises : course).push_back(lesson_from(scenario, false));
    for (const Lesson& lesson : lessons())
        if (std::ranges::count(course, lesson.name, &Lesson::name) == 0) course.push_back({.name = lesson.name});
    const std::vector<std::string> problems = course_outline(std::move(course), std::move(exercises)).problems;
    if (!problems.empty()) throw InputError(problems.front());
}

}  // namespace

bool Packer::claim(const std::string& name, const std::string& path) {
    const auto [holder, is_new] = paths_.try_emplace(name, real_path(path));
    if (holder->second != real_path(path))
        throw InputError(fmt::format("{} and {} would both be {} in a link. Rename one.", holder->second, path, name));
    return is_new;
}

void Packer::add_files(const std::string& folder, const grading::FolderContents& files) {
    for (const auto& [path, text] : files) course_[fmt::format("{}/{}", folder, path)] = text;
}

void Packer::add_pictures(const std::string& folder, const grading::FolderContents& pictures) {
    for (const auto& [path, png] : pictures) {
        if (pictures_.try_emplace(fmt::format("{}/{}/{}", pictures_path, folder, path), png).first->second != png)
            throw InputError(fmt::format("two lectures show different pictures called {}. Rename one.", path));
    }
}

void Packer::add_lesson(const Scenario& scenario) {
    add_pictures("lessons/" + scenario.name, check_written_words(scenario.file, scenario.folder));
    add_files("lessons/" + scenario.name, lesson_files(scenario));
    has_own_lesson_ = has_own_lesson_ || fs::path(scenario.folder).parent_path() != real_path(lessons_folder());
    jobs_.push_back({scenario.name, [scenario](CompiledFiles& compiled) { add_sweeps(scenario, compiled); }});
    // Its last page leads there.
    if (const std::optional<std::string> exercise = grading::find_exercise(scenario.exercise);
        exercise && !paths_.contains(scenario.exercise))
        add_scenario(*exercise);
}

Scenario Packer::add_scenario(const std::string& path) {
    const Scenario loaded = load_scenario(path);
    Scenario scenario = grading::compiled_as_solution(loaded);
    if (!claim(scenario.name, scenario.file.path)) return scenario;
    scenarios_.push_back(loaded);
    jobs_.push_back({scenario.name, [scenario](CompiledFiles& compiled) { compile_ahead(scenario, {}, compiled); }});
    if (is_exercise_folder(scenario.folder)) {
        const grading::Exercise exercise = grading::load_exercise(scenario.folder);
        if (exercise.scenario.file.path != scenario.file.path)
            throw InputError(
                fmt::format("{} lies in an exercise's folder, of which a site holds only the handout", path));
        if (exercise.program && !exercise.program->runs_as_scenario())
            throw InputError(fmt::format(
                "{0} is a whole program with its own build or data, which a page cannot run. Give students a handout: "
                "warpchalk new NAME --from {1} --handout",
                scenario.name, path));
        // A page marks no whole program, so it needs no answers.
        add_files("exercises/" + scenario.name,
                  exercise.program ? grading::public_program_files(exercise) : grading::handout_files(exercise));
        if (exercise.reference) references_[exercise.reference->text] = scenario.name;
    } else {
        add_lesson(scenario);
    }
    return scenario;
}

std::string Packer::add_recording(const std::string& path) {
    const std::string name = fs::path(path).filename().replace_extension(".chalk");
    // It is saved afresh, since an old one holds its maker's paths.
    if (claim(name, path))
        jobs_.push_back({name, [=](CompiledFiles& compiled) {
                             compiled.add_recording(recording_path(name), publishable_recording(path));
                         }});
    return name;
}

std::string Packer::add_program(const WholeProgram& program, Build build, const CompileOptions& options) {
    const nlohmann::json run{real_path(program.title()),
                             program.files.size() > 1 ? program.files : std::vector<std::string>{},
                             program.arguments,
                             name_of(build),
                             options.defines,
                             options.include_folders,
                             options.flags};
    std::string& name = programs_[run.dump()];
    if (!name.empty()) return name;
    const fs::path file = fs::path(program.title()).filename();
    name = file.stem().string() + ".chalk";
    for (int number = 2; paths_.contains(name); ++number)
        name = fmt::format("{}-{}.chalk", file.stem().string(), number);
    claim(name, program.title());
    const auto recorded = [=](const Settings& settings) {
        Recording recording = record_whole_program(program, build_whole_program(program, settings.build, options),
                                                   settings, options, {.timeout_seconds = default_timeout_seconds});
        recording.title = file;
        return ChalkFile{std::move(recording)};
    };
    const auto run_it = [=](CompiledFiles& compiled) {
        ChalkFile whole = recorded({.build = build, .schedule = Schedule::round_robin});
        if (build == Build::as_written && program.executable.empty())
            whole.optional_chunks.push_back({twin_chunk, chalk_bytes(recorded(for_estimates({})))});
        compiled.add_recording(recording_path(name), whole);
    };
    jobs_.push_back({file, run_it});
    return name;
}

void Packer::add(const NamedTarget& target) {
    const std::string file = fs::path(target.path).filename();
    Extra extra;
    if (target.kind == NamedTarget::Kind::scenario) {
        add_scenario(target.path);
        return;
    }
    if (target.kind == NamedTarget::Kind::recording) {
        extra = {add_recording(target.path), file, "A recording"};
    } else {
        WholeProgram program = program_named(target, {target.path});
        program.trust = Trust::typed;
        extra = {add_program(program, Settings{}.build, {}), file, "A program"};
    }
    if (std::ranges::count(extras_, extra.name, &Extra::name) == 0) extras_.push_back(std::move(extra));
}

void Packer::add_bookmark(Bookmark& bookmark) {
    const NamedTarget target = target_meant_by(bookmark.target.front());
    if (target.kind == NamedTarget::Kind::scenario) {
        const Scenario scenario = add_scenario(target.path);
        const auto compile_it = [scenario, options = bookmark.compile,
                                 setup = bookmarked_setup(&scenario, {}, bookmark)](CompiledFiles& compiled) {
            compile_setup(scenario, setup, options, compiled);
            if (!options.defines.empty() || !options.flags.empty()) compile_ahead(scenario, options, compiled);
        };
        jobs_.push_back({scenario.name, compile_it});
        bookmark.target = {scenario.name};
        bookmark.compile.include_folders.clear();
        return;
    }
    const Setup setup = bookmarked_setup(nullptr, {}, bookmark);
    WholeProgram program = program_named(target, bookmark.target);
    program.arguments = std::exchange(bookmark.arguments, {});
    program.folder = bookmark.compile.lecture_folder;
    bookmark.target = {target.kind == NamedTarget::Kind::recording
                           ? add_recording(target.path)
                           : add_program(program, setup.settings.build, bookmark.compile)};
    bookmark.compile = {};
}

void Packer::add_lecture(const std::string& path) {
    const std::string name = fs::path(path).filename();
    if (!claim(name, path)) return;
    Lecture lecture = read_lecture({path, fs::absolute(path).lexically_normal(), read_text_file(path)});
    if (lecture.bookmarks.empty()) throw InputError(fmt::format("{} has no bookmarks", path));
    add_pictures(lectures_path,
                 check_written_words({path, lecture.path, lecture.text}, fs::path(lecture.path).parent_path()));
    for (Bookmark& bookmark : lecture.bookmarks) {
        try {
            add_bookmark(bookmark);
        } catch (const InputError& error) {
            throw InputError(fmt::format("{}:{}: {}", path, bookmark.line, error.what()));
        }
        // Comments are the teacher's own.
        bookmark.comments = bookmark.written = "";
    }
    lecture.comments.clear();
    add_files(lectures_path, {{name, lecture_text(lecture)}});
    extras_.push_back({name, lecture.title.empty() ? name : lecture.title,
                       "A lecture of " + counted(lecture.bookmarks.size(), "bookmark")});
}

void Packer::refuse_references(const std::set<std::string>& sources) const {
    for (const auto& [text, exercise] : references_)
        if (sources.contains(text))
            throw InputError(fmt::format(
                "another target holds the reference solution of {}, which the site would give away", exercise));
}

std::string Packer::course_json() const {
    for (const Scenario& scenario : scenarios_) refuse_references({scenario.source.text});
    check_needs(scenarios_);
    nlohmann::json course(course_);
    course["lessons/glossary.toml"] = read_text_file(lessons_folder() + "/glossary.toml");
    const std::vector<std::string> own = has_own_lesson_ ? own_folders() : std::vector<std::string>{};
    for (std::size_t i = 0; i < own.size(); ++i)
        if (const std::string glossary = own[i] + "/glossary.toml"; is_file(glossary))
            course[fmt::format("{}/{:03}/glossary.toml", glossaries_path, i)] = read_text_file(glossary);
    course[extras_path] = encode_extras(extras_);
    return course.dump();
}

grading::FolderContents Packer::compile(const TargetListener& on_target) const {
    CompiledFiles compiled;
    std::set<std::string> told;
    for (const Job& job : jobs_) {
        if (told.insert(job.name).second) on_target(job.name);
        job.run(compiled);
    }
    refuse_references(compiled.sources);
    compiled.files.insert(pictures_.begin(), pictures_.end());
    return std::move(compiled.files);
}

}  // namespace warpchalk::site
