#include "cuda/toolchain/assembler.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "cuda/elf/cubin.hpp"
#include "cuda/toolchain/toolkit.hpp"
#include "sim/base/text.hpp"
#include "sim/ptx/module_text.hpp"
#include "sim/ptx/names.hpp"
#include "sim/source/c_lexer.hpp"

namespace warpchalk {
namespace {

constexpr std::string_view local_atomic_warning = "Cannot do atomic on local memory";

// Finds the user's lines in PTX that need not be valid, so the parser is of no use.
class PtxPlaces {
public:
    PtxPlaces(std::string_view ptx, const Sources& sources) : lines_(split_lines(ptx)) {
        for (const std::string_view line : lines_) {
            const std::vector<std::string_view> parts = split(without_outer_blanks(line), "\"");
            if (parts.size() < 3 || !parts[0].starts_with(".file")) continue;
            const auto source = std::ranges::find(sources, ptx::unescaped(parts[1]), &SourceFile::path);
            if (source != sources.end()) files_[words_of(parts[0]).back()] = source->name;
        }
    }

    // Of the code on this line of the PTX, counted from 1.
    SourceLine at(std::size_t number) const {
        for (std::size_t i = std::min(number, lines_.size()); i-- > 0 && lines_[i] != "{";)
            if (SourceLine place = marked_on(i); place.known()) return place;
        return {};
    }

    // Where a kernel begins, or where anything else is first used.
    SourceLine of(std::string_view word) const {
        for (std::size_t i = 0; i < lines_.size(); ++i) {
            if (lines_[i].find(word) == std::string_view::npos) continue;
            const std::vector<std::string> words = words_of(lines_[i]);
            if (std::ranges::find(words, word) == words.end()) continue;
            const bool is_kernel = std::ranges::find(words, ".entry") != words.end();
            SourceLine place = lines_[i].starts_with('\t') ? at(i) : SourceLine{};
            for (std::size_t next = i; is_kernel && !place.known() && next < lines_.size(); ++next)
                place = marked_on(next);
            if (place.known()) return place;
        }
        return {};
    }

private:
    static std::vector<std::string> words_of(std::string_view line) { return words_between(line, " \t,;()[]+"); }

    // `.loc 2 84 3, function_name $L__info_string0, inlined_at 1 5 3`
    SourceLine marked_on(std::size_t index) const {
        const std::vector<std::string> words = words_of(lines_[index]);
        for (std::size_t i = 0; i + 2 < words.size(); ++i) {
            if ((words[i] == ".loc" || words[i] == "inlined_at") && files_.contains(words[i + 1]))
                return {files_.at(words[i + 1]), number_in<u32>(words[i + 2]).value_or(0)};
        }
        return {};
    }

