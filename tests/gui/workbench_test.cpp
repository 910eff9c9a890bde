// The window's own behaviour, with its worker thread but no display.
#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <cstdlib>
#include <thread>

#include "gui/desktop/platform.hpp"
#include "gui/model/files/browser.hpp"
#include "gui/model/session/presenting.hpp"
#include "gui/model/session/setup.hpp"
#include "sim/base/error.hpp"
#include "sim/format/chalk_file.hpp"
#include "tests/gui/driver.hpp"
#include "tests/gui/legibility.hpp"
#include "tests/gui/sessions.hpp"
#include "tests/support/environment.hpp"

using namespace warpchalk;
using namespace warpchalk::gui;
using namespace warpchalk::testing;

namespace {

// Settings of its own, for as long as it lives.
struct OwnSettings : TemporaryFolder {
    TemporaryVariable variable{"XDG_CONFIG_HOME", path()};
};

// Its knob `stuck` makes a kernel that never ends.
std::string write_spinner(const TemporaryFolder& folder) {
    folder.write("spin/kernel.cu",
                 "__global__ void spin(unsigned* x, int stuck) {\n"
                 "  x[threadIdx.x] = 1;\n"
                 "  while (stuck) x[threadIdx.x] += 1;\n"
                 "}\n");
    folder.write("spin/scenario.toml",
                 "knob = [{name = 'stuck', default = false}]\n"
                 "buffer = [{name = 'x', size = 4}]\n"
                 "launch = [{kernel = 'spin', grid = 1, block = 4, args = ['x', 'stuck']}]\n");
    return folder.path() + "/spin";
}

std::string knob_of(const SimulatedWindow& window, const std::string& name) {
    return knob_text(window.session().knobs.at(name));
}

}  // namespace

TEST_CASE("a run that never ends shows progress over the last picture, and can be cancelled", "[workbench]") {
    const OwnSettings folder;
    SimulatedWindow window(load_target({write_spinner(folder)}));
    window.press("Right");
    const std::string title = window.title();
    for (const bool by_key : {true, false}) {
        window.click_and_go_on("stuck");
        REQUIRE(window.comes_to_show("Simulating spin: block 0 of 1"));
        CHECK(window.title() == title);
        by_key ? window.press("Esc") : window.click("cancel");
        CHECK(window.shows("Cancelled."));
        CHECK(window.title() == title);
        CHECK(knob_of(window, "stuck") == "false");
        window.press("Left Right");
        CHECK(window.title() == title);
    }
}

TEST_CASE("a later command on a topic stops an earlier one that runs on", "[workbench]") {
    const OwnSettings folder;
    SimulatedWindow window(load_target({write_spinner(folder)}));
    window.click_and_go_on("stuck");
    REQUIRE(window.comes_to_show("Simulating spin"));
    // Only a command that has itself run for a while is stopped, and the worker may have begun it late.
    std::this_thread::sleep_for(std::chrono::milliseconds(400));
    window.submit(Latest{"knob stuck", [](Session& session) { session.notice = "The later one"; }});
    CHECK(window.shows("The later one"));
    CHECK(knob_of(window, "stuck") == "false");
}

TEST_CASE("a mistake in opening is thrown, and one in a command is shown", "[workbench]") {
    CHECK_THROWS_AS(SimulatedWindow(target_named("threads"), {.page = 99}), InputError);
    SimulatedWindow window(target_named("threads"));
    window.submit([](Session& session) {
        session.view = "memory";
        throw std::logic_error("a slip");
    });
    CHECK(window.shows("a slip"));
    CHECK(window.session().view == "threads");
}

TEST_CASE("knobs, menus, guesses and findings work by keyboard alone", "[workbench]") {
    SimulatedWindow window(target_named("threads"), {.page = 4});
    window.press("k Right Right");
    CHECK(knob_of(window, "n") == "20");
    window.press("Down Left");
    CHECK(knob_of(window, "blocks") == "2");
    window.press("Right Down Down Enter");
    CHECK(knob_of(window, "bounds_check") == "false");

    const auto tab_to = [&](const std::string& id) {
        for (int stops = 0; !window.has_focus(id); ++stops) {
            REQUIRE(stops < 60);
            window.press("Tab");
        }
    };
    tab_to("guess");
    window.type("6\n");
    CHECK(window.session().reveal.value().verdict == Verdict::right);
    tab_to("finding 0");
    window.press("Enter");
    CHECK(window.session().finding == 0);
    tab_to("run");
    window.press("Enter Down Enter");
    CHECK(window.session().settings.schedule == Schedule::in_order);
    window.press("Enter Esc Esc Home Right");
    CHECK(window.title().find("access 1 of") != std::string::npos);
}

TEST_CASE("the list of keys is whole and legible, and no key acts under it", "[workbench]") {
    SimulatedWindow window(target_named("threads"), {}, {1280, 720});
    window.press("? Right");
    CHECK_THAT(illegible_text(window.log().text), Catch::Matchers::Equals(""));
    const std::shared_ptr<const Scene> scene = prepare_scene(window.session());
    for (const KeyRow& row : scene->controls.keys) {
        CAPTURE(row.meaning);
        CHECK(window.shows(row.meaning));
    }
    window.press("Esc");
    CHECK(!window.shows("List the keys"));
    CHECK(window.session().moment.position == 0);
}

