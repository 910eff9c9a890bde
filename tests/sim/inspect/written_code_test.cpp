#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>

#include "sim/source/directives.hpp"
#include "sim/source/host_code.hpp"

namespace warpchalk::inspect {

TEST_CASE("comments and strings hide no code, and hold none", "[inspect]") {
    const Excerpt code("f(a, /* g(x,\n y) */ h(b, c)[1], u8R\"(\" /*)\",\n ')'); // z\nint after;");
    CHECK(code.within(1).item(1).text() == "h(b, c)[1]");
    CHECK(code.within(1).item(3).text() == "')'");
    CHECK(code.within(1).item(4).size() == 0);
    CHECK(code.line_of("int after") == 4);
    CHECK(!code.lines(2, 2).has("y"));
    CHECK(code_of(R"(  c = '"'; /* // */ d(); // e)") == R"(c = '"'; /* // */ d();)");
}

TEST_CASE("only real directives are rewritten", "[inspect]") {
    const auto marked = [](std::string_view directive) {
        return "[" + std::string(included_header(Excerpt(directive).text())) + "]";
    };
    CHECK(with_directives_rewritten("# include /**/ \\\n<a.h> // c\n/*\n#include <b.h>\n*/ R\"(\n#x)\"\n#include \"c\"",
                                    marked) == "[<a.h>]/*\n#include <b.h>\n*/ R\"(\n#x)\"\n[\"c\"]");
}

TEST_CASE("an allocation has the name that the user gives it", "[inspect]") {
    // The call is on line 2, and line 4 calls the function that has it.
    const auto [text, turn, name] = GENERATE(table<std::string, std::size_t, std::string>({
        {"\nCHECK(cudaMalloc((void**)&d_a, n));", 0, "d_a"},
        {"\ncudaMalloc(&(grid->rows[i]), n);", 0, "grid->rows[i]"},
        {"\ncudaMalloc(&a, n); cudaMalloc(&b, n);", 1, "b"},
        {"\n/* cudaMalloc(&old, n); */ cudaMalloc(\n&a, n);", 0, "a"},
        {"\ncudaMalloc(&p, n);\nreturn p; }\nfloat *x = make(n);", 0, "x"},
        {"\ncudaMalloc(&p, n);\n// return p;\nfloat *x = make(n);", 0, "p"},
        {"\ncudaMalloc(&p, n);\nreturn p; } float* x\n= make(n);", 0, ""},
        {"\ncudaMalloc(out, n);\n}\nmake(&y, n);", 0, "y"},
        {"\ncudaMalloc(out, n);\n}\nmake(&y, &z);", 0, ""},
    }));
    CAPTURE(text);
    const Sources sources{{"a.cu", "a.cu", text}};
    const std::vector<SourceLine> callers{{"a.cu", 2}, {"a.cu", 4}};
    CHECK(allocated_name(SourceReader(sources), {"cudaMalloc", callers, turn}) == name);
}

TEST_CASE("a copy's host array has the name that a helper's caller passed", "[inspect]") {
    const Sources sources{{"a.cu", "a.cu",
                           "void send(int n, const float* from) {\n  cudaMemcpy(d, (char*)from, n, kind);\n}\n"
                           "send(f(1, 2), h.x.data());"}};
    const std::vector<SourceLine> callers{{"a.cu", 2}, {"a.cu", 4}};
    CHECK(copied_host_name(SourceReader(sources), {"cudaMemcpy", callers}, true) == "h.x");
    CHECK(copied_host_name(SourceReader(sources), {"cudaMemcpy", callers}, false) == "d");
}

TEST_CASE("output is laid to the line whose words it begins with", "[inspect]") {
    const Sources sources{{"a.cu", "a.cu", "call();\nif (error) printf(\"%s\", error);\nprintf(\"y = %d\", y);\n"}};
    const Excerpt code = code_between(SourceReader(sources), {"a.cu", 1}, {});
    CHECK(line_printing(code, "y = 1") == 3);
    CHECK(line_printing(code, "failed") == 2);
}

}  // namespace warpchalk::inspect
