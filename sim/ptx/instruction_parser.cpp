#include "sim/ptx/instruction_parser.hpp"

#include <utility>

#include "sim/ptx/constant.hpp"

namespace warpchalk::ptx {
namespace {

constexpr u32 max_operand_depth = 8;

class OperandParser {
public:
    OperandParser(Lexer& lexer, const Scopes& scopes, const Function& function, bool is_call)
        : lexer_(lexer), scopes_(scopes), function_(function), is_call_(is_call) {}

    Operand parse_whole() {
        const Lexer start = lexer_;
        std::optional<Operand> operand = parse(0);
        if (operand && lexer_.accept("|")) {
            std::optional<Operand> second = parse(0);
            operand = second ? std::optional(Operand{.kind = Kind::pair, .elements = {*operand, *second}}) : second;
        }
        if (operand && (lexer_.at(",") || lexer_.at(";"))) return std::move(*operand);
        if (operand && lexer_.peek().line != lexer_.previous_line()) lexer_.fail_expecting("`;`");
        lexer_ = start;
        return parse_opaque();
    }

private:
    using Kind = Operand::Kind;

    std::optional<Operand> parse(u32 depth) {
        if (depth > max_operand_depth) return std::nullopt;
        if (lexer_.at(Token::Kind::name)) return parse_named();
        if (lexer_.accept("[")) return parse_address(depth);
        if (lexer_.accept("{")) return parse_elements({.kind = Kind::vector}, "}", depth);
        if (is_call_ && lexer_.accept("(")) return parse_elements({.kind = Kind::list}, ")", depth);
        Lexer ahead = lexer_;
        if (ahead.accept("!") && ahead.at(Token::Kind::name)) {
            lexer_ = ahead;
            std::optional<Operand> operand = parse_named();
            if (operand) operand->negated = true;
            return operand;
        }
        ahead = lexer_;
        while (ahead.at("-") || ahead.at("+") || ahead.at("~") || ahead.at("!") || ahead.at("(")) ahead.take();
        if (!ahead.at(Token::Kind::number)) return std::nullopt;
        const Constant constant = parse_constant(lexer_);
        return Operand{.kind = constant.kind, .bits = constant.bits};
    }

    std::optional<Operand> parse_named() {
        const std::string_view name = lexer_.take().text;
        if (name == "_") return Operand{};
        Operand operand = scopes_.resolve(name);
        if (operand.kind == Kind::special) {
            while (lexer_.at(Token::Kind::directive)) operand.name += lexer_.take().text;
        } else if (operand.kind == Kind::vector && lexer_.at(Token::Kind::directive)) {
            const std::string_view member = lexer_.take().text;
            const std::size_t index = std::string_view("xyzwrgba").find(member[1]);
            if (member.size() != 2 || index >= 8 || index % 4 >= operand.elements.size()) return std::nullopt;
            return operand.elements[index % 4];
        } else if (operand.kind == Kind::variable && lexer_.accept("[")) {
            if (!lexer_.at(Token::Kind::number)) return std::nullopt;
            operand.offset = static_cast<s64>(lexer_.expect_count() * size_of(function_.variables[operand.index].type));
            if (!lexer_.accept("]")) return std::nullopt;
        } else if (operand.kind == Kind::variable || operand.kind == Kind::symbol) {
            if (!take_offset(operand.offset)) return std::nullopt;
        }
        return operand;
    }

    bool take_offset(s64& offset) {
        if (lexer_.at("+") || lexer_.at("-")) {
            Lexer ahead = lexer_;
            ahead.take();
            if (ahead.at(Token::Kind::name)) return false;
            offset = parse_offset(lexer_);
        }
        return true;
    }

    std::optional<Operand> parse_address(u32 depth) {
        std::optional<Operand> base = parse(depth + 1);
        Operand address{.kind = Kind::address};
        if (!base || !take_offset(address.offset)) return std::nullopt;
        if (base->offset != 0) address.offset = std::exchange(base->offset, 0);
        address.elements.push_back(std::move(*base));
        return parse_elements(std::move(address), "]", depth);
    }

    std::optional<Operand> parse_elements(Operand group, std::string_view closer, u32 depth) {
        while (!lexer_.accept(closer)) {
            if (!group.elements.empty() && !lexer_.accept(",")) return std::nullopt;
            std::optional<Operand> element = parse(depth + 1);
            if (!element) return std::nullopt;
            group.elements.push_back(std::move(*element));
        }
        return group;
    }

    Operand parse_opaque() {
        Operand operand{.kind = Kind::special};
        std::string closers;
        while (!closers.empty() || !(lexer_.at(",") || lexer_.at(";"))) {
            const std::string_view text = lexer_.peek().text;
            const bool closes = text == ")" || text == "]" || text == "}";
            if (text.empty() || text == ";" || (closes && !closers.ends_with(text)))
                lexer_.fail_expecting(closers.empty() ? "`;`" : std::string{'`', closers.back(), '`'});
            if (closes) closers.pop_back();
            if (text == "(" || text == "[" || text == "{") closers += text == "(" ? ')' : text == "[" ? ']' : '}';
            operand.name += lexer_.take().text;
        }
        if (operand.name.empty()) lexer_.fail_expecting("an operand");
        return operand;
    }

    Lexer& lexer_;
    const Scopes& scopes_;
    const Function& function_;
    bool is_call_;
};

}  // namespace

Guard parse_guard(Lexer& lexer, const Scopes& scopes) {
    const bool negated = lexer.accept("!");
    const Operand predicate = scopes.resolve(lexer.peek().text);
    if (predicate.kind != Operand::Kind::reg) lexer.fail_expecting("a declared predicate");
    lexer.take();
    return {predicate.index, negated};
}

Instruction parse_instruction(Lexer& lexer, const Token& opcode, const Scopes& scopes, const Function& function) {
    Instruction instruction{
        .opcode = std::string(opcode.text), .ptx_line = opcode.line, .ptx_offset = lexer.offset_of(opcode)};
    while (lexer.at(Token::Kind::directive)) instruction.modifiers.emplace_back(lexer.take().text.substr(1));
    if (lexer.accept(";")) return instruction;
    OperandParser parser(lexer, scopes, function, opcode.text == "call");
    instruction.operands.reserve(3);
    do {
        instruction.operands.push_back(parser.parse_whole());
    } while (lexer.accept(","));
    lexer.expect(";");
    return instruction;
}

}  // namespace warpchalk::ptx