    std::vector<std::string_view> lines_;
    std::map<std::string, std::string> files_;  // The user's, by number.
};

SourceLine first_place_of(std::string_view word, const std::vector<PtxPlaces>& units) {
    for (const PtxPlaces& unit : units)
        if (SourceLine place = unit.of(word); place.known()) return place;
    return {};
}

// "ptxas fatal   : Unresolved extern function '_Z1fv'", "ptxas unit.ptx, line 30; error   : Unknown modifier '.x'"
std::optional<Diagnostic> assembler_error_in(std::string_view line, const std::vector<PtxPlaces>& units) {
    const std::string_view tool = line.substr(0, line.find(' '));
    const std::size_t level = std::min(line.find(" error   : "), line.find(" fatal   : "));
    if ((tool != "ptxas" && tool != "nvlink") || level == std::string_view::npos) return std::nullopt;
    std::string message(line.substr(line.find(": ", level) + 2));
    // The objects are ours, and their names mean nothing to the user.
    if (tool == "nvlink") message.erase(std::min(message.find(" in '"), message.size()));

    SourceLine where;
    const std::vector<std::string> before = words_between(line.substr(0, level), " ;");
    if (const auto number = number_in<std::size_t>(before.back()); number && units.size() == 1)
        where = units.front().at(*number);
    if (const std::vector<std::string_view> quoted = split(message, "'"); quoted.size() > 2 && !quoted[1].empty()) {
        const std::string symbol(quoted[1]);
        if (!where.known()) where = first_place_of(symbol, units);
        if (const std::string name = ptx::function_name(symbol); name != symbol)
            message += fmt::format(". That is {} in the source", name);
    }
    return Diagnostic{where, true, fmt::format("{}: {}", tool, message)};
}

// Unknown if there are several.
SourceLine only_line_with_atomic(const Sources& sources) {
    std::set<SourceLine> found;
    for (const SourceFile& source : sources) {
        for (const inspect::Token& token : inspect::code_tokens(source.text))
            if (inspect::is_word(token.kind) && token.text.find("atomic") != std::string_view::npos)
                found.insert({source.name, token.line});
    }
    return found.size() == 1 ? *found.begin() : SourceLine{};
}

// "warning: kernel.cu(5): Warning: Cannot do atomic on local memory". nvcc names the toolkit's header instead.
std::optional<Diagnostic> local_atomic_in(std::string_view line, const Sources& sources) {
    if (!line.starts_with("warning: ") || !line.ends_with(local_atomic_warning)) return std::nullopt;
    SourceLine where = only_line_with_atomic(sources);
    for (const SourceFile& source : sources) {
        const std::string start = fmt::format("warning: {}(", source.path);
        if (line.starts_with(start))
            where = {source.name, number_in<u32>(split(line.substr(start.size()), ")").front()).value_or(0)};
    }
    return Diagnostic{where, true,
                      fmt::format("{}. An atomic works on global or shared memory, not on a thread's own variable",
                                  local_atomic_warning)};
}

void run_or_refuse(const BuildFolder& build_folder, const std::vector<std::string>& command,
                   std::span<const std::string> units, const Sources& sources) {
    const ToolResult result = build_folder.run(command);
    if (result.succeeded) return;
    refuse_assembler_errors(result.log, units, sources);
    throw InputError(fmt::format("{} failed. {}", command.front(), without_outer_blanks(result.log)));
}

}  // namespace

std::vector<MachineCode> assemble(const BuildFolder& build_folder, std::span<const std::string> units, bool relocatable,
                                  const Sources& sources) {
    const std::string libraries = toolkit().include_folders.front() + "/../lib";
    std::vector<std::string> link{"nvlink",         "-arch=sm_90",           "-o",         "linked.cubin",
                                  "-L" + libraries, "-L" + libraries + "64", "-lcudadevrt"};
    std::vector<MachineCode> made;
    for (std::size_t i = 0; i < units.size(); ++i) {
        build_folder.write("unit.ptx", units[i]);
        link.push_back(fmt::format("unit-{}.cubin", i));
        std::vector<std::string> command{"ptxas", "-arch=sm_90", "unit.ptx", "-o", link.back()};
        if (relocatable) command.emplace_back("--compile-only");
        if (!ptx::is_debug_build(units[i])) command.emplace_back("-lineinfo");
        run_or_refuse(build_folder, command, units.subspan(i, 1), sources);
        made.push_back(read_cubin(build_folder.read(link.back())));
    }
    if (relocatable) run_or_refuse(build_folder, link, units, sources);
    return made;
}

void refuse_assembler_errors(std::string_view log, std::span<const std::string> units, const Sources& sources) {
    if (log.empty()) return;
    std::vector<PtxPlaces> places;
    for (const std::string& unit : units) places.emplace_back(unit, sources);
    std::vector<Diagnostic> errors;
    std::string text;
    for (const std::string_view line : split_lines(log)) {
        std::optional<Diagnostic> error = assembler_error_in(line, places);
        if (!error) error = local_atomic_in(line, sources);
        const bool is_summary = !errors.empty() && line.ends_with("aborted due to errors");
        if (!error || is_summary || std::ranges::find(errors, *error) != errors.end()) continue;
        if (!error->where.known() && !sources.empty()) error->where.file = sources.front().name;
        text += fmt::format("{}{}", errors.empty() ? "" : "\n", SourceError(error->where, error->message).what());
        errors.push_back(std::move(*error));
    }
    if (!errors.empty()) throw AssemblerError(text, std::move(errors));
}

}  // namespace warpchalk
