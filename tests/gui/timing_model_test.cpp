// The models of the views of estimates, on estimates that are made by hand.
#include <catch2/catch_approx.hpp>
#include <catch2/catch_test_macros.hpp>

#include "gui/model/timing/scheduler_model.hpp"
#include "gui/model/timing/speed_model.hpp"
#include "gui/model/timing/time_axis.hpp"
#include "scenarios/scenario/timed_knobs.hpp"

using namespace warpchalk;
using namespace warpchalk::gui;

namespace {

// It loads at `start`, waits 100 cycles, adds, and ends.
WarpLife loading_warp(u64 block, u32 warp, u32 start) {
    const SourceLine load{"k.cu", 3};
    const SourceLine add{"k.cu", 4};
    return {
        block,
        warp,
        0,
        {{.first_cycle = start, .state = WarpState::issuing, .where = load, .opcode = "LDG"},
         {.first_cycle = start + 1, .state = WarpState::global_memory, .where = add, .opcode = "FADD", .cause = load},
         {.first_cycle = start + 101, .state = WarpState::issuing, .where = add, .opcode = "FADD"},
         {.first_cycle = start + 102}}};
}

SchedulerModel model_at(const SchedulerSample& sample, std::optional<u32> cycle) {
    static const LaunchReport launch{.kernel = "k"};
    static const KernelEstimate estimate;
    SchedulerMoment moment{.cycles = std::make_shared<const SmCycles>(cycles_of(sample)), .cycle = cycle};
    moment.timing.launch = &launch;
    moment.timing.estimate = &estimate;
    if (cycle) {
        moment.warp = &moment.cycles->sample.warps.front();
        moment.stretch = stretch_at(*moment.warp, *cycle);
    }
    return scheduler_model(std::move(moment), {});
}

TimedRun run_of_work(std::vector<TimedWork> work) {
    for (std::size_t i = 0; i < work.size(); ++i) work[i].operation = i;
    TimedRun run{.streams = {{2, "upload"}, {3, "compute"}}};
    run.report.timeline = {std::make_shared<const Timeline>(Timeline{std::move(work)})};
    return run;
}

TimedWork copy_during(StreamId stream, double from_microseconds, double to_microseconds) {
    return {
        .kind = WorkKind::copy_in, .stream = stream, .start = from_microseconds * 1e-6, .end = to_microseconds * 1e-6};
}

}  // namespace

TEST_CASE("a long wait of all warps is one step, and a short one is counted", "[timing views]") {
    CHECK(cycles_of({1, 102, {loading_warp(0, 0, 0)}}).steps == std::vector<u32>{0, 1, 101});
    CHECK(cycles_of({1, 105, {loading_warp(0, 0, 0), loading_warp(0, 1, 3)}}).steps ==
          std::vector<u32>{0, 1, 2, 3, 4, 101, 102, 103, 104});
}

TEST_CASE("the scheduler's caption says what happens in the cycle", "[timing views]") {
    const SchedulerSample one{1, 102, {loading_warp(0, 0, 0)}};
    CHECK(model_at(one, {}).caption == "1 warp fills 2% of the SM's issue slots. It waits mostly for global memory.");
    CHECK(model_at(one, 0).caption == "Cycle 0: warp 0 issues LDG of line 3.");
    CHECK(model_at(one, 1).caption ==
          "Cycle 1: nothing issues for 100 cycles. Warp 0 waits for global memory, from line 3.");
    const SchedulerSample two{1, 103, {loading_warp(0, 0, 0), loading_warp(1, 0, 1)}};
    CHECK(model_at(two, 2).caption == "Cycle 2: nothing issues for 99 cycles. 2 warps wait for global memory.");
    CHECK(model_at(two, 101).caption ==
          "Cycle 101: warp 0 of block 0 issues FADD of line 4. 1 warp waits for global memory.");
}

TEST_CASE("a later warp takes the row of one that has ended, and no issue is lost from sight", "[timing views]") {
    const SchedulerSample sample{1, 3000, {loading_warp(0, 0, 0), loading_warp(1, 0, 2000)}};
    const SchedulerModel model = model_at(sample, 2050);
    REQUIRE(model.rows.size() == 1);
    CHECK(model.rows[0].label == "b1 w0");
    CHECK(std::ranges::count(model.rows[0].whole, WarpState::issuing, &StateRun::state) == 4);
    CHECK(model.rows[0].close.size() == model.close_cycles);
    CHECK(model.first_close < 2050);
    CHECK(model.first_close + model.close_cycles > 2050);
}

