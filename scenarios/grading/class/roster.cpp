#include "scenarios/grading/class/roster.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <map>
#include <set>

#include "scenarios/grading/class/attempts.hpp"
#include "scenarios/grading/class/file_names.hpp"
#include "scenarios/grading/class/layout.hpp"
#include "scenarios/grading/exercise/program_rules.hpp"
#include "scenarios/grading/submission/main_file.hpp"
#include "scenarios/scenario/load/folders.hpp"
#include "sim/base/error.hpp"
#include "sim/base/terminal_text.hpp"
#include "sim/base/text.hpp"
#include "sim/base/text_file.hpp"

namespace warpchalk::grading {
namespace {

using Path = std::filesystem::path;

Path whole(const Path& path) {
    const Path normal = std::filesystem::absolute(path).lexically_normal();
    return normal.has_filename() ? normal : normal.parent_path();
}

// A folder that has only this file, and the headers beside it.
Upload with_headers_beside(Uploads& uploads, const Upload& file) {
    Upload folder = uploads.named(whole(file.path).parent_path());
    std::vector<Upload>& entries = uploads.open(folder, UnpackingLimit());
    std::erase_if(entries, [&](const Upload& entry) {
        return entry.opens() || !is_header_name(entry.name) || entry.name == file.name;
    });
    entries.insert(entries.begin(), file);
    folder.trouble.clear();
    return folder;
}

// GitHub Classroom clones ASSIGNMENT-submissions/ASSIGNMENT-USER.
std::optional<std::string> github_user(const Path& folder, const std::string& name) {
    std::string prefix = bare_name(folder.filename().native());
    if (!prefix.ends_with("-submissions")) return std::nullopt;
    prefix.erase(prefix.rfind('-') + 1);
    if (!name.starts_with(prefix) || name == prefix) return std::nullopt;
    return name.substr(prefix.size());
}

void list_files_on_disk(const Upload& upload, std::vector<std::string>& paths) {
    if (upload.archives_around > 0) return;
    if (upload.kind != Upload::Kind::folder) paths.push_back(upload.path);
    if (!upload.entries) return;
    for (const Upload& entry : *upload.entries)
        if (entry.is_work() || is_header_name(entry.name)) list_files_on_disk(entry, paths);
}

// As a teacher names a folder for some of the class.
bool names_a_group(const std::string& name) {
    return std::ranges::any_of(words_between(lower_case(name), " _-.0123456789"), [](const std::string& word) {
        return word == "late" || word.starts_with("resub") || word.starts_with("extension") ||
               word.starts_with("section") || word == "submissions";
    });
}

class RosterMaker {
public:
    RosterMaker(const Exercise& exercise, const RosterOptions& options)
        : exercise_(exercise), each_is_one_(options.each_is_one), uploads_(exercise, {options.feedback_folder}) {}

    Roster make(std::span<const std::string> paths) && {
        std::set<Path> seen;
        std::vector<Upload> arguments;
        for (const std::string& path : paths)
            if (seen.insert(whole(path)).second) arguments.push_back(uploads_.named(path));
        const std::vector<Upload*> classes = classes_among(arguments);
        // By the folder that has them, since a shell's `class/*` is that class.
        std::map<Path, std::vector<Upload>> students;
        for (std::size_t i = 0; i < arguments.size(); ++i) {
            Upload& argument = arguments[i];
            const Path place = whole(argument.path);
            if (classes[i] == nullptr) {
                add_named_student(students, std::move(argument), arguments.size() == 1);
                continue;
            }
            list_files_on_disk(argument, roster_.handed_in);
            add_class(classes[i] == &argument ? place : place / classes[i]->name, *classes[i]);
        }
        for (auto& [place, entries] : students) {
            std::ranges::sort(entries, {}, &Upload::name);
            Upload folder = uploads_.named(place);
            add_students(place, entries, gradescope_list(uploads_.open(folder, UnpackingLimit())));
        }
        return std::move(*this).finish();
    }

private:
    using Names = std::map<std::string, std::string>;

    struct Student {
        std::string name;
        std::string longer_name;      // For when another has the same.
        bool is_vouched_for = false;  // A platform says that all of this is one student's.
        std::vector<HandedIn> handed_in;
    };

