// The shipped exercises: each reference passes, and each starter and plausible mistake fails for the right reason.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators_range.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include "scenarios/grading/exercise/exercise_list.hpp"
#include "scenarios/grading/marker/marker.hpp"
#include "scenarios/scenario/launch/record.hpp"

using namespace warpchalk;
using namespace warpchalk::grading;

namespace {

// An edit of the reference, a criterion that it must lose, and words of the reason.
struct Slip {
    std::string exercise, right, wrong, criterion, reason;
};

const std::vector<Slip> slips{
    {"add-ten", "x[i] + 10.0f", "x[0] + 10.0f", "The output is right", "should be"},
    {"guard", "i < n", "i <= n", "No bug is found", "x[10]"},
    {"many-blocks", "blockDim.x +", "8 +", "Right on every size", "larger blocks"},
    {"many-blocks", "if (i < n) ", "", "No bug is found", "has 18 floats"},
    {"grid-stride", "int i = first; i < n; i += stride",
     "int each = (n + stride - 1) / stride, i = first * each; i < min(n, (first + 1) * each); i++",
     "Loads are coalesced", "must be at most 6"},
    {"mirror", "out[row * cols", "out[row * rows", "Right on every shape", "should be"},
    {"row-plus-column", " && col < cols", "", "No bug is found", "b[6]"},
    {"coalesced-add", "k * 32 + threadIdx.x", "k / 2 * 64 + threadIdx.x * 2 + k % 2", "Loads are coalesced", "is 128"},
    {"reverse-block", "__syncthreads();", "", "No bug is found", "copy["},
    {"window-sum", "tile[t] + tile[t + 1] + tile[t + 2]", "tile[t] + tile[t + 1] + x[i]", "Each number is loaded once",
     "must be at most 18"},
    {"window-sum", "i >= 2 ? x[i - 2] : 0.0f", "0.0f", "Right across blocks", "y[8]"},
    {"dot-product", "    __syncthreads();\n  }", "  }", "No bug is found", "partial["},
    {"dot-product", "atomicAdd(result, partial[0])", "result[0] += partial[0]", "No bug is found", "result[0]"},
    {"convolution", "from >= 0 && from < n", "from >= 0", "No bug is found", "x[14]"},
    {"prefix-sum", "__syncthreads();  // All have read.", "", "No bug is found", "sums["},
    {"histogram", "if (t < BINS) bins[t] = 0;", "", "No bug is found", "bins["},
    {"histogram", "atomicAdd(&bins[values[i]], 1)", "atomicAdd(&counts[values[i]], 1)", "Few global atomics", "is 64"},
    {"row-sums", "int d = 16", "int d = 8", "The output is right", "sums[0]"},
    {"tiled-transpose", "[TILE + 1]", "[TILE]", "No bank conflict", "must be at most 0"},
    {"matmul-tiles", "__syncthreads();  // All have used them.", "", "No bug is found", "in no fixed order"},
};

std::size_t criterion_named(const Exercise& exercise, const std::string& name) {
    const auto found = std::ranges::find(exercise.criteria, name, &Criterion::name);
    REQUIRE(found != exercise.criteria.end());
    return static_cast<std::size_t>(found - exercise.criteria.begin());
}

SourceFile source_of(const Exercise& exercise, std::string text) {
    return {exercise.scenario.source.name, exercise.scenario.source.path, std::move(text)};
}

std::vector<std::string> shipped_exercises() {
    std::vector<std::string> names;
    for (const Lesson& exercise : exercises())
        if (exercise.shipped) names.push_back(exercise.name);
    return names;
}

}  // namespace

TEST_CASE("an exercise's reference passes, and its starter and a plausible mistake do not", "[exercises]") {
    const std::string name = GENERATE(from_range(shipped_exercises()));
    CAPTURE(name);
    const Exercise exercise = load_exercise(*find_exercise(name));
    const LocalCompiler compiler(exercise.scenario);
    const std::vector<Outputs> answers = right_answers(exercise, compiler);
    CHECK(exercise.inputs.size() >= 3);
    CHECK(!exercise.hints.empty());
    CHECK(score(exercise, mark_source(exercise, answers, *exercise.reference, compiler)) == exercise.total_weight());

    const Marks starter = mark_source(exercise, answers, exercise.scenario.source, compiler);
    CHECK(starter.status == Marks::Status::failed);
    CHECK(score(exercise, starter) < exercise.total_weight() / 2);

    CHECK(std::ranges::count(slips, name, &Slip::exercise) > 0);
    for (const Slip& slip : slips) {
        if (slip.exercise != name) continue;
        CAPTURE(slip.right, slip.wrong);
        std::string text = exercise.reference->text;
        REQUIRE(text.find(slip.right) != std::string::npos);
        text.replace(text.find(slip.right), slip.right.size(), slip.wrong);
        const Marks marks = mark_source(exercise, answers, source_of(exercise, text), compiler);
        CHECK(marks.status == Marks::Status::failed);
        CHECK_THAT(explanation(exercise, marks, criterion_named(exercise, slip.criterion), Audience::student),
                   Catch::Matchers::ContainsSubstring(slip.reason));
    }
}

TEST_CASE("there are at least 12 exercises", "[exercises]") {
    CHECK(shipped_exercises().size() >= 12);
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
