#include "sim/inspect/program_source.hpp"

#include <algorithm>
#include <utility>

#include "sim/ptx/names.hpp"
#include "sim/source/excerpt.hpp"

namespace warpchalk::inspect {
namespace {

// Where a parameter has no name, the debug information leaves it out. The others are found by how they are loaded.
std::optional<std::size_t> parameter_loaded_into(const ptx::Function& function, const ptx::DebugVariable& variable) {
    const ptx::Placement& place = variable.moves.empty() ? variable.home : variable.moves[0].second;
    for (const ptx::Instruction& instruction : function.instructions) {
        const std::vector<ptx::Operand>& operands = instruction.operands;
        if (operands.size() != 2 || operands[0].kind != ptx::Operand::Kind::reg || operands[1].elements.empty() ||
            operands[1].elements[0].kind != ptx::Operand::Kind::variable ||
            function.registers[operands[0].index].name != place.name)
            continue;
        return std::ranges::find(function.parameters, operands[1].elements[0].index) - function.parameters.begin();
    }
    return std::nullopt;
}

}  // namespace

const SourceFunction* ProgramSource::function_at(const SourceLine& where, bool in_lambda) const {
    const SourceFunction* found = nullptr;
    for (const SourceFunction& function : syntax_.functions) {
        if (where.line < function.first_line || where.line > function.last_line ||
            program_.sources()[function.file].name != where.file)
            continue;
        const bool inside = where.line > function.first_line && where.line < function.last_line;
        if (!function.name.empty() || in_lambda || inside) found = &function;
    }
    return found;
}

const SourceFunction* ProgramSource::function_of(const Kernel& kernel) const {
    const std::string_view name = plain_name(kernel.name);
    for (const OpInfo& info : kernel.info) {
        const SourceFunction* function =
            info.function == 0 && info.where.known() ? function_at(info.where, false) : nullptr;
        if (function != nullptr && function->name == name) return function;
    }
    return nullptr;
}

const Declaration* ProgramSource::declaration_of(std::string_view symbol, Declaration::Kind kind) {
    const auto [known, added] = declarations_.emplace(symbol, nullptr);
    if (!added) return known->second;
    const std::string name = ptx::variable_name(symbol);
    const std::string owner = symbol.starts_with("_ZZ") ? ptx::function_name(symbol) : "";
    u32 fitting = 0;
    for (const Declaration& declaration : syntax_.declarations) {
        if (declaration.kind != kind || declaration.name != plain_name(name)) continue;
        const std::string_view function = declaration.function != nullptr ? declaration.function->name : "";
        // The demangler gives no parameters for an `extern "C"` function, so its name comes out with the variable's.
        const bool owned = function == plain_name(owner) || owner == std::string(function) + "::" + name;
        if (!owned && !(declaration.external && owner.empty())) continue;
        const Declaration* other = std::exchange(known->second, &declaration);
        if (other == nullptr || !declaration.external || other->type.name != declaration.type.name) ++fitting;
    }
    if (fitting != 1) known->second = nullptr;
    return known->second;
}

SourceRange ProgramSource::range_of(u32 first_token, u32 last_token) const {
    const CodeToken& first = syntax_.tokens[first_token];
    TextPlace begin = first.begin;
    TextPlace end = first.end;
    for (u32 index = first_token; index <= last_token; ++index) {
        const CodeToken& token = syntax_.tokens[index];
        if (token.file != first.file) continue;
        begin = std::min(begin, token.begin);
        end = std::max(end, token.end);
    }
    return {program_.sources()[first.file].name, begin.line, begin.column, end.line, end.column};
}

std::string ProgramSource::text_of(const SourceRange& range) const {
    const SourceFile* file = find_source(program_.sources(), range.file);
    std::string lines;
    for (u32 number = range.line; file != nullptr && number <= range.end_line; ++number) {
        std::string_view line = file->line(number);
        if (number == range.end_line) line = line.substr(0, range.end_column - 1);
        if (number == range.line) line.remove_prefix(std::min<std::size_t>(range.column - 1, line.size()));
        lines.append(line) += '\n';
    }
    return Excerpt(lines).text();
}

const SourceType* ProgramSource::pointer_to(const SourceType& target) {
    return &pointers_.try_emplace(&target, ptx::pointer_to(target)).first->second;
}

const SourceType* ProgramSource::reference_to(const SourceType& target) {
    return &references_.try_emplace(&target, ptx::reference_to(target)).first->second;
}

const SourceType* ProgramSource::array_of(const SourceType& element, u64 count) {
    return &arrays_.try_emplace({&element, count}, ptx::array_of(element, count)).first->second;
}

const ptx::DebugNames* debug_names(const Program& program, u32 module) {
    const ptx::Module* built = program.debug_module(module);
    return built != nullptr && built->debug ? &built->debug->names() : nullptr;
}

const ptx::DebugVariable* debug_global(const Program& program, u32 module, std::string_view symbol) {
    const ptx::DebugNames* names = debug_names(program, module);
    if (names == nullptr) return nullptr;
    const auto found = names->globals.find(symbol);
    return found != names->globals.end() ? &found->second : nullptr;
}

const ptx::DebugFunction* debug_function(const Kernel& kernel, u32 function) {
    const KernelFunction& code = kernel.functions[function];
    const ptx::Module* built = kernel.program->debug_module(code.module);
    return built != nullptr ? ptx::find_debug_function(*built, code.source->name) : nullptr;
}

std::vector<const ptx::DebugVariable*> debug_parameters(const Kernel& kernel) {
    std::vector<const ptx::DebugVariable*> listed;
    if (const ptx::DebugFunction* debug = debug_function(kernel, 0))
        for (const ptx::DebugVariable& variable : debug->variables)
            if (variable.parameter && variable.scope == 0) listed.push_back(&variable);
    if (listed.size() == kernel.parameters.size()) return listed;
    std::vector<const ptx::DebugVariable*> placed(kernel.parameters.size());
    const KernelFunction& code = kernel.functions[0];
    for (const ptx::DebugVariable* variable : listed) {
        const auto& functions = kernel.program->debug_module(code.module)->functions;
        const auto index =
            parameter_loaded_into(*std::ranges::find(functions, code.source->name, &ptx::Function::name), *variable);
        if (index && *index < placed.size()) placed[*index] = variable;
    }
    return placed;
}

bool is_as_written(const Kernel& kernel, u32 function) {
    return kernel.program->modules()[kernel.functions[function].module].debug != nullptr;
}

std::span<const std::byte> argument_bytes(const Launch& launch, std::size_t parameter) {
    if (parameter >= launch.kernel->parameters.size()) return {};
    const KernelParameter& place = launch.kernel->parameters[parameter];
    if (u64{place.offset} + place.size > launch.arguments.size()) return {};
    return std::span(launch.arguments).subspan(place.offset, place.size);
}

std::string_view plain_name(std::string_view function_name) {
    std::size_t end = function_name.size();
    for (int open = 0; end > 0 && (open > 0 || function_name[end - 1] == '>'); --end)
        open += function_name[end - 1] == '>' ? 1 : function_name[end - 1] == '<' ? -1 : 0;
    function_name = function_name.substr(0, end);
    return function_name.substr(function_name.rfind(':') + 1);
}

}  // namespace warpchalk::inspect
