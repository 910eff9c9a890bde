#include "scenarios/grading/submission/program_files.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "scenarios/grading/program/program_marker.hpp"
#include "scenarios/grading/submission/main_file.hpp"
#include "sim/base/text.hpp"
#include "sim/compiled/file_kind.hpp"

namespace warpchalk::grading {
namespace {

using SubmittedPath = std::filesystem::path;

// One that the build needs is then missed by name.
std::optional<std::string> text_if_readable(const SubmittedFile& file) {
    try {
        return read_submitted(file);
    } catch (const std::runtime_error&) {
        return std::nullopt;
    }
}

// One that was changed comes before the untouched starter, and then the one nearest the top.
const SubmittedFile* file_called(const std::string& name, const std::string& starter, const Submission& submission) {
    const auto rank = [&](const SubmittedFile& file) {
        return std::pair(read_submitted(file) == starter, std::ranges::count(file.name, '/'));
    };
    std::vector<const SubmittedFile*> found;
    for (const SubmittedFile& file : submission.files)
        if (have_same_own_name(file.name, name)) found.push_back(&file);
    std::ranges::stable_sort(found, {}, [&](const SubmittedFile* file) { return rank(*file); });
    if (found.size() > 1 && rank(*found[0]) == rank(*found[1]) &&
        read_submitted(*found[0]) != read_submitted(*found[1]))
        throw InputError(fmt::format("Both {} and {} could be {}. Keep one.", found[0]->name, found[1]->name, name));
    return found.empty() ? nullptr : found.front();
}

// Of the exercise's files, those that it has; and as the first, a file of another name that plays that part.
std::map<std::string, const SubmittedFile*> own_files_in(const Exercise& exercise, const Submission& submission) {
    const ProgramRules& rules = *exercise.program;
    std::map<std::string, const SubmittedFile*> own;
    Submission rest = submission;
    for (const std::string& name : std::span(rules.own_files).subspan(1)) {
        if (const SubmittedFile* file = file_called(name, rules.starters.at(name), submission)) own[name] = file;
        std::erase_if(rest.files, [&](const SubmittedFile& file) { return have_same_own_name(file.name, name); });
    }
    if (!own.empty() && files_with_kernel(exercise, rest).empty()) return own;
    const std::string first = main_file(exercise, rest).name;
    own[rules.own_files.front()] = &*std::ranges::find(submission.files, first, &SubmittedFile::name);
    return own;
}

// A full disk is the teacher's to mend, and must not pass for a student's compile error.
void require_room_to_build() {
    constexpr u64 least_bytes = u64{32} << 20;
    const ScratchFolder scratch;
    if (std::filesystem::space(scratch.path()).available < least_bytes)
        throw InputError("the disk with the temporary files is full. Make room, or set TMPDIR.");
}

}  // namespace

ProgramFiles program_files(const Exercise& exercise, const Submission& submission) {
    const ProgramRules& rules = *exercise.program;
    if (submission.files.size() > max_submitted_files) main_file(exercise, submission);  // It refuses them.
    const std::map<std::string, const SubmittedFile*> own = own_files_in(exercise, submission);
    const auto& [anchor_name, anchor] =
        own.contains(rules.own_files.front()) ? *own.find(rules.own_files.front()) : *own.begin();
    ProgramFiles program{anchor->name};
    for (const auto& [name, file] : own) program.files[name] = read_submitted(*file);

    // The rest keep their places beside that one. A header that has none there lies beside it.
    const SubmittedPath beside = SubmittedPath(anchor_name).parent_path();
    for (const SubmittedFile& file : submission.files) {
        const auto is_it = [&](const auto& entry) {
            return entry.second == &file || have_same_own_name(entry.first, file.name);
        };
        if (std::ranges::any_of(own, is_it)) continue;
        const bool is_header = kind_of_file(file.name) >= FileKind::header;
        const SubmittedPath from_anchor =
            (SubmittedPath("/") / file.name).lexically_relative((SubmittedPath("/") / anchor->name).parent_path());
        SubmittedPath place = (beside / from_anchor).lexically_normal();
        if (place.empty() || *place.begin() == "..") place = is_header ? beside / place.filename() : "";
        const std::optional<std::string> text = text_if_readable(file);
        if (place.empty() || !text) continue;
        // A Makefile's wildcard would take in an older version, or an odd name as an option.
        if (is_header || (!defines_main(*text) && is_plain_word(place.native()) && !place.native().starts_with('-')))
            program.files.try_emplace(place, *text);
    }
    return program;
}

Marks mark_program_submission(const Exercise& exercise, const ProgramAnswers& answers, const Submission& submission,
                              u64 memory_bytes, const std::function<void()>& on_built) {
    ProgramFiles program;
    std::optional<BuiltSolution> solution;
    Marks marks;
    try {
        program = program_files(exercise, submission);
        solution.emplace(*exercise.program, program.files, Build::optimised, answers.reference.get());
    } catch (const std::runtime_error& error) {
        require_room_to_build();
        const bool was_stopped = std::string_view(error.what()).starts_with("The compiler was stopped");
        marks = unmarked(exercise, was_stopped ? Marks::Status::stopped : Marks::Status::refused, error.what());
    }
    if (solution) {
        on_built();
        marks = mark_program(exercise, answers, *solution, memory_bytes);
    }
    marks.file = program.main;
    return marks;
}

}  // namespace warpchalk::grading
