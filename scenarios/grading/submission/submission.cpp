#include "scenarios/grading/submission/submission.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <filesystem>
#include <map>

#include "scenarios/grading/submission/confinement.hpp"
#include "scenarios/grading/submission/device_part.hpp"
#include "scenarios/host_scope.hpp"
#include "sim/base/error.hpp"
#include "sim/base/files.hpp"
#include "sim/base/pasted_characters.hpp"
#include "sim/base/text.hpp"
#include "sim/base/text_file.hpp"

namespace warpchalk::grading {
namespace {

std::string read_submitted(const SubmittedFile& file) {
    if (file.unsaved) return *file.unsaved;
    std::string text = decode_text(read_file(file.path, max_submitted_file_bytes));
    if (text.find('\0') != std::string::npos) throw InputError(fmt::format("{} is not a text file", file.path));
    return text;
}

// "reduce", from "sums::reduce<256>".
std::string launched_kernel(const Exercise& exercise) {
    HostScope scope(exercise.scenario, {});
    std::string name = scope.kernel_name(exercise.scenario.launches.front());
    name.erase(std::min(name.find('<'), name.size()));
    return name.substr(name.rfind(':') + 1);
}

std::string file_name_of(const std::string& name) {
    return std::filesystem::path(name).filename();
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
[[noreturn]] void refuse_for_want_of_kernel(const Exercise& exercise, const Submission& submission) {
    std::string reason = fmt::format("No file defines the kernel {}.", launched_kernel(exercise));
    for (const SubmittedFile& file : submission.files) {
        const std::string text = read_submitted(file);
        const std::vector<std::string_view> lines = split_lines(text);
        for (std::size_t i = 0; i < lines.size(); ++i) {
            const std::string hint = pasted_character_hint(code_of(lines[i]));
            if (!hint.empty() && lines[i].find("__global__") != std::string_view::npos)
                refuse_files(submission, fmt::format("{} {}:{}: {}", reason, file.name, i + 1, hint));
        }
    }
    refuse_files(submission, reason);
}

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
    if (files.empty()) refuse_for_want_of_kernel(exercise, submission);
    const std::string& starter = exercise.scenario.source.name;
    prefer(files, is_starters);
    prefer(files, [&](const SubmittedFile* file) { return file->name == starter; });
    if (files.size() == 1) return *files.front();
    throw InputError(fmt::format("Both {} and {} define the kernel {}. Keep one, or name it {}.", files[0]->name,
                                 files[1]->name, launched_kernel(exercise), starter));
}

// As Windows or an -I option would have found it: the only file whose name ends so, in any case.
const SubmittedFile* file_ending_in(const Submission& submission, const std::string& name) {
    std::string ending = '/' + lower_case(name);
    std::ranges::replace(ending, '\\', '/');
    const SubmittedFile* found = nullptr;
    for (const SubmittedFile& file : submission.files) {
        if (!('/' + lower_case(file.name)).ends_with(ending)) continue;
        if (found != nullptr) return nullptr;
        found = &file;
    }
    return found;
}

// Follows #include through the submission's own files. No name in a source is ever looked up on disk.
class HeaderGatherer {
public:
    HeaderGatherer(const Exercise& exercise, const Submission& submission, Solution& solution)
        : exercise_(exercise), submission_(submission), solution_(solution) {}

    std::set<std::string> gather(const SubmittedFile& main) && {
        add(main.name, exercise_.scenario.source.name, read_submitted(main));
        for (std::size_t i = 0; i < solution_.written.size(); ++i) {
            const auto resolve = [this, i](const std::string& name, unsigned line) { return spelling(i, name, line); };
            solution_.texts.push_back(
                with_includes_resolved(without_comments(solution_.written[i].text), resolve, approved_));
        }
        return std::move(approved_);
    }

private:
    std::optional<std::string> spelling(std::size_t from, const std::string& name, unsigned line) {
        const std::filesystem::path beside = std::filesystem::path(origins_[from]).parent_path();
        // The exercise's header comes first, so that a student cannot change it.
        if (const SourceFile* provided = find_source(exercise_.provided, name))
            return header(name, [&] { return provided->text; });
        for (const std::filesystem::path& tried :
             {beside / name, std::filesystem::path(name), "include" / std::filesystem::path(name)}) {
            const auto file =
                std::ranges::find(submission_.files, tried.lexically_normal().string(), &SubmittedFile::name);
            if (file != submission_.files.end()) return header(file->name, [&] { return read_submitted(*file); });
        }
        if (is_toolkit_header(name)) return "<" + name + ">";
        if (const SubmittedFile* file = file_ending_in(submission_, name))
            return header(file->name, [&] { return read_submitted(*file); });
        solution_.missing_headers.push_back(
            fmt::format("{}:{}: note: {} was left out. Only the submission's own files and the toolkit's headers for "
                        "device code can be included.",
                        origins_[from], line, name));
        return std::nullopt;
    }

    template <class Read>
    std::string header(const std::string& origin, Read read) {
        const auto index = static_cast<std::size_t>(std::ranges::find(origins_, origin) - origins_.begin());
        if (index == origins_.size()) add(origin, unused_name(file_name_of(origin)), read());
        return '"' + solution_.written[index].name + '"';
    }

    // One that is safe in a directive, and hides no header that the toolkit's own would include.
    std::string unused_name(std::string name) const {
        std::ranges::replace_if(
            name, [](char c) { return !is_identifier(std::string{'_', c}) && c != '.' && c != '-'; }, '_');
        while (find_source(solution_.written, name) != nullptr || is_toolkit_header(name)) name.insert(0, "own_");
        return name;
    }

    void add(const std::string& origin, const std::string& name, std::string text) {
        origins_.push_back(origin);
        solution_.written.push_back({name, name, std::move(text)});
    }

    const Exercise& exercise_;
    const Submission& submission_;
    Solution& solution_;
    std::vector<std::string> origins_;  // By Solution::written.
    std::set<std::string> approved_;
};

}  // namespace

Solution extract_solution(const Exercise& exercise, const Submission& submission) {
    const SubmittedFile& main = main_file(exercise, submission);
    Solution solution{.file = main.name};
    const std::set<std::string> approved = HeaderGatherer(exercise, submission, solution).gather(main);
    solution.host_names = keep_device_code(solution.texts);
    for (std::size_t i = 0; i < solution.texts.size(); ++i)
        check_confined(solution.written[i].name, solution.texts[i], approved, exercise.allows_inline_ptx);
    return solution;
}

bool has_starters_name(const Exercise& exercise, const std::string& path) {
    return lower_case(file_name_of(path)) == lower_case(exercise.scenario.source.name);
}

std::vector<const SubmittedFile*> files_with_kernel(const Exercise& exercise, const Submission& submission) {
    std::vector<const SubmittedFile*> files;
    for (const SubmittedFile& file : submission.files)
        if (holds_kernel(exercise, file)) files.push_back(&file);
    prefer(files, [&](const SubmittedFile* file) { return read_submitted(*file) != exercise.scenario.source.text; });
    return files;
}

bool holds_kernel(const Exercise& exercise, const SubmittedFile& file) {
    const std::string kernel = launched_kernel(exercise);
    try {
        return defines_kernel(read_submitted(file), kernel);
    } catch (const InputError&) {
        return false;
    } catch (const Unsupported&) {
        return false;
    }
}

}  // namespace warpchalk::grading
