#include "scenarios/grading/class/attempts.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "scenarios/grading/class/file_names.hpp"
#include "scenarios/grading/submission/main_file.hpp"
#include "sim/base/paths.hpp"
#include "sim/base/text.hpp"
#include "sim/base/wording.hpp"

namespace warpchalk::grading {
namespace {

void add_note(Submission& submission, const std::string& sentence) {
    submission.note += (submission.note.empty() ? "" : " ") + sentence;
}

bool has_kernel(const Exercise& exercise, const Submission& submission) {
    return std::ranges::any_of(submission.files,
                               [&](const SubmittedFile& file) { return holds_kernel(exercise, file); });
}

// One that cannot be read counts, or the student would get an earlier attempt's mark.
bool has_solution(const Exercise& exercise, const Submission& attempt) {
    const auto is_cuda = [](const SubmittedFile& file) { return has_extension(file.name, ".cu"); };
    return !attempt.passed_over.empty() || std::ranges::any_of(attempt.files, is_cuda) || has_kernel(exercise, attempt);
}

// A Canvas download has each student's latest attempt alone, so two files are parts of one, unless the later is plainly
// a new version of the earlier. The files of one upload have numbers that follow on, and those for two
// questions of a quiz are different work.
bool replaces(Uploads& uploads, const HandedIn& later, const HandedIn& earlier) {
    const u64 gap = later.name.order.value_or(0) - earlier.name.order.value_or(0);
    if (gap == 0 || earlier.name.file.empty() || later.name.question != earlier.name.question) return false;
    const std::string first = without_upload_count(earlier.name.file);
    const std::string second = without_upload_count(later.name.file);
    const auto are_parts = [&] {
        return uploads.holds_kernel(*earlier.upload) && !uploads.holds_kernel(*later.upload);
    };
    if (lower_case(first) == lower_case(second))
        return first == earlier.name.file || has_starters_name(uploads.exercise(), first) || !are_parts();
    if (gap == 1 || !later.upload->is_work() || !earlier.upload->is_work() || is_name_of_older_version(second) ||
        !uploads.holds_kernel(*later.upload) ||
        Uploads::text_of(*later.upload) == uploads.exercise().scenario.source.text)
        return false;
    if (is_named_after(first, second)) return true;
    const bool stands_first =
        has_starters_name(uploads.exercise(), first) && !is_ordinary_name(uploads.exercise(), second);
    return !stands_first && uploads.holds_kernel(*earlier.upload);
}

Submission latest_canvas_files(Uploads& uploads, std::vector<HandedIn>& all, UnpackingLimit& limit) {
    Submission submission;
    std::vector<const HandedIn*> kept;
    std::ranges::reverse(all);
    for (const HandedIn& file : all) {
        if (kept.size() > max_submitted_files) break;
        const auto newer =
            std::ranges::find_if(kept, [&](const HandedIn* later) { return replaces(uploads, *later, file); });
        if (newer == kept.end()) {
            kept.push_back(&file);
        } else if (file.upload->is_work() || is_header_name(file.name.file)) {
            add_note(submission, fmt::format("The later upload counts: {}, and not {}.", (*newer)->upload->name,
                                             file.upload->name));
        }
    }
    for (const HandedIn* file : kept) {
        const std::string name = without_upload_count(file->name.file);
        uploads.gather(submission, *file->upload, name, limit);
        // The count may be the student's own, and then #include has it too.
        if (name != file->name.file && is_header_name(name) && !uploads.holds_kernel(*file->upload))
            uploads.gather(submission, *file->upload, file->name.file, limit);
    }
    return submission;
}

struct Attempt {
    std::string time;
    Submission work;
};

// A student who sends one file again does not mean to withdraw the others.
void take_latest_headers(const Exercise& exercise, std::vector<Attempt>& attempts, std::size_t chosen) {
    Submission& submission = attempts[chosen].work;
    std::map<std::string, std::size_t> origins;
    for (const SubmittedFile& file : submission.files) origins[file.name] = chosen;
    for (std::size_t i = attempts.size(); i-- > 0;) {
        if (i == chosen) continue;
        for (const SubmittedFile& file : attempts[i].work.files) {
            const auto [origin, is_new] = origins.try_emplace(file.name, i);
            if (!is_header_name(file.name) || (!is_new && origin->second >= i) || holds_kernel(exercise, file))
                continue;
            origin->second = i;
            std::erase_if(submission.files, [&](const SubmittedFile& own) { return own.name == file.name; });
            submission.files.push_back(file);
            add_note(submission, fmt::format("{} is from the attempt of {}.", file.name, attempts[i].time));
        }
    }
}

Submission latest_attempt(Uploads& uploads, const std::vector<HandedIn>& all, UnpackingLimit& limit) {
    std::vector<std::span<const HandedIn>> groups;
    for (auto first = all.begin(); first != all.end(); first += std::ssize(groups.back()))
        groups.emplace_back(first, std::find_if(first, all.end(), [&](const HandedIn& part) {
                                return part.name.attempt != first->name.attempt;
                            }));
    if (groups.size() > 1 && !all.front().name.order) {
        return {.passed_over = {fmt::format("There are {}, and the time '{}' cannot be read. Keep only the latest.",
                                            counted(groups.size(), "attempt"), all.front().name.attempt)}};
    }
    // The latest first, so that no earlier one uses up what it may unpack.
    std::vector<Attempt> attempts(groups.size());
    for (std::size_t i = groups.size(); i-- > 0;) {
        attempts[i].time = groups[i].front().name.attempt;
        for (const HandedIn& part : groups[i]) uploads.gather(attempts[i].work, *part.upload, part.name.file, limit);
    }
    if (attempts.size() == 1) return attempts.front().work;
    std::size_t chosen = attempts.size() - 1;
    while (chosen > 0 && !has_solution(uploads.exercise(), attempts[chosen].work)) --chosen;
    Attempt& attempt = attempts[chosen];
    if (!has_solution(uploads.exercise(), attempt.work)) return attempts.back().work;
    add_note(attempt.work, chosen + 1 == attempts.size()
                               ? fmt::format("The latest of {} attempts counts, of {}.", attempts.size(), attempt.time)
                               : fmt::format("Attempt {} of {} counts, of {}: no later one has a solution.", chosen + 1,
                                             attempts.size(), attempt.time));
    if (has_kernel(uploads.exercise(), attempt.work)) take_latest_headers(uploads.exercise(), attempts, chosen);
    return attempt.work;
}

bool has_same_text(const SubmittedFile& one, const SubmittedFile& other) {
    return Uploads::text_of({.path = one.path}) == Uploads::text_of({.path = other.path});
}

// Two downloads of one class have much in common.
void drop_repeated_files(Submission& submission) {
    std::map<std::string, SubmittedFile> seen;
    for (SubmittedFile& file : std::exchange(submission.files, {})) {
        const auto [first, is_new] = seen.try_emplace(file.name, file);
        if (is_new || !has_same_text(first->second, file)) submission.files.push_back(std::move(file));
    }
}

// An archive beside a solution is a backup, or what that was unpacked from.
void prefer_unpacked_files(const Exercise& exercise, Submission& submission) {
    const auto depth = [](const SubmittedFile& file) { return archives_along(file.name); };
    const auto is_as_deep = [&](const SubmittedFile& file) { return depth(file) == depth(submission.files.front()); };
    if (submission.files.size() > max_submitted_files || std::ranges::all_of(submission.files, is_as_deep)) return;
    const std::vector<const SubmittedFile*> solutions = files_with_kernel(exercise, submission);
    if (solutions.empty()) return;
    const SubmittedFile outermost = *std::ranges::min(solutions, {}, [&](const auto* file) { return depth(*file); });
    const auto own_name = [](const SubmittedFile& file) { return std::filesystem::path(file.name).filename(); };
    std::set<std::filesystem::path> unpacked;
    for (const SubmittedFile& file : submission.files)
        if (depth(file) <= depth(outermost)) unpacked.insert(own_name(file));
    std::string rival;
    std::erase_if(submission.files, [&](const SubmittedFile& file) {
        if (depth(file) <= depth(outermost)) return false;
        if (!holds_kernel(exercise, file)) return unpacked.contains(own_name(file));
        if (!has_same_text(file, outermost)) rival = file.name;
        return true;
    });
    if (!rival.empty()) add_note(submission, fmt::format("{} counts, and not {}.", outermost.name, rival));
}

void list_file_names(const Upload& upload, std::vector<std::string>& names) {
    if (!upload.opens()) names.push_back(upload.name);
    if (!upload.entries) return;
    for (const Upload& entry : *upload.entries) list_file_names(entry, names);
}

std::string nothing_handed_in(const std::vector<HandedIn>& all) {
    std::vector<std::string> names;
    for (const HandedIn& part : all) list_file_names(*part.upload, names);
    return names.empty() ? "Nothing was handed in." : fmt::format("Nothing was handed in but {}.", some_of(names));
}

// What a refusal would have said anyway is left to it.
void note_what_is_not_marked(const Exercise& exercise, Submission& submission) {
    if (submission.files.size() + submission.passed_over.size() < 2 || submission.files.size() > max_submitted_files)
        return;
    const std::vector<const SubmittedFile*> files = files_with_kernel(exercise, submission);
    if (files.empty()) return;
    for (const std::string& sentence : submission.passed_over) add_note(submission, sentence);
    if (files.size() == 1) return;
    std::vector<std::string> names;
    names.reserve(files.size());
    for (const SubmittedFile* file : files) names.push_back(file->name);
    add_note(submission, fmt::format("The kernel is in {}: {}. If they are different students', give each a folder.",
                                     counted(files.size(), "file"), some_of(names)));
}

}  // namespace

Submission latest_submission(Uploads& uploads, std::vector<HandedIn> all) {
    if (all.empty()) return {.passed_over = {nothing_handed_in(all)}};
    std::ranges::stable_sort(all, {},
                             [](const HandedIn& part) { return std::tie(part.name.order, part.name.attempt); });
    UnpackingLimit limit = student_unpacking_limit;
    Submission submission = all.front().name.platform == PlatformName::Platform::canvas
                                ? latest_canvas_files(uploads, all, limit)
                                : latest_attempt(uploads, all, limit);
    if (submission.files.empty() && submission.passed_over.empty()) submission.passed_over = {nothing_handed_in(all)};
    if (submission.files.size() <= max_submitted_files) drop_repeated_files(submission);
    prefer_unpacked_files(uploads.exercise(), submission);
    note_what_is_not_marked(uploads.exercise(), submission);
    return submission;
}

}  // namespace warpchalk::grading
