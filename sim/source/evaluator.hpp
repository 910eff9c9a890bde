// Works out a C expression as one thread did, without touching the machine. What it cannot know has no value.
#pragma once

#include "sim/source/c_syntax.hpp"
#include "sim/source/c_value.hpp"

namespace warpchalk::inspect {

// What names, types and memory mean to an expression. This base knows none.
class Bindings {
public:
    Bindings() = default;
    virtual ~Bindings() = default;
    Bindings(const Bindings&) = delete;
    Bindings& operator=(const Bindings&) = delete;

    // A variable in memory needs only its type and its address. A reference comes back as what it refers to.
    virtual Value variable(const Expr& /*name*/) { return {}; }
    // `threadIdx.x` and its kin.
    virtual std::optional<u32> coordinate(std::string_view /*vector*/, std::string_view /*axis*/) { return {}; }
    virtual std::optional<u64> load(Address /*address*/, u32 /*size*/) { return {}; }
    virtual const SourceType* type(const TypeSpec& /*spec*/) { return nullptr; }
    virtual const SourceType* pointer_to(const SourceType& /*target*/) { return nullptr; }
    virtual bool is_user_function(std::string_view /*name*/) { return false; }
    // What all of the user's functions of that name return; null if they differ.
    virtual const SourceType* result_type(std::string_view /*name*/) { return nullptr; }
};

struct Evaluated {
    const Expr* expression = nullptr;
    Value value;
    Value stored;         // What an assignment, `++` or `--` left in its target.
    bool certain = true;  // False under a `&&`, `||` or `?` whose condition is unknown.
};

class Evaluator {
public:
    explicit Evaluator(Bindings& bindings) : bindings_(bindings) {}

    // Sees the assignments of the expressions that it evaluated before.
    Value evaluate(const Expr& expression);
    // Every part that was evaluated, in the order in which they were finished.
    std::vector<Evaluated>& trace() { return trace_; }

private:
    struct Store {
        const Declaration* variable;  // One that is not in memory.
        Value value;
    };

    Value work_out(const Expr& expression, Value& stored);
    Value operand(const Expr& expression, std::size_t index);
    Value perhaps(const Expr& expression, bool certain);
    Value name(const Expr& expression);
    Value loaded(Value place);
    Value pointed_to(const Value& pointer);
    Value subscript(const Expr& expression);
    Value member(const Expr& expression);
    Value prefix(const Expr& expression);
    Value logical(const Expr& expression);
    Value conditional(const Expr& expression);
    Value call(const Expr& expression);
    Value cast(const Expr& expression);
    Value size_of(const Expr& expression);
    Value assign(const Expr& expression, Value& stored);

    Bindings& bindings_;
    std::vector<Evaluated> trace_;
    std::vector<Store> stores_;
    bool certain_ = true;
};

// A member of a record, or of its bases, with its offset in the whole.
std::optional<ptx::Member> find_member(const SourceType& record, std::string_view name);
// An assignment, `++` or `--`.
bool is_assignment(const Expr& expression);
// Of the condition of an `#if`.
std::optional<bool> constant_truth(std::vector<CodeToken> tokens);

}  // namespace warpchalk::inspect