TEST_CASE("a key goes to the row of the highest rank, wherever that was added", "[workbench]") {
    std::vector<KeyRow> rows{{"", "high", {{"Esc", {}}}, "", KeyRank::question}, {"", "low", {{"Esc", {}}, {"w", {}}}}};
    CHECK(action_for_key(rows, "Esc") == rows[0].actions.data());
    CHECK(action_for_key(rows, "W") == &rows[1].actions[1]);
    CHECK(action_for_key(rows, "x") == nullptr);
    std::swap(rows[0], rows[1]);
    CHECK(action_for_key(rows, "Esc") == rows[1].actions.data());
}

TEST_CASE("a clicker goes from slide to picture to answer, and back", "[workbench]") {
    SimulatedWindow window(target_named("threads"), {.page = 4}, {1280, 720});
    const Page& page = *window.session().current_page();
    window.press("F5");
    CHECK(!window.has_control("export"));
    CHECK(window.shows(page.prediction->question));
    window.press("PageUp");
    CHECK(window.shows(page.title));
    CHECK(window.shows("__global__"));
    window.press("PageDown PageDown");
    CHECK(window.shows("Answer 6"));
    window.press("PageUp");
    CHECK(window.session().question_open());
    window.press("PageUp PageUp");
    CHECK(window.session().page == 2);

    window.press("k Right");
    CHECK(knob_of(window, "n") == "19");
    window.press("k Esc");
    CHECK(window.has_control("export"));
}

TEST_CASE("theme and zoom are kept for the next window", "[workbench]") {
    const OwnSettings folder;
    SimulatedWindow(target_named("threads"), {.light = true}).press("Right");
    SimulatedWindow first(target_named("threads"));
    CHECK(first.session().look == Look{});
    first.press("t Ctrl++ Ctrl++");
    CHECK(SimulatedWindow(target_named("coalescing")).session().look == Look{.light = true, .zoom = 1.25F});
    first.press("Ctrl+0");
    folder.write("warpchalk/settings.toml", "theme = ");
    CHECK(SimulatedWindow(target_named("threads")).shows("The settings are damaged"));
}

TEST_CASE("the window is legible at every zoom", "[workbench]") {
    Session session = open_session(target_named(GENERATE("threads", "coalescing")), {.page = 2});
    session.look.zoom = GENERATE(0.6F, 1.25F, 1.4F);
    CAPTURE(session.look.zoom);
    check_legible(session);
}

TEST_CASE("files open by the browser, by name and from the recent list", "[workbench]") {
    const OwnSettings folder;
    const std::string scenario = write_spinner(folder);
    const Recording recording = record_lesson("coalescing");
    save_chalk(folder.write("runs/old.chalk", ""), recording);
    folder.write("runs/broken.chalk", "not a recording");
    folder.write("runs/notes.txt", "");
    SimulatedWindow window(load_target({scenario}));
    window.press("Ctrl+O");
    CHECK(window.shows("runs/"));
    window.type("RU\n");
    CHECK(window.shows("old.chalk"));
    CHECK(!window.shows("notes.txt"));
    CHECK_THAT(illegible_text(window.log().text), Catch::Matchers::Equals(""));

    window.click_text("broken.chalk");
    CHECK(window.session().browser.problem.find("broken.chalk") != std::string::npos);
    CHECK(window.title().starts_with("spin · "));
    window.press("Down Down Enter");
    CHECK(window.title().starts_with(recording.title + " · "));

    SimulatedWindow next(target_named("threads"));
    next.click("lesson");
    CHECK(next.has_control("item old.chalk"));
    next.click("item spin");
    CHECK(next.title().starts_with("spin · "));
    next.press("Ctrl+O");
    next.type(folder.path() + "/runs/old.chalk\n");
    CHECK(next.title().starts_with(recording.title + " · "));
}

TEST_CASE("what is dropped on the window opens, or the browser says why not", "[workbench]") {
    const TemporaryFolder folder;
    Session session = session_at("threads", 1);
    apply(session, OpenFiles{{write_spinner(folder) + "/kernel.cu"}});
    CHECK(session.name() == "spin");
    for (const RecentFile& paths : {RecentFile{folder.write("notes.txt", "")}, RecentFile{folder.path() + "/gone.cu"},
                                    RecentFile{folder.path() + "/spin", folder.path() + "/notes.txt"}}) {
        apply(session, close_browser);
        apply(session, OpenFiles{paths});
        CHECK(!session.browser.problem.empty());
        CHECK(session.name() == "spin");
    }
}

TEST_CASE("a lesson's time limit does not pass to a file that is opened after it", "[workbench]") {
    const Target recorded{.recording = std::make_shared<const Recording>(record_lesson("threads"))};
    Session session = session_at("threads", 0);
    apply(session, OpenTarget{target_named("threads")});
    CHECK(session.target.control.timeout_seconds == 10);
    apply(session, OpenTarget{recorded});
    CHECK(session.target.control.timeout_seconds == default_timeout_seconds);
    session.target.timeout_seconds = 3;
    apply(session, OpenTarget{recorded});
    CHECK(session.target.control.timeout_seconds == 3);
}
