// The glossary, progress, a teacher's own folders, and the parts of the format that a course needs.
#include <algorithm>
#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include "scenarios/course/catalogue.hpp"
#include "scenarios/course/glossary.hpp"
#include "scenarios/course/predictions.hpp"
#include "scenarios/course/progress.hpp"
#include "scenarios/scenario/launch/record.hpp"
#include "scenarios/scenario/load/read_scenario.hpp"
#include "sim/base/error.hpp"
#include "tests/scenarios/own_home.hpp"

using namespace warpchalk;
using Catch::Matchers::ContainsSubstring;

namespace {

constexpr const char* copying_kernel =
    "__global__ void copy(const int* x, int* y) { y[threadIdx.x] = x[threadIdx.x]; }";
constexpr const char* copying_launch = R"(
knob = [{name = "n", default = 8}]
buffer = [{name = "x", size = "n", fill = "i"}, {name = "y", size = "n"}]
launch = [{kernel = "copy", grid = 1, block = "n", args = ["x", "y"]}]
)";

Scenario copying_with(const std::string& pages) {
    return parse_scenario(std::string("machine = 'chalkboard'\nshow = {zoom = 'grid'}") + copying_launch + pages,
                          copying_kernel);
}

std::string terms_found(const Glossary& glossary, std::string_view text, std::string_view lesson = {}) {
    std::string found;
    for (const TermMention& mention : glossary.mentions(text, lesson))
        found += std::string(text.substr(mention.begin, mention.end - mention.begin)) + "=" + mention.term->name + ";";
    return found;
}

}  // namespace

TEST_CASE("every link of the glossary resolves, and it has the course's words", "[course]") {
    const testing::OwnHome home;
    std::vector<std::string> problems;
    const Glossary glossary = load_glossary(problems);
    CHECK(problems.empty());
    const std::vector<Lesson> course = lessons();
    for (const Term& term : glossary.terms()) {
        CAPTURE(term.name);
        for (const std::string& other : term.see) CHECK(glossary.find(other) != nullptr);
        for (const std::string& lesson : term.within) CHECK(std::ranges::count(course, lesson, &Lesson::name) == 1);
        if (!term.lesson.empty()) CHECK(std::ranges::count(course, term.lesson, &Lesson::name) == 1);
        // No other term claims one of its forms.
        for (const std::string& form : term.forms) CHECK(terms_found(glossary, form) == form + "=" + term.name + ";");
    }
    for (const char* word : {"kernel", "grid", "block", "CTA", "warp", "wavefront", "lane", "SIMT", "SM", "sector",
                             "bank", "barrier", "scratchpad", "driver", "LDS", "GDS"}) {
        CAPTURE(word);
        CHECK(glossary.mentions(word, "").size() == 1);
    }
}

TEST_CASE("terms are found as whole words, plurals too, and the longest first", "[course]") {
    std::vector<std::string> problems;
    const Glossary glossary = load_glossary(problems);
    CHECK(terms_found(glossary, "Warps meet bank conflicts in a bank.") ==
          "Warps=warp;bank conflicts=bank conflict;bank=bank;");
    CHECK(terms_found(glossary, "blockIdx, small planes and terraces").empty());
    CHECK(terms_found(glossary, "two passes", "bank-conflicts") == "passes=pass;");
    CHECK(terms_found(glossary, "the test passes", "races").empty());
}

TEST_CASE("a teacher's glossary adds to ours, and a broken one costs only itself", "[course]") {
    const testing::OwnHome home;
    home.folder.write("data/warpchalk/lessons/glossary.toml",
                      "term = [{name = 'halo', text = 'A rim.', see = ['tile']}, {name = 'Warp', text = 'Mine.'}]");
    home.folder.write("first/glossary.toml", "[[term]]\nname = 'ghost'\ntext = 'Boo.'\nsee = ['nothing']");
    std::vector<std::string> problems;
    const Glossary glossary = load_glossary(problems);
    CHECK(terms_found(glossary, "halos, ghosts and a warp") == "halos=halo;warp=Warp;");
    REQUIRE(problems.size() == 1);
    CHECK_THAT(problems[0], ContainsSubstring("first/glossary.toml:4") && ContainsSubstring("no term 'nothing'"));
}

TEST_CASE("a teacher's lessons follow ours, and a broken one is listed with its mistake", "[course]") {
    const testing::OwnHome home;
    const std::size_t shipped = lessons().size();
    for (const std::string folder :
         {"data/warpchalk/lessons/mine", "second/threads", "first/week-1", "first/homework"}) {
        home.folder.write(folder + "/scenario.toml", copying_launch);
        home.folder.write(folder + "/kernel.cu", copying_kernel);
    }
    home.folder.write("first/homework/exercise.toml", "");
    home.folder.write("first/broken/scenario.toml", "titel = 'x'");

    const std::vector<Lesson> all = lessons();
    std::vector<std::string> own;
    for (const Lesson& lesson : all) {
        if (!lesson.shipped) own.push_back(lesson.name);
    }
    CHECK(own == std::vector<std::string>{"broken", "week-1", home.folder.path() + "/second/threads", "mine"});
    CHECK_THAT(all.at(shipped).summary, ContainsSubstring("Did you mean 'title'?"));
    CHECK(find_lesson("mine").value().folder == home.folder.path() + "/data/warpchalk/lessons/mine");
    CHECK(find_lesson("threads").value().shipped);
}

