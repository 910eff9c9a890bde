#include "scenarios/grading/class/layout.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "scenarios/grading/class/file_names.hpp"
#include "scenarios/grading/class/platform_names.hpp"
#include "scenarios/grading/submission/main_file.hpp"
#include "sim/base/error.hpp"
#include "sim/base/terminal_text.hpp"
#include "sim/base/text.hpp"

namespace warpchalk::grading {
namespace {

const Upload* starter_among(const Exercise& exercise, const std::vector<Upload>& entries) {
    const auto found =
        std::ranges::find_if(entries, [&](const Upload& entry) { return has_starters_name(exercise, entry.name); });
    return found == entries.end() ? nullptr : &*found;
}

// The first two that have the kernel under a name that could be a student's.
std::vector<const Upload*> likely_students(Uploads& uploads, std::vector<Upload>& entries, bool only_folders) {
    std::vector<const Upload*> found;
    for (Upload& entry : entries) {
        if (found.size() == 2) break;
        if (!entry.is_work() || (only_folders && !entry.opens()) || is_ordinary_name(uploads.exercise(), entry.name))
            continue;
        if ((found.empty() || found.front()->title() != entry.title()) && uploads.holds_kernel(entry))
            found.push_back(&entry);
    }
    return found;
}

// The one folder or archive that has all the work in these. An archive may lie beside what was unpacked from it.
Upload* only_folder_among(std::vector<Upload>& entries) {
    Upload* only = nullptr;
    for (Upload& entry : entries) {
        if (!entry.is_work()) continue;
        if (!entry.opens() || (only != nullptr && only->title() != entry.title())) return nullptr;
        if (only == nullptr) only = &entry;
    }
    return only;
}

// Beside a file with the starter's name, other solutions may be that student's or their classmates'.
bool is_class_around_starter(Uploads& uploads, Upload& folder, const Upload& starter) {
    if (likely_students(uploads, *folder.entries, true).size() > 1) return true;
    const std::vector<const Upload*> others = likely_students(uploads, *folder.entries, false);
    const bool is_untouched = Uploads::text_of(starter) == uploads.exercise().scenario.source.text;
    if (others.size() <= (is_untouched ? 1U : 0U)) return false;
    throw InputError(fmt::format(
        "nothing was marked: {0} has {1}, as one student's folder would, but the kernel is in {2} too. If it is one "
        "student's, add --one. If it is a class's, name {1} after its student.",
        printable(folder.name), printable(starter.name), printable(others.front()->name)));
}

// With one solution in it, the rest may be parts of that, or classmates who have none.
bool is_wrapped_class(Uploads& uploads, Upload& folder) {
    const std::vector<const Upload*> solved = likely_students(uploads, *folder.entries, false);
    if (solved.size() != 1) return !solved.empty();
    const auto other = std::ranges::find_if(*folder.entries, [&](const Upload& entry) {
        return entry.is_work() && entry.opens() == solved.front()->opens() &&
               entry.title() != solved.front()->title() && !is_ordinary_name(uploads.exercise(), entry.name);
    });
    if (other == folder.entries->end()) return false;
    throw InputError(fmt::format(
        "nothing was marked: {0} has {1} and {2}, which may be two students' or one's. Name {0} itself, and add --one "
        "if it is one student's.",
        printable(folder.name), printable(solved.front()->name), printable(other->name)));
}

// A folder that was given is a class's unless something says otherwise. One that it wraps must show that it is.
Upload* find_class(Uploads& uploads, Upload& folder, int depth) {
    std::vector<Upload>& entries =
        depth == 0 ? open_class(uploads, folder) : uploads.open(folder, UnpackingLimit(class_unpacking_limit));
    if (read_platform_names(uploads.exercise(), {&folder, 1}).front().platform != PlatformName::Platform::none &&
        (depth > 0 || !is_platforms_download(uploads, folder, 2)))
        return nullptr;
    if (is_platforms_download(uploads, folder, 1)) return &folder;
    if (const Upload* starter = starter_among(uploads.exercise(), entries))
        return is_class_around_starter(uploads, folder, *starter) ? &folder : nullptr;
    Upload* only = only_folder_among(entries);
    if (only != nullptr && depth < deepest_submitted_folder) {
        if (Upload* wrapped = find_class(uploads, *only, depth + 1)) return wrapped;
        const bool is_students_archive =
            folder.kind == Upload::Kind::archive && depth == 0 &&
            (only->title() == folder.title() || is_ordinary_name(uploads.exercise(), only->name));
        if (is_students_archive) return nullptr;
    }
    if (depth == 0) return &folder;
    const bool says_so = lower_case(folder.name).find("submissions") != std::string::npos;
    return says_so || is_wrapped_class(uploads, folder) ? &folder : nullptr;
}

}  // namespace

std::vector<Upload>& open_class(Uploads& uploads, Upload& folder) {
    std::vector<Upload>& entries = uploads.open(folder, UnpackingLimit(class_unpacking_limit));
    if (!folder.trouble.empty())
        throw InputError(fmt::format("nothing was marked: {} {}", printable(folder.name), printable(folder.trouble)));
    return entries;
}

bool is_platforms_download(Uploads& uploads, Upload& upload, std::size_t least_students) {
    std::vector<Upload>& entries = uploads.open(upload, UnpackingLimit(student_unpacking_limit));
    if (std::ranges::count(entries, gradescope_list_name, &Upload::name) != 0 &&
        std::ranges::any_of(entries,
                            [](const Upload& entry) { return entry.opens() && entry.name.starts_with("submission_"); }))
        return true;
    std::set<std::string> owners;
    const std::vector<PlatformName> names = read_platform_names(uploads.exercise(), entries);
    for (std::size_t i = 0; i < names.size(); ++i) {
        // A student's own run_128_1024_times.txt reads as a name of Canvas's.
        const bool is_ambiguous = names[i].platform == PlatformName::Platform::canvas && !names[i].file.empty() &&
                                  !uploads.holds_kernel(entries[i]);
        if (names[i].platform != PlatformName::Platform::none && !is_ambiguous) owners.insert(names[i].owner);
        if (owners.size() >= least_students) return true;
    }
    return false;
}

Upload* class_within(Uploads& uploads, Upload& upload) {
    return find_class(uploads, upload, 0);
}

bool has_students_folders(Uploads& uploads, Upload& upload) {
    std::vector<Upload>& entries = uploads.open(upload, UnpackingLimit(student_unpacking_limit));
    return starter_among(uploads.exercise(), entries) == nullptr && likely_students(uploads, entries, true).size() > 1;
}

bool is_unpacked_among(Uploads& uploads, Upload& archive, const std::vector<Upload>& entries) {
    if (archive.kind != Upload::Kind::archive) return false;
    const std::vector<Upload>& packed = uploads.open(archive, UnpackingLimit(student_unpacking_limit));
    return std::ranges::count_if(packed, &Upload::is_work) > 1 && std::ranges::all_of(packed, [&](const Upload& entry) {
               return std::ranges::binary_search(entries, entry.name, {}, &Upload::name);
           });
}

bool is_crowded(const Exercise& exercise, const Submission& submission) {
    if (submission.files.size() < 2) return false;
    if (submission.files.size() > max_submitted_files) return true;
    const std::vector<const SubmittedFile*> files = files_with_kernel(exercise, submission);
    const auto is_starters = [&](const SubmittedFile* file) { return has_starters_name(exercise, file->name); };
    const auto is_at_top = [&](const SubmittedFile* file) { return file->name == exercise.scenario.source.name; };
    if (std::ranges::count_if(files, is_starters) == 1 || std::ranges::any_of(files, is_at_top)) return false;
    std::set<std::vector<std::string>> own_names;
    for (const SubmittedFile* file : files) {
        std::vector<std::string> steps = words_between(file->name, "/");
        std::erase_if(steps, [&](const std::string& step) { return is_ordinary_name(exercise, step); });
        if (!steps.empty()) own_names.insert(std::move(steps));
    }
    return own_names.size() > 1;
}

}  // namespace warpchalk::grading
