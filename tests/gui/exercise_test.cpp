#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include "gui/desktop/platform.hpp"
#include "gui/model/course/exercise_model.hpp"
#include "gui/model/debugging/findings_model.hpp"
#include "gui/model/editing/edits.hpp"
#include "gui/model/editing/source_model.hpp"
#include "scenarios/course/progress.hpp"
#include "scenarios/grading/class/class_marks.hpp"
#include "scenarios/grading/exercise/exercise_list.hpp"
#include "scenarios/grading/starting_points.hpp"
#include "tests/gui/driver.hpp"
#include "tests/gui/legibility.hpp"
#include "tests/gui/user_data.hpp"

using namespace warpchalk;
using namespace warpchalk::gui;
using namespace warpchalk::testing;

namespace {

std::string saxpy_with(const std::string& index) {
    return "__global__ void saxpy(float a, const float* x, float* y, int n) {\n  int i = " + index +
           ";\n  if (i < n) y[i] = a * x[i] + y[i];\n}\n";
}

// In place of the starter's second line.
void type_index(SimulatedWindow& window, const std::string& index) {
    window.press("Ctrl+E Ctrl+Home Down End Shift+Home");
    window.type("int i = " + index + ";");
    window.press("Esc");
}

}  // namespace

TEST_CASE("an exercise is marked after every edit, and a click goes to the failing step", "[exercise]") {
    const TemporaryUserData data;
    SimulatedWindow window(load_target({"many-blocks"}));
    CHECK(window.shows("0 of 10"));
    window.press("Q");
    CHECK(window.shows("Hint 1:"));

    type_index(window, "blockIdx.x * 8 + threadIdx.x");
    REQUIRE(window.comes_to_show("With larger blocks"));
    window.click("criterion 1");
    CHECK(window.shows("Input: larger blocks"));
    const Session& failing = window.session();
    CHECK(std::get<s64>(failing.knobs.at("n")) == 150);
    REQUIRE(failing.moment.step);
    CHECK(failing.moment.step->access->request.kind == AccessKind::store);
    CHECK(failing.followed == ThreadId{1, 0});

    type_index(window, "blockIdx.x *");
    REQUIRE(window.comes_to_show("Does not compile"));
    CHECK(load_progress().passed_exercises.empty());

    type_index(window, "blockIdx.x * blockDim.x + threadIdx.x");
    REQUIRE(window.comes_to_show("Passed: 10 of 10"));
    CHECK(load_progress().passed_exercises.contains("many-blocks"));
    window.click("next exercise");
    CHECK(window.session().name() == "grid-stride");
}

TEST_CASE("a solution typed into a handout is in its file after a quit, and a teacher's starter stays", "[exercise]") {
    const TemporaryUserData data;
    const grading::Exercise exercise = grading::load_exercise(*grading::find_exercise("many-blocks"));
    grading::create_folder(data.path() + "/handout", grading::handout_files(exercise));
    grading::create_folder(data.path() + "/teachers", grading::copied_files(exercise.scenario.folder));
    for (const char* folder : {"/handout", "/teachers"}) {
        SimulatedWindow window(load_target({data.path() + folder}));
        type_index(window, "blockIdx.x * blockDim.x + threadIdx.x");
        REQUIRE(window.comes_to_show("Passed: 10 of 10"));
        window.press("Ctrl+E Ctrl+End");
        window.type("// Last words");
    }
    CHECK_THAT(data.read("handout/kernel.cu"), Catch::Matchers::ContainsSubstring("blockDim.x + threadIdx.x;") &&
                                                   Catch::Matchers::EndsWith("// Last words"));
    CHECK(data.read("teachers/kernel.cu") == exercise.scenario.source.text);
}

TEST_CASE("a lesson's exercise says how to begin, shows its first result, and leads back to the course", "[exercise]") {
    const TemporaryUserData data;
    SimulatedWindow window(load_target({"one-operation"}), {.page = 7});
    window.press("r");
    window.click_text("Exercise: Add ten");
    CHECK(window.shows("Click the code"));
    window.press("Ctrl+E Ctrl+Home Down End");
    window.type(" y[i] = x[i] + 10;");
    REQUIRE(window.comes_to_show("Passed: 10 of 10"));
    CHECK(window.shows("access 4 of 4"));
    window.click("next lesson");
    CHECK(window.session().name() == "threads");
}