TEST_CASE("progress is kept, and a file of format 1 opens", "[course]") {
    const testing::OwnHome home;
    CHECK(load_progress() == CourseProgress{});
    const std::string awkward = "a \"b\"\\\n]";
    update_progress([&](CourseProgress& progress) { progress.lessons[awkward] = {3, {1, 2}, {2}}; });
    record_exercise_passed("add-ten");
    CHECK(load_progress() == CourseProgress{"", {{awkward, {3, {1, 2}, {2}}}}, {"add-ten"}});

    CHECK(load_progress(WARPCHALK_SOURCE_DIR "/tests/data/progress-1.toml") ==
          CourseProgress{"threads", {{"threads", {3, {1, 2}, {2}}}}, {"add-ten", "guard"}});
}

TEST_CASE("a progress file that is damaged or newer is never overwritten", "[course]") {
    const testing::OwnHome home;
    const auto [text, reason] = GENERATE(
        table<std::string, std::string>({{"format = 2", "newer warpchalk"}, {"format = [", "progress.toml:1"}}));
    home.folder.write("data/warpchalk/progress.toml", text);
    CHECK_THROWS_WITH(record_exercise_passed("add-ten"), ContainsSubstring(reason));
    CHECK(home.folder.read("data/warpchalk/progress.toml") == text);
}

TEST_CASE("a page's options pass down to its prediction, and checks come last", "[course]") {
    const Scenario scenario = copying_with(R"x(
[[check]]
question = "How many?"
set = { n = 4 }
number = "launch().threads"
wrong.8 = "That was before."

[[page]]
title = "One"
text = "Text."
show = { width = 4 }
step = "store(y, warp=1)"
beside = { set = { n = 2 } }
findings = ["race"]
predict = { question = "Which?", number = "load(x).index", step = "end", beside = false, show = { zoom = "warp" } }
)x");
    const Page& page = scenario.pages.at(0);
    CHECK(page.setup.show == ViewOptions{{"zoom", "grid"}, {"width", "4"}});
    CHECK(page.setup.beside->knobs.at("n") == KnobValue{s64{2}});
    CHECK(page.prediction->setup.show == ViewOptions{{"zoom", "warp"}, {"width", "4"}});
    CHECK(page.prediction->setup.findings == std::vector{FindingKind::race});
    CHECK(page.prediction->setup.beside == nullptr);
    CHECK_FALSE(work_out(scenario, *page.prediction, record).position);

    const auto opening_access = [&](const Setup& setup) {
        Replay replay(std::make_shared<const Recording>(record(scenario, setup.knobs, setup.settings)));
        return replay.number_at(Unit::access, opening_position(&scenario, setup, replay));
    };
    CHECK(opening_access(page.setup) == 4);
    CHECK(opening_access(*page.setup.beside) == 0);  // It has no warp 1.

    const Page& check = scenario.pages.at(1);
    CHECK(check.is_check);
    CHECK(check.setup.knobs.at("n") == KnobValue{s64{8}});
    CHECK(work_out(scenario, *check.prediction, record).text == "4");
    CHECK(reply_to(*check.prediction, " 8.0") == "That was before.");
    CHECK(reply_to(*check.prediction, "9").empty());
}

TEST_CASE("a mistake in a page's options is named", "[course]") {
    const auto [keys, reason] = GENERATE(table<std::string, std::string>({
        {"findings = ['crash']", "kinds of finding"},
        {"knobs = ['m']", "'m'"},
        {"step = 'middle'", "an access such as"},
        {"step = 'load(x, blok=1)'", "Did you mean 'block'?"},
        {"beside = { view = 'memory' }", "unknown key 'view'"},
        {"predict = { question = 'q', choices = ['a', 'b'], answer = 'a', wrong = { c = 'No.' } }",
         "one of the choices"},
        {"predict = { question = 'q', number = 'y[0]', wrong = { many = 'No.' } }", "a guess in numbers"},
        {"predict = { question = 'q', number = \"calls('memcpy').count\" }", "the name of a CUDA call"},
        {"[program]", "its main() does that work"},
    }));
    CHECK_THROWS_WITH(copying_with("[[page]]\ntitle = 't'\ntext = 't'\n" + keys), ContainsSubstring(reason));
}

TEST_CASE("a program gets its knobs as arguments and macros", "[course]") {
    const testing::TemporaryFolder folder;
    folder.write("kernel.cu",
                 "#include <cstdio>\nint main(int, char** v) { printf(\"%s %d %d\\n\", v[1], SIZE, cudaFree(0)); }\n");
    folder.write("scenario.toml", R"(
knob = [{name = "n", default = 3}, {name = "size", default = 5, macro = "SIZE"}]
program = {args = ["n * 2"], no_device = "n > 3"}
check = [{question = "a", array = "output().numbers"}, {question = "b", array = "output().numbers", set = {n = 4}}]
)");
    const Scenario scenario = load_scenario(folder.path());
    CHECK(work_out(scenario, *scenario.pages.at(0).prediction, record).text == "6 5 0");
    CHECK(work_out(scenario, *scenario.pages.at(1).prediction, record).text == "8 5 100");
}
