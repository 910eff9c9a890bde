// The shipped exercises: wrong, lazy and unusual but honest solutions get the marks that they deserve.
//
// solutions/NAME.toml has them for each. A [[solution]] says `what` it is, its `score`, every criterion that it
// `fails`, and perhaps words that the feedback `says`. It is the reference with these changes: a new `body` for the
// last kernel, in which t is the thread's index in its block and g in the grid; each `edit`; and code `before` it all.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include "scenarios/grading/exercise/exercise_list.hpp"
#include "scenarios/grading/marker/marker.hpp"
#include "scenarios/scenario/launch/record.hpp"
#include "scenarios/scenario/load/toml_node.hpp"
#include "sim/base/text_file.hpp"

using namespace warpchalk;
using namespace warpchalk::grading;

namespace {

SourceFile source_of(const Exercise& exercise, std::string text) {
    return {exercise.scenario.source.name, exercise.scenario.source.path, std::move(text)};
}

std::string solution_text(const TomlNode& solution, std::string text) {
    if (const TomlNode* body = solution.find("body"))
        text = fmt::format("{}{{\nint t = threadIdx.x, g = blockIdx.x * blockDim.x + t;\n{}\n}}\n",
                           text.substr(0, text.find('{', text.rfind("__global__"))), body->as_text());
    for (const TomlNode& edit : solution.tables("edit")) {
        const std::string& old = edit.require("replace").as_text();
        const std::size_t at = text.find(old);
        if (at == std::string::npos || at != text.rfind(old)) edit.fail("the text must occur exactly once");
        text.replace(at, old.size(), edit.require("with").as_text());
    }
    const TomlNode* before = solution.find("before");
    return before != nullptr ? before->as_text() + '\n' + text : text;
}

void check_solution(const Exercise& exercise, const TomlNode& solution, const Marks& marks) {
    std::vector<std::string> failed;
    std::string reasons;
    for (std::size_t i = 0; i < marks.criteria.size(); ++i) {
        if (marks.criteria[i].result == CriterionMark::Result::failed) failed.push_back(exercise.criteria[i].name);
        reasons += explanation(exercise, marks, i, Audience::teacher) + '\n';
    }
    std::vector<std::string> expected;
    if (const TomlNode* fails = solution.find("fails"))
        for (const TomlNode& name : fails->as_list()) expected.push_back(name.as_text());
    INFO(solution.require("what").as_text() << '\n' << marks.obstacle << reasons);
    CHECK(score(exercise, marks) == solution.require("score").as_number());
    CHECK(failed == expected);
    CHECK(marks.status == (expected.empty() ? Marks::Status::passed : Marks::Status::failed));
    CHECK_THAT(reasons, Catch::Matchers::ContainsSubstring(solution.text_or("says")));
}

void check_solutions(const Exercise& exercise, const std::string& name) {
    const LocalCompiler compiler(exercise.scenario);
    const std::vector<Outputs> answers = right_answers(exercise, compiler);
    const auto mark = [&](const std::string& text) {
        return mark_source(exercise, answers, source_of(exercise, text), compiler);
    };
    CHECK(exercise.inputs.size() >= 3);
    CHECK(!exercise.hints.empty());
    CHECK_NOTHROW(check_reference(exercise, answers, compiler));
    const Marks starter = mark(exercise.scenario.source.text);
    CHECK(starter.status == Marks::Status::failed);
    CHECK(score(exercise, starter) < exercise.total_weight() / 2);

    const std::string path = fmt::format("{}/tests/grading/solutions/{}.toml", WARPCHALK_SOURCE_DIR, name);
    const TomlNode document = parse_toml({name + ".toml", path, read_text_file(path)});
    int wrong = 0;
    int written_anew = 0;
    for (const TomlNode& solution : document.tables("solution")) {
        solution.allow_keys({"what", "score", "fails", "says", "edit", "before", "body"});
        const Marks marks = mark(solution_text(solution, exercise.reference->text));
        check_solution(exercise, solution, marks);
        wrong += marks.status == Marks::Status::failed ? 1 : 0;
        written_anew += marks.status == Marks::Status::passed && solution.find("body") != nullptr ? 1 : 0;
    }
    CHECK(wrong >= 3);
    CHECK(written_anew >= 1);
}

}  // namespace

TEST_CASE("each exercise gives its solutions the marks that they deserve", "[exercises]") {
    std::map<std::string, std::string> folders{{"template", exercises_folder() + "/templates/exercise"}};
    for (const Lesson& exercise : exercises())
        if (exercise.shipped) folders[exercise.name] = exercise.folder;
    REQUIRE(folders.size() > 27);
    for (const auto& [name, folder] : folders) {
        DYNAMIC_SECTION(name) {
            const Exercise exercise = load_exercise(folder);
            if (!exercise.program) check_solutions(exercise, name);
        }
    }
}

TEST_CASE("constants copied from the visible output fail on other numbers", "[exercises]") {
    const Exercise exercise = load_exercise(*find_exercise("add-ten"));
    const LocalCompiler compiler(exercise.scenario);
    const std::vector<Outputs> answers = right_answers(exercise, compiler);
    std::vector<WideNumber> seen;
    for (const OutputNumber& number : answers.front().buffers.at("y").numbers) seen.push_back(number.value);
    const std::string text = fmt::format(
        "__global__ void add_ten(const float* x, float* y) {{ const float seen[] = {{{}}}; y[threadIdx.x] = "
        "seen[threadIdx.x % 8]; }}",
        fmt::join(seen, ", "));
    const Marks marks = mark_source(exercise, answers, source_of(exercise, text), compiler);
    CHECK(score(exercise, marks) == 0);
    CHECK(marks.criteria.front().input > 0);
}

TEST_CASE("a race fails though it gives the right answer, and no comment silences it", "[exercises]") {
    Exercise exercise = load_exercise(*find_exercise("reverse-block"));
    exercise.schedules.resize(1);
    exercise.inputs = {exercise.inputs[2]};
    REQUIRE(exercise.inputs.front().name == "a single warp");
    const char* text = R"(__global__ void reverse(int* data) {
        data[threadIdx.x] = data[3 - threadIdx.x];  // warpchalk: ignore race
    })";
    const LocalCompiler compiler(exercise.scenario);
    const Marks marks = mark_source(exercise, right_answers(exercise, compiler), source_of(exercise, text), compiler);
    CHECK(marks.criteria[0].result == CriterionMark::Result::passed);
    CHECK(marks.criteria[1].result == CriterionMark::Result::failed);
    CHECK(marks.status == Marks::Status::failed);
}
