#include "cli/serve/worker_files.hpp"

#include <filesystem>

#include "cuda/toolchain/includes.hpp"
#include "scenarios/grading/exercise/exercise.hpp"
#include "scenarios/scenario/load/folders.hpp"
#include "sim/base/overwrites.hpp"
#include "sim/base/text_file.hpp"

namespace warpchalk::serve {
namespace {

Sources files_of_exercise(const Scenario& scenario) {
    Sources files{scenario.source,
                  scenario.file,
                  {.name = exercise_file_name,
                   .text = read_text_file(path_in_any_case(scenario.folder + '/' + exercise_file_name))}};
    for (const SourceFile& header : grading::load_exercise(scenario.folder).provided) files.push_back(header);
    return files;
}

Sources files_of_lesson(const Scenario& scenario) {
    const auto folder_of = [](const std::filesystem::path& file) { return weakly_canonical(file).parent_path(); };
    const auto is_no_solution = [&](const std::string& file) {
        return !is_exercise_folder(folder_of(file)) ||
               !is_same_file(file, path_in_any_case(folder_of(file) / grading::reference_file_name));
    };
    return gather_includes(scenario.source, std::filesystem::path(scenario.source.path).parent_path(), {},
                           is_no_solution)
        .sources;
}

}  // namespace

WorkerFiles worker_files(const std::vector<Scenario>& scenarios) {
    WorkerFiles files;
    for (const Scenario& scenario : scenarios)
        files[scenario.name] =
            is_exercise_folder(scenario.folder) ? files_of_exercise(scenario) : files_of_lesson(scenario);
    return files;
}

}  // namespace warpchalk::serve
