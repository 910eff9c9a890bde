#include "sim/ptx/function_parser.hpp"

#include "sim/ptx/instruction_parser.hpp"

namespace warpchalk::ptx {
namespace {

std::array<u32, 3> parse_loc_place(Lexer& lexer) {
    std::array<u32, 3> place{};
    for (u32& number : place) number = static_cast<u32>(lexer.expect_count());
    return place;
}

class FunctionParser {
public:
    FunctionParser(Lexer& lexer, LocationTable& locations, Allowance& allowance)
        : lexer_(lexer), locations_(locations), allowance_(allowance), scopes_(function_, lexer, allowance) {}

    ParsedFunction parse() {
        function_.is_kernel = lexer_.take().text == ".entry";
        if (lexer_.accept(".attribute")) skip_attributes(lexer_);
        scopes_.open();
        if (!function_.is_kernel) parse_parameters(function_.results);
        function_.name = lexer_.expect(Token::Kind::name, "the function's name");
        parse_parameters(function_.parameters);
        while (lexer_.at(Token::Kind::directive)) parse_tuning();
        if (lexer_.accept(";")) {
            function_.instructions.clear();
            return {std::move(function_), {}};
        }
        lexer_.expect("{");
        function_.has_body = true;
        while (scopes_.depth() > 1 || !lexer_.at("}")) parse_statement();
        auto labels = scopes_.close();
        labels.merge(inner_labels_);
        lexer_.take();
        return {std::move(function_), std::move(labels)};
    }

private:
    void parse_parameters(std::vector<u32>& indices) {
        if (!lexer_.accept("(") || lexer_.accept(")")) return;
        do {
            const bool in_register = lexer_.accept(".reg");
            if (!in_register) lexer_.expect(".param");
            const DeclaredType type = parse_declared_type(lexer_);
            const std::string_view name = lexer_.expect(Token::Kind::name, "a parameter's name");
            if (in_register) {
                // No compiler writes these. The function is refused by this name if it is ever called.
                scopes_.declare_register(name, type.type, type.vector);
                scopes_.add_instruction({.opcode = ".reg parameter", .ptx_line = lexer_.previous_line()});
            } else {
                indices.push_back(
                    scopes_.declare_variable(name, parse_variable(lexer_, name, Space::param, type, allowance_)));
            }
        } while (lexer_.accept(","));
        lexer_.expect(")");
    }

    // Any directive with up to three numbers is taken: those that are not kept only guide the assembler.
    void parse_tuning() {
        const std::string_view word = lexer_.take().text;
        if (word == ".pragma") return skip_pragma(lexer_);
        Dim3 extent;
        if (lexer_.at(Token::Kind::number)) {
            extent.x = static_cast<u32>(lexer_.expect_count());
            if (lexer_.accept(",")) extent.y = static_cast<u32>(lexer_.expect_count());
            if (lexer_.accept(",")) extent.z = static_cast<u32>(lexer_.expect_count());
        }
        if (word == ".maxntid") function_.max_threads = extent;
        if (word == ".reqntid") function_.required_threads = extent;
        if (word == ".explicitcluster" || word == ".reqnctapercluster") function_.uses_clusters = true;
    }

    void parse_statement() {
        if (lexer_.at(Token::Kind::directive)) return parse_directive();
        if (lexer_.accept(";")) return;
        if (lexer_.accept("{")) return scopes_.open();
        if (lexer_.accept("}")) {
            inner_labels_.merge(scopes_.close());
            return;
        }
        const std::optional<Guard> guard =
            lexer_.accept("@") ? std::optional(parse_guard(lexer_, scopes_)) : std::nullopt;
        if (!lexer_.at(Token::Kind::name)) lexer_.fail_expecting("an instruction");
        const Token word = lexer_.take();
        if (!guard && lexer_.accept(":")) return parse_labelled(word.text);
        Instruction instruction = parse_instruction(lexer_, word, scopes_, function_);
        instruction.guard = guard;
        instruction.location = location_;
        scopes_.add_instruction(std::move(instruction));
    }

    void parse_labelled(std::string_view name) {
        if (lexer_.accept(".branchtargets")) {
            std::vector<Operand> labels;
            do {
                const std::string_view label = lexer_.expect(Token::Kind::name, "a label");
                labels.push_back({.kind = Operand::Kind::symbol, .name = std::string(label)});
            } while (lexer_.accept(","));
            lexer_.expect(";");
            scopes_.declare_targets(name, std::move(labels));
        } else if (lexer_.at(".callprototype") || lexer_.at(".calltargets")) {
            // The function that is called says the same.
            while (!lexer_.accept(";"))
                if (lexer_.take().kind == Token::Kind::end) lexer_.fail_expecting("`;`");
        } else {
            scopes_.declare_label(name);
        }
    }

    void parse_directive() {
        if (lexer_.accept(".loc")) {
            location_ = locations_.parse(lexer_);
            return;
        }
        if (lexer_.accept(".pragma")) return skip_pragma(lexer_);
        const bool external = lexer_.accept(".extern");
        const std::optional<Space> space = parse_space(lexer_.peek().text);
        if (!space && !lexer_.at(".reg")) lexer_.fail_expecting("a declaration or an instruction");
        lexer_.take();
        const DeclaredType type = parse_declared_type(lexer_);
        do {
            const std::string_view name = lexer_.expect(Token::Kind::name, "a name");
            if (space) {
                Variable variable = parse_variable(lexer_, name, *space, type, allowance_);
                if (external) variable.linkage = Linkage::external;
                scopes_.declare_variable(name, std::move(variable));
            } else if (type.vector == 1 && lexer_.accept("<")) {
                scopes_.declare_registers(name, type.type, static_cast<u32>(lexer_.expect_count()));
                lexer_.expect(">");
            } else {
                scopes_.declare_register(name, type.type, type.vector);
            }
        } while (lexer_.accept(","));
        lexer_.expect(";");
    }

    Lexer& lexer_;
    LocationTable& locations_;
    Allowance& allowance_;
    Function function_;
    Scopes scopes_;
    // Debug information names labels within the braces of a call too.
    std::unordered_map<std::string_view, u32> inner_labels_;
    u32 location_ = 0;
};

}  // namespace

u32 LocationTable::parse(Lexer& lexer) {
    const std::array<u32, 3> place = parse_loc_place(lexer);
    u32 inlined_at = 0;
    while (lexer.accept(",")) {
        if (lexer.accept("function_name")) {
            lexer.take();
            if (lexer.accept("+")) lexer.expect_count();
            continue;
        }
        lexer.expect("inlined_at");
        const std::array<u32, 3> caller = parse_loc_place(lexer);
        const auto [found, added] = latest_.emplace(caller, static_cast<u32>(locations_.size()));
        if (added) locations_.push_back({caller[0], caller[1], caller[2]});
        inlined_at = found->second;
    }
    const auto index = static_cast<u32>(locations_.size());
    locations_.push_back({place[0], place[1], place[2], inlined_at});
    latest_[place] = index;
    return index;
}

void skip_pragma(Lexer& lexer) {
    do {
        lexer.expect(Token::Kind::string, "a string");
    } while (lexer.accept(","));
    lexer.expect(";");
}

ParsedFunction parse_function(Lexer& lexer, LocationTable& locations, Allowance& allowance) {
    return FunctionParser(lexer, locations, allowance).parse();
}

}  // namespace warpchalk::ptx
