// How a kernel's source uses its parameters and the indices of its threads. These are hints: it is read once from top
// to bottom, with calls followed, and whatever is not understood is an unknown. Trials have the last word.
#pragma once

#include <set>

#include "scenarios/bare/polynomial.hpp"
#include "sim/source/c_syntax.hpp"
#include "sim/source/element_type.hpp"

namespace warpchalk::guessing {

// One of the kernel's own, or a field of one: "A.width".
struct Parameter {
    std::string key;
    inspect::ElementType type;
    inspect::ElementType pointee;

    bool is_array() const { return type.kind == inspect::ElementType::Kind::pointer; }
};

inline bool is_whole(const inspect::ElementType& type) {
    using Kind = inspect::ElementType::Kind;
    return type.kind == Kind::signed_integer || type.kind == Kind::unsigned_integer;
}

struct Unknown {
    enum class Kind : u8 { other, loop, quotient, remainder, loaded };

    Kind kind = Kind::other;
    Polynomial dividend;
    Polynomial divisor;
    std::string array;  // That it was loaded from, if that is a parameter.
    std::set<Atom> from;
};

struct Subscript {
    enum class Act : u8 { reads, writes, updates, updates_atomically };

    std::string array;
    bool is_parameter = false;
    bool is_shared = false;
    Polynomial index;
    std::vector<Polynomial> extents;  // If it is declared: all of it, after what is left once padding is taken off.
    Act act = Act::reads;
    bool by_some_threads = false;  // It lies under a test of `threadIdx` alone.
    u32 line = 0;
};

struct Comparison {
    enum class Kind : u8 { guard, loop, equality };

    Kind kind = Kind::guard;
    Polynomial left;
    Polynomial right;
};

struct KernelUse {
    std::vector<Subscript> subscripts;
    std::vector<Comparison> comparisons;
    std::map<Atom, Unknown> unknowns;
    std::vector<std::pair<std::string, Polynomial>> uniform_locals;
    std::vector<std::pair<Polynomial, Polynomial>> uniform_divisions;
    std::set<std::string, std::less<>> words;  // Its own and its callees', with "threadIdx.x" as one.

    // Null for any other atom.
    const Unknown* unknown(const Atom& atom) const;
    bool has_atom_of(Unknown::Kind kind, const Polynomial& value) const;
    // Its atoms, and those that its unknowns were worked out from.
    std::set<Atom> origins(const Polynomial& value) const;
    // Whether any of those starts so.
    bool depends_on(const Polynomial& value, std::string_view prefix) const;
    bool has_any_word(std::string_view list) const;
};

// `constants` are the template's parameters and the macros whose values are knobs.
KernelUse read_kernel(const inspect::Syntax& syntax, const inspect::SourceFunction& kernel,
                      const std::vector<Parameter>& parameters, const std::set<std::string, std::less<>>& constants);

}  // namespace warpchalk::guessing