TEST_CASE("a roofline divides by DRAM's bytes, unless there are none", "[timing views]") {
    KernelEstimate estimate{
        .seconds = 2, .asked_bytes = 1200, .fp32 = {200, 1000}, .fp64 = {0, 500}, .dram = {300, 100, 0, 4000}};
    const KernelEstimate copying{.seconds = 1, .dram = estimate.dram};
    const std::vector<Variant> variants{{"k", Variant::Role::shown, &estimate},
                                        {"copy", Variant::Role::other, &copying}};
    const Roofline roofline = roofline_of(variants, {});
    REQUIRE(roofline.points.size() == 1);
    CHECK(intensity_text(roofline.points[0].intensity) == "1/2");
    CHECK(roofline.points[0].rate == 100);
    CHECK(roofline.ceilings.front().label == "float");
    CHECK(intensity_text(roofline_of(variants, RoofBytes::asked).points[0].intensity) == "1/6");
    estimate.dram.read_bytes = estimate.dram.written_bytes = 0;
    estimate.fp64.count = 150;
    CHECK(roofline_of(variants, {}).per == RoofBytes::asked);
    CHECK(ceiling_of(estimate).label == "double");
    estimate.dram.read_bytes = 1e-12;
    CHECK(roofline_of(variants, {}).per == RoofBytes::asked);
}

TEST_CASE("a sweep takes few values, and the present one among them", "[timing views]") {
    const auto values = [](double least, double most, double step, s64 current) {
        std::string text;
        for (const KnobValue& value : swept_values({.initial = current, .range = {least, most}, .step = step}, current))
            text += knob_text(value) + " ";
        return text;
    };
    CHECK(values(1, 4, 1, 2) == "1 2 3 4 ");
    CHECK(values(1, 32, 1, 3) == "1 2 3 4 8 16 32 ");
    CHECK(values(32, 1024, 32, 64) == "32 64 128 256 512 1024 ");
    CHECK(values(-8, 8, 1, 0) == "-8 -6 -4 -2 0 2 4 6 8 ");
    CHECK(values(5, 5, 1, 5) == "5 ");
}

TEST_CASE("the time axis shows overlap, and folds a long idle gap", "[timing views]") {
    const TimeAxis axis = time_axis(
        run_of_work({copy_during(2, 10, 110), copy_during(3, 60, 160), copy_during(legacy_stream_id, 9000, 9050)}),
        {1, 2, 3}, 2);
    CHECK(axis.rows == std::vector<std::string>{"default stream", "upload", "compute"});
    CHECK(axis.summary == "Estimated: 250 µs of GPU work, overlapped into 200 µs");
    REQUIRE(axis.bars.size() == 3);
    CHECK(axis.bars[1].from == Catch::Approx(axis.bars[0].to / 2));
    CHECK(axis.pieces.size() == 2);
    CHECK(axis.bars[2].from - axis.bars[1].to < 0.05);
    CHECK(axis.bars[2].to == Catch::Approx(1));
    CHECK(axis.bars[0].when == WorkBar::When::earlier);
    CHECK(axis.bars[1].when == WorkBar::When::now);
    CHECK(axis.bars[2].when == WorkBar::When::later);
}

TEST_CASE("the time axis tells the GPU's work from a far longer call that issues it", "[timing views]") {
    TimedRun run = run_of_work({copy_during(2, 298, 300)});
    run.calls.push_back({.name = "cudaMemcpy", .start = 0, .end = 300e-6});
    CHECK(time_axis(run, {1}, 1).summary == "Estimated: 2.00 µs of GPU work, within 300 µs of the CPU's calls");
}

TEST_CASE("of a thousand launches, the time axis always has the host's present one", "[timing views]") {
    for (const double gap : {0.0, 1.0}) {
        std::vector<TimedWork> work;
        std::vector<std::size_t> steps;
        for (int i = 0; i < 1000; ++i) {
            work.push_back(copy_during(2, 4.0 * i, 4.0 * (i + 1) - gap));
            steps.push_back(steps.size() + 1);
        }
        const TimedRun run = run_of_work(work);
        for (const u64 step : {1U, 16U, 17U, 96U, 97U, 500U, 1000U}) {
            const TimeAxis axis = time_axis(run, steps, step);
            CHECK(axis.bars.size() <= 96);
            CHECK(std::ranges::count(axis.bars, WorkBar::When::now, &WorkBar::when) == 1);
            CHECK(axis.summary.ends_with("with no overlap"));
        }
    }
}
