// A parsed PTX module. The parser resolves scopes and names, but knows no instruction: that is for `sim/isa`.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "sim/ptx/type.hpp"

namespace warpchalk::ptx {

struct DebugInfo;

// One `.loc` directive.
struct Location {
    u32 file = 0;  // A key of Module::files.
    u32 line = 0;
    u32 column = 0;
    u32 inlined_at = 0;  // An earlier index into Module::locations, or 0.
};

struct Operand {
    enum class Kind : u8 {
        reg,       // `index` into Function::registers.
        special,   // `name`, such as "%tid.x" or "WARP_SZ".
        variable,  // `index` into Function::variables, plus `offset`.
        symbol,    // `name` of a variable or function at module scope, plus `offset`; or of a call prototype.
        label,     // `index` into Function::instructions. It may be one past the last.
        integer,   // `bits`, sign-extended.
        f32,       // `bits`
        f64,       // `bits`
        address,   // `[elements[0] + offset]`. A texture's sampler and coordinates are further elements.
        vector,    // `{elements}`
        list,      // `(elements)` of a call; or the labels of the `.branchtargets` that the operand names.
        pair,      // `elements[0] | elements[1]`
        sink,      // `_`
    };

    Kind kind = Kind::sink;
    bool negated = false;  // `!p`
    u32 index = 0;
    u64 bits = 0;
    s64 offset = 0;
    std::string name;
    std::vector<Operand> elements;
};

struct Guard {
    u32 reg = 0;
    bool negated = false;
};

struct Instruction {
    std::string opcode;                  // "ld"
    std::vector<std::string> modifiers;  // "global", "L1::evict_last", "f32"
    std::vector<Operand> operands;
    std::optional<Guard> guard;
    u32 location = 0;            // Into Module::locations; 0 before the function's first `.loc`.
    u32 ptx_line = 0;            // From 1.
    std::size_t ptx_offset = 0;  // Of its opcode, in the module's text.

    std::string spelling() const;  // "ld.global.f32"
    // Any of these. What follows `::` in a modifier does not count.
    bool has_modifier(std::initializer_list<std::string_view> words) const;
};

// An address within an initialiser: 8 bytes, or the single byte that a mask such as `0xFF00(symbol)` picks.
struct Relocation {
    u64 offset = 0;
    std::string symbol;
    s64 addend = 0;
    std::optional<u32> byte;
};

enum class Linkage : u8 { internal, visible, weak, external };

struct Variable {
    std::string name;
    Space space = Space::global;
    Linkage linkage = Linkage::internal;
    Type type = Type::b8;
    u32 alignment = 1;
    u64 size = 0;                    // In bytes; 0 for `name[]`.
    std::vector<std::byte> initial;  // May be shorter than `size`: the rest is zero.
    std::vector<Relocation> relocations;
};

struct Register {
    std::string name;  // "%r7". Nested scopes may repeat a name.
    Type type = Type::b32;
};

struct Function {
    std::string name;
    bool is_kernel = false;
    bool has_body = false;
    // Every .param, .local and .shared variable of any scope in the function.
    std::vector<Variable> variables;
    std::vector<u32> parameters;  // Into `variables`.
    std::vector<u32> results;     // Into `variables`.
    std::vector<Register> registers;
    std::vector<Instruction> instructions;
    std::optional<Dim3> max_threads;       // .maxntid
    std::optional<Dim3> required_threads;  // .reqntid
    bool uses_clusters = false;            // .explicitcluster or .reqnctapercluster
};

struct Module {
    std::map<u32, std::string> files;
    std::vector<Location> locations{Location{}};
    std::vector<Variable> variables;
    std::vector<Function> functions;         // One per name: a definition replaces its declaration.
    std::shared_ptr<const DebugInfo> debug;  // Null unless the module was compiled with -G.
};

}  // namespace warpchalk::ptx