TEST_CASE("a finding names the file of a line that lies elsewhere", "[exercise]") {
    const TemporaryUserData data;
    Session session = open_session(load_target({"guard"}));
    apply(session, go_to_next_failure);
    CHECK_THAT(finding_rows(session).at(0).text, Catch::Matchers::ContainsSubstring("scenario.toml: the memory for x"));
}

TEST_CASE("an endless loop in an exercise ends at the limit of instructions", "[exercise]") {
    const TemporaryUserData data;
    Session session = open_session(load_target({"add-ten"}));
    apply(session, ApplyEdits{{{"kernel.cu", "__global__ void add_ten(const float* x, float* y) { while (x) {} }"}}});
    CHECK_THAT(exercise_model(session).value().rows.front().why,
               Catch::Matchers::ContainsSubstring("200,000 warp instructions"));
}

TEST_CASE("the window holds a solution to the rules that grade does", "[exercise]") {
    const TemporaryUserData data;
    const std::string kernel =
        "__global__ void add_ten(const float* x, float* y) { y[threadIdx.x] = x[threadIdx.x] + 10;";
    Session session = open_session(load_target({"add-ten"}));
    for (const std::string& cheat : {kernel + R"( asm(""); })", std::string(R"(#include "reference.cu")")}) {
        apply(session, ApplyEdits{{{"kernel.cu", cheat}}});
        REQUIRE_FALSE(edit_failed(session));
        CHECK_FALSE(exercise_model(session).value().passed);
        CHECK_FALSE(exercise_model(session).value().trouble.empty());
    }
    CHECK(load_progress().passed_exercises.empty());
    apply(session, ApplyEdits{{{"kernel.cu", kernel + " }"}}});
    CHECK(exercise_model(session).value().passed);
}

TEST_CASE("the window shows a part of a criterion's credit, and the shape that the source chose", "[exercise]") {
    const TemporaryUserData data;
    Session session = open_session(load_target({"register-tiles"}));
    std::string text = grading::load_exercise(*grading::find_exercise("register-tiles")).reference->text;
    text.replace(text.find("PATCH 4"), 7, "PATCH 2");
    apply(session, ApplyEdits{{{"kernel.cu", text}}});
    const ExerciseModel model = exercise_model(session).value();
    CHECK(model.verdict == "7 of 10");
    CHECK(model.rows.at(2).earns_part);
    CHECK(model.rows.at(2).points == "3 / 6");
    CHECK_THAT(model.rows.at(2).why, Catch::Matchers::ContainsSubstring("It earns 3 of 6"));
    CHECK_THAT(source_model(session).launch, Catch::Matchers::ContainsSubstring("<<<1, dim3(8, 8)>>>"));
}

TEST_CASE("every exercise opens legibly, and at its first failure", "[exercise]") {
    const TemporaryUserData data;
    for (const Lesson& exercise : grading::exercises()) {
        CAPTURE(exercise.name);
        Session session = open_session(load_target({exercise.name}));
        apply(session, go_to_next_failure);
        CHECK(session.failure.empty());
        const bool is_program = session.target.scenario->program.has_value();
        CHECK(session.notice ==
              (is_program ? "A whole program is marked in a terminal: warpchalk check " + exercise.name + " main.cu"
                          : ""));
        CHECK(illegible_text(laid_out(*prepare_scene(session)).text).empty());
    }
}

TEST_CASE("the recording of a lost mark opens at the step", "[exercise]") {
    const TemporaryUserData data;
    const grading::Exercise exercise = grading::load_exercise(*grading::find_exercise("many-blocks"));
    const grading::Submission submission{"student-001",
                                         {{"a.cu", data.write("a.cu", saxpy_with("blockIdx.x * 8 + threadIdx.x"))}}};
    const auto results =
        grading::mark_class(exercise, {&submission, 1}, {.feedback_folder = data.path() + "/feedback"});
    SimulatedWindow window(load_target({results.front().marks.criteria[1].recording_path}));
    CHECK(window.shows("With larger blocks"));
    CHECK(window.session().followed == ThreadId{1, 0});
    const Position position = window.session().moment.position;
    CHECK(window.session().moment.step->where->line == 3);
    window.press("Home");
    CHECK(window.session().moment.position == 0);
    window.press("q");
    CHECK(window.session().moment.position == position);
}
