// The names in force at a point of a function's body.
#pragma once

#include <unordered_map>

#include "sim/ptx/declaration.hpp"

namespace warpchalk::ptx {

class Scopes {
public:
    Scopes(Function& function, const Lexer& lexer, Allowance& allowance)
        : function_(function), lexer_(lexer), allowance_(allowance) {}

    std::size_t depth() const { return scopes_.size(); }
    void open();
    // Resolves the uses of the scope's labels, which may come before them, and returns those labels.
    std::unordered_map<std::string_view, u32> close();

    void declare_register(std::string_view name, Type type, u32 vector);
    // `%r<count>`
    void declare_registers(std::string_view prefix, Type type, u32 count);
    // Returns its index in Function::variables.
    u32 declare_variable(std::string_view name, Variable variable);
    // At the next instruction.
    void declare_label(std::string_view name);
    void declare_targets(std::string_view name, std::vector<Operand> labels);
    void add_instruction(Instruction instruction);

    // A register, a vector of them or a variable; else a special register or a symbol, which may prove to be a label.
    Operand resolve(std::string_view name) const;

private:
    struct Binding {
        Operand::Kind kind = Operand::Kind::reg;
        u32 first = 0;
        u32 count = 1;
    };
    struct Scope {
        std::unordered_map<std::string_view, Binding> names;
        std::unordered_map<std::string_view, Binding> numbered;
        std::unordered_map<std::string_view, u32> labels;
        std::unordered_map<std::string_view, std::vector<Operand>> targets;
        std::vector<u32> waiting;  // Instructions with a name that may be a label.
    };

    static std::optional<Binding> find_in(const Scope& scope, std::string_view name);
    bool resolve_labels(const Scope& scope, Operand& operand);

    Function& function_;
    const Lexer& lexer_;
    Allowance& allowance_;
    std::vector<Scope> scopes_;
};

}  // namespace warpchalk::ptx
