#include "sim/ptx/debug_sections.hpp"

#include "sim/ptx/constant.hpp"

namespace warpchalk::ptx {
namespace {

void put_debug_datum(std::vector<u8>& section, std::size_t offset, u32 size, u64 value) {
    for (u32 i = 0; i < size; ++i) section[offset + i] = static_cast<u8>(value >> (8 * i));
}

}  // namespace

std::vector<u8>& DebugAssembler::section_named(std::string_view name) {
    if (name == ".debug_info") return sections_.info;
    if (name == ".debug_abbrev") return sections_.abbreviations;
    if (name == ".debug_loc") return sections_.locations;
    if (name == ".debug_ranges") return sections_.ranges;
    return name == ".debug_str" ? sections_.strings : unused_;
}

void DebugAssembler::parse_datum(Lexer& lexer, std::vector<u8>& section, u32 size) {
    const std::size_t offset = section.size();
    section.resize(offset + size);
    if (!lexer.at(Token::Kind::name) && !lexer.at(Token::Kind::directive))
        return put_debug_datum(section, offset, size, parse_constant(lexer).bits);
    const Token name = lexer.take();
    Lexer ahead = lexer;
    if (ahead.accept("-") && ahead.at(Token::Kind::name)) {
        // A distance between labels is the length of a table that is not read.
        lexer = ahead;
        lexer.take();
        return;
    }
    const auto addend = static_cast<u64>(parse_offset(lexer));
    if (name.kind == Token::Kind::directive) return put_debug_datum(section, offset, size, addend);
    fixups_.push_back({&section, offset, size, name.text, addend});
}

void DebugAssembler::parse_section(Lexer& lexer) {
    std::vector<u8>& section = section_named(lexer.take().text);
    lexer.expect("{");
    while (!lexer.accept("}")) {
        if (lexer.at(Token::Kind::name)) {
            values_[lexer.take().text] = section.size();
            lexer.expect(":");
            continue;
        }
        const u32 size = lexer.at(".b8") ? 1 : lexer.at(".b64") ? 8 : lexer.at(".b32") ? 4 : lexer.at(".b16") ? 2 : 0;
        if (size == 0) lexer.fail_expecting("`.b8`, `.b16`, `.b32` or `.b64`");
        lexer.take();
        do {
            parse_datum(lexer, section, size);
        } while (lexer.accept(","));
    }
}

void DebugAssembler::add_code_label(std::string_view name, u32 function, u32 instruction) {
    values_[name] = DebugAddress::of_code(function, instruction);
}

DebugSections DebugAssembler::finish() {
    for (const Fixup& fixup : fixups_) {
        const auto next_symbol = static_cast<u32>(sections_.symbols.size());
        const auto [value, added] = values_.try_emplace(fixup.name, DebugAddress::of_symbol(next_symbol));
        if (added) sections_.symbols.emplace_back(fixup.name);
        const bool symbol = (value->second & DebugAddress::symbol_bit) != 0;
        put_debug_datum(*fixup.section, fixup.offset, fixup.size, value->second + (symbol ? 0 : fixup.addend));
    }
    return std::move(sections_);
}

}  // namespace warpchalk::ptx
