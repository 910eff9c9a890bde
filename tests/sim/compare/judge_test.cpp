// Every result here was recorded on an H100, so no GPU is needed.
#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include "scenarios/course/catalogue.hpp"
#include "scenarios/scenario/gpu/stored_results.hpp"
#include "scenarios/scenario/gpu/sweep.hpp"
#include "scenarios/scenario/launch/record.hpp"
#include "scenarios/scenario/load/read_scenario.hpp"
#include "sim/compare/wording.hpp"

using namespace warpchalk;
using namespace warpchalk::compare;
using Catch::Matchers::ContainsSubstring;

namespace {

struct RecordedRun {
    Recording recording;
    GpuResults results;
};

RecordedRun recorded_run(const Scenario& scenario, const KnobValues& knobs = {}) {
    Recording recording = record(scenario, knobs, scenario.setup.settings);
    const std::vector<GpuResults> all = stored_results(scenario);
    const GpuResults* results = find_results(all, results_key(recording));
    REQUIRE(results != nullptr);
    return {std::move(recording), *results};
}

RecordedRun way_to_differ(const std::string& way) {
    return recorded_run(load_scenario(WARPCHALK_SOURCE_DIR "/tests/data/compare"), {{"way", way}});
}

// From then on the simulator executes `wrong` where the GPU executed `right`, at its first place in the kernel.
void plant_fault(Recording& recording, const std::string& kernel, const std::string& right, const std::string& wrong) {
    for (HostEvent& event : recording.events) {
        auto* load = std::get_if<host::LoadProgram>(&event.action);
        if (load == nullptr) continue;
        std::string& ptx = load->modules[0].ptx;
        const std::size_t at = ptx.find(right, ptx.find(".entry _Z" + std::to_string(kernel.size()) + kernel));
        REQUIRE(at != std::string::npos);
        ptx.replace(at, right.size(), wrong);
    }
}

std::string causes_in(const LaunchComparison& launch) {
    std::string names;
    for (const ArrayComparison& array : launch.arrays)
        for (const auto& [cause, count] : array.causes) names += name_of(cause);
    return names;
}

}  // namespace

TEST_CASE("an expected difference is named, does not fail, and is not blamed on the next launch") {
    const auto [way, cause] = GENERATE(table<std::string, std::string>({
        {"fused", "fused"},
        {"approximate", ""},
        {"sum", "atomics"},
        {"queue", "atomics"},
        {"race", "race"},
        {"heap", "address"},
        {"merged", ""},
    }));
    const RecordedRun run = way_to_differ(way);
    const Comparison comparison = judge(run.recording, run.results);
    INFO(comparison_text(comparison));
    CHECK_FALSE(comparison.mismatch());
    REQUIRE(comparison.launches.size() == 2);
    CHECK(causes_in(comparison.launches[0]) == cause);
    CHECK(comparison.launches[1].differences() == 0);
}

TEST_CASE("another GPU's last bit is put down to approximate instructions") {
    RecordedRun run = way_to_differ("approximate");
    Patch& patch = run.results.launches.at(0).written.at(0);
    patch.bytes.at(2 * sizeof(f32) - patch.offset % sizeof(f32)) ^= std::byte{1};
    const Comparison comparison = judge(run.recording, run.results);
    CHECK(causes_in(comparison.launches.at(0)) == "approximate");
    CHECK_FALSE(comparison.launches.at(0).mismatch);
}

