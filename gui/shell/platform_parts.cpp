#include "gui/shell/platform_parts.hpp"

#include <fmt/format.h>

#include <cstdlib>
#include <filesystem>

#include "scenarios/course/glossary.hpp"
#include "scenarios/course/progress.hpp"
#include "scenarios/grading/exercise/exercise.hpp"
#include "scenarios/grading/exercise/exercise_list.hpp"
#include "scenarios/grading/exercise/failure_place.hpp"
#include "scenarios/scenario/load/folders.hpp"
#include "scenarios/scenario/recorder/results_file.hpp"
#include "sim/base/digest.hpp"
#include "sim/base/error.hpp"
#include "sim/base/files.hpp"
#include "sim/base/paths.hpp"
#include "sim/base/text_file.hpp"
#include "sim/base/user_folders.hpp"
#include "sim/format/chalk_file.hpp"
#include "sim/format/twin_chunk.hpp"

namespace warpchalk::gui {
namespace {

namespace fs = std::filesystem;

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

std::vector<compare::GpuResults> results_on_record(const Target& target) {
    if (target.scenario) return stored_results(*target.scenario, target.compile);
    if (target.gpu_results.empty()) return {};
    return compare::decode_results(target.gpu_results, target.recording->title);
}

}  // namespace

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

Library own_library(decltype(Library::load) load) {
    return {.load = std::move(load),
            .lessons = [] { return lessons(); },
            .exercises = grading::exercises,
            .lessons_folder = lessons_folder,
            .find_lesson = find_lesson,
            .find_exercise = grading::find_exercise,
            .is_exercise = is_exercise_folder,
            .exercise = [](const std::string& folder) { return grading::load_exercise(folder); },
            .glossary = load_glossary,
            .progress = [] { return load_progress(); },
            .update_progress = [](const auto& change) { update_progress(change); }};
}

Target recorded_target(const std::string& path) {
    ChalkFile file = load_chalk(path);
    const std::optional<grading::FailurePlace> failure = grading::failure_place(file.optional_chunks);
    std::string twin = payload_of(file.optional_chunks, twin_chunk);
    return {.recording = std::make_shared<const Recording>(std::move(file.recording)),
            .gpu_results = payload_of(file.optional_chunks, compare::results_chunk),
            .twin = twin.empty() ? nullptr : std::make_shared<const std::string>(std::move(twin)),
            .failure = failure ? std::make_shared<const grading::FailurePlace>(*failure) : nullptr};
}

std::shared_ptr<const Recording> recording_under(std::shared_ptr<const Recording> recording, Settings settings) {
    settings.build = recording->settings.build;
    if (settings == recording->settings) return recording;
    auto changed = std::make_shared<Recording>(*recording);
    changed->settings = settings;
    return changed;
}

GpuModel recorded_gpu_model(const Session& session, const JudgeSweeps& sweeps) {
    const Target& target = session.target;
    const Recording& recording = session.run->replay.recording();
    GpuModel model;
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
        model.sweeps = sweeps(all);
    } catch (const std::runtime_error& error) {
        model.comparison.reset();
        model.absence = error.what();
    }
    return model;
}

}  // namespace warpchalk::gui
