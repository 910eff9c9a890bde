#include "scenarios/grading/submission/submission.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <filesystem>
#include <map>

#include "scenarios/grading/submission/confinement.hpp"
#include "scenarios/grading/submission/device_part.hpp"
#include "scenarios/grading/submission/main_file.hpp"
#include "sim/base/error.hpp"
#include "sim/base/files.hpp"
#include "sim/base/text.hpp"
#include "sim/base/text_file.hpp"

namespace warpchalk::grading {
namespace {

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
        if (index == origins_.size()) add(origin, unused_name(std::filesystem::path(origin).filename()), read());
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

std::string read_submitted(const SubmittedFile& file) {
    if (file.unsaved) return *file.unsaved;
    std::string text = decode_text(read_file(file.path, max_submitted_file_bytes));
    if (text.find('\0') != std::string::npos) throw InputError(fmt::format("{} is not a text file", file.path));
    return text;
}

Solution extract_solution(const Exercise& exercise, const Submission& submission) {
    const SubmittedFile& main = main_file(exercise, submission);
    Solution solution{.file = main.name};
    const std::set<std::string> approved = HeaderGatherer(exercise, submission, solution).gather(main);
    solution.host_names = keep_device_code(solution.texts);
    for (std::size_t i = 0; i < solution.texts.size(); ++i)
        check_confined(solution.written[i].name, solution.texts[i], approved, exercise.allows_inline_ptx);
    return solution;
}

}  // namespace warpchalk::grading
