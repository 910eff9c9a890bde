#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <filesystem>

#include "scenarios/course/catalogue.hpp"
#include "scenarios/course/written_words.hpp"
#include "scenarios/markdown/document.hpp"
#include "scenarios/markdown/picture.hpp"
#include "scenarios/scenario/load/folders.hpp"
#include "scenarios/scenario/load/read_scenario.hpp"
#include "scenarios/scenario/load/sections.hpp"
#include "sim/base/text.hpp"
#include "tests/support/magenta_png.hpp"
#include "tests/support/support.hpp"

namespace warpchalk::testing {
namespace {

markdown::Document markdown_of(std::string_view text, markdown::Form form = markdown::Form::page) {
    return markdown::read_markdown(text, form, [](const std::string&) { return nullptr; });
}

// As "p(plain|bold:strong)item•(p(one))".
std::string outline_of(const markdown::Document& blocks) {
    constexpr std::array block_names{"p", "heading", "label", "code", "quote", "item", "table", "row", "rule"};
    constexpr std::array inline_names{"", "code:", "formula:", "display:", "picture:", "break", "problem:"};
    std::string text;
    for (const markdown::Block& block : blocks) {
        text += block_names[static_cast<std::size_t>(block.kind)] + block.marker + "(";
        for (const markdown::Inline& part : block.inlines) {
            text += std::string(&part == block.inlines.data() ? "" : "|") + (part.bold ? "bold:" : "") +
                    (part.italic ? "italic:" : "") + (part.struck ? "struck:" : "") +
                    (part.link.empty() ? "" : "<" + part.link + ">") +
                    inline_names[static_cast<std::size_t>(part.kind)] + part.text;
        }
        text += outline_of(block.blocks) + ")";
    }
    return text;
}

}  // namespace

TEST_CASE("Markdown is read into blocks and marks", "[markdown]") {
    const auto [text, outline] = GENERATE(table<std::string, std::string>({
        {"a **b** *c* _d_ ~~e~~ `f__g`", "p(a |bold:b| |italic:c| |italic:d| |struck:e| |code:f__g)"},
        {"Steps:\n- one\n  - two\n\n3. three", "p(Steps:)item•(p(one)item•(p(two)))item3.(p(three))"},
        {"Steps\n- one\n- two", "p(Steps)item•(p(one))item•(p(two))"},
        {"## Tiles\n> Load, then wait.\n\n---", "heading(bold:Tiles)quote(p(Load, then wait.))rule()"},
        {"```cuda\n__shared__ T<4> a; // $x$\n* p\n```", "code(__shared__ T<4> a; // $x$\n* p)"},
        {"| n | $|x|$ |\n|--:|---|\n| 1 |", "table(row(p(bold:n)p(bold:formula:|x|))row(p(1)p()))"},
        {"[guide](https://example.org/a_b__c)", "p(<https://example.org/a_b__c>guide)"},
        {"see https://example.org/x.", "p(see |<https://example.org/x>https://example.org/x|.)"},
        {"![a *tile*](tile.png)", "p(picture:a tile)"},
        {"the $i$th of $a_i * b_j * c$", "p(the |formula:i|th of |formula:a_i * b_j * c)"},
        {"$$\nx\n+ y\n$$", "p(display:x + y)"},
        {"```math\nx^2\n```", "p(display:x^2)"},
        {"    Indented\n    - with\n    - a list", "p(Indented)item•(p(with))item•(p(a list))"},
    }));
    CHECK(outline_of(markdown_of(text)) == outline);
}

TEST_CASE("prose about CUDA that was written with no thought of Markdown reads as it did", "[markdown]") {
    const std::string text = GENERATE(
        "A __global__ function calls __syncthreads() and __ldg(p).", "C[i*n+j] = a*b*c, or 2**k**2, or (*p)*2.",
        "kernel<<<blocks, 32>>>(x) takes a vector<float> and a <T> p = &lambda;",
        "float *a, *b; float* c, float* d; a * b * c", "It costs $5, or $6 with $HOME/$USER.",
        "Call table[i](x), or y[3][4].", "About ~5 or ~6, in d_x and h_x.",
        "blockDim.x\n* blockIdx.x is where it starts.", "There are n\n- 1 steps, while i\n> 0.", "k<<<1,\n2\n>>>(x)",
        "printf(\"%d\\n\")", "  Two  \n  lines.\n\n\n      And more.",
        "<b>bold</b> <!-- hidden --> <script>x</script>");
    const markdown::Document read = markdown_of(text);
    std::string outline;
    for (const std::string& paragraph : words_between(as_paragraphs(text), "\n")) outline += "p(" + paragraph + ")";
    CHECK(outline_of(read) == outline);
}

TEST_CASE("a note keeps its lines, and a choice is never a block", "[markdown]") {
    CHECK(outline_of(markdown_of("one\ntwo", markdown::Form::note)) == "p(one|break|two)");
    const std::string choice = GENERATE("1.", "- 1", "> 32", "# of blocks", "*", "---");
    CHECK(outline_of(markdown_of(choice, markdown::Form::phrase)) == "p(" + choice + ")");
    CHECK(outline_of(markdown_of("_a_ $b$", markdown::Form::phrase)) == "p(italic:a| |formula:b)");
}

TEST_CASE("a link leads only to the web, by an address that holds no markup", "[markdown]") {
    const auto [text, outline] = GENERATE(table<std::string, std::string>({
        {"[a](javascript:alert(1))", "p([a](javascript:alert(1)))"},
        {"[a](JaVa&#83;cript:x)", "p([a](JaVa&#83;cript:x))"},
        {"[a](data:text/html,x)", "p([a](data:text/html,x))"},
        {"[a](file:///etc/passwd)", "p([a](file:///etc/passwd))"},
        {"<javascript:alert(1)>", "p(<javascript:alert(1)>)"},
        {"[a](https://example.org/\"onclick='x'<\\é)", "p(<https://example.org/%22onclick=%27x%27%3C%5C%C3%A9>a)"},
        {"[a](https://example.org/?b&c=1)", "p(<https://example.org/?b&c=1>a)"},
    }));
    CHECK(outline_of(markdown_of(text)) == outline);
}

TEST_CASE("what a formula cannot have is named", "[markdown]") {
    const auto [tex, reason] = GENERATE(table<std::string, std::string>({
        {R"(\underbrace{x})", R"(\underbrace is not supported)"},
        {R"(\begin{tikzcd}x\end{tikzcd})", R"(\begin{tikzcd} is not supported)"},
        {R"(\text{\bf x})", R"(\bf is not supported)"},
        {R"(\frac{a})", "an argument is missing"},
        {R"({a)", "a } is missing"},
        {R"(a})", "} has no partner"},
        {R"(\left( a)", R"(a \right is missing)"},
        {R"(a^b^c)", "a second ^ needs braces"},
        {std::string(5000, '{'), "levels are not supported"},
    }));
    CHECK_THAT(outline_of(markdown_of("$" + tex + "$")),
               Catch::Matchers::StartsWith("p(problem:") && Catch::Matchers::ContainsSubstring(reason));
}

TEST_CASE("text that is too long or too deep is refused", "[markdown]") {
    CHECK(outline_of(markdown_of(std::string(markdown::most_text_bytes + 1, 'x'))) ==
          "p(problem:a text may have at most 32 KiB)");
    std::string quotes;
    for (int i = 0; i < 5000; ++i) quotes += "> ";
    CHECK_THAT(outline_of(markdown_of(quotes + "x")), Catch::Matchers::ContainsSubstring("nested at most 16 deep"));
}

TEST_CASE("a picture is only ever a PNG within its folder", "[markdown]") {
    const TemporaryFolder folder;
    const std::string outside = folder.write("outside.png", magenta_png);
    folder.write("talk/.cache/hidden.png", magenta_png);
    folder.write("talk/secret.png", "a password");
    folder.write("talk/short.png", magenta_png.substr(0, 60));
    folder.write("talk/figures/dot.png", std::string(magenta_png) + "a password");
    std::filesystem::create_symlink(outside, folder.path() + "/talk/link.png");
    std::filesystem::create_symlink(folder.path(), folder.path() + "/talk/up");
    const std::string talk = folder.path() + "/talk";
    for (const auto& [path, reason] :
         std::vector<std::pair<std::string, std::string>>{{"../outside.png", "within this file's folder"},
                                                          {"figures/../../outside.png", "within this file's folder"},
                                                          {outside, "within this file's folder"},
                                                          {".cache/hidden.png", "not hidden"},
                                                          {"https://example.org/a.png", "within this file's folder"},
                                                          {"link.png", "leads out"},
                                                          {"up/outside.png", "leads out"},
                                                          {"secret.png", "is not a PNG"},
                                                          {"short.png", "is damaged"},
                                                          {"none.png", "is missing"},
                                                          {"photo.jpg", "save it as a .png"}})
        CHECK_THROWS_WITH(markdown::read_picture(talk, path), Catch::Matchers::ContainsSubstring(reason));
    const markdown::Picture picture = markdown::read_picture(talk, "./figures/dot.png");
    CHECK(picture.png == magenta_png);
    CHECK(picture.width == 16);
}

TEST_CASE("a file's pictures are gathered, and a mistake in its words is given its line", "[markdown]") {
    const TemporaryFolder folder;
    folder.write("dot.png", magenta_png);
    const std::string page = "[[page]]\ntext = '![](./dot.png)'\n[page.predict]\n";
    const auto check = [&](const std::string& text) {
        return check_written_words({.name = "x.toml", .text = text}, folder.path());
    };
    CHECK(check(page) == std::map<std::string, std::string>{{"dot.png", std::string(magenta_png)}});
    CHECK_THROWS_WITH(check(page + "wrong.3 = '$\\oops$'"),
                      Catch::Matchers::StartsWith("x.toml:4: error: in $\\oops$"));
    CHECK_THROWS_WITH(check("[[bookmark]]\nnote = '![](../a.png)'"),
                      Catch::Matchers::StartsWith("x.toml:2: error: the picture"));
}

TEST_CASE("every shipped page's formulas and pictures can be shown", "[markdown]") {
    for (const Lesson& lesson : lessons(lessons_folder())) {
        const Scenario scenario = load_scenario(lesson.folder);
        CHECK_NOTHROW(check_written_words(scenario.file, scenario.folder));
    }
}

}  // namespace warpchalk::testing
