// The DWARF sections of a module, assembled from their `.b8` text into bytes.
#pragma once

#include <string>
#include <unordered_map>
#include <vector>

#include "sim/ptx/lexer.hpp"

namespace warpchalk::ptx {

// An address in a section is one of these two, or 0.
struct DebugAddress {
    static constexpr u64 symbol_bit = u64{1} << 63U;

    static constexpr u64 of_code(u32 function, u32 instruction) { return (u64{function} + 1) << 32U | instruction; }
    static constexpr u64 of_symbol(u32 index) { return symbol_bit | index; }
    // Into Module::functions.
    static constexpr u64 function(u64 address) { return (address >> 32U) - 1; }
    // Into Function::instructions, or into DebugSections::symbols.
    static constexpr u32 index(u64 address) { return static_cast<u32>(address); }
};

struct DebugSections {
    std::vector<u8> info;
    std::vector<u8> abbreviations;
    std::vector<u8> locations;
    std::vector<u8> ranges;
    std::vector<u8> strings;
    std::vector<std::string> symbols;
};

class DebugAssembler {
public:
    // From just after `.section`.
    void parse_section(Lexer& lexer);
    void add_code_label(std::string_view name, u32 function, u32 instruction);
    DebugSections finish();

private:
    struct Fixup {
        std::vector<u8>* section;
        std::size_t offset;
        u32 size;
        std::string_view name;
        u64 addend;
    };

    std::vector<u8>& section_named(std::string_view name);
    void parse_datum(Lexer& lexer, std::vector<u8>& section, u32 size);

    DebugSections sections_;
    std::vector<u8> unused_;
    std::unordered_map<std::string_view, u64> values_;
    std::vector<Fixup> fixups_;
};

}  // namespace warpchalk::ptx
