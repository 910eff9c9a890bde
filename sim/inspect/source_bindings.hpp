// What names mean to a thread before it has run: constants, arguments, the addresses of arrays, and variables that
// are set once from these. This is all that the optimised build allows, since it keeps no variables.
#pragma once

#include "sim/inspect/program_source.hpp"
#include "sim/source/evaluator.hpp"

namespace warpchalk::inspect {

// The function that an expression is evaluated in.
struct CodeContext {
    u32 module = 0;
    std::string instance;                    // "reduce<256>", for the values of template parameters.
    const SourceFunction* kernel = nullptr;  // Whose parameters are the launch's arguments.
};

class SourceBindings : public Bindings {
public:
    SourceBindings(ProgramSource& source, const CodeContext& context, const Launch& launch,
                   std::optional<ThreadId> thread)
        : source_(source), context_(context), launch_(launch), thread_(thread) {}

    Value variable(const Expr& name) override;
    std::optional<u32> coordinate(std::string_view vector, std::string_view axis) override;
    const SourceType* type(const TypeSpec& spec) override;
    const SourceType* pointer_to(const SourceType& target) override { return source_.pointer_to(target); }
    bool is_user_function(std::string_view name) override;
    const SourceType* result_type(std::string_view name) override;

    // What its declaration gives it, even if it changes later.
    Value initial_value(const Declaration& declaration);

protected:
    ProgramSource& source() const { return source_; }
    const CodeContext& context() const { return context_; }

private:
    Value declared_value(const Declaration& declaration);
    Value argument(const Declaration& declaration);
    Value shared_variable(const Declaration& declaration);
    Value global_variable(const Declaration& declaration);
    Value at_symbol(const Declaration& declaration, std::string_view symbol, Address address);
    const SourceType* named_type(const TypeSpec& spec);
    const SourceType* spelt_type(std::string_view name);
    const SourceType* with_extents(const SourceType* element, const std::vector<const Expr*>& extents);
    std::string_view template_argument(const Declaration& parameter) const;
    Value fixed_value(const Expr& expression);

    ProgramSource& source_;
    const CodeContext& context_;
    const Launch& launch_;
    std::optional<ThreadId> thread_;
    std::map<const Declaration*, Value> known_;
    u32 depth_ = 0;
};

}  // namespace warpchalk::inspect
