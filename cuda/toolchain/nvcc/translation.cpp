#include "cuda/toolchain/nvcc/translation.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <filesystem>

#include "cuda/process/process.hpp"
#include "cuda/toolchain/assembler.hpp"
#include "cuda/toolchain/compiler_log.hpp"
#include "cuda/toolchain/nvcc/libraries.hpp"
#include "cuda/toolchain/nvcc/prerequisites.hpp"
#include "sim/base/pasted_characters.hpp"
#include "sim/base/text_file.hpp"
#include "sim/compiled/file_kind.hpp"

namespace warpchalk::nvcc {
namespace {

void refuse_missing_library_header(const std::string& log) {
    constexpr std::string_view before = "fatal error: ";
    const std::size_t end = log.find(": No such file or directory");
    const std::size_t begin = log.rfind(before, end);
    if (end == std::string::npos || begin == std::string::npos) return;
    const std::string header = log.substr(begin + before.size(), end - begin - before.size());
    const std::size_t line_start = log.rfind('\n', begin) + 1;
    const std::string place = log.substr(line_start, log.rfind(':', begin - 3) - line_start);
    const std::string_view library = library_of(header);
    // A header of the user's may well be called cuMatrix.h; the driver API's own is never missing.
    if (!library.empty() && library != library_of("cuda"))
        refuse_library(fmt::format("{}'s header {}", library, header), "includes it at " + place);
}

// The header of a library that we lack is empty, so a use of the library is a name that is not declared.
void refuse_undeclared_library_name(const std::string& log) {
    constexpr std::string_view word_characters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_";
    const std::vector<Diagnostic> diagnostics = parse_diagnostics(log);
    const auto first = std::ranges::find(diagnostics, true, &Diagnostic::is_error);
    if (first == diagnostics.end()) return;
    const std::string_view message = first->message;
    const auto says = [&](std::string_view words) { return message.find(words) != std::string_view::npos; };
    if (!std::ranges::any_of(std::array{"is undefined", "declar", "name a type", "unknown type name"}, says)) return;
    for (std::size_t at = 0; at < message.size();) {
        const std::size_t end = std::min(message.find_first_not_of(word_characters, at), message.size());
        const std::string_view name = message.substr(at, end - at);
        if (const std::string_view library = undeclared_library(name); !library.empty())
            refuse_library(library, fmt::format("uses {} at {}:{}", name, first->where.file, first->where.line));
        at = end + 1;
    }
}

std::string pasted_hint_at(const Stage& stage, const SourceLine& staged) {
    try {
        const bool own = staged.file == stage.source_name();
        const SourceFile file{.text = own ? stage.source_text() : read_text_file(stage.resolve(staged.file).path)};
        return pasted_character_hint(file.line(staged.line));
    } catch (const std::runtime_error&) {
        return {};  // It is none of the user's files.
    }
}

constexpr std::string_view relocation_hint =
    "If another file defines it, name that file too and compile with -rdc=true (for `warpchalk check`, "
    "--nvcc=-rdc=true). Without that, device code can call only what its own file defines.";

}  // namespace

void fail_compile(const Stage& stage, const std::string& raw_log) {
    std::string log = stage.translate(raw_log);
    refuse_missing_library_header(log);
    refuse_undeclared_library_name(log);
    while (log.ends_with('\n')) log.pop_back();
    if (log.empty()) log = "nvcc was stopped before it had finished.";
    std::vector<Diagnostic> diagnostics = parse_diagnostics(log);
    const std::vector<Diagnostic> staged = parse_diagnostics(raw_log);
    for (std::size_t i = 0; i < std::min(diagnostics.size(), staged.size()); ++i) {
        Diagnostic& diagnostic = diagnostics[i];
        const std::string hint = diagnostic.is_error ? pasted_hint_at(stage, staged[i].where) : "";
        if (hint.empty()) continue;
        log += fmt::format("\n{}:{}: {}", diagnostic.where.file, diagnostic.where.line, hint);
        diagnostic.message += ". " + hint;
        break;
    }
    throw SourceError(log, std::move(diagnostics));
}

Sources staged_sources(const Stage& stage, const ScratchFolder& scratch, const std::vector<std::string>& headers) {
    Sources sources{{stage.resolve(stage.source_name()).name, scratch.path(stage.source_name()), stage.source_text()}};
    for (const std::string& header : headers) {
        const StagedFile file = stage.resolve(header);
        if (file.is_library) continue;
        try {
            sources.push_back(
                {file.name, header.starts_with('/') ? header : scratch.path(header), read_text_file(file.path)});
        } catch (const std::runtime_error&) {
            continue;  // Too large to show, or no text: its code counts as a library's.
        }
    }
    return sources;
}

Translation::Translation(const Arguments& arguments, const std::string& source, const std::vector<std::string>& goal)
    : stage_(arguments, source) {
    stage_.set_up(scratch_);
    for (const auto& entry : std::filesystem::directory_iterator(scratch_.path()))
        given_.insert(entry.path().filename());
    std::vector<std::string> command = stage_.command(arguments.build, goal.front() == "-c");
    command.insert(command.end(), goal.begin(), goal.end());
    command.insert(command.end(), {"-o", result_name});
    if (goal.front() != "-E" && goal.front() != "-M") command.insert(command.end(), {"-MD", "-MF", rule_name});
    ToolRun run(command, scratch_.path(), arguments.sandbox);
    if (!run.succeeded(arguments.interrupt)) fail_compile(stage_, run.log());
    warnings_ = stage_.translate(run.log());
}

Sources Translation::sources() const {
    return staged_sources(stage_, scratch_, Prerequisites::named_by(scratch_.read(rule_name)).users_headers(stage_));
}

std::map<std::string, std::string> Translation::by_products() const {
    std::map<std::string, std::string> files;
    for (const auto& entry : std::filesystem::directory_iterator(scratch_.path())) {
        const std::string name = entry.path().filename();
        if (!given_.contains(name) && name != result_name && name != rule_name) files[name] = scratch_.read(name);
    }
    return files;
}

std::vector<std::string> headers_of(const Arguments& arguments, const std::string& source) {
    const Translation rule(arguments, source, {"-M"});
    std::vector<std::string> headers = Prerequisites::named_by(rule.result()).users_headers(rule.stage());
    for (std::string& header : headers) header = rule.stage().resolve(header).path;
    return headers;
}

void refuse_device_code(const Arguments& arguments, const std::vector<std::string>& inputs, const std::string& log) {
    std::vector<std::string> units;
    Sources sources;
    for (const std::string& input : inputs) {
        if (kind_of_input(arguments, input) != FileKind::cuda) continue;
        const Translation ptx(arguments, input, {"-ptx"});
        units.push_back(ptx.result());
        std::ranges::move(ptx.sources(), std::back_inserter(sources));
    }
    if (sources.empty()) sources.push_back({.name = inputs.front()});
    try {
        refuse_assembler_errors(log, units, sources);
    } catch (const AssemblerError& error) {
        if (log.find("Unresolved extern") == std::string::npos) throw;
        std::vector<Diagnostic> diagnostics = error.diagnostics();
        diagnostics.back().message += fmt::format(". {}", relocation_hint);
        throw AssemblerError(fmt::format("{}\n{}", error.what(), relocation_hint), std::move(diagnostics));
    }
}

}  // namespace warpchalk::nvcc
