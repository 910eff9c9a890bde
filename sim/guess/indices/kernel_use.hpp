// How a kernel's source uses its parameters and the indices of its threads. These are hints: it is read once from top
// to bottom, with calls followed, and whatever is not understood is an unknown. Trials have the last word.
#pragma once

#include <functional>
#include <set>

#include "sim/guess/indices/polynomial.hpp"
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
    // `scaled` is `dividend` times `divisor`. Only a reading with LaunchFacts has it, to show how an index is built.
    enum class Kind : u8 { other, loop, quotient, remainder, loaded, scaled };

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

// What one launch settles. With these, an index is counted in bytes, each number is an atom, products are not
// multiplied out, and code that cannot run is passed over.
struct LaunchFacts {
    std::map<Atom, s64> values;                // Of parameters, template values, `blockDim` and `gridDim`.
    std::set<std::string, std::less<>> tiles;  // Pointers into shared memory that count as arrays of their own.
    // The size of what an array or a pointer of this type holds; 0 if it is not known.
    std::function<u64(const inspect::TypeSpec&)> element_size;
};

struct KernelUse {
    std::vector<Subscript> subscripts;
    std::vector<Comparison> comparisons;
    std::map<Atom, Unknown> unknowns;
    std::vector<std::pair<std::string, Polynomial>> uniform_locals;
    std::vector<std::pair<Polynomial, Polynomial>> uniform_divisions;
    bool masks_by_a_parameter = false;         // As in `x & (size - 1)`, which takes it for a power of two.
    std::set<std::string, std::less<>> words;  // Its own and its callees', with "threadIdx.x" as one.
    std::map<Atom, s64> values;                // Those of the LaunchFacts, and of what was made from them.

    std::optional<s64> value_of(const Polynomial& value) const;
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
                      const std::vector<Parameter>& parameters, const std::set<std::string, std::less<>>& constants,
                      const LaunchFacts* facts = nullptr);

}  // namespace warpchalk::guessing
