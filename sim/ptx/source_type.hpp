// A C++ type, with its typedefs and qualifiers seen through. Types point to each other, and may form cycles.
#pragma once

#include <string>
#include <vector>

#include "sim/base/types.hpp"

namespace warpchalk::ptx {

struct SourceType;

// A data member, or an enumerator.
struct Member {
    std::string name;  // Empty for a base class or an anonymous union.
    const SourceType* type = nullptr;
    u64 value = 0;  // Its offset, or the enumerator's value.
    bool bit_field = false;
};

struct SourceType {
    // `unknown` includes void and functions. An enumeration is an integer that has members.
    enum class Kind : u8 {
        unknown,
        signed_integer,
        unsigned_integer,
        floating,
        boolean,
        pointer,
        record,
        array,
        reference
    };

    Kind kind = Kind::unknown;
    std::string name;  // "const float*"
    u64 size = 0;
    bool is_const = false;
    const SourceType* target = nullptr;  // Of a pointer, a reference or an array; never null for those.
    u64 count = 0;                       // Of an array; 0 if unknown.
    const std::vector<Member>* members = nullptr;

    bool is_integer() const {
        return kind == Kind::signed_integer || kind == Kind::unsigned_integer || kind == Kind::boolean;
    }
    bool is_number() const { return is_integer() || kind == Kind::floating; }
    bool is_scalar() const { return is_number() || kind == Kind::pointer; }
};

SourceType pointer_to(const SourceType& target);
SourceType reference_to(const SourceType& target);
SourceType array_of(const SourceType& element, u64 count);
SourceType const_version(SourceType type);

}  // namespace warpchalk::ptx
