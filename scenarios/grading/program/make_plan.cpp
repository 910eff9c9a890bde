#include "scenarios/grading/program/make_plan.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <optional>
#include <span>

#include "cuda/process/process.hpp"
#include "cuda/toolchain/nvcc/compile_object.hpp"
#include "cuda/toolchain/toolkit.hpp"
#include "sim/base/error.hpp"
#include "sim/base/shell_words.hpp"
#include "sim/base/text.hpp"

namespace warpchalk::grading {
namespace {

using CommandWords = std::vector<std::string>;

// "g++" from "/usr/bin/x86_64-linux-gnu-g++-12".
std::string tool_named_by(const std::string& word) {
    const std::vector<std::string> parts = words_between(std::filesystem::path(word).filename().native(), "-");
    const auto last = std::find_if(parts.rbegin(), parts.rend(),
                                   [](const std::string& part) { return part.front() < '0' || part.front() > '9'; });
    return last == parts.rend() ? "" : *last;
}

CommandWords from_host_compiler(std::span<const std::string> words) {
    constexpr std::array shared_flags{"-c", "-o", "-I", "-D",   "-U",       "-L",       "-l",
                                      "-M", "-x", "-E", "-Wl,", "-include", "-isystem", "-shared"};
    CommandWords converted;
    for (const std::string& word : words) {
        const auto starts_it = [&](const char* flag) { return word.starts_with(flag); };
        if (word.starts_with('-') && std::ranges::none_of(shared_flags, starts_it))
            converted.emplace_back("-Xcompiler");
        converted.push_back(word);
    }
    return converted;
}

std::optional<CommandWords> as_nvcc_takes(std::span<const std::string> words) {
    // Variables and wrappers such as ccache come before the tool.
    while (!words.empty() && (words.front().find('=') != std::string::npos || words.front() == "ccache"))
        words = words.subspan(1);
    if (words.size() < 2) return std::nullopt;
    constexpr std::array host_compilers{"g++", "gcc", "c++", "cc", "clang", "clang++"};
    const std::string tool = tool_named_by(words.front());
    if (tool == "nvcc") return CommandWords(words.begin() + 1, words.end());
    if (std::ranges::count(host_compilers, tool) != 0) return from_host_compiler(words.subspan(1));
    if (tool != "ar") return std::nullopt;
    CommandWords archive{"-lib", "-o"};
    archive.insert(archive.end(), words.begin() + 2, words.end());
    return archive;
}

// Without their redirections.
std::vector<CommandWords> simple_commands(std::string_view line) {
    std::vector<CommandWords> commands(1);
    bool is_redirected = false;
    for (std::string& word : split_words(line)) {
        const bool is_operator = word == "&&" || word == "||" || word == "|" || word == ";";
        const bool ends_command = is_operator || word.ends_with(';');
        is_redirected = is_redirected || word.starts_with('>') || word.starts_with("2>") || word.starts_with('#');
        if (!is_operator && !is_redirected)
            commands.back().push_back(word.substr(0, word.size() - (ends_command ? 1 : 0)));
        if (!ends_command) continue;
        commands.emplace_back();
        is_redirected = false;
    }
    return commands;
}

std::string listed_recipes(const std::string& folder, const std::string& target, const Sandbox& sandbox) {
    const std::string tools = std::filesystem::path(toolkit().nvcc).parent_path();
    CommandWords command{"/usr/bin/env",          fmt::format("PATH={}:/usr/bin:/bin", tools),
                         nvcc::host_tool("make"), "--dry-run",
                         "--print-directory",     "--"};
    if (!target.empty()) command.push_back(target);
    ToolRun make(std::move(command), folder, sandbox);
    const bool succeeded = make.succeeded();
    std::string log = make.log();
    replace_each(log, "\\\n", " ");
    if (succeeded) return log;
    const std::size_t trouble = std::min(log.find("***"), log.find("env: "));
    std::string_view rest =
        std::string_view(log).substr(trouble == std::string::npos ? 0 : log.rfind('\n', trouble) + 1);
    throw InputError(fmt::format("make fails. Is every file that it needs 'provided'?\n{}", take_line(rest)));
}

}  // namespace

std::vector<BuildCommand> commands_of_makefile(const std::string& folder, const std::string& target,
                                               const Sandbox& sandbox) {
    constexpr std::string_view entering = ": Entering directory '";
    const std::string recipes = listed_recipes(folder, target, sandbox);
    std::vector<BuildCommand> commands;
    std::vector<std::string> folders{folder};
    for (const std::string_view line : split_lines(recipes)) {
        if (const std::size_t at = line.find(entering); at != std::string_view::npos && line.ends_with('\''))
            folders.emplace_back(line.substr(at + entering.size())).pop_back();
        if (line.find(": Leaving directory '") != std::string_view::npos && folders.size() > 1) folders.pop_back();
        std::filesystem::path here = folders.back();
        for (const CommandWords& words : simple_commands(line)) {
            if (words.size() == 2 && words.front() == "cd") here /= words.back();
            if (std::optional<CommandWords> taken = as_nvcc_takes(words)) commands.push_back({here, std::move(*taken)});
        }
    }
    return commands;
}

}  // namespace warpchalk::grading
