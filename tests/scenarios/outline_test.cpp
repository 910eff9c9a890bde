// The course as chapters, and what each lesson needs first.
#include "scenarios/course/outline.hpp"

#include <algorithm>
#include <catch2/catch_test_macros.hpp>

#include "scenarios/grading/exercise/exercise_list.hpp"
#include "sim/base/text_file.hpp"
#include "tests/scenarios/own_home.hpp"

using namespace warpchalk;

namespace {

using LessonNames = std::vector<std::string>;

Lesson needing(std::string name, std::string chapter, LessonNames needs) {
    return {.name = std::move(name), .chapter = std::move(chapter), .needs = std::move(needs)};
}

}  // namespace

TEST_CASE("each shipped lesson and exercise needs only lessons that come before it", "[course]") {
    const testing::OwnHome home;
    std::vector<Lesson> course = lessons();
    std::vector<Lesson> exercises = grading::exercises();
    for (auto* entries : {&course, &exercises})
        for (Lesson& entry : *entries) entry.shipped = false;  // So that an unknown name is a problem.
    const Outline outline = course_outline(course, exercises);
    CHECK(outline.problems.empty());
    LessonNames earlier;
    for (const auto* entries : {&outline.lessons, &outline.exercises}) {
        for (const Lesson& entry : *entries) {
            CAPTURE(entry.name);
            CHECK(entry.needs.empty() == earlier.empty());
            for (const std::string& need : entry.needs) CHECK(std::ranges::count(earlier, need) == 1);
            earlier.push_back(entry.name);
        }
    }
}

TEST_CASE("a chapter needs the nearest lessons outside it, and exercises join their lessons", "[course]") {
    std::vector<Lesson> course{needing("a", "One", {}),         needing("b", "One", {"a"}),
                               needing("c", "One", {}),         needing("d", "Two", {"c", "a"}),
                               needing("e", "Two", {"d", "b"}), needing("f", "", {})};
    course[1].exercise = "offered";
    const Outline outline = course_outline(course, {needing("offered", "", {}), needing("late", "", {"e", "a"}),
                                                    needing("placed", "One", {}), needing("loose", "", {})});
    LessonNames titles;
    for (const Chapter& chapter : outline.chapters) titles.push_back(chapter.title);
    CHECK(titles == LessonNames{"One", "Two", "More lessons", "More exercises"});
    CHECK(outline.chapters[0].needs.empty());
    CHECK(outline.chapters[1].needs == LessonNames{"b", "c"});
    LessonNames places;
    for (const Lesson& exercise : outline.exercises) places.push_back(exercise.chapter);
    CHECK(places == LessonNames{"One", "Two", "One", "More exercises"});
    CHECK(outline.exercises[0].needs == LessonNames{"b"});
}

TEST_CASE("an unknown need and a cycle are named and left out", "[course]") {
    std::vector<Lesson> course{needing("races", "", {"itself"}), needing("itself", "", {"itself"}),
                               needing("a", "", {"b", "racse"}), needing("b", "", {"c"}),
                               needing("c", "", {"races", "a"}), needing("on-a-site", "", {"left-out"})};
    course.back().shipped = true;
    const Outline outline = course_outline(course, {needing("task", "", {"nowhere"})});
    CHECK(outline.problems == LessonNames{"a needs 'racse', and there is no such lesson. Did you mean 'races'?",
                                          "No lesson can come first: itself needs itself.",
                                          "No lesson can come first: a needs b needs c needs a.",
                                          "task needs 'nowhere', and there is no such lesson."});
    CHECK(outline.lesson("a").needs == LessonNames{"b"});
    CHECK(outline.lesson("c").needs == LessonNames{"races"});
    CHECK(outline.lesson("on-a-site").needs.empty());
}

TEST_CASE("a teacher's lesson ends the shipped chapter that it names", "[course]") {
    const testing::OwnHome home;
    home.folder.write("first/mine/kernel.cu", "__global__ void rest() {}");
    home.folder.write("first/mine/scenario.toml",
                      "chapter = 'Memory'\nneeds = ['gather']\nlaunch = [{kernel = 'rest', grid = 1, block = 1}]");
    const std::vector<Lesson> course = lessons();
    const auto mine = std::ranges::find(course, "mine", &Lesson::name);
    REQUIRE(course.end() - mine > 1);
    CHECK(mine->needs == LessonNames{"gather"});
    CHECK(mine[-1].chapter == "Memory");
    CHECK(mine[1].chapter != "Memory");
}

TEST_CASE("the guide's twelve weeks have each lesson and exercise once, after what it needs", "[course]") {
    const testing::OwnHome home;
    const std::string guide = read_text_file(WARPCHALK_SOURCE_DIR "/docs/guides/teach.md");
    const std::size_t start = guide.find("| Week |");
    const std::string weeks = guide.substr(start, guide.find("\n\n", start) - start);
    const auto quoted = [](const std::string& name) { return '`' + name + '`'; };
    const Outline outline = course_outline(lessons(), grading::exercises());
    for (const auto* entries : {&outline.lessons, &outline.exercises}) {
        for (const Lesson& entry : *entries) {
            CAPTURE(entry.name);
            const std::size_t place = weeks.find(quoted(entry.name));
            CHECK(place != std::string::npos);
            CHECK(place == weeks.rfind(quoted(entry.name)));
            for (const std::string& need : entry.needs) CHECK(weeks.find(quoted(need)) < place);
        }
    }
}
