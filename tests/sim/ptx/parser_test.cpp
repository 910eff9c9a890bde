#include "sim/ptx/parser.hpp"

#include <fmt/format.h>

#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include "sim/base/error.hpp"
#include "sim/ptx/names.hpp"

namespace warpchalk::ptx {
namespace {

using Catch::Matchers::ContainsSubstring;

std::string kernel_around(std::string_view body) {
    return fmt::format(
        ".entry k(.param .u64 k_0) {{ .reg .b32 %r<12>; .reg .pred p, q; .reg .v2 .f32 v; .local .u32 "
        "table[8];\n{}\n}}",
        body);
}

std::string shown(const Function& function, const Operand& operand) {
    std::string inner;
    for (const Operand& element : operand.elements) inner += (inner.empty() ? "" : " ") + shown(function, element);
    const std::string offset = operand.offset != 0 ? fmt::format("{:+}", operand.offset) : "";
    switch (operand.kind) {
        case Operand::Kind::reg:
            return (operand.negated ? "!" : "") + function.registers[operand.index].name;
        case Operand::Kind::special:
            return "special:" + operand.name;
        case Operand::Kind::variable:
            return "variable:" + function.variables[operand.index].name + offset;
        case Operand::Kind::symbol:
            return "symbol:" + operand.name + offset;
        case Operand::Kind::label:
            return fmt::format("label:{}", operand.index);
        case Operand::Kind::integer:
            return std::to_string(static_cast<s64>(operand.bits));
        case Operand::Kind::f32:
            return fmt::format("f32:{}", std::bit_cast<f32>(static_cast<u32>(operand.bits)));
        case Operand::Kind::f64:
            return fmt::format("f64:{}", std::bit_cast<f64>(operand.bits));
        case Operand::Kind::address:
            return "[" + inner + "]" + offset;
        case Operand::Kind::vector:
            return "{" + inner + "}";
        case Operand::Kind::list:
            return "(" + inner + ")";
        case Operand::Kind::pair:
            return "pair(" + inner + ")";
        default:
            return "_";
    }
}

std::string operands_in(std::string_view body) {
    const Module module = parse(kernel_around(body));
    std::string text;
    for (const Instruction& instruction : module.functions[0].instructions)
        for (const Operand& operand : instruction.operands)
            text += (text.empty() ? "" : ", ") + shown(module.functions[0], operand);
    return text;
}

using TextRows = std::initializer_list<std::pair<std::string, std::string>>;

}  // namespace

TEST_CASE("operands of every form are resolved", "[ptx]") {
    for (const auto& [body, expected] : TextRows{
             {"mov.u32 %r11, %tid.x;", "%r11, special:%tid.x"},
             {"mov.u32 %r12, WARP_SZ;", "special:%r12, special:WARP_SZ"},
             {"x -1, 0x1e+1, 017, 0b101, 7U, (1 << 4) - 2 * 3, ~0, !5;", "-1, 31, 15, 5, 7, 10, -1, 0"},
             {"x 0f3F800000, -0f40000000, 0d4008000000000000, 1.5e-1, 0.5;", "f32:1, f32:-2, f64:3, f64:0.15, f64:0.5"},
             {"x [%r1+-4], [%r1 - 8], [k_0+4], [g+8], [16];", "[%r1]-4, [%r1]-8, [variable:k_0]+4, [symbol:g]+8, [16]"},
             {"x table+4, table[3], g+2;", "variable:table+4, variable:table+12, symbol:g+2"},
             {"x {%r1, _}, p|q, !p, v, v.y;", "{%r1 _}, pair(p q), !p, {v v}, v"},
             {"tex.2d.v4 [%r1, {%r2, %r3}];", "[%r1 {%r2 %r3}]"},
             {"proto: .callprototype ()_ (.param .b32 _); call (%r1), %r2, (), proto;", "(%r1), %r2, (), symbol:proto"},
             {"A: bra B; B: bra A; bra C; C:", "label:1, label:0, label:3"},
             {"{ L: bra L; } { nop; L: bra L; } { bra OUT; } OUT: ret;", "label:0, label:2, label:4"},
             {"t: .branchtargets A, B; brx.idx %r1, t; A: ret; B: ret;", "%r1, (label:1 label:2)"},
             {"vadd %r1, %r2.b0, -%r3, [%r1+%r2];", "%r1, special:%r2.b0, special:-%r3, special:[%r1+%r2]"},
         }) {
        CAPTURE(body);
        CHECK(operands_in(body) == expected);
    }
}

TEST_CASE("an instruction keeps its guard, its modifiers and its line", "[ptx]") {
    const Module module =
        parse(kernel_around("/* two\nlines */ { .reg .pred p; @!p ld.global.L1::evict_last.u32 %r1, [%r2]; } @p ret;"));
    const std::vector<Instruction>& code = module.functions[0].instructions;
    CHECK(code[0].modifiers == std::vector<std::string>{"global", "L1::evict_last", "u32"});
    CHECK(code[0].ptx_line == 3);
    CHECK(code[0].guard->negated);
    CHECK_FALSE(code[1].guard->negated);
    CHECK(code[0].guard->reg != code[1].guard->reg);
}

TEST_CASE("variables get their sizes, bytes and relocations", "[ptx]") {
    const Module module = parse(R"(
        .global .attribute(.managed) .align 4 .f32 one = 1.0;
        .const .u16 rows[][2] = {{1}, {3, 4}};
        .extern .shared .align 16 .b8 dynamic[];
        .visible .global .u64 table[2] = {f, generic(one)+4};
        .global .u8 packed[3] = {9, 0xFF(generic(one)), 0xFF00(generic(one)+2)};)");
    const std::vector<Variable>& all = module.variables;
    const auto bytes = [](const Variable& variable) {
        return std::string(reinterpret_cast<const char*>(variable.initial.data()), variable.initial.size());
    };
    CHECK(bytes(all[0]) == std::string("\0\0\x80\x3f", 4));
    CHECK(all[1].size == 8);
    CHECK(bytes(all[1]) == std::string("\1\0\0\0\3\0\4\0", 8));
    CHECK((all[2].size == 0 && all[2].alignment == 16 && all[2].linkage == Linkage::external));
    const Relocation& whole = all[3].relocations.at(1);
    CHECK((whole.offset == 8 && whole.symbol == "one" && whole.addend == 4 && !whole.byte));
    const Relocation& part = all[4].relocations.at(1);
    CHECK((part.offset == 2 && part.addend == 2 && part.byte == 1));
}

TEST_CASE("functions, aliases and locations are linked up", "[ptx]") {
    const Module module = parse(R"(
        .func (.param .b32 r) f(.param .b32 a) .noreturn;
        .visible .func (.param .b32 r) same(.param .b32 a);
        .visible .entry k(.param .u64 .ptr .global .align 1 p) .maxntid 128, 2 .minnctapersm 2 {
            .loc 1 9 3
            .loc 2 40 1, function_name $L__info_string0, inlined_at 1 9 3
            .pragma "nounroll";
            ret;
        }
        .func (.param .b32 r) f(.param .b32 a) { ret; }
        .alias same, f;
        .file 1 "caf\303\251 \"1\".cu", 17, 99
        .section .debug_str { $L__info_string0: .b8 102,0 })");
    REQUIRE(module.functions.size() == 3);
    CHECK((module.functions[0].has_body && module.functions[0].results.size() == 1));
    CHECK((module.functions[1].name == "same" && module.functions[1].instructions.size() == 1));
    const Function& kernel = module.functions[2];
    CHECK(kernel.max_threads == Dim3{128, 2, 1});
    CHECK(kernel.variables[0].alignment == 8);
    const Location& inlined = module.locations[kernel.instructions[0].location];
    CHECK((inlined.line == 40 && module.locations[inlined.inlined_at].line == 9));
    CHECK(module.files.at(1) == "caf\xc3\xa9 \"1\".cu");
    CHECK(module.debug == nullptr);
}

TEST_CASE("malformed PTX is refused with its line", "[ptx]") {
    for (const auto& [text, message] : TextRows{
             {kernel_around("mov.u32 %r1, 1\nret;"), "PTX line 3: expected `;`"},
             {kernel_around("mov.u32 %r1, ;"), "expected an operand"},
             {kernel_around("ld.u32 %r1, [%r2;"), "expected `]`"},
             {kernel_around("@nobody ret;"), "a declared predicate"},
             {kernel_around("A: A: ret;"), "defined twice"},
             {kernel_around("x 1 / 0;"), "divided by zero"},
             {kernel_around("x 0f123;"), "expected a number"},
             {".entry k() { ret;", "the text ends"},
             {".func f() {} .func f() {}", "defined twice"},
             {".global .u32 a[1] = {1, 2};", "more values"},
             {".global .align 3 .u32 a;", "power of two"},
             {"\n/* open", "PTX line 2: a comment is not closed"},
             {"\x7f", "found `?`"},
         }) {
        CAPTURE(text);
        CHECK_THROWS_AS(parse(text), InputError);
        CHECK_THROWS_WITH(parse(text), ContainsSubstring(message));
    }
}

TEST_CASE("a short text cannot ask for unbounded memory or recursion", "[ptx]") {
    for (const std::string& text :
         {kernel_around(".reg .b32 %x<4000000000>;"), kernel_around(std::string(100, '{')),
          kernel_around("x " + std::string(100'000, '(') + "1;"),
          std::string(".global .u8 a[2][4000000000] = {{1}, {2}};"),
          std::string(".global .u64 a[4000000000][4000000000];"), std::string(".address_size 32")})
        CHECK_THROWS_AS(parse(text), Unsupported);
}

TEST_CASE("symbols get the names that the source has", "[ptx]") {
    for (const auto& [symbol, name] : TextRows{{"scale", "scale"},
                                               {"i", "i"},
                                               {"_Z5scalePKfPfi", "scale"},
                                               {"_Z6reduceILi256EEvPf", "reduce<256>"},
                                               {"_Z1kILi8EjEvPT0_", "k<8, unsigned int>"},
                                               {"_ZN4demo4fillEPi", "demo::fill"},
                                               {"_ZN12_GLOBAL__N_14fillEPi", "fill"},
                                               {"_Z5applyPFiiE", "apply"},
                                               {"_Znot a name", "_Znot a name"}})
        CHECK(function_name(symbol) == name);
    for (const auto& [symbol, name] : TextRows{{"counter", "counter"},
                                               {"_ZZ1kE1s", "s"},
                                               {"_ZZ6reduceILi256EEvPfE4tile", "tile"},
                                               {"_ZZ1kPfE1s_0", "s"},
                                               {"_ZZ1kPfE1s$0", "s"},
                                               {"_ZN4demo7weightsE", "demo::weights"}})
        CHECK(variable_name(symbol) == name);
}

}  // namespace warpchalk::ptx
