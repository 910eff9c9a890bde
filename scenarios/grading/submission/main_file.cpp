#include "scenarios/grading/submission/main_file.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "scenarios/grading/exercise/program_rules.hpp"
#include "scenarios/scenario/host_scope.hpp"
#include "sim/base/error.hpp"
#include "sim/base/pasted_characters.hpp"
#include "sim/base/text.hpp"
#include "sim/inspect/program_source.hpp"
#include "sim/source/device_part.hpp"
#include "sim/source/excerpt.hpp"

namespace warpchalk::grading {
namespace {

// "reduce", from "sums::reduce<256>".
std::string launched_kernel(const Exercise& exercise) {
    HostScope scope(exercise.scenario, {});
    return std::string(inspect::plain_name(scope.kernel_name(exercise.scenario.launches.front())));
}

std::string file_name_of(const std::string& name) {
    return std::filesystem::path(name).filename();
}

bool plays_starters_part(const Exercise& exercise, const SubmittedFile& file) {
    if (has_starters_name(exercise, file.name)) return true;
    const auto is_namesake = [&](const auto& other) { return have_same_own_name(other.first, file.name); };
    if (std::ranges::any_of(exercise.program->provided, is_namesake) ||
        std::ranges::any_of(exercise.program->starters, is_namesake))
        return false;
    const std::string text = read_submitted(file);
    return defines_main(exercise.scenario.source.text) ? defines_main(text)
                                                       : text.find("__global__") != std::string::npos;
}

// Leaves the files that pass the test, unless none does.
template <class Test>
void prefer(std::vector<const SubmittedFile*>& files, Test test) {
    if (std::ranges::any_of(files, test)) std::erase_if(files, std::not_fn(test));
}

[[noreturn]] void refuse_files(const Submission& submission, std::string reason) {
    for (const std::string& sentence : submission.passed_over) reason += " " + sentence;
    throw InputError(reason);
}

// Says what is the matter with a file that looks as if it should have had the kernel.
void refuse_pasted_kernel(const Submission& submission, const std::string& reason) {
    for (const SubmittedFile& file : submission.files) {
        const std::string text = read_submitted(file);
        const std::vector<std::string_view> lines = split_lines(text);
        for (std::size_t i = 0; i < lines.size(); ++i) {
            const std::string hint = pasted_character_hint(inspect::code_of(lines[i]));
            if (!hint.empty() && lines[i].find("__global__") != std::string_view::npos)
                refuse_files(submission, fmt::format("{} {}:{}: {}", reason, file.name, i + 1, hint));
        }
    }
}

}  // namespace

const SubmittedFile& main_file(const Exercise& exercise, const Submission& submission) {
    if (submission.files.empty()) refuse_files(submission, "There is no .cu file.");
    if (submission.files.size() > max_submitted_files)
        throw Unsupported(fmt::format("There are more than {} source files.", with_commas(max_submitted_files)));
    if (submission.files.size() == 1) return submission.files.front();
    std::vector<const SubmittedFile*> files = files_with_kernel(exercise, submission);
    const auto is_starters = [&](const SubmittedFile* file) { return has_starters_name(exercise, file->name); };
    // Its compile error says more than that the kernel was not found.
    for (const SubmittedFile& file : submission.files)
        if (files.empty() && is_starters(&file)) return file;
    if (files.empty() && exercise.program)
        refuse_files(submission,
                     fmt::format("There is no {}, nor a file that could be it.", exercise.scenario.source.name));
    if (files.empty()) {
        const std::string reason = fmt::format("No file defines the kernel {}.", launched_kernel(exercise));
        refuse_pasted_kernel(submission, reason);
        // A macro may stand for __global__.
        for (const SubmittedFile& file : submission.files)
            if (inspect::defines_any_of(read_submitted(file), {launched_kernel(exercise)})) files.push_back(&file);
        if (files.empty()) refuse_files(submission, reason);
    }
    const std::string& starter = exercise.scenario.source.name;
    prefer(files, is_starters);
    prefer(files, [&](const SubmittedFile* file) { return file->name == starter; });
    if (files.size() == 1) return *files.front();
    if (exercise.program)
        throw InputError(fmt::format("Both {} and {} could be {}. Keep one, or give it that name.", files[0]->name,
                                     files[1]->name, starter));
    throw InputError(fmt::format("Both {} and {} define the kernel {}. Keep one, or name it {}.", files[0]->name,
                                 files[1]->name, launched_kernel(exercise), starter));
}

bool have_same_own_name(const std::string& one, const std::string& other) {
    return lower_case(file_name_of(one)) == lower_case(file_name_of(other));
}

bool defines_main(std::string_view text) {
    return inspect::defines_any_of(text, {"main"});
}

bool has_starters_name(const Exercise& exercise, const std::string& path) {
    return have_same_own_name(path, exercise.scenario.source.name);
}

std::vector<const SubmittedFile*> files_with_kernel(const Exercise& exercise, const Submission& submission) {
    std::vector<const SubmittedFile*> files;
    for (const SubmittedFile& file : submission.files)
        if (holds_kernel(exercise, file)) files.push_back(&file);
    prefer(files, [&](const SubmittedFile* file) { return read_submitted(*file) != exercise.scenario.source.text; });
    return files;
}

bool holds_kernel(const Exercise& exercise, const SubmittedFile& file) {
    const std::string kernel = exercise.program ? "" : launched_kernel(exercise);
    try {
        return exercise.program ? plays_starters_part(exercise, file)
                                : inspect::defines_kernel(read_submitted(file), kernel);
    } catch (const InputError&) {
        return false;
    } catch (const Unsupported&) {
        return false;
    }
}

}  // namespace warpchalk::grading
