// An integer type chosen at run time, for the rare instructions that do not earn a handler per type.
#pragma once

#include <algorithm>

#include "sim/ptx/type.hpp"

namespace warpchalk {

// Holds any 64-bit value of either sign, and any product of two, the unsigned ones modulo 2^128.
__extension__ using s128 = __int128;
__extension__ using u128 = unsigned __int128;

struct IntegerFormat {
    u32 bits = 32;
    bool is_signed = false;

    static IntegerFormat of(ptx::Type type) { return {8 * ptx::size_of(type), ptx::is_signed(type)}; }

    s128 lowest() const { return is_signed ? -(s128{1} << (bits - 1)) : 0; }
    s128 highest() const { return (s128{1} << (bits - (is_signed ? 1 : 0))) - 1; }
    s128 clamp(s128 value) const { return std::clamp(value, lowest(), highest()); }
    // The number that the low bits of `cell` stand for.
    s128 value(u64 cell) const {
        const u32 spare = 64 - bits;
        return is_signed ? s128{static_cast<s64>(cell << spare) >> spare} : s128{cell << spare >> spare};
    }
    // The `index`th of several numbers packed side by side.
    s64 element(u64 cell, u32 index) const { return static_cast<s64>(value(cell >> (bits * index))); }
    // Bits that hold `number` as that element.
    u64 place(s128 number, u32 index) const { return (static_cast<u64>(number) & first_lanes(bits)) << (bits * index); }
    // The upper half of the full product.
    u64 high_product(u64 a, u64 b) const {
        return static_cast<u64>(static_cast<u128>(value(a)) * static_cast<u128>(value(b)) >> bits);
    }
};

}  // namespace warpchalk
