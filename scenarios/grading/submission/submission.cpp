#include "scenarios/grading/submission/submission.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <filesystem>
#include <map>

#include "scenarios/grading/submission/confinement.hpp"
#include "scenarios/grading/submission/main_file.hpp"
#include "sim/base/error.hpp"
#include "sim/base/files.hpp"
#include "sim/base/paths.hpp"
#include "sim/base/text.hpp"
#include "sim/base/text_file.hpp"
#include "sim/source/c_lexer.hpp"
#include "sim/source/device_part.hpp"

namespace warpchalk::grading {
namespace {

constexpr std::size_t most_units = 16;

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

bool is_translation_unit(const SubmittedFile& file) {
    return has_extension(file.name, ".cu") || has_extension(file.name, ".cpp");
}

// The exercise's own, which its teacher has seen to work.
inspect::Names settled_macros(const Exercise& exercise) {
    inspect::Names names = inspect::macros_defined_in(exercise.scenario.source.text);
    for (const SourceFile& header : exercise.provided) names.merge(inspect::macros_defined_in(header.text));
    for (const Knob& knob : exercise.scenario.knobs) names.insert(knob.macro);
    return names;
}

// Follows #include through the submission's own files. No name in a source is ever looked up on disk.
class SolutionGatherer {
public:
    SolutionGatherer(const Exercise& exercise, const Submission& submission)
        : exercise_(exercise), submission_(submission), main_(main_file(exercise, submission)) {}

    Solution gather() && {
        solution_.file = main_.name;
        solution_.units = {exercise_.scenario.source.name};
        add(main_.name, exercise_.scenario.source.name, read_submitted(main_));
        follow_includes();
        cut_out_device_code();
        const Solution alone = solution_;
        // Host code may have `asm`. Once nvcc has expanded the macros, what is left of it is seen.
        const auto check_whole = [&] { check_texts(solution_.whole_texts, true); };
        if (!succeeds(check_whole)) {
            solution_.whole_texts.clear();
        } else if (!succeeds([&] { add_other_units(); }) || !succeeds(check_whole)) {
            solution_ = alone;
        }
        if (solution_.units != alone.units) solution_.host_part_is_idle = false;
        return std::move(solution_);
    }

private:
    // What nvcc cannot be given costs no mark while the device code serves.
    template <class Step>
    static bool succeeds(Step step) {
        try {
            step();
            return true;
        } catch (const std::runtime_error&) {
            return false;
        }
    }

    void follow_includes() {
        for (std::size_t i = solution_.whole_texts.size(); i < solution_.written.size(); ++i) {
            const auto resolve = [this, i](const std::string& name, unsigned line) { return spelling(i, name, line); };
            solution_.whole_texts.push_back(
                with_includes_resolved(without_comments(solution_.written[i].text), resolve, approved_));
        }
    }

    void check_texts(const std::vector<std::string>& texts, bool allows_asm) const {
        for (std::size_t i = 0; i < texts.size(); ++i)
            check_confined(solution_.written[i].name, texts[i], approved_, allows_asm);
    }

    void cut_out_device_code() {
        solution_.device_texts = solution_.whole_texts;
        inspect::DevicePart part = inspect::keep_device_code(solution_.device_texts, settled_macros(exercise_));
        solution_.host_names = std::move(part.host_names);
        solution_.host_part_is_idle = part.is_faithful;
        check_texts(solution_.device_texts, exercise_.allows_inline_ptx);
        const auto for_nvrtc = [&](const std::string& name, unsigned) -> std::optional<std::string> {
            if (find_source(solution_.written, name) != nullptr) return '"' + name + '"';
            return is_toolkit_header(name) ? std::optional('<' + name + '>') : std::nullopt;
        };
        for (const std::string& text : solution_.device_texts)
            solution_.nvrtc_texts.push_back(with_includes_resolved(text, for_nvrtc, approved_));
    }

