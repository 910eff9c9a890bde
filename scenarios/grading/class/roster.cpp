#include "scenarios/grading/class/roster.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <map>
#include <set>

#include "scenarios/grading/class/platform_names.hpp"
#include "scenarios/grading/submission/main_file.hpp"
#include "scenarios/own_copy.hpp"
#include "sim/base/error.hpp"
#include "sim/base/files.hpp"
#include "sim/base/paths.hpp"
#include "sim/base/text.hpp"
#include "sim/base/text_file.hpp"
#include "sim/inspect/c_lexer.hpp"
#include "sim/report/terminal_text.hpp"

namespace warpchalk::grading {
namespace {

using Path = std::filesystem::path;

constexpr int deepest_submitted_folder = 16;

bool has_extension_among(const Path& path, std::string_view extensions) {
    return inspect::is_among(lower_case(path.extension().native()), extensions);
}

bool is_source(const Path& path) {
    return has_extension_among(path, " .cu .cuh .h .hpp .hh .hxx .cpp .cc .cxx .c .inl ");
}

bool is_header(const Path& path) {
    return has_extension_among(path, " .cuh .h .hpp .hh .hxx .inl ");
}

bool is_archive(const Path& path) {
    return has_extension_among(path, " .zip .gz .tgz .tar .rar .7z ");
}

// In order of name, without hidden ones.
std::vector<Path> entries_of(const Path& folder, std::error_code& unreadable) {
    std::vector<Path> entries;
    for (const auto& entry : std::filesystem::directory_iterator(folder, unreadable)) {
        const std::string name = entry.path().filename();
        if (!name.starts_with('.') && name != "__MACOSX") entries.push_back(entry.path());
    }
    std::ranges::sort(entries);
    return entries;
}

std::filesystem::file_type own_type(const Path& path) {
    std::error_code unreadable;
    return std::filesystem::symlink_status(path, unreadable).type();
}

// A link is never followed, since it could lead to the reference.
void add_files(Submission& submission, const Path& path, const Path& name, int depth = 0) {
    using Type = std::filesystem::file_type;
    const Type type = own_type(path);
    std::error_code unreadable;
    if (type == Type::directory && depth < deepest_submitted_folder) {
        for (const Path& entry : entries_of(path, unreadable))
            if (submission.files.size() <= max_submitted_files)
                add_files(submission, entry, name / entry.filename(), depth + 1);
    } else if (type == Type::regular && is_source(name)) {
        submission.files.push_back({name, path});
    } else if (is_source(name) || is_archive(name)) {
        submission.passed_over.push_back(
            fmt::format("{} is {}.", name.string(),
                        is_archive(name) ? "an archive: unpack it" : "a link or a device, and was not read"));
    } else if (has_extension(name.native(), ".cu.txt")) {
        submission.passed_over.push_back(fmt::format("{} has .txt after its name: take that off.", name.string()));
    }
    if (unreadable) submission.passed_over.push_back(fmt::format("A folder cannot be read: {}.", unreadable.message()));
}

Path whole(const Path& path) {
    const Path normal = std::filesystem::absolute(path).lexically_normal();
    return normal.has_filename() ? normal : normal.parent_path();
}

class RosterMaker {
public:
    RosterMaker(const Exercise& exercise, bool each_is_one) : exercise_(exercise), each_is_one_(each_is_one) {}

    void add_argument(const Path& path, bool is_alone) {
        std::error_code unreadable;
        const bool is_folder = std::filesystem::is_directory(path, unreadable);
        const std::vector<Path> entries = is_folder ? entries_of(path, unreadable) : std::vector<Path>();
        if (unreadable && own_type(path) != std::filesystem::file_type::symlink)
            throw InputError(fmt::format("cannot read {}: {}", path.string(), unreadable.message()));
        if (is_alone && is_archive(path))
            throw InputError(fmt::format("unpack {}, and give its folder", path.string()));
        if (!is_folder) return add_file(path, is_alone);
        if (!is_class(path, entries, is_alone)) return add_folder(path);
        for (const Path& entry : entries) {
            if (own_type(entry) == std::filesystem::file_type::directory) {
                if (!std::filesystem::equivalent(entry, exercise_.scenario.folder, unreadable)) add_folder(entry);
            } else {
                add_file(entry);
            }
        }
    }

