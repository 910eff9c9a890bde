#include "sim/ptx/parser.hpp"

#include "sim/ptx/debug_info.hpp"
#include "sim/ptx/function_parser.hpp"

namespace warpchalk::ptx {
namespace {

class ModuleParser {
public:
    explicit ModuleParser(std::string_view text) : lexer_(text), allowance_(text.size()) {}

    Module parse() {
        while (!lexer_.at(Token::Kind::end)) parse_directive();
        for (const auto& [alias, target] : aliases_) define_alias(alias, target);
        DebugSections sections = assembler_.finish();
        if (debug_) module_.debug = std::make_shared<const DebugInfo>(std::move(sections));
        return std::move(module_);
    }

private:
    void parse_directive() {
        if (lexer_.accept(".version")) {
            lexer_.expect(Token::Kind::number, "a version");
        } else if (lexer_.accept(".target")) {
            do {
                debug_ = lexer_.expect(Token::Kind::name, "a target") == "debug" || debug_;
            } while (lexer_.accept(","));
        } else if (lexer_.accept(".address_size")) {
            if (!lexer_.at("64")) lexer_.refuse("only 64-bit addresses are modelled");
            lexer_.take();
        } else if (lexer_.accept(".file")) {
            const auto number = static_cast<u32>(lexer_.expect_count());
            module_.files[number] = lexer_.expect_string();
            while (lexer_.accept(",")) lexer_.expect(Token::Kind::number, "a time or a size");
        } else if (lexer_.accept(".loc")) {
            locations_.parse(lexer_);
        } else if (lexer_.accept(".section")) {
            assembler_.parse_section(lexer_);
        } else if (lexer_.accept(".pragma")) {
            skip_pragma(lexer_);
        } else if (lexer_.accept(".alias")) {
            const std::string_view alias = lexer_.expect(Token::Kind::name, "a function's name");
            lexer_.expect(",");
            aliases_.emplace_back(alias, lexer_.expect(Token::Kind::name, "a function's name"));
            lexer_.expect(";");
        } else if (!lexer_.accept(";")) {
            parse_definition();
        }
    }

    Linkage parse_linkage() {
        if (lexer_.accept(".visible")) return Linkage::visible;
        if (lexer_.accept(".weak") || lexer_.accept(".common")) return Linkage::weak;
        return lexer_.accept(".extern") ? Linkage::external : Linkage::internal;
    }

    void parse_definition() {
        const Linkage linkage = parse_linkage();
        if (lexer_.at(".entry") || lexer_.at(".func")) return add_function();
        const std::optional<Space> space = parse_space(lexer_.peek().text);
        if (!space) lexer_.fail_expecting("a function, a variable or a directive");
        lexer_.take();
        const DeclaredType type = parse_declared_type(lexer_);
        do {
            const std::string_view name = lexer_.expect(Token::Kind::name, "a variable's name");
            Variable variable = parse_variable(lexer_, name, *space, type, allowance_);
            variable.linkage = linkage;
            add_variable(name, std::move(variable));
        } while (lexer_.accept(","));
        lexer_.expect(";");
    }

    void add_variable(std::string_view name, Variable variable) {
        const auto [found, added] = variables_.emplace(name, module_.variables.size());
        if (added) return module_.variables.push_back(std::move(variable));
        if (variable.linkage == Linkage::external) return;
        Variable& earlier = module_.variables[found->second];
        if (earlier.linkage != Linkage::external) lexer_.fail("`" + variable.name + "` is defined twice");
        earlier = std::move(variable);
    }

    void add_function() {
        const char* begin = lexer_.peek().text.data();
        auto [function, labels] = parse_function(lexer_, locations_, allowance_);
        const auto [found, added] =
            functions_.try_emplace(function.name, Defined{static_cast<u32>(module_.functions.size())});
        if (added) module_.functions.emplace_back();
        Function& slot = module_.functions[found->second.index];
        if (slot.has_body && function.has_body) lexer_.fail("`" + function.name + "` is defined twice");
        if (slot.has_body) return;
        found->second.text_bytes = static_cast<u64>(lexer_.peek().text.data() - begin);
        if (debug_)
            for (const auto& [name, instruction] : labels)
                assembler_.add_code_label(name, found->second.index, instruction);
        slot = std::move(function);
    }

    void define_alias(std::string_view alias, std::string_view target) {
        const auto declared = functions_.find(std::string(alias));
        const auto defined = functions_.find(std::string(target));
        if (declared == functions_.end() || defined == functions_.end())
            lexer_.fail("the alias `" + std::string(alias) + "` names a function that is not declared");
        Function& slot = module_.functions[declared->second.index];
        if (slot.has_body) lexer_.fail("`" + slot.name + "` is defined twice");
        const Function& original = module_.functions[defined->second.index];
        declared->second.text_bytes = defined->second.text_bytes;
        allowance_.spend(lexer_, 32 * defined->second.text_bytes + original.registers.size() * sizeof(Register));
        slot = Function(original);
        slot.name = alias;
    }

    struct Defined {
        u32 index = 0;
        u64 text_bytes = 0;
    };

    Lexer lexer_;
    Allowance allowance_;
    Module module_;
    LocationTable locations_{module_.locations};
    DebugAssembler assembler_;
    bool debug_ = false;
    std::unordered_map<std::string, Defined> functions_;
    std::unordered_map<std::string_view, std::size_t> variables_;
    std::vector<std::pair<std::string_view, std::string_view>> aliases_;
};

}  // namespace

Module parse(std::string_view text) {
    return ModuleParser(text).parse();
}

}  // namespace warpchalk::ptx
