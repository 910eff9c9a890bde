#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include "gui/model/files/lecture_commands.hpp"
#include "gui/model/session/navigation.hpp"
#include "gui/model/session/setup.hpp"
#include "gui/model/session/side_by_side.hpp"
#include "gui/views/view.hpp"
#include "sim/base/text_file.hpp"
#include "tests/gui/driver.hpp"
#include "tests/gui/legibility.hpp"
#include "tests/gui/sessions.hpp"

namespace warpchalk::testing {
namespace {

const std::string first_lecture = WARPCHALK_SOURCE_DIR "/tests/gui/version-1.lecture";

gui::Session session_with_lecture(const std::string& path) {
    gui::Session session = session_at("threads", 0);
    gui::OpenLecture{path}(session);
    return session;
}

std::string notes_in(const std::string& path) {
    std::string notes;
    for (const Bookmark& bookmark : gui::load_lecture(gui::desktop_platform().files, path).bookmarks)
        notes += bookmark.note + ";";
    return notes;
}

}  // namespace

TEST_CASE("the clicker walks through a lecture of version 1, across lessons", "[lecture]") {
    SimulatedWindow window(target_named("threads"), {}, {}, gui::OpenLecture{first_lecture});
    CHECK(window.shows("Six threads have nothing to do."));
    CHECK(window.session().followed == ThreadId{2, 1});
    window.press("PageDown");
    CHECK(window.shows("Stride 4 moves four times the bytes."));
    CHECK(window.session().knobs.at("stride") == KnobValue{s64{4}});
    CHECK(window.session().beside.knobs.at("stride") == KnobValue{s64{1}});
    window.press("PageDown PageDown");
    CHECK(window.shows("That was the last bookmark."));
    CHECK(window.session().name() == "particles");
    CHECK(window.session().settings.seed == 7);
    CHECK(window.session().show.at("colour") == "writer");
    window.press("PageUp");
    CHECK(window.session().view == "memory");
}

TEST_CASE("a lecture is the same in each of Notepad's encodings", "[lecture]") {
    using namespace std::string_view_literals;
    const std::string_view form = GENERATE("\xff\xfe\r\0\n\0"sv, "\xef\xbb\xbf\r\n"sv, "\xe9\r\n"sv);
    const TemporaryFolder folder;
    const std::string text = "[[bookmark]]\ntarget = 'threads'\nnote = '''\nVoilà,\nten.'''";
    CHECK(notes_in(folder.write("WEEK 3.LECTURE", encode_text(text, form))) ==
          notes_in(folder.write("clean.lecture", text)));
}

TEST_CASE("a lecture's note can be read", "[lecture]") {
    gui::Session session = session_with_lecture(first_lecture);
    session.look.present = GENERATE(false, true);
    check_legible(session);
}

TEST_CASE("a bookmark brings back what was shown", "[lecture]") {
    const TemporaryFolder folder;
    gui::Session before = session_with_lecture(folder.write("talk.lecture", ""));
    const std::string name = GENERATE("coalescing", "particles");
    gui::OpenTarget{target_named(name)}(before);
    if (name == "coalescing") gui::SetKnob{"stride", "3"}(before);
    gui::toggle_side_by_side(before);
    gui::ChangeSettings{{.schedule = Schedule::shuffled, .seed = 5}}(before);
    before.view = "memory";
    before.show = {{"zoom", "warp"}};
    gui::Follow{ThreadId{0, 3}}(before);
    gui::move_to(before, 7);
    gui::add_bookmark(before);
    const std::string note = "\"Quotes\", a \\, é\tand\n[[bookmark]]";
    gui::SetNote{note}(before);

    const gui::Session after = session_with_lecture(folder.path() + "/talk.lecture");
    INFO(folder.read("talk.lecture"));
    CHECK(after.failure.empty());
    CHECK(after.window.lecture.bookmark()->note == note);
    CHECK(after.name() == name);
    CHECK(after.knobs == before.knobs);
    CHECK(after.settings == before.settings);
    CHECK(after.beside.settings == before.beside.settings);
    CHECK(std::tie(after.view, after.show, after.followed, after.moment.position) ==
          std::tie(before.view, before.show, before.followed, before.moment.position));
}

TEST_CASE("a bookmark keeps a question open, and the clicker reveals it before moving on", "[lecture]") {
    const TemporaryFolder folder;
    const std::string path = folder.write("talk.lecture",
                                          "[[bookmark]]\ntarget = 'coalescing'\nview = 'memory'\nguess = 'cost'\n"
                                          "[[bookmark]]\ntarget = 'threads'\nview = 'host'\nstep = 2\nclicks = 1\n");
    SimulatedWindow window(target_named("threads"), {.present = true}, {}, gui::OpenLecture{path});
    CHECK(window.shows("How many sectors"));
    CHECK(gui::bookmark_of(window.session()).guess == "cost");
    window.press("PageDown");
    CHECK(!window.shows("How many sectors"));
    CHECK(window.session().name() == "coalescing");
    window.press("PageDown");
    CHECK(window.shows("host step 2 of"));
    CHECK(gui::bookmark_of(window.session()).step == 2);
    window.press("PageDown PageDown");
    CHECK(window.shows("That was the last bookmark."));
    CHECK(gui::bookmark_of(window.session()).step == 3);
    window.press("PageUp");
    CHECK(window.shows("host step 2 of"));
}

TEST_CASE("bookmarks are added, renamed, moved and deleted in the window, and comments stay", "[lecture]") {
    const TemporaryFolder folder;
    const std::string path =
        folder.write("talk.lecture", "# Mine.\n\n# Slowly.\n[[bookmark]]\nnote = 'one' # Short.\ntarget = 'threads'\n");
    SimulatedWindow window(target_named("threads"), {}, {}, gui::OpenLecture{path});
    window.press("Right m");
    window.type("more rum");
    window.press("Enter");
    CHECK(notes_in(path) == "one;more rum;");
    window.press("M Shift+Up");
    CHECK(notes_in(path) == "more rum;one;");
    window.click("note");
    window.type(" mum");
    window.click("bookmark 1");
    CHECK(notes_in(path) == "more rum mum;one;");
    window.press("Delete");
    CHECK(notes_in(path) == "more rum mum;");
    window.click("Undelete");
    CHECK_THAT(folder.read("talk.lecture"),
               Catch::Matchers::StartsWith("# Mine.\n") &&
                   Catch::Matchers::ContainsSubstring("# Slowly.\n[[bookmark]]\nnote = 'one' # Short."));
    window.press("Up");
    window.click("Go to it");
    CHECK_THAT(window.title(), Catch::Matchers::ContainsSubstring("access 1 of"));
}

TEST_CASE("a change made in another editor is never written over", "[lecture]") {
    const TemporaryFolder folder;
    const std::string path = folder.write("talk.lecture", "[[bookmark]]\nnote = 'one'\ntarget = 'threads'\n");
    gui::Session session = session_with_lecture(path);
    folder.write("talk.lecture", "[[bookmark]]\nnote = 'theirs'\ntarget = 'threads'\n");
    gui::delete_bookmark(session);
    CHECK(notes_in(path) == "theirs;");
    CHECK_THAT(session.notice, Catch::Matchers::ContainsSubstring("read again"));
}

TEST_CASE("a bookmark may be in any view that the window has", "[lecture]") {
    const TemporaryFolder folder;
    for (const gui::View& view : gui::views()) {
        const std::string text = "[[bookmark]]\ntarget = 'threads'\nview = '" + std::string(view.name) + "'";
        CHECK(
            gui::load_lecture(gui::desktop_platform().files, folder.write("talk.lecture", text)).bookmarks.at(0).view ==
            view.name);
    }
}

TEST_CASE("a mistake in a lecture is named with its place", "[lecture]") {
    const TemporaryFolder folder;
    const auto [text, reason] = GENERATE(table<std::string, std::string>({
        {"format = 2", "format 2"},
        {"[[bookmark]]\ntarget = 'threads'\nstpe = 1", "talk.lecture:3"},
        {"[[bookmark]]\ntarget = 'threads'\nmachine = 'h10'", "the machines are"},
        {"[[bookmark]]\nnote = 'a'", "target"},
    }));
    CHECK_THROWS_WITH(gui::load_lecture(gui::desktop_platform().files, folder.write("talk.lecture", text)),
                      Catch::Matchers::ContainsSubstring(reason));
}

TEST_CASE("a bookmark's launches get the time that its own target has, or that the user gave", "[lecture]") {
    const TemporaryFolder folder;
    const std::string path = folder.write("Talk.Lecture", "bookmark = [{target = '" WARPCHALK_SOURCE_DIR
                                                          "/tests/cli/version-1.chalk'}, {target = 'threads'}]");
    CHECK(is_lecture(path));
    gui::Session session = session_at("threads", 0);
    session.target.control.timeout_seconds = session.target.launch_timeout();
    gui::OpenLecture{path}(session);
    CHECK(session.target.control.timeout_seconds == default_timeout_seconds);
    session.target.timeout_seconds = 3;
    gui::TurnBookmark{}(session);
    CHECK(session.name() == "threads");
    CHECK(session.target.timeout_seconds == 3);
    CHECK(session.target.control.timeout_seconds == 3);
}

TEST_CASE("a bookmark that cannot be shown is named on opening, and can be walked past", "[lecture]") {
    const TemporaryFolder folder;
    gui::Session session = session_with_lecture(folder.write(
        "talk.lecture",
        "bookmark = [{target = 'threads'}, {target = 'threads', set = {m = 1}}, {target = 'coalescing'}]"));
    CHECK_THAT(session.notice, Catch::Matchers::StartsWith("Bookmark 2 of talk.lecture: there is no knob 'm'"));
    gui::TurnBookmark{}(session);
    CHECK_THAT(session.failure, Catch::Matchers::StartsWith("Bookmark 2"));
    gui::TurnBookmark{}(session);
    CHECK(session.name() == "coalescing");
    CHECK(session.failure.empty());
}

TEST_CASE("the Export button of the real window writes each format", "[lecture][window]") {
    RealWindow window("view " + first_lecture + " --step 3");
    for (const auto& [item, file, start] :
         std::vector<std::array<std::string, 3>>{{"This step", "particles-1.png", "\x89PNG"},
                                                 {"Steps, as an animation", "particles-1.gif", "GIF89a"},
                                                 {"The lecture", "version-1-1.html", "<!DOCTYPE html>"},
                                                 {"A standalone", "particles-1.cu", "// particles"}}) {
        window.click("export");
        window.click("item " + item);
        if (file.ends_with(".gif")) {
            window.click("export-last");
            window.press("Ctrl+A");
            window.type("1");
        }
        window.click("export-now");
        REQUIRE(window.comes_to_show("Saved "));
        CHECK(window.folder().read(file).starts_with(start));
    }
    CHECK(window.shows("A kernel of our own."));
}

}  // namespace warpchalk::testing