    Roster finish() && {
        std::map<std::string, std::size_t> uses;
        for (const auto& [place, submission] : by_place_) ++uses[submission.student];
        std::set<std::string> folders;
        for (auto& [place, submission] : by_place_) {
            if (uses[submission.student] > 1)
                submission.student = (place.parent_path().filename() / place.filename()).string();
            const std::string name = submission.student = printable(submission.student);
            for (int copy = 2; !folders.insert(lower_case(folder_name_for(submission.student))).second; ++copy)
                submission.student = fmt::format("{} ({})", name, copy);
            roster_.submissions.push_back(std::move(submission));
        }
        std::ranges::sort(roster_.submissions, {}, &Submission::student);
        return std::move(roster_);
    }

private:
    bool is_class(const Path& folder, const std::vector<Path>& entries, bool is_alone) const {
        const auto is_starter = [&](const Path& entry) { return has_starters_name(exercise_, entry); };
        if (each_is_one_ || read_platform_name(whole(folder).filename().string())) return false;
        const auto holders = [&](bool folders) {
            return std::ranges::count_if(entries, [&](const Path& entry) {
                Submission part;
                if (folders != (own_type(entry) == std::filesystem::file_type::directory)) return false;
                add_files(part, entry, entry.filename());
                return std::ranges::any_of(part.files,
                                           [&](const SubmittedFile& file) { return holds_kernel(exercise_, file); });
            });
        };
        if (std::ranges::any_of(entries, is_starter)) return is_alone && holders(true) > 1;
        return is_alone || holders(true) > 1;
    }

    // All that has one place is one student's.
    Submission& submission_at(const Path& place, const std::string& student) {
        return by_place_.try_emplace(place, Submission{.student = student}).first->second;
    }

    std::string student_of_folder(const Path& folder) {
        std::string name = folder.filename();
        if (const auto known = read_platform_name(name)) return known->student;
        const Path metadata = folder.parent_path() / "submission_metadata.yml";
        const auto [listed, is_new] = gradescope_.try_emplace(metadata);
        if (is_new && own_type(metadata) == std::filesystem::file_type::regular)
            listed->second = gradescope_students(decode_text(read_file(metadata, u64{1} << 30)));
        if (listed->second.contains(name)) return listed->second.at(name);
        // GitHub Classroom clones ASSIGNMENT-submissions/ASSIGNMENT-USER.
        std::string prefix = folder.parent_path().filename();
        if (!prefix.ends_with("-submissions")) return name;
        prefix.erase(prefix.rfind('-') + 1);
        return name.starts_with(prefix) && name != prefix ? name.substr(prefix.size()) : name;
    }

    void add_folder(const Path& folder) {
        Submission& submission = submission_at(whole(folder), student_of_folder(whole(folder)));
        if (submission.files.empty()) add_files(submission, folder / "", "");
        // The exercise may lie within a student's repository.
        std::erase_if(submission.files, [&](const SubmittedFile& file) {
            std::error_code unreadable;
            return exercise_.reference && std::filesystem::equivalent(file.path, exercise_.reference->path, unreadable);
        });
    }

    void add_file(const Path& file, bool is_alone = false) {
        const Path place = whole(file);
        if (const auto known = read_platform_name(place.filename().string()))
            return add_once(submission_at(place.parent_path() / known->student, known->student), file, known->file);
        if (!has_extension_among(file, " .cu .cpp .cc .cxx .c ") && !is_archive(file))
            return roster_.ignored.push_back(file);
        // A shell's `*/kernel.cu` names the students by their folders.
        const bool is_starters = has_starters_name(exercise_, place) && file.has_parent_path();
        const Path folder = place.parent_path();
        Submission& submission =
            is_starters ? submission_at(folder, student_of_folder(folder)) : submission_at(place, place.stem());
        add_once(submission, file, place.filename());
        if (!is_starters && !each_is_one_ && !is_alone) return;
        std::error_code unreadable;
        for (const Path& beside : entries_of(folder, unreadable))
            if (is_header(beside)) add_once(submission, beside, beside.filename());
    }

    static void add_once(Submission& submission, const Path& file, const std::string& name) {
        if (std::ranges::count(submission.files, file.string(), &SubmittedFile::path) == 0)
            add_files(submission, file, name);
    }

    const Exercise& exercise_;
    bool each_is_one_;
    std::map<Path, Submission> by_place_;
    std::map<Path, std::map<std::string, std::string>> gradescope_;
    Roster roster_;
};

}  // namespace

Submission own_submission(const Exercise& exercise) {
    const SourceFile& starter = exercise.scenario.source;
    const Path path = working_copy_path(starter.path);
    Submission submission{starter.name, {{starter.name, path}}};
    std::error_code unreadable;
    for (const Path& beside : entries_of(whole(path).parent_path(), unreadable))
        if (is_header(beside) && beside.filename() != path.filename()) add_files(submission, beside, beside.filename());
    return submission;
}

Roster find_submissions(const Exercise& exercise, std::span<const std::string> paths, bool each_is_one) {
    RosterMaker maker(exercise, each_is_one);
    for (const std::string& path : paths) maker.add_argument(path, paths.size() == 1);
    return std::move(maker).finish();
}

std::string folder_name_for(const std::string& name) {
    constexpr std::size_t longest = 200;
    // Its end is kept, since that is where copies are numbered.
    std::string folder = printable(name.substr(name.size() - std::min(name.size(), longest)));
    std::ranges::replace_if(
        folder, [](char c) { return std::string_view("/\\:*?\"<>|").find(c) != std::string_view::npos; }, '_');
    if (folder.empty() || folder.front() == '.' || folder.front() == '-') folder.insert(0, "_");
    return folder;
}

}  // namespace warpchalk::grading
