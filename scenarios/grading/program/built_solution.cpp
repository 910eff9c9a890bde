#include "scenarios/grading/program/built_solution.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <filesystem>
#include <set>

#include "cuda/process/process.hpp"
#include "cuda/toolchain/includes.hpp"
#include "cuda/toolchain/nvcc/link.hpp"
#include "cuda/toolchain/nvcc/stage.hpp"
#include "cuda/toolchain/toolkit.hpp"
#include "scenarios/grading/program/make_plan.hpp"
#include "sim/base/diagnostic.hpp"
#include "sim/base/paths.hpp"
#include "sim/base/text.hpp"
#include "sim/base/text_file.hpp"
#include "sim/base/wording.hpp"

namespace warpchalk::grading {
namespace {

constexpr SandboxLimits compiler_limits{.processor_seconds = 60,
                                        .memory_bytes = u64{2} << 30,
                                        .output_bytes = u64{1} << 20,
                                        .file_bytes = u64{256} << 20,
                                        .milliseconds_between_looks = 100};

std::string placed_in(const std::string& folder, const std::string& path) {
    return (std::filesystem::path(folder) / path).lexically_normal();
}

std::string own_name_of(const std::string& path) {
    return std::filesystem::path(path).filename();
}

bool is_linked(const nvcc::Arguments& arguments) {
    return (arguments.goal == nvcc::Goal::executable || arguments.goal == nvcc::Goal::run) &&
           !arguments.inputs.empty() && std::ranges::count(arguments.link_flags, "-shared") == 0;
}

// A source that another includes, as main.cu often does kernel.cu, is built as a part of that one.
std::set<std::string> included_by(const std::vector<std::string>& sources, const nvcc::Arguments& arguments) {
    std::vector<std::string> searched;
    searched.reserve(arguments.include_folders.size());
    for (const nvcc::IncludeFolder& folder : arguments.include_folders) searched.push_back(folder.path);
    std::set<std::string> included;
    for (const std::string& source : sources) {
        const TranslationUnit unit = gather_includes({.name = own_name_of(source), .text = read_text_file(source)},
                                                     std::filesystem::path(source).parent_path(), searched,
                                                     [&](const std::string& path) { return arguments.may_read(path); });
        included.insert(unit.files.begin() + 1, unit.files.end());
    }
    return included;
}

void leave_out(std::vector<std::string>& sources, const std::set<std::string>& included) {
    std::erase_if(sources,
                  [&](const std::string& path) { return included.contains(std::filesystem::weakly_canonical(path)); });
}

std::string first_lines(std::string_view log) {
    constexpr std::size_t most_lines = 20;
    std::string text;
    for (std::size_t lines = 0; !log.empty() && lines < most_lines;) {
        const std::string_view line = take_line(log);
        if (without_outer_blanks(line).empty()) continue;
        text += fmt::format("\n{:.300}", line);
        ++lines;
    }
    return log.empty() ? text : text + "\nThere is more.";
}

// Warnings may come first, and only the first lines are shown.
std::string_view from_first_error(std::string_view log) {
    const std::size_t error = std::min(log.find(": error"), log.find(": fatal error"));
    const bool is_linkers = log.find("ld returned") != std::string_view::npos;
    return error == std::string_view::npos || is_linkers ? log : log.substr(log.rfind('\n', error) + 1);
}

}  // namespace

void require_marking_sandbox() {
    if (!sandbox_is_available())
        throw Unsupported(
            "nothing was run. A whole program is built and marked only in a sandbox, and this Linux allows neither "
            "Landlock (5.13 or later) nor user namespaces. Turn one of them on.");
}

BuiltSolution::BuiltSolution(const ProgramRules& rules, const FolderContents& files, Build build,
                             const BuiltSolution* earlier)
    : rules_(rules), build_(build), earlier_(earlier), sandbox_(toolkit_sandbox()), files_(rules.provided) {
    require_marking_sandbox();
    sandbox_.readable.push_back(sources_.path());
    sandbox_.limits = compiler_limits;
    files_.insert(files.begin(), files.end());
    files_.insert(rules.starters.begin(), rules.starters.end());
    for (const auto& [name, bytes] : files_) sources_.write(name, bytes);
    try {
        rules.has_makefile ? build_by_makefile() : build_by_flags(files);
    } catch (const InputError& error) {
        std::string log = error.what();
        replace_each(log, sources_.path() + '/', "");
        replace_each(log, std::filesystem::path(toolkit().host_compiler).parent_path().string() + '/', "");
        throw InputError("It does not compile." + first_lines(from_first_error(log)));
    }
}

bool BuiltSolution::has_line(const SourceLine& where) const {
    return std::ranges::any_of(files_, [&](const auto& file) {
        return (file.first == where.file || own_name_of(file.first) == where.file) &&
               where.line <= static_cast<u64>(std::ranges::count(file.second, '\n')) + 1;
    });
}

void BuiltSolution::restore_text(SourceFile& recorded) const {
    std::vector<std::string> texts;
    for (const auto& [name, bytes] : files_)
        if (name == recorded.name || own_name_of(name) == recorded.name) texts.push_back(decode_text(bytes));
    if (!texts.empty() && std::ranges::count(texts, recorded.text) == 0) recorded.text = texts.front();
}

nvcc::Arguments BuiltSolution::arguments_of(const std::string& folder, const std::vector<std::string>& words) {
    nvcc::Arguments arguments = nvcc::parse_arguments(words, sandbox_);
    // Marks come from one build, whatever the Makefile's -G says.
    arguments.build = build_;
    arguments.own_build = Build::optimised;
    for (std::vector<std::string>* paths : {&arguments.inputs, &arguments.library_folders})
        for (std::string& path : *paths) path = placed_in(folder, path);
    for (nvcc::IncludeFolder& included : arguments.include_folders) included.path = placed_in(folder, included.path);
    for (std::string& header : arguments.pre_includes)
        if (is_file(placed_in(folder, header))) header = placed_in(folder, header);
    is_relocatable_ = is_relocatable_ || arguments.relocatable;
    return arguments;
}

nvcc::CompiledObject BuiltSolution::compiled(const nvcc::Arguments& arguments, const std::string& source) {
    const auto is_provided = [&](const std::string& path) {
        return rules_.provided.contains(
            std::filesystem::path(path).lexically_normal().lexically_relative(sources_.path()));
    };
    arguments.require_readable(source);
    const std::string key =
        is_provided(source) ? nvcc::CacheKey().add(nvcc::Stage(arguments, source).recipe()).text() : "";
    if (earlier_ != nullptr && earlier_->reusable_.contains(key)) return earlier_->reusable_.at(key);
    nvcc::CompiledObject object = nvcc::compile_object(arguments, source, nvcc::Cache(products_.path()));
    if (!key.empty() && std::ranges::all_of(object.headers, is_provided)) reusable_[key] = object;
    return object;
}

BuiltSolution::Objects BuiltSolution::objects_of(const nvcc::Arguments& arguments) {
    Objects objects;
    for (const std::string& input : arguments.inputs) {
        if (const auto made = made_.find(input); made != made_.end()) {
            objects.insert(objects.end(), made->second.begin(), made->second.end());
        } else if (const FileKind kind = nvcc::kind_of_input(arguments, input); kind < FileKind::header) {
            objects.push_back(compiled(arguments, input));
        } else if (kind != FileKind::header) {
            arguments.require_readable(input);
            objects.push_back({input});
        }
    }
    return objects;
}

void BuiltSolution::link(nvcc::Arguments arguments) {
    std::erase_if(arguments.libraries, [&](const std::string& library) {
        return std::ranges::any_of(arguments.library_folders, [&](const std::string& folder) {
            const std::string archive = placed_in(folder, "lib" + library + ".a");
            if (made_.contains(archive)) arguments.inputs.push_back(archive);
            return made_.contains(archive);
        });
    });
    // Those of the teacher's own toolkit are out of reach.
    std::erase_if(arguments.library_folders,
                  [&](const std::string& folder) { return !folder.starts_with(sources_.path()); });
    const Objects objects = objects_of(arguments);
    // The linker's messages name each object by its input.
    if (objects.size() != arguments.inputs.size()) arguments.inputs.assign(objects.size(), "an object");
    if (objects.empty()) throw InputError("There is no source file to build.");
    arguments.goal = nvcc::Goal::executable;
    products_.write(name_, nvcc::link_program(arguments, objects).bytes);
    std::filesystem::permissions(executable(), std::filesystem::perms::owner_all);
}

void BuiltSolution::build_by_makefile() {
    std::vector<nvcc::Arguments> programs;
    std::vector<std::string> names;
    for (const auto& [folder, words] : commands_of_makefile(sources_.path(), rules_.target, sandbox_)) {
        const nvcc::Arguments arguments = arguments_of(folder, words);
        const std::string output = placed_in(folder, arguments.output);
        if (is_linked(arguments)) {
            programs.push_back(arguments);
            names.push_back(arguments.output.empty() ? "a.out" : own_name_of(output));
        } else if (arguments.goal == nvcc::Goal::device_link) {
            made_[output] = {};  // The simulator links device code as it loads it.
        } else if (arguments.goal == nvcc::Goal::object && arguments.output.empty()) {
            for (const std::string& source : arguments.inputs)
                made_[placed_in(folder, std::filesystem::path(source).filename().replace_extension(".o"))] = {
                    compiled(arguments, source)};
        } else if (arguments.goal == nvcc::Goal::object || arguments.goal == nvcc::Goal::archive) {
            made_[output] = objects_of(arguments);
        }
    }
    if (programs.size() != 1)
        throw InputError(
            fmt::format("The Makefile builds {}. Name the target that builds the one to mark, with 'target'.",
                        programs.empty() ? "no program with nvcc or the host's compiler" : listed(names)));
    name_ = names.front();
    link(programs.front());
}

// A student's further sources may be old versions, so they join only if something is missing without them.
void BuiltSolution::build_by_flags(const FolderContents& files) {
    std::vector<std::string> words = rules_.flags;
    words.emplace_back("-I.");
    nvcc::Arguments arguments = arguments_of(sources_.path(), words);
    std::vector<std::string> further;
    for (const auto& [name, bytes] : files_) {
        if (kind_of_file(name) >= FileKind::header) continue;
        const bool is_further =
            files.contains(name) && !rules_.starters.contains(name) && !rules_.provided.contains(name);
        (is_further ? further : arguments.inputs).push_back(sources_.path(name));
    }
    const std::set<std::string> included = included_by(arguments.inputs, arguments);
    leave_out(arguments.inputs, included);
    for (const std::string& source : arguments.inputs) made_[source] = {compiled(arguments, source)};
    try {
        link(arguments);
    } catch (const InputError&) {
        leave_out(further, included);
        leave_out(further, included_by(further, arguments));
        if (further.empty()) throw;
        arguments.inputs.insert(arguments.inputs.end(), further.begin(), further.end());
        link(arguments);
    }
}

}  // namespace warpchalk::grading
