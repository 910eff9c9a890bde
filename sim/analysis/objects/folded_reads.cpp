#include "sim/analysis/objects/folded_reads.hpp"

#include <algorithm>

#include "sim/analysis/flow/code_paths.hpp"
#include "sim/inspect/program_source.hpp"

namespace warpchalk {
namespace {

using inspect::Clause;
using inspect::Declaration;
using inspect::Expr;

enum class Mention : u8 { none, computed_with, other };

// The first in the order of evaluation. What is only sometimes evaluated counts as `other`.
Mention first_mention(const Expr& whole, const Declaration& variable, bool computes) {
    using Kind = Expr::Kind;
    const Expr& expression = inspect::without_brackets(whole);
    if (expression.kind == Kind::name && expression.declaration == &variable)
        return computes ? Mention::computed_with : Mention::other;
    if (expression.kind == Kind::size_of) return Mention::none;
    const bool assigns = expression.kind == Kind::assignment;
    const bool chooses = expression.kind == Kind::conditional || expression.text == "&&" || expression.text == "||";
    // `stream >> x` and `T::operator,` may take a reference.
    const bool operates = chooses || expression.kind == Kind::subscript || expression.kind == Kind::postfix ||
                          (expression.kind == Kind::binary && expression.text != "," && expression.text != ">>") ||
                          (expression.kind == Kind::prefix && expression.text != "&") ||
                          (assigns && expression.text != "=");
    const std::size_t count = expression.operands.size();
    for (std::size_t turn = 0; turn < count; ++turn) {
        const Mention found =
            first_mention(*expression.operands[assigns ? count - 1 - turn : turn], variable, operates);
        if (found != Mention::none) return chooses && turn != 0 ? Mention::other : found;
    }
    return Mention::none;
}

// The line of the variable's first mention, if that computes with it and nothing else on the line comes first.
std::optional<u32> line_of_early_read(const inspect::Syntax& syntax, const Declaration& variable) {
    const auto is_mention = [&](const inspect::CodeToken& token) { return token.text == variable.name; };
    const auto first = std::find_if(syntax.tokens.begin() + variable.token + 1, syntax.tokens.end(), is_mention);
    const auto token = static_cast<u32>(first - syntax.tokens.begin());
    const std::vector<Clause>& clauses = variable.function->clauses;
    const auto clause =
        std::ranges::find_if(clauses, [&](const Clause& one) { return one.first <= token && token <= one.last; });
    if (clause == clauses.end() || std::ranges::any_of(clauses, [&](const Clause& one) {
            return one.first < clause->first && one.covers(clause->first_line);
        }))
        return std::nullopt;
    for (const Expr* expression : clause->expressions) {
        if (token < expression->first || token > expression->last) continue;
        if (first_mention(*expression, variable, expression == clause->condition) == Mention::computed_with)
            return clause->first_line;
    }
    return std::nullopt;
}

// For each variable in registers, the first line that writes one of them.
std::map<const LocalVariable*, u32> first_lines_set(const Kernel& kernel, u32 function, const LocalVariables& locals) {
    std::map<const LocalVariable*, u32> lines;
    const auto held = locals.by_register(function);
    const KernelFunction& code = kernel.functions[function];
    for (const OpInfo& info : std::span(kernel.info).subspan(code.entry, code.source->instructions.size())) {
        for (const OperandUse& written : info.writes) {
            const auto found = written.is_register() ? held.find(written.operand->index) : held.end();
            if (found == held.end()) continue;
            for (const LocalVariable* variable : found->second) {
                u32& line = lines.try_emplace(variable, info.where.line).first->second;
                line = std::min(line, info.where.line);
            }
        }
    }
    return lines;
}

const Declaration* declaration_without_value(const inspect::ProgramSource& source, const LocalVariable& variable) {
    for (const Declaration& declaration : source.syntax().declarations)
        if (declaration.kind == Declaration::Kind::local && declaration.name == variable.debug->name &&
            declaration.function != nullptr && source.line_of(declaration) == variable.declared_at.line &&
            source.program().sources()[declaration.function->file].name == variable.declared_at.file) {
            const std::string_view next = source.syntax().tokens[declaration.token + 1].text;
            return next == ";" || next == "," ? &declaration : nullptr;
        }
    return nullptr;
}

std::optional<Pc> first_instruction_on(u32 line, const Kernel& kernel, const LocalVariable& variable) {
    const KernelFunction& code = kernel.functions[variable.function];
    for (u32 at = 0; at < code.source->instructions.size(); ++at) {
        const OpInfo& info = kernel.info[code.entry + at];
        if (info.where.line == line && info.where.file == variable.declared_at.file && variable.scope->holds(at))
            return code.entry + at;
    }
    return std::nullopt;
}

}  // namespace

std::map<Pc, const LocalVariable*> folded_reads(const Kernel& kernel, const LocalVariables& locals) {
    std::map<Pc, const LocalVariable*> reads;
    std::optional<inspect::ProgramSource> source;
    for (u32 function = 0; function < kernel.functions.size(); ++function) {
        if (locals.of(function).empty()) continue;
        const auto lines_set = first_lines_set(kernel, function, locals);
        for (const LocalVariable& variable : locals.of(function)) {
            const auto set = lines_set.find(&variable);
            const u32 first_set = set != lines_set.end() ? set->second : ~u32{0};
            if (variable.debug->parameter || variable.is_in_memory() || !variable.debug->type->is_scalar() ||
                variable.debug->type->is_const || first_set <= variable.declared_at.line)
                continue;
            if (!source) source.emplace(*kernel.program);
            const Declaration* declaration = declaration_without_value(*source, variable);
            const auto line =
                declaration != nullptr ? line_of_early_read(source->syntax(), *declaration) : std::nullopt;
            const auto pc = line && *line <= first_set ? first_instruction_on(*line, kernel, variable) : std::nullopt;
            // In a loop, a later line may have set it.
            if (pc && (set == lines_set.end() || !CodePaths(kernel).after(*pc)[*pc])) reads.emplace(*pc, &variable);
        }
    }
    return reads;
}

}  // namespace warpchalk
