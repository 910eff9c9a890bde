#include <catch2/catch_test_macros.hpp>
#include <random>

#include "sim/source/evaluator.hpp"

namespace warpchalk::inspect {
namespace {

// Empty if the expression has no value.
std::string worked_out(const std::string& expression, const std::string& before = "") {
    const Sources sources{{"a.cu", "a.cu", before + "\nauto result = " + expression + ";"}};
    const Syntax syntax = parse_sources(sources);
    Bindings none;
    const Expr* initial = syntax.declarations.empty() ? nullptr : syntax.declarations.back().initial;
    return initial != nullptr ? number_text(Evaluator(none).evaluate(*initial)) : "";
}

}  // namespace

TEST_CASE("each line's tokens are given for colouring", "[inspect]") {
    const std::string text = "#  define N 1e-3f /* a\r\nb */ \"x // \\\"\"\nif (threadIdx.x >>= y) float4 // z";
    std::string shown;
    const SourceFile file{.text = text};
    u32 number = 0;
    for (const std::vector<Highlight>& line : highlight(text)) {
        const std::string_view whole = file.line(++number);
        for (const Highlight& part : line)
            shown.append(1, "iktbnscdp"[static_cast<int>(part.kind)])
                .append(":")
                .append(whole.substr(part.begin, part.end - part.begin)) += "|";
        shown += "\n";
    }
    CHECK(shown ==
          "d:#  define|i:N|n:1e-3f|c:/* a|\nc:b */|s:\"x // "
          "\\\"\"|\nk:if|p:(|b:threadIdx|p:.|i:x|p:>>=|i:y|p:)|t:float4|c:// z|\n");
}

TEST_CASE("expressions follow C's precedence, types and conversions", "[inspect]") {
    for (const auto& [expression, value] :
         std::initializer_list<std::pair<std::string, std::string>>{{"1 + 2 * 3 << 1", "14"},
                                                                    {"6 & 3 == 3", "0"},
                                                                    {"-7 / 2", "-3"},
                                                                    {"-7 % 2", "-1"},
                                                                    {"1u - 2", "4294967295"},
                                                                    {"-1 < 1u", "false"},
                                                                    {"-1L < 1u", "true"},
                                                                    {"0xffffffff + 1", "0"},
                                                                    {"4294967295 + 1", "4294967296"},
                                                                    {"-8 >> 1", "-4"},
                                                                    {"1 / 2.f", "0.5"},
                                                                    {"0.1f + 0.2", "0.30000000149011613"},
                                                                    {"'a' + 010 + 0b11", "108"},
                                                                    {"1'000", "1000"},
                                                                    {"(1 ? 1 : 2.f) / 2", "0.5"},
                                                                    {"0 && unknown", "false"},
                                                                    {"unknown || 1", "true"},
                                                                    {"unknown && 1", ""},
                                                                    {"max(-1, 2u)", "4294967295"},
                                                                    {"abs(-3)", "3"},
                                                                    {"1 / 0", ""},
                                                                    {"1 << 32", ""},
                                                                    {"f(1)", ""}}) {
        CAPTURE(expression);
        CHECK(worked_out(expression) == value);
    }
}

TEST_CASE("macros expand as the preprocessor's do", "[inspect]") {
    CHECK(worked_out("SQUARE(1 + 2)", "#define SQUARE(x) x * x") == "5");
    CHECK(worked_out("TWICE(TWICE(N))", "#define N 3\n#define TWICE(x) (2 * (x))") == "12");
    CHECK(worked_out("PICK(2)", "#define N_2 7\n#define PICK(n) N_##n") == "7");
    CHECK(worked_out("MOST(1, 9)", "#define MOST(...) max(__VA_ARGS__)") == "9");
    CHECK(worked_out(
              "N",
              "#define N 1\n#undef N\n#if 0\n#define N 2\n#elif !defined N\n#define N 3\n#else\n#define N 4\n#endif") ==
          "3");
    CHECK(worked_out("N", "#if CUDART_VERSION > 9000\n#define N 2\n#else\n#define N 4\n#endif").empty());
    CHECK(worked_out("N", "#define N (N + 1)").empty());
}

TEST_CASE("no source exhausts the stack or the memory", "[inspect]") {
    std::string doubling = "#define M0 1\n";
    std::string sum = "1";
    for (int i = 1; i < 40; ++i)
        doubling +=
            "#define M" + std::to_string(i) + " M" + std::to_string(i - 1) + " + M" + std::to_string(i - 1) + "\n";
    for (int i = 0; i < 5000; ++i) sum += " + 1";
    CHECK(worked_out("M39", doubling).empty());
    CHECK(worked_out(sum).empty());
    CHECK(worked_out(std::string(5000, '(') + "1" + std::string(5000, ')')).empty());
    CHECK(worked_out("2", "void f() " + std::string(5000, '{') + std::string(5000, '}')) == "2");
}

TEST_CASE("a soup of tokens still gives clauses that lie within the source", "[inspect]") {
    const std::vector<Token> words = c_tokens(
        "if else for while do switch case return break ( ) ( ) { } [ ] ; ; ; , : :: < > = * & ? int x y 1 struct enum "
        "template namespace using operator sizeof static_cast const");
    std::mt19937 random(3);
    std::size_t clauses = 0;
    for (int round = 0; round < 1000; ++round) {
        Sources sources{{"a.cu", "a.cu", round % 2 == 0 ? "void f() {" : ""}};
        for (u64 count = random() % 30; count > 0; --count)
            sources[0].text.append(words[random() % words.size()].text) += random() % 5 == 0 ? '\n' : ' ';
        if (round % 4 == 0) sources[0].text += "}";
        const Syntax syntax = parse_sources(sources);
        for (const SourceFunction& function : syntax.functions) {
            for (const Clause& clause : function.clauses) {
                CAPTURE(sources[0].text);
                REQUIRE((clause.first <= clause.last && clause.last < syntax.tokens.size()));
                REQUIRE((clause.next == no_clause || clause.next < function.clauses.size()));
                ++clauses;
            }
        }
    }
    CHECK(clauses > 100);
}

}  // namespace warpchalk::inspect