    // For each, the class that it is or wraps; null for a student's.
    std::vector<Upload*> classes_among(std::vector<Upload>& arguments) {
        std::vector<Upload*> classes(arguments.size());
        if (each_is_one_) return classes;
        if (arguments.size() == 1) return {arguments[0].opens() ? class_within(uploads_, arguments[0]) : nullptr};
        const std::vector<PlatformName> names = read_platform_names(exercise_, arguments);
        for (std::size_t i = 0; i < arguments.size(); ++i)
            if (names[i].platform == PlatformName::Platform::none && has_students_folders(uploads_, arguments[i]))
                classes[i] = &arguments[i];
        // A few among many are students who keep several versions.
        if (2 * std::ranges::count(classes, nullptr) > std::ssize(classes)) std::ranges::fill(classes, nullptr);
        return classes;
    }

    void add_named_student(std::map<Path, std::vector<Upload>>& students, Upload upload, bool is_alone) {
        Path place = whole(upload.path);
        const bool is_source = !upload.opens() && is_source_name(upload.name) && upload.is_work();
        // A shell's `*/kernel.cu` names the students by their folders.
        if (is_source && has_starters_name(exercise_, upload.name) && Path(upload.path).has_parent_path()) {
            place = place.parent_path();
            upload = with_headers_beside(uploads_, upload);
        } else if (is_source && (is_alone || each_is_one_ || has_starters_name(exercise_, upload.name)) &&
                   read_platform_names(exercise_, {&upload, 1}).front().platform == PlatformName::Platform::none) {
            const std::string title = upload.title();
            upload = with_headers_beside(uploads_, upload);
            upload.name = title;
        }
        students[place.parent_path()].push_back(std::move(upload));
    }

    Names gradescope_list(const std::vector<Upload>& entries) {
        const auto list = std::ranges::find(entries, gradescope_list_name, &Upload::name);
        if (list == entries.end()) return {};
        list_files_on_disk(*list, roster_.handed_in);
        return gradescope_students(Uploads::text_of(*list));
    }

    void add_class(const Path& place, Upload& folder) {
        std::vector<Upload>& entries = open_class(uploads_, folder);
        if (folder.kind == Upload::Kind::archive) list_files_on_disk(folder, roster_.handed_in);
        std::erase_if(entries, [&](const Upload& entry) {
            std::error_code absent;
            return entry.kind == Upload::Kind::folder &&
                   std::filesystem::equivalent(entry.path, exercise_.scenario.folder, absent);
        });
        const Names listed = gradescope_list(entries);
        add_students(place, entries, listed);
        if (std::ranges::none_of(entries, [&](const Upload& entry) { return listed.contains(entry.name); })) return;
        for (const auto& [submission, name] : listed) add_listed_student(submission, name);
    }

    Student& add_listed_student(const std::string& submission, const std::string& name) {
        const std::string key = fmt::format("{} ({})", name, submission);
        return students_.try_emplace(key, Student{name, key, true}).first->second;
    }

    void add_students(const Path& place, std::vector<Upload>& entries, const Names& listed) {
        const std::vector<PlatformName> names = read_platform_names(exercise_, entries);
        std::vector<Upload*> own_names;
        for (std::size_t i = 0; i < entries.size(); ++i) {
            Upload& entry = entries[i];
            const PlatformName& name = names[i];
            if (name.platform != PlatformName::Platform::none) {
                // The same in any folder, so that a second download adds attempts and not students.
                const Student fresh{name.student, name.owner, name.platform != PlatformName::Platform::canvas};
                const std::string key = fmt::format("{} {}", static_cast<int>(name.platform), name.owner);
                students_.try_emplace(key, fresh).first->second.handed_in.push_back({&entry, name});
            } else if (listed.contains(entry.name)) {
                add_listed_student(entry.name, listed.at(entry.name)).handed_in.push_back({&entry});
            } else if (!each_is_one_ && !github_user(place, entry.name) && is_platforms_download(uploads_, entry, 2)) {
                add_class(place / entry.name, entry);
            } else if (!each_is_one_ && is_unpacked_among(uploads_, entry, entries)) {
                list_files_on_disk(entry, roster_.handed_in);
            } else if (entry.name != gradescope_list_name) {
                own_names.push_back(&entry);
            }
        }
        add_students_by_own_names(place, own_names);
    }

