#include "sim/ptx/scopes.hpp"

#include <algorithm>

#include "sim/base/text.hpp"

namespace warpchalk::ptx {
namespace {

constexpr std::size_t max_scope_depth = 64;

bool may_be_label(const Operand& operand) {
    return operand.kind == Operand::Kind::symbol || operand.kind == Operand::Kind::special;
}

}  // namespace

void Scopes::open() {
    if (scopes_.size() == max_scope_depth) lexer_.refuse("scopes are nested more than 64 deep");
    scopes_.emplace_back();
}

// Returns whether a name is left that an outer scope may have as a label.
bool Scopes::resolve_labels(const Scope& scope, Operand& operand) {
    if (may_be_label(operand)) {
        if (const auto label = scope.labels.find(operand.name); label != scope.labels.end()) {
            operand = {.kind = Operand::Kind::label, .index = label->second};
            return false;
        }
        const auto targets = scope.targets.find(operand.name);
        if (targets == scope.targets.end()) return true;
        for (const Operand& target : targets->second) allowance_.spend(lexer_, sizeof(Operand) + target.name.size());
        operand = {.kind = Operand::Kind::list, .elements = targets->second};
    }
    if (operand.kind != Operand::Kind::list) return false;
    bool left = false;
    for (Operand& element : operand.elements) {
        if (!may_be_label(element)) continue;
        const auto label = scope.labels.find(element.name);
        if (label == scope.labels.end()) {
            left = true;
        } else {
            element = {.kind = Operand::Kind::label, .index = label->second};
        }
    }
    return left;
}

std::unordered_map<std::string_view, u32> Scopes::close() {
    Scope scope = std::move(scopes_.back());
    scopes_.pop_back();
    for (const u32 index : scope.waiting) {
        bool left = false;
        for (Operand& operand : function_.instructions[index].operands) left = resolve_labels(scope, operand) || left;
        if (left && !scopes_.empty()) scopes_.back().waiting.push_back(index);
    }
    return std::move(scope.labels);
}

void Scopes::declare_register(std::string_view name, Type type, u32 vector) {
    const auto first = static_cast<u32>(function_.registers.size());
    allowance_.spend(lexer_, vector * (sizeof(Register) + name.size()));
    function_.registers.insert(function_.registers.end(), vector, Register{std::string(name), type});
    scopes_.back().names[name] = {vector == 1 ? Operand::Kind::reg : Operand::Kind::vector, first, vector};
}

void Scopes::declare_registers(std::string_view prefix, Type type, u32 count) {
    allowance_.spend(lexer_, count * (sizeof(Register) + prefix.size()));
    scopes_.back().numbered[prefix] = {Operand::Kind::reg, static_cast<u32>(function_.registers.size()), count};
    for (u32 i = 0; i < count; ++i) function_.registers.push_back({std::string(prefix) + std::to_string(i), type});
}

u32 Scopes::declare_variable(std::string_view name, Variable variable) {
    const auto index = static_cast<u32>(function_.variables.size());
    function_.variables.push_back(std::move(variable));
    scopes_.back().names[name] = {Operand::Kind::variable, index};
    return index;
}

void Scopes::declare_label(std::string_view name) {
    if (!scopes_.back().labels.emplace(name, static_cast<u32>(function_.instructions.size())).second)
        lexer_.fail("the label `" + std::string(name) + "` is defined twice");
}

void Scopes::declare_targets(std::string_view name, std::vector<Operand> labels) {
    scopes_.back().targets[name] = std::move(labels);
}

void Scopes::add_instruction(Instruction instruction) {
    if (std::ranges::any_of(instruction.operands, may_be_label))
        scopes_.back().waiting.push_back(static_cast<u32>(function_.instructions.size()));
    function_.instructions.push_back(std::move(instruction));
}

std::optional<Scopes::Binding> Scopes::find_in(const Scope& scope, std::string_view name) {
    constexpr std::size_t most_digits = 9;
    for (std::size_t digits = 1; digits < name.size() && digits <= most_digits; ++digits) {
        const std::size_t split = name.size() - digits;
        if (scope.numbered.empty() || name[split] < '0' || name[split] > '9') break;
        const auto family = scope.numbered.find(name.substr(0, split));
        if (family == scope.numbered.end()) continue;
        u32 number = 0;
        read_number(name.substr(split), number);
        if (number < family->second.count) return Binding{Operand::Kind::reg, family->second.first + number};
    }
    const auto found = scope.names.find(name);
    return found == scope.names.end() ? std::nullopt : std::optional(found->second);
}

Operand Scopes::resolve(std::string_view name) const {
    for (auto scope = scopes_.rbegin(); scope != scopes_.rend(); ++scope) {
        const std::optional<Binding> binding = find_in(*scope, name);
        if (!binding) continue;
        if (binding->kind != Operand::Kind::vector) return {.kind = binding->kind, .index = binding->first};
        Operand vector{.kind = Operand::Kind::vector};
        allowance_.spend(lexer_, binding->count * sizeof(Operand));
        for (u32 i = 0; i < binding->count; ++i)
            vector.elements.push_back({.kind = Operand::Kind::reg, .index = binding->first + i});
        return vector;
    }
    const bool special = name.starts_with('%') || name == "WARP_SZ";
    return {.kind = special ? Operand::Kind::special : Operand::Kind::symbol, .name = std::string(name)};
}

}  // namespace warpchalk::ptx
