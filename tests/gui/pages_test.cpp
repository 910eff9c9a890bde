// Markdown in the window, and questions while presenting.
#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include "gui/export/fonts.hpp"
#include "gui/model/files/lecture_commands.hpp"
#include "gui/model/session/navigation.hpp"
#include "gui/model/session/setup.hpp"
#include "tests/gui/driver.hpp"
#include "tests/gui/legibility.hpp"
#include "tests/gui/sessions.hpp"
#include "tests/support/magenta_png.hpp"

namespace warpchalk::testing {
namespace {

constexpr const char* rich_note = R"(## Tiles
A grid of $\lceil n / 32 \rceil$ blocks, each a `__shared__` **tile**: see [the guide](https://example.org/guide).

$$C_{ij} = \sum_{k=0}^{K-1} A_{ik}^2 \frac{\sqrt{d}}{\left\lceil \frac{n}{T} \right\rceil}$$

| Stride | Sectors |
|---|--:|
| 1 | 4 |

- ![A dot](dot.png))";

gui::Session session_in_lecture(const TemporaryFolder& folder, const std::string& text, bool present) {
    gui::Session session = gui::open_session(target_named("threads"), {.present = present});
    gui::OpenLecture{folder.write("talk.lecture", text)}(session);
    return session;
}

std::string words_on_screen(const gui::Session& session) {
    std::string text;
    for (const gui::DrawnText& drawn : laid_out(*gui::prepare_scene(session)).text) text += drawn.text + " ";
    return text;
}

}  // namespace

TEST_CASE("a note's marks are laid out, and none is left on the screen", "[pages]") {
    const TemporaryFolder folder;
    folder.write("dot.png", magenta_png);
    const bool present = GENERATE(false, true);
    const gui::Session session = session_in_lecture(
        folder, std::string("[[bookmark]]\ntarget = 'threads'\nnote = '''") + rich_note + "'''", present);
    check_legible(session);
    const std::string text = words_on_screen(session);
    for (const char* shown : {"Tiles", "⌈", "__shared__", "the guide", "∑", "Sectors"})
        CHECK_THAT(text, Catch::Matchers::ContainsSubstring(shown));
    for (const char* mark : {"`", "$", "**", "##", "\\", "example.org"})
        CHECK_THAT(text, !Catch::Matchers::ContainsSubstring(mark));
}

TEST_CASE("a picture is painted, and a mistake is named in its place", "[pages]") {
    const TemporaryFolder folder;
    folder.write("dot.png", magenta_png);
    const gui::Session session = session_in_lecture(
        folder, R"(bookmark = [{target = 'threads', note = '![](dot.png) ![](../dot.png) $\oops$'}])", false);
    const std::vector<u8> rgb = gui::Painter({800, 450}).render(*gui::prepare_scene(session)).rgb;
    int magenta = 0;
    for (std::size_t i = 0; i < rgb.size(); i += 3)
        magenta += rgb[i] == 255 && rgb[i + 1] == 0 && rgb[i + 2] == 255 ? 1 : 0;
    CHECK(magenta == 8 * 8);
    CHECK_THAT(words_on_screen(session), Catch::Matchers::ContainsSubstring("the picture ../dot.png must be") &&
                                             Catch::Matchers::ContainsSubstring("\\oops is not supported"));
}

TEST_CASE("every face has the glyphs of a course", "[pages]") {
    const std::string_view signs =
        "⌈⌉⌊⌋⟨⟩×÷·−±≤≥≠≈≪≫∝∞√∑∏∫∂∇∈∉⊂∪∩∧∨¬⊕⊗⊙⊤→←↔↑↓⇒⇔↦αβγδεθλμµπστφωΔΘΣΩ²³ⁿᵀ₀₁ᵢⱼ½…⋯⋮•✓✗ℝℕ′‖█▲●─│";
    for (const gui::Face face : gui::all_faces) {
        const gui::Glyph missing = gui::glyphs_of("\U0010fffd", face).at(0);
        const std::vector<gui::Glyph> glyphs = gui::glyphs_of(signs, face);
        for (std::size_t i = 0; i < glyphs.size(); ++i) {
            CAPTURE(face, i);
            CHECK((glyphs[i].face != missing.face || glyphs[i].number != missing.number));
        }
    }
}

TEST_CASE("the clicker gives a bookmark's page its slide, its question and its answer", "[pages][lecture]") {
    const TemporaryFolder folder;
    gui::Session session = session_in_lecture(
        folder, "bookmark = [{target = 'coalescing', page = 2, slide = true}, {target = 'threads'}]", true);
    const auto click_shows = [&](int by, const std::string& words) {
        gui::TurnBookmark{by}(session);
        CHECK_THAT(words_on_screen(session), Catch::Matchers::ContainsSubstring(words));
    };
    click_shows(1, "How many sectors move at stride 8?");
    click_shows(1, "Answer 32.");
    click_shows(-1, "How many sectors move at stride 8?");
    click_shows(-1, "Memory moves in sectors");
    for (int i = 0; i < 3; ++i) gui::TurnBookmark{}(session);
    CHECK(session.name() == "threads");
}

TEST_CASE("an answer waits for the last bookmark on its page, and comes once", "[pages][lecture]") {
    const TemporaryFolder folder;
    gui::Session session = session_in_lecture(folder,
                                              "bookmark = [{target = 'coalescing', page = 2}, {target = 'coalescing', "
                                              "page = 2, revealed = true}, {target = 'threads'}]",
                                              true);
    gui::TurnBookmark{}(session);
    CHECK(session.window.lecture.current == 1);
    gui::TurnBookmark{}(session);
    CHECK(session.window.lecture.current == 2);
}

TEST_CASE("when presenting, a long note has a slide of its own before its picture", "[pages][lecture]") {
    const TemporaryFolder folder;
    gui::Session session = session_in_lecture(
        folder, "bookmark = [{target = 'threads', note = \"- a\\n- b\\n- c\\n- d\\n- the last\"}]", true);
    CHECK_THAT(words_on_screen(session), Catch::Matchers::ContainsSubstring("the last"));
    gui::TurnBookmark{}(session);
    CHECK_FALSE(session.presenting.on_slide);
    CHECK(session.notice.empty());
    check_presentable(session);
}

TEST_CASE("no other tab shows the run that an open question is about", "[pages]") {
    for (const Lesson& lesson :
         {*find_lesson("coalescing"), *find_lesson("bank-conflicts"), *find_lesson("tiled-matmul")}) {
        const gui::Target target = target_named(lesson.name);
        for (u32 number = 1; number <= lesson.pages; ++number) {
            const Page& page = target.scenario->pages[number - 1];
            if (!page.prediction || page.prediction->setup.knobs != page.setup.knobs) continue;
            gui::Session session = gui::open_session(target, {.page = number});
            for (const gui::View& view : gui::views()) {
                CAPTURE(lesson.name, number, view.name);
                gui::ShowView{std::string(view.name)}(session);
                CHECK((gui::prepare_scene(session)->stage.caption == "First make your prediction.") ==
                      (view.name != page.setup.view));
            }
        }
    }
}

TEST_CASE("a tab that waits for a prediction shows its view once that is revealed", "[pages]") {
    SimulatedWindow window(target_named("coalescing"), {.page = 1});
    window.press("3");
    CHECK(window.shows("would give the answer away"));
    window.click("reveal view");
    CHECK(window.shows("The answer: 4."));
    CHECK_FALSE(window.shows("would give the answer away"));
    CHECK(window.session().view == "divergence");
}

}  // namespace warpchalk::testing