    void add_other_units() {
        std::vector<const SubmittedFile*> others;
        for (const SubmittedFile& file : submission_.files) {
            const bool is_taken = std::ranges::find(solution_.origins, file.name) != solution_.origins.end();
            if (is_translation_unit(file) && !is_taken && succeeds([&] { read_submitted(file); }) &&
                !holds_kernel(exercise_, file))
                others.push_back(&file);
        }
        const auto includes_main = [&](const SubmittedFile* file) { return includes(*file, main_); };
        if (std::ranges::count_if(others, includes_main) == 1)
            solution_.units = {add_unit(**std::ranges::find_if(others, includes_main))};
        std::erase_if(others, includes_main);
        for (std::size_t known = 0; known != solution_.units.size() && known < most_units && !others.empty();) {
            known = solution_.units.size();
            const inspect::Names wanted = inspect::undefined_device_names(solution_.whole_texts);
            for (const SubmittedFile* file : others) {
                if (!wanted.empty() && std::ranges::find(solution_.origins, file->name) == solution_.origins.end() &&
                    inspect::defines_any_of(read_submitted(*file), wanted))
                    solution_.units.push_back(add_unit(*file));
            }
        }
    }

    std::string add_unit(const SubmittedFile& file) {
        std::string name = unused_name(std::filesystem::path(file.name).filename());
        add(file.name, name, read_submitted(file));
        follow_includes();
        return name;
    }

    bool includes(const SubmittedFile& file, const SubmittedFile& wanted) const {
        bool found = false;
        std::set<std::string> unused;
        const auto look = [&](const std::string& name, unsigned) -> std::optional<std::string> {
            found = found || submitted_header(file.name, name) == &wanted;
            return std::nullopt;
        };
        with_includes_resolved(without_comments(read_submitted(file)), look, unused);
        return found;
    }

    const SubmittedFile* submitted_header(const std::string& includer, const std::string& name) const {
        const std::filesystem::path beside = std::filesystem::path(includer).parent_path();
        for (const std::filesystem::path& tried :
             {beside / name, std::filesystem::path(name), "include" / std::filesystem::path(name)}) {
            const auto file =
                std::ranges::find(submission_.files, tried.lexically_normal().string(), &SubmittedFile::name);
            if (file != submission_.files.end()) return &*file;
        }
        return is_toolkit_header(name) ? nullptr : file_ending_in(submission_, name);
    }

    std::optional<std::string> spelling(std::size_t from, const std::string& name, unsigned line) {
        // The exercise's header comes first, so that a student cannot change it.
        if (const SourceFile* provided = find_source(exercise_.provided, name))
            return header(name, [&] { return provided->text; });
        if (const SubmittedFile* file = submitted_header(solution_.origins[from], name))
            return header(file->name, [&] { return read_submitted(*file); });
        if (!is_toolkit_header(name))
            solution_.missing_headers.push_back(
                {name, fmt::format("{}:{}: note: {} was left out. Only the submission's own files and the compilers' "
                                   "headers, other than Thrust and CUB, can be included.",
                                   solution_.origins[from], line, name)});
        if (!may_be_system_header(name)) return std::nullopt;
        solution_.system_headers.insert(name);
        return "<" + name + ">";
    }

    template <class Read>
    std::string header(const std::string& origin, Read read) {
        const auto index =
            static_cast<std::size_t>(std::ranges::find(solution_.origins, origin) - solution_.origins.begin());
        if (index == solution_.origins.size())
            add(origin, unused_name(std::filesystem::path(origin).filename()), read());
        return '"' + solution_.written[index].name + '"';
    }

    // One that is safe in a directive, and hides no header that the toolkit's own would include.
    std::string unused_name(std::string name) const {
        std::ranges::replace_if(
            name, [](char c) { return !inspect::is_identifier(std::string{'_', c}) && c != '.' && c != '-'; }, '_');
        while (find_source(solution_.written, name) != nullptr || is_toolkit_header(name)) name.insert(0, "own_");
        return name;
    }

    void add(const std::string& origin, const std::string& name, std::string text) {
        solution_.origins.push_back(origin);
        solution_.written.push_back({name, name, std::move(text)});
    }

    const Exercise& exercise_;
    const Submission& submission_;
    const SubmittedFile& main_;
    Solution solution_;
    std::set<std::string> approved_;
};

}  // namespace

std::string read_submitted(const SubmittedFile& file) {
    if (file.unsaved) return *file.unsaved;
    std::string text = decode_text(read_file(file.path, max_submitted_file_bytes));
    if (text.find('\0') != std::string::npos) throw InputError(fmt::format("{} is not a text file", file.name));
    return text;
}

Solution extract_solution(const Exercise& exercise, const Submission& submission) {
    return SolutionGatherer(exercise, submission).gather();
}

}  // namespace warpchalk::grading