TEST_CASE("a fault planted in one instruction fails, also where other differences are expected") {
    struct Row {
        std::string way, kernel, right, wrong;
        std::size_t launch = 0;
    };
    const Row row = GENERATE(values<Row>({
        {"fused", "fused", "add.f32", "sub.f32"},
        {"fused", "fused", "add.f32", "add.rz.f32"},  // One ULP at most.
        {"fused", "scramble", "mul.lo.s32", "mul.hi.s32", 1},
        {"approximate", "approximate", "sin.approx", "cos.approx"},
        {"sum", "sum", "div.rn.f32", "mul.rn.f32"},
        {"queue", "queue", "add.f32", "sub.f32"},
        {"print", "print", "%ctaid.x", "%ctaid.y"},
    }));
    RecordedRun run = way_to_differ(row.way);
    plant_fault(run.recording, row.kernel, row.right, row.wrong);
    const Comparison comparison = judge(run.recording, run.results);
    INFO(row.wrong << '\n' << comparison_text(comparison));
    CHECK(comparison.launches.at(row.launch).mismatch);
    CHECK_FALSE(comparison.launches.at(1 - row.launch).mismatch);
}

TEST_CASE("a difference is shown with its array, index, values, distance and writer") {
    RecordedRun run = recorded_run(load_scenario(find_lesson("threads").value().folder));
    plant_fault(run.recording, "scale", "mul.f32", "add.f32");
    const std::string text = comparison_text(judge(run.recording, run.results));
    CHECK_THAT(text,
               ContainsSubstring("y[0]: simulated 6, GPU 8, 4,194,304 ULPs apart; written by thread 0 of block 0, "
                                 "at kernel.cu:6"));
    CHECK_THAT(text, ContainsSubstring("disagree in 1 of 1 launch"));
}

TEST_CASE("a kernel that fails or prints is compared by how it ends") {
    const auto [way, remark] = GENERATE(table<std::string, std::string>({
        {"wild", "CUDA_ERROR_ILLEGAL_ADDRESS. The simulator reports out-of-bounds"},
        {"failing", "CUDA_ERROR_ASSERT. The simulator reports assert"},
        {"print", "Both printed the same text"},
    }));
    const RecordedRun run = way_to_differ(way);
    const Comparison comparison = judge(run.recording, run.results);
    CHECK_FALSE(comparison.mismatch());
    CHECK_THAT(comparison.launches.at(0).remarks.at(0), ContainsSubstring(remark));
}

TEST_CASE("a fault that only the GPU meets is a mismatch") {
    RecordedRun run = way_to_differ("merged");
    run.results.launches = {{.error = "CUDA_ERROR_ILLEGAL_ADDRESS"}};
    CHECK(judge(run.recording, run.results).mismatch());
}

