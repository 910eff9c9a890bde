// The names, types and places of a -G build's variables. Nothing is decoded until it is first asked for, and damaged
// information gives no names rather than an error.
// Not modelled: a variable in several pieces, which the compiler does not emit without optimisation.
#pragma once

#include <deque>
#include <map>
#include <mutex>

#include "sim/ptx/debug_sections.hpp"
#include "sim/ptx/source_type.hpp"

namespace warpchalk::ptx {

// From instruction `begin` of a function up to `end`.
struct CodeRange {
    u32 begin = 0;
    u32 end = 0;

    bool holds(u32 instruction) const { return instruction >= begin && instruction < end; }
};

struct Placement {
    enum class Kind : u8 {
        nowhere,
        reg,       // In the register `name`.
        indirect,  // At the address that register `name` holds, plus `value`.
        symbol,    // In the PTX variable `name`, such as the local depot, at offset `value`.
        constant,  // `value`
    };

    Kind kind = Kind::nowhere;
    std::string name;
    u64 value = 0;

    bool operator==(const Placement&) const = default;
};

struct DebugVariable {
    std::string name;
    const SourceType* type = nullptr;  // Never null.
    u32 line = 0;
    bool parameter = false;
    u32 scope = 0;   // Into DebugFunction::scopes.
    Placement home;  // Unless it moves.
    // The compiler ends each range where the next begins in the text, whatever the flow of control.
    std::vector<std::pair<CodeRange, Placement>> moves;
};

struct DebugScope {
    std::vector<CodeRange> ranges;
    // The scope of the function that it is part of: 0, or that of an inlined call, which is its own.
    u32 owner = 0;
    u32 inline_depth = 0;

    bool holds(u32 instruction) const;
};

struct DebugFunction {
    std::vector<DebugScope> scopes;        // The function's own comes first, and each comes before those within it.
    std::vector<DebugVariable> variables;  // Parameters are in their order.

    // The scope of the innermost function, inlined or not, that an instruction is part of.
    u32 owner_at(u32 instruction) const;
};

struct DebugNames {
    std::map<u64, DebugFunction> functions;  // By index into Module::functions.
    // By PTX symbol: __device__, __constant__ and __shared__ variables, of any scope.
    std::map<std::string, DebugVariable, std::less<>> globals;
    std::map<std::string, const SourceType*, std::less<>> types;  // Null where a name is used for several.
    std::deque<SourceType> type_store;
    std::deque<std::vector<Member>> member_store;
};

struct DebugInfo {
    explicit DebugInfo(DebugSections sections) : sections_(std::move(sections)) {}

    // Safe to call from several threads.
    const DebugNames& names() const;

private:
    mutable DebugSections sections_;
    mutable std::once_flag decoded_;
    mutable DebugNames names_;
};

struct Module;

// Null if the module has no debug information for a function with that PTX name.
const DebugFunction* find_debug_function(const Module& module, std::string_view name);

}  // namespace warpchalk::ptx
