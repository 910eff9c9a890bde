#include <fmt/format.h>

#include <algorithm>
#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>

#include "sim/inspect/variables.hpp"
#include "tests/sim/inspect/kernel_run.hpp"

namespace warpchalk::inspect {
namespace {

std::string labels_text(const std::vector<ThreadLabel>& labels) {
    std::string text;
    for (const ThreadLabel& label : labels) text += fmt::format("{}={} ", label.name, label.value);
    return text;
}

// Those of thread 1 of block 0 at its `number`th access to global memory. A star marks one that varies.
Lines variables_at_access(KernelRun& run, int number) {
    Lines lines;
    run.play([&](const Step& step, const WarpView& warp) {
        if (!step.is_access_step || !has_lane(step.active, 1) || --number > 0) return true;
        for (const Variable& variable : variables(warp, 1))
            lines.push_back(
                fmt::format("{} {}={}{}", variable.type, variable.name, variable.value, variable.varies ? "*" : ""));
        return false;
    });
    return lines;
}

}  // namespace

TEST_CASE("a decision says which lanes a condition turned away", "[inspect]") {
    const Build build = GENERATE(Build::as_written, Build::optimised);
    KernelRun run(call_with_body("int i = blockIdx.x * 4 + threadIdx.x;\nif (i > 0 && /* both */\n i < n) y[i] = x[i];",
                                 "", build));
    Lines decisions;
    run.play([&](const Step& step, const WarpView& warp) {
        if (const auto decision = run.inspector.decision(step, warp))
            decisions.push_back(fmt::format("{} {:04b} {:04b}", decision->condition, decision->held, decision->failed));
        return true;
    });
    CHECK(decisions == Lines{"i > 0 && i < n 1110 0001", "i > 0 && i < n 0011 1100"});
}

TEST_CASE("an access is matched to its text", "[inspect]") {
    const Build build = GENERATE(Build::as_written, Build::optimised);
    KernelRun run(call_with_body("int i = threadIdx.x;\nx[i] = x[i + 8] - x[idx[i] + 16];\natomicAdd(&total, 1);",
                                 "__device__ int total;", build));
    Lines texts;
    run.play([&](const Step& step, const WarpView& warp) {
        if (!step.is_access_step) return true;
        const std::optional<SourceRange> range = run.inspector.access_range(step, warp, 1);
        texts.push_back(range ? run.text_of(*range) : "none");
        return texts.size() < 5;
    });
    std::ranges::sort(texts);
    CHECK(texts == Lines{"idx[i]", "total", "x[i + 8]", "x[i]", "x[idx[i] + 16]"});
}

TEST_CASE("the parts of a loop's header are told apart", "[inspect]") {
    KernelRun run(call_with_body("for (int j = 0; j < 1; j++) y[j] = 1;"));
    Lines parts;
    run.play([&](const Step&, const WarpView& warp) {
        const std::optional<ClausePlace> clause = run.inspector.clause(warp);
        const std::string text =
            clause ? fmt::format("{} {}", static_cast<int>(clause->kind), run.text_of(clause->range)) : "";
        if (clause && (parts.empty() || parts.back() != text)) parts.push_back(text);
        return warp.block() == 0;
    });
    CHECK(parts == Lines{"2 int j = 0", "3 j < 1", "0 y[j] = 1", "4 j++", "3 j < 1"});
}

TEST_CASE("threads are labelled by the variables that tell them apart", "[inspect]") {
    struct Row {
        std::string body;
        Dim3 block;
        std::string labels;
    };
    for (const Row& row : std::initializer_list<Row>{
             {"int t = threadIdx.x, lane = t % 32;\nint i = blockIdx.x * blockDim.x + t;\ny[i] = lane;", {4}, "i=7 "},
             {"int lane = threadIdx.x & 1;\nint t = threadIdx.x;\ny[t] = lane;", {4}, "t=3 "},
             {"int row = blockIdx.y * 2 + threadIdx.y;\nint col = blockIdx.x * 2 + threadIdx.x;\nint at = row * n + "
              "col;\ny[at] = 1;",
              {2, 2},
              "row=1 col=3 "},
             {"int i = idx[threadIdx.x];\ny[i] = 1;", {4}, ""}}) {
        KernelCall call = call_with_body(row.body);
        call.block = row.block;
        KernelRun run(call);
        CHECK(labels_text(run.inspector.labels(run.launch(), {1, 3})) == row.labels);
    }
}

TEST_CASE("a label follows a grid-stride loop", "[inspect]") {
    KernelRun run(call_with_body("for (int i = blockIdx.x * 4 + threadIdx.x; i < 16; i += 8)\ny[i] = 1;"));
    std::string seen;
    run.play([&](const Step& step, const WarpView& warp) {
        if (step.is_access_step) seen += labels_text(run.inspector.labels(warp, 1));
        return true;
    });
    CHECK(seen == "i=1 i=9 i=5 i=13 ");
}

TEST_CASE("a label follows a second loop that declares its name again", "[inspect]") {
    KernelRun run(
        call_with_body("for (int i = blockIdx.x * 4 + threadIdx.x; i < 16; i += 8)\ny[i] = 1;\n"
                       "for (int i = blockIdx.x * 4 + threadIdx.x; i < 16; i += 8)\ny[i] = 2;"));
    std::string seen;
    run.play([&](const Step& step, const WarpView& warp) {
        if (step.is_access_step) seen += labels_text(run.inspector.labels(warp, 1));
        return true;
    });
    CHECK(seen == "i=1 i=9 i=1 i=9 i=5 i=13 i=5 i=13 ");
}

TEST_CASE("variables show a value only once they have one", "[inspect]") {
    const std::string body =
        "int i = threadIdx.x;\nfloat later;\nfloat2 pair = {1, 0.1f};\nfloat* p = x + i;\nint bins[2];\n"
        "if (i == 0) { int inner = 1; later = inner; bins[i] = 0; }\nelse later = *p;\nfloat last = later + "
        "bins[0];\ny[i] = last + pair.x;";
    KernelRun run(call_with_body(body));
    const Lines parameters{"float* x=x", "float* y=y", "int* idx=idx", "int n=6"};
    Lines expected = parameters;
    expected.insert(expected.end(),
                    {"int i=1*", "float later=", "float2 pair={1, 0.1}", "float* p=&x[1]*", "int[2] bins="});
    CHECK(variables_at_access(run, 1) == expected);
    CHECK(variables_at_access(run, 2).at(5) == "float later=1*");
    KernelRun optimised(call_with_body(body, "", Build::optimised));
    CHECK(variables_at_access(optimised, 1) == parameters);
}

TEST_CASE("a variable that a call gives a new value has none before its first", "[inspect]") {
    KernelRun run(call_with_body("int i = threadIdx.x, v = idx[i];\nif (i < n) v = twice(v);\ny[i] = v;",
                                 "__device__ int twice(int a) { return 2 * a; }"));
    CHECK(variables_at_access(run, 1).back() == "int v=");
    CHECK(variables_at_access(run, 2).back() == "int v=6*");
}

TEST_CASE("variables are those of the innermost function of the user's", "[inspect]") {
    KernelRun run(call_with_body("add(idx, threadIdx.x);",
                                 "__device__ void add(int* to, int at) {\nint by = 2;\natomicAdd(to + at, by);\n}"));
    CHECK(variables_at_access(run, 1) == Lines{"int* to=idx", "int at=1*", "int by=2"});
}

}  // namespace warpchalk::inspect