TEST_CASE("a kernel that does not end is not sent") {
    const RecordedRun run = way_to_differ("endless");
    const SafePart safe = safe_part(run.recording, {.instruction_limit = 100'000});
    CHECK(std::holds_alternative<host::LaunchKernel>(run.recording.events.at(safe.events).action));
    CHECK_THAT(safe.stopped, ContainsSubstring("endless has a no-progress finding"));
    CHECK(run.results.launches.empty());
    CHECK(safe_part(way_to_differ("merged").recording).stopped.empty());
}

TEST_CASE("counters are compared on the h100 only, and merged loads are named") {
    RecordedRun run = way_to_differ("merged");
    const Comparison assembled = judge(run.recording, run.results);
    for (const CounterRow& row : assembled.launches.at(0).counters) CHECK(row.simulated == row.real);
    // As in a recording that holds no machine code.
    for (HostEvent& event : run.recording.events) {
        if (auto* program = std::get_if<host::LoadProgram>(&event.action))
            for (ModuleImage& module : program->modules) module.machine_code.listing.clear();
    }
    const std::vector<CounterRow> rows = judge(run.recording, run.results).launches.at(0).counters;
    REQUIRE(rows.size() == 6);
    for (const CounterRow& row : rows) {
        CAPTURE(row.kind->name, row.simulated, row.real);
        CHECK(row.note == (row.kind->name.starts_with("shared_load") ? "the assembler merged or removed loads" : ""));
    }
    run.recording.settings.machine = GENERATE("chalkboard", "wave64");
    const Comparison comparison = judge(run.recording, run.results);
    CHECK(comparison.launches.at(0).counters.empty());
    CHECK(comparison.launches.at(0).arrays.size() == 1);
    CHECK_FALSE(comparison.mismatch());
}

TEST_CASE("a lesson that has results has them for every page and sweep, and agrees with them") {
    u32 recorded = 0;
    for (const Lesson& lesson : lessons()) {
        const Scenario scenario = load_scenario(lesson.folder);
        const std::vector<GpuResults> all = stored_results(scenario);
        if (all.empty()) continue;
        ++recorded;
        for (const Recording& run : runs_to_store(scenario)) {
            CAPTURE(lesson.name, run.title);
            const GpuResults* results = find_results(all, results_key(run));
            REQUIRE(results != nullptr);
            CHECK_FALSE(judge(run, *results).mismatch());
        }
        for (const Sweep& sweep : read_sweeps(scenario)) CHECK(sweep_result(sweep, all).origin);
    }
    CHECK(recorded >= 4);
}

TEST_CASE("results are keyed by source and settings") {
    Scenario scenario = load_scenario(find_lesson("coalescing").value().folder);
    const auto key = [&](const KnobValues& knobs = {}, const Settings& settings = {},
                         const CompileOptions& options = {}) {
        return results_key(record(scenario, knobs, settings, options));
    };
    const std::string shipped = key();
    CHECK(key({}, {.machine = "chalkboard", .schedule = Schedule::shuffled}) == shipped);
    CHECK(key({{"offset", s64{1}}}) != shipped);
    CHECK(key({}, {.build = Build::optimised}) != shipped);
    CHECK(key({}, {}, {.defines = {"X=1"}}) != shipped);
    CHECK(stored_results(scenario, {.flags = {"--use_fast_math"}}).empty());
    scenario.file.text += "# Reworded.\n";
    CHECK(key() == shipped);
    scenario.source.text.replace(scenario.source.text.find("+ offset"), 1, "-");
    CHECK(key() != shipped);
}

TEST_CASE("results survive their encoding, and damaged ones are refused") {
    RecordedRun run = way_to_differ("fused");
    run.results.launches[0].printed = "\xff not UTF-8";
    const std::string text = encode_results({&run.results, 1});
    CHECK(decode_results(text, "r").at(0) == run.results);
    for (const std::string& damaged : {text.substr(0, text.size() / 2), std::string("[]"), std::string(100'000, '[')})
        CHECK_THROWS_AS(decode_results(damaged, "r"), InputError);
    CHECK_THROWS_AS(decode_results(R"({"format": 2})", "r"), Unsupported);
    run.results.launches[0].written.at(0).offset = ~u64{0};
    CHECK_THROWS_AS(judge(run.recording, run.results), InputError);
}

TEST_CASE("a sweep sets simulated costs beside recorded times, and says what is wrong with its table") {
    Scenario scenario = load_scenario(find_lesson("coalescing").value().folder);
    const Sweep sweep = read_sweeps(scenario).at(0);
    const SweepResult result = sweep_result(sweep, stored_results(scenario));
    CHECK(result.points.front().cost == 4);
    CHECK(result.points.back().cost == 32);
    CHECK(result.points.back().gigabytes_per_second);
    Sweep resized = sweep;
    resized.size["blocks"] = s64{50'000};
    CHECK_FALSE(sweep_result(resized, stored_results(scenario)).origin);

    const auto [right, wrong, message] = GENERATE(table<std::string, std::string, std::string>({
        {"knob = \"stride\"", "knob = \"strid\"", "Did you mean 'stride'?"},
        {"[1, 2, 4, 8, 16, 32]", "[1]", "2 to 64 values"},
        {"{ blocks = 60_000 }", "{ stride = 2 }", "is the knob that is swept"},
        {"count = \"global_load_sectors\"", "count = \"sectors\"", "global_load_sectors"},
    }));
    scenario.file.text.replace(scenario.file.text.find(right), right.size(), wrong);
    CHECK_THROWS_WITH(read_sweeps(scenario), ContainsSubstring(message));
}
