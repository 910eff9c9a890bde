#include "sim/ptx/declaration.hpp"

#include <span>

#include "sim/ptx/constant.hpp"

namespace warpchalk::ptx {
namespace {

constexpr u64 max_variable_bytes = u64{1} << 40U;
constexpr std::size_t max_variable_dimensions = 16;

class InitialiserParser {
public:
    InitialiserParser(Lexer& lexer, Variable& variable, Allowance& allowance)
        : lexer_(lexer), variable_(variable), allowance_(allowance) {}

    // Fills the object at `offset`, and returns how many elements were listed. An extent of 0 is open.
    u64 parse(u64 offset, std::span<const u64> extents) {
        if (extents.empty()) {
            const bool braced = lexer_.accept("{");
            parse_scalar(offset);
            if (braced) lexer_.expect("}");
            return 1;
        }
        u64 stride = size_of(variable_.type);
        for (const u64 extent : extents.subspan(1)) stride *= extent;
        lexer_.expect("{");
        u64 count = 0;
        while (!lexer_.accept("}")) {
            if (count != 0) lexer_.expect(",");
            if (extents[0] != 0 && count == extents[0]) lexer_.fail("there are more values than the array holds");
            if (count * stride > max_variable_bytes) lexer_.refuse("a variable is over the limit of 1 TiB");
            parse(offset + count++ * stride, extents.subspan(1));
        }
        return count;
    }

private:
    void parse_scalar(u64 offset) {
        if (lexer_.at(Token::Kind::name)) return parse_address(offset, std::nullopt);
        const Constant value = parse_constant(lexer_);
        if (!lexer_.accept("(")) return store(offset, stored_bits(value, variable_.type));
        const auto shift = static_cast<u32>(std::countr_zero(value.bits));
        if (shift % 8 != 0 || shift == 64 || value.bits >> shift != 0xff) lexer_.fail("a mask must pick one byte");
        if (lexer_.at(Token::Kind::name)) {
            parse_address(offset, shift / 8);
        } else {
            store(offset, (parse_constant(lexer_).bits & value.bits) >> shift);
        }
        lexer_.expect(")");
    }

    void parse_address(u64 offset, std::optional<u32> byte) {
        Relocation relocation{.offset = offset, .symbol = std::string(lexer_.take().text), .byte = byte};
        u64 addend = 0;
        if (relocation.symbol == "generic" && lexer_.accept("(")) {
            relocation.symbol = lexer_.expect(Token::Kind::name, "a variable's name");
            addend = static_cast<u64>(parse_offset(lexer_));
            lexer_.expect(")");
        }
        relocation.addend = static_cast<s64>(addend + static_cast<u64>(parse_offset(lexer_)));
        if (!byte && size_of(variable_.type) != 8) lexer_.refuse("an address is stored in fewer than 64 bits");
        variable_.relocations.push_back(std::move(relocation));
        store(offset, 0);
    }

    void store(u64 offset, u64 bits) {
        const u32 size = size_of(variable_.type);
        std::vector<std::byte>& bytes = variable_.initial;
        allowance_.spend(lexer_, offset + size - bytes.size());
        bytes.resize(offset + size);
        for (u32 i = 0; i < size && i < 8; ++i) bytes[offset + i] = static_cast<std::byte>(bits >> (8 * i));
    }

    Lexer& lexer_;
    Variable& variable_;
    Allowance& allowance_;
};

u32 parse_alignment(Lexer& lexer) {
    const auto alignment = static_cast<u32>(lexer.expect_count(1U << 24U));
    if (!std::has_single_bit(alignment)) lexer.fail("an alignment must be a power of two");
    return alignment;
}

u64 checked_variable_bytes(const Lexer& lexer, u64 bytes, u64 count) {
    if (count != 0 && bytes > max_variable_bytes / count) lexer.refuse("a variable is over the limit of 1 TiB");
    return bytes * count;
}

}  // namespace

void Allowance::spend(const Lexer& lexer, u64 bytes) {
    if (bytes > left_) lexer.refuse("the declarations take over the limit of 64 MiB plus 64 times the text's size");
    left_ -= bytes;
}

std::optional<Space> parse_space(std::string_view directive) {
    if (directive == ".param") return Space::param;
    if (directive == ".global") return Space::global;
    if (directive == ".shared") return Space::shared;
    if (directive == ".local") return Space::local;
    if (directive == ".const") return Space::constant;
    return std::nullopt;
}

void skip_attributes(Lexer& lexer) {
    lexer.expect("(");
    for (u32 depth = 1; depth != 0; lexer.take()) {
        if (lexer.at(Token::Kind::end)) lexer.fail_expecting("`)`");
        if (lexer.at("(")) ++depth;
        if (lexer.at(")")) --depth;
    }
}

DeclaredType parse_declared_type(Lexer& lexer) {
    DeclaredType declared;
    std::optional<Type> type;
    bool pointer = false;  // After `.ptr`, a space and an alignment are those of what it points to.
    while (lexer.at(Token::Kind::directive)) {
        const std::string_view word = lexer.peek().text;
        if (lexer.accept(".align")) {
            const u32 alignment = parse_alignment(lexer);
            if (!pointer) declared.alignment = alignment;
            continue;
        }
        if (lexer.accept(".attribute")) {
            skip_attributes(lexer);
            continue;
        }
        if (word == ".v2" || word == ".v4" || word == ".v8") {
            declared.vector = static_cast<u32>(word[2] - '0');
        } else if (word == ".ptr") {
            pointer = true;
        } else if (word == ".texref" || word == ".surfref" || word == ".samplerref") {
            type = Type::b64;
        } else if (!pointer || !parse_space(word)) {
            type = parse_type(word.substr(1));
            if (!type) break;
        }
        lexer.take();
    }
    if (!type) lexer.fail_expecting("a type");
    declared.type = *type;
    return declared;
}

Variable parse_variable(Lexer& lexer, std::string_view name, Space space, const DeclaredType& type,
                        Allowance& allowance) {
    if (type.type == Type::pred) lexer.fail("only a register can be a predicate");
    const u32 element = size_of(type.type) * type.vector;
    Variable variable{.name = std::string(name),
                      .space = space,
                      .type = type.type,
                      .alignment = type.alignment != 0 ? type.alignment : element};
    std::vector<u64> extents;
    u64 bytes = element;
    while (lexer.accept("[")) {
        if (extents.size() == max_variable_dimensions) lexer.refuse("an array has more than 16 dimensions");
        extents.push_back(lexer.at("]") ? 0 : lexer.expect_count(max_variable_bytes));
        if (extents.back() == 0 && extents.size() > 1) lexer.fail("only an array's first extent may be left out");
        if (extents.back() != 0) bytes = checked_variable_bytes(lexer, bytes, extents.back());
        lexer.expect("]");
    }
    const bool open = !extents.empty() && extents[0] == 0;
    if (type.vector > 1) extents.push_back(type.vector);
    const u64 listed = lexer.accept("=") ? InitialiserParser(lexer, variable, allowance).parse(0, extents) : 0;
    variable.size = open ? checked_variable_bytes(lexer, bytes, listed) : bytes;
    return variable;
}

}  // namespace warpchalk::ptx
