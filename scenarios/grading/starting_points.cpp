#include "scenarios/grading/starting_points.hpp"

#include <fmt/format.h>

#include <filesystem>

#include "scenarios/grading/exercise/exercise_list.hpp"
#include "scenarios/grading/marker/marker.hpp"
#include "scenarios/grading/program/program_marker.hpp"
#include "scenarios/scenario/launch/record.hpp"
#include "scenarios/scenario/load/folders.hpp"
#include "sim/base/error.hpp"
#include "sim/base/files.hpp"
#include "sim/base/paths.hpp"
#include "sim/base/text.hpp"
#include "sim/base/text_file.hpp"

namespace warpchalk::grading {
namespace {

void refuse_passing_starter(const Exercise& exercise, const Marks& marks) {
    if (marks.status == Marks::Status::passed)
        throw InputError(
            fmt::format("{} already passes, so a handout would give a solution away", exercise.scenario.source.path));
}

FolderContents program_handout(const Exercise& exercise) {
    const ProgramAnswers answers = checked_program_answers(exercise);
    std::optional<BuiltSolution> starter;
    try {
        starter.emplace(*exercise.program, FolderContents{}, Build::optimised, answers.reference.get());
    } catch (const InputError&) {  // NOLINT(bugprone-empty-catch): a starter may have gaps.
    }
    if (starter) refuse_passing_starter(exercise, mark_program(exercise, answers, *starter));
    FolderContents contents = public_program_files(exercise);
    contents.merge(public_answer_files(exercise, answers));
    return contents;
}

}  // namespace

FolderContents template_files(const std::string& kind) {
    return copied_files(exercises_folder() + "/templates/" + kind);
}

FolderContents copied_files(const std::string& folder) {
    FolderContents contents;
    std::error_code failed;
    for (auto entry = std::filesystem::recursive_directory_iterator(folder, failed); entry != end(entry);
         entry.increment(failed)) {
        const std::string name = entry->path().filename();
        if (name.starts_with('.')) {
            entry.disable_recursion_pending();
        } else if (entry->is_regular_file(failed) && !name.ends_with(".gpu.json")) {
            contents[entry->path().lexically_relative(folder)] = read_file(entry->path(), max_text_file_bytes);
        }
    }
    if (failed) throw InputError(fmt::format("cannot read {}: {}", folder, failed.message()));
    return contents;
}

FolderContents public_program_files(const Exercise& exercise) {
    const ProgramRules& rules = *exercise.program;
    FolderContents contents = rules.provided;
    contents.insert(rules.starters.begin(), rules.starters.end());
    contents[exercise_file_name] =
        read_text_file(path_in_any_case(exercise.scenario.folder + "/" + exercise_file_name));
    for (std::size_t i = 0; i < rules.inputs.size(); ++i)
        for (const std::string& file : exercise.inputs[i].is_private ? std::set<std::string>() : rules.inputs[i].data())
            contents[file] = read_exercise_data(exercise, file);
    return contents;
}

FolderContents handout_files(const Exercise& exercise) {
    if (exercise.program) return program_handout(exercise);
    const LocalCompiler compiler(exercise.scenario);
    const std::vector<Outputs> answers = right_answers(exercise, compiler);
    check_reference(exercise, answers, compiler);
    const Scenario& scenario = exercise.scenario;
    const std::filesystem::path starter =
        std::filesystem::path(scenario.source.path).lexically_relative(scenario.folder);
    if (starter.has_parent_path() || lower_case(starter.native()) == reference_file_name)
        throw InputError(
            fmt::format("the starter, {}, must be a file of its own beside {}", starter.string(), scenario.file.name));
    refuse_passing_starter(exercise, mark_source(exercise, answers, scenario.source, compiler));
    FolderContents contents{
        {scenario.file.name, scenario.file.text},
        {starter, scenario.source.text},
        {exercise_file_name, read_text_file(path_in_any_case(scenario.folder + "/" + exercise_file_name))},
        {answers_file_name, public_answers_text(exercise, answers)}};
    if (contents.at(answers_file_name).size() > max_text_file_bytes)
        throw Unsupported("the outputs of the public inputs take more than the limit of 16 MiB as text");
    for (const SourceFile& header : exercise.provided) contents[header.name] = header.text;
    return contents;
}

void create_folder(const std::string& path, const FolderContents& contents) {
    std::error_code failed;
    if (!std::filesystem::create_directory(path, failed)) {
        throw InputError(!failed || failed == std::errc::file_exists
                             ? fmt::format("{} exists already, and was left as it is. Choose another name.", path)
                             : fmt::format("cannot make the folder {}: {}", path, failed.message()));
    }
    try {
        for (const auto& [name, bytes] : contents) save_with_folders(std::filesystem::path(path) / name, bytes);
    } catch (const InputError&) {
        std::filesystem::remove_all(path, failed);
        throw;
    }
}

}  // namespace warpchalk::grading