    // student-001.cu, student-001.cuh, student-001.zip and student-001/ are one student's.
    void add_students_by_own_names(const Path& place, const std::vector<Upload*>& entries) {
        std::map<std::string, std::vector<Upload*>> by_title;
        for (Upload* entry : entries)
            if (entry->is_work()) by_title[entry->title()].push_back(entry);
        for (Upload* entry : entries) {
            if (entry->is_work()) continue;
            const bool has_kernel = uploads_.holds_kernel(*entry);
            const bool is_of_only_student =
                by_title.size() == 1 && !(has_kernel && uploads_.holds_kernel(*by_title.begin()->second.front()));
            const auto owner = is_of_only_student ? by_title.begin() : by_title.find(entry->title());
            if (is_header_name(entry->name) && owner != by_title.end()) {
                owner->second.push_back(entry);
            } else if (has_kernel) {
                by_title[entry->title()].push_back(entry);
            } else {
                roster_.ignored.push_back(entry->archives_around == 0 ? entry->path : entry->name);
            }
        }
        for (const auto& [title, own] : by_title) {
            const auto original = by_title.find(without_browser_count(title));
            if (!each_is_one_ && original != by_title.end() && original->first != title) {
                throw InputError(fmt::format(
                    "nothing was marked: {} and {} may be two students' work, or two attempts by one. Rename one, or "
                    "take it away.",
                    printable(original->second.front()->name), printable(own.front()->name)));
            }
            const std::optional<std::string> user = github_user(place, title);
            Student& student = students_[place / title];
            student.name = user.value_or(title);
            student.longer_name = place.filename() / own.front()->name;
            student.is_vouched_for = user.has_value();
            for (Upload* entry : own) student.handed_in.push_back({entry, {.file = own.size() > 1 ? entry->name : ""}});
        }
    }

    // A folder for each section looks like a folder for each student, but then most have several solutions.
    void refuse_merged_students(const std::vector<std::size_t>& crowded) const {
        const auto group = std::ranges::find_if(
            crowded, [&](std::size_t index) { return names_a_group(roster_.submissions[index].student); });
        if (group == crowded.end() && 2 * crowded.size() <= roster_.submissions.size()) return;
        const Submission& first = roster_.submissions[group != crowded.end() ? *group : crowded.front()];
        throw InputError(fmt::format(
            "nothing was marked: {} may be one student or several. {} If it is one student's, name each student's "
            "folder, with --one. If it is a section's, name what is in it, as in */*.",
            first.student, printable(first.note)));
    }

    Roster finish() && {
        std::map<std::string, std::size_t> uses;
        for (const auto& [key, student] : students_) ++uses[student.name];
        std::set<std::string> folders;
        std::vector<std::size_t> crowded;
        for (const auto& [key, student] : students_) {
            Submission submission = latest_submission(uploads_, student.handed_in);
            const std::string name =
                printable(decode_text(uses[student.name] > 1 ? student.longer_name : student.name));
            submission.student = name;
            for (int copy = 2; !folders.insert(lower_case(folder_name_for(submission.student))).second; ++copy)
                submission.student = fmt::format("{} ({})", name, copy);
            if (!each_is_one_ && !student.is_vouched_for && is_crowded(exercise_, submission))
                crowded.push_back(roster_.submissions.size());
            for (const HandedIn& part : student.handed_in) list_files_on_disk(*part.upload, roster_.handed_in);
            roster_.submissions.push_back(std::move(submission));
        }
        refuse_merged_students(crowded);
        std::ranges::sort(roster_.submissions, {}, &Submission::student);
        roster_.copies = uploads_.copies();
        return std::move(roster_);
    }

    const Exercise& exercise_;
    bool each_is_one_;
    Uploads uploads_;
    std::map<std::string, Student> students_;  // By whatever tells them apart.
    Roster roster_;
};

// All that a handout's folder holds is the student's. A teacher's holds much else.
Submission own_program(const Exercise& exercise) {
    Submission submission{exercise.scenario.source.name};
    if (exercise.reference) {
        for (const std::string& name : exercise.program->own_files)
            submission.files.push_back(
                {name, working_copy_path(path_in_any_case(exercise.scenario.folder + '/' + name))});
        return submission;
    }
    Uploads uploads(exercise, {});
    Upload folder = uploads.named(exercise.scenario.folder);
    UnpackingLimit nothing;
    uploads.gather(submission, folder, "", nothing);
    return submission;
}

}  // namespace

Submission own_submission(const Exercise& exercise) {
    const SourceFile& starter = exercise.scenario.source;
    if (exercise.program) return own_program(exercise);
    const Path path = working_copy_path(starter.path);
    Uploads uploads(exercise, {});
    Upload folder = with_headers_beside(uploads, {path.filename(), Upload::Kind::file, path});
    folder.entries->erase(folder.entries->begin());
    Submission submission{starter.name, {{starter.name, path}}};
    UnpackingLimit nothing;
    uploads.gather(submission, folder, "", nothing);
    return submission;
}

Roster find_submissions(const Exercise& exercise, std::span<const std::string> paths, const RosterOptions& options) {
    return RosterMaker(exercise, options).make(paths);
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
